"""The words that a player has marked as outside the story. Nothing is guessed from wording."""

import re

_MARKED = re.compile(
    r" ?(?<!\w)(?:\(\(([^()]+)\)\)(?!\w)|\(OOC\b:?([^()]+)\)|\[OOC\b:?([^\[\]]+)\])|^OOC ?:(.+)$",
    re.IGNORECASE | re.MULTILINE,
)


def split(passage: str) -> tuple[str, str]:
    """What belongs to the story, and what is in `((…))` or `(OOC: …)`, or follows `OOC:`."""
    remarks = ("".join(found).strip() for found in _MARKED.findall(passage))
    return _MARKED.sub("", passage).strip(), " ".join(remarks).strip()
