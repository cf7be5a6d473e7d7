"""The library's page, and what it asks for."""

from dataclasses import replace

from starlette.datastructures import QueryParams
from starlette.responses import HTMLResponse, JSONResponse, Response

from duet import export
from duet.core.errors import DuetError
from duet.games.registry import GAMES
from duet.home import settings
from duet.scenarios import own
from duet.scenarios.documents import MAX_FILE_BYTES
from duet.scenarios.syntax import MAX_BYTES
from duet.session import binding, keeping, shelf
from duet.story import library, series
from duet.ui.web import search, views
from duet.ui.web.endpoints import Routes, Words, attachment, named
from duet.ui.web.new_story import NewStory
from duet.ui.web.open_story import OpenStory, log_of, log_of_key


def library_routes(open_story: OpenStory, root: str) -> Routes:
    route = Routes()

    @route("GET", "/")
    def library_page() -> Response:
        return HTMLResponse(_library(open_story, root))

    @route("POST", "/new")
    def new(sent: NewStory) -> Response:
        plan = sent.plan()
        if not (sent.model.strip() or plan.follows) and open_story.needs_a_partner():
            return JSONResponse({"choose": True})
        return named(open_story.begin(plan, sent.model, sent.agreed, sent.doubts()))

    @route("POST", "/partner")
    def partner(sent: Words) -> Response:
        return JSONResponse({"text": open_story.partner(sent.text)})

    @route("POST", "/search")
    def find(sent: Words) -> Response:
        entries = (*library.entries(), *library.removed())
        return JSONResponse([views.key_of(e) for e in entries if search.fits(e, sent.text)])

    @route("POST", "/characters/keep")
    def keep_character(sent: own.Sheet) -> None:
        own.keep(sent)

    @route("POST", "/characters/remove")
    def remove_character(sent: own.Sheet) -> None:
        own.remove(sent.name)

    @route("POST", "/characters/restore")
    def restore_character(sent: Words) -> None:
        own.restore(sent.text)

    route("POST", "/leave")(open_story.leave)

    @route("POST", "/restore")
    def restore(sent: Words) -> None:
        library.restore(sent.text)

    @route("GET", "/book")
    def book(query: QueryParams) -> Response:
        keys, title = query.getlist("story"), query.get("title", "")
        style, format = query.get("style", "story"), query.get("format", "html")
        export.check(style, format, len(keys), bound=True)
        bound = binding.bound(list(map(log_of_key, keys)), style, title, query.get("author"))
        return attachment(export.set_in(format, bound), f"{library.name_for(bound.title)}.{format}")

    @route("POST", "/story/{name}/rename")
    def rename(name: str, identity: str, sent: Words) -> None:
        keeping.rename(open_story.release(name, identity), sent.text)

    @route("POST", "/story/{name}/recover")
    def recover(name: str) -> Response:
        copy = keeping.recovered(log_of(name))
        notice = views.part("shelves", "recovered", copy, keeping.MAY_UNVEIL)
        return JSONResponse({"notice": notice})

    @route("POST", "/story/{name}/remove")
    def remove(name: str, identity: str) -> None:
        keeping.remove(open_story.release(name, identity))

    return route


def _library(open_story: OpenStory, root: str) -> str:
    try:
        saved = settings.load()
    except DuetError:  # The line about the partner reports it.
        saved = settings.Settings()
    if open_story.options.dollars is not None:
        saved = replace(saved, budget=open_story.options.dollars)
    entries = library.entries()
    return views.page(
        "library",
        root=root,
        entries=entries,
        series=series.grouped(entries),
        removed=library.removed(),
        games=GAMES,
        characters=own.kept(),
        removed_characters=own.removed(),
        covers=shelf.covers(entries),
        partner=open_story.partner(),
        saved=saved,
        limits={"card": MAX_FILE_BYTES, "scenario": MAX_BYTES},
        styles=export.STYLES,
        formats=export.FORMATS,
    )
