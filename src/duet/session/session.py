"""One story, open for play. The terminal and the page are both thin callers of this."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from threading import Event, RLock
from typing import Protocol

from duet.core.answer import Filled
from duet.core.ask import INTERVENTION, MOVE, WRITE, Ask
from duet.core.errors import Cancelled, DuetError, IllegalAnswer
from duet.core.game import Lesson, Over
from duet.export.live import LiveTranscript
from duet.llm.types import Model, ModelError
from duet.partner import safety
from duet.partner.gate import NO_JUDGE
from duet.partner.perform import Listener, Partner
from duet.partner.plan import Read, Table, interpreted
from duet.partner.prefetch import Prefetcher
from duet.session.consent import Consent, Notice
from duet.session.faults import in_words
from duet.session.models import ModelOptions, check_seats, name_of, names_of
from duet.story import loop
from duet.story.records import EVERY_SEAT, ModelName, Models
from duet.story.story import Node, Story


class View(Listener, Protocol):
    """Hears of play as it happens, on the thread that called the Session.

    A model's passage comes as `writing`, then `words` (perhaps `withdraw` and more `words`, or
    `writing` again), then `played`. If an error is raised instead, those words were not kept.
    """

    def played(self, node: Node) -> None:
        """A step is on disk. `duet.story.reading.beats_of` gives what to show."""


class Session:
    """Owns the story and the models, and closes them. An error changes nothing in the story."""

    def __init__(
        self,
        story: Story,
        models: Mapping[str, Model],
        view: View,
        keep_out: Sequence[str] = (),
        notices: Sequence[str] = (),
        brisk: bool = False,
        replies: bool = True,
        unavailable: str = "",
        consent: Consent | None = None,
    ) -> None:
        """`brisk` skips questions that hold no real decision. `replies` allows prepared ones.

        `unavailable` says why a finished story is open without its models.
        """
        self.brisk, self._replies, self.unavailable = brisk, replies, unavailable
        self.story, self.view, self.keep_out = story, view, keep_out
        self.consent = consent or Consent()
        self.notices = list(notices)
        """What the player should be told as it opens."""
        if story.torn:
            self.notices.append(
                "The last line of this story's file was cut short, so it was set aside. "
                "Everything before it is here."
            )
        self.cancel = Event()
        """Set it, from any thread or a signal handler. It stays set until some work has stopped."""
        self._closing = self._was_the_gm = False
        self._used: list[ModelName] = []
        """Every model that has been seated in this sitting."""
        self._lock = RLock()
        self._transcript = LiveTranscript(story)
        self._transcript_failed = False
        self._taught = {rule for node in story.branch for rule in _rules_in(node)}
        self._seat(models)
        if not all(story.finished or safety.may_write(story, m) for m in models.values()):
            self.notices.append(f"{NO_JUDGE} The scenario's own words are used, and yours.")
        if not story.finished:  # Reading a story changes nothing in it.
            self._note_models()
        for model in self.models.values():
            model.restore_cache(str(story.path.absolute()))

    @property
    def head(self) -> int:
        """Names the question now asked. `submit` takes it back, and refuses an old one."""
        return self.story.head.step.id

    @property
    def transcript(self) -> Path:
        return self._transcript.path

    @property
    def solo(self) -> bool:
        """On a screen with no model and no GM, the scenario runs the game as far as it can."""
        return not self.models and self.partner.table.stands_in_for(self.story.game.gm_seat or "")

    def advance(self) -> Ask | Over:
        """Play on until a person must answer. Raises ModelError, DiskError or Cancelled."""
        with self.working():
            if not self.story.finished:
                self._note_models()
            # An undo stops at the person's question, even one that they took over from the partner.
            if self.story.undoing.redo_to and self.people and isinstance(self.story.head.need, Ask):
                return self.story.head.need
            try:
                need = loop.advance(
                    self.story, self.people, self.partner, self._played, self.cancel
                )
            except loop.NeedsPerson as why:
                self.view.notice(str(why))
                return self.take_over()
            if self.solo and isinstance(need, Ask) and need.seat == self.story.game.gm_seat:
                self._welcome_to_the_gm_s_seat()
            return need

    def take_over(self) -> Ask:
        """The question that the partner was answering, for a person to `submit` instead."""
        need = self.story.head.need
        if not isinstance(need, Ask):
            raise IllegalAnswer("There is nothing to write just now.")
        return need

    def submit(self, head: int, answer: Filled) -> None:
        """Fields left out take their defaults. An empty `text` hands the passage to the partner."""
        with self.working():
            need = self.story.head.need
            if isinstance(need, Ask):
                self.partner.check_words(safety.typed_in(need, answer))
                seated = self.partner.seated(need.seat, self.cancel)
                found = interpreted(self.partner.table, seated, need, self.story.branch)
                shown = {field.name for field in need.shown_fields}
                answer = {**answer, **{name: found[name] for name in found.keys() - shown}}
            self._played(loop.submit(self.story, head, answer, self.partner))

    def check_words(self, text: str) -> None:
        """For all that a person types which may reach a model. Raises IllegalAnswer."""
        with self.working():
            self.partner.check_words(text)

    def interventions(self) -> tuple[Ask, ...]:
        """What a person who is the GM may do now, out of turn."""
        if self.story.game.gm_seat not in self.people:
            return ()
        return self.story.game.interventions(self.story.head.state)

    def intervene(self, kind: str, answer: Filled) -> None:
        with self.working():
            form = next((form for form in self.interventions() if form.kind == kind), None)
            if form is None:
                raise IllegalAnswer("The GM cannot do that just now.")
            self.partner.check_words(safety.typed_in(form, answer))
            self._played(
                self.story.play({**form.defaults(), **answer, INTERVENTION: kind}, "human")
            )

    def end(self) -> None:
        """Agree to end the story. A turn that has begun is finished first."""
        with self.working():
            self._played(self.story.play(None, "human"))

    def idle(self, draft: str = "") -> None:
        """Call when a question is shown, and whenever its draft changes. Never waits."""
        if self.models and not (self.story.finished or self.unagreed()):
            self.prefetcher.think(draft)

    def unagreed(self) -> list[Notice]:
        return self.consent.pending(self.models.values())

    def untaught(self, rules: Iterable[str]) -> list[Lesson]:
        """The lessons among an Ask's `rule` or a Beat's `rules` that matter for the first time."""
        new = [rule for rule in dict.fromkeys(rules) if rule and rule not in self._taught]
        self._taught.update(new)
        return [self.story.game.lessons[rule] for rule in new]

    def handing_over(self, ask: Ask) -> str:
        """What an empty passage does, in words."""
        if self.models:
            return "your partner writes it"
        planned = self.partner.plan(ask, {**ask.defaults(), MOVE: WRITE})
        ready = isinstance(planned, Read) and planned.shares.prepared
        return "read the scenario's words" if ready else "skip it"

    def who_plays(self, seat: str) -> str:
        story, conversation = self.story, self.partner.conversation(seat)
        played = story.notes.models.get(seat) or story.notes.models.get(EVERY_SEAT)
        unused = story.notes.models != names_of(self.models)
        if unused and story.header.seats[seat] == "partner":
            return played.name if played else "you"
        if self.solo and seat == self.story.game.gm_seat:
            return "the scenario, with your help"
        return (
            "you" if seat in self.people or conversation is None else conversation.model.description
        )

    def models_with(
        self, typed: str, options: ModelOptions, url: str | None = None
    ) -> dict[str, Model]:
        """The models as they would be after a player's `SPEC`, or `SEAT=SPEC`."""
        one_seat = "=" in typed.strip().partition(" ")[0]
        seat, _, spec = typed.partition("=") if one_seat else (EVERY_SEAT, "", typed)
        if not spec.strip():
            raise IllegalAnswer("Name a model, such as local, or a seat's, such as gm=local.")
        now, notes = self.partner.conversation(seat.strip().lower()), self.story.notes
        in_use = [name_of(now.model)] if now else []
        known = [*in_use, *reversed(self._used), *notes.latest_models()]
        model = options.named(spec.strip(), known, url, self._used)
        if model is None and one_seat:
            raise IllegalAnswer("One seat cannot go without a model. For all, choose none.")
        return (self.models if one_seat else {}) | ({seat.strip().lower(): model} if model else {})

    def use_models(self, models: Mapping[str, Model]) -> None:
        """Switch in mid-story. Models that are no longer used are closed."""
        with self.working():
            check_seats(models, self.story.header.seats)
            before = list(self.models.values())
            self.prefetcher.close()
            self.partner.caller.save_spending()
            self._seat(models)
            self.unavailable = ""
            self.story.note(Models(models=names_of(models), chosen=True))
            for model in before:
                if model not in models.values():
                    model.close()

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        """Held while the story is changed. The transcript is brought up to date afterwards."""
        with self._lock:
            revision = self.story.revision
            try:
                if self._closing:
                    raise Cancelled
                yield
            except Cancelled:
                self.cancel.clear()
                raise
            finally:
                while not self.partner.caller.faults.empty():
                    self.view.notice(in_words(self.partner.caller.faults.get()))
                if revision != self.story.revision:
                    # Work ahead may hold withdrawn words, and a retry would send them again.
                    self.prefetcher.give_way()
                    self.partner.caller.keep_only(())
                self._check_file()
                self._update_transcript()

    def stop_for_good(self) -> None:
        """Stop the work in hand, and all later work. Safe on any thread."""
        self._closing = True
        self.cancel.set()

    def close(self) -> None:
        self.stop_for_good()  # Another thread may hold the lock through a long reply.
        self.prefetcher.close()
        with self._lock:
            try:
                with contextlib.suppress(DuetError):
                    self.partner.caller.save_spending()
                self._check_file()
                self._update_transcript()
                for model in self.models.values():
                    model.save_cache(str(self.story.path.absolute()), self.story.finished)
            finally:
                self.story.close()
                for model in self.models.values():
                    model.close()

    def _welcome_to_the_gm_s_seat(self) -> None:
        if not self._was_the_gm:
            self._was_the_gm = True
            self.view.notice(
                "Where the scenario has nothing ready, you are the GM. "
                "For a yes or a no, you can ask the oracle."
            )

    def _seat(self, models: Mapping[str, Model]) -> None:
        story = self.story
        self._used += names_of(models).values()
        self.models = dict(models)
        seats = story.header.seats
        self.people = frozenset(s for s in seats if seats[s] == "human" or not models)
        table = Table(story, self.people, self.keep_out, self._replies, self.brisk)
        self.partner = Partner(table, models, self.view, self.cancel)
        self.partner.permit = lambda: self.consent.require(self.models.values())
        self.prefetcher = Prefetcher(self.partner, self._lock)

    def _note_models(self) -> None:
        if self.unavailable:
            self.view.notice(f"No model is playing, so every seat is yours. {self.unavailable}")
            self.unavailable = ""
        if names_of(self.models) != self.story.notes.models:
            self.story.note(Models(models=names_of(self.models)))

    def _check_file(self) -> None:
        try:
            notices = self.story.check_file()
        except DuetError as error:
            notices = [f"Another program changed the story's file. {error}"]
        for text in notices:
            self.view.notice(text)

    def _played(self, node: Node) -> None:
        self._update_transcript()
        self.view.played(node)
        if self.story.finished:
            # The story is whole without it, and the journal can still be written up later.
            with contextlib.suppress(ModelError, Cancelled):
                self.partner.write_up_the_journal()
            self.cancel.clear()

    def _update_transcript(self) -> None:
        try:
            if remark := self._transcript.update():
                self.view.notice(remark)
            self._transcript_failed = False
        except DuetError as error:
            # The log is the story, and the transcript can be made again from it.
            if not self._transcript_failed:
                self.view.notice(f"The story is saved, but not its transcript. {error}")
            self._transcript_failed = True


def _rules_in(node: Node) -> Iterator[str]:
    if isinstance(node.asked, Ask):
        yield node.asked.rule
    for beat in node.beats:
        yield from beat.rules
