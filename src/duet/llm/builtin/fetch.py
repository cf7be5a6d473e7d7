"""The helper process that downloads one source, and converts it if need be.

It does not use `hf_hub_download`, which begins again after a stop.
"""

import hashlib
import os
import re
import time
from collections.abc import Callable
from pathlib import Path

from duet.llm.builtin import child

_BESIDE_A_CHECKPOINT = ("config.json", "tokenizer.json", "tokenizer_config.json")
_TRIES_IN_VAIN = 3


class CutOff(Exception):
    """The connection was lost. What had arrived is kept."""


def fetch(orders: child.News, report: Callable[..., None] = child.report) -> None:
    from huggingface_hub import hf_hub_url

    folder, target = Path(orders["folder"]), Path(orders["target"])
    folder.mkdir(parents=True, exist_ok=True)
    small_files = _BESIDE_A_CHECKPOINT if orders["quantisation"] else ()
    for name in (*small_files, *orders["files"]):
        if not (folder / name).exists():
            url = hf_hub_url(orders["repository"], name, revision=orders["revision"])
            _download(url, folder / name, orders["sha256"])
    made = folder / orders["files"][0]
    if orders["quantisation"]:
        from duet.llm.builtin.convert import convert

        made = folder / "converted.gguf"
        convert(folder, made, orders["quantisation"], lambda share: report(converted=share))
    with made.open("r+b") as file:
        is_a_model = file.read(4) == b"GGUF"
        os.fsync(file.fileno())
    if not is_a_model:
        made.unlink()
        raise ValueError("what was sent is not a model")
    made.replace(target)  # Only now does a file have the name that says it is whole.


def _download(url: str, path: Path, checksum: str) -> None:
    """By hand, as the hub's own download begins again after a stop."""
    import httpx2
    from huggingface_hub import get_hf_file_metadata

    # The files are public, and a stored token that has expired would be refused.
    about = get_hf_file_metadata(url, token=False)
    version = re.sub(r"\W", "", about.etag or "")
    if checksum and version != checksum:
        raise ValueError("its file is not the one that Duet expects")
    part = path.with_name(f"{path.name}.{version[:16]}.part")
    for of_another_version in set(path.parent.glob(f"{path.name}.*.part")) - {part}:
        of_another_version.unlink()
    part.touch()
    in_vain = 0
    while (had := part.stat().st_size) < (about.size or 1):
        try:
            _append(url, part, had)
        except httpx2.TransportError:
            time.sleep(in_vain / 2)
        in_vain = 0 if part.stat().st_size > had else in_vain + 1
        if in_vain == _TRIES_IN_VAIN:
            raise CutOff
    with part.open("rb") as file:  # A large file's version is its checksum.
        is_sound = len(version) != 64 or hashlib.file_digest(file, "sha256").hexdigest() == version
    if not is_sound:
        part.unlink()
        raise CutOff("the file was damaged on its way")
    part.replace(path)


def _append(url: str, part: Path, had: int) -> None:
    from huggingface_hub import constants, get_session, hf_raise_for_status

    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={had}-"} if had else {})
    patience = constants.HF_HUB_DOWNLOAD_TIMEOUT
    with get_session().stream("GET", url, headers=headers, timeout=patience) as response:
        hf_raise_for_status(response)
        # A server that cannot go on sends it all.
        with part.open("ab" if response.status_code == 206 else "wb") as file:
            for data in response.iter_bytes():
                file.write(data)
                file.flush()


if __name__ == "__main__":
    child.serve(fetch)
