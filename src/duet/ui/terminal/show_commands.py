"""Commands that only show something."""

from duet.core.text import listed
from duet.session import controls
from duet.session.rulebook import rules_text
from duet.ui.terminal import boards
from duet.ui.terminal.terminal import Terminal


def players(terminal: Terminal) -> None:
    session, seats = terminal.session, dict[str, list[str]]()
    for seat in session.story.header.seats:
        seats.setdefault(session.who_plays(seat), []).append(session.story.game.seat_name(seat))
    for who, names in seats.items():
        terminal.output.say(f"{listed(names)}: {who}", rest="  ")
    if session.story.header.seats.get(session.story.game.gm_seat or "") == "human":
        terminal.output.say("As the GM, you can change a scene at any pause: /gm shows how.")
    if session.solo:
        terminal.output.say(
            "No model is playing. /idea suggests a move, and /oracle says yes or no."
        )
    elif not session.models:
        terminal.output.say("No model is playing, so every passage is yours to write or skip.")


def rules(terminal: Terminal, _: str) -> None:
    text = rules_text(terminal.session.story.game, terminal.output.width)
    terminal.output.write(f"{terminal.output.paint(text)}\n")


def board(terminal: Terminal, _: str) -> None:
    story = terminal.session.story
    boards.draw(terminal.output, story.game.board(story.head.state))


def why(terminal: Terminal, _: str) -> None:
    beats, lessons = controls.why(terminal.session)
    for beat in beats:
        terminal.view.show(beat)
    terminal.view.teach(lessons)


def recap(terminal: Terminal, _: str) -> None:
    terminal.output.say(terminal.session.story.header.scenario.premise)
    story_so_far(terminal)


def story_so_far(terminal: Terminal) -> None:
    told = controls.recap(terminal.session)
    if not (told.summary or told.latest):
        return
    terminal.output.gap()
    boards.heading(terminal.output, "The story so far")
    terminal.output.say(told.summary, first="  ")
    for beat in told.latest:
        terminal.view.show(beat)


def ideas(terminal: Terminal, _: str) -> None:
    source, found = controls.ideas(terminal.session)
    terminal.output.say(f"{source}:", "dim")
    for idea in found:
        terminal.output.say(idea, first="  • ")


def cost(terminal: Terminal, _: str) -> None:
    terminal.output.say(f"This story so far: {controls.cost(terminal.session)}.")
