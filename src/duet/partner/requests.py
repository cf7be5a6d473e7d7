"""The request for each kind of call."""

from dataclasses import dataclass, replace
from typing import Any

from duet.core import quotations, sentences
from duet.core.ask import Ask
from duet.core.text import is_english, shorten, stems
from duet.llm.types import Message, Request
from duet.partner import grammar, lengths, templates
from duet.partner.conversation import SAID, Conversation, History
from duet.partner.directions import Directions
from duet.partner.forms import Form, form_for
from duet.partner.noting import Noting
from duet.partner.sharing import Shares
from duet.partner.templates import Prompt
from duet.story import reading
from duet.story.journal import Journal, journal_of
from duet.story.story import Node, Story

STORY_SLOT, JUDGING_SLOT = range(2)
"""A call made apart from the story has a cache of its own, so as not to evict the story's."""
_FAITHFUL = 0.3
"""The temperature at which a small model is asked about a pinned fact, lest it invent another."""


@dataclass(frozen=True, slots=True)
class Place:
    """Where in a story a call is made."""

    history: History
    depth: int


def for_passage(
    conversation: Conversation, at: Place, ask: Ask, shares: Shares, hint: str = ""
) -> Request:
    assert ask.passage is not None
    live = _for_this_call(conversation, at, shares)
    prompt = conversation.instruction(at.history, ask, at.depth, **live)
    parts = [prompt.text]
    if not templates.uses(prompt, "notes"):
        parts.append(conversation.render("common/material", **live).text)
    if hint:
        parts.append(conversation.render("common/retell", hint=hint).text)
    length = lengths.of(conversation.story, at.history.length)
    text = "\n".join(filter(None, parts))
    prompt = replace(prompt, text=text, directions=length.fitted(prompt.directions))
    prompt = _recalling(conversation, prompt, _subject(conversation, at))
    messages, slot = _messages(conversation, at, ask, prompt)
    temperature = prompt.directions.temperature_or(0.8)
    answer = conversation.answer_from_facts(at.history, at.depth) if conversation.small else ()
    if answer:
        temperature = min(temperature, _FAITHFUL)
    return Request(
        messages,
        max_tokens=length.most_tokens(prompt.directions, conversation.small, conversation.room()),
        temperature=temperature,
        grammar=_prose_grammar(conversation, prompt),
        avoid=_words_to_avoid(conversation),
        favour=answer,
        slot=slot,
        speaker=ask.passage.voice,
        other_speakers=ask.passage.leave_alone,
        language=conversation.story.header.language,
    )


