"""How much of a terminal's screen is story, over whole quests at 80 columns. No model plays.

python benchmarks/screen.py [--games N] [--show]

Blank lines count for neither side. Story is the passages, the player's among them, and the premise.
"""

import argparse
import io
import os
import random
import statistics
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

sys.path.remove(str(Path(__file__).parent))  # This folder has a `partner` too.

from duet import scenarios
from duet.core.ask import Ask
from duet.core.text import printable
from duet.session.models import ModelOptions
from duet.session.plan import Plan
from duet.story import reading
from duet.ui.terminal import launch, line_editor, play_loop
from duet.ui.terminal.wrapping import wrapped


class Screen(io.StringIO):
    def isatty(self):
        return True


def move(story, chance, talks):
    """One of the scenario's own examples: talk that is not yet used, or else a deed."""
    need, state = story.head.need, story.head.state
    if not (isinstance(need, Ask) and need.kind == "deed"):
        return ""
    said = {reading.text_of(story, node) for node in story.passages}
    talk = [each.to[0] for each in state.scene.replies if not each.after and each.to[0] not in said]
    moves = talk if talk and chance.random() < talks else story.game.ideas(state)
    return chance.choice(moves) if moves else ""


def play(name, seed, talks):
    screen, chance, loops = Screen(), random.Random(seed), []

    class Loop(play_loop.PlayLoop):
        def __init__(self, terminal):
            super().__init__(terminal)
            loops.append(terminal)

    class Player:
        def __init__(self, coloured):
            pass

        def read(self, arrow, prompt):
            return move(loops[0].session.story, chance, talks)

    with (
        redirect_stdout(screen),
        patch.object(sys, "stdin", Screen()),
        patch.object(launch, "PlayLoop", Loop),
        patch.object(launch, "echoing", lambda *_: io.StringIO()),
        patch.object(line_editor, "LineEditor", Player),
        patch("duet.ui.terminal.output.Output.status"),
    ):
        launch.begin(Plan("one-page", seed, scenario=name), ModelOptions("none"))
    story = loops[0].session.story
    assert story.finished
    told = [wrapped(beat.text, 79, "  ") for beat in reading.beats(story) if beat.byline]
    text = printable(screen.getvalue())
    return lines("".join(told) + wrapped(story.scenario.premise, 79)) / lines(text), text


def lines(text):
    return sum(1 for line in text.splitlines() if line.strip())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=5, help="of each quest, for each player")
    parser.add_argument("--show", action="store_true", help="print one game's screen")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(DUET_HOME=home, COLUMNS="80", TERM="xterm", NO_COLOR="1")
        if options.show:
            print(play("dragon", 1, 0.5)[1])
            return
        for player, talks in (("Talks half the time", 0.5), ("Only acts", 0)):
            games = range(1, options.games + 1)
            shares = [play(q, n, talks)[0] for q in scenarios.bundled("one-page") for n in games]
            low, median, high = min(shares), statistics.median(shares), max(shares)
            print(f"{player}: {median:.0%} story ({low:.0%} to {high:.0%}, {len(shares)} quests)")


if __name__ == "__main__":
    main()
