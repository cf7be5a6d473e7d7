"""Counts tokens with a model's own byte-pair merges, without loading the model."""

import itertools
import mmap
import re
import struct
from functools import lru_cache
from pathlib import Path

_WORD = re.compile(
    r"'(?:[stmd]|re|ve|ll)| ?[^\W\d_]+|\d| ?(?:[^\s\w]|_)+|\s+(?=\d)|\s+(?!\S)|\s+",
)
# GPT-2's alphabet: a visible letter stands for each byte.
_VISIBLE = {*range(33, 127), *range(161, 173), *range(174, 256)}
_STAND_INS = {byte: 256 + n for n, byte in enumerate(sorted(set(range(256)) - _VISIBLE))}
_MERGES_KEY = b"tokenizer.ggml.merges"


class Tokenizer:
    def __init__(self, model: Path) -> None:
        """Raises OSError or ValueError if the GGUF file has no merges to read."""
        self._ranks = {merge: rank for rank, merge in enumerate(_merges(model))}
        self.count = lru_cache(maxsize=4096)(self._count)
        self._in_word = lru_cache(maxsize=16_384)(self._merge)

    def first_token(self, word: str) -> str:
        """The letters of a word's first token, after a space. Empty if they are not plain."""
        letters = self._in_word(f" {word}")[0][1:]
        return letters if letters.isascii() else ""

    def _count(self, text: str) -> int:
        return sum(len(self._in_word(word)) for word in _WORD.findall(text))

    def _merge(self, word: str) -> list[str]:
        parts = list(word.encode("utf-8", "replace").decode("latin-1").translate(_STAND_INS))
        if len(parts) > 200:  # Not worth the time; no word has more tokens than bytes.
            return parts
        never = len(self._ranks)
        while len(parts) > 1:
            pairs = enumerate(itertools.pairwise(parts))
            rank, at = min((self._ranks.get(f"{a} {b}", never), at) for at, (a, b) in pairs)
            if rank == never:
                break
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
        return parts


def _merges(model: Path) -> list[str]:
    # The `gguf` package takes seconds to read a header, and imports numpy.
    with model.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        key = data.find(_MERGES_KEY, 0, 32_000_000)
        if key < 0:
            raise ValueError("no merges")
        data.seek(key + len(_MERGES_KEY))
        try:
            _array, _of_strings, count = struct.unpack("<IIQ", data.read(16))
            return [data.read(*struct.unpack("<Q", data.read(8))).decode() for _ in range(count)]
        except (struct.error, OverflowError) as error:
            raise ValueError("damaged merges") from error
