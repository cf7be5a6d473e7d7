"""The head of a transcript: what was played, and who wrote it."""

import re
from dataclasses import dataclass
from pathlib import PureWindowsPath

from duet.core.text import listed, one_line
from duet.story.records import EVERY_SEAT
from duet.story.story import Story, ask_of

PERSON = "a person"
PREPARED = "the scenario's prepared text"
NOBODY = "dice and choices only, with no model"


@dataclass(frozen=True, slots=True)
class Front:
    title: str
    premise: str
    facts: tuple[tuple[str, str], ...]
    writers: dict[str, str]
    """By seat."""
    house_rules: tuple[str, ...]
    credit: str
    game: str
    seed: int
    models: tuple[str, ...]
    """Those that had a hand in it."""


def front(story: Story, style: str) -> Front:
    """In `full` it shows nothing that a step can change, as the live transcript only grows."""
    header, game = story.header, story.game
    writers = _seated(story) if style == "full" else _seated(story) | _seen(story)
    house_rules = game.house_rules(header.setup())
    options = [f"{key}={value}" for key, value in header.options.items()]
    seats: dict[str, list[str]] = {}
    for seat, writer in writers.items():
        seats.setdefault(writer, []).append(game.seat_name(seat))
    facts = (
        ("Game", game.title),
        ("Seed", str(header.seed) + (", with real dice typed in" if header.typed_dice else "")),
        ("Options", ", ".join(options + ([f"turns={header.turns}"] if header.turns else []))),
        ("House rules", ", ".join(house_rules) or "none"),
        *((listed(names), in_words(writer)) for writer, names in seats.items()),
        ("Choices", "made by the seeded bot" if header.scripted else ""),
        ("Language", header.language),
    )
    told = (story.notes.telling(node.step).model for node in story.passages)
    models = (model.name for model in story.notes.models.values()) if style == "full" else told
    return Front(
        one_line(story.title) or game.title,
        header.scenario.premise,
        tuple((label, one_line(value)) for label, value in facts if value),
        writers,
        house_rules,
        f"Played with Duet. {game.credit}",
        header.game,
        header.seed,
        tuple(dict.fromkeys(in_words(model_name(name)) for name in models if name)),
    )


def model_name(name: str) -> str:
    """A model's file is named without its folders, which may hold the user's own name."""
    return one_line(PureWindowsPath(name).name if name.lower().endswith(".gguf") else name)


def in_words(writer: str) -> str:
    """`local` means nothing to a friend who is sent the story."""
    return re.sub(r"(?<!\S)local(/\w+)?(?![^\s,])", r"Duet's built-in model (\g<0>)", writer)


def _seated(story: Story) -> dict[str, str]:
    writers = {}
    for seat, sitter in story.header.seats.items():
        model = story.notes.models.get(seat) or story.notes.models.get(EVERY_SEAT)
        writers[seat] = PERSON if sitter == "human" else model_name(model.name) if model else NOBODY
    return writers


def _seen(story: Story) -> dict[str, str]:
    """Who did write for each seat: a passage can be handed over, and the model changed."""
    seen: dict[str, dict[str, None]] = {}
    for node in story.passages:
        told = story.notes.telling(node.step)
        if told.prepared:
            seen.setdefault(ask_of(node).seat, {})[PREPARED] = None
        if told.text or told.more:
            names = seen.setdefault(ask_of(node).seat, {})
            names[model_name(told.model) or PERSON] = None
            if told.edited:
                names[PERSON] = None
    return {seat: listed(names) for seat, names in seen.items()}
