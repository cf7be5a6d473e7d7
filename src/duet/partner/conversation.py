"""A story as a model sees it: one conversation, which changes only at its end."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from duet.core import sentences
from duet.core.ask import Ask
from duet.core.dice import shuffled
from duet.core.scenario import Character
from duet.core.sequel import PREVIOUSLY
from duet.core.text import stems
from duet.llm.types import Message, Model
from duet.partner import lengths, prompt_files, safety, templates
from duet.partner.lore import Lorebook
from duet.partner.recall import Recall
from duet.partner.room import Room
from duet.partner.templates import Prompt
from duet.story import free_rolls, reading
from duet.story.records import Aside, Summary
from duet.story.story import Node, Story, ask_of

LONGEST_PROMPT = 16_000
"""In tokens. Past this, a summary serves as well as the words, and costs far less."""
SAID = "\ue001"
"""Marks where a template wants a person's passage."""
LEAD_IN = "lead-in"
"""The prompt, in a folder that has it, for an answer that the scenario's words will follow."""
_RECENT = 6
_RECENT_STEPS = 40


@dataclass(frozen=True, slots=True)
class History:
    """The conversation after some step."""

    messages: tuple[Message, ...]
    tokens: int
    news: tuple[str, ...] = ()
    """What has happened since the model last wrote."""
    said: str = ""
    """A person's passage, if it is the latest thing."""
    latest: str = ""
    """The last passage, as it was written."""
    heard: str = ""
    """The latest passages, in which facts may come up."""
    lately: str = ""
    """The model's last passage and all since, in which lore may come up."""
    lore: frozenset[str] = frozenset()
    length: int = 30
    """About how many words a person has been writing."""
    last: Mapping[str, str] = field(default_factory=dict)
    """The latest passage of each kind."""
    recent: tuple[tuple[str, str], ...] = ()
    """The last few passages, each with its voice."""


