"""Reads the fields of a parsed file forgivingly, and says where one is wrong."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Mapping

from duet.core.errors import DuetError
from duet.core.text import listed, one_line, printable, shorten

MAX_DEPTH = 32
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_INVISIBLE = re.compile("[\ufeff\u200b]")


def folded(word: str) -> str:
    """The same for `last_day`, `Last Day` and `lastDay`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", word).casefold())


def too_deep(source: str) -> DuetError:
    return DuetError(
        f"{source} is nested more than {MAX_DEPTH} levels deep, the most that Duet reads. "
        "Take out the deeply nested part."
    )


def check_depth(document: object, source: str) -> None:
    level = [document]
    for _ in range(MAX_DEPTH + 1):
        branches = (item for item in level if isinstance(item, dict | list))
        level = [
            c for item in branches for c in (item.values() if isinstance(item, dict) else item)
        ]
        if not level:
            return
    raise too_deep(source)


class Table:
    """One table of a file. Keys match in any letter case, and a null is a missing field."""

    def __init__(self, fields: Mapping[str, object], source: str, place: str = "") -> None:
        self.source = source
        self.place = place
        self._fields = {
            folded(key): (key, value) for key, value in fields.items() if value not in (None, "")
        }
        self._asked: dict[str, str] = {}
        self._children: list[Table] = []

    def fault(self, problem: str) -> DuetError:
        return DuetError(f"{self._where()}: {problem}")

    def get(self, *names: str) -> object:
        """The value under the first of `names` that has one. The first is the documented name."""
        self._asked.update({folded(name): names[0] for name in names})
        found = (self._fields[key][1] for key in map(folded, names) if key in self._fields)
        return next(found, None)

    def text(self, *names: str) -> str:
        value = self.get(*names)
        parts = value if isinstance(value, list) else [value]
        return "\n".join(self._as_text(part, names[0]) for part in parts).strip()

    def line(self, *names: str, most: int, needed: str = "") -> str:
        """One line. `needed` makes it required, and is the example to show when it is missing."""
        line = self._within(one_line(self.text(*names)), names[0], most)
        if needed and not line:
            raise self.fault(f'`{names[0]}` is missing. Add it, as in {names[0]} = "{needed}".')
        return line

    def lines(self, *names: str, most: int, count: int) -> tuple[str, ...]:
        """A list of at most `count` lines. One text alone gives an item for each of its lines."""
        value = self.get(*names)
        parts = value if isinstance(value, list) else self._as_text(value, names[0]).split("\n")
        lines = [line for part in parts if (line := one_line(self._as_text(part, names[0])))]
        self._count(len(lines), names[0], count)
        return tuple(self._within(line, names[0], most) for line in lines)

    def flag(self, *names: str, default: bool) -> bool:
        value = self.get(*names)
        if value is None:
            return default
        word = str(value).strip().lower()
        if word not in _FLAGS:
            raise self.fault(f"`{names[0]}` must be true or false. Write one of those.")
        return _FLAGS[word]

    def choice(self, *names: str, among: Collection[str], default: str) -> str:
        word = one_line(self.text(*names)) or default
        for option in among:
            if folded(option) == folded(word):
                return option
        raise self.fault(f'`{names[0]}` is "{shorten(word, 40)}". Make it {listed(among, "or")}.')

    def whole(self, name: str, *, among: range, default: int) -> int:
        word = self.text(name).removesuffix(".0") or str(default)
        if word not in map(str, among):
            options = listed(map(str, among), "or")
            raise self.fault(f"`{name}` is {shorten(word, 40)}. Make it {options}.")
        return int(word)

    def table(self, *names: str) -> "Table":
        value = self.get(*names) or {}
        if not isinstance(value, dict):
            raise self.fault(f"`{names[0]}` must be a table of fields. Fix it or take it out.")
        return self._child(value, shorten(names[0], 40))

    def tables(self, *names: str, each: str, count: int, main: str) -> list["Table"]:
        """A list of tables. A bare text, or the key that a table is under, is its `main` field."""
        value = self.get(*names) or []
        if isinstance(value, dict) and all(isinstance(item, dict) for item in value.values()):
            value = [{main: key, **item} for key, item in value.items()]
        items = [item for item in (value if isinstance(value, list) else [value]) if item]
        self._count(len(items), names[0], count)
        return [
            self._child(item if isinstance(item, dict) else {main: item}, f"{each} {number}")
            for number, item in enumerate(items, 1)
        ]

    def unread(self) -> list[str]:
        """A sentence for each field that nothing asked for, here or further in."""
        notes = []
        for key, (written, _) in self._fields.items():
            if key not in self._asked:
                close = difflib.get_close_matches(key[:40], self._asked, 1, 0.75)
                hint = f" Did you mean `{self._asked[close[0]]}`?" if close else ""
                notes.append(f"{self._where()}: `{shorten(written, 40)}` is not used here.{hint}")
        return notes + [note for child in self._children for note in child.unread()]

    def _child(self, fields: Mapping[str, object], place: str) -> "Table":
        child = Table(fields, self.source, f"{self.place}, {place}" if self.place else place)
        self._children.append(child)
        return child

    def _where(self) -> str:
        return f"{self.source}, {self.place}" if self.place else self.source

    def _as_text(self, value: object, name: str) -> str:
        if isinstance(value, dict | list | bool):
            raise self.fault(f"`{name}` must be text. Put its words between quotation marks.")
        text = "" if value is None else _INVISIBLE.sub("", printable(str(value)))
        return unicodedata.normalize("NFC", text)

    def _within(self, text: str, name: str, most: int) -> str:
        if len(text) > most:
            raise self.fault(
                f"`{name}` has a text of {len(text):,} characters. Cut it to {most:,} or fewer."
            )
        return text

    def _count(self, found: int, name: str, most: int) -> None:
        if found > most:
            raise self.fault(f"`{name}` has {found:,} entries. Keep at most {most:,}.")
