"""Reads a lorebook: a card's, or one of SillyTavern, agnai, RisuAI or NovelAI."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from duet.core.errors import DuetError
from duet.core.lore_keys import Matcher, is_pattern
from duet.core.scenario import Also, Lore, Part
from duet.core.text import counted, listed, shorten
from duet.scenarios import fields
from duet.scenarios.documents import document

MAX_ENTRIES = 5000
MAX_KEYS = 200
_LONGEST_TEXT = 200_000
_LONGEST_KEY = 1000
_DECORATOR = re.compile(r"^@@(@*)(\w*)(.*)\n?", re.MULTILINE)
_KEY = re.compile(r"\s*+(/(?:\\.|[^/\\\n]){1,1000}+/[a-z]*+(?=\s*+(?:,|$))|[^,，、\n]++)")
_FOLLOWED = (
    *("activate", "dont_activate", "additional_keys", "exclude_keys", "scan_depth"),
    *("activate_only_after", "probability"),
    # These say where an entry goes in a prompt, which Duet settles for itself.
    *("depth", "instruct_depth", "reverse_depth", "position", "role", "end"),
)
_NOT_FOLLOWED = {
    "cooldown": "a cooldown",
    "delay_until_recursion": "a delay until recursion",
    "use_group_scoring": "group scoring",
    "automation_id": "an automation",
    "triggers": "triggers",
}
_LOGIC: dict[int | None, Literal["any", "all", "not-all"]] = {1: "not-all", 3: "all"}
_NOT_ANY = 2
_Decorators = dict[str, list[str]]


class _Entry(Part):
    """With its extensions among its fields, as a lorebook that stands alone has them."""

    noun, main = "entry", "content"
    content: Annotated[str, Also("entry"), Also("text")] = ""
    keys: Annotated[object, Also("key"), Also("keywords")] = ""
    secondary_keys: Annotated[object, Also("keysecondary"), Also("secondkey")] = ""
    selective: bool | None = None
    selective_logic: object = None
    use_regex: bool = False
    display_index: object = None
    """Only SillyTavern writes it."""
    enabled: bool | None = None
    disable: bool = False
    constant: Annotated[bool, Also("alwaysActive"), Also("forceActivation")] = False
    case_sensitive: Annotated[bool, Also("risu_case_sensitive")] = False
    match_whole_words: bool = True
    probability: Annotated[object, Also("activationPercent"), Also("risu_activationPercent")] = None
    use_probability: object = True
    priority: Annotated[object, Also("budgetPriority")] = None
    insertion_order: Annotated[object, Also("order"), Also("insertorder"), Also("weight")] = None
    scan_depth: object = None
    sticky: object = None
    delay: object = None
    group: str = ""
    group_weight: object = None
    group_override: bool = False
    exclude_recursion: bool = False
    prevent_recursion: bool = False

    @property
    def has_bare_patterns(self) -> bool:
        """SillyTavern marks every entry `use_regex`, and means it only of a key in slashes."""
        return self.use_regex and self.display_index is None


@dataclass(frozen=True, slots=True)
class Book:
    source: str
    lore: tuple[Lore, ...] = ()
    """The entries that are switched on, with their macros still in them."""
    left_out: tuple[str, ...] = ()
    """Each is to follow the words "left out"."""


def read_lorebook(data: bytes, source: str) -> Book:
    """A file of its own, or the one in a card."""
    top = document(data, source)
    inner = fields.given(top, "data") if isinstance(top, dict) else None
    for table in (inner, top):
        if isinstance(table, dict) and (book := fields.given(table, "character_book")):
            return book_of(book, source)
    if not is_lorebook(top):
        raise DuetError(
            f"{source} is not a lorebook: it has no `entries` with keys and content. "
            "Give a lorebook that SillyTavern, agnai, RisuAI or NovelAI exported."
        )
    return book_of(inner or top, source)


def is_lorebook(top: object) -> bool:
    table = (fields.given(top, "data") if isinstance(top, dict) else None) or top
    entries = _entries(table)
    if entries is None or not entries:
        return entries is not None and isinstance(table, dict)
    return any(
        isinstance(entry, dict) and fields.given(entry, "content", "entry", "text") is not None
        and fields.given(entry, "keys", "key", "keywords", "constant", "alwaysActive") is not None
        for entry in entries[:MAX_ENTRIES]
    )  # fmt: skip


def book_of(table: object, source: str) -> Book:
    entries = _entries(table)
    if entries is None and table and not isinstance(table, dict):
        raise DuetError(f"{source}: its lorebook must be a table, with `entries`. Export it again.")
    if entries and len(entries) > MAX_ENTRIES:
        raise DuetError(
            f"{source}: its lorebook has {len(entries):,} entries. Keep at most {MAX_ENTRIES:,}."
        )
    reader = _Reader(table if isinstance(table, dict) else {})
    lore = [
        reader.lore(raw, f"{source}, entry {number}")
        for number, raw in enumerate(entries or (), 1)
        if raw
    ]
    return Book(source, tuple(filter(None, lore)), reader.left_out())


def check_length(text: str, place: str) -> None:
    if len(text) > _LONGEST_TEXT:
        raise DuetError(
            f"{place} has a text of {len(text):,} characters. Cut it to {_LONGEST_TEXT:,} or fewer."
        )


def _entries(table: object) -> list[Any] | None:
    entries = fields.given(table, "entries") if isinstance(table, dict) else table
    if isinstance(entries, dict):
        return list(entries.values())
    return entries if isinstance(entries, list) else None


class _Reader:
    def __init__(self, book: dict[str, Any]) -> None:
        self._scan = _whole(fields.given(book, "scan_depth"))
        self._recursive = _is_on(fields.given(book, "recursive_scanning"))
        self._matcher = Matcher()
        self._keyless = 0
        self._faulty: list[str] = []
        self._ignored: Counter[str] = Counter()

    def lore(self, raw: Any, place: str) -> Lore | None:
        table = _flattened(raw)
        entry = fields.read(_Entry, table, place, quietly=True)[0]
        check_length(entry.content, place)
        marks = _decorators(entry.content)
        text, forced = _DECORATOR.sub("", entry.content).strip(), "activate" in marks
        switched_on = not entry.disable if entry.enabled is None else entry.enabled
        if not text or not switched_on or ("dont_activate" in marks and not forced):
            return None
        keys = () if forced or entry.constant else self._keys(entry.keys, entry)
        if not (keys or forced or entry.constant):
            self._keyless += 1
            return None
        self._ignored.update(f"@@{shorten(name, 30)}" for name in marks if name not in _FOLLOWED)
        self._ignored.update(
            words
            for name, words in _NOT_FOLLOWED.items()
            if (value := fields.given(table, name)) and _is_on(value)
        )
        chance = entry.probability if _is_on(entry.use_probability) else None
        if chance is not None and _whole(chance) is None:
            self._ignored["a probability that is no number"] += 1
        scan = _whole(*marks.get("scan_depth", ()), entry.scan_depth, self._scan)
        sticky = _whole(entry.sticky)
        lore = Lore(
            keys=keys,
            text=text,
            case_sensitive=entry.case_sensitive,
            whole_words=entry.match_whole_words,
            scan=(2 if scan is None else scan) + sticky if sticky else scan,
            delay=_whole(*marks.get("activate_only_after", ()), entry.delay) or 0,
            groups=tuple(filter(None, map(str.strip, entry.group.split(",")))),
            preferred=entry.group_override,
            leads=self._recursive and not entry.prevent_recursion,
            follows=not entry.exclude_recursion,
        )
        numbers = {
            "chance": _whole(*marks.get("probability", ()), chance),
            "order": _whole(entry.insertion_order),
            "priority": _whole(entry.priority),
            "weight": _whole(entry.group_weight),
        }
        lore = lore.but(**{name: value for name, value in numbers.items() if value is not None})
        return self._with_conditions(lore, entry, marks) if keys else lore

    def left_out(self) -> tuple[str, ...]:
        parts = []
        if self._faulty:
            patterns = counted(len(self._faulty), "key")
            example = shorten(self._faulty[0], 40)
            parts.append(f"{patterns} too long, too slow or faulty to match, such as {example}")
        if self._keyless:
            parts.append(f"{_entries_in_words(self._keyless)} with no key that can come up")
        if self._ignored:
            rules = (
                f"{what} on {_entries_in_words(n)}" for what, n in self._ignored.most_common(8)
            )
            parts.append(f"rules that Duet does not follow ({listed(rules)})")
        return tuple(parts)

    def _with_conditions(self, lore: Lore, entry: _Entry, marks: _Decorators) -> Lore | None:
        second, barring = list[str](), list[str]()
        if not entry.has_bare_patterns:  # Version 3 has both ignored beside patterns.
            # SillyTavern takes a lorebook's entry as selective unless it is told otherwise.
            second = _split(entry.secondary_keys) if entry.selective is not False else []
            barring = _split(marks.get("exclude_keys", [""])[0])
        logic = _whole(entry.selective_logic)
        if logic == _NOT_ANY:
            second, barring = [], [*barring, *second]
        also = self._keys(second, entry)
        lists = filter(None, map(_split, marks.get("additional_keys", ())))
        needs = tuple(self._keys(keys, entry) for keys in lists)
        if (second and not also) or not all(needs):
            self._keyless += 1
            return None
        unless = self._keys(barring, entry)
        return lore.but(also=also, logic=_LOGIC.get(logic, "any"), needs=needs, unless=unless)

    def _keys(self, written: object, entry: _Entry) -> tuple[str, ...]:
        bare_patterns = entry.has_bare_patterns
        keys, given = list[str](), _split(written, at_commas=not bare_patterns)
        self._faulty += given[MAX_KEYS:]
        for key in given[:MAX_KEYS]:
            signs = re.search(r"[\\|()\[\]*+?^$.{]", re.sub(r"\{\{\w+\}\}", "", key))
            if bare_patterns and signs and not is_pattern(key):
                key = f"/{key}/{'' if entry.case_sensitive else 'i'}"
            sound = len(key) <= _LONGEST_KEY and (not is_pattern(key) or self._matcher.can_run(key))
            (keys if sound else self._faulty).append(key)
        return tuple(dict.fromkeys(keys))


def _decorators(content: str) -> _Decorators:
    """Each one's values, in order. A `@@@` line counts only in place of one that is unknown."""
    chosen: list[tuple[str, str]] = []
    for is_fallback, name, value in _DECORATOR.findall(content):
        if not (is_fallback and chosen):
            chosen.append((name, value))
        elif chosen[-1][0] not in _FOLLOWED:
            chosen[-1] = (name, value)
    values: _Decorators = {}
    for name, value in chosen:
        values.setdefault(name, []).append(value.strip())
    return values


def _flattened(raw: Any) -> dict[str, Any]:
    """SillyTavern keeps what it goes by in `extensions`, and NovelAI in `contextConfig`."""
    if not isinstance(raw, dict):
        return {"content": raw}
    more = fields.given(raw, "extensions", "contextConfig")
    # There, `weight` is another app's name for a group's.
    more = {k: v for k, v in more.items() if k != "weight"} if isinstance(more, dict) else {}
    return raw | {key: value for key, value in more.items() if value not in (None, "")}


def _split(written: object, at_commas: bool = True) -> list[str]:
    if not isinstance(written, list):
        text = str(written or "")
        written = _KEY.findall(text) if at_commas else text.split("\n")
    return [key for each in written if each is not None and (key := fields.tidy_line(each))]


def _whole(*values: object) -> int | None:
    """The first of them that is a number."""
    for value in values:
        try:
            return max(min(round(float(str(value).rstrip("% "))), 10**9), -(10**9))
        except (ValueError, OverflowError):
            continue
    return None


def _is_on(value: object) -> bool:
    return str(value).lower() not in ("false", "no", "off", "0")


def _entries_in_words(count: int) -> str:
    return counted(count, "lorebook entry", "lorebook entries")
