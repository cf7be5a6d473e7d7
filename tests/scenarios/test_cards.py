import base64
import contextlib
import json
import struct
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duet import scenarios
from duet.core.errors import DuetError

POND = scenarios.load("still-moment", "pond")
POND = POND.but(characters=tuple(who.but(scenes=(), replies=()) for who in POND.characters))
DRAGON = scenarios.load("one-page", "dragon")
V1 = {
    "name": "Zoë",
    "description": "{{char}} mends clocks. She owes {{User}} a favour.",
    "personality": "<BOT> teases <user>.",
    "scenario": "A shop at dusk.",
    "first_mes": '*looks up* "We are closed."',
    "mes_example": "<START>\n{{user}}: Hello\n{{char}}: *sighs* Time is money.",
}


def versioned(version, **more):
    return {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", "data": V1 | more}


def as_json(card):
    return json.dumps(card, ensure_ascii=False).encode()


def packed(card):
    return base64.b64encode(as_json(card))


def png(*texts, kind=b"tEXt"):
    header = (b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    chunks = [
        header,
        (b"IDAT", zlib.compress(b"\0\0")),
        *((kind, t) for t in texts),
        (b"IEND", b""),
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
        for name, body in chunks
    )


def cast(card, scenario=POND, room=4000):
    read = scenarios.read_card(as_json(card), "zoe")
    return scenarios.cast_card(scenario, read, room)


def with_entries(*entries):
    return versioned(3, character_book={"entries": list(entries)})


CONTAINERS = {
    "json": as_json,
    "bom": lambda card: json.dumps(card, indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda card: as_json(card).decode().encode("utf-16"),
    "edited by hand": lambda card: b"```json\n// Mine\n" + as_json(card)[:-1] + b",\n}\n```",
    "chara": lambda card: png(b"Software\0paint", b"chara\0" + packed(card)),
    "Chara, unpadded": lambda card: png(b"Chara\0" + packed(card).rstrip(b"=")),
    "CCV3": lambda card: png(b"CCV3\0" + packed(card)),
    "zTXt": lambda card: png(b"chara\0\0" + zlib.compress(packed(card)), kind=b"zTXt"),
    "iTXt": lambda card: png(b"chara\0\0\0en\0\0" + packed(card), kind=b"iTXt"),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("card", [V1, versioned(2), versioned(3)], ids=["v1", "v2", "v3"])
def test_each_version_in_each_container_casts_the_same_character(card, container):
    read = scenarios.read_card(CONTAINERS[container](card), "zoe")
    scenario, notices = scenarios.cast_card(POND, read, 4000)
    zoe = scenario.characters[1]
    assert (zoe.id, zoe.name, zoe.pronoun, notices) == ("zoë", "Zoë", "she", [])
    assert zoe.about == (
        "Zoë mends clocks. She owes Jason a favour. "
        "Personality: Zoë teases Jason. Background: A shop at dusk."
    )
    assert zoe.voice == "like this: “Time is money.”"


@pytest.mark.parametrize("step", [1, -1])
def test_ccv3_wins_wherever_it_stands(step):
    texts = [b"chara\0" + packed(V1), b"ccv3\0" + packed(versioned(3, nickname="Tock"))]
    assert scenarios.read_card(png(*texts[::step]), "a.png").name == "Tock"


def test_other_cases_nulls_unknown_fields_and_stale_copies_change_nothing():
    data = {key.upper(): text for key, text in V1.items()} | {"character_book": None, "x": [{}]}
    assert cast({"name": "Stale", "description": "Stale", "Data": data}) == cast(V1)


def test_notes_and_orders_never_enter_the_setting():
    fields = ("creator_notes", "system_prompt", "post_history_instructions", "creator")
    scenario, notices = cast(versioned(2, **dict.fromkeys(fields, "SECRET")))
    assert "SECRET" not in scenario.model_dump_json()
    assert scenario.limits == POND.limits
    assert "system prompt and post-history instructions" in notices[0]


def test_placeholders_are_plain_text():
    text = "{{char}}, {{user}}{{// hush}}, {{random:a\\,b,c}} {{ 7*7 }} {% raw %} //,]"
    scenario, _ = cast(
        {"name": r"\1 $&", "description": text},
        POND.but(characters=(POND.characters[0].but(name="{{char}}"), POND.characters[1])),
    )
    assert scenario.characters[1].about == r"\1 $&, {{char}}, a,b {{ 7*7 }} {% raw %} //,]"
    assert r"named \1 $& pushes" in scenario.premise


def test_a_lorebook_keeps_what_can_come_up():
    scenario, notices = cast(
        with_entries(
            {"keys": ["Key"], "content": "@@depth 4\n{{char}} hid it.", "case_sensitive": True},
            {"keys": ["x"], "content": "Always.", "constant": True, "insertion_order": -1},
            {"keys": ["/cat|dog/i"], "content": "Pets.", "use_regex": True, "priority": 9},
            {"keys": ["x"], "content": "Off.", "enabled": False},
            {"keys": ["x"], "content": "@@dont_activate\nOff."},
            {"keys": ["/(a+)+$/"], "content": "A pattern.", "use_regex": True},
            {"keys": [], "content": "No keys."},
            None,
        )
    )
    assert [(lore.keys, lore.text, lore.case_sensitive) for lore in scenario.lore] == [
        (("cat", "dog"), "Pets.", False),
        ((), "Always.", False),
        (("Key",), "Zoë hid it.", True),
    ]
    assert notices == ["Left out 2 lorebook entries with no plain word for a key."]


@given(st.integers(0, 3000), st.sampled_from(["She winds a clock. ", "時計", "tick "]))
def test_a_long_card_fits_its_room_and_says_what_was_left_out(room, words):
    card = with_entries({"constant": True, "content": "Always so. " * 30})
    card["data"]["description"] = words * 2000
    scenario, notices = cast(card, room=room)
    zoe = scenario.characters[1]
    assert len(zoe.about + zoe.voice) + sum(len(lore.text) for lore in scenario.lore) <= room
    assert any("its description" in notice for notice in notices)
    assert bool(scenario.lore) != any("1 lorebook entry" in notice for notice in notices)
    assert room < 200 or (zoe.about.startswith(words) and "teases" in zoe.about)


@pytest.mark.parametrize(
    ("description", "pronoun"),
    [
        ("He keeps his bees, and she buys his honey.", "he"),
        ('Gender("Female") Loves him, his dog and his hat.', "she"),
        ("Pronouns: they/them. Misses her.", "they"),
        ("A talking lamp.", "they"),
    ],
)
def test_the_pronoun_is_guessed(description, pronoun):
    assert cast({"name": "Zed", "description": description})[0].characters[1].pronoun == pronoun


def test_in_a_quest_the_card_is_the_first_companion():
    scenario, _ = cast(V1 | {"name": "Odile | The Clockmaker"}, DRAGON)
    assert [who.name for who in scenario.characters] == ["Brenna", "Odile", "Pip", "Tam"]
    assert scenario.characters[1].id == "odile"
    assert "owes the hero a favour" in scenario.characters[1].about


def test_a_players_own_setting_loses_the_replaced_name_and_pronouns():
    text = """title = "Tom and Rose"
    premise = "Tom grows a rose. Rose Hale wants it for her hat. She asks, and he tells her no."
    characters = [
        {name = "Tom", pronoun = "he", topics = ["Rose's hat", "his aunt and her cat"]},
        {name = "Rose Hale", pronoun = "she"},
    ]"""
    scenario, _ = cast({"name": "Zed"}, scenarios.parse(text, "a.toml"))
    assert scenario.title == "Tom and Zed"
    assert scenario.premise == (
        "Tom grows a rose. Zed wants it for Zed's hat. Zed asks, and he tells Zed no."
    )
    assert scenario.characters[0].topics == ("Zed's hat", "his aunt and her cat")


def test_a_card_cannot_share_the_first_characters_name():
    with pytest.raises(DuetError, match="both called Jason"):
        cast({"name": "JASON"})


FAULTS = {
    "plain png": (png, "a picture with no character card"),
    "jpeg": (lambda: b"\xff\xd8\xff\xe0JFIF", "a picture with no character card"),
    "cut short": (lambda: png(b"chara\0" + packed(V1))[:120], "cut short"),
    "bad base64": (lambda: png(b"chara\0abcde"), "damaged"),
    "charx": (lambda: b"PK\3\4", "CHARX"),
    "bad json": (lambda: b'{\n"name": Zed}', "line 2, column 9"),
    "many cards": (lambda: as_json([V1, V1]), "not one character card"),
    "no name": (lambda: b'{"name": null}', "`name` is missing"),
    "lorebook": (lambda: b'{"name": "World", "entries": [{}]}', "a lorebook"),
    "wrong type": (lambda: as_json(versioned(2, description={"a": 1})), "`description` must be"),
    "deep": (lambda: b"[" * 40 + b"]" * 40, "32 levels"),
    "very deep": (lambda: b"[" * 1_000_000, "32 levels"),
    "long book": (lambda: as_json(with_entries(*[{"id": 1}] * 5001)), "at most 5,000"),
    "large": (lambda: b" " * (32 * 2**20 + 1), "larger than 32 MB"),
    "swelling": (
        lambda: png(b"chara\0\0" + zlib.compress(b"A" * 20_000_000), kind=b"zTXt"),
        "larger than 8 MB",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_card_is_named_with_its_fault(fault):
    make, words = FAULTS[fault]
    with pytest.raises(DuetError, match=rf"mine\.card.*{words}"):
        scenarios.read_card(make(), "mine.card")


FIELDS = st.sampled_from([*V1, "data", "character_book", "entries", "keys", "content", "enabled"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=4),
)


@given(st.dictionaries(FIELDS, VALUES))
def test_any_shape_of_card_is_cast_or_explained(fields):
    for card in ({"name": "Zed"} | fields, with_entries(fields)):
        with contextlib.suppress(DuetError):
            scenario, _ = cast(card)
            assert (
                json.loads(scenario.model_dump_json())["characters"][1]["id"]
                == scenario.characters[1].id
            )
