"""People met, clues found, promises made, and gear won and lost."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from duet.core.game import JournalEntry
from duet.story import reading
from duet.story.promises import promise_in
from duet.story.story import Node, Story, ask_of

SECTIONS = ("People", "Clues", "Promises", "Gear")
_READ: WeakKeyDictionary[Story, tuple[int, list[str]]] = WeakKeyDictionary()
"""Each passage's promise, as of a story's revision. Every call to a model needs the journal."""


def journal(story: Story, passages: int | None = None) -> dict[str, list[str]]:
    """The sections that have entries. What a veiled passage told is not among them.

    With `passages`, it is the journal as it stood before the passage of that number.
    """
    told = story.passages[:passages]
    state = story.head.state if len(told) == len(story.passages) else _before(story, len(told))
    entries = [
        entry
        for entry in (*story.game.journal(state), *_promises(story, len(told)))
        if entry.passage is None or not story.notes.veiled(told[entry.passage].step)
    ]
    found = {
        name: [e.text[:1].upper() + e.text[1:] for e in entries if e.section == name]
        for name in SECTIONS
    }
    return {name: texts for name, texts in found.items() if texts}


def _before(story: Story, passage: int) -> object:
    return story.branch[story.depth(story.passages[passage].step.parent) or 0].state


def _promises(story: Story, passages: int) -> Iterator[JournalEntry]:
    """They are read from the words as they stand, so that an edit or a veil reaches them."""
    revision, found = _READ.get(story, (-1, []))
    found = found if revision == story.revision else []
    found = [*found, *(_promise(story, node) for node in story.passages[len(found) :])]
    _READ[story] = story.revision, found
    return (JournalEntry("Promises", text) for text in dict.fromkeys(found[:passages]) if text)


def _promise(story: Story, node: Node) -> str:
    """A GM's passage is left out: it would not say who promised, and may repeat a player's."""
    ask = ask_of(node)
    words = "" if ask.seat == story.game.gm_seat else promise_in(reading.text_of(story, node))
    return f"{ask.passage.voice}: {words}" if words and ask.passage else ""
