"""Parses a card's `{{macros}}` into a tree, so that a branch can be left unread."""

import re
from collections import defaultdict
from dataclasses import dataclass

_BRACES = re.compile(r"(\{\{|\}\})")
_HEAD = re.compile(r"\s*(/(?!/(?!/\s*$)))?\s*(#)?\s*(//|[.$]|:?\w*)\s*(?:::?)?")
"""A slash that closes a block, a `#` that opens one, the name, and what parts it from the rest."""


@dataclass(slots=True)
class Macro:
    written: str
    given: "Tree"
    body: "Tree | None" = None
    """What stands between it and its closing tag, if it has one."""

    @property
    def name(self) -> str:
        return self.written.lower().lstrip(":")


Tree = list[str | Macro]


class _Level:
    """The text outside all braces, or inside one pair of them."""

    def __init__(self) -> None:
        self.tree: Tree = []
        self._openers: dict[str, list[tuple[int, Macro]]] = defaultdict(list)

    def add(self, inside: Tree) -> None:
        first = str(inside[0])
        head = _HEAD.match(first)
        assert head
        macro = Macro(head[3], [first[head.end() :], *inside[1:]])
        if head[1]:
            self._close(macro.name)
            return
        if macro.name != "//" or is_blank(macro.given):
            # RisuAI closes any `{{#block}}` with a bare `{{/}}`.
            for name in (macro.name, "") if head[2] else (macro.name,):
                self._openers[name].append((len(self.tree), macro))
        self.tree.append(macro)

    def _close(self, name: str) -> None:
        while self._openers[name]:
            at, macro = self._openers[name].pop()
            if macro.body is None and at < len(self.tree) and self.tree[at] is macro:
                macro.body = self.tree[at + 1 :]
                del self.tree[at + 1 :]
                return


def parse(text: str) -> Tree:
    """Braces and closing tags that have no partner are dropped, and their text is kept."""
    levels = [_Level()]
    for piece in _BRACES.split(text):
        if piece == "{{":
            levels.append(_Level())
        elif piece != "}}":
            levels[-1].tree.append(piece)
        elif len(levels) > 1:
            inside = levels.pop().tree
            levels[-1].add(inside)
    return [node for level in levels for node in level.tree]


def split(tree: Tree, separator: str) -> list[Tree]:
    """At a pattern in its own text, and never inside a macro."""
    parts: list[Tree] = [[]]
    for node in tree:
        first, *others = re.split(separator, node) if isinstance(node, str) else [node]
        parts[-1].append(first)
        parts += ([other] for other in others)
    return parts


def branches(body: Tree) -> tuple[Tree, Tree]:
    """What comes before `{{else}}`, and what comes after."""
    for at, node in enumerate(body):
        if isinstance(node, Macro) and node.name == "else":
            return body[:at], body[at + 1 :]
    return body, []


def is_blank(tree: Tree) -> bool:
    return all(isinstance(node, str) and not node.strip() for node in tree)
