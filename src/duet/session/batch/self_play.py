"""One session of a batch: take it up where it stands, play it out, and write it."""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any

from duet import export
from duet.core.errors import DuetError, IllegalAnswer
from duet.core.text import listed
from duet.export import index
from duet.home.files import Receipt
from duet.llm.types import Model, Usage
from duet.session.batch.dry_run import Rehearsed
from duet.session.models import spent_on
from duet.story.loop import Player, advance
from duet.story.records import Header, Models
from duet.story.story import Node, Story

MOST_STEPS = 1500
"""Without `--turns`, the players agree to end a session that gets this far."""
STEPS_A_TURN = 25
STEPS_TO_END = 200


@dataclass(frozen=True, slots=True)
class Batch:
    """What the sessions have in common."""

    folder: Path
    models: Mapping[str, Model]
    style: str = "full"
    format: str = "md"
    jobs: int = 1
    processes: bool = False
    """Only a batch with no model can use them."""
    force: bool = False
    keep_out: tuple[str, ...] = ()
    replies: bool = True

    def log_of(self, header: Header) -> Path:
        return self.folder / f"{header.game}-{header.seed}.jsonl"


@dataclass(frozen=True, slots=True)
class Written:
    row: index.Row
    spent: Usage
    """In every run so far."""
    played: bool
    """False if an earlier run had finished it."""


def run(batch: Batch, header: Header, seat: Callable[[Story], Player], cancel: Event) -> Written:
    """`seat` makes the player of every seat, if there is anything left to play."""
    log = batch.log_of(header)
    transcript = log.with_suffix(f".{batch.format}")
    story = Story.read(log) if log.exists() else None
    old, new = _options(story.header if story else header), _options(header)
    if differences := [name for name in new if old[name] != new[name]]:
        raise DuetError(
            f"{log} was made with other options ({listed(differences)}), and was left alone. "
            "Give another --out or --seed, or the options that made it."
        )
    played = story is None or not story.finished
    if story is None or not story.finished:
        if not batch.force and not Receipt(transcript).is_ours():  # Before anything is paid for.
            raise export.NotOurs(transcript)
        with Story.open(log) if story else Story.create(log, header) as story:
            if story.notes.models != header.models:
                story.note(Models(models=header.models))
            _play(story, seat(story), cancel)
    export.write(transcript, export.render(story, batch.style, batch.format), batch.force)
    return written(story, transcript.name, played)


def written(story: Story, file: str, played: bool = False) -> Written:
    return Written(index.row(story, file), spent_on(story), played)


def _play(story: Story, player: Player, cancel: Event) -> None:
    turns = story.header.turns
    if story.header.scripted:
        player = Rehearsed(story.game, story.header.setup(), player)
    cap = STEPS_TO_END + turns * STEPS_A_TURN if turns else MOST_STEPS

    def keep_to_cap(_: Node) -> None:
        if len(story.branch) > cap + STEPS_TO_END and not story.finished:
            raise DuetError(f"It did not end within {cap + STEPS_TO_END} steps. Try another seed.")
        if len(story.branch) >= cap and all(n.step.answer is not None for n in story.branch[cap:]):
            with contextlib.suppress(IllegalAnswer):  # It is already ending.
                story.play(None, "bot")

    keep_to_cap(story.head)
    advance(story, (), player, keep_to_cap, cancel)


def _options(header: Header) -> dict[str, Any]:
    """A server's address is left out: the same model may come back on another port."""
    return {
        "game": (header.game, header.rules),
        "seed": header.seed,
        "model": {seat: model.name for seat, model in header.models.items()},
        "turns": header.turns,
        "options": header.options,
        "scenario": header.scenario,
        "seats": (header.seats, header.typed_dice),
        "language": header.language,
        "teaching style": header.scripted,
    }
