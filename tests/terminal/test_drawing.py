import io
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from duet.ui.terminal.output import Output
from duet.ui.terminal.story_view import StoryView
from duet.ui.terminal.wrapping import Wrapper, wrapped

WORDS = st.sampled_from(
    ["pond ", "éte ", "שלום ", "池のほとりで、", "「静か」。", "🙂 ", "\n", "  "]
)


@given(st.lists(WORDS, max_size=40).map("".join), st.integers(1, 9), st.integers(20, 40))
def test_wrapping_fits_loses_nothing_and_ignores_chunks(text, size, width):
    wrapper = Wrapper(width, "  ")
    chunks = (text[at : at + size] for at in range(0, len(text), size))
    shown = "".join(map(wrapper.feed, chunks)) + wrapper.finish()
    assert shown == wrapped(text, width, "  ")
    assert "".join(shown.split()) == "".join(text.split())
    assert not re.search(r"^ *[、。」]", shown, re.MULTILINE)
    assert all(cell_len(line) <= width or not line[2:3].strip() for line in shown.split("\n"))


class Glass(io.StringIO):
    """As much of a terminal as Paper uses."""

    def isatty(self):
        return True

    def lines(self):
        rows, fresh = [""], False
        for piece in re.findall(r"\x1b\[\d*[AJK]|[\s\S]", self.getvalue()):
            if piece.startswith("\x1b") and piece.endswith("A"):
                del rows[max(1, len(rows) - int(piece[2:-1])) :]
            elif piece.startswith("\x1b"):
                rows[-1] = "" if fresh else rows[-1]
            elif piece == "\n":
                rows.append("")
            elif piece != "\r":
                if cell_len(rows[-1] + piece) > 30:
                    rows.append("")
                rows[-1] = piece if fresh else rows[-1] + piece
            fresh = piece == "\r" or (fresh and piece.startswith("\x1b"))
        return rows


@pytest.fixture
def glass(monkeypatch):
    def install():
        for name, value in {
            "COLUMNS": "30",
            "LINES": "12",
            "TERM": "xterm",
            "NO_COLOR": "1",
        }.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(sys, "stdin", Glass())
        monkeypatch.setattr(sys, "stdout", Glass())
        return sys.stdout, StoryView(Output())

    return install


@pytest.mark.parametrize("reply", ["Half a reply " * 6, "池" * 40, "x" * 70, "one\n\ntwo\n"])
def test_a_withdrawn_reply_is_erased_and_nothing_else_is(glass, reply):
    out, screen = glass()
    screen.output.say("Before.")
    screen.words(reply)
    screen.withdraw()
    screen.output.say("After.")
    assert out.lines() == ["Before.", "", "After.", ""]


def test_one_that_has_scrolled_out_of_reach_is_marked(glass):
    out, screen = glass()
    screen.words("A long reply goes on. " * 30)
    screen.withdraw()
    assert "  (That was not kept.)" in out.lines()
