"""What a page may ask for, and the call on the Session or its controls that each one is."""

from typing import Any

from pydantic import BaseModel

from duet.core.errors import UsageError
from duet.core.text import shorten
from duet.session import controls
from duet.session.models import ModelOptions
from duet.ui.web.story_worker import StoryWorker

_MAY_CALL_A_MODEL = ("answer", "retell", "veil", "aside", "ideas")


class Action(BaseModel):
    ticket: str
    do: str
    text: str = ""
    number: int = 0
    answer: dict[str, Any] = {}


def perform(worker: StoryWorker, action: Action, options: ModelOptions) -> None:
    session, text, number = worker.session, action.text, action.number
    if action.do in _MAY_CALL_A_MODEL:
        worker.check_agreed()
    match action.do:
        case "answer":
            session.submit(session.head, action.answer)
        case "intervene":
            session.intervene(text, action.answer)
        case "oracle":
            controls.oracle(session, text)
        case "dice":
            controls.dice(session, text)
        case "end":
            session.end()
            session.view.notice("Agreed. A turn that has begun is finished, then the story ends.")
        case "again":
            worker.try_again()
        case "take-over":
            worker.take_over()
        case "agree":
            worker.agree()
        case "model":
            worker.use_models(session.models_with(text, options))
        case "undo":
            session.view.notice(controls.undo(session))
        case "redo":
            controls.redo(session)
        case "branch":
            controls.switch(session, number)
        case "retell":
            controls.retell(session, text)
        case "telling":
            controls.choose_telling(session, number)
        case "edit":
            controls.edit(session, text, number)
        case "veil":
            if controls.veil(session, text):
                worker.view.catch_up()  # The words go at once, not when the new ones are ready.
                controls.retell(session)
        case "keep-out" | "allow":
            controls.keep_out(session, text, allow=action.do == "allow")
        case "pin":
            controls.pin(session, text)
        case "unpin":
            controls.unpin(session, number)
        case "aside":
            controls.out_of_character(session, text)
        case "ideas":
            worker.view.show_ideas(*controls.ideas(session))
        case "summary":
            controls.correct_summary(session, text)
        case _:
            raise UsageError(f"There is no action {shorten(action.do, 40)!r}.")
