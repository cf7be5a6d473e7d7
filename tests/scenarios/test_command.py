import io
from functools import partial
from pathlib import Path

import pytest
from scenarios.making import book, card

from duet import scenarios
from duet.story.story import Story

NAMES = [*scenarios.bundled("still-moment"), *scenarios.bundled("one-page")]


@pytest.fixture
def scenario(duet):
    return partial(duet, "scenario")


def test_list_names_every_bundled_setting_and_no_other(scenario):
    code, out, _ = scenario("list")
    assert (code, [row.split()[0] for row in out.split("\n") if row[:1] == " "]) == (0, NAMES)


@pytest.mark.parametrize("game", ["still-moment", "one-page"])
def test_a_starter_file_is_commented_and_passes_the_check(scenario, game):
    assert scenario("new", "mine", "--game", game)[0] == 0
    assert Path("mine.toml").read_text("utf-8").startswith("# ")
    code, out, _ = scenario("check", "mine.toml")
    assert code == 0 and f"This {game} scenario is ready" in out and "Note:" not in out


@pytest.mark.parametrize("name", NAMES)
def test_a_bundled_setting_can_be_copied_and_has_no_stray_field(scenario, name):
    scenario("new", "copy.toml", "--from", name)
    game = scenarios.load(None, name).game
    assert scenarios.load(game, "copy.toml") == scenarios.load(game, name)
    assert "Note:" not in scenario("check", "copy.toml")[1]


def test_new_never_writes_over_a_file(scenario):
    Path("mine.toml").write_bytes(b"my work")
    code, _, err = scenario("new", "mine")
    assert (code, Path("mine.toml").read_bytes()) == (1, b"my work")
    assert "already there" in err


def test_check_points_out_a_misspelt_field(scenario):
    Path("a.toml").write_bytes(
        b'premise = "Go."\n[[scenes]]\ntitle = "A"\ngaol = "Win"\nfoes = "x"'
    )
    code, out, _ = scenario("check", "a.toml")
    assert code == 0 and "a.toml, scene 1: `foes` is not used here. Did you mean `foe`?" in out
    assert "`gaol` is not used" in out


def test_check_fails_on_a_broken_file(scenario):
    Path("a.toml").write_bytes(b"premise = Go")
    code, out, err = scenario("check", "a.toml")
    assert (code, out) == (1, "") and err.startswith("a.toml, line 1:")


@pytest.mark.parametrize("name", ["zed.json", "zed.txt"])
def test_check_shows_a_card_and_its_creators_notes(scenario, name):
    Path(name).write_text('{"name": "Zed\\u001b[2J", "creator_notes": "Enjoy!"}', "utf-16")
    code, out, _ = scenario("check", name)
    assert code == 0 and "Character: Zed (they)" in out and "Enjoy!" in out


def test_check_names_all_of_a_card_that_no_story_will_use(scenario):
    entries = [
        {
            "keys": ["well"],
            "content": "It is dry.",
            "extensions": {"cooldown": 3, "probability": 40},
        },
        {"keys": ["/(unclosed/"], "content": "Never."},
        {"keys": ["gate"], "content": "@@activate_only_every 3\nIt squeaks."},
    ]
    _, data = card(
        description="Zed keeps {{lastMessage}} bees.",
        alternate_greetings=["Mind the hive."],
        first_mes="Hello.",
        system_prompt="Obey.",
        backstory="Raised by wasps.",
        extensions={"regex_scripts": [{}], "depth_prompt": {"prompt": "{{char}} hums."}},
        character_book={"entries": entries},
    )
    Path("zed.json").write_bytes(data)
    code, out, _ = scenario("check", "zed.json")
    assert code == 0 and "With --greeting 2: Mind the hive." in out
    assert "Lore (always): Zed hums." in out and "Lore (well; 40% of the time): It is dry." in out
    notes = " ".join(
        line for line in out.split("\n") if line.startswith("Note: zed.json: left out")
    )
    for part in ("lastMessage", "system prompt", "backstory", "scripts", "cooldown", "(unclosed"):
        assert part in notes
    assert "@@activate_only_every" in notes


def test_check_tells_a_lorebook_and_a_card_in_yaml_whatever_their_names(scenario):
    Path("world").write_bytes(book({"keys": ["well"], "content": "It is dry."})[1])
    Path("pell.txt").write_text("name: Pell\ngreeting: Hello\ncontext: A ferry hand.", "utf-8")
    assert "1 entry in use, and is ready for --lore" in scenario("check", "world")[1]
    assert "About: A ferry hand." in scenario("check", "pell.txt")[1]


def test_a_character_is_kept_changed_played_and_set_aside(duet):
    assert "no character yet" in duet("character", "list")[1]
    code, out, _ = duet("character", "keep", "Zoë Vane", "--about", "A diver: {{user}} is calm.")
    assert code == 0 and "--as 'zoë-vane'" in out
    duet("character", "keep", "zoë vane", "--pronoun", "she", "--age", "31", "--gear", "rope, fins")
    assert "A diver" in duet("character", "list")[1]
    for game in ("still-moment", "one-page"):
        flags = ("--as", "Zoë Vane", "--turns", "1", "--model", "none", "--out", "out")
        assert duet("generate", game, *flags)[0] == 0
        story = Story.read(Path(f"out/{game}-1.jsonl"))
        who = story.game.cast(story.head.state)[0]
        assert (who.name, who.pronoun, who.gear) == ("Zoë Vane", "she", ("rope", "fins"))
        assert who.about == "A diver: Zoë Vane is calm. Age: 31."
    code, out, _ = duet("character", "remove", "Zoë Vane")
    assert code == 0 and "rope" in Path(out.split(" as ")[1].strip(".\n")).read_text("utf-8")
    code, _, err = duet("play", "--as", "Zoë Vane", "--model", "none")
    assert code == 2 and "no character called" in err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["../.."], "needs a name"),
        (["Ada", "--pronoun", "xe"], "he, she or they"),
        (["Ada", "--gear", "a,b,c,d"], "at most 3"),
        (["Ada", "--about", "x" * 2001], "Cut it to 2,000"),
    ],
)
def test_a_character_that_cannot_be_kept_leaves_no_file(duet, home, words, cause):
    code, _, err = duet("character", "keep", *words)
    assert code == 2 and cause in err and not list(home.glob("**/*.yaml"))


@pytest.mark.parametrize(
    ("encoding", "line"),
    [("cp1252", "Ada bakes a gâteau à la crème."), ("cp1251", "Ада печёт пирог.")],
)
def test_a_piped_line_in_a_code_page_is_read(duet, monkeypatch, encoding, line):
    piped = f"\n\n\n{line}\n".encode(encoding)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped), "utf-8"))
    duet("play", "--model", "none", "--option", "keep=jason")
    assert line in duet("export")[1]
