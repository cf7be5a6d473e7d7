"""From a card's or a lorebook's file to its fields: JSON or YAML, bare or in a picture or CHARX."""

import io
import re
import zipfile
import zlib
from pathlib import Path, PurePath

from duet.core.errors import DuetError
from duet.home import paths
from duet.home.files import read_start
from duet.home.textfile import decode_text
from duet.scenarios.pictures import embedded_card, is_picture
from duet.scenarios.syntax import parse_json, parse_yaml

MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_JSON_BYTES = 8 * 1024 * 1024
YAML_SUFFIXES = (".yaml", ".yml")

File = tuple[str, bytes]
"""Its name, and its content."""
_ZIP = b"PK\3\4"
_JSON = re.compile(r"\s*+(?:```\w*\s*+)?(?://.*\s*+)*+(?:[{\[]|\Z)")


def card_file(typed: str | Path) -> File:
    """Of an oversized one, enough is read for `document` to refuse it."""
    path = paths.typed(typed)
    return path.name, read_start(path, MAX_FILE_BYTES)


def is_packed(start: bytes) -> bool:
    return start.startswith(_ZIP) or is_picture(start)


def document(data: bytes, source: str) -> object:
    _within(data, MAX_FILE_BYTES, source)
    suffix = PurePath(source).suffix.lower()
    # RisuAI may put a picture in front of a CHARX.
    if data.startswith(_ZIP) or (is_picture(data) and zipfile.is_zipfile(io.BytesIO(data))):
        data, source, suffix = _unzipped(data, source), f"The card in {source}", ".json"
    elif is_picture(data):
        data = embedded_card(data, source, MAX_JSON_BYTES)
        source, suffix = f"The card in {source}", ".json"
    _within(data, MAX_JSON_BYTES, source)
    text = decode_text(data, source)
    if suffix == ".toml":
        raise DuetError(
            f"{source} is TOML, as a scenario is. Give it as the scenario.",
            how="That is --scenario.",
        )
    is_json = suffix == ".json" or _JSON.match(text)
    return parse_json(text, source) if is_json else parse_yaml(text, source)


def _unzipped(data: bytes, source: str) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # One that was unpacked and zipped again has its card in a folder.
            names = [n for n in archive.namelist() if PurePath(n).name.lower() == "card.json"]
            if not names:
                raise DuetError(
                    f"{source} is a zip file with no card.json in it, so it is not a CHARX card. "
                    "If it holds cards, unpack it and choose one."
                )
            with archive.open(min(names, key=len)) as file:
                return file.read(MAX_JSON_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError):
        raise DuetError(
            f"{source} is a CHARX or zip file that is cut short, damaged or locked. "
            "Download or export the card again."
        ) from None


def _within(data: bytes, limit: int, source: str) -> None:
    if len(data) > limit:
        raise DuetError(
            f"{source} is larger than {limit // 2**20} MB, the most that Duet reads. "
            "Export it as JSON, without its pictures."
        )
