"""Fills in the macros of a card or a lorebook, once, as the story begins. None is left raw."""

import re
from collections.abc import Iterator

from duet.core.dice import draw
from duet.core.text import listed, shorten

_TAG = re.compile(
    r"<(bot|char|user|group|charifnotgroup)>|(?<!\{)\{(char|user)\}\}?", re.IGNORECASE
)
_DIVIDER = re.compile(r"<start>|\bEND_OF_DIALOG\b", re.IGNORECASE)
_REMNANT = re.compile(r"\{{2,}|\}{2,}|<(?:start|bot|char|user)>", re.IGNORECASE)
"""What the pieces around a macro may make once it has gone."""
_BRACES = re.compile(r"(\{\{|\}\})")
_CALL = re.compile(r"\s*(//|[#/]?\w*)\s*(?:::?)?(.*)", re.DOTALL)
_DICE = re.compile(r"(?:(\d{0,2})d)?([1-9]\d{0,5})([+-]\d{1,6})?")
_DEEPEST = 16
_LONGEST_VALUE = 500
_CHARACTER = ("char", "bot", "group", "charifnotgroup")
_PLAYER = ("user", "sub", "obj", "ref")
# A story keeps its own time, so the wall clock's would only contradict it.
_PLAIN = {
    **dict.fromkeys(("//", "comment", "hidden_key", "original", "trim", "noop"), ""),
    **dict.fromkeys(("time", "isotime"), "this hour"),
    **dict.fromkeys(("date", "isodate", "weekday"), "today"),
    "idle_duration": "a while",
    "newline": "\n",
    "br": "\n",
    "space": " ",
}


class Macros:
    """For one file. A variable that is set in one of its texts holds in those that follow."""

    def __init__(self, character: str, player: str, seed: int) -> None:
        self.character, self.player, self._seed = character, player, seed
        self._variables: dict[str, str] = {}
        self._unknown: dict[str, None] = {}
        self._draws = 0

    def fill(self, text: str) -> str:
        text = _DIVIDER.sub("\n", _TAG.sub(lambda tag: f"{{{{{tag[1] or tag[2]}}}}}", text))
        text = re.sub(r"\{\{\{(\w+)\}\}\}", r"{{\1}}", text)
        # The innermost macro is filled first, and what it gives is never read again.
        open_: list[list[str]] = [[]]
        for piece in _BRACES.split(text):
            if piece == "{{":
                open_ += [[]] if len(open_) < _DEEPEST else []
            elif piece != "}}":
                open_[-1].append(piece)
            elif len(open_) > 1:
                value = self._value("".join(open_.pop()))
                open_[-1].append(value)
        return _REMNANT.sub(" ", "".join(piece for level in open_ for piece in level))

    def fill_pattern(self, key: str) -> str:
        """Only names are filled in, since braces are also a pattern's own."""
        names = {"char": self.character, "user": self.player}
        return re.sub(r"(?i)\{\{(char|user)\}\}", lambda m: re.escape(names[m[1].lower()]), key)

    def left_out(self) -> Iterator[str]:
        if names := [shorten(name, 30) for name in self._unknown]:
            some = listed([*names[:5], *([f"{len(names) - 5} more"] if names[5:] else [])])
            yield f"macros that Duet cannot fill in ({some})"

    def _value(self, written: str) -> str:
        call = _CALL.fullmatch(written)
        assert call
        name, given = call[1].lower(), call[2].strip()
        if name in _CHARACTER or name in _PLAYER:
            return self.player if name in _PLAYER else self.character
        if name in ("poss", "poss_p"):
            return f"{self.player}'s"
        if name in _PLAIN:
            return _PLAIN[name]
        if name in ("random", "pick") and given:
            choices = given.split("::") if "::" in given else re.split(r"(?<!\\),", given)
            return choices[self._draw(len(choices))].replace("\\,", ",").strip()
        if name == "roll" and (dice := _DICE.fullmatch(given.lower().replace(" ", ""))):
            faces = (1 + self._draw(int(dice[2])) for _ in range(int(dice[1] or 1)))
            return str(sum(faces) + int(dice[3] or 0))
        if name == "reverse":
            return given[::-1]
        variable, _, value = given.partition("::")
        if name in ("setvar", "setglobalvar"):
            self._variables[variable.strip()] = value[:_LONGEST_VALUE]
            return ""
        if name in ("getvar", "getglobalvar") and variable in self._variables:
            return self._variables[variable]
        self._unknown[call[1].lstrip("#/") or "unnamed"] = None
        return ""

    def _draw(self, below: int) -> int:
        self._draws += 1
        return draw(self._seed, "macro", self.character, self._draws, below=below)
