"""The story style as a book: its title, byline, chapters, voices and colophon. Binding."""

import io
import re
import zipfile
from xml.etree import ElementTree

import pytest
from export.reading import TEXT_FORMATS, own, run, text_of, until
from PIL import Image

from duet import export, scenarios
from duet.core.errors import UsageError
from duet.home import settings
from duet.story.records import Telling, Title


def body(story):
    """The paragraphs from the first chapter to the colophon."""
    found = text_of(story, "story").partition("\n## Colophon")[0].strip()
    return found[found.find("\n## ") + 1 :].split("\n\n")


def test_seeds_and_models_wait_for_the_colophon(play):
    story = play(turns=1, seed=4711, texts=["Ten words."])
    story.note(Telling(step=story.passages[0].step.id, text="Mine, and rather longer."))
    for format in ("md", "html"):
        opening, _, colophon = text_of(story, "story", format).partition("Colophon")
        assert "Mine" in opening and not re.search("4711|stand-in|House rules", opening)
        assert "4711" in colophon and story.game.credit in colophon
        assert re.search(r"\d+% from the language model stand-in and \d+% from a person", colophon)


def test_a_byline_is_the_players_and_is_never_put_on_self_play(play):
    settings.store("author", "Ines <Vale>")
    mine, generated = play(steps=5, people=1), play(steps=5)
    assert '<p class="author" dir="auto">Ines <Vale></p>' in text_of(mine, "story", "html")
    assert "Ines" not in text_of(generated, "story", "epub")
    assert "\n\nA. Nother\n\n" in run(generated.path, "--style=story", "--author=A. Nother").stdout
    assert "Ines" not in run(mine.path, "--style=story", "--author=").stdout


def test_chapters_have_titles_and_not_only_numbers(play):
    quest = play("one-page", scenario=own("one-page"))
    headings = ["## 1. The Toll Bridge", "## 2. The High Pass", "## Epilogue"]
    assert [line for line in body(quest) if line.startswith("#")] == headings
    meeting = play(scenario=own("still-moment"))
    beats = [beat for node in meeting.branch for beat in node.beats]
    first_gain = next(at for at, beat in enumerate(beats) if beat.succeeded)
    dream = [beat.cards[0][0] for beat in beats[:first_gain] if beat.heading == "section"][-1]
    headings = [line for line in body(meeting) if line.startswith("#")]
    assert headings[0] == f"## 1. {dream}" and not any("Day" in line for line in headings)


def test_a_premise_cut_short_is_not_a_title(play):
    premise = "Two people who have never met wait all night for a train that will never come at all"
    story = play(steps=1, premise=premise)
    assert story.title.endswith("…") and "\n# The Story of Robin and Sam\n" in text_of(
        story, "story"
    )
    story.note(Title(text="And then…"))
    assert "\n# And then…\n" in text_of(story, "story")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("I skim a stone.", True),
        ("i skim a stone", True),
        ('"Go away."', True),
        ("She skims a stone.", True),
        ("The sign says NAME, so I stop.", True),
        ("NAME skims a stone.", False),
        ('"I am not staying," says NAME.', False),
        ("‘I’m not staying,’ says NAME.", False),
    ],
)
def test_a_passage_is_named_unless_it_names_its_own_character(play, text, named):
    story = play(steps=4, scenario=own("still-moment"))
    voice = story.passages[0].beats[0].byline.voice
    story.note(Telling(step=story.passages[0].step.id, text=text.replace("NAME", voice)))
    assert f"**{voice}:** " * named + text.replace("NAME", voice) in body(story)


@pytest.mark.parametrize(
    ("asked", "answer", "told"),
    [
        ("Is it cold?", "Yes, ice rims it.", ["**Wenna:** Is it cold?", "Yes, ice rims it."]),
        ("Hob, where is the path?", "Up.", ["**Wenna:** Hob, where is the path?", "Up."]),
        ("carry what? i look in it", "No.", ["**Wenna:** carry what? i look in it", "No."]),
        ("Ooc, goes the dove.", "Rain.", ["**Wenna:** Ooc, goes the dove.", "Rain."]),
        ('"Who goes there?"', "Silence.", ['**Wenna:** "Who goes there?"', "Silence."]),
        ("I wait. ((back in five)) (OOC: sorry)", "Rain.", ["**Wenna:** I wait.", "Rain."]),
    ],
)
def test_table_talk_stays_out_and_what_is_said_in_the_story_stays_in(play, asked, answer, told):
    story = play("one-page", steps=0, scenario=own("one-page"))
    story.play({**until(story, play, "deed").defaults(), "text": asked}, "human")
    story.play({**story.head.need.defaults(), "intent": "question"}, "human")
    story.play({"text": answer}, "bot", "stand-in")
    assert body(story)[2:-1] == told
    assert asked in text_of(story, "full")


