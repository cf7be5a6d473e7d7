"""What is to be simulated: a scenario, its options, and a way of playing."""

from dataclasses import dataclass, replace
from typing import Any

from duet.core.errors import UsageError
from duet.core.game import Game, Setup
from duet.core.study import Style
from duet.core.text import counted, listed, one_line, shorten
from duet.games.registry import GAMES
from duet.session.plan import Plan, make_header, parse_options


@dataclass(frozen=True, slots=True)
class Variant:
    game_id: str
    setup: Setup
    play: str

    @property
    def game(self) -> Game[Any]:
        return GAMES[self.game_id]

    @property
    def style(self) -> Style[Any]:
        return self.game.study.styles[self.play]

    @property
    def players(self) -> int:
        return len(self.setup.seats) - bool(self.game.gm_seat)

    def in_words(self) -> str:
        setup, game = self.setup, self.game
        words = [one_line(setup.scenario.title), f"{self.play} play"]
        words += (f"{key}={value}" for key, value in setup.options.items())
        words += [counted(self.players, "player")] * (self.players > game.least_players)
        words += [f"at most {counted(setup.turns or 0, game.study.unit)}"] * bool(setup.turns)
        return ", ".join(words)


def variant(plan: Plan, play: str | None) -> Variant:
    header, _ = make_header(replace(plan, people=0, language=""), {})
    styles = GAMES[header.game].study.styles
    play = (play or next(iter(styles))).strip().lower().replace(" ", "-")
    if play not in styles:
        known = "".join(f"\n  {name}: {style.about}" for name, style in styles.items())
        raise UsageError(f"There is no style of play {shorten(play, 40)!r}. Choose one:{known}")
    return Variant(header.game, header.setup(), play)


def rival(first: Variant, plan: Plan, changes: list[str]) -> Variant:
    """The first variant, changed by what `--vs` says."""
    plan, play, game = replace(plan, game=first.game_id), first.play, first.game
    for change in changes:
        key, _, value = (part.strip() for part in change.partition("="))
        key = key.lower().removeprefix("--")
        if key == "scenario" and value:
            plan = replace(plan, scenario=value)
        elif key in ("play", "style") and value:
            play = value
        elif key == "turns":
            plan = replace(plan, turns=_number(key, value, 1))
        elif key == "companions":
            plan = replace(plan, companions=_number(key, value, 0))
        elif key in game.options:
            plan = replace(plan, options={**plan.options, **parse_options([change])})
        else:
            keys = listed(("scenario", "play", "turns", "companions", *game.options), "or")
            raise UsageError(f"--vs takes KEY=VALUE, not {shorten(change, 40)!r}. KEY is {keys}.")
    return variant(plan, play)


def _number(key: str, value: str, least: int) -> int:
    if not (value.isdecimal() and len(value) < 10 and int(value) >= least):
        raise UsageError(f"--vs {key}= takes a whole number, {least} or more.")
    return int(value)
