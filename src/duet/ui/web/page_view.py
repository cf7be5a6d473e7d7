"""The Session's view: draws what happens, for every page that is watching."""

import sys
from collections.abc import Sequence
from threading import Event
from typing import Any

from duet.core.ask import Ask
from duet.core.game import Lesson
from duet.core.text import printable
from duet.session import moves
from duet.session.session import Session
from duet.story import branches, reading
from duet.story.story import Node
from duet.ui.web import views
from duet.ui.web.feed import LATEST_STEPS, Feed
from duet.ui.web.question import Question, glance, lay_out

_SENT_LATELY = 20


class PageView:
    session: Session
    """Set as soon as the Session, which needs its view, has been made."""

    def __init__(self) -> None:
        self.feed = Feed()
        self.waiting = Event()
        """A model is at work, and the page offers only to stop it."""
        self._voice = ""
        self._notices = list[str]()
        self._given_back: tuple[int, int, str] | None = None
        self._drawn_revision: int | None = None
        self._first_drawn = sys.maxsize
        # The Session gives each lesson once, so they are kept by step for drawing again.
        self._beat_lessons: dict[int, dict[int, list[Lesson]]] = {}
        self._ask_lessons: dict[int, list[Lesson]] = {}

    def writing(self, ask: Ask) -> None:
        self._voice = ask.passage.voice if ask.passage else ""
        self.withdraw()
        self._wait()

    def words(self, text: str) -> None:
        self.feed.words(printable(text))

    def withdraw(self) -> None:
        self.feed.show("live", self._voice)

    def status(self, message: str, share: float | None = None) -> None:
        if message:
            self._wait()
        self.feed.show("status", {"message": message, "share": share and round(share, 3)})

    def played(self, node: Node) -> None:
        story = self.session.story
        self._beat_lessons[node.step.id] = {
            at: self.session.untaught(beat.rules)
            for at, beat in enumerate(moves.shown(self.session, node))
        }
        self.feed.steps(len(story.branch) - 1, [self._step(node)])
        self._end_passage()
        self.waiting.clear()

    def notice(self, text: str) -> None:
        self.show_notices([*self._notices, text])

    def show_notices(self, notices: Sequence[str]) -> None:
        self._notices = list(notices)
        self.feed.show("notices", views.part("panels", "notices", self._notices))

    def show_ideas(self, source: str, ideas: list[str]) -> None:
        self.feed.show("notices", views.part("panels", "ideas", source, ideas))

    def give_back(self, words: str) -> None:
        """They go in the box of the question that is asked next."""
        self._given_back = self.session.head, self.session.story.revision, words

    def catch_up(self) -> None:
        """Draw the story again, if what was already told has changed."""
        story = self.session.story
        self.feed.show("veils", len(story.notes.veils))
        self.feed.show("intro", views.part("book", "intro", self.session))
        if self._drawn_revision != story.revision:
            self._drawn_revision = story.revision
            self._draw_from(max(len(story.branch) - LATEST_STEPS, 0))
        self._end_passage()

    def draw_whole(self) -> None:
        self._draw_from(0)

    def ask(self, ask: Ask, ticket: str) -> None:
        story, head = self.session.story, self.session.head
        if head not in self._ask_lessons:
            self._ask_lessons[head] = self.session.untaught([ask.rule])
        question = lay_out(ask, story.game.board(story.head.state))
        lessons, preface = self._ask_lessons[head], moves.preface(self.session, ask)
        html = views.part("question", "question", self.session, question, lessons, preface)
        self._offer(html, ticket, question)

    def offer(self, macro: str, ticket: str, *arguments: Any) -> None:
        """Something other than a question, in the question's place."""
        self._offer(views.part("question", macro, *arguments), ticket)

    def _offer(self, html: str, ticket: str, question: Question | None = None) -> None:
        story = self.session.story
        board = story.game.board(story.head.state)
        self.waiting.clear() if ticket else self.waiting.set()
        head, revision, words = self._given_back or (0, 0, "")
        at_a_glance, cards = glance(self.session, board), question.cards if question else {}
        written = (node.step for node in story.passages[-_SENT_LATELY:])
        shown = {
            "html": html,
            "ticket": ticket,
            "head": self.session.head,
            "draft": words if (head, revision) == (self.session.head, story.revision) else "",
            "answered": [branches.asked_at(story, step) for step in written if step.by == "human"],
            "board": views.part("board", "board", story, board, cards),
            "whose": at_a_glance.whose,
            "glance": views.part("question", "glance", at_a_glance).strip(),
            "progress": board.progress,
            "status": board.status,
            "unfolds": bool(question and question.ask.shows_board and question.cards),
            "tools": views.part("question", "tools", self.session) if ticket else "",
        }
        self.feed.show("turn", shown)

    def _draw_from(self, first: int) -> None:
        """Earlier steps are left blank, unless a page may already hold them."""
        first = self._first_drawn = min(first, self._first_drawn)
        self.feed.steps(0, [""] * first + list(map(self._step, self.session.story.branch[first:])))

    def _wait(self) -> None:
        if not self.waiting.is_set():
            self.offer("waiting", "")

    def _end_passage(self) -> None:
        if self._voice:
            self._voice = ""
            self.withdraw()

    def _step(self, node: Node) -> str:
        story, lessons = self.session.story, self._beat_lessons.get(node.step.id, {})
        asides = story.notes.asides.get(node.step.id, ())
        beats = moves.shown(self.session, node)
        blank = story.notes.veiled(node.step) and not reading.text_of(story, node)
        if not (beats or asides or blank):
            return ""
        veiled = node.step.id if blank else 0
        return views.part("book", "step", story, beats, lessons, asides, veiled).strip()
