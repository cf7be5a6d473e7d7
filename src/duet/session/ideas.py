"""Three things to try, out of a model's reply or from the scenario."""

import re
from collections.abc import Sequence

from duet.core import quotations
from duet.core.dice import shuffled
from duet.core.text import one_line
from duet.story.story import Story

HOW_MANY = 3
_NUMBER = r"(?:(?:idea|option) )?\(?\d{1,2}[.):、](?!\d)"
_NUMBERED = re.compile(rf"[#*_ ]*{_NUMBER}\s*", re.IGNORECASE)
_BULLET = re.compile(r"\s*[-*•–]\s+")
_IN_ONE_LINE = re.compile(r"(?<=\s)(?=[123][.)] )")


def in_reply(reply: str) -> list[str]:
    """The entries of its list, without what is said before, between or after them."""
    lines = [line for line in reply.split("\n") if line.strip()]
    if len(lines) == 1 and len(parts := _IN_ONE_LINE.split(lines[0])) >= HOW_MANY:
        lines = parts
    mark = _NUMBERED if any(map(_NUMBERED.match, lines)) else _BULLET
    starts = [at for at, line in enumerate(lines) if mark.match(line)]
    if not starts:  # Bare lines are a list only if there are just so many. Otherwise it is prose.
        bare = [_plain(line) for line in lines if not line.rstrip("* ").endswith(":")]
        return bare if len(bare) == HOW_MANY and all(len(line) < 160 for line in bare) else []
    found = []
    for at in starts[:HOW_MANY]:
        line, below = mark.sub("", lines[at], 1), "".join(lines[at + 1 : at + 2])
        is_heading = not _plain(line) or line.rstrip().endswith(("**", ":"))
        if below and at + 1 not in starts and (is_heading or below[0].isspace()):
            lead = _plain(line).rstrip(":.")
            line = f"{lead}: {_BULLET.sub('', below, 1)}" if lead else below
        found.append(_plain(line))
    return list(dict.fromkeys(filter(None, found)))


def drawn(story: Story, pool: Sequence[str]) -> list[str]:
    return shuffled(pool, story.header.seed, "idea", len(story.steps))[:HOW_MANY]


def _plain(line: str) -> str:
    return quotations.closed(one_line(line.replace("**", "").replace("__", "")))
