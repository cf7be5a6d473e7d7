"""Takes a character card's JSON out of the picture that carries it."""

import base64
import io
import re

from duet.core.errors import DuetError

_PNG = b"\x89PNG\r\n\x1a\n"
_OTHER_PICTURE = re.compile(rb"\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp|BM....\0\0", re.DOTALL)
_KEYWORDS = ("ccv3", "chara")  # The first that is present wins.


def is_picture(data: bytes) -> bool:
    return data.startswith(_PNG[:4]) or bool(_OTHER_PICTURE.match(data))


def embedded_card(data: bytes, source: str, limit: int) -> bytes:
    """The card's JSON. A compressed one is unpacked only to a little past `limit` bytes."""
    if not data.startswith(_PNG[:4]):
        raise DuetError(
            f"{source} is a picture with no character card in it that Duet can read. "
            "Export the card as PNG or JSON."
        )
    from PIL import Image, ImageFile, PngImagePlugin

    # A card is wanted even from a picture that is itself damaged.
    ImageFile.LOAD_TRUNCATED_IMAGES = True
    PngImagePlugin.MAX_TEXT_CHUNK = limit * 2
    try:
        texts = getattr(Image.open(io.BytesIO(data)), "text", {})
        found = {keyword.strip().lower(): text for keyword, text in texts.items()}
        text = next((found[keyword] for keyword in _KEYWORDS if keyword in found), None)
        if text is None and b"IEND" in data:
            raise DuetError(
                f"{source} is a picture with no character card in it. Editors and chat apps strip "
                "the card from a picture: download the original, or export the card as JSON."
            )
        if text:
            raw: bytes = text.encode(
                "utf-8" if isinstance(text, PngImagePlugin.iTXt) else "latin-1"
            )
            # Some tools skip the base64.
            return raw if raw.lstrip().startswith(b"{") else base64.b64decode(raw + b"==", b"-_")
    except (ValueError, OSError, SyntaxError, Image.DecompressionBombError):
        pass
    raise DuetError(
        f"{source} is cut short or damaged, or its card is larger than {limit >> 20} MB. "
        "Download or export the card again."
    )
