"""The oracle and free dice. They come from the seed, and change no other die."""

import re
from collections.abc import Iterable

from duet.core.beat import Beat, Json
from duet.core.dice import draw
from duet.core.errors import IllegalAnswer
from duet.core.text import normal
from duet.story.records import FreeRoll
from duet.story.story import Node, Story

_ORACLE = ("No, and worse", "No", "No, but…", "Yes, but…", "Yes", "Yes, and more")
_ANSWERS = ("no, and", "no", "no, but", "yes, but", "yes", "yes, and")
_DICE = re.compile(r"([0-9]{0,4}) ?[dw] ?([0-9]{1,4}|%)(?: ?([+-] ?[0-9]{1,4}))?")
MOST_DICE, MOST_SIDES = 20, 1000
_ANSWERS_KEPT = 4


def oracle(story: Story, question: str) -> FreeRoll:
    return _roll(story, 1, 6).model_copy(update={"question": question})


def names_dice(typed: str) -> bool:
    return bool(_DICE.fullmatch(normal(typed)))


def dice(story: Story, typed: str) -> FreeRoll:
    found = _DICE.fullmatch(normal(typed))
    count, sides = (int(found[1] or 1), int(found[2].replace("%", "100"))) if found else (0, 0)
    if not (found and 1 <= count <= MOST_DICE and 2 <= sides <= MOST_SIDES):
        raise IllegalAnswer(
            f"Name the dice, as in 2d6, d20 or 3d8+1: "
            f"up to {MOST_DICE} dice, of 2 to {MOST_SIDES} sides."
        )
    plus = int((found[3] or "0").replace(" ", ""))
    return _roll(story, count, sides).model_copy(update={"plus": plus})


def faces(seed: int, depth: int, earlier: int, count: int, sides: int) -> tuple[int, ...]:
    """`earlier` counts the free rolls already made at that depth of the story."""
    return tuple(1 + draw(seed, "free", depth, earlier, die, below=sides) for die in range(count))


def beat(roll: FreeRoll) -> Beat:
    data: dict[str, Json] = {"dice": roll.faces, "sides": roll.sides}
    if roll.question:
        at = (roll.faces[0] - 1) % 6
        data |= {"question": roll.question, "answer": _ANSWERS[at]}
        return Beat(
            "oracle", data, f"The oracle, asked “{roll.question}”: {_ORACLE[at]}", faces=(at + 1,)
        )
    total, plus = sum(roll.faces) + roll.plus, f"{roll.plus:+}" if roll.plus else ""
    text = f"A free roll of {len(roll.faces)}d{roll.sides}{plus}: {', '.join(map(str, roll.faces))}"
    text += f", which makes {total}." if plus or roll.faces[1:] else "."
    return Beat("dice", data | {"total": total}, text)


def answers(story: Story, nodes: Iterable[Node]) -> list[str]:
    """The oracle's last few after these steps. It is not named, or a model would tell of it."""
    rolls = (roll for node in nodes for roll in story.notes.free_rolls.get(node.step.id, ()))
    asked = [roll for roll in rolls if roll.question][-_ANSWERS_KEPT:]
    return [f"{roll.question} {_ORACLE[(roll.faces[0] - 1) % 6]}" for roll in asked]


def _roll(story: Story, count: int, sides: int) -> FreeRoll:
    at, depth = story.head.step.id, len(story.branch) - 1
    earlier = len(story.notes.free_rolls.get(at, ()))
    return FreeRoll(
        at=at, sides=sides, faces=faces(story.header.seed, depth, earlier, count, sides)
    )
