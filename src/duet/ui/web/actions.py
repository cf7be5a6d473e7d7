"""What a page may ask for, and the call on the Session or its controls that each one is."""

from functools import partial
from typing import Any

from pydantic import BaseModel

from duet.core.errors import IllegalAnswer, UsageError
from duet.core.text import shorten
from duet.session import calls, controls, journal, speaking
from duet.session.models import ModelOptions
from duet.session.setup import FOR_ONE_STORY
from duet.ui.web.sitting import Sitting


class Action(BaseModel):
    ticket: str
    do: str
    text: str = ""
    number: int = 0
    step: int | None = None
    """The passage that was clicked. Left out, it is the last."""
    kind: str = ""
    name: str = ""
    """With `kind`, an entry of the journal."""
    version: str = ""
    """Of the words that an edit began from."""
    answer: dict[str, Any] = {}


def perform(sitting: Sitting, action: Action, options: ModelOptions) -> None:
    session, text, number, step = sitting.session, action.text, action.number, action.step
    match action.do:
        case "answer":
            speaking.submit(session, session.head, action.answer)
        case "call":
            calls.change(session, action.answer)
        case "intervene":
            session.intervene(text, action.answer)
        case "oracle":
            controls.oracle(session, text)
        case "dice":
            controls.dice(session, text)
        case "end":
            session.end()
            if not session.story.head.beats:
                session.view.notice("Agreed. This turn is finished first, then the story ends.")
        case "again":
            sitting.try_again()
        case "take-over":
            sitting.take_over()
        case "agree":
            sitting.agree()
        case "retell-book":
            sitting.retell_as_a_book()
        case "next-model":
            sitting.take_the_offer(options)
        case "model":
            sitting.use_models(session.models_with(text, options))
            session.view.notice(FOR_ONE_STORY)
        case "undo":
            undone = controls.undo(session)
            session.view.notice(undone.message)
            sitting.view.give_back(undone.words)
        case "redo":
            controls.redo(session)
        case "branch":
            controls.switch(session, number)
        case "retell":
            controls.retell(session, text, step)
        case "more":
            controls.more(session)
        case "length":
            controls.length(session, text)
        case "telling":
            controls.choose_telling(session, number, step)
        case "edit":
            controls.edit(session, text, step or number, action.version)
        case "veil":
            step = controls.passage(session, step).step.id
            if controls.veil(session, text, step) and not sitting.unagreed():
                sitting.view.catch_up()  # The words go at once, not when the new ones are ready.
                sitting.attempt(partial(controls.retell, session, step=step))
        case "veil-read-out":
            controls.veil_read_out(session, step or 0, text)
        case "keep-out" | "allow":
            controls.keep_out(session, text, allow=action.do == "allow")
        case "pin":
            controls.pin(session, text)
        case "unpin":
            facts = [fact.text for fact in session.story.facts()]
            if text and text not in facts:
                raise IllegalAnswer("That fact is no longer pinned.")
            controls.unpin(session, facts.index(text) + 1 if text else number)
        case "write-up":
            journal.write_up(session)
        case "correct" | "strike":
            if action.do == "correct" and not text.strip():
                raise IllegalAnswer("That would leave the entry empty. Strike it out instead.")
            entry = journal.find(session, action.kind, action.name)
            journal.correct(session, entry, text if action.do == "correct" else "")
        case "aside":
            controls.out_of_character(session, text)
        case "ideas":
            sitting.view.show_ideas(*controls.ideas(session))
        case "summary":
            controls.correct_summary(session, text, action.version)
        case _:
            raise UsageError(f"There is no action {shorten(action.do, 40)!r}.")
