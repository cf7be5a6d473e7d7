"""Any game's board, drawn compactly."""

from dataclasses import replace

from rich.cells import cell_len

from duet.core.board import Board, Group, Item
from duet.core.text import one_line
from duet.ui.terminal.output import Output

_WIDEST_LABEL = 16


def draw(output: Output, board: Board, whose: str = "") -> None:
    output.gap()
    heading(output, f"{board.progress} · {whose}" if whose else board.progress, board.status)
    fitting = (size for g in board.groups if (size := cell_len(g.label)) <= _WIDEST_LABEL)
    column = max(fitting, default=0)
    for group in board.groups:
        _group(output, group, column)
    output.gap()


def news(board: Board, before: Board | None, picking: bool) -> Board:
    """With only what can be picked, and what the story's own lines have not told."""

    def is_news(group: Group) -> bool:
        if any(item.number for item in group.items):
            return picking
        return bool(group.items) and (not before or (picking and group not in before.groups))

    return replace(board, groups=tuple(filter(is_news, board.groups)))


def draw_changes(output: Output, board: Board, before: Board) -> None:
    """Only what differs from a board that has been shown."""
    changed = [group for group in board.groups if group not in before.groups]
    if not changed and board.status == before.status:
        return
    output.gap()
    heading(output, board.progress, board.status)
    known = {item for group in before.groups for item in group.items}
    for group in changed:
        # Numbered items are kept together, since they are what the player picks from.
        items = tuple(i for i in group.items if i.number or not (i in known or i.gone))
        cells = [_item(output, item, brief=True) for item in items]
        if cells := [*cells, *([output.paint(group.note, "yellow")] if group.note else [])]:
            output.flow(f"  {output.paint(one_line(group.label), 'cyan')}  ", cells, "   ")
    output.gap()


def heading(output: Output, left: str, right: str = "", line: str = "─") -> None:
    left, end = one_line(left), f" {right} {line * 2}" if right else ""
    room = output.width - cell_len(left + end) - 4
    if room < 0:
        output.say(f"{left} · {right}" if right else left, "bold", f"{line * 2} ")
        return
    start, rest = output.paint(line * 2, "dim"), output.paint(line * room + end, "dim")
    output.write(f"{start} {output.paint(left, 'bold')} {rest}\n")


def _group(output: Output, group: Group, column: int) -> None:
    label = one_line(group.label)
    lead = f"  {output.paint(label, 'cyan')}{' ' * (column - cell_len(label))}  "
    if cell_len(label) > column:
        output.say(label, "cyan", "  ")
        lead = " " * (column + 4)
    cells = [_item(output, item) for item in group.items]
    if group.note:
        cells.append(output.paint(group.note, "yellow" if cells else ""))
    plain = not any(item.number or item.pips for item in group.items)
    output.flow(lead, cells, " · " if plain else "   ")


def _item(output: Output, item: Item, brief: bool = False) -> str:
    label = one_line(item.label)
    if item.gone:
        return output.paint(f"✓ {label} ({item.state})", "dim")
    parts = [output.paint(str(item.number or ""), "bold yellow"), label]
    if item.pips:
        parts.append("●" * item.pips[0] + "○" * (item.pips[1] - item.pips[0]))
    if item.pips and item.suit != item.id and not brief:
        parts.append(output.paint(item.suit, "dim"))
    if item.note or item.in_use:
        parts.append(output.paint(f"({one_line(item.note or 'this turn')})", "dim"))
    return " ".join(filter(None, parts))
