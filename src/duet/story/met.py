"""What a player has already met of a scenario, so that playing it again takes another road."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from hashlib import sha256

from duet.core.errors import DuetError
from duet.core.material import Line
from duet.games.registry import GAMES
from duet.story import library
from duet.story.records import Header
from duet.story.story import Story

_MOST_STORIES = 6
_SEEDS_TRIED = 40


def by_another_road(header: Header) -> Header:
    """With the lines that are known, and the seed near its own that picks least of what is."""
    stories = _played(header)
    if not stories:
        return header
    game, setup = GAMES[header.game], header.setup()
    drawn = Counter(name for each in stories for name in set(game.drawn(each.branch[0].state)))

    def known(seed: int) -> int:
        return sum(drawn[name] for name in game.drawn(game.start(replace(setup, seed=seed))))

    answers = (node.step.answer or {} for story in stories for node in story.branch)
    lines = {_digest(line) for answer in answers for line in answer.get("material", ())}
    seed = min(range(header.seed, header.seed + _SEEDS_TRIED), key=known)
    return header.model_copy(update={"seed": seed, "met": tuple(sorted(lines))})


def unmet_first(story: Story, lines: Sequence[Line]) -> Iterable[Line]:
    met = story.header.met
    return sorted(lines, key=lambda line: _digest(line.text) in met) if met else lines


def _played(header: Header) -> list[Story]:
    began = header.game, header.scenario.title
    same = [entry for entry in library.entries() if (entry.game, entry.scenario) == began]
    stories = []
    for entry in same[:_MOST_STORIES]:
        with contextlib.suppress(DuetError):
            stories.append(Story.read(entry.log))
    return [story for story in stories if story.passages]


def _digest(line: str) -> str:
    return sha256(line.encode(errors="replace")).hexdigest()[:8]
