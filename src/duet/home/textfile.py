"""Reading a text file that a person saved, with whatever editor they have."""

import json
import re
from functools import lru_cache
from pathlib import Path

from duet.core.errors import DuetError
from duet.core.text import printable
from duet.home.files import read_start

_SURE_ENOUGH = 0.15
"""Below it a guess is little better than chance, and only Windows-1252 is taken."""
_WESTERN = {
    "the and with you his her for": "àãèêœû",
    "le la les et est une des du": "àæèêœùûÿ",
    "do da uma não que com": "àãêõ",
    "il la che di una è els amb": "àèìòù",
    "og er ikke að ekki": "æøðýþ",
}
"""Letters that other code pages use otherwise, by the words that vouch for them."""
_GARBLED = re.compile(r"[À-ÿ]{4}|[a-z](?:[a-z][³¹]|[³¹][a-z]|[¿À-ÖØ-ÞŠŽŒŸ])|£[a-z]{2}|\bß")


def read_text(path: Path, limit: int) -> str:
    """The file's text with `\\n` line ends, or a DuetError. `limit` is in bytes."""
    content = read_start(path, limit)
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
    encoding = found["encoding"] or "Windows-1252"
    text = content.decode(encoding, "replace")
    if found["confidence"] < _SURE_ENOUGH:
        encoding, guess, text = "Windows-1252", text, content.decode("cp1252", "replace")
        if not _is_western(text, guess):
            raise DuetError(
                f"{name} is not in UTF-8, and Duet cannot be sure of its letters: it is damaged, "
                "or in an older code page. Save it as UTF-8."
            )
    letters = list(dict.fromkeys(letter for letter in printable(text) if not letter.isascii()))
    return text, (
        f"{name} is not in UTF-8, so Duet took it for {encoding}, with the letters "
        f"{' '.join(letters[:8])}. If they are not yours, save it as UTF-8."
    )


def _is_western(text: str, guess: str) -> bool:
    """chardet takes a little Turkish or Latvian for Icelandic, so is not believed on ð, ý or þ."""
    lower = re.sub(r"\bà\b", "", text.lower())
    odd = set(lower) & set("ðýþ" if guess == text else "".join(_WESTERN.values()))
    words = set(re.findall(r"\w+", lower))
    known = (words & {*common.split()} and odd <= {*own} for common, own in _WESTERN.items())
    return not _GARBLED.search(text) and (not odd or any(known))


@lru_cache(maxsize=32)
def _warn(doubt: str) -> None:
    """Once, though a file such as the settings is read often."""
    import logging

    logging.getLogger(__name__).warning(printable(doubt))
