"""The library's page, and what it asks for."""

import asyncio
from dataclasses import replace

from starlette.requests import Request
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
from duet.ui.web.endpoints import Routes, Words, attachment, body, identity, named
from duet.ui.web.new_story import NewStory
from duet.ui.web.open_story import OpenStory, log_of, log_of_key


def library_routes(open_story: OpenStory, root: str) -> Routes:
    route = Routes()

    @route("GET", "/")
    async def library_page(request: Request) -> Response:
        return HTMLResponse(await asyncio.to_thread(_library, open_story, root))

    @route("POST", "/new")
    async def new(request: Request) -> Response:
        form = await body(request, NewStory)
        plan = await asyncio.to_thread(form.plan)
        if not (form.model.strip() or plan.follows) and await asyncio.to_thread(
            open_story.needs_a_partner
        ):
            return JSONResponse({"choose": True})
        given = plan, form.model, form.agreed, await asyncio.to_thread(form.doubts)
        return named(await asyncio.to_thread(open_story.begin, *given))

    @route("POST", "/partner")
    async def partner(request: Request) -> Response:
        spec = (await body(request, Words)).text
        return JSONResponse({"text": await asyncio.to_thread(open_story.partner, spec)})

    @route("POST", "/search")
    async def find(request: Request) -> Response:
        typed = (await body(request, Words)).text

        def found() -> list[str]:
            entries = (*library.entries(), *library.removed())
            return [views.key_of(entry) for entry in entries if search.fits(entry, typed)]

        return JSONResponse(await asyncio.to_thread(found))

    @route("POST", "/characters/keep")
    async def keep_character(request: Request) -> None:
        await asyncio.to_thread(own.keep, await body(request, own.Sheet))

    @route("POST", "/characters/remove")
    async def remove_character(request: Request) -> None:
        await asyncio.to_thread(own.remove, (await body(request, own.Sheet)).name)

    @route("POST", "/characters/restore")
    async def restore_character(request: Request) -> None:
        await asyncio.to_thread(own.restore, (await body(request, Words)).text)

    @route("POST", "/leave")
    async def leave(request: Request) -> None:
        await asyncio.to_thread(open_story.leave)

    @route("POST", "/restore")
    async def restore(request: Request) -> None:
        await asyncio.to_thread(library.restore, (await body(request, Words)).text)

    @route("GET", "/book")
    async def book(request: Request) -> Response:
        query = request.query_params
        keys, title = query.getlist("story"), query.get("title", "")
        style, format = query.get("style", "story"), query.get("format", "html")

        def bind() -> Response:
            export.check(style, format, len(keys), bound=True)
            bound = binding.bound(list(map(log_of_key, keys)), style, title, query.get("author"))
            name = f"{library.name_for(bound.title)}.{format}"
            return attachment(export.set_in(format, bound), name)

        return await asyncio.to_thread(bind)

    @route("POST", "/story/{name}/rename")
    async def rename(request: Request, name: str) -> None:
        title = (await body(request, Words)).text
        path = await asyncio.to_thread(open_story.release, name, identity(request))
        await asyncio.to_thread(keeping.rename, path, title)

    @route("POST", "/story/{name}/recover")
    async def recover(request: Request, name: str) -> Response:
        copy = await asyncio.to_thread(lambda: keeping.recovered(log_of(name)))
        notice = views.part("shelves", "recovered", copy, keeping.MAY_UNVEIL)
        return JSONResponse({"notice": notice})

    @route("POST", "/story/{name}/remove")
    async def remove(request: Request, name: str) -> None:
        path = await asyncio.to_thread(open_story.release, name, identity(request))
        await asyncio.to_thread(keeping.remove, path)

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
