"""What a page may ask for, and the call on the Table or its controls that each one is."""

from typing import Any

from pydantic import BaseModel

from duet.core.errors import UsageError
from duet.core.text import shorten
from duet.ui import controls
from duet.ui.web.host import Chooser
from duet.ui.web.sitting import Sitting

_MAY_CALL_A_MODEL = ("answer", "retell", "veil", "aside", "ideas")


class Action(BaseModel):
    ticket: str
    do: str
    text: str = ""
    number: int = 0
    answer: dict[str, Any] = {}


def perform(sitting: Sitting, action: Action, choose: Chooser) -> None:
    table, text, number = sitting.table, action.text, action.number
    if action.do in _MAY_CALL_A_MODEL:
        sitting.check_agreed()
    match action.do:
        case "answer":
            table.submit(table.head, action.answer)
        case "end":
            table.end()
            table.screen.notice("Agreed. A turn that has begun is finished, then the story ends.")
        case "again":
            sitting.try_again()
        case "take-over":
            sitting.take_over()
        case "agree":
            sitting.agree()
        case "model" if text.strip():
            sitting.use_models(choose(text))
        case "model":
            raise UsageError("Name a model, such as local.")
        case "undo":
            table.screen.notice(controls.undo(table))
        case "redo":
            controls.redo(table)
        case "branch":
            controls.switch(table, number)
        case "retell":
            controls.retell(table, text)
        case "telling":
            controls.choose_telling(table, number)
        case "edit":
            controls.edit(table, text, number)
        case "veil":
            if controls.veil(table, text):
                sitting.stage.catch_up()  # The words go at once, not when the new ones are ready.
                controls.retell(table)
        case "keep-out" | "allow":
            controls.keep_out(table, text, allow=action.do == "allow")
        case "pin":
            controls.pin(table, text)
        case "unpin":
            controls.unpin(table, number)
        case "aside":
            controls.out_of_character(table, text)
        case "ideas":
            sitting.stage.show_ideas(*controls.ideas(table))
        case "summary":
            controls.correct_summary(table, text)
        case _:
            raise UsageError(f"There is no action {shorten(action.do, 40)!r}.")
