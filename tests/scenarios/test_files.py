import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duet import scenarios
from duet.core.errors import DuetError, UsageError
from duet.games.still_moment.dreams import dream_words

DUO = """title = "Café"
premise = "Zoë meets 李明. {{ 7 * 7 }}"
last_day = "Closing time"

[[characters]]
name = "Zoë"
pronoun = "she"

[[characters]]
name = "李明"
"""
QUEST = 'premise = "Go."\n[[scenes]]\ntitle = "Gate"\n'
CLEAN = scenarios.parse(DUO, "a.toml")


def test_a_file_is_read_as_written():
    assert (CLEAN.game, CLEAN.premise) == ("still-moment", "Zoë meets 李明. {{ 7 * 7 }}")
    assert [(c.id, c.pronoun) for c in CLEAN.characters] == [("zoë", "she"), ("李明", "they")]


@pytest.mark.parametrize(
    "saved",
    [
        DUO.encode("utf-8-sig"),
        DUO.replace("\n", "\r\n").encode("utf-16"),
        DUO.replace("name", "NAME").replace("last_day", "LastDay").encode(),
        DUO.replace("characters", "Character").replace('"she"', '"She/Her"').encode(),
        ('colour = "red"\ntone = ""\n' + DUO).encode(),
        f"```toml\n{DUO}```\n".replace(" =", "\u00a0=").replace('"she"', '"ｓｈｅ."').encode(),
        DUO.replace("ë", "e\u0308").encode(),
    ],
    ids=["bom", "notepad", "key case", "other words", "unknown and empty", "pasted", "decomposed"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (tmp_path / "mine.toml").write_bytes(saved)
    assert scenarios.load("still-moment", str(tmp_path / "mine.toml")) == CLEAN
    assert scenarios.load(None, str(tmp_path / "mine")).game == "still-moment"


@pytest.mark.parametrize("form", ["[dreams.Shut_Down]", '[[dreams]]\nid = "shut-down"'])
def test_a_dream_may_be_reworded_in_part(form):
    words = dream_words(scenarios.parse(f'{DUO}{form}\ngained = "OTHER hushes."', "a.toml").dreams)
    usual = dream_words(())["shut-down"]
    assert words["shut-down"] == usual.model_copy(update={"gained": "OTHER hushes."})


def test_a_bare_quest_gets_heroes_and_scenes():
    quest = scenarios.parse('premise = "Go."', "My Quest.toml", "one-page")
    assert (quest.title, len(quest.characters), len(quest.scenes)) == ("My Quest", 4, 4)


def test_given_complications_are_played_as_written_and_the_gm_sets_the_rest():
    more = 'complications = ["mud", {name = "ogre", Type = "Physical", cost = "2"}]\n'
    first, second = scenarios.parse(f'{QUEST}{more}[[scenes]]\ntitle = "Hall"', "a.toml").scenes
    found = [(c.name, c.kind, c.cost) for c in first.complications]
    assert found == [("mud", "environmental", 1), ("ogre", "physical", 2)]
    assert (first.fixed, second.fixed) == (True, False)


FAULTS = [
    ("", "`premise` is missing"),
    ("premise = null", "line 1: Duet cannot read `premise = null`. Take the line out"),
    ("\npremise = “Hi”", "line 2: Duet cannot read `premise = “Hi”`. Use straight"),
    ("premise: Hi", "not a colon"),
    ('premise = "Hi\nthere"', "several lines"),
    ('premise = "a"\npremise = "b"', "twice"),
    ('premise = "C:\\stories"', "backslash"),
    ('{"name": "Zed"}', "as a card"),
    ('premise = "Hi"', "needs two characters, and this has 0"),
    ('game = "chess"', "Make it still-moment or one-page"),
    ("premise = {a = 1}", "`premise` must be text"),
    (f'premise = "{"x" * 2001}"', "Cut it to 2,000"),
    (DUO.replace("李明", "ZOË"), "two characters are called"),
    (DUO.replace('"she"', '"xe"'), "character 1: Duet does not know that `pronoun`"),
    (DUO + 'gear = ["a", "b", "c", "d"]', "character 2: `gear` has 4 entries"),
    (DUO + '[dreams.glory]\ntitle = "x"', 'Dream 1: `id` is "glory". Make it understanding'),
    (DUO + '[dreams.soul]\ntitle = "Reveal your heart"', "its own title"),
    (QUEST + 'complications = [{name = "a", cost = 4}]', "scene 1, complication 1: `cost` is 4"),
    (QUEST + 'complications = [{name = "a", kind = "social"}]', "mental or emotional"),
    (QUEST + f"complications = {list('abcdefghijklm')}", "Keep at most 12"),
    (QUEST + '[[scenes]]\ntitle = "More"\n' * 24, "`scenes` has 25 entries"),
    ("a = " + "[" * 40 + "]" * 40, "32 levels"),
    ("a = " + "[" * 50_000, "32 levels"),
    ("a." * 100_000 + "a = 1", "32 levels"),
    ("#" * (2**20 + 1), "larger than"),
]


@pytest.mark.parametrize(("text", "words"), FAULTS, ids=[words for _, words in FAULTS])
def test_a_fault_is_named_with_its_file_and_cure(text, words):
    with pytest.raises(DuetError, match=rf"^mine\.toml.*{re.escape(words)}"):
        scenarios.parse(text, "mine.toml")


def test_a_wrong_name_or_game_says_what_would_work():
    with pytest.raises(UsageError, match="one of pond, laundry"):
        scenarios.load("still-moment", "pnod")
    with pytest.raises(UsageError, match="duet play one-page"):
        scenarios.load("still-moment", "dragon")


@given(st.integers(0, len(DUO)), st.integers(0, 9), st.text("[]{}=\"'.,\n\\ a1", max_size=4))
def test_any_slip_of_the_hand_is_read_or_explained(at, lost, typed):
    with contextlib.suppress(DuetError):
        scenario = scenarios.parse(DUO[:at] + typed + DUO[at + lost :], "a.toml")
        assert len({who.id for who in scenario.characters}) == 2


WRITTEN = {
    "cp1252": [
        "Zoë orders a crème brûlée and a jalapeño, at £5 — “too dear”.",
        "Où est passé l’été ? À côté, près du cœur de la forêt.",
        "Die Fähre fährt früh über den Fluß.",
        "¿Qué pasó? ¡El niño soñó con un pingüino!",
        "A ação começa no coração da manhã.",
        "Søren waits for the ferry.",
        "Båten går över sjön före väntan.",
        "La città è più bella",
        "Þór og Guðrún er ekki heima.",
        "Iñigo",
    ],
    "cp1251": ["Двое ждут паром.", "Ada waits for the Иван.", "Я"],
    "koi8-r": ["Двое ждут паром."],
    "cp1250": [
        "Łódź płynie późno.",
        "Michał",
        "Dvořák",
        "Příliš žluťoučký kůň.",
        "Egy nő vár.",
        "Noć je tiha, čekaju.",
    ],
    "cp1253": ["Δύο περιμένουν το πλοίο."],
    "cp1254": ["İki yabancı bekliyor, üşüyor.", "Bir kişi bekliyor.", "Ayşe"],
    "cp1255": ["שניים מחכים למעבורת."],
    "cp1256": ["اثنان ينتظران العبارة."],
    "cp1257": ["Du žmonės laukia kelto, šąla.", "Latviešu"],
    "cp850": ["Où est passé l'été, près de la forêt ?"],
    "mac-roman": ["Zoë orders a crème brûlée."],
    "shift-jis": ["二人は夜の船を待つ。"],
    "gbk": ["两个人在等夜船。"],
    "big5": ["兩個人在等夜船。"],
    "euc-kr": ["두 사람이 밤배를 기다린다."],
}


@pytest.mark.parametrize("encoding", WRITTEN)
def test_an_older_code_page_is_read_aright_or_refused_and_never_in_silence(
    tmp_path, caplog, encoding
):
    for number, premise in enumerate(WRITTEN[encoding]):
        path = tmp_path / f"{number}.toml"
        path.write_bytes(f'premise = "{premise}"'.encode(encoding))
        try:
            read = scenarios.load("one-page", str(path)).premise
        except DuetError as refusal:
            assert encoding != "cp1252" and re.search("Save it as.* UTF-8", str(refusal))
            assert encoding not in ("koi8-r", "cp1253", "shift-jis", "gbk", "euc-kr")
            continue
        assert read == premise
        letter = next(letter for letter in read if not letter.isascii())
        assert re.search(rf"{number}\.toml is not in UTF-8.*{letter}.*as UTF-8", caplog.text)


@pytest.mark.parametrize(
    ("line", "words"),
    [('keys = ["/(oops/"]', "is faulty or too slow"), ('chance = "often"', "a whole number")],
)
def test_a_scenarios_own_lore_is_checked(line, words):
    with pytest.raises(DuetError, match=f"lore 1: .*{words}"):
        scenarios.parse(f'{DUO}[[lore]]\ntext = "So."\n{line}', "a.toml")