def for_fields(
    conversation: Conversation, at: Place, ask: Ask, notes: Noting | None = None
) -> tuple[Request, Form]:
    words_only = conversation.story.header.scripted
    latest, secrets = at.history.latest, ask.situation.material().secrets
    prompt = conversation.instruction(
        at.history,
        ask,
        at.depth,
        latest=latest,
        words_only=words_only,
        **_for_this_call(conversation, at, Shares(secrets=secrets)),
    )
    if notes:
        prompt = replace(prompt, text=f"{prompt.text}\n{notes.instruction(conversation)}")
        ask = replace(ask, fields=(*ask.fields, *notes.fields))
    if ask.needs == "invention" and not conversation.small:
        prompt = _recalling(conversation, prompt, _subject(conversation, at))
    form = form_for(ask, prompt, conversation.model.abilities.grammar, words_only)
    messages, slot = _messages(conversation, at, ask, prompt)
    request = Request(
        messages,
        max_tokens=min(form.max_tokens, conversation.room() // 3),
        temperature=0.0 if ask.needs == "judgement" else prompt.directions.temperature_or(0.8),
        schema=form.schema,
        grammar=form.grammar,
        avoid=_words_to_avoid(conversation),
        slot=slot,
    )
    return request, form


def for_notes(conversation: Conversation, at: Place, notes: Noting) -> tuple[Request, Form]:
    """A call for the journal alone. It is sent no secret."""
    prompt = Prompt(notes.instruction(conversation), Directions())
    form = form_for(Ask("", "", "", "", notes.fields), prompt, small=False, words_only=False)
    messages, slot = _messages(conversation, at, None, prompt)
    most = min(form.max_tokens, conversation.room() // 4)
    return Request(messages, max_tokens=most, temperature=0.0, schema=form.schema, slot=slot), form


def for_aside(conversation: Conversation, at: Place, name: str, /, **variables: Any) -> Request:
    """A summary, ideas or an answer out of character. None of them stays in the history."""
    live = _for_this_call(conversation, at, Shares())
    prompt = conversation.render(f"common/{name}", recent=at.history.recent, **live, **variables)
    if name == "ooc":
        prompt = _recalling(conversation, prompt, variables["text"])
    messages, slot = _messages(conversation, at, None, prompt)
    return Request(
        messages,
        slot=slot,
        max_tokens=min(2 * (prompt.directions.words or 80), conversation.room() // 6),
        temperature=prompt.directions.temperature_or(0.7),
        grammar=_prose_grammar(conversation, prompt),
        avoid=_words_to_avoid(conversation),
        must_end=name == "summary",
        as_itself=name in ("ooc", "idea"),
    )


def _for_this_call(conversation: Conversation, at: Place, shares: Shares) -> dict[str, object]:
    story = conversation.story
    told = [node for node in story.branch[: at.depth + 1] if node.has_passage]
    recent = [text for _, text in at.history.recent]  # Work ahead has some that are imagined.
    kept = journal_of(story, len(told))
    return {
        "in_hand": True,
        "notes": shares.notes,
        "follows": shares.prepared,
        "secrets": shares.secrets,
        "journal": kept.sections(),
        "present": kept.present,
        "reminders": kept.that_matter(" ".join(recent[-2:])),
        "related": _related(story, told, kept, at.history) if conversation.small else "",
        "remember": conversation.reminder(at.history, at.depth) if conversation.small else "",
    }


def _related(story: Story, told: list[Node], kept: Journal, history: History) -> str:
    """For a model that is not sent the story: the one fact or sentence that the player touches on.

    It may have to be read after Enter, so it is short.
    """
    heard = stems(history.latest) - stems(" ".join(who.name for who in story.scenario.characters))
    # The prompts have the last passage, and the player's last few.
    player = history.recent[-1][0] if history.recent else ""
    at_hand = [text for voice, text in history.recent if voice == player]
    at_hand += (text for _, text in history.recent[-2:])
    earlier = (reading.text_of(story, node) for node in told[-400:])
    near = (text for text in earlier if text not in at_hand and len(heard & stems(text)) > 1)
    shared: dict[str, float] = {
        each: len(heard & stems(each)) for text in near for each in sentences.split(text)
    }
    for entry in kept.entries:
        if entry.text and entry.kind != "person":
            shared[entry.line] = len(heard & stems(entry.line)) + 1.5 * bool(
                heard & stems(entry.name)
            )
    best = max((text for text in shared if shared[text] > 1), key=shared.__getitem__, default="")
    return quotations.closed(shorten(best.strip(), 200))


def _subject(conversation: Conversation, at: Place) -> str:
    """What is being answered: a move, or else the last passage, or else the premise."""
    history = at.history
    return history.latest or history.lately or conversation.story.scenario.premise


def _recalling(conversation: Conversation, prompt: Prompt, subject: str) -> Prompt:
    """It goes after a person's passage, which a cache can then keep."""
    if not (lines := conversation.recalled(subject)):
        return prompt
    if prompt.text.startswith(SAID) and not prompt.directions.role:
        return replace(prompt, text=prompt.text.replace(SAID, f"{SAID}\n{lines}", 1))
    return replace(prompt, text=f"{lines}\n{prompt.text}")


def _messages(
    conversation: Conversation, at: Place, ask: Ask | None, prompt: Prompt
) -> tuple[tuple[Message, ...], int]:
    """And the slot for them."""
    if not prompt.directions.role:
        asking = conversation.asking(at.history, prompt.text, at.depth)
        return _briefed(conversation, ask, asking.messages), STORY_SLOT
    text = prompt.text.replace(SAID, at.history.latest)
    if ask and ask.needs == "judgement":
        return _by_example(conversation, prompt, text), JUDGING_SLOT
    # What seldom changes goes before the examples, where it is read once. But examples in English
    # would outweigh a wish for another language, so that must come last.
    early, placed = conversation.standing(), templates.uses(prompt, "remember")
    late = "" if placed else conversation.reminder(at.history, at.depth)
    if not is_english(conversation.story.header.language):
        early, late = "", f"{early}\n{late}"
    messages = _by_example(conversation, prompt, f"{late}\n{text}".strip(), early)
    # A passage that is handed over is in another voice, and must not evict the partner's own.
    theirs = ask and conversation.story.header.seats.get(ask.seat) == "human"
    return messages, JUDGING_SLOT if theirs else prompt.directions.cache


def _briefed(
    conversation: Conversation, ask: Ask | None, messages: tuple[Message, ...]
) -> tuple[Message, ...]:
    """What a GM alone knows ends its system message, where a cache keeps it."""
    game = conversation.story.game
    if not (ask and ask.seat == game.gm_seat and conversation.has_prompt("briefing")):
        return messages
    system = f"{messages[0].content}\n\n{conversation.render(f'{game.id}/briefing').text}".rstrip()
    return (Message("system", system, len(system)), *messages[1:])


def _by_example(
    conversation: Conversation, prompt: Prompt, text: str, standing: str = ""
) -> tuple[Message, ...]:
    """Examples that do not fit are left out, as no fold could make room for them."""
    system = f"{prompt.directions.role.strip()}\n{standing}".strip()
    messages, last = [Message("system", system)], Message("user", text)
    for each in prompt.directions.examples:
        example = Message("user", each.given), Message("assistant", each.answer)
        if conversation.model.count([*messages, *example, last]) <= conversation.room() * 3 // 4:
            messages += example
    return (*messages, last)


def _words_to_avoid(conversation: Conversation) -> tuple[str, ...]:
    """A small model that is told to keep a subject out is the likelier to name it."""
    if not conversation.model.abilities.word_bias:
        return ()
    subjects = (subject.lower() for subject in conversation.keep_out() if subject.isalpha())
    return tuple(form for word in subjects for form in (word, word.removesuffix("s"), f"{word}s"))


def _prose_grammar(conversation: Conversation, prompt: Prompt) -> str | None:
    form = prompt.directions
    if not (
        conversation.model.abilities.grammar and is_english(conversation.story.header.language)
    ):
        return None
    if form.lines:
        return grammar.lines(form.lines)
    return grammar.passage(form.subject, form.sentences, form.speech) if form.sentences else None
