"""Takes a character card's JSON out of the picture that carries it."""

import base64
import re
import struct
import zlib
from collections.abc import Iterator

from duet.core.errors import DuetError

_PNG = b"\x89PNG\r\n\x1a\n"
_OTHER_PICTURE = re.compile(rb"\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp|BM....\0\0", re.DOTALL)
_KEYWORDS = (b"ccv3", b"chara")  # The first that is present wins.
_MAX_CHUNKS = 100_000


def is_picture(data: bytes) -> bool:
    return data.startswith(_PNG[:4]) or bool(_OTHER_PICTURE.match(data))


def embedded_card(data: bytes, source: str, limit: int) -> bytes:
    """The card's JSON. A compressed one is unpacked only to a little past `limit` bytes."""
    if not data.startswith(_PNG[:4]):
        raise DuetError(
            f"{source} is a picture with no character card in it that Duet can read. "
            "Export the card as PNG or JSON."
        )
    found, whole = {}, False
    for kind, body in _chunks(data):
        whole = kind == b"IEND"
        if kind in (b"tEXt", b"zTXt", b"iTXt"):
            keyword, _, text = body.partition(b"\0")
            found[keyword.strip().lower()] = kind, text
    chunk = next((found[keyword] for keyword in _KEYWORDS if keyword in found), None)
    if chunk is None and whole:
        raise DuetError(
            f"{source} is a picture with no character card in it. Editors and chat apps strip "
            "the card from a picture: download the original, or export the card as JSON."
        )
    try:
        if chunk is not None:
            return _decoded(_unpacked(*chunk, limit * 2))
    except (ValueError, zlib.error):
        pass
    raise DuetError(f"{source} is cut short or damaged. Download or export the card again.")


def _chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = len(_PNG)
    for _ in range(_MAX_CHUNKS):
        if at + 8 > len(data):
            return
        length, kind = struct.unpack_from(">I4s", data, at)
        body = data[at + 8 : at + 8 + length]
        if len(body) < length:
            return
        yield kind, body
        if kind == b"IEND":
            return
        at += length + 12


def _unpacked(kind: bytes, text: bytes, most: int) -> bytes:
    if kind == b"iTXt":
        packed = text.startswith(b"\1")
        _language, _translated_keyword, text = text[2:].split(b"\0", 2)
    elif packed := kind == b"zTXt":
        text = text[1:]
    return zlib.decompressobj().decompress(text, most) if packed else text


def _decoded(text: bytes) -> bytes:
    if text.lstrip().startswith(b"{"):  # Some tools skip the base64.
        return text
    return base64.b64decode(text + b"==", altchars=b"-_")
