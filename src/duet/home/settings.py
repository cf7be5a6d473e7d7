"""The settings file: a flat TOML table that `duet config` or an editor writes."""

import difflib
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from duet.core.errors import DuetError, UsageError
from duet.core.text import listed, one_line, shorten
from duet.home import paths
from duet.home.files import write_whole
from duet.home.flat_toml import check_depth, flat_table
from duet.home.textfile import read_text

LEAST_CONTEXT = 1024
LENGTHS = ("short", "medium", "long", "match")
_LARGEST_FILE = 200_000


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


def _length(value: object) -> str:
    if (word := str(value).strip().lower()) not in LENGTHS:
        raise ValueError(listed(LENGTHS, "or"))
    return word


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


def _between(least: float, most: float, example: float) -> Callable[[object], float]:
    """Whole numbers only, where the example is one."""
    whole = isinstance(example, int)

    def read(value: object) -> float:
        # No sampler runs to thousands, so a comma can only be a decimal one.
        found = re.fullmatch(r"[-+]?\d{0,9}[.,]?\d{1,20}(e-\d\d?)?", str(value).strip(), re.ASCII)
        number = float(found[0].replace(",", ".")) if found else math.nan
        if not least <= number <= most or (whole and (number % 1 or "," in str(value))):
            kind = "a whole number" if whole else "a number"
            raise ValueError(f"{kind} from {least} to {most}, such as {example}")
        return int(number) if whole else number

    return read


@dataclass(frozen=True, slots=True)
class Settings:
    """Each has the function that reads it. The samplers come last, from `temperature` on."""

    model: Annotated[str | None, _words] = None
    base_url: Annotated[str | None, _words] = None
    context: Annotated[int | None, tokens] = None
    budget: Annotated[float | None, dollars] = None
    price_in: Annotated[float | None, dollars] = None
    price_out: Annotated[float | None, dollars] = None
    language: Annotated[str | None, _words] = None
    author: Annotated[str | None, _words] = None
    keep_out: Annotated[tuple[str, ...], _phrases] = ()
    prepared_replies: Annotated[bool, _switch] = True
    ask_everything: Annotated[bool, _switch] = False
    length: Annotated[str, _length] = "match"
    temperature: Annotated[float | None, _between(0, 2, 0.8)] = None
    top_p: Annotated[float | None, _between(0, 1, 0.95)] = None
    top_k: Annotated[int | None, _between(0, 1000, 40)] = None
    min_p: Annotated[float | None, _between(0, 1, 0.05)] = None
    repeat_penalty: Annotated[float | None, _between(0.5, 2, 1.1)] = None
    frequency_penalty: Annotated[float | None, _between(-2, 2, 0.3)] = None
    presence_penalty: Annotated[float | None, _between(-2, 2, 0.3)] = None

    @property
    def samplers(self) -> dict[str, float]:
        """Those that are set."""
        return {name: value for name in _SAMPLERS if (value := getattr(self, name)) is not None}


READERS = {name: kind.__metadata__[0] for name, kind in Settings.__annotations__.items()}
_SAMPLERS = list(READERS)[list(READERS).index("temperature") :]


def path() -> Path:
    return paths.home() / "settings.toml"


def load() -> Settings:
    values = {}
    try:
        for written, value in flat_table(_text()).items():
            name = known(written)
            if name in values:
                raise UsageError(f"{name} is set twice. Keep one.")
            values[name] = _read(name, value)
    except ValueError as error:
        raise _malformed(error) from None
    except UsageError as error:
        raise DuetError(f"In {path()}: {error}", how=error.how) from None
    return Settings(**{name: value for name, value in values.items() if value not in ("", None)})


def get(name: str) -> Any:
    return getattr(load(), known(name))


def store(name: str, value: str | None) -> None:
    store_all({name: value})


def store_all(values: Mapping[str, str | None]) -> None:
    """All of them or none. None removes one. The file's comments and order are kept."""
    import tomlkit

    try:
        document = tomlkit.parse(check_depth(_text()))
    except (tomlkit.exceptions.TOMLKitError, ValueError) as error:
        raise _malformed(error) from None
    for name, value in values.items():
        spellings = [written for written in document if _plain(written) == _plain(name)]
        if value is None and spellings:  # Even a misspelt one, so that the file can be mended.
            for written in spellings:
                del document[written]
        elif value is None:
            known(name)
        else:
            plain = known(name)
            read = _read(plain, value)
            document[spellings[0] if spellings else plain] = "" if read is None else read
    write_whole(path().resolve(), document.as_string().encode("utf-8", "replace"))


def _text() -> str:
    text = read_text(path(), _LARGEST_FILE) if path().exists() else ""
    return text.replace("\N{NO-BREAK SPACE}", " ")  # Lines pasted from a web page hold them.


def _malformed(error: Exception) -> DuetError:
    return DuetError(
        f"{path()} cannot be read as settings: {shorten(str(error), 160)}. "
        "Mend or delete that line. "
        'A line looks like model = "local", with straight quotation marks; '
        "put a Windows path in single ones."
    )


def _plain(name: str) -> str:
    plain = re.sub("[- ]", "_", name.strip().lower())
    return "repeat_penalty" if plain == "repetition_penalty" else plain  # Servers differ.


def known(written: str) -> str:
    name = _plain(written)
    if name in READERS:
        return name
    if "key" in name:
        raise UsageError("Keys are not settings.", how="Keep one with `duet config key PROVIDER`.")
    close = difflib.get_close_matches(name, READERS, 1)
    hint = f"Did you mean {close[0]}?" if close else f"The settings are {listed(READERS)}."
    raise UsageError(f'There is no setting "{shorten(written, 24)}". {hint}')


def _read(name: str, value: object) -> Any:
    try:
        return None if value == "" else READERS[name](value)
    except ValueError as error:
        raise UsageError(f"{name} must be {error}.") from None
