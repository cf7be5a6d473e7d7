"""How the telling of one passage is shared between the scenario and the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from duet.core.answer import Filled
from duet.core.ask import Ask
from duet.core.limits import touched
from duet.core.material import Line, Material
from duet.core.text import stems
from duet.llm.types import Abilities
from duet.partner import meaning, safety
from duet.story import met, reading
from duet.story.story import Node, Story, ask_of


@dataclass(frozen=True, slots=True)
class Shares:
    model_writes: bool = True
    prepared: str = ""
    """The scenario's words, to be shown as written after any of the model's."""
    lines: tuple[str, ...] = ()
    """The scenario's lines that are used up, whether shown or given to the model as notes."""
    secrets: tuple[str, ...] = ()
    told: tuple[str, ...] = ()
    """The ids among those lines."""

    @property
    def notes(self) -> tuple[str, ...]:
        return () if self.prepared else self.lines

    def answer(self, text: str) -> Filled:
        used = {"material": list(self.lines), "told": list(self.told)}
        return {"text": text, "cued": True, "prepared": self.prepared, **used}


def share(
    story: Story,
    ask: Ask,
    before: Sequence[Node],
    abilities: Abilities | None,
    hear: Callable[[str, str], meaning.Move],
    replies: bool = True,
    keep_out: Sequence[str] = (),
) -> Shares:
    """For an Ask that follows the steps in `before`. `replies` is the setting of that name."""
    material = ask.situation.material()
    capable = abilities is not None and abilities.long_instructions
    usable = _usable(story, before, keep_out)
    paragraphs = [
        [
            line
            for slot in slots
            for line in islice((x for x in met.unmet_first(story, slot) if usable(x.text)), 1)
        ]
        for slots in material.paragraphs
    ]
    shown = {"read": True, "after": not capable, "instead": not capable and replies, "notes": False}
    quoted = story.reads_out and shown[material.use]
    prefers = abilities is not None and abilities.prefers_prepared and story.reads_out
    if not (replies and (quoted or prefers)):
        material = replace(material, replies=tuple(r for r in material.replies if r.reveals))
    if reply := _reply(story, material, before, usable, hear):
        first = material.paragraphs[0][0] if paragraphs and material.paragraphs[0] else ()
        paragraphs[:1] = [[reply, *(x for each in paragraphs[:1] for x in each if x not in first)]]
        quoted = quoted or (replies and prefers)
    lines = tuple(line.text for paragraph in paragraphs for line in paragraph)
    told = tuple(line.id for paragraph in paragraphs for line in paragraph if line.id)
    secrets = tuple(filter(_usable(story, (), keep_out), material.secrets if capable else ()))
    if not (quoted and lines):
        return Shares(True, "", lines, secrets, told)
    prepared = "\n\n".join(filter(None, map(_run_on, paragraphs)))
    leads_in = (material.use == "after" and not reply) or material.parting
    unanswered = leads_in and awaits_an_answer(story, before)
    return Shares(material.bridged if capable else unanswered, prepared, lines, secrets, told)


def awaits_an_answer(story: Story, before: Sequence[Node]) -> bool:
    """Whether the latest passage is a person's own words."""
    node = next((node for node in reversed(before) if node.has_passage), None)
    told = story.notes.telling(node.step) if node and node.step.by == "human" else None
    return bool(told and told.text and not told.model)


def deflection(
    story: Story, ask: Ask, before: Sequence[Node], keep_out: Sequence[str]
) -> Shares | None:
    """A prepared change of subject: the one that has waited longest."""
    lines = ask.situation.material().deflections if story.reads_out else ()
    used = {line: at for at, node in enumerate(before) for line in _material_of(node)}
    usable = filter(_usable(story, (), keep_out), (each.text for each in lines))
    line = min(usable, key=lambda line: used.get(line, -1), default="")
    return Shares(False, line, (line,)) if line else None


def _run_on(lines: Sequence[Line]) -> str:
    """One paragraph, but for speech, which may be another speaker's."""
    text = ""
    for line in (each.text for each in lines):
        apart = text.endswith(('"', "”")) or line.startswith(('"', "“")) or len(text) > 240
        text += ("\n\n" if apart else " ") * bool(text) + line
    return text


def last_words(story: Story, before: Sequence[Node], kind: str = "") -> tuple[str, str]:
    """The latest passage, or the latest that answered a question of that kind, and its voice."""
    for node in reversed(before):
        if node.has_passage and kind in ("", ask_of(node).kind):
            passage = ask_of(node).passage
            return reading.text_of(story, node), passage.voice if passage else ""
    return "", ""


def _material_of(node: Node) -> Sequence[str]:
    return list((node.step.answer or {}).get("material", ()))


def _usable(story: Story, before: Sequence[Node], keep_out: Sequence[str]) -> Callable[[str], bool]:
    kept_out, rule = [*keep_out, *story.notes.limits], safety.rule_of(story)
    used = {"", *(line for node in before for line in _material_of(node))}
    used |= reading.withdrawn_lines(story)
    return lambda line: (
        line not in used
        and story.notes.veils.cover(line) == line
        and not touched(line, kept_out)
        and not (rule and rule.is_plainly_broken_by(line))
    )


def _reply(
    story: Story,
    material: Material,
    before: Sequence[Node],
    usable: Callable[[str], bool],
    hear: Callable[[str, str], meaning.Move],
) -> Line | None:
    words, writer = last_words(story, before, material.answers) if material.replies else ("", "")
    names = stems(" ".join(who.name for who in story.scenario.characters))
    # What the player has pinned is news to the scenario.
    if not words or any((stems(words) - names) & stems(fact.text) for fact in story.facts()):
        return None
    fitting = meaning.fitting(hear(words, writer), material.replies)
    return next((each.line for each in fitting if usable(each.text)), None)
