"""The settings file: a flat TOML table that `duet config` or an editor writes."""

import difflib
import math
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from duet.core.errors import DuetError, UsageError
from duet.core.text import listed, one_line, shorten
from duet.home import paths
from duet.home.files import write_whole
from duet.home.textfile import read_text

LEAST_CONTEXT = 1024
_LARGEST_FILE = 200_000


@dataclass(frozen=True, slots=True)
class Settings:
    model: str | None = None
    base_url: str | None = None
    context: int | None = None
    budget: float | None = None
    price_in: float | None = None
    price_out: float | None = None
    language: str | None = None
    author: str | None = None
    keep_out: tuple[str, ...] = ()
    prepared_replies: bool = True
    ask_everything: bool = False


def _words(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("text, in quotation marks")
    return value.strip()


def _phrases(value: object) -> tuple[str, ...]:
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError('a list of phrases, such as ["spiders", "drowning"]')
    return tuple(filter(None, map(one_line, items)))


def _switch(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "on", "yes", "false", "off", "no"):
        raise ValueError("true or false")
    return word in ("true", "on", "yes")


def tokens(value: object) -> int:
    digits = str(value).strip().removesuffix(".0")
    if not re.fullmatch("[0-9]{1,8}", digits) or int(digits) < LEAST_CONTEXT:
        raise ValueError(f"a whole number of tokens, {LEAST_CONTEXT} or more, such as 8192")
    return int(digits)


def dollars(value: object) -> float:
    try:
        amount = float(str(value).strip().removeprefix("$"))
    except ValueError:
        amount = math.nan
    if not 0 <= amount < math.inf:
        raise ValueError("an amount in dollars, such as 0.50")
    return amount


READERS: dict[str, Callable[[object], Any]] = {
    "model": _words,
    "base_url": _words,
    "context": tokens,
    "budget": dollars,
    "price_in": dollars,
    "price_out": dollars,
    "language": _words,
    "author": _words,
    "keep_out": _phrases,
    "prepared_replies": _switch,
    "ask_everything": _switch,
}


def path() -> Path:
    return paths.home() / "settings.toml"


def load() -> Settings:
    values = {}
    try:
        for written, value in tomllib.loads(_text()).items():
            name = known(written)
            if name in values:
                raise UsageError(f"{name} is set twice. Keep one.")
            values[name] = _read(name, value)
    except tomllib.TOMLDecodeError as error:
        raise _malformed(error) from None
    except UsageError as error:
        raise DuetError(f"In {path()}: {error}") from None
    return Settings(**{name: value for name, value in values.items() if value not in ("", None)})


def get(name: str) -> Any:
    return getattr(load(), known(name))


def store(name: str, value: str | None) -> None:
    """Set one setting, or remove it with None. The file's comments and order are kept."""
    import tomlkit

    try:
        document = tomlkit.parse(_text())
    except tomlkit.exceptions.TOMLKitError as error:
        raise _malformed(error) from None
    spellings = [written for written in document if _plain(written) == _plain(name)]
    if value is None and spellings:  # Even a misspelt one, so that the file can be mended.
        for written in spellings:
            del document[written]
    elif value is None:
        known(name)
    else:
        name = known(name)
        read = _read(name, value)
        document[spellings[0] if spellings else name] = "" if read is None else read
    write_whole(path().resolve(), document.as_string().encode("utf-8", "replace"))


def _text() -> str:
    text = read_text(path(), _LARGEST_FILE) if path().exists() else ""
    return text.replace("\N{NO-BREAK SPACE}", " ")  # Lines pasted from a web page hold them.


def _malformed(error: Exception) -> DuetError:
    return DuetError(
        f"{path()} is not valid TOML: {error}. Mend or delete that line. "
        'A line looks like model = "local", with straight quotation marks; '
        "put a Windows path in single ones."
    )


def _plain(name: str) -> str:
    return re.sub("[- ]", "_", name.strip().lower())


def known(written: str) -> str:
    name = _plain(written)
    if name in READERS:
        return name
    if "key" in name:
        raise UsageError("Keys are not settings. Keep one with `duet config key PROVIDER`.")
    close = difflib.get_close_matches(name, READERS, 1)
    hint = f"Did you mean {close[0]}?" if close else f"The settings are {listed(READERS)}."
    raise UsageError(f'There is no setting "{shorten(written, 24)}". {hint}')


def _read(name: str, value: object) -> Any:
    try:
        return None if value == "" else READERS[name](value)
    except ValueError as error:
        raise UsageError(f"{name} must be {error}.") from None
