"""Play as it happens: streamed passages, dice, headings and first-time rules."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from duet.core.ask import Ask
from duet.core.beat import PROSE, SCENARIO, Beat, Byline, read_out
from duet.core.game import Lesson
from duet.core.text import one_line
from duet.session import moves
from duet.session.session import Session
from duet.story import reading
from duet.story.story import Node
from duet.ui.terminal import boards
from duet.ui.terminal.output import Mark, Output, tell_stderr
from duet.ui.terminal.wrapping import Wrapper

_PIPS = "⚀⚁⚂⚃⚄⚅"
SCENARIO_MARK = "§"
_LESSONS_AT_A_TIME = 3


class StoryView:
    session: Session
    """Set once the Session, which needs a view, has been made."""

    def __init__(self, output: Output) -> None:
        self.output = output
        self.typed_at = output.mark()
        """Where the person's last answer is."""
        self.before_a_call: list[str] = []
        """Said on standard error when a model is first needed."""
        self._voice, self._streamed = "", ""
        self._stream: Wrapper | None = None
        self._stream_at = output.mark()
        self._shown_at: dict[int, Mark] = {}
        self._lessons_left = _LESSONS_AT_A_TIME
        self._mark_explained = self._call_explained = False
        self._preface = self._last_voice = ""
        self._held: list[str] | None = None

    def writing(self, ask: Ask) -> None:
        self.withdraw()
        self._voice = one_line(ask.passage.voice) if ask.passage else ""
        self.output.gap()
        self.status("")

    def words(self, text: str) -> None:
        if self._stream is None:
            self._stream_at = self._label(self._voice)
            self._stream = Wrapper(self.output.width, "  ")
        self._streamed += text
        self.output.write(self._stream.feed(text))

    def withdraw(self) -> None:
        if self._end_stream() and not self.output.erase(self._stream_at):
            self.output.say("(That was not kept.)", "dim", "  ")
            self.output.gap()

    def status(self, message: str, share: float | None = None) -> None:
        while self.before_a_call:
            tell_stderr(self.before_a_call.pop(0))
        waiting = f"{self._voice}…" if self._voice and self._stream is None else ""
        self.output.status(message or waiting, share)

    def settle(self) -> None:
        """No call is in hand. Words that never reached the story are taken back."""
        self.withdraw()
        self._voice = ""
        self.output.status("")

    def played(self, node: Node) -> None:
        typed = node.step.by == "human" and not node.step.model
        for beat in moves.shown(self.session, node):
            if beat.type == PROSE and typed:
                self._shown_at[node.step.id] = self.typed_at
            elif not (beat.byline and beat.text == self._preface):
                self.show(beat)
            # A rule that has to wait is taught the next time that it matters.
            for rule in beat.rules:
                if self._lessons_left > 0:
                    self._lessons_left -= self.teach(self.session.untaught([rule]))

    def preface(self, ask: Ask) -> None:
        """It is not shown again when the story comes to it."""
        if (text := moves.preface(self.session, ask)) not in ("", self._preface):
            self._preface = text
            self.show(*read_out("scene", text))

    def asking(self, ask: Ask) -> None:
        self._lessons_left = _LESSONS_AT_A_TIME
        self.teach(self.session.untaught([ask.rule]))

    def teach(self, lessons: Iterable[Lesson]) -> int:
        texts = [lesson.text for lesson in lessons]
        for text in texts:
            self.output.say(text, "dim", "  ┆ ", "  ┆ ")
        return len(texts)

    def notice(self, text: str) -> None:
        if self._held is None:
            self._end_line()
            self.output.say(text, "yellow")
        else:
            self._held.append(text)

    @contextmanager
    def notices_after(self) -> Iterator[None]:
        """What else a command did is told after what it was asked to do, and after any wipe."""
        held = self._held = list[str]()
        try:
            yield
        finally:
            self._held = None
            for text in held:
                self.notice(text)

    def show(self, beat: Beat) -> None:
        output = self.output
        if beat.byline:
            self._passage(beat, beat.byline)
        elif beat.heading == "chapter":
            output.gap()
            boards.heading(output, beat.text, line="═")
        elif beat.heading:
            output.gap()
            output.say(beat.text, "bold")
        elif beat.type == moves.MOVE:
            self._move(beat)
        elif beat.faces:
            output.say(f"{self._dice(beat)}  {beat.text}", "bold", "  ", "    ")
        elif beat.succeeded is not None:
            output.say(beat.text, "bold green" if beat.succeeded else "bold red", "  ", "    ")
        else:
            output.say(beat.text, "", "  ", "    ")

    def show_passage(self, node: Node) -> None:
        """A passage as it now stands, unless it has just been streamed."""
        for beat in reading.beats_of(self.session.story, node):
            if beat.byline and beat.byline.seat:
                self._passage(beat, beat.byline)

    def show_more(self, node: Node, before: str) -> None:
        """What a passage has gained, unless it has just been streamed."""
        beats = reading.beats_of(self.session.story, node)
        last = [beat for beat in beats if beat.byline and beat.byline.seat][-1]
        gained = reading.text_of(self.session.story, node).removeprefix(before).strip()
        self.show(replace(last, text=gained))

    def show_from(self, node: Node) -> None:
        """All that came after a step's own passage, once it has been wiped."""
        story = self.session.story
        for beat in reading.beats(story, story.depth(node.step.id) or 0):
            own = beat.byline and beat.byline.seat and beat.byline.step == node.step.id
            if beat.type != reading.ASIDE and not own:
                self.show(beat)

    def wipe(self, node: Node) -> bool:
        """Clear a passage, and all after it, from as much of the screen as can be reached."""
        if mark := self._shown_at.get(node.step.id):
            self.output.erase(mark, in_part=True)
            self._shown_at = {s: m for s, m in self._shown_at.items() if m.row < mark.row}
        return mark is not None and self.output.redraws

    def _passage(self, beat: Beat, byline: Byline) -> None:
        if self._stream and one_line(self._streamed) == one_line(beat.text):
            self._end_stream()
            start = self._stream_at
        else:
            self.withdraw()
            start = self._label("" if byline.continues else byline.voice)
            margin = f"{SCENARIO_MARK} " if byline.author == SCENARIO else "  "
            self.output.say(beat.text, first=margin, rest="  ")
        self._voice = ""
        self._shown_at.setdefault(byline.step, start)
        self.output.gap()
        if byline.author == SCENARIO and not self._mark_explained:
            self._mark_explained = True
            self.teach([Lesson("", f"{SCENARIO_MARK} marks the scenario's own words.")])

    def _move(self, beat: Beat) -> None:
        dice = self._dice(beat)
        colour = {True: "bold green", False: "bold red", None: "bold"}[beat.succeeded]
        self.output.gap()
        self.output.say(f"{dice}  {beat.text}".strip(), colour, "  ", "    ")
        if not self._call_explained:
            self._call_explained = True
            call = " /call changes the GM's call." if self.session.story.game.gm_seat else ""
            self.teach([Lesson("", f"/why explains any result.{call}")])

    def _dice(self, beat: Beat) -> str:
        drawn = beat.sides == len(_PIPS) and self.output.smart
        return " ".join(_PIPS[face - 1] if drawn else f"[{face}]" for face in beat.faces)

    def _label(self, voice: str) -> Mark:
        self.output.gap()
        start = self.output.mark()
        if not (voice and voice == self._last_voice and self._is_the_gm(voice)):
            self.output.say(voice, "bold magenta")
        self._last_voice = voice or self._last_voice
        return start

    def _is_the_gm(self, voice: str) -> bool:
        """On a screen, the GM is named only when somebody else has spoken."""
        game = self.session.story.game
        return self.session.brisk and voice == game.seat_name(game.gm_seat or "")

    def _end_line(self) -> None:
        if self._stream:
            self.output.write(self._stream.finish())

    def _end_stream(self) -> bool:
        self._end_line()
        streaming, self._stream, self._streamed = self._stream is not None, None, ""
        return streaming
