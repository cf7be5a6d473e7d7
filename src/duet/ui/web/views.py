"""The templates, with everything escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from duet.core.ask import UNKNOWN
from duet.core.text import gist, printable
from duet.export import emphasis, unavailable
from duet.games.registry import GAMES
from duet.session import calls, onward
from duet.story import reading
from duet.story.index import Entry
from duet.story.journal import latest_entries
from duet.ui.web.search import when


def from_games(file: str) -> Markup:
    """Every game's own file of that name, which gives its board its look."""
    paths = (game.folder / file for game in GAMES.values())
    return Markup("".join(path.read_text("utf-8") for path in paths if path.exists()))


def key_of(entry: Entry) -> str:
    """Stands for a story in a form. A name alone can pass to another."""
    return f"{entry.name}/{entry.identity}"


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=lambda value: printable(value) if type(value) is str else value,
)
_TEMPLATES.globals.update(
    paragraphs=emphasis.paragraphs,
    runs=emphasis.runs,
    unavailable_formats=unavailable,
    gist=gist,
    recalled=reading.recalled,
    told=reading.told,
    last_call=calls.last,
    partners_latest=reading.partners_latest,
    from_games=from_games,
    key_of=key_of,
    offers=onward.offers,
    latest_entries=latest_entries,
    when=when,
    UNKNOWN=UNKNOWN,
    LENGTHS={"short": "Short", "medium": "Medium", "long": "Long", "match": "As much as I do"},
)


def page(name: str, /, **variables: Any) -> str:
    return _TEMPLATES.get_template(f"{name}.html").render(variables)


def part(file: str, macro: str, /, *arguments: Any) -> str:
    return str(getattr(_TEMPLATES.get_template(f"{file}.html").module, macro)(*arguments))
