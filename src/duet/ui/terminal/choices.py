"""Showing what can be answered, and the keys for it."""

from collections.abc import Collection, Sequence

from duet.core.ask import MOVE, WRITE, Ask, Choice, Pick
from duet.core.text import one_line
from duet.story import reading
from duet.story.story import Story
from duet.ui.terminal.answers import key_of, moves_of
from duet.ui.terminal.output import Output

_KEY = "bold yellow"


def list_all(output: Output, picks: Sequence[Pick], story: Story | None = None) -> None:
    for pick in picks:
        _list(output, picks, pick, story)


def offer(output: Output, picks: Sequence[Pick], story: Story, on_board: Collection[str]) -> None:
    """The choices that the board does not show. Many picks at once get a line of keys."""
    if len(picks) > 2:
        keys = [output.paint(brief, "dim") for pick in picks if (brief := _in_brief(picks, pick))]
        lead, between = output.paint("  Or: ", "dim"), output.paint(" · ", "dim")
        output.flow(lead, [*keys, output.paint("? more", "dim")], between)
        return
    for pick in picks:
        speak_for_themselves = all(c.id in on_board or c.id.isdecimal() for c in pick.open)
        if len(pick.open) > 1 and not speak_for_themselves:
            _list(output, picks, pick, story)


def other_moves(ask: Ask) -> list[Choice]:
    """What can be done at a passage besides writing it, or taking the default."""
    usual = (WRITE, *ask.defaults().values())
    return [move for move in moves_of(ask) if not move.barred and move.id not in usual]


def offer_moves(output: Output, moves: Sequence[Choice]) -> None:
    cells = [
        f"{output.paint(f'/{m.id}', 'yellow')} {output.paint(_named(m), 'dim')}" for m in moves
    ]
    output.flow("  ", cells, "   ")


def default_of(picks: Sequence[Pick]) -> str:
    """What Enter does, in words."""
    if len(picks) == 2 and len(picks[0].open) > 1:
        keys = "".join(key_of(picks, pick, pick.choice(pick.default)) for pick in picks)
        return f"{keys} ({', '.join(pick.choice(pick.default).label for pick in picks)})"
    if len(picks) > 2 and picks[0].name == MOVE:
        picks = picks[:1]
    chosen = [pick.choice(pick.default) for pick in picks]
    return ", ".join(
        f"{c.id} ({c.label})" if c.id.isdecimal() and c.id != c.label else c.label for c in chosen
    )


def _named(choice: Choice) -> str:
    return one_line(f"{choice.label}: {choice.note}" if choice.note else choice.label)


def _list(output: Output, picks: Sequence[Pick], pick: Pick, story: Story | None) -> None:
    cells, notes = [], []
    for choice in pick.open:
        key = key_of(picks, pick, choice)
        cells.append(f"{output.paint(key, _KEY)} {one_line(choice.label)}")
        recalled = reading.recalled(story, choice.recalls) if story else ""
        notes.append(one_line(f"won when: {recalled}" if recalled else choice.note))
    if max(map(len, notes)) < 24:
        noted = zip(cells, notes, strict=True)
        output.flow(
            "  ", [f"{c} {output.paint(f'({n})', 'dim')}" if n else c for c, n in noted], "   "
        )
        return
    for cell, note in zip(cells, notes, strict=True):
        output.flow("  ", [cell, output.paint(note, "dim")] if note else [cell])


def _in_brief(picks: Sequence[Pick], pick: Pick) -> str:
    keys = [key_of(picks, pick, choice) for choice in pick.open]
    if pick.numbered or len(keys) > 3:
        return f"{'/'.join(keys)} {pick.label.lower()}"
    others = [(k, c) for k, c in zip(keys, pick.open, strict=True) if c.id != pick.default]
    words = ((key, c.id if c.id in c.label.lower() else one_line(c.label)) for key, c in others)
    return ", ".join(f"{key} {word}" for key, word in words)