class Conversation:
    def __init__(self, story: Story, model: Model, keep_out: Sequence[str] = ()) -> None:
        self.story, self.model, self._keep_out = story, model, keep_out
        self.fit = Room(model, self.room, SAID)
        self._histories: list[History] = []
        self._lore = Lorebook(story.header.scenario.lore, story.header.seed, model, self.room)
        self.recall = Recall(story, self.keep_out)
        self._made_for: object = None
        self._recent: tuple[object, History] | None = None
        self._imagined_cast: tuple[Character, ...] = ()
        self.history_is_sent = not self.small
        """A small model's calls may all be made apart, and then there is nothing to fold."""

    def with_cast(self, cast: tuple[Character, ...]) -> "Conversation":
        """The conversation as it will be once these characters have joined."""
        if cast == self._cast():
            return self
        imagined = Conversation(self.story, self.model, self._keep_out)
        imagined._imagined_cast = cast
        return imagined

    def keep_out(self) -> list[str]:
        return [*self._keep_out, *self.story.notes.limits]

    @property
    def small(self) -> bool:
        return not self.model.abilities.long_instructions

    @property
    def size(self) -> str:
        """The folder of prompts that suits the model."""
        return "small" if self.small else "capable"

    def has_prompt(self, name: str) -> bool:
        return prompt_files.find(f"{self.story.game.id}/{name}", self.size) is not None

    def room(self) -> int:
        """Tokens for a prompt and its reply."""
        return min(self.model.context(), LONGEST_PROMPT)

    def summary_at(self, depth: int) -> tuple[Summary | None, int]:
        """The summary that a prompt at this depth starts from, and the depth that it covers."""
        for summary in reversed(self.story.notes.summaries):
            covered = self.story.depth(summary.through)
            if covered is not None and covered <= depth:
                return summary, covered
        return None, 0

    def histories(self, depth: int) -> list[History]:
        """The history at each step from the summary on. It stops early if it outgrows the room."""
        story, (summary, start) = self.story, self.summary_at(depth)
        opens_with = (story.title, story.scenario.premise, story.scenario.sequel, self._cast())
        made_for = (story.revision, summary, self.room(), self.small, opens_with)
        if made_for != self._made_for:
            self._histories, self._made_for = [self._opening(summary, start)], made_for
        histories = self._histories
        while start + len(histories) <= depth and histories[-1].tokens <= self.room():
            at = start + len(histories)
            histories.append(self.extend(histories[-1], story.branch[at], at))
        return histories[: depth - start + 1]

    def recent_history(self, depth: int) -> History:
        """Only the last steps, which is all that a call made apart needs."""
        story, start = self.story, max(depth - _RECENT_STEPS, 0)
        made_for = (story.revision, story.branch[depth], self._cast(), self.room(), self.small)
        if self._recent and self._recent[0] == made_for:
            return self._recent[1]
        history = History((), 0, last=self._last_of_each_kind(start))
        for at in range(start + 1, depth + 1):
            history = self.extend(history, story.branch[at], at)
        self._recent = made_for, history
        return history

    def extend(self, history: History, node: Node, depth: int) -> History:
        """The history after one more step, which may be an imagined one."""
        story = self.story
        text = self.fit.passage(reading.text_of(story, node)) if node.has_passage else ""
        told = story.notes.telling(node.step)
        if told.text and node.step.model:
            history = self._answered(history, node, self.fit.passage(told.text), depth - 1)
            history = self._with_news(
                history, self.fit.passage(told.whole.removeprefix(told.text).strip())
            )
        elif node.has_passage and (text or not node.step.model):
            length, history = history.length, self._told(history, node, text, depth - 1)
            history = history if told.text else replace(history, length=length)
        if passage := node.has_passage and ask_of(node).passage:
            recent = (*history.recent[-_RECENT:], (passage.voice, text)) if text else history.recent
            history = replace(
                history, last={**history.last, ask_of(node).kind: text}, recent=recent
            )
        for words in reading.read_out(story, node):
            history = replace(self._with_news(history, words), recent=(("", words),))
        return self.with_notes(history, [node])

    def with_notes(self, history: History, nodes: Sequence[Node]) -> History:
        """The history, with what was pinned or said out of character after these steps."""
        story, steps = self.story, [node.step.id for node in nodes]
        facts = [fact.text for fact in story.facts() if fact.at in steps]
        facts += free_rolls.answers(story, nodes)
        asides = list(self.asides_after(nodes).values())  # A fold cannot split one step's talk.
        if facts or asides:
            notes = self.render("common/notes", facts=facts, asides=asides, lore=[], asked=False)
            history = self._with_news(history, notes.text)
        return history

    def asides_after(self, nodes: Sequence[Node]) -> dict[Aside, str]:
        """The talk outside the story for which there is room, with the words that are sent."""
        said = [aside for n in nodes for aside in self.story.notes.asides.get(n.step.id, ())]
        return self.fit.asides(said, self._aside) if said else {}

    def instruction(self, history: History, ask: Ask, depth: int, **more: Any) -> Prompt:
        """The template for an Ask that follows `story.branch[depth]`."""
        recalls = ask.recalls if ask.recalls is not None else len(self.story.passages)
        length = lengths.of(self.story, history.length)
        variables = {
            **ask.situation.variables(),
            "ask": ask,
            "said": SAID if history.said else "",
            "heard": history.heard,
            "speaker": ask.situation.speaker(history.latest),
            "length": length.usual,
            "length_wanted": length.wanted,
            "span": length.span,
            "in_hand": False,
            "last": history.last,
            "recent": history.recent,
            # Only the call in hand has these, so no secret reaches a summary or an idea.
            **{"notes": (), "secrets": (), "journal": {}},
            **{"follows": "", "related": "", "remember": ""},
            "recalled": self.fit.passage(reading.recalled(self.story, recalls, 160)),
            **more,
        }
        if ask.kind == PREVIOUSLY:
            told = self.recall.last_evening(self.room())
            return self.render(f"common/{PREVIOUSLY}", last_evening=told, **variables)
        leads_in = variables["follows"] and self.has_prompt(LEAD_IN)
        return self.render(f"{self.story.game.id}/{LEAD_IN if leads_in else ask.kind}", **variables)

    def asking(self, history: History, instruction: str, depth: int) -> History:
        """The history with one more user turn, which holds the news and then `instruction`."""
        lore = self._lore.come_up(history, self.story.branch, depth, history.lore)
        reminder = ""
        if (facts := self._facts_that_come_up(history, depth)) or lore:
            asked = bool(self.answer_from_facts(history, depth))
            notes = self.render("common/notes", facts=facts, lore=lore, asides=[], asked=asked)
            reminder = notes.text
        said = "\n".join(filter(None, (history.said, reminder)))
        parts = (instruction.replace(SAID, said),) if SAID in instruction else (said, instruction)
        content = "\n\n".join(filter(None, (*history.news, *parts)))
        # What has happened begins this turn in every later request too, whatever is asked then.
        told = "\n\n".join(filter(None, (*history.news, history.said)))
        lasting = told if content.startswith(told) else "\n\n".join(history.news)
        messages = (*history.messages, Message("user", content, len(lasting)))
        tokens = history.tokens + self.fit.cost(instruction, reminder)
        return History(
            messages,
            tokens,
            lore=history.lore.union(lore),
            length=history.length,
            last=history.last,
            recent=history.recent,
        )

    def answer_from_facts(self, history: History, depth: int) -> tuple[str, ...]:
        """If a person has just asked about a pinned fact, the words that it adds to theirs."""
        questions = "".join(each for each in sentences.split(history.latest) if "?" in each)
        best = self._facts_that_come_up(replace(history, heard=questions), depth)[:1]
        known = stems(" ".join([questions, *(who.name for who in self._cast())]))
        words = re.findall(r"\w+", " ".join(best))
        return tuple(word for word in words if stems(word) - known)

    def standing(self) -> str:
        """What holds even where the story is not sent: limits, facts, remarks and lore."""
        always = self._standing_at(len(self.story.branch) - 1)
        return self.render("common/standing", summary="", **always).text

    def reminder(self, history: History, depth: int) -> str:
        """For a call made apart, the facts and the lore that the latest passages touch on."""
        answers = free_rolls.answers(self.story, self.story.branch[-_RECENT_STEPS:])
        facts = self._facts_that_come_up(history, depth)
        facts += (text for text in answers if stems(text) & stems(history.latest))
        lore = self._lore.come_up(history, self.story.branch, depth)
        asked = bool(self.answer_from_facts(history, depth))
        return self.render("common/notes", facts=facts, lore=lore, asides=[], asked=asked).text

    def recalled(self, words: str) -> str:
        """What earlier evenings have on the subject, for the call in hand alone."""
        lines = self.recall.come_up(words, self.room()) if self.story.header.follows else ()
        return self.render("common/recalled", lines=lines).text if lines else ""

    def render(self, name: str, /, **variables: Any) -> Prompt:
        story = self.story
        common = {
            "scenario": story.scenario,
            "cast": self._cast(),
            "language": story.header.language,
            "room": self.room(),
        }
        return templates.render(name, common | variables, self.size)

    def _opening(self, summary: Summary | None, depth: int) -> History:
        story, so_far = self.story, summary.text if summary else ""
        system = self.render(f"{story.game.id}/system", summary=so_far, **self._standing_at(depth))
        message = Message("system", system.text, len(system.text))
        return History(
            (message,), self.model.count((message,)), last=self._last_of_each_kind(depth)
        )

    def _last_of_each_kind(self, depth: int) -> dict[str, str]:
        earlier = (node for node in self.story.branch[: depth + 1] if node.has_passage)
        last = {ask_of(node).kind: node for node in earlier}
        return {
            kind: self.fit.passage(reading.text_of(self.story, node)) for kind, node in last.items()
        }

    def _standing_at(self, depth: int) -> dict[str, Any]:
        story, header = self.story, self.story.header
        self_play = "human" not in header.seats.values()
        return {
            "scenario": story.scenario.but(limits=safety.limits(story)),
            "facts": [fact.text for fact in story.facts() if (story.depth(fact.at) or 0) <= depth],
            "asides": list(self.asides_after(story.branch[: depth + 1]).values()),
            "lore": [*self._lore.standing(), *self._earlier()],
            "keep_out": self.keep_out(),
            "temperaments": lambda moods: shuffled(moods, header.seed, "mood") if self_play else [],
        }

    def _earlier(self) -> list[str]:
        if not self.story.header.follows:
            return []
        return [self.render("common/earlier", **self.recall.digest(self.room())).text]

    def _aside(self, aside: Aside) -> str:
        if not aside.reply:
            return aside.text
        return self.render("common/answered", text=aside.text, reply=aside.reply).text

    def _answered(self, history: History, node: Node, text: str, depth: int) -> History:
        prompt = self.instruction(history, ask_of(node), depth)
        if prompt.directions.role:
            # It was written without the story, which hears of it as of a person's passage.
            told = self._with_news(self._told(history, node, text, depth), "")
            return replace(told, heard=text, lately=text, length=history.length)
        history = self.asking(history, prompt.text, depth)
        *earlier, asked = history.messages
        asked = replace(asked, lasting=asked.lasting or len(asked.content))
        messages = (*earlier, asked, Message("assistant", text))
        tokens = history.tokens + self.fit.cost(text)
        return replace(
            history, messages=messages, tokens=tokens, heard=text, lately=text, latest=text
        )

    def _told(self, history: History, node: Node, text: str, depth: int) -> History:
        ask = ask_of(node)
        line = self.render(
            f"{self.story.game.id}/told", **ask.situation.variables(), ask=ask, text=text
        ).text
        words = max(len(text.split()), len(text) // 8)
        return replace(
            self._with_news(history, ""),
            said=line,
            tokens=history.tokens + self.fit.cost(line),
            latest=text,
            heard=text if not history.said else f"{history.heard[-400:]} {text}",
            lately=f"{history.lately[-4000:]}\n{text}",
            length=min(max((history.length + words) // 2, 20), 120) if text else history.length,
        )

    def _with_news(self, history: History, line: str) -> History:
        news = tuple(filter(None, (*history.news, history.said, line)))
        return replace(history, news=news, said="", tokens=history.tokens + self.fit.cost(line))

    def _facts_that_come_up(self, history: History, depth: int) -> list[str]:
        """A small model forgets what it read long ago, so a fact is said again when it matters."""
        story = self.story
        pinned = [fact.text for fact in story.facts() if (story.depth(fact.at) or 0) <= depth]
        if not pinned or not history.said:
            return []
        names = stems(" ".join(who.name for who in self._cast()))
        heard = stems(history.heard) - names
        shared = {text: len(heard & stems(text)) for text in pinned}
        return sorted(filter(shared.get, pinned), key=lambda text: -shared[text])[:2]

    def _cast(self) -> tuple[Character, ...]:
        return self._imagined_cast or self.story.game.cast(self.story.head.state)
