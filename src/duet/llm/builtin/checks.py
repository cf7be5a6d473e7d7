"""What the first use of a model's file showed on this computer. It is kept beside the models."""

import contextlib
import json
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from duet.home import paths
from duet.home.files import DiskError, write_whole


@dataclass(frozen=True, slots=True)
class Check:
    """Of a file that loads, writes and fills a form. One that does not is tried afresh."""

    writes: float
    """Words a second."""
    reads: float
    """Tokens a second."""
    judges: bool
    told: bool = False
    """The player has heard what it found."""


def kept(model: Path) -> Check | None:
    try:
        return Check(**json.loads(_record(model).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def keep(model: Path, check: Check) -> None:
    with contextlib.suppress(OSError, DiskError):  # It is then made again, next time.
        write_whole(_record(model), json.dumps(asdict(check)).encode())


def _record(model: Path) -> Path:
    """Other weights under the same name have a record of their own."""
    found = model.stat()
    identity = ascii((model.name, found.st_size, found.st_mtime_ns))
    return paths.models() / "checks" / f"{sha256(identity.encode()).hexdigest()[:24]}.json"
