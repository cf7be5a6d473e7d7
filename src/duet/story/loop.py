"""The one turn loop. It never waits for a person."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from threading import Event
from typing import Protocol

from duet.core.answer import Filled
from duet.core.ask import Ask, Text
from duet.core.dice import Roll
from duet.core.errors import Cancelled, DuetError, IllegalAnswer
from duet.core.game import Over
from duet.story.records import Chooser
from duet.story.story import Node, Story

OWN_DICE = "dice"
"""The kind of the Ask that takes a player's own dice."""


class Stale(DuetError):
    def __init__(self) -> None:
        super().__init__("The story has moved on since that question, so the answer was not used.")


class NeedsPerson(Exception):
    """An automatic seat cannot answer, and leaves the question to a person."""


@dataclass(frozen=True, slots=True)
class Played:
    answer: Filled
    by: Chooser
    model: str = ""


class Player(Protocol):
    """Answers the question at a story's head."""

    def answer(self, ask: Ask, chosen: Filled | None) -> Played | None:
        """None leaves it to a person. `chosen` has the fields, if one handed over the passage."""


def advance(
    story: Story,
    people: Collection[str],
    player: Player,
    played: Callable[[Node], None],
    cancel: Event,
) -> Ask | Over:
    """Play dice and automatic seats until one of `people` must answer, or the story is over."""
    while not isinstance(need := story.head.need, Over):
        if isinstance(need, Roll) and story.header.typed_dice and need.seat in people:
            return _ask_for_dice(need)
        if cancel.is_set():
            raise Cancelled
        if isinstance(need, Roll):
            played(story.play({"faces": need.faces(story.header.seed)}, "dice"))
        elif move := player.answer(need, None):
            played(story.play(move.answer, move.by, move.model))
        else:
            break
    return need


def submit(story: Story, head: int, answer: Filled, player: Player) -> Node:
    """Take a person's answer to the question that followed step `head`."""
    need = story.head.need
    if head != story.head.step.id:
        raise Stale
    if isinstance(need, Over):
        raise IllegalAnswer("The story is over.")
    if isinstance(need, Roll):
        typed = str(answer.get("faces", "")).strip()
        if " ".join(typed.casefold().strip(".!").split()) in ("", "roll", _ROLL_FOR_ME):
            return story.play({"faces": need.faces(story.header.seed)}, "dice")
        if not story.header.typed_dice:
            raise IllegalAnswer("In this story Duet rolls the dice.")
        words = re.findall(r"[^\s,;]+", typed)
        # Faces may be run together, unless a 10 among them could also be a 1 and a 0.
        if len(words) == 1 and len(typed) == need.count > 1 and "10" not in typed:
            words = list(typed)
        faces = [int(word) if word.isdecimal() and len(word) < 4 else None for word in words]
        # The ten on most ten-sided dice is printed as 0.
        faces = [10 if face == 0 and need.sides == 10 else face for face in faces]
        return story.play({"faces": faces}, "typed")
    answer = need.check({**need.by_hand(answer), "cued": False, "material": [], "prepared": ""})
    if answer.get("text") == "" and (move := player.answer(need, answer)):
        return story.play(move.answer, "human", move.model)
    return story.play(answer, "human")


_ROLL_FOR_ME = "roll for me"


def _ask_for_dice(roll: Roll) -> Ask:
    dice = (
        f"one {roll.sides}-sided die"
        if roll.count == 1
        else f"{roll.count} dice, each {roll.sides}-sided"
    )
    field = Text("faces", "What came up", _ROLL_FOR_ME)
    about = f", {roll.about}" if roll.about else ""
    return Ask(roll.seat, OWN_DICE, "", f"Roll {dice}{about}.", (field,))
