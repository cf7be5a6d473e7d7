"""A character from an earlier story, with what they remember of it."""

from duet.core.errors import UsageError
from duet.core.scenario import Character
from duet.core.text import gist, shorten
from duet.story import reading
from duet.story.journal import journal_of
from duet.story.story import Story

MEMORY_LIMIT = 900


def returning_hero(story: Story) -> Character:
    cast = story.game.cast(story.head.state)
    if not cast:
        raise UsageError(f"{story.name} has no character yet. Choose a story that has begun.")
    hero, summary = cast[0], story.summary()
    texts = (reading.text_of(story, node) for node in reversed(story.passages))
    parts = (
        f"{hero.name} lived through “{story.title}”.",
        gist(story.header.scenario.premise, 160),
        *(fact.text for fact in story.facts()),
        *(
            entry.line
            for kind in ("price", "thread", "clue")
            for entry in [e for e in journal_of(story).entries if e.kind == kind][-2:]
        ),
        gist(summary.text, 250) if summary else "",
        gist(next(filter(None, texts), ""), 300),
        hero.past,
    )
    past = shorten(" ".join(filter(None, parts)), MEMORY_LIMIT)
    return hero.model_copy(update={"id": "returning", "past": past})
