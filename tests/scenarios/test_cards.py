"""Reading a card, and fitting it into a story."""

import base64
import contextlib
import io
import json
import re
import struct
import zipfile
import zlib

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scenarios.making import BUS, as_json

from duet import scenarios
from duet.core.errors import DuetError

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


def webp(comment=None):
    exif = Image.Exif()
    if comment:
        exif.get_ifd(0x8769)[0x9286] = comment
    Image.new("L", (1, 1)).save(buffer := io.BytesIO(), "webp", exif=exif.tobytes())
    return buffer.getvalue()


def charx(card, name="card.json"):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("assets/icon/images/main.png", png())
        archive.writestr(name, card if isinstance(card, bytes) else as_json(card))
    return buffer.getvalue()


def cast(card, scenario=BUS, room=4000, seed=0):
    read = scenarios.read_card(card if isinstance(card, bytes) else as_json(card), "zoe")
    return scenarios.cast(scenario, scenarios.Guests((read,)), scenarios.Allowance(room), seed)


def about(description, **more):
    return cast({"name": "Zed", "description": description}, **more)[0].characters[1].about


def with_entries(*entries):
    return versioned(3, character_book={"entries": list(entries)})


CONTAINERS = {
    "json": as_json,
    "bom": lambda card: json.dumps(card, indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda card: as_json(card).decode().encode("utf-16"),
    "pasted": lambda card: b"```json\n" + as_json(card).replace(b"\\n", b"\n") + b"\n```",
    "yaml": lambda card: yaml.safe_dump(card, allow_unicode=True).encode(),
    "charx": charx,
    "charx, zipped again": lambda card: charx(card, "Zoë/card.json"),
    "charx behind a picture": lambda card: b"\xff\xd8\xff\xe0JFIF\xff\xd9" + charx(card),
    "webp": lambda card: webp(b"ASCII\0\0\0" + as_json(card)),
    "webp, in decimal": lambda card: webp(b"\0" * 8 + ",".join(map(str, as_json(card))).encode()),
    "webp, in base64": lambda card: webp(packed(card).decode()),
    "chara": lambda card: png(b"Software\0paint", b"chara\0" + packed(card)),
    "Chara, unpadded": lambda card: png(b"Chara\0" + packed(card).rstrip(b"=")),
    "CCV3": lambda card: png(b"CCV3\0" + packed(card)),
    "zTXt": lambda card: png(b"chara\0\0" + zlib.compress(packed(card)), kind=b"zTXt"),
    "iTXt": lambda card: png(b"chara\0\0\0en\0\0" + packed(card), kind=b"iTXt"),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("card", [V1, versioned(2), versioned(3)], ids=["v1", "v2", "v3"])
def test_each_version_in_each_container_casts_the_same_character(card, container):
    scenario, notices = cast(CONTAINERS[container](card))
    zoe = scenario.characters[1]
    assert (zoe.id, zoe.name, zoe.pronoun) == ("zoë", "Zoë", "she")
    assert zoe.about == "Zoë mends clocks. She owes Ada a favour. Personality: Zoë teases Ada."
    assert zoe.voice == "like this: “Time is money.”"
    assert notices[0] == "Zoë takes Ben's place." and "its own scenario" in notices[1]
    assert len(notices) == 2


@pytest.mark.parametrize(
    ("persona", "expected"),
    [
        (
            {"kind": "wpp", "attributes": {"trade": ["thatcher"], "mood": ["dry", "kind"]}},
            "Trade: thatcher. Mood: dry, kind.",
        ),
        (
            {"kind": "text", "attributes": {"text": ["{{char}} thatches roofs."]}},
            "Ivo thatches roofs.",
        ),
    ],
)
def test_an_agnai_character_is_read_whole(persona, expected):
    memory = {"kind": "memory", "entries": [{"keywords": ["reed"], "entry": "Cut in March."}]}
    scenario, _ = cast(
        {
            **{"kind": "character", "name": "Ivo", "description": "My first bot!"},
            **{"persona": persona, "appearance": "sunburnt", "voice": {"service": "web"}},
            **{"greeting": "Hello.", "sampleChat": "{{char}}: Mind the ladder."},
            **{"characterBook": memory, "insert": {"depth": 3, "prompt": "Ivo whistles."}},
        }
    )
    ivo = scenario.characters[1]
    assert ivo.about == f"{expected} Appearance: sunburnt."
    assert ivo.voice == "like this: “Mind the ladder.”"
    lore = [(each.keys, each.text) for each in scenario.lore]
    assert lore == [((), "Ivo whistles."), (("reed",), "Cut in March.")]


@pytest.mark.parametrize(
    "saved",
    [
        b'{"name": "No", "context": "Digs wells.", "greeting": "Stand back."}',
        b'{"char_name": "No", "char_persona": "Digs wells.", "char_greeting": "Stand back."}',
        b"name: No\ngreeting: Stand back.\nscenario: ~\ncontext: |-\n  Digs wells.\n",
        "---\r\n# Mine\r\nName: No\r\nGreeting: Stand back.\r\nContext: Digs wells.".encode(
            "utf-16"
        ),
    ],
)
def test_a_character_of_text_generation_webui_is_read_whole(saved):
    scenario, notices = cast(saved)
    who = scenario.characters[1]
    assert (who.name, who.about, who.voice) == ("No", "Digs wells.", "like this: “Stand back.”")
    assert notices == ["No takes Ben's place."]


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
    assert scenario.limits == BUS.limits
    assert "system prompt and post-history instructions" in notices[1]


@pytest.mark.parametrize(
    ("written", "filled"),
    [
        (
            "{{Char}}, <BOT>, {char}; {{ user }}, <user>, {{{user}}}.",
            "Zed, Zed, Zed; Ada, Ada, Ada.",
        ),
        ("A{{// hush {{char}} }}{{comment: no}}{{hidden_key:k}}{{original}}{{trim}}.", "A."),
        ("One.{{newline}}Two.\n<START>\nThree. END_OF_DIALOG", "One. Two. Three."),
        ("{{random:a\\,b}} {{pick::{{char}}}} {{roll:3d1+2}} {{reverse:pot}}.", "a,b Zed 5 top."),
        ("{{setvar::mood::calm}}Is {{getvar::mood}} at {{time}}.", "Is calm at this hour."),
        ("{{#if x}}Kept{{/if}} {{ 7*7 }}{% raw %} {{open.", "Kept {% raw %} open."),
        ("Is {{#if 1}}up{{else}}down{{/if}}, {{if 0}}up{{ else }}down{{/if}}.", "Is up, down."),
        ("{{#if 1}}A{{#if off}}b{{:else}}c{{/}}d{{else}}e{{/}}.", "Acd."),
        ("{{.k = 2}}{{if !.k}}{{.k = 3}}{{/if}}{{if {{.k == 2}}}}Is {{$k}}{{/if}}.", "Is 2."),
        ("{{setvar k}} a, b {{/setvar}}{{random:{{getvar k}},{{getvar::k}}}}.", "a, b."),
        ("A{{//}}note {{// x}}{{setvar::k::1}}{{///}}{{if .k}}b{{/if}}{{//}}c.", "Ac."),
        ("A{{#each x}}b{{/each}}{{/if}}{{#when::1::is::2}}c{{/when}}d.", "Ad."),
        ("A" + "{{if 1}}" * 3000 + "b" + "{{/if}}" * 3000 + ".", "A."),
        ("Tea&nbsp;&amp; <b>cake</b> &lt;START&gt;.", "Tea & cake ."),
        ("A<ST{{noop}}ART>b{{reverse:>tob<}}c.", "A b c."),
    ],
    ids=lambda text: text[:30],
)
def test_macros_are_filled_in_or_removed(written, filled):
    assert about(written) == filled


def test_a_macros_chance_comes_from_the_seed():
    told = [about("{{roll:d6}} {{ random: pears, plums }}.", seed=seed) for seed in range(90)]
    assert set(told) == {f"{n} {fruit}." for n in range(1, 7) for fruit in ("pears", "plums")}
    assert about("{{roll:d6}} {{ random: pears, plums }}.", seed=7) == told[7]


def test_only_the_branch_that_is_drawn_counts():
    boats = "{{random:a raft,{{pick::a long, low barge::a skiff}}}}."
    jobs = "{{pick::{{setvar::j::cook}}Cooks::{{setvar::j::spy}}Spies}}: a {{getvar::j}}."
    told = {about(text, seed=seed) for seed in range(20) for text in (boats, jobs)}
    assert told == {"a raft.", "a long, low barge.", "a skiff.", "Cooks: a cook.", "Spies: a spy."}


def test_a_variable_holds_in_every_part_of_a_card():
    card = {
        "name": "Zed",
        "description": "{{setvar::pet::owl}}Likes {{getvar::sky}}.",
        "first_mes": "{{setvar::sky::{{random:rain,fog}}}}My {{getvar::pet}} hates {{getvar::sky}}",
        "alternate_greetings": ["{{setvar::sky::snow}}Brr."],
    }
    for seed in range(6):
        scenario, notices = cast(card, seed=seed)
        zed = scenario.characters[1]
        assert zed.voice == f"like this: “My owl hates {zed.about[6:-1]}”"
        assert "macros" not in " ".join(notices)


def test_variables_cannot_swell_without_end():
    swelling = "{{.a = ha}}" + "{{.a = {{.a}}{{.a}}}}" * 60 + "Calm."
    assert "macros that Duet cannot" in cast({"name": "Zed", "description": swelling})[1][-1]


PIECES = [
    "if ",
    "/if",
    "{{",
    "}}",
    "{",
    "}",
    "char",
    "random:",
    "reverse:",
    "roll:",
    "::",
    ",",
    "<START>",
    "<",
    ">",
]


@given(st.lists(st.sampled_from([*PIECES, "START", "user", "//", "noop"]), max_size=14))
def test_no_macro_is_left_raw_in_any_part_of_a_card(pieces):
    text = "".join(pieces)
    card = with_entries({"keys": ["k"], "content": text})
    card["data"] |= dict.fromkeys(("description", "personality", "mes_example", "first_mes"), text)
    scenario, _ = cast(card)
    zoe = scenario.characters[1]
    sent = " ".join([zoe.about, zoe.voice, *(each.text for each in scenario.lore)])
    assert not re.search(r"\{\{|\}\}|<START>|<(char|user)>", sent)


def test_a_name_is_plain_text():
    scenario, _ = cast({"name": r"\1 $&{{user}}", "description": "{{char}} waits."})
    assert scenario.characters[1].about == r"\1 $& waits."
    assert scenario.premise.endswith(r"bus. \1 $& waits too.")


@settings(max_examples=40)
@given(st.integers(0, 3000), st.sampled_from(["She winds a clock. ", "時計", "tick "]))
def test_a_long_card_fits_its_room_and_says_what_was_left_out(room, words):
    scenario, notices = cast(versioned(3, description=words * 1600), room=room)
    zoe = scenario.characters[1]
    assert len(zoe.about + zoe.voice) <= room
    assert any("its description" in notice for notice in notices)
    assert bool(zoe.voice) != any("example speech" in notice for notice in notices)
    assert room < 200 or (zoe.about.startswith(words) and "teases" in zoe.about)


@pytest.mark.parametrize(
    ("description", "pronoun"),
    [
        ("He keeps his bees, and she buys his honey.", "he"),
        ('Gender("Female") Loves him, his dog and his hat.', "she"),
        ("Pronouns: they/them. Misses her.", "they"),
        ("A talking lamp.", "they"),
        ("{{user}} is her son, and he brings his dog and his hat. She knits.", "she"),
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


def test_a_guests_own_pronoun_takes_the_old_ones_place():
    premise = "Ada waits. Ben is late, and his boss rings him. He blames himself."
    scenario, _ = cast({"name": "Zed", "gender": "female"}, BUS.but(premise=premise))
    assert scenario.premise == "Ada waits. Zed is late, and her boss rings her. She blames herself."


def test_a_card_cannot_share_the_first_characters_name():
    with pytest.raises(DuetError, match="both called Ada"):
        cast({"name": "ADA"})


FAULTS = {
    "plain png": (png, "a picture with no character card"),
    "plain webp": (webp, "a picture with no character card"),
    "a photographer's webp": (lambda: webp("Dusk"), "a picture with no character card"),
    "webp cut short": (lambda: webp(as_json(V1))[:120], "cut short"),
    "jpeg": (lambda: b"\xff\xd8\xff\xe0JFIF", "a picture with no character card"),
    "cut short": (lambda: png(b"chara\0" + packed(V1))[:120], "cut short"),
    "bad base64": (lambda: png(b"chara\0abcde"), "damaged"),
    "charx cut short": (lambda: charx(V1)[:99], "CHARX or zip file that is cut short"),
    "another zip": (lambda: charx(V1, "notes.json"), "no card.json"),
    "swelling charx": (lambda: charx(b" " * 9_000_000), "larger than 8 MB"),
    "a package": (
        lambda: as_json({"name": "left-pad", "description": "Pads.", "license": "MIT"}),
        "not a character card: it has `license`",
    ),
    "a workflow": (lambda: b"name: CI\non: push\njobs: {}", "not a character card"),
    "a build": (
        lambda: b"name: web\ncontext: .\nports: 1\nargs: 2\nuser: x",
        "not a character card",
    ),
    "prose": (lambda: b"Dear Ada, all is well.", "not one character card"),
    "bad yaml": (lambda: b"name: Zed\ngreeting: Well: hello", "line 2: .*quotation marks"),
    "aliases": (lambda: b"name: &a Zed\ngreeting: *a", "an alias"),
    "deep yaml": (lambda: b"- " * 3000, "32 levels"),
    "long text": (lambda: as_json(versioned(2, description="x" * 200_001)), "Cut it to 200,000"),
    "bad json": (lambda: b'{\n"name": Zed}', "line 2, column 9"),
    "a last comma": (lambda: b'{"name": "Zed",\n}', "line [12], .*no comma before"),
    "a comment": (lambda: b'// Mine\n{"name": "Zed"}', "line 1, .*no comment"),
    "many cards": (lambda: as_json([V1, V1]), "not one character card"),
    "no name": (lambda: b'{"name": null}', "`name` is missing"),
    "lorebook": (lambda: b'{"name": "World", "entries": []}', "a lorebook, not a character"),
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


FIELDS = st.sampled_from(
    [
        *V1,
        "data",
        "character_book",
        "entries",
        "keys",
        "content",
        "enabled",
        "persona",
        "extensions",
        "probability",
        "secondary_keys",
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=4),
)


@settings(max_examples=60)
@given(st.dictionaries(FIELDS, VALUES))
def test_any_shape_of_card_is_cast_or_explained(fields):
    for card in ({"name": "Zed"} | fields, with_entries(fields)):
        with contextlib.suppress(DuetError):
            scenario, _ = cast(card)
            assert (
                json.loads(scenario.model_dump_json())["characters"][1]["id"]
                == scenario.characters[1].id
            )
