"""What a veil, an undo or an edit takes away is in no request, screen, export or file."""

import contextlib
import itertools
import random
import shutil
import string

import pytest
from games.table import plain
from partner.playing import (
    GAMES,
    TELLTALE,
    Screen,
    Scripted,
    play,
    play_until_folded,
    say,
    text_of,
    texts,
    writes,
)
from story.telling import new_story

from duet import export, scenarios
from duet.core.errors import IllegalAnswer
from duet.core.game import Over
from duet.llm.builtin import caches
from duet.session import controls, keeping
from duet.session.session import Session
from duet.story import branches, library, reading
from duet.story.records import Summary, Veil
from duet.story.story import Story
from duet.ui.web import panels

WASP = "A ZWASP crawls out of the sandwich."


@pytest.fixture
def sit():
    sessions = []

    def start(game="still-moment", model=None, story=None, scenario="lighthouse", **header):
        scenario = scenarios.load(game, scenario) if isinstance(scenario, str) else scenario
        story = story or new_story(game, scenario=scenario, **header)
        sessions.append(Session(story, {"*": model} if model else {}, Screen()))
        return sessions[-1]

    yield start
    for session in sessions:
        session.close()


def as_it_stands(session):
    """The current branch, as it is shown and exported."""
    seen = [export.render(session.story, "story", format).decode() for format in ("md", "json")]
    seen += [repr(list(reading.beats(session.story))), repr(controls.recap(session))]
    return "\n".join([*seen, session.transcript.read_text("utf-8")])


def anywhere(session):
    """Also all that can be gone back to, and every file but the log."""
    story, home = session.story, session.story.path.parents[1]
    seen = [as_it_stands(session), panels.draw(session, "branches")]
    seen += (repr(story.notes.tellings(step)) for step in story.steps.values())
    files = (path for path in home.rglob("*") if path.is_file() and path.suffix != ".jsonl")
    return "\n".join([*seen, *(path.read_text("utf-8") for path in files)])


