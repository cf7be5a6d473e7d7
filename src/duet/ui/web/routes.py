"""The pages, and the requests that they make."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ValidationError
from sse_starlette.sse import AppStatus, EventSourceResponse
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    Response,
)
from starlette.routing import Mount, Route

from duet import export, scenarios
from duet.core.errors import DuetError, UsageError
from duet.core.text import printable
from duet.games.registry import GAMES
from duet.session.faults import in_words
from duet.story import library
from duet.story.loop import Stale
from duet.story.records import EVERY_SEAT
from duet.story.story import Story
from duet.ui.web import actions, feed, panels, views
from duet.ui.web.new_story import NewStory
from duet.ui.web.open_story import PUT_AWAY, NoSuchStory, OpenStory, Unconfirmed, log_of
from duet.ui.web.story_worker import Busy, Closed, StoryWorker

M = TypeVar("M", bound=BaseModel)
Handler = Callable[[Request], Awaitable[Response]]

# Duet ends each stream itself, once it has told the page why.
AppStatus.enable_automatic_graceful_drain = False
_STATIC = {path.name: path for path in Path(__file__).with_name("static").iterdir()}
# Named here because Windows takes these from its registry, where they are often wrong.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_STATUSES = {NoSuchStory: 404, Stale: 409, Busy: 409, Closed: 409}


class Words(BaseModel):
    text: str = ""
    ticket: str = ""


class Routes:
    def __init__(self, open_story: OpenStory, root: str) -> None:
        self._open, self._root = open_story, root

    async def library(self, request: Request) -> Response:
        return HTMLResponse(await asyncio.to_thread(self._library))

    async def static(self, request: Request) -> Response:
        if request.path_params["file"] == "games.css":
            return Response(views.from_games("board.css"), media_type="text/css")
        path = _STATIC.get(request.path_params["file"])
        if path is None:
            return PlainTextResponse("There is no such file.", 404)
        return Response(path.read_bytes(), media_type=_MEDIA_TYPES.get(path.suffix))

    async def new(self, request: Request) -> Response:
        form = await _body(request, NewStory)
        plan = await asyncio.to_thread(form.plan)
        name = await asyncio.to_thread(self._open.begin, plan, form.model, form.agreed)
        return JSONResponse({"name": name})

    async def leave(self, request: Request) -> Response:
        await asyncio.to_thread(self._open.leave)
        return JSONResponse({})

    async def restore(self, request: Request) -> Response:
        await asyncio.to_thread(library.restore, (await _body(request, Words)).text)
        return JSONResponse({})

    async def story(self, request: Request) -> Response:
        return HTMLResponse(views.page("story", root=self._root))

    async def open(self, request: Request) -> Response:
        spec = (await _body(request, Words)).text
        await asyncio.to_thread(self._open.open, request.path_params["name"], spec)
        return JSONResponse({})

    async def events(self, request: Request) -> Response:
        """Only watches. If it opened the story, two tabs would take the table from each other."""
        try:
            stream = self._worker(request).events("whole" in request.query_params)
        except Closed:
            return Response(feed.closed(PUT_AWAY), media_type="text/event-stream")
        return EventSourceResponse(stream, ping=10)

    async def act(self, request: Request) -> Response:
        action, worker = await _body(request, actions.Action), self._worker(request)
        done = worker.act(
            action.ticket, lambda: actions.perform(worker, action, self._open.options)
        )
        await asyncio.wrap_future(done)
        return JSONResponse({})

    async def typing(self, request: Request) -> Response:
        draft = await _body(request, Words)
        self._worker(request).typing(draft.ticket, draft.text)
        return JSONResponse({})

    async def stop(self, request: Request) -> Response:
        self._worker(request).stop()
        return JSONResponse({})

    async def panel(self, request: Request) -> Response:
        worker, name = self._worker(request), request.path_params["panel"]
        if name in panels.UNCHANGING:
            return HTMLResponse(panels.draw(worker.session, name))
        drawn = worker.look(
            lambda: panels.draw(worker.session, name, request.path_params.get("step"))
        )
        return HTMLResponse(await asyncio.wrap_future(drawn))

    async def download(self, request: Request) -> Response:
        name, query = request.path_params["name"], request.query_params
        style, format = query.get("style", "story"), query.get("format", "html")
        content = await asyncio.to_thread(
            lambda: export.render(Story.read(log_of(name)), style, format)
        )
        saved_as = f"attachment; filename*=UTF-8''{quote(export.file_name(name, style, format))}"
        return Response(content, 200, {"Content-Disposition": saved_as}, "application/octet-stream")

    async def rename(self, request: Request) -> Response:
        name, title = request.path_params["name"], (await _body(request, Words)).text
        await asyncio.to_thread(lambda: library.rename(self._open.release(name), title))
        return JSONResponse({})

    async def remove(self, request: Request) -> Response:
        name = request.path_params["name"]
        await asyncio.to_thread(lambda: library.remove(self._open.release(name)))
        return JSONResponse({})

    def _worker(self, request: Request) -> StoryWorker:
        return self._open.worker(request.path_params["name"])

    def _library(self) -> str:
        try:
            model, fault = self._open.options.choose().get(EVERY_SEAT), ""
        except DuetError as error:
            model, fault = None, str(error)
        return views.page(
            "library",
            root=self._root,
            entries=library.entries(),
            removed=library.removed(),
            games=GAMES,
            scenarios={game: scenarios.bundled(game) for game in GAMES},
            model=model,
            fault=fault,
        )


def make_app(open_story: OpenStory, root: str) -> Starlette:
    routes = Routes(open_story, root)
    get: dict[str, Handler] = {
        "/": routes.library,
        "/static/{file}": routes.static,
        "/story/{name}/": routes.story,
        "/story/{name}/events": routes.events,
        "/story/{name}/panel/{panel}": routes.panel,
        "/story/{name}/panel/{panel}/{step:int}": routes.panel,
        "/story/{name}/download": routes.download,
    }
    post: dict[str, Handler] = {
        "/new": routes.new,
        "/leave": routes.leave,
        "/restore": routes.restore,
        "/story/{name}/open": routes.open,
        "/story/{name}/act": routes.act,
        "/story/{name}/typing": routes.typing,
        "/story/{name}/stop": routes.stop,
        "/story/{name}/rename": routes.rename,
        "/story/{name}/remove": routes.remove,
    }
    table = [
        Route(path, _explaining(handler), methods=[method])
        for method, handlers in (("GET", get), ("POST", post))
        for path, handler in handlers.items()
    ]
    return Starlette(routes=[Mount(root, routes=table)])


def _explaining(handler: Handler) -> Handler:
    """An error's response is its message, as plain text."""

    async def endpoint(request: Request) -> Response:
        try:
            return await handler(request)
        except Unconfirmed as error:
            return JSONResponse({"confirm": error.notices})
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
