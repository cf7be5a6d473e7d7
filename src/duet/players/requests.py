"""The request for each kind of call."""

from dataclasses import dataclass
from typing import Any

from duet.core.ask import Ask
from duet.core.text import is_english
from duet.llm import grammar
from duet.llm.templates import Prompt
from duet.llm.types import Message, Request
from duet.players.conversation import SAID, Conversation, Thread
from duet.players.forms import Form, form_for

STORY_SLOT, SIDE_SLOT = 0, 1


@dataclass(frozen=True, slots=True)
class Place:
    """Where in a story a call is made."""

    thread: Thread
    depth: int
    state: Any


def for_passage(talk: Conversation, at: Place, ask: Ask, hint: str = "") -> Request:
    assert ask.passage is not None
    prompt = talk.instruction(at.thread, ask, at.depth)
    text = prompt.text
    if hint:
        text += "\n" + talk.render("common/retell", hint=hint).text
    words = prompt.settings.get("words", at.thread.length)
    return Request(
        talk.asking(at.thread, text, at.depth, at.state).messages,
        max_tokens=min(100 + 3 * int(words), talk.room() // 5),
        temperature=prompt.settings.get("temperature", 0.8),
        grammar=_prose_grammar(talk, prompt),
        voice=ask.passage.voice,
        leave_alone=ask.passage.leave_alone,
    )


def for_fields(talk: Conversation, at: Place, ask: Ask) -> tuple[Request, Form]:
    words_only = talk.story.header.scripted
    latest = at.thread.latest
    prompt = talk.instruction(at.thread, ask, at.depth, latest=latest, words_only=words_only)
    form = form_for(ask, prompt, talk.model.guided, words_only)
    # A call that needs no history has a cache of its own, so as not to evict the story's.
    apart = prompt.settings.get("apart")
    messages = (
        _by_example(apart, prompt, latest)
        if apart
        else talk.asking(at.thread, prompt.text, at.depth, at.state).messages
    )
    request = Request(
        messages,
        max_tokens=min(form.max_tokens, talk.room() // 4),
        temperature=0.0 if ask.needs == "judgement" else prompt.settings.get("temperature", 0.8),
        schema=form.schema,
        grammar=form.grammar,
        slot=SIDE_SLOT if apart else STORY_SLOT,
    )
    return request, form


def for_aside(talk: Conversation, at: Place, name: str, /, **variables: Any) -> Request:
    """A summary, ideas or an answer out of character. None of them stays in the history."""
    prompt = talk.render(f"common/{name}", **variables)
    labels = prompt.settings.get("blanks") if talk.model.guided else None
    return Request(
        talk.asking(at.thread, prompt.text, at.depth).messages,
        max_tokens=min(2 * int(prompt.settings.get("words", 80)), talk.room() // 6),
        temperature=prompt.settings.get("temperature", 0.7),
        grammar=grammar.blanks(labels, 16) if labels else _prose_grammar(talk, prompt),
    )


def _by_example(system: str, prompt: Prompt, latest: str) -> tuple[Message, ...]:
    messages = [Message("system", system.strip())]
    for question, answer in prompt.settings.get("examples", {}).items():
        messages += Message("user", question), Message("assistant", answer)
    return (*messages, Message("user", prompt.text.replace(SAID, latest)))


def _prose_grammar(talk: Conversation, prompt: Prompt) -> str | None:
    shape = prompt.settings.get("shape")
    if talk.model.guided and is_english(talk.story.header.language) and shape:
        return grammar.prose(shape)
    return None