def test_what_the_gm_called_a_question_about_the_game_stays_out(play):
    story = play("one-page", steps=0, scenario=own("one-page"))
    until(story, play, "deed")
    for asked, intent, answer in ("Can I reroll?", "rules", "With gear."), ("Hi.", "talk", "Ho."):
        story.play({**story.head.need.defaults(), "text": asked}, "human")
        story.play({**story.head.need.defaults(), "intent": intent}, "human")
        story.play({"text": answer}, "bot", "stand-in")
    assert body(story)[2:-1] == ["**Wenna:** Hi.", "Ho."]
    assert "Can I reroll?" in text_of(story, "full") and "With gear." in text_of(story, "full")


@pytest.mark.parametrize(
    ("premise", "is_a_blurb"),
    [
        ("A tuner finds a note in a piano.", True),
        ("1926. I am a tuner, and I find a note.", False),
        ("piano tuner, creepy hotel", False),
    ],
)
def test_a_premise_that_is_no_blurb_waits_for_the_colophon(play, premise, is_a_blurb):
    story = play(steps=5, premise=premise)
    story.note(Title(text="Below Pitch"))
    opening, _, colophon = text_of(story, "story", "html").partition("Colophon")
    assert (premise in opening, premise in colophon) == (is_a_blurb, not is_a_blurb)


def test_it_introduces_its_people_but_none_who_come_later(play):
    story = play(
        "one-page", scenario=scenarios.load("one-page", "dragon"), texts=["Granny Marl and a wolf."]
    )
    opening = text_of(story, "story").partition("\n## ")[0]
    hero, met = story.game.cast(story.head.state)[0], story.scenario.scenes
    assert f"- **{hero.name}.** {hero.about}." in opening
    assert not any(who.about in opening for scene in met[-1:] for who in scene.people)


def test_a_players_words_are_set_apart_as_they_were_typed(play):
    story = play("one-page", steps=14, scenario=own("one-page"), texts=["i  jump teh gap"])
    assert re.search(
        r'"own-words">\s*<div class="teller"[^>]*>Wenna</div>\s*<p dir="auto">i +jump teh gap</p>',
        text_of(story, "story", "html"),
    )


def test_a_question_that_was_rolled_for_is_a_deed(play):
    story = play("one-page", steps=14, scenario=own("one-page"), texts=["Can I jump it?"])
    assert "**Wenna:** Can I jump it?" in body(story)


def test_an_epub_has_a_cover_an_author_and_its_models(play):
    story = play(turns=1)
    story.note(Title(text="The Rather Long Tale of <Two> & a Pond"))
    book = zipfile.ZipFile(io.BytesIO(export.render(story, "story", "epub", author="Ines Vale")))
    package = ElementTree.fromstring(book.read("book/package.opf"))
    found = {each.tag.rpartition("}")[2]: each.text for each in package.find("{*}metadata")}
    assert (found["title"], found["creator"]) == (story.title, "Ines Vale")
    assert "stand-in" in found["contributor"] and found["language"] == "en" and found["date"]
    image = package.find(".//{*}item[@properties='cover-image']").get("href")
    picture = Image.open(book.open(f"book/{image}"))
    assert (picture.format, picture.size) == ("PNG", (1600, 2400))
    title = picture.crop((200, 400, 1400, 1200)).convert("L")
    assert title.getextrema()[1] > 200, "The title is drawn in pale letters on the dark cloth."
    lines = [each.text for each in ElementTree.fromstring(book.read("book/cover.svg")).iter()]
    assert " ".join(filter(None, map(str.strip, filter(None, lines)))).startswith(
        f"{story.title} Ines Vale"
    )


@pytest.mark.parametrize("style", export.STYLES)
def test_stories_are_bound_in_the_order_given(play, tmp_path, style):
    stories = [play(steps=5, texts=[word], scenario=own("still-moment")) for word in ("ONE", "TWO")]
    stories.insert(0, play("one-page", steps=5, texts=["QUEST"], scenario=own("one-page")))
    for format in TEXT_FORMATS[:3]:
        run(*(story.path for story in stories), "--style", style, "-o", tmp_path / f"b.{format}")
        found = (tmp_path / f"b.{format}").read_bytes()
        if format == "epub":
            book = zipfile.ZipFile(io.BytesIO(found))
            found = b"".join(book.read(n) for n in book.namelist() if not n.endswith(".png"))
        order = "The Salt Road and Other Stories.*QUEST.*The Ferry Queue 1.*ONE.*Queue 2.*TWO"
        assert re.search(order, found.decode(), re.DOTALL)


def test_a_folder_is_bound_by_the_number_of_its_seeds(play, tmp_path):
    (folder := tmp_path / "batch").mkdir()
    with pytest.raises(UsageError, match="no story's log"):
        run(folder)
    for seed in (10, 9):
        story = play(steps=5, texts=[f"SEED{seed}"])
        (folder / f"game-{seed}.jsonl").write_bytes(story.path.read_bytes())
    found = run(folder, "--style", "story", "--title", "Summer").stdout
    assert re.search(r"\n# Summer\n.*SEED9.*SEED10", found, re.DOTALL)
    assert run(folder, "--format", "epub").stdout == f"{folder}/game-9-and-others.full.epub\n"
    with pytest.raises(UsageError, match="JSON holds one story"):
        run(folder, "--format", "json")
    with pytest.raises(UsageError, match="log"):
        run(folder, "-o", folder / "game-10.jsonl", "--force")
