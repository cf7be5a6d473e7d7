"""Counting tokens without the model's tokenizer."""

import re
from functools import lru_cache

MESSAGE_OVERHEAD = 6
PROMPT_OVERHEAD = 32  # A template may add a system message of its own.

_PIECE = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}| (?![A-Za-z])|[!-@\[-`{-~\t\n]")


@lru_cache(maxsize=4096)
def estimate(text: str) -> int:
    """Errs high. A letter beyond ASCII counts one token for each of its bytes after the first."""
    return len(_PIECE.findall(text)) + len(text.encode("utf-8", "replace")) - len(text)
