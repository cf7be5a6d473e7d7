"""Reads a model as its maker publishes it: safetensors files, with JSON beside them."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float32]


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.config = self.json("config.json")

    def json(self, name: str) -> Any:
        return json.loads((self._folder / name).read_text(encoding="utf-8"))

    def tensors(self) -> Iterator[tuple[str, Weights, float]]:
        """Each tensor of weights, with its name and the share of the checkpoint read so far."""
        shards = sorted(self._folder.glob("*.safetensors"))
        total, read = sum(shard.stat().st_size for shard in shards), 0
        for shard in shards:
            with shard.open("rb") as file:
                (header_size,) = struct.unpack("<Q", file.read(8))
                for name, entry in json.loads(file.read(header_size)).items():
                    if name == "__metadata__" or entry["dtype"] == "I64":  # Not weights.
                        continue
                    begin, end = entry["data_offsets"]
                    file.seek(8 + header_size + begin)
                    weights = _widened(file.read(end - begin), entry["dtype"])
                    read += end - begin
                    yield name, weights.reshape(entry["shape"]), read / total


def _widened(content: bytes, kind: str) -> Weights:
    if kind == "BF16":  # The top half of a float32.
        bits = np.frombuffer(content, "<u2").astype(np.uint32)
        bits <<= 16
        return bits.view(np.float32)
    if kind == "F32":
        return np.frombuffer(content, np.float32)
    raise ValueError(f"its weights are in {kind}")
