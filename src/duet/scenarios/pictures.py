"""Takes a character card's JSON out of the picture that carries it."""

import base64
import io
import re

from duet.core.errors import DuetError

_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp|BM....\0\0", re.DOTALL
)
_KEYWORDS = ("ccv3", "chara")  # The first that is present wins.
_EXIF, _USER_COMMENT = 0x8769, 0x9286


def is_picture(data: bytes) -> bool:
    return bool(_PICTURE.match(data))


def embedded_card(data: bytes, source: str, limit: int) -> bytes:
    """The card's JSON. A compressed one is unpacked only to a little past `limit` bytes."""
    from PIL import Image

    try:
        if data.startswith(b"\x89PNG"):
            card = _of_png(data, limit)
        else:
            card = _of_webp(data) if data.startswith(b"RIFF") else None
    except (ValueError, OSError, SyntaxError, Image.DecompressionBombError):
        raise DuetError(
            f"{source} is cut short or damaged, or its card is larger than {limit >> 20} MB. "
            "Download or export the card again."
        ) from None
    if card is None:
        raise DuetError(
            f"{source} is a picture with no character card in it. Editors and chat apps strip "
            "the card from a picture: download the original, or export the card as JSON."
        )
    return card


def _of_png(data: bytes, limit: int) -> bytes | None:
    from PIL import Image, ImageFile, PngImagePlugin

    # A card is wanted even from a picture that is itself damaged.
    ImageFile.LOAD_TRUNCATED_IMAGES = True
    PngImagePlugin.MAX_TEXT_CHUNK = limit * 2
    texts = getattr(Image.open(io.BytesIO(data)), "text", {})
    found = {keyword.strip().lower(): text for keyword, text in texts.items()}
    text = next((found[keyword] for keyword in _KEYWORDS if keyword in found), None)
    if text is None and b"IEND" in data:
        return None
    if not text:
        raise ValueError("Its card is missing.")
    return _unpacked(text.encode("utf-8" if isinstance(text, PngImagePlugin.iTXt) else "latin-1"))


def _of_webp(data: bytes) -> bytes | None:
    """TavernAI writes the card as the EXIF comment: as it is, or as its bytes in decimal."""
    from PIL import Image

    exif = Image.open(io.BytesIO(data)).getexif()
    comment = exif.get_ifd(_EXIF).get(_USER_COMMENT) or exif.get(_USER_COMMENT) or b""
    raw = comment.encode("latin-1") if isinstance(comment, str) else bytes(comment)
    raw = raw.removeprefix(b"ASCII").strip(b"\0 ")
    if raw.startswith(b"123,"):
        return bytes(map(int, raw.split(b",")))
    return _unpacked(raw) if raw.startswith((b"{", b"ey", b"ew")) else None


def _unpacked(raw: bytes) -> bytes:
    """Some tools skip the base64."""
    return raw if raw.lstrip().startswith(b"{") else base64.b64decode(raw + b"==", b"-_")
