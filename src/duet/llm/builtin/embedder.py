"""An embedding model, run in a helper process of its own."""

import base64
import json
from collections.abc import Sequence
from contextlib import closing
from threading import Event
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from duet.core.errors import Cancelled
from duet.llm.builtin.catalogue import EmbedderEntry
from duet.llm.builtin.runtime import Runtime
from duet.llm.types import ModelError

if TYPE_CHECKING:
    from duet.llm.types import Vectors

_TEXTS_A_REQUEST = 16
"""Between requests a call can be cancelled, and another thread's can have its turn."""


class BuiltinEmbedder:
    def __init__(self, entry: EmbedderEntry) -> None:
        self._entry = entry
        self._runtime = Runtime(try_gpu=False)
        self._would_not_load = False

    @property
    def is_usable(self) -> bool:
        return self._entry.is_downloaded and not self._would_not_load

    def start(self) -> None:
        """Begin to load, without waiting."""
        self._runtime.start(self._entry.path, self._entry.longest_context, self._entry.tuning)

    def embed(self, texts: Sequence[str], cancel: Event) -> "Vectors":
        import numpy as np

        # No token is shorter than a byte, and the runtime adds two.
        room = self._entry.longest_context - 2
        clipped = [text.encode("utf-8", "replace")[:room].decode(errors="ignore") for text in texts]
        rows: list[bytes] = []
        for at in range(0, len(clipped), _TEXTS_A_REQUEST):
            rows += self._ask(clipped[at : at + _TEXTS_A_REQUEST], cancel)
        return np.frombuffer(bytearray().join(rows), np.float32).reshape(-1, self._entry.width)

    def close(self) -> None:
        self._runtime.close()

    def _ask(self, texts: list[str], cancel: Event) -> list[bytes]:
        from http.client import HTTPConnection, HTTPException

        if cancel.is_set():
            raise Cancelled
        body = json.dumps({"input": texts, "encoding_format": "base64"}).encode()
        headers = {"Authorization": f"Bearer {self._runtime.key}"}
        host = urlsplit(self._address(cancel)).netloc
        try:
            # Not `Transport`, whose client takes longer to import than this model does to load.
            with closing(HTTPConnection(host, timeout=60)) as connection:
                connection.request("POST", "/v1/embeddings", body, headers)
                rows = json.load(connection.getresponse())["data"]
        except (OSError, HTTPException, ValueError, KeyError):
            if cancel.is_set() or self._runtime.is_closed:
                raise Cancelled from None
            raise ModelError(f"{self._entry.title} did not answer. Try again.") from None
        return [base64.b64decode(row["embedding"]) for row in rows]

    def _address(self, cancel: Event) -> str:
        entry = self._entry
        try:
            return self._runtime.load(entry.path, entry.longest_context, entry.tuning, cancel)
        except ModelError:
            self._would_not_load = True
            raise
