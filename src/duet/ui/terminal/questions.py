"""Putting any Ask to a person, and gathering the answer."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from duet.core.answer import Filled
from duet.core.ask import MOVE, WRITE, Ask, Choice, Pick, Rows, Text
from duet.core.board import Board
from duet.core.errors import IllegalAnswer
from duet.core.sequel import WAY_ON
from duet.core.text import listed, one_line
from duet.story import reading
from duet.ui.terminal import answers, boards, choices
from duet.ui.terminal.input_request import InputRequest
from duet.ui.terminal.terminal import Terminal

T = TypeVar("T")
_DONE = "done"
_SHORTEST_WAY = 6
"""Anything shorter is a slip, or a yes."""


class Answered(Exception):
    """A slash command has answered the whole question, as /roll does."""

    def __init__(self, answer: Filled) -> None:
        self.answer = answer


class Questions:
    def __init__(
        self, terminal: Terminal, commands: Mapping[str, str], run_command: Callable[[str], None]
    ) -> None:
        self._terminal, self._session, self._view = terminal, terminal.session, terminal.view
        self._output, self._keyboard = terminal.output, terminal.keyboard
        self._commands, self._run_command = commands, run_command
        self._board: Board | None = None
        self._last_put, self._put_at = "", -1
        self._offered: dict[str, set[str]] = {}

    def forget_board(self) -> None:
        self._board, self._last_put = None, ""

    def put(self, ask: Ask) -> Filled:
        self._view.settle()
        self._view.preface(ask)
        # A question is not printed twice running, unless its answer was not taken.
        again = self._last_put == self._question(ask) and self._put_at != self._session.head
        self._last_put, self._put_at = self._question(ask), self._session.head
        on_board = self._draw_board(ask) if ask.shows_board else set()
        self._output.gap()
        self._view.asking(ask)
        picks = [field for field in ask.shown_fields if isinstance(field, Pick)]
        try:
            if ask.passage:
                return self._passage(ask, again and self._session.brisk and self._output.smart)
            if ask.kind == WAY_ON:
                return self._pick_or_own(ask)
            if len(picks) == len(ask.shown_fields):
                return self._picks(picks, self._question(ask), on_board, ask)
            if len(ask.fields) == 1 and isinstance(only := ask.fields[0], Text):
                return {only.name: self._text(only, self._question(ask), "bold")}
            self._output.say(self._question(ask), "bold")
            return {field.name: self._field(field) for field in ask.shown_fields}
        except Answered as answered:
            return answered.answer

    def choose(self, pick: Pick) -> str:
        """A question of the screen's own, outside the game."""
        return str(self._picks([pick], pick.label).get(pick.name, pick.default))

    def wait(self, words: str, default: str) -> None:
        """Take commands until Enter."""

        def only_enter(line: str) -> None:
            if line.strip():
                raise IllegalAnswer("Only a command fits here. /help lists them.")

        self._read(lambda: self._output.say(words, "dim"), default, only_enter)

    def _draw_board(self, ask: Ask) -> set[str]:
        story = self._session.story
        before, board = self._board, story.game.board(story.head.state)
        if before and before.progress == board.progress:
            # A move's own line has told what changed, and a passage picks nothing from the board.
            if not (ask.passage and self._session.brisk):
                boards.draw_changes(self._output, board, before)
        else:
            shown = boards.news(board, before, not ask.passage) if self._session.brisk else board
            boards.draw(self._output, shown, self._whose(ask) or "your move")
        self._board = board
        return {item.id for group in board.groups for item in group.items if item.number}

    def _hinted(self, ask: Ask, offered: Sequence[Choice]) -> bool:
        """Whether all of these have been offered before, at this kind of question."""
        before = self._offered.get(ask.kind, set())
        now = self._offered[ask.kind] = before | {choice.id for choice in offered}
        return now == before

    def _whose(self, ask: Ask) -> str:
        session = self._session
        gm = session.story.game.gm_seat
        people = session.people - {gm} if session.solo else session.people
        if ask.for_table:
            return "Everyone" if len(people) > 1 else ""
        alone = people == {ask.seat} and ask.seat != gm
        return "" if alone else session.story.game.seat_name(ask.seat)

    def _question(self, ask: Ask) -> str:
        whose = self._whose(ask)
        return f"{whose} · {ask.question}" if whose else ask.question

    def _passage(self, ask: Ask, again: bool) -> Filled:
        moves, session = choices.other_moves(ask), self._session

        def show() -> None:
            self._output.say("" if again else self._question(ask), "bold")
            if line := reading.recalled(session.story, ask.recalls):
                self._output.say(f"You might call back to: {line}", "dim", "  ")
            if not self._hinted(ask, moves):
                choices.offer_moves(self._output, moves)

        default = session.handing_over(ask)
        if (usual := ask.defaults().get(MOVE, WRITE)) != WRITE:
            move = next(move for move in answers.moves_of(ask) if move.id == usual)
            default = f"{move.label} ({move.note})" if move.note else move.label
        reminder = self._question(ask) if again else ""
        return self._read(show, default, partial(answers.read_passage, ask), ask, reminder)

    def _picks(
        self,
        picks: Sequence[Pick],
        question: str,
        on_board: set[str] | None = None,
        ask: Ask | None = None,
    ) -> Filled:
        output, story = self._output, self._session.story
        read = answers.read_picks_or_passage if ask and ask.opens_a_passage else answers.read_picks

        def show() -> None:
            output.say(question, "bold" if ask else "")
            if not (ask and ask.opens_a_passage and self._hinted(ask, picks[0].open)):
                choices.offer(output, picks, story, on_board or ())

        def parse(line: str) -> Filled:
            try:
                if line.strip() != "?":
                    return read(picks, line)
            except answers.NoSuchChoice as refusal:
                output.say(str(refusal), "yellow")
            choices.list_all(output, picks, story)
            raise IllegalAnswer("")

        return self._read(show, choices.default_of(picks), parse, ask)

    def _pick_or_own(self, ask: Ask) -> Filled:
        """A number takes that choice, and any other words are the player's own."""
        pick, own = ask.fields
        assert isinstance(pick, Pick)

        def show() -> None:
            self._output.say(self._question(ask), "bold")
            for number, choice in enumerate(pick.open, 1):
                self._output.say(choice.label, first=f"{number:>3} ", rest="    ")

        def parse(line: str) -> Filled:
            if not any(map(str.isalpha, line)):
                return answers.read_picks([pick], line)
            if len(line.strip().encode()) < _SHORTEST_WAY:
                raise IllegalAnswer("Type a number, or say in a line where the story goes.")
            return {own.name: own.check(line)}

        return self._read(show, "1", parse, ask)

    def _field(self, field: Pick | Text | Rows) -> object:
        if isinstance(field, Rows):
            return self._rows(field)
        if isinstance(field, Pick):
            numbers = [choice.id for choice in field.open if choice.id.isdecimal()]
            question = f"{field.label}: {listed(numbers, 'or')}?" if numbers else f"{field.label}?"
            return self._picks([field], question).get(field.name, field.default)
        return self._text(field, f"{field.label}:")

    def _text(self, field: Text, question: str, style: str = "") -> str:
        return self._read(
            lambda: self._output.say(question, style),
            field.default,
            lambda line: field.check(line.strip() or field.default),
        )

    def _rows(self, field: Rows) -> list[Filled]:
        """Enter takes the next ready row, or ends the list when there are no more."""
        rows: list[Filled] = []
        while len(rows) < field.most:
            ready = field.default[len(rows)] if len(rows) < len(field.default) else None
            name = self._row_name(field, len(rows), ready)
            if name == _DONE or not (name or ready):
                break
            if ready and not name:
                rows.append(ready)
                continue
            first, *others = field.columns
            rows.append({first.name: name} | {c.name: self._field(c) for c in others})
        return rows

    def _row_name(self, field: Rows, count: int, ready: Filled | None) -> str:
        def parse(line: str) -> str:
            if line.strip().casefold() != _DONE and (line.strip() or ready):
                return line.strip() and field.columns[0].check(line.strip())
            if count < field.least:
                raise IllegalAnswer(f"{field.label} needs at least {field.least}.")
            return _DONE

        stop = f", or {_DONE}" if ready and count >= field.least else ""
        label = f"{field.label}, {count + 1} of up to {field.most}{stop}:"
        default = ", ".join(map(str, ready.values())) if ready else "no more"
        return self._read(lambda: self._output.say(label), default, parse)

    def _read(
        self,
        show: Callable[[], None],
        default: str,
        parse: Callable[[str], T],
        ask: Ask | None = None,
        reminder: str = "",
    ) -> T:
        """Ask until a line fits. A command may end the question by raising."""
        writing = bool(ask and (ask.passage or ask.opens_a_passage))
        moves = choices.other_moves(ask) if ask else []
        commands = {f"/{move.id}": move.label for move in moves} | dict(self._commands)

        def typing(draft: str) -> None:
            if not draft or (writing and not _is_command(draft)):
                self._session.idle(draft)

        show()
        while True:
            draft, self._terminal.draft = self._terminal.draft if writing else "", ""
            draft = f"/{draft}" if draft.startswith("/") else draft
            try:
                line = self._keyboard.read(InputRequest(default, draft, commands, typing, reminder))
                self._view.typed_at = self._keyboard.echoed_at
                if not _is_command(line):
                    return parse(line.strip()[1:] if line.lstrip().startswith("//") else line)
                if ask and (move := answers.named_move(ask, one_line(line)[1:].casefold())):
                    raise Answered(move)
                self._run_command(line.strip())
                self._output.gap()
                show()
            except IllegalAnswer as refusal:
                self._output.say(str(refusal), "yellow")


def _is_command(line: str) -> bool:
    return line.lstrip().startswith("/") and not line.lstrip().startswith("//")
