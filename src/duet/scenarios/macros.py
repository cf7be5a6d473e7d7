"""Fills in the macros of a card or a lorebook, once, as the story begins. None is left raw."""

import re
from collections.abc import Iterator
from hashlib import sha256

from duet.core.dice import draw
from duet.core.text import listed, shorten
from duet.scenarios.macro_syntax import Macro, Tree, branches, is_blank, parse, split

_TAG = re.compile(
    r"<(bot|char|user|group|charifnotgroup)>|(?<!\{)\{(char|user)\}\}?", re.IGNORECASE
)
_DIVIDER = re.compile(r"<start>|\bEND_OF_DIALOG\b", re.IGNORECASE)
_REMNANT = re.compile(r"\{{2,}|\}{2,}|<(?:start|bot|char|user)>", re.IGNORECASE)
"""What the pieces around a macro may make once it has gone."""
_SHORTHAND = re.compile(r"(\w[\w-]*(?<!-))\s*(?:(==|!=|=)\s*(.*))?", re.DOTALL)
_DICE = re.compile(r"(?:(\d{0,2})d)?([1-9]\d{0,5})([+-]\d{1,6})?")
_DEEPEST = 32
_MOST_RECALLED = 1_000_000
"""Characters from variables, a few of which can stand for more text than there is memory."""
_FALSE = ("", "0", "false", "off", "no")
_COMMENTS = ("//", "comment", "hidden_key")
_CHARACTER = ("char", "bot", "group", "charifnotgroup")
_PLAYER = ("user", "sub", "obj", "ref")
# A story keeps its own time, so the wall clock's would only contradict it.
_PLAIN = {
    **dict.fromkeys(("original", "noop"), ""),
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
        self._digest, self._draws, self._recalled = "", 0, 0

    def fill(self, text: str) -> str:
        """The same text draws the same lots. What a macro gives is never read again."""
        self._digest, self._draws = sha256(text.encode(errors="replace")).hexdigest(), 0
        text = _DIVIDER.sub("\n", _TAG.sub(lambda tag: f"{{{{{tag[1] or tag[2]}}}}}", text))
        text = re.sub(r"\{\{\{(\w+)\}\}\}", r"{{\1}}", text)
        return _REMNANT.sub(" ", self._filled(parse(text), 0))

    def learn_from(self, text: str) -> None:
        """Sets its variables ahead of the texts that come before it."""
        unknown = dict(self._unknown)
        self.fill(text)
        self._unknown = unknown

    def fill_pattern(self, key: str) -> str:
        """Only names are filled in, since braces are also a pattern's own."""
        names = {"char": self.character, "user": self.player}
        return re.sub(r"(?i)\{\{(char|user)\}\}", lambda m: re.escape(names[m[1].lower()]), key)

    def left_out(self) -> Iterator[str]:
        if names := [shorten(name, 30) for name in self._unknown]:
            some = listed([*names[:5], *([f"{len(names) - 5} more"] if names[5:] else [])])
            yield f"macros that Duet cannot fill in ({some})"

    def _filled(self, tree: Tree, depth: int) -> str:
        return "".join(n if isinstance(n, str) else self._value(n, depth + 1) for n in tree)

    def _value(self, macro: Macro, depth: int) -> str:
        value = self._chosen(macro, depth) if depth <= _DEEPEST else None
        if value is None:
            self._unknown[macro.written or "unnamed"] = None
        return value or ""

    def _chosen(self, macro: Macro, depth: int) -> str | None:
        """Of a choice, only the branch that is taken is filled in, so only it sets variables."""
        name, parts = macro.name, split(macro.given, "::")
        if name in _COMMENTS:
            return ""
        if name in ("random", "pick") and not is_blank(macro.given):
            choices = parts if parts[1:] else split(macro.given, r"(?<!\\),")
            taken = choices[self._draw(len(choices))]
            return self._filled(taken, depth).replace("\\,", ",").strip()
        parts = [*(() if is_blank(macro.given) else parts), *filter(None, [macro.body])]
        if name in ("if", "if_pure", "when") and len(parts) == 2:
            then, otherwise = branches(parts[1])
            taken = then if self._holds(self._filled(parts[0], depth).strip()) else otherwise
            return self._filled(taken, depth)
        return self._applied(name, [self._filled(part, depth).strip() for part in parts])

    def _holds(self, condition: str) -> bool:
        value = condition.removeprefix("!").strip()
        if value.startswith((".", "$")):
            value = self._variables.get(value[1:], "")
        return (value.lower() in _FALSE) == condition.startswith("!")

    def _applied(self, name: str, given: list[str]) -> str | None:
        if name in _CHARACTER or name in _PLAYER:
            return self.player if name in _PLAYER else self.character
        match [name, *given]:
            case ["poss" | "poss_p"]:
                return f"{self.player}'s"
            case ["trim", *text]:
                return "".join(text)
            case ["reverse", text]:
                return text[::-1]
            case ["roll", text] if dice := _DICE.fullmatch(text.lower().replace(" ", "")):
                faces = (1 + self._draw(int(dice[2])) for _ in range(int(dice[1] or 1)))
                return str(sum(faces) + int(dice[3] or 0))
            case ["equal" | "notequal" | "not_equal", one, other]:
                return str((one == other) == (name == "equal")).lower()
            case ["setvar" | "setglobalvar", variable, *value]:
                self._variables[variable] = "::".join(value)
                return ""
            case ["getvar" | "getglobalvar", variable] if variable in self._variables:
                self._recalled += len(self._variables[variable])
                return self._variables[variable] if self._recalled <= _MOST_RECALLED else None
            case ["." | "$", text] if short := _SHORTHAND.fullmatch(text):
                return self._shorthand(*short.groups())
        return _PLAIN.get(name)

    def _shorthand(self, variable: str, sign: str | None, value: str) -> str | None:
        if sign in ("==", "!="):
            test = "equal" if sign == "==" else "notequal"
            return self._applied(test, [self._variables.get(variable, ""), value])
        if sign:
            return self._applied("setvar", [variable, value])
        return self._applied("getvar", [variable])

    def _draw(self, below: int) -> int:
        self._draws += 1
        return draw(self._seed, "macro", self.character, self._digest, self._draws, below=below)
