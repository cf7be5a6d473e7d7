"""Turns the text of a scenario file into a Setting."""

from functools import cache
from importlib import resources
from pathlib import PurePath
from typing import get_args

from duet.core.errors import UsageError
from duet.core.scenario import (
    Character,
    ComplicationKind,
    DreamWords,
    Lore,
    Obstacle,
    Scenario,
    Scene,
)
from duet.core.text import gist, one_line, shorten
from duet.games.one_page.party import MOST_GEAR
from duet.games.one_page.scenes import MOST_COMPLICATIONS
from duet.games.still_moment.dreams import DREAMS, dream_words
from duet.scenarios.people import MAX_NAME, character_id, stated_pronoun
from duet.scenarios.syntax import parse_toml
from duet.scenarios.table import Table

STILL_MOMENT, ONE_PAGE = GAMES = ("still-moment", "one-page")
FOLDER = resources.files("duet.scenarios") / "bundled"

MAX_TITLE = 100
MAX_PHRASE = 300
MAX_PASSAGE = 2000
MAX_LIST = 50
MAX_TABLES = 12


def parse(text: str, source_name: str, game_id: str | None = None) -> Scenario:
    """The setting in a scenario's text. With `game_id`, a file for another game is refused."""
    return parse_with_notes(text, source_name, game_id)[0]


def parse_with_notes(
    text: str, source_name: str, game_id: str | None = None
) -> tuple[Scenario, list[str]]:
    """The setting, and a sentence for each field that was not used."""
    top = Table(parse_toml(text, source_name), source_name)
    likely = ONE_PAGE if top.get("scenes", "scene") else game_id or STILL_MOMENT
    game = top.choice("game", among=GAMES, default=likely)
    if game_id and game != game_id:
        raise UsageError(f"{source_name} is a setting for {game}. Use it with `duet play {game}`.")
    shared = Scenario(
        game=game,
        title=top.line("title", most=MAX_TITLE) or shorten(PurePath(source_name).stem, MAX_TITLE),
        premise=top.line("premise", most=MAX_PASSAGE, needed="Two strangers miss the last train."),
        place=top.line("place", most=MAX_PHRASE),
        tone=top.line("tone", most=MAX_PHRASE),
        limits=top.lines("limits", most=MAX_PHRASE, count=MAX_LIST),
        characters=_characters(top),
        sparks=top.lines("sparks", most=MAX_PHRASE, count=MAX_LIST),
        lore=tuple(map(_lore, top.tables("lore", each="lore", count=200, main="text"))),
    )
    scenario = _still_moment(top, shared) if game == STILL_MOMENT else _one_page(top, shared)
    return scenario, top.unread()


def from_premise(game_id: str, premise: str) -> Scenario:
    """A quest for a premise that the player typed."""
    if game_id != ONE_PAGE:
        raise UsageError(
            f"A typed premise starts a {ONE_PAGE} quest. For {game_id}, which needs two "
            "characters, write a setting: `duet scenario new NAME` starts one."
        )
    premise = one_line(premise)
    if not 0 < len(premise) <= MAX_PASSAGE:
        raise UsageError(
            f"That premise has {len(premise):,} characters. "
            f"Say what the quest is about in 1 to {MAX_PASSAGE:,}."
        )
    title = gist(premise, 60).rstrip(".。") or premise[:60]
    return any_quest().model_copy(
        update={"title": title[0].upper() + title[1:], "premise": premise}
    )


@cache
def any_quest() -> Scenario:
    """Heroes, scenes and sparks that suit any premise."""
    return parse((FOLDER / "any-quest.toml").read_text("utf-8"), "any-quest.toml")


