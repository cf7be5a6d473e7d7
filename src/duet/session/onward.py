"""What a finished story leads on to, as both screens offer it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from duet.core.errors import UsageError
from duet.core.scenario import Scenario
from duet.llm.types import Model
from duet.session import shelf
from duet.session.plan import Plan, sequel_to
from duet.story import library
from duet.story.story import Story


@dataclass(frozen=True, slots=True)
class Offer:
    id: str
    title: str
    line: str
    plan: Plan


def offers(story: Story, models: Iterable[Model]) -> list[Offer]:
    """What will play best comes first. A sequel has nothing prepared, so it needs a large model."""
    capable = any(model.abilities.long_instructions for model in models)
    ready = list(_ready(story))
    if not _can_have_a_sequel(story):
        return ready
    line = "The same people, and a world that remembers."
    line = line if capable else f"{line} It is best with a large model."
    sequel = Offer("sequel", "A sequel", line, sequel_to(story))
    return [sequel, *ready[:1]] if capable else [*ready, sequel]


def plan_of(story: Story, offer: str) -> Plan:
    for each in offers(story, ()):
        if each.id == offer:
            return each.plan
    raise UsageError("That story is no longer on offer here. Choose one in the library.")


def _can_have_a_sequel(story: Story) -> bool:
    try:
        story.scenario.from_premise("", "")
    except UsageError:
        return False
    return True


def _ready(story: Story) -> Iterator[Offer]:
    began, covers = story.header.scenario, shelf.covers(library.entries())
    ours = next((c for c in covers if (c.game, c.title) == (began.game, began.title)), None)
    unplayed = [cover for cover in covers if not cover.played and cover is not ours]
    for new in sorted(unplayed, key=lambda cover: cover.game != began.game)[:1]:
        plan = Plan(game=new.game, scenario=new.name, language=story.header.language)
        yield Offer(f"new/{new.game}/{new.name}", new.title, new.line, plan)
    if not (began.prepare or began.sequel):
        same: Scenario | str = began
        if ours and not any(who.guest or who.past for who in began.characters):
            same = ours.name  # The log's copy may be an older one.
        plan = replace(sequel_to(story), follows=None, scenario=same)
        line = "Again, with the openings, scenes and secrets that you have not met."
        yield Offer("again", f"{began.title}, by another road", line, plan)
