"""What `--debug` prints. Headers are left out, as they hold the key."""

import json
import sys
from collections.abc import Mapping
from typing import Any

from duet.core.text import printable
from duet.llm.endpoint import Endpoint


def sent(endpoint: Endpoint, body: Mapping[str, Any]) -> None:
    shown = json.dumps(body, indent=2, ensure_ascii=False)
    _print(endpoint, f">>> POST {endpoint.url}/chat/completions\n{shown}")


def received(endpoint: Endpoint, status: int | None, content: bytes) -> None:
    text = content.decode("utf-8", "backslashreplace").replace("\n\n", "\n").rstrip()
    _print(endpoint, f"<<< {status or 'no answer'}\n{text}")


def _print(endpoint: Endpoint, text: str) -> None:
    sys.stderr.write(f"\n{printable(endpoint.redact(text))}\n")
    sys.stderr.flush()