def _still_moment(top: Table, shared: Scenario) -> Scenario:
    if len(shared.characters) != 2:
        raise top.fault(
            f"{STILL_MOMENT} needs two characters, and this has {len(shared.characters)}. "
            f'Give exactly two [[characters]] blocks, or write game = "{ONE_PAGE}" at the top.'
        )
    tables = top.tables("dreams", "dream", each="Dream", count=len(DREAMS), main="id")
    dreams = tuple(map(_dream, tables))
    _distinct(top, [dream.id for dream in dreams], "Dreams", "Take one out.")
    last_day = top.line("last_day", most=MAX_TITLE) or shared.last_day
    scenario = shared.model_copy(update={"dreams": dreams, "last_day": last_day})
    titles = [words.title for words in dream_words(scenario).values()]
    _distinct(top, titles, "Dreams", "Give each its own title.")
    return scenario


def _one_page(top: Table, shared: Scenario) -> Scenario:
    tables = top.tables("scenes", "scene", each="scene", count=MAX_TABLES, main="title")
    return shared.model_copy(
        update={
            "scenes": tuple(map(_scene, tables)) or any_quest().scenes,
            "characters": shared.characters or any_quest().characters,
            "sparks": shared.sparks or any_quest().sparks,
        }
    )


def _characters(top: Table) -> tuple[Character, ...]:
    cast: list[Character] = []
    for table in top.tables(
        "characters", "character", each="character", count=MAX_TABLES, main="name"
    ):
        name = table.line("name", most=MAX_NAME, needed="Ada")
        pronoun = stated_pronoun(table.line("pronoun", "pronouns", most=MAX_NAME) or "they")
        if pronoun is None:
            raise table.fault("Duet does not know that `pronoun`. Make it he, she or they.")
        cast.append(
            Character(
                id=character_id(name, [other.id for other in cast]),
                name=name,
                pronoun=pronoun,
                about=table.line("about", "description", most=MAX_PASSAGE),
                voice=table.line("voice", most=MAX_PHRASE),
                wants=table.line("wants", most=MAX_PHRASE),
                gear=table.lines("gear", most=MAX_NAME, count=MOST_GEAR),
                topics=table.lines("topics", most=MAX_PHRASE, count=MAX_LIST),
            )
        )
    _distinct(top, [character.name for character in cast], "characters", "Rename one.")
    return tuple(cast)


def _dream(table: Table) -> DreamWords:
    """Whatever is left empty keeps the game's own words."""
    return DreamWords(
        id=table.choice("id", among=DREAMS, default=""),
        title=table.line("title", most=MAX_NAME),
        reach=table.line("reach", most=MAX_PHRASE),
        gained=table.line("gained", most=MAX_PHRASE),
        missed=table.line("missed", most=MAX_PHRASE),
    )


def _scene(table: Table) -> Scene:
    tables = table.tables(
        "complications", "complication", each="complication", count=MOST_COMPLICATIONS, main="name"
    )
    complications = tuple(map(_obstacle, tables))
    _distinct(table, [each.name for each in complications], "complications", "Rename one.")
    return Scene(
        title=table.line("title", most=MAX_TITLE, needed="The Locked Gate"),
        idea=table.line("idea", most=MAX_PASSAGE),
        goal=table.line("goal", most=MAX_TITLE),
        foe=table.line("foe", most=MAX_NAME),
        complications=complications,
        fixed=table.flag("fixed", default=True) and bool(complications),
    )


def _obstacle(table: Table) -> Obstacle:
    kinds = get_args(ComplicationKind)
    return Obstacle.model_validate(
        {
            "name": table.line("name", most=MAX_NAME, needed="locked gate"),
            "kind": table.choice("kind", "type", among=kinds, default="environmental"),
            "cost": table.whole("cost", among=range(1, 4), default=1),
        }
    )


def _lore(table: Table) -> Lore:
    return Lore(
        keys=table.lines("keys", most=MAX_NAME, count=MAX_LIST),
        text=table.line("text", most=MAX_PASSAGE, needed="The mill burned down last spring."),
        case_sensitive=table.flag("case_sensitive", default=False),
    )


def _distinct(table: Table, names: list[str], what: str, cure: str) -> None:
    keys = [name.casefold() for name in names]
    for index, key in enumerate(keys):
        if key in keys[:index]:
            raise table.fault(f'two {what} are called "{names[index]}". {cure}')
