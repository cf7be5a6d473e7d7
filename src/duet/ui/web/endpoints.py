"""What all routes share: reading a request, and answering an error with its message."""

from collections.abc import Awaitable, Callable
from typing import TypeVar
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from duet.core.errors import DuetError, UsageError
from duet.core.text import printable
from duet.session.faults import in_words
from duet.story.loop import Stale
from duet.ui.web.open_story import NoSuchStory, Unconfirmed
from duet.ui.web.story_worker import Busy, Closed, StoryWorker

T = TypeVar("T")
Handler = Callable[..., Awaitable[Response | None]]
_STATUSES = {NoSuchStory: 404, Stale: 409, Busy: 409, Closed: 409}


class Words(BaseModel):
    text: str = ""
    ticket: str = ""


class Routes(list[Route]):
    """Call it, as a decorator, to add one."""

    def __call__(self, method: str, path: str) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.append(Route(path, _endpoint(handler), methods=[method]))
            return handler

        return add


def _endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            return await handler(request, **request.path_params) or JSONResponse({})
        except Unconfirmed as error:
            return JSONResponse({"confirm": error.notices, "text": printable(str(error))})
        except Exception as error:
            status = _STATUSES.get(type(error), 422) if isinstance(error, DuetError) else 500
            return PlainTextResponse(printable(in_words(error)), status)

    return endpoint


async def body(request: Request, shape: type[T]) -> T:
    try:
        return TypeAdapter(shape).validate_json(await request.body())
    except ClientDisconnect:
        raise UsageError("The request was cut short. Send it again.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        where = " ".join(map(str, fault["loc"])) or "the request"
        raise UsageError(f"Duet could not use {where}. {fault['msg']}.") from None


def identity(request: Request) -> str:
    """A page names its story by this too, since a name can pass to another story."""
    return request.query_params.get("id", "")


def named(worker: StoryWorker) -> Response:
    return JSONResponse({"name": worker.name, "id": worker.identity})


def attachment(content: bytes, name: str) -> Response:
    saved_as = f"attachment; filename*=UTF-8''{quote(name)}"
    return Response(content, 200, {"Content-Disposition": saved_as}, "application/octet-stream")
