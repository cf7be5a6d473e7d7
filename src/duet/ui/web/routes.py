"""The pages, and the requests that they make."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ValidationError
from sse_starlette.sse import AppStatus, EventSourceResponse
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route

from duet import export, scenarios
from duet.core.errors import DuetError, UsageError
from duet.core.text import printable
from duet.games.registry import GAMES
from duet.home import settings
from duet.scenarios import own
from duet.scenarios.documents import MAX_FILE_BYTES
from duet.scenarios.syntax import MAX_BYTES
from duet.scenarios.writing import as_toml
from duet.session import binding, keeping
from duet.session.faults import in_words
from duet.story import library
from duet.story.loop import Stale
from duet.story.story import Story
from duet.ui.web import actions, feed, panels, views
from duet.ui.web.new_story import NewStory
from duet.ui.web.open_story import PUT_AWAY, NoSuchStory, OpenStory, Unconfirmed, log_of
from duet.ui.web.story_worker import Busy, Closed, StoryWorker

M = TypeVar("M", bound=BaseModel)
Handler = Callable[..., Awaitable[Response | None]]

# Duet ends each stream itself, once it has told the page why.
AppStatus.enable_automatic_graceful_drain = False
_STATIC = {path.name: path for path in Path(__file__).with_name("static").iterdir()}
# Named here because Windows takes these from its registry, where they are often wrong.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_STATUSES = {NoSuchStory: 404, Stale: 409, Busy: 409, Closed: 409}


class Words(BaseModel):
    text: str = ""
    ticket: str = ""


def make_app(open_story: OpenStory, root: str) -> Starlette:
    routes: list[Route] = []

    def route(method: str, path: str) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            routes.append(Route(path, _endpoint(handler), methods=[method]))
            return handler

        return add

    @route("GET", "/")
    async def library_page(request: Request) -> Response:
        return HTMLResponse(await asyncio.to_thread(_library, open_story, root))

    @route("GET", "/static/{file}")
    async def static(request: Request, file: str) -> Response:
        if file == "games.css":
            return Response(views.from_games("board.css"), media_type="text/css")
        path = _STATIC.get(file)
        if path is None:
            return PlainTextResponse("There is no such file.", 404)
        return Response(path.read_bytes(), media_type=_MEDIA_TYPES.get(path.suffix))

    @route("POST", "/new")
    async def new(request: Request) -> Response:
        form = await _body(request, NewStory)
        plan = await asyncio.to_thread(form.plan)
        return _named(await asyncio.to_thread(open_story.begin, plan, form.model, form.agreed))

    @route("POST", "/partner")
    async def partner(request: Request) -> Response:
        spec = (await _body(request, Words)).text
        return JSONResponse({"text": await asyncio.to_thread(_partner, open_story, spec)})

    @route("POST", "/characters/keep")
    async def keep_character(request: Request) -> None:
        await asyncio.to_thread(own.keep, await _body(request, own.Sheet))

    @route("POST", "/characters/remove")
    async def remove_character(request: Request) -> None:
        await asyncio.to_thread(own.remove, (await _body(request, own.Sheet)).name)

    @route("POST", "/leave")
    async def leave(request: Request) -> None:
        await asyncio.to_thread(open_story.leave)

    @route("POST", "/restore")
    async def restore(request: Request) -> None:
        await asyncio.to_thread(library.restore, (await _body(request, Words)).text)

    @route("GET", "/story/{name}/")
    async def story_page(request: Request, name: str) -> Response:
        return HTMLResponse(views.page("story", root=root))

    @route("POST", "/story/{name}/open")
    async def open(request: Request, name: str) -> Response:
        spec = (await _body(request, Words)).text
        return _named(await asyncio.to_thread(open_story.open, name, spec, _id(request)))

    @route("GET", "/story/{name}/there")
    async def there(request: Request, name: str) -> None:
        """Asked before a download, whose failure a browser would not explain."""
        await asyncio.to_thread(lambda: Story.read(log_of(name, _id(request))))

    @route("GET", "/story/{name}/events")
    async def events(request: Request, name: str) -> Response:
        """Only watches. If it opened the story, two tabs would take the table from each other."""
        try:
            stream = open_story.worker(name, _id(request)).events("whole" in request.query_params)
        except Closed:
            return Response(feed.event("closed", PUT_AWAY), media_type="text/event-stream")
        return EventSourceResponse(stream, ping=10)

    @route("POST", "/story/{name}/act")
    async def act(request: Request, name: str) -> None:
        action, worker = await _body(request, actions.Action), open_story.worker(name, _id(request))
        job = partial(actions.perform, worker, action, open_story.options)
        await asyncio.wrap_future(worker.act(action.ticket, job))

    @route("POST", "/story/{name}/typing")
    async def typing(request: Request, name: str) -> None:
        draft = await _body(request, Words)
        open_story.worker(name, _id(request)).typing(draft.ticket, draft.text)

    @route("POST", "/story/{name}/stop")
    async def stop(request: Request, name: str) -> None:
        open_story.worker(name, _id(request)).stop()

    @route("GET", "/story/{name}/panel/{panel}")
    @route("GET", "/story/{name}/panel/{panel}/{step:int}")
    async def panel(request: Request, name: str, panel: str, step: int | None = None) -> Response:
        worker = open_story.worker(name, _id(request))
        draw = partial(panels.draw, worker.session, panel, step)
        if panel in panels.UNCHANGING:
            return HTMLResponse(draw())
        return HTMLResponse(await asyncio.wrap_future(worker.look(draw)))

    @route("GET", "/story/{name}/download")
    async def download(request: Request, name: str) -> Response:
        query = request.query_params
        style, format = query.get("style", "story"), query.get("format", "html")
        story = await asyncio.to_thread(lambda: Story.read(log_of(name, _id(request))))
        content = await asyncio.to_thread(
            export.render, story, style, format, "", query.get("author")
        )
        return _attachment(content, export.file_name(story.name, style, format))

    @route("GET", "/book")
    async def book(request: Request) -> Response:
        query = request.query_params
        names, title = query.getlist("story"), query.get("title", "")
        style, format = query.get("style", "story"), query.get("format", "html")

        def bind() -> bytes:
            export.check(style, format, len(names), bound=True)
            logs = list(map(log_of, names))
            return export.set_in(format, binding.bound(logs, style, title, query.get("author")))

        return _attachment(await asyncio.to_thread(bind), f"stories.{format}")

    @route("GET", "/story/{name}/scenario")
    async def scenario(request: Request, name: str) -> Response:
        story = await asyncio.to_thread(lambda: Story.read(log_of(name, _id(request))))
        text = await asyncio.to_thread(as_toml, story.scenario)
        return _attachment(text.encode(), f"{story.name}.toml")

    @route("POST", "/story/{name}/rename")
    async def rename(request: Request, name: str) -> None:
        title = (await _body(request, Words)).text
        path = await asyncio.to_thread(open_story.release, name, _id(request))
        await asyncio.to_thread(keeping.rename, path, title)

    @route("POST", "/story/{name}/recover")
    async def recover(request: Request, name: str) -> Response:
        copy = await asyncio.to_thread(lambda: keeping.recovered(log_of(name)))
        return JSONResponse(
            {"notice": views.part("shelves", "recovered", copy, keeping.MAY_UNVEIL)}
        )

    @route("POST", "/story/{name}/remove")
    async def remove(request: Request, name: str) -> None:
        await asyncio.to_thread(lambda: library.remove(open_story.release(name, _id(request))))

    return Starlette(routes=[Mount(root, routes=routes)])


def _id(request: Request) -> str:
    """A page names its story by this too, since a name can pass to another story."""
    return request.query_params.get("id", "")


def _named(worker: StoryWorker) -> Response:
    return JSONResponse({"name": worker.name, "id": worker.session.story.header.identity})


def _attachment(content: bytes, name: str) -> Response:
    saved_as = f"attachment; filename*=UTF-8''{quote(name)}"
    return Response(content, 200, {"Content-Disposition": saved_as}, "application/octet-stream")


def _partner(open_story: OpenStory, spec: str = "") -> str:
    try:
        return open_story.partner(spec)
    except DuetError as error:
        return in_words(error)


def _library(open_story: OpenStory, root: str) -> str:
    author = ""
    with contextlib.suppress(DuetError):  # The line about the partner reports faulty settings.
        author = settings.load().author or ""
    return views.page(
        "library",
        root=root,
        entries=library.entries(),
        removed=library.removed(),
        games=GAMES,
        characters=own.kept(),
        scenarios={game: scenarios.covers(game) for game in GAMES},
        partner=_partner(open_story),
        limits={"card": MAX_FILE_BYTES, "scenario": MAX_BYTES},
        styles=export.STYLES,
        formats=export.FORMATS,
        author=author,
    )


def _endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    """An error's response is its message, as plain text."""

    async def endpoint(request: Request) -> Response:
        try:
            return await handler(request, **request.path_params) or JSONResponse({})
        except Unconfirmed as error:
            return JSONResponse({"confirm": error.notices, "text": in_words(error)})
        except Exception as error:
            status = _STATUSES.get(type(error), 422) if isinstance(error, DuetError) else 500
            return PlainTextResponse(printable(in_words(error)), status)

    return endpoint


async def _body(request: Request, shape: type[M]) -> M:
    try:
        return shape.model_validate_json(await request.body())
    except ClientDisconnect:
        raise UsageError("The request was cut short. Send it again.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        where = " ".join(map(str, fault["loc"])) or "the request"
        raise UsageError(f"Duet could not use {where}. {fault['msg']}.") from None
