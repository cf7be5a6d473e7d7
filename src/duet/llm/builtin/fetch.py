"""The helper process that downloads one source, and converts it if need be."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from duet.llm.builtin import child

_BESIDE_A_CHECKPOINT = ("config.json", "tokenizer.json", "tokenizer_config.json")


def fetch(orders: child.News, report: Callable[..., None] = child.report) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    fetched = 0.0

    class Progress(tqdm):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            nonlocal fetched
            fetched += n or 0
            report(fetched=fetched)

    folder, target = Path(orders["folder"]), Path(orders["target"])
    small_files = _BESIDE_A_CHECKPOINT if orders["quantisation"] else ()
    for name in (*small_files, *orders["files"]):
        hf_hub_download(
            orders["repository"],
            name,
            revision=orders["revision"],
            local_dir=folder,
            tqdm_class=Progress,
        )
    made = folder / orders["files"][0]
    if orders["quantisation"]:
        from duet.llm.builtin.convert import convert

        made = folder / "converted.gguf"
        convert(folder, made, orders["quantisation"], lambda share: report(converted=share))
    with made.open("r+b") as file:
        if file.read(4) != b"GGUF":
            raise ValueError("what was sent is not a model")
        os.fsync(file.fileno())
    made.replace(target)  # Only now does a file have the name that says it is whole.


if __name__ == "__main__":
    child.serve(fetch)
