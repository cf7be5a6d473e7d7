"""The nine Dream cards, and their odds."""

from collections.abc import Iterable
from typing import Literal

from duet.core.scenario import Name, Part, Phrase

NATURES = ("will", "hope", "fear")
TARGET = 6
Dream = Literal[
    "understanding", "impression", "heartache", "insight", "heart", "resolve", "shut-down", "soul",
    "action",
]  # fmt: skip


class DreamWords(Part):
    """A Dream's card. In the last three, ACTOR and OTHER stand for the two names."""

    noun, main = "Dream", "id"
    id: Dream
    title: Name = ""
    reach: Phrase = ""
    gained: Phrase = ""
    missed: Phrase = ""


# A narrator needs to be told what can be seen to happen, so each card has concrete words.
_CARDS = {
    "will": (
        DreamWords(
            id="understanding",
            title="Garner a deeper understanding",
            reach="find out what OTHER really thinks, by asking",
            gained="OTHER opens up and gives ACTOR an honest answer.",
            missed="OTHER dodges the question and changes the subject.",
        ),
        DreamWords(
            id="impression",
            title="Leave a lasting impression",
            reach="impress OTHER with something to remember",
            gained="OTHER is impressed, and will remember this.",
            missed="OTHER is not impressed, and turns to something else.",
        ),
        DreamWords(
            id="heartache",
            title="Suppress heartache",
            reach="act as if an old hurt does not matter",
            gained="OTHER believes that ACTOR is fine, and the mood lightens.",
            missed="OTHER can tell that ACTOR is upset, and says so.",
        ),
    ),
    "hope": (
        DreamWords(
            id="insight",
            title="Provide insight to others",
            reach="give OTHER a piece of honest advice",
            gained="OTHER sees the point, and agrees with ACTOR.",
            missed="OTHER does not see the point, and disagrees with ACTOR.",
        ),
        DreamWords(
            id="heart",
            title="Reveal your heart",
            reach="admit something true and private",
            gained="OTHER listens closely, and understands how ACTOR feels.",
            missed="OTHER is distracted, and misses what ACTOR meant.",
        ),
        DreamWords(
            id="resolve",
            title="Strengthen your resolve",
            reach="make a firm decision, out loud",
            gained="OTHER believes that ACTOR will really do it, and says so.",
            missed="OTHER doubts that ACTOR will really do it, and says so.",
        ),
    ),
    "fear": (
        DreamWords(
            id="shut-down",
            title="Shut down unwanted behaviour",
            reach="make OTHER stop doing something annoying",
            gained="OTHER stops, and says sorry.",
            missed="OTHER refuses to stop, and carries right on.",
        ),
        DreamWords(
            id="soul",
            title="Hide your soul",
            reach="keep a secret from OTHER, behind a joke or a fib",
            gained="OTHER suspects nothing, and lets the subject drop.",
            missed="OTHER is not fooled, and can tell that ACTOR is hiding something.",
        ),
        DreamWords(
            id="action",
            title="Encourage dramatic action",
            reach="dare OTHER to do something bold, right now",
            gained="OTHER says yes, and does it.",
            missed="OTHER says no, and stays put.",
        ),
    ),
}

NATURE_OF: dict[str, str] = {card.id: nature for nature, cards in _CARDS.items() for card in cards}
DREAMS = tuple(NATURE_OF)
CARD_NUMBERS = {dream: at for at, dream in enumerate((*DREAMS[3:], *DREAMS[:3]), 1)}
"""What a player types for each, wherever it lies. Hope's come first."""


def dream_words(reworded: Iterable[DreamWords]) -> dict[str, DreamWords]:
    """The cards. Whatever a scenario leaves empty keeps the game's own words."""
    words: dict[str, DreamWords] = {card.id: card for cards in _CARDS.values() for card in cards}
    for own in reworded:
        words[own.id] = words[own.id].but(**own.model_dump(exclude_defaults=True))
    return words


def roll_odds(number: int) -> int:
    """The chance in a hundred that the higher of two dice reaches the target."""
    return round(100 * (1 - ((TARGET - number - 1) / 6) ** 2))


def rescue_odds(number: int) -> int:
    return round(100 * (1 - (TARGET - number - 1) / 6))
