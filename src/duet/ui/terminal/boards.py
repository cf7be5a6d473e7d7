"""Any game's board, drawn compactly."""

from rich.cells import cell_len

from duet.core.board import Board, Group, Item
from duet.core.text import one_line
from duet.ui.terminal.paper import Paper

_WIDEST_LABEL = 16
_GONE = ("passed", "removed")


def draw(paper: Paper, board: Board, whose: str = "") -> None:
    paper.gap()
    heading(paper, f"{board.progress} · {whose}" if whose else board.progress, board.status)
    fitting = (size for g in board.groups if (size := cell_len(g.label)) <= _WIDEST_LABEL)
    column = max(fitting, default=0)
    for group in board.groups:
        _group(paper, group, column)
    paper.gap()


def draw_changes(paper: Paper, board: Board, before: Board) -> None:
    """Only what differs from a board that has been shown."""
    changed = [group for group in board.groups if group not in before.groups]
    if not changed and board.status == before.status:
        return
    paper.gap()
    heading(paper, board.progress, board.status)
    known = {item for group in before.groups for item in group.items}
    for group in changed:
        # Numbered items are kept together, since they are what the player picks from.
        items = tuple(i for i in group.items if i.number or not (i in known or i.state in _GONE))
        cells = [_item(paper, item, brief=True) for item in items]
        if cells := [*cells, *([paper.paint(group.note, "yellow")] if group.note else [])]:
            paper.flow(f"  {paper.paint(one_line(group.label), 'cyan')}  ", cells, "   ")
    paper.gap()


def heading(paper: Paper, left: str, right: str = "", line: str = "─") -> None:
    left, end = one_line(left), f" {right} {line * 2}" if right else ""
    room = paper.width - cell_len(left + end) - 4
    if room < 0:
        paper.say(f"{left} · {right}" if right else left, "bold", f"{line * 2} ")
        return
    start, rest = paper.paint(line * 2, "dim"), paper.paint(line * room + end, "dim")
    paper.write(f"{start} {paper.paint(left, 'bold')} {rest}\n")


def _group(paper: Paper, group: Group, column: int) -> None:
    label = one_line(group.label)
    lead = f"  {paper.paint(label, 'cyan')}{' ' * (column - cell_len(label))}  "
    if cell_len(label) > column:
        paper.say(label, "cyan", "  ")
        lead = " " * (column + 4)
    cells = [_item(paper, item) for item in group.items]
    if group.note:
        cells.append(paper.paint(group.note, "yellow" if cells else ""))
    plain = not any(item.number or item.pips for item in group.items)
    paper.flow(lead, cells, " · " if plain else "   ")


def _item(paper: Paper, item: Item, brief: bool = False) -> str:
    label = one_line(item.label)
    if item.state in _GONE:
        return paper.paint(f"✓ {label} ({item.state})", "dim")
    parts = [paper.paint(str(item.number or ""), "bold yellow"), label]
    if item.pips:
        parts.append("●" * item.pips[0] + "○" * (item.pips[1] - item.pips[0]))
    if item.pips and item.suit != item.id and not brief:
        parts.append(paper.paint(item.suit, "dim"))
    if item.note or item.state == "tried":
        parts.append(paper.paint(f"({one_line(item.note or 'this turn')})", "dim"))
    return " ".join(filter(None, parts))
