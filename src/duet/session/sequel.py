"""The scenario and the past of a story that follows a finished one."""

from collections.abc import Iterator, Mapping

from duet.core import child_rule
from duet.core.errors import UsageError
from duet.core.limits import without
from duet.core.scenario import Character, Scenario, Sequel
from duet.core.sequel import WAYS
from duet.core.text import gist, listed, shorten
from duet.partner import safety
from duet.story import past
from duet.story.records import Past
from duet.story.story import Story

_SOMEONE = ""
"""Among the names of children: the rule held, even if none of them was met."""


def check_finished(story: Story) -> None:
    if not story.finished:
        raise UsageError(
            f"“{story.title}” has not ended yet, and a sequel follows a finished story.",
            how=f"Go on with it: duet resume {story.name} (/end brings it to its ending).",
        )


def following(story: Story, chosen: Scenario | None, typed: bool) -> tuple[Scenario, Past]:
    """`chosen` is a ready scenario or, if `typed`, the player's premise. Else ways are offered."""
    check_finished(story)
    old, rule = story.scenario, safety.rule_of(story)
    children = {_SOMEONE, *rule.in_the_cast, *rule.met, *story.notes.children} if rule else set()
    packed = past.packed(story, children)
    grown = story.game.grown([node.state for node in story.branch])
    # A guest is never taken for one of a scenario's own children, among whom romance is not barred.
    as_guests = bool(chosen and not typed) or bool(rule and rule.bars_romance)
    cast = [_returning(story, who, who.name in children, as_guests) for who, _ in grown]
    if chosen and not typed:
        scenario = child_rule.ready_for_guests(chosen).with_guests(cast[0], cast[1:], 1)
    else:
        title = shorten(packed.evenings[0].title, 80) + f", part {len(packed.evenings) + 1}"
        premise = chosen.premise if chosen else f"What came after “{story.title}”."
        scenario = old.from_premise(title, premise).with_returning(cast)
        scenario = scenario.but(tone=old.tone, lore=old.lore, place=old.place, limits=())
    sequel = Sequel(
        previously=_previously(story, packed),
        ways=() if chosen else tuple(dict.fromkeys(_ways(old, packed)))[:WAYS],
        returning=len(cast),
        skills=tuple(skill for _, skill in grown) if story.game.gm_seat else (),
        prices=tuple(e.name for each in packed.evenings for e in each.entries if e.kind == "price"),
    )
    limits = tuple(dict.fromkeys((*scenario.limits, *old.limits)))
    scenario = scenario.but(limits=limits, sequel=sequel)
    child_rule.check(scenario, "This sequel", children)
    kept = without(scenario, packed.limits) if packed.limits else scenario
    return kept.but(premise=scenario.premise if typed else kept.premise), packed


def options_for(story: Story, scenario: Scenario, options: Mapping[str, str]) -> dict[str, str]:
    """One that names a character goes on naming them, under the id that they have now."""
    pairs = zip(story.header.scenario.characters, scenario.characters, strict=False)
    ids = {old.id: new.id for old, new in pairs}
    return {name: ids.get(value, value) for name, value in options.items()}


def _returning(story: Story, who: Character, child: bool, as_guest: bool) -> Character:
    """Without what was prepared for them, which may hold secrets that they never told."""
    cover = story.notes.veils.cover
    plain = Character(**{name: getattr(who, name) for name in Character.model_fields})
    return plain.but(
        about=cover(who.about),
        wants=who.wants if who.guest == "card" else "",  # Any other's was for that story.
        topics=(),
        past=f"{who.name} lived through “{story.title}”.",
        child=child,
        guest=who.guest or ("own" if as_guest else ""),
    )


def _previously(story: Story, packed: Past) -> str:
    """For when no capable model writes one."""
    evening, premise = packed.evenings[-1], story.notes.veils.cover(story.scenario.premise)
    prices = [each.name for each in evening.entries if each.kind == "price"]
    parts = (
        gist(premise, 200),
        f"The price, for good: {listed(prices)}." * bool(prices),
        gist(evening.epilogue, 300),
    )
    return shorten(" ".join(parts), 700)


def _ways(old: Scenario, packed: Past) -> Iterator[str]:
    latest = packed.known[::-1]
    for thread in (each for each in latest if each.kind == "thread"):
        yield shorten(f"Unfinished business: {thread.name}. {thread.text}", 240)
    for person in [each for each in latest if each.kind == "person"][:2]:
        if person.name not in {who.name for who in old.characters}:
            yield f"Some time later, there is word from {person.name}."
    yield from old.ways_on
