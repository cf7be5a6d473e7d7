"""What all routes share: reading a request, and answering an error with its message."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar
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
Handler = Callable[..., Any]
"""It names what it takes: parts of its path, `query`, `identity`, or `sent`, which is the body.

A page names its story by `identity` too, since a name can pass to another story. A handler that is
not async is run on another thread.
"""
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
    takes = inspect.signature(handler).parameters
    run = handler if inspect.iscoroutinefunction(handler) else partial(asyncio.to_thread, handler)

    async def endpoint(request: Request) -> Response:
        query = request.query_params
        known = {"query": query, "identity": query.get("id", ""), **request.path_params}
        try:
            if "sent" in takes:
                known["sent"] = await _body(request, takes["sent"].annotation)
            return await run(**{k: known[k] for k in known if k in takes}) or JSONResponse({})
        except Unconfirmed as error:
            return JSONResponse({"confirm": error.notices, "text": printable(str(error))})
        except Exception as error:
            status = _STATUSES.get(type(error), 422) if isinstance(error, DuetError) else 500
            return PlainTextResponse(printable(in_words(error)), status)

    return endpoint


async def _body(request: Request, shape: type[T]) -> T:
    try:
        return TypeAdapter(shape).validate_json(await request.body())
    except ClientDisconnect:
        raise UsageError("The request was cut short. Send it again.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        where = " ".join(map(str, fault["loc"])) or "the request"
        raise UsageError(f"Duet could not use {where}. {fault['msg']}.") from None


def named(worker: StoryWorker) -> Response:
    return JSONResponse({"name": worker.name, "id": worker.identity})


def attachment(content: bytes, name: str) -> Response:
    saved_as = f"attachment; filename*=UTF-8''{quote(name)}"
    return Response(content, 200, {"Content-Disposition": saved_as}, "application/octet-stream")
