"""The whole application, and the requests that a story's page makes."""

import asyncio
from contextlib import suppress
from pathlib import Path

from sse_starlette.sse import AppStatus, EventSourceResponse
from starlette.applications import Starlette
from starlette.datastructures import QueryParams
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount

from duet import export
from duet.core.errors import UsageError
from duet.export.book import bind
from duet.scenarios.writing import as_toml
from duet.session.polish import RETOLD
from duet.story.story import Story
from duet.ui.web import actions, feed, panels, views
from duet.ui.web.endpoints import Routes, Words, attachment, named
from duet.ui.web.library_routes import library_routes
from duet.ui.web.open_story import PUT_AWAY, OpenStory, log_of
from duet.ui.web.setup_routes import setup_routes
from duet.ui.web.sitting import Sitting
from duet.ui.web.story_worker import Busy, Closed

# Duet ends each stream itself, once it has told the page why.
AppStatus.enable_automatic_graceful_drain = False
_STATIC = {path.name: path for path in Path(__file__).with_name("static").iterdir()}
# Named here because Windows takes these from its registry, where they are often wrong.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def make_app(open_story: OpenStory, root: str) -> Starlette:
    route = Routes([*library_routes(open_story, root), *setup_routes(open_story)])

    @route("GET", "/static/{file}")
    async def static(file: str) -> Response:
        if file == "games.css":
            return Response(views.from_games("board.css"), media_type="text/css")
        path = _STATIC.get(file)
        if path is None:
            return PlainTextResponse("There is no such file.", 404)
        return Response(path.read_bytes(), media_type=_MEDIA_TYPES.get(path.suffix))

    @route("GET", "/story/{name}/")
    async def story_page() -> Response:
        return HTMLResponse(views.page("story", root=root))

    @route("POST", "/story/{name}/open")
    def open(name: str, identity: str) -> Response:
        return named(open_story.open(name, identity))

    @route("GET", "/story/{name}/events")
    async def events(name: str, identity: str, query: QueryParams) -> Response:
        """Only watches. If it opened the story, two tabs would take the sitting from each other."""
        try:
            stream = open_story.worker(name, identity).events("whole" in query)
        except Closed:
            return Response(feed.event("closed", PUT_AWAY), media_type="text/event-stream")
        return EventSourceResponse(stream, ping=10)

    @route("POST", "/story/{name}/act")
    async def act(name: str, identity: str, sent: actions.Action) -> None:
        worker, options = open_story.worker(name, identity), open_story.options
        done = worker.act(sent.ticket, lambda sitting: actions.perform(sitting, sent, options))
        await asyncio.wrap_future(done)

    @route("POST", "/story/{name}/typing")
    async def typing(name: str, identity: str, sent: Words) -> None:
        open_story.worker(name, identity).typing(sent.ticket, sent.text)

    @route("POST", "/story/{name}/stop")
    async def stop(name: str, identity: str) -> None:
        open_story.worker(name, identity).stop()

    @route("GET", "/story/{name}/panel/{panel}")
    @route("GET", "/story/{name}/panel/{panel}/{step:int}")
    async def panel(name: str, identity: str, panel: str, step: int | None = None) -> Response:
        worker = open_story.worker(name, identity)
        if panel == "download":
            with suppress(Busy):
                return HTMLResponse(await asyncio.wrap_future(worker.look(panels.download)))
        if html := panels.unchanging(worker.game, panel):
            return HTMLResponse(html)
        drawn = worker.look(lambda sitting: panels.draw(sitting.session, panel, step))
        return HTMLResponse(await asyncio.wrap_future(drawn))

    @route("GET", "/story/{name}/download")
    def download(name: str, identity: str, query: QueryParams) -> Response:
        style, format = query.get("style", "story"), query.get("format", "html")
        story = Story.read(log_of(name, identity))
        if style == RETOLD:
            export.check("story", format, bound=True)
            if not (tale := open_story.worker(name, identity).look(Sitting.retold).result()):
                raise UsageError("The story has changed since it was retold. Retell it again.")
            content = export.set_in(format, bind([tale], "story", "", query.get("author")))
        else:
            content = export.render(story, style, format, "", query.get("author"))
        return attachment(content, export.file_name(story.name, style, format))

    @route("GET", "/story/{name}/scenario")
    def scenario(name: str, identity: str) -> Response:
        story = Story.read(log_of(name, identity))
        return attachment(as_toml(story.scenario).encode(), f"{story.name}.toml")

    return Starlette(routes=[Mount(root, routes=route)])
