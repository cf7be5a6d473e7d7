"""Choosing a partner, and the settings. A key comes in here, and nothing sends one out."""

from starlette.responses import HTMLResponse, JSONResponse, Response

from duet.home import settings
from duet.llm.waiting import Unwatched
from duet.session import setup
from duet.session.setup import Picked
from duet.ui.web import views
from duet.ui.web.endpoints import Routes, named
from duet.ui.web.open_story import OpenStory

_SETTINGS = ("language", "keep_out", "length", "budget", "price_in", "price_out")


def setup_routes(open_story: OpenStory) -> Routes:
    route = Routes()

    @route("GET", "/partner/ways")
    @route("GET", "/story/{name}/partner/ways")
    def ways(identity: str, name: str = "") -> Response:
        changes = setup.FOR_ONE_STORY if name else setup.FOR_NEW_STORIES
        offered, now = setup.ways(), open_story.picked(name, identity)
        return HTMLResponse(views.part("partner", "chooser", offered, now, changes, setup.CHECKING))

    @route("POST", "/partner/models")
    @route("POST", "/story/{name}/partner/models")
    def models(sent: Picked) -> Response:
        return JSONResponse(setup.models_at(sent, open_story.options))

    @route("POST", "/partner/check")
    @route("POST", "/story/{name}/partner/check")
    def check(sent: Picked) -> Response:
        findings = list(setup.check(sent, open_story.options, Unwatched()))
        ready = all(finding.verdict != "FAIL" for finding in findings)
        return JSONResponse({"ready": ready, "html": views.part("partner", "findings", findings)})

    @route("POST", "/partner/keep")
    def keep(sent: Picked) -> None:
        open_story.keep_partner(sent)

    @route("POST", "/story/{name}/partner/keep")
    def keep_for_one(name: str, identity: str, sent: Picked) -> Response:
        return named(open_story.reseat(name, identity, sent))

    @route("POST", "/settings")
    def change_settings(sent: dict[str, str]) -> None:
        """Takes only what was changed, so that an old tab undoes nothing."""
        changed = {name: sent[name].strip() or None for name in _SETTINGS if name in sent}
        settings.store_all(changed)
        open_story.follow_settings("budget" in changed)

    return route