class Player:
    """Uses the controls at random. Each new passage has a word of its own, such as ZABCD."""

    def __init__(self, session, model, seed):
        self.session, self.model, self.chance = session, model, random.Random(seed)
        self.veiled, self._numbers = set(), itertools.count()

    def words(self):
        number = next(self._numbers)
        mark = "Z" + "".join(string.ascii_uppercase[number // 16**at % 16] for at in range(4))
        return " ".join([mark, *(f"{mark[1:].lower()}{at}" for at in range(5))]) + "."

    def some_passage(self):
        return self.chance.choice(self.session.story.passages[-6:] or [self.session.story.head])

    def write(self, words=""):
        self.model.passages = [f"You see {self.words()}" for _ in range(8)]
        if not isinstance(play(self.session, writes), Over):
            say(self.session, words or self.words())
            self.session.advance()

    def undo(self):
        controls.undo(self.session)

    def undo_and_send_again(self):
        self.write(controls.undo(self.session).words)

    def redo(self):
        controls.redo(self.session)

    def switch(self):
        roads = branches.others(self.session.story)
        controls.switch(self.session, self.chance.choice(roads).tip if roads else -1)

    def touch_up(self):
        node = self.some_passage()
        words = reading.text_of(self.session.story, node).split()
        words[-1:] = [f"w{next(self._numbers)}."]
        controls.edit(self.session, " ".join(words), node.step.id)

    def write_over(self):
        controls.edit(self.session, self.words(), self.some_passage().step.id)

    def retell(self):
        self.model.passages = [f"You see {self.words()}"]
        controls.retell(self.session, step=self.some_passage().step.id)

    def choose_telling(self):
        controls.choose_telling(self.session, 1, self.some_passage().step.id)

    def ask(self):
        controls.out_of_character(self.session, "What just happened?")

    def correct_summary(self):
        if summary := self.session.story.summary():
            controls.correct_summary(self.session, f"{summary.text}\nAnd it rained.")

    def export(self):
        library.entries()
        export.save(self.session.story, self.chance.choice(export.STYLES), "md")

    def veil(self):
        node = self.some_passage()
        marks = TELLTALE.findall(reading.text_of(self.session.story, node))
        controls.veil(self.session, step=node.step.id)
        self.veiled.update(marks)


CONTROLS = [
    name for name in vars(Player) if name[0] != "_" and name not in ("words", "some_passage")
]


@pytest.mark.parametrize("seed", range(4))
def test_after_any_run_of_controls_withdrawn_words_are_nowhere(sit, seed):
    game, model = GAMES[seed % 2], Scripted(context=3000, small=seed == 2)
    session = sit(game, model, scenario=plain(game), turns=50)
    player, done = Player(session, model, seed), []
    run = player.chance.sample(CONTROLS * 2, 2 * len(CONTROLS))
    for control in ["write"] * 5 + run:
        done.append(control)
        with contextlib.suppress(IllegalAnswer):
            getattr(player, control)()
        model.requests.clear()
        if control != "ask":
            session.partner.aside("ooc", "", text="Where were we?")
        sent = "".join(map(text_of, model.requests))
        standing = set(TELLTALE.findall(" ".join(texts(session))))
        assert set(TELLTALE.findall(sent + as_it_stands(session))) <= standing, done
        if player.veiled:
            assert player.veiled.isdisjoint(TELLTALE.findall(anywhere(session))), done
    assert player.veiled
    assert list(reading.beats(Story.read(session.story.path))) == list(reading.beats(session.story))


@pytest.mark.parametrize("everywhere", [True, False], ids=["today", "as released"])
def test_a_veiled_opening_stays_out_when_its_day_comes_again(sit, everywhere):
    session = sit(model=(model := Scripted()))
    play(session, writes)
    node = next(node for node in session.story.branch if reading.read_out(session.story, node))
    [opening] = reading.read_out(session.story, node)
    session.story.note(Veil(step=node.step.id, read_out=True, everywhere=everywhere))
    while session.story.depth(node.step.id) is not None:
        controls.undo(session)
    play(session, answers=6)
    assert model.requests and opening[:40] not in model.sent_since() + anywhere(session)


def test_words_that_were_sent_twice_stay_out_of_both_branches(sit):
    session = sit()
    say(session, "Boo.")
    say(session, controls.undo(session).words)
    controls.veil(session)
    controls.switch(session, branches.others(session.story)[0].tip)
    assert "Boo" not in anywhere(session)


def test_a_veil_takes_all_that_the_passage_was_edited_from(sit):
    session = sit()
    say(session, "ZWASP stings Tom.")
    for words in ("ZWASP stings Ann.", "ZWASP bites Ann."):
        controls.edit(session, words)
    controls.veil(session)
    assert controls.tellings(session) == []


def test_a_veil_takes_its_sentences_from_later_passages_and_leaves_what_it_only_echoed(sit):
    session, mine = sit(), "I unpack the picnic basket."
    for words in (mine, "I nod.", f"{mine} {WASP} I nod.", f"It rains. {WASP} I nod."):
        say(session, words)
    controls.pin(session, WASP)
    controls.veil(session, step=session.story.passages[2].step.id)
    assert texts(session) == [mine, "I nod.", "It rains. I nod."]
    assert "ZWASP" not in anywhere(session) and not session.story.facts()
    assert ["other passage" in n or "pinned fact" in n for n in session.view.notices] == [True] * 2
    say(session, WASP)
    assert texts(session)[-1] == WASP


def test_a_veil_of_an_earlier_release_takes_no_more_of_the_story_than_it_did(sit):
    session = sit()
    for words in (WASP, f"It rains. {WASP}"):
        say(session, words)
    session.story.note(Veil(step=session.story.passages[0].step.id))
    assert texts(session) == [f"It rains. {WASP}"]


@pytest.mark.parametrize("take_back", [controls.undo, lambda s: controls.edit(s, "It rains.")])
def test_an_answer_out_of_character_goes_with_the_words_that_it_quotes(sit, take_back):
    session = sit(model=Scripted())
    unrelated = controls.out_of_character(session, "Is it day?")
    say(session, WASP)
    assert "ZWASP" in controls.out_of_character(session, "What just happened?")
    take_back(session)
    seen = as_it_stands(session)
    assert "ZWASP" not in seen and "What just happened?" in seen and unrelated in seen
    assert "went too" in session.view.notices[0]


def test_a_veil_renews_the_copies_beside_the_story_and_names_the_others(sit, tmp_path):
    session = sit()
    say(session, "Hello.")
    export.save(session.story, "story", "md", tmp_path / "early.md")
    say(session, WASP)
    library.entries()
    beside = [export.save(session.story, "story", format) for format in ("md", "html", "json")]
    sent = export.save(session.story, "full", "epub", tmp_path / "sent.epub")
    controls.veil(session)
    assert "ZWASP" not in (session.story.path.parent / ".index.json").read_text()
    assert all("Hello." in path.read_text("utf-8") for path in beside)
    assert not any("ZWASP" in path.read_text("utf-8") for path in beside)
    said = " ".join(session.view.notices)
    assert str(sent) in said and "early.md" not in said


def test_an_undo_names_an_export_once_and_leaves_it(sit):
    session = sit()
    for words in (WASP, "It rains all the day."):
        say(session, words)
    copy = export.save(session.story, "story", "md")
    for _ in range(2):
        controls.undo(session)
    assert "ZWASP" in copy.read_text("utf-8")
    assert [copy.name in notice for notice in session.view.notices] == [True]


def test_a_copied_home_keeps_one_transcript(sit, home, tmp_path, monkeypatch):
    session = sit()
    say(session, WASP)
    export.save(session.story, "story", "md")
    session.close()
    shutil.copytree(home, tmp_path / "copy")
    monkeypatch.setenv("DUET_HOME", str(tmp_path / "copy"))
    session = sit(model=Scripted(), story=Story.open(library.find(None)))
    controls.veil(session)
    assert "ZWASP" not in anywhere(session) and session.transcript.name.count(".") == 1


def test_nothing_of_a_removed_story_is_left_outside_removed(sit, home, monkeypatch):
    monkeypatch.setenv("DUET_MODELS_DIR", str(home / "models"))
    session = sit()
    say(session, WASP)
    for format in ("md", "json"):
        export.save(session.story, "story", format)
    session.close()
    library.entries()
    (cache := caches.folder() / "a.cache").write_text(WASP)
    keeping.remove(session.story.path)
    shutil.rmtree(home / "removed")
    assert not cache.exists()
    assert [p for p in home.rglob("*") if p.is_file() and b"ZWASP" in p.read_bytes()] == []


def test_an_export_follows_its_story_and_is_not_replaced_by_a_namesake(sit, home):
    for words in (WASP, "It rains."):
        session = sit()
        say(session, words)
        export.save(session.story, "story", "md")
        session.close()
        if words == WASP:
            keeping.rename(session.story.path, "Picnic")
    assert "ZWASP" in (home / "stories" / "picnic.story.md").read_text("utf-8")
    assert len(list(home.glob("stories/*.story.md"))) == 2


@pytest.mark.parametrize("change", ["edit", "veil"])
def test_a_corrected_summary_outlasts_a_change_to_an_older_passage(sit, change):
    session = sit(model=(model := Scripted(context=3000)), turns=50)
    say(session, WASP)
    step = session.head
    play_until_folded(session)
    controls.correct_summary(session, f"{session.story.summary().text}\nShe owes him a ZBOAT.")
    if change == "edit":
        controls.edit(session, "A ZMOTH lands on the lamp.", step)
    else:
        controls.veil(session, step=step)
    mark = len(model.requests)
    play(session, answers=4)
    sent = model.sent_since(mark)
    assert "She owes him a ZBOAT." in sent and "ZWASP" not in sent
    assert ("ZMOTH" in sent) == (change == "edit")
    assert "The rest of it stands" in session.view.notices[-1]


def test_undo_takes_back_a_correction_of_the_summary_before_any_move(sit):
    session = sit()
    say(session, "Hello.")
    session.story.note(first := Summary(through=session.head, text="They met.", model="m"))
    controls.correct_summary(session, "They fought.")
    controls.undo(session)
    assert (session.story.summary(), texts(session)) == (first, ["Hello."])
    controls.veil(session)
    assert session.story.summary() is None


def test_an_early_edit_of_a_long_story_calls_for_no_summary(sit):
    session = sit(model=(model := Scripted()), turns=50)
    say(session, WASP)
    step = session.head
    play(session, answers=30)
    for node in session.story.passages[2::3]:
        session.story.note(Summary(through=node.step.id, text=f"They met. {WASP}", model="m"))
    summaries = len(session.story.notes.summaries)
    controls.edit(session, "A ZMOTH lands on the lamp.", step)
    mark = len(model.requests)
    play(session, answers=4)
    sent = text_of(model.narrations[-1])
    assert "They met." in sent and "ZMOTH" in sent and "ZWASP" not in model.sent_since(mark)
    assert len(session.story.notes.summaries) == summaries > 2
