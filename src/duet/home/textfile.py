"""Reading a text file that a person saved, with whatever editor they have."""

import codecs
import contextlib
import re
from pathlib import Path

from duet.core.errors import DuetError

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# Letters that the neighbouring code pages have in the same places, or never use alone.
_SURE = "áâäåçéëíîïñóôöúüßªºµ"
# Any other is believed only beside the commonest words of a language that has it.
_LANGUAGES = {
    "the and with you his her for": "àãèêœû",
    "le la les et est une des du": "àæèêœùûÿ",
    "do da uma não que com": "àãêõ",
    "il la che di una è els amb": "àèìòù",
    "og er ikke að ekki": "æøðýþ",
}
_ACCENTED = "[À-ÖØ-öø-ÿŠšŽžŒœŸ]"
_SIGN = "[€‚ƒ†‡ˆ‰˜¢-¦¨¬¯±³¶¸¹¼-¾×÷]"
# What other alphabets turn into: runs of accents, a sign inside a word, a capital after a small.
_GARBLED = re.compile(
    rf"{_ACCENTED}{{4}}|(?<![A-Za-z]){_ACCENTED}{{3}}(?![A-Za-z])"
    rf"|[^\W\d_]{_SIGN}[^\W\d_]|(?<!\d){_SIGN}[^\W\d_]{{2}}|[^\W\d_]{{2}}[³¹¿±¶¸](?!\w)|[a-z]¿"
    r"|[a-z][À-ÖØ-ÞŠŽŒŸ]|[A-Za-z][„”‹›•¡][a-z]|\bß"
)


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
    for encoding in _likely_encodings(content):
        with contextlib.suppress(UnicodeDecodeError):
            text = content.decode(encoding)
            if "\0" not in text and (encoding != "cp1252" or _is_western(text)):
                # Ctrl-Z ends a file that `copy con` or an old editor wrote.
                return re.sub("\r\n?", "\n", text.lstrip("\ufeff").rstrip("\x1a"))
    if b"\0" in content:
        raise DuetError(f"{name} is not text that Duet can read. Save it as plain text, in UTF-8.")
    raise DuetError(
        f"{name} is not in UTF-8, and Duet cannot be sure of its letters: it is damaged, or in an "
        "older code page. Save it as UTF-8."
    )


def _is_western(text: str) -> bool:
    """Any code page decodes as Windows-1252. Only its own gives the words of one language."""
    lower = re.sub(r"\bà\b", "", text.lower())
    unsure = {letter for letter in lower if letter.isalpha() and not letter.isascii()} - {*_SURE}
    words = set(re.findall(r"\w+", lower))
    known = (words & {*common.split()} and unsure <= {*own} for common, own in _LANGUAGES.items())
    return not _GARBLED.search(text) and (not unsure or any(known))


def _likely_encodings(content: bytes) -> tuple[str, ...]:
    """By rule, not by charset-normalizer, whose statistics misread short files."""
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return (encoding,)
    # Without a mark, UTF-16 shows as a zero beside each Latin letter.
    if content[1::2].count(0) > len(content) // 4:
        return ("utf-16-le",)
    if content[0::2].count(0) > len(content) // 4:
        return ("utf-16-be",)
    # A UTF-8 file with one bad byte must not be read as a code page: every accent would be garbled.
    return ("utf-8",) if _mostly_utf8(content) else ("utf-8", "cp1252")


def _mostly_utf8(content: bytes) -> bool:
    text = content.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    return sum(not letter.isascii() for letter in text) - broken >= broken
