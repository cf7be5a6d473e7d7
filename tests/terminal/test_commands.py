import json
import re
from pathlib import Path

import pytest
import typer.main

from duet.cli.main import app
from duet.story import library
from duet.story.story import Story
from duet.ui.terminal.commands import COMMANDS

DOCS = Path(__file__).parents[2] / "docs"


def last_prompt(server):
    return json.dumps(server.requests[-1]["messages"])


def test_help_and_the_guide_have_every_command(play):
    shown, guide = play("/HELP").out, (DOCS / "playing.md").read_text("utf-8")
    assert re.findall(r"^  (/\w+)", shown, re.MULTILINE) == list(COMMANDS)
    assert set(re.findall(r"^\| `(/\w+)", guide, re.MULTILINE)) == set(COMMANDS)


def test_the_reference_has_every_command_and_help_explains_every_flag(duet):
    def options(command):
        yield from (param for param in command.params if param.opts[0].startswith("-"))
        for inner in getattr(command, "commands", {}).values():
            yield from options(inner)

    root = typer.main.get_command(app)
    rows = re.findall(r"^\| (`duet .*?) \|", (DOCS / "commands.md").read_text("utf-8"), re.M)
    assert set(re.findall(r"`duet (\w+)", " ".join(rows))) == set(root.commands)
    assert [option.opts for option in options(root) if not option.help] == []
    real = {flag for option in options(root) for flag in (*option.opts, *option.secondary_opts)}
    pages = [page for page in DOCS.glob("*.md") if page.name != "benchmarks.md"]
    manual = re.sub(r".*pip install.*", "", "\n".join(page.read_text("utf-8") for page in pages))
    assert set(re.findall(r"(?<=[ `])--[a-z-]+", manual)) - real == {"--help"}
    assert re.search(r"Commands:\s+play .*\s+resume ", duet("--help").out)


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"/quit", "/end"}))
def test_no_command_ends_a_story_that_has_hardly_begun(duet, name):
    for game in ("still-moment", "one-page"):
        lines = [name, f"{name} 0", f"{name} \x1b[2J ²=", "/cost"]
        run = duet("play", game, "--model", "none", lines=lines)
        assert (run.code, run.err) == (0, "")
        assert "This story so far: no model calls." in run.out
        assert "To go on:" in run.out and "Epilogue" not in run.out


def test_commands_that_show_things_change_nothing(play, server, saved):
    run = play("I wave.", "", "/board", "/rules", "/why", "/recap", "/cost", "/model", "/retel")
    after = run.words.partition("› /board")[2]
    for words in ("Jason holds", "House rules", "Rolled 5 and 1", "I wave.", "Player B: fake"):
        assert words in after
    calls = len(server.requests) + len(server.judgements)
    assert f"This story so far: {calls} model calls" in after
    assert "Did you mean /retell?" in after
    assert saved("prose", "author") == ["human", "model", "model", "model"]


def test_quit_reads_no_further(play, saved):
    assert "duet resume" in play("/quit", "I wave.").out
    assert saved("prose") == []


def test_end_finishes_the_turn_first(play, saved):
    assert "will end once this turn" in play("/end", *[""] * 9).words
    assert (len(saved("outcome")), saved("end", "reason")) == (1, ["agreed"])


def test_moves_are_commands_too(duet, play, saved):
    play("I wave.", "/abandon")
    assert len(saved("abandon")) == 1
    run = duet("play", "one-page", "--model", "none", lines=[*[""] * 5, "/spend", "/withdraw"])
    assert "holds no bonuses" in run.words
    assert saved("scene_end", "reason") == ["withdrew"]


def test_undo_redo_and_branches(duet, play, saved):
    play("First road.", "/undo", "/redo")
    assert saved("prose", "text")[0] == "First road."
    run = duet("resume", lines=["/undo", "Second road.", "/branches"])
    assert saved("prose", "text")[0] == "Second road."
    assert "1 From Day 1 · Turn 1, 2 steps. First road." in run.words
    duet("resume", lines=["/branches 1"])
    assert saved("prose", "text")[0] == "First road."


def test_retell_and_tellings(duet, play, server, saved):
    run = play("I wave.", "/retell make her laugh")
    assert "make her laugh" in last_prompt(server)
    assert run.words.count("Passage 2 begins") == 1
    assert saved("prose", "text")[1].startswith("Passage 2")
    assert "1 Passage 1 begins" in duet("resume", lines=["/tellings", "/tellings 1"]).words
    assert saved("prose", "text")[1].startswith("Passage 1")


