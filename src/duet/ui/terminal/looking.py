"""Commands that only show something."""

from duet.core.text import listed
from duet.ui import controls
from duet.ui.rulebook import rules_text
from duet.ui.terminal import boards
from duet.ui.terminal.desk import Desk
from duet.ui.terminal.questions import seat_name


def players(desk: Desk) -> None:
    table, seats = desk.table, dict[str, list[str]]()
    for seat in table.story.header.seats:
        seats.setdefault(table.who_plays(seat), []).append(seat_name(table, seat))
    for who, names in seats.items():
        desk.paper.say(f"{listed(names)}: {who}", rest="  ")
    if not table.models:
        desk.paper.say("No model is playing, so every passage is yours to write or skip.")


def rules(desk: Desk, _: str) -> None:
    text = rules_text(desk.table.story.game, desk.paper.width)
    desk.paper.write(f"{desk.paper.paint(text)}\n")


def board(desk: Desk, _: str) -> None:
    story = desk.table.story
    boards.draw(desk.paper, story.game.board(story.head.state))


def why(desk: Desk, _: str) -> None:
    beats, lessons = controls.why(desk.table)
    for beat in beats:
        desk.screen.show(beat)
    desk.screen.teach(lessons)


def recap(desk: Desk, _: str) -> None:
    desk.paper.say(desk.table.story.header.setting.premise)
    story_so_far(desk)


def story_so_far(desk: Desk) -> None:
    told = controls.recap(desk.table)
    if not (told.summary or told.latest):
        return
    desk.paper.gap()
    boards.heading(desk.paper, "The story so far")
    desk.paper.say(told.summary, first="  ")
    for beat in told.latest:
        desk.screen.show(beat)


def ideas(desk: Desk, _: str) -> None:
    source, found = controls.ideas(desk.table)
    desk.paper.say(f"{source}:", "dim")
    for idea in found:
        desk.paper.say(idea, first="  • ")


def cost(desk: Desk, _: str) -> None:
    desk.paper.say(f"This story so far: {controls.cost(desk.table)}.")
