"""`duet` alone, at a terminal."""

import json

import pytest
from story.telling import play

from duet.home import settings
from duet.session import shelf
from duet.session.plan import Plan, make_header
from duet.story import library
from duet.story.story import Story
from duet.ui.terminal.output import Output


@pytest.fixture(autouse=True)
def at_a_plain_terminal(monkeypatch):
    made = Output.__init__

    def attended(self, *arguments):
        made(self, *arguments)
        self.at_terminal = True

    monkeypatch.setattr(Output, "__init__", attended)


def begun():
    return Story.read(library.find(None)).header


def test_the_first_run_asks_which_story_and_who_and_the_second_only_which(duet):
    first = duet(lines=["", "5"])
    assert first.words.count("(about ") == 8 and "Who will be your partner?" in first.out
    assert (begun().title, settings.load().model) == ("The Hidden Pond", "none")
    second = duet(lines=["n", "12", "help", "dragon"])
    assert "Who will be" not in second.out and second.out.count("from 1 to 8") == 2
    assert begun().title == "The Dragon of Cinder Peak"


def test_a_played_story_is_marked_under_any_title_and_enter_takes_another(duet):
    settings.store("model", "none")
    header, _ = make_header(Plan(turns=1), {})
    with Story.create(library.new_path("Pond"), header) as story:
        play(story)
    library.rename(story.path, "My summer")
    words = duet(lines=[""]).words
    assert words.count("· played)") == 1 and "turns · played) A sulking boy" in words
    assert begun().title == "The All-Night Laundry"


@pytest.mark.parametrize("premise", ["A dragon opens a bakery.", "灯台が消えた"])
def test_a_line_typed_at_the_shelf_is_a_premise(duet, premise):
    settings.store("model", "none")
    duet(lines=[premise, "2"])
    assert (begun().game, begun().scenario.premise) == ("one-page", premise)


@pytest.mark.parametrize("name", ["pond", "dragon"])
def test_a_length_on_the_shelf_is_near_what_the_dice_give(duet, name):
    cover = next(cover for cover in shelf.covers([]) if cover.name == name)
    run = duet("stats", cover.game, "--scenario", name, "--games", 31, "--jobs", 1, "--json")
    figures, (_, number, unit) = json.loads(run.out), cover.length.split()
    assert figures["length"]["median"] == pytest.approx(int(number), rel=0.25)
    assert unit == f"{figures['unit']}s"