def test_edit_the_last_passage_or_an_older_one(play, saved):
    run = play("I wave.", "/edit", "/edit 3 swans fly by.", "/edit list", "/edit 2: I bow.")
    assert "give the new words on the same line" in run.words
    assert "1 Samantha: 3 swans fly by. 2 Jason: I wave." in run.words
    assert saved("prose", "text") == ["I bow.", "3 swans fly by."]


def test_veil_withdraws_and_retells(play, server, saved):
    play("I wave.", "/veil spiders")
    assert saved("prose", "text")[1].startswith("Passage 2")
    assert "spiders" in last_prompt(server)
    assert "Passage 1" not in last_prompt(server)


def test_facts_limits_and_asides_reach_the_partner(duet, play, server):
    duet("config", "set", "keep_out", "wasps")
    run = play(
        *("/fact Jason has a dog", "/fact add The boat leaks", "/fact remove 2", "/fact"),
        *("/limit drowning", "/limit add storms", "/limit remove Storms", "/limit"),
        *("/ooc be funnier", "I wave."),
    )
    assert "› /fact 1 Jason has a dog /fact TEXT" in run.words
    assert "wasps (from your settings) 1 drowning /limit" in run.words
    prompt = last_prompt(server)
    assert all(words in prompt for words in ("has a dog", "drowning", "wasps", "be funnier"))
    assert not any(words in prompt for words in ("boat leaks", "storms"))


def test_a_question_and_ideas_stay_outside_the_story(play, server, saved):
    server.reply = lambda body: "1. Skim a stone.\n2. Hum.\n3. Leave."
    run = play("/idea", "/ooc who is she?")
    assert "• Skim a stone. • Hum. • Leave." in run.words
    assert "Your partner, outside the story" in run.words
    assert saved("prose") == []


def test_the_summary_can_be_read_and_corrected(duet, play, server):
    long = [f"{word} goes by. " * 150 for word in ("Rain", "Wind", "Snow", "Hail", "Mist", "Dusk")]
    assert "no summary yet" in play("/summary", *long, flags=["--context", 3000]).words
    folded = Story.read(library.find(None)).summary().text
    run = duet("resume", lines=["/summary", "/summary They met twice.", "I nod."])
    assert f"› /summary {folded}" in run.words
    assert "They met twice." in last_prompt(server)


def test_model_switches_in_mid_story(play, server):
    run = play("/model other", "I wave.", "/model b=third", "I nod.", "/model z=x", "/model none")
    assert [request["model"] for request in server.requests] == ["other", "third"]
    assert "no seat z" in run.words
    assert "No model is playing" in run.words


def test_one_budget_holds_across_a_switch_of_model(duet, play, server, saved):
    duet("config", "set", "price_in", "100")
    duet("config", "set", "price_out", "100")
    lines = [line for n in range(8) for line in (f"I count to {n}.", f"/model m{n}")]
    run = play(*lines, flags=["--budget", "0.3"])
    assert run.code == 1
    assert "budget" in run.err
    assert 0 < Story.read(library.find(None)).notes.spent.dollars <= 0.3


def test_export_and_rename(play, tmp_path):
    mine, page = tmp_path / "mine.md", tmp_path / "a page.html"
    mine.write_text("My notes", "utf-8")
    run = play(
        *("I wave.", "/rename Été 2", f"/export full {page}", f"/export {mine}"),
        *("/export docx", "/export epub"),
    )
    assert "<title>Été 2" in page.read_text("utf-8")
    assert mine.read_text("utf-8") == "My notes"
    assert "/export takes a style" in run.words
    book = Path(re.findall("Written: (.*)", run.out)[-1])  # It then moves with its story.
    assert not book.exists() and book.with_name("été-2.story.epub").read_bytes().startswith(b"PK")
    assert "duet resume été-2" in run.out
    assert "I wave." in Path(re.search("Transcript: (.*)", run.out)[1]).read_text("utf-8")


def test_undo_gives_back_a_question_that_was_taken_over(duet, server):
    server.reply = lambda body: "Not a form."
    lines = ["", "I cross it.", "t", "/undo"]
    run = duet("play", "one-page", *server.flags, "--seed", 1, lines=lines)
    after = run.words.partition("Undone.")[2]
    assert "GM · How do you call" in after
    assert "no valid answer" not in after
