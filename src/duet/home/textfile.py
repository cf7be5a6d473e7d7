"""Reading a text file that a person saved, with whatever editor they have."""

import json
import re
from functools import lru_cache
from pathlib import Path

from duet.core.errors import DuetError
from duet.core.text import printable

_SURE_ENOUGH = 0.1
"""Below it a guess is chance, and Windows-1252 is what stored files have always been read as."""


def read_text(path: Path, limit: int) -> str:
    """The file's text with `\\n` line ends, or a DuetError. `limit` is in bytes."""
    try:
        if path.exists() and not path.is_file():  # Opening a pipe would wait for ever.
            kind = "a folder" if path.is_dir() else "a device or a pipe"
            raise DuetError(f"{path} is {kind}. Give the path of a text file.")
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except FileNotFoundError:
        raise DuetError(f"There is no file {path}. Check the path.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise DuetError(f"Could not read {path}: {cause}. Check that you can open it.") from None
    if len(content) > limit:
        raise DuetError(f"{path} is larger than {limit:,} bytes, the most that Duet reads of it.")
    return decode_text(content, str(path))


def decode_text(content: bytes, name: str) -> str:
    """The same for a file that is already in memory, such as an upload."""
    text, doubt = decoded(content, name)
    if doubt:
        _warn(doubt)
    return text


def decoded(content: bytes, name: str) -> tuple[str, str]:
    """The text and, where its encoding had to be guessed, a sentence that says so."""
    try:
        # Unicode needs no guess, and loading chardet would slow every launch by a third.
        text, doubt = content.decode(json.detect_encoding(content)), ""
    except UnicodeDecodeError:
        text, doubt = _guessed(content, name)
    if "\0" in text or (doubt and "\ufffd" in text):
        raise DuetError(f"{name} is not text that Duet can read. Save it as plain text, in UTF-8.")
    # Ctrl-Z ends a file that `copy con` or an old editor wrote.
    return re.sub("\r\n?", "\n", text.lstrip("\ufeff").rstrip("\x1a")), doubt


def _guessed(content: bytes, name: str) -> tuple[str, str]:
    import chardet

    era, size = chardet.EncodingEra.MODERN_WEB, len(content)
    found = chardet.detect(content, encoding_era=era, max_bytes=size, prefer_superset=True)
    encoding = (found["confidence"] >= _SURE_ENOUGH and found["encoding"]) or "Windows-1252"
    text = content.decode(encoding, "replace")
    letters = list(dict.fromkeys(letter for letter in printable(text) if not letter.isascii()))
    return text, (
        f"{name} is not in UTF-8, so Duet took it for {encoding}, with the letters "
        f"{' '.join(letters[:8])}. If they are not yours, save it as UTF-8."
    )


@lru_cache(maxsize=32)
def _warn(doubt: str) -> None:
    """Once, though a file such as the settings is read often."""
    import logging

    logging.getLogger(__name__).warning(printable(doubt))
