"""Choosing a partner, and the settings. A key comes in here, and nothing sends one out."""

import asyncio

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from duet.home import settings
from duet.llm.waiting import Unwatched
from duet.session import setup
from duet.session.setup import Partner
from duet.ui.web import views
from duet.ui.web.endpoints import Routes, body, identity, named
from duet.ui.web.open_story import OpenStory

_SETTINGS = ("language", "keep_out", "length", "budget", "price_in", "price_out")


def setup_routes(open_story: OpenStory) -> Routes:
    route = Routes()

    @route("GET", "/partner/ways")
    @route("GET", "/story/{name}/partner/ways")
    async def ways(request: Request, name: str = "") -> Response:
        changes = setup.FOR_ONE_STORY if name else setup.FOR_NEW_STORIES
        offered = await asyncio.to_thread(setup.ways)
        now = await asyncio.to_thread(open_story.picked, name, identity(request))
        return HTMLResponse(views.part("partner", "chooser", offered, now, changes, setup.CHECKING))

    @route("POST", "/partner/models")
    @route("POST", "/story/{name}/partner/models")
    async def models(request: Request, name: str = "") -> Response:
        picked = await body(request, Partner)
        return JSONResponse(await asyncio.to_thread(setup.models_at, picked, open_story.options))

    @route("POST", "/partner/check")
    @route("POST", "/story/{name}/partner/check")
    async def check(request: Request, name: str = "") -> Response:
        checks = setup.check(await body(request, Partner), open_story.options, Unwatched())
        findings = await asyncio.to_thread(list, checks)
        ready = all(finding.verdict != "FAIL" for finding in findings)
        return JSONResponse({"ready": ready, "html": views.part("partner", "findings", findings)})

    @route("POST", "/partner/keep")
    async def keep(request: Request) -> None:
        await asyncio.to_thread(open_story.keep_partner, await body(request, Partner))

    @route("POST", "/story/{name}/partner/keep")
    async def keep_for_one(request: Request, name: str) -> Response:
        picked = await body(request, Partner)
        return named(await asyncio.to_thread(open_story.reseat, name, identity(request), picked))

    @route("POST", "/settings")
    async def change_settings(request: Request) -> None:
        """Takes only what was changed, so that an old tab undoes nothing."""
        given = await body(request, dict[str, str])
        changed = {name: given[name].strip() or None for name in _SETTINGS if name in given}
        await asyncio.to_thread(settings.store_all, changed)
        await asyncio.to_thread(open_story.follow_settings, "budget" in changed)

    return route
