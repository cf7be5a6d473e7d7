"""The extra complication that follows a scene that was lost or left."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from duet.games.one_page.scenario import Obstacle

_SETBACKS = {
    "lost": Obstacle(name="sting of defeat", kind="emotional"),
    "withdrew": Obstacle(name="long way round", kind="environmental"),
}


def setback_after(results: Sequence[str]) -> Obstacle | None:
    """Each one in a story has words of its own, for as long as there are any."""
    if not results or results[-1] not in _SETBACKS:
        return None
    unused = _words()[results[-1]][results.count(results[-1]) - 1 :]
    return Obstacle.model_validate(_SETBACKS[results[-1]].model_dump() | next(iter(unused), {}))


@cache
def _words() -> dict[str, list[dict[str, object]]]:
    return tomllib.loads(Path(__file__).with_name("setbacks.toml").read_text("utf-8"))
