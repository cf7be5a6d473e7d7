"""Lets through only requests from Duet's own pages, and hardens every response."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

BODY_LIMIT = 2**20
UPLOAD_LIMIT = 48 * 2**20
"""Room for the largest character card, in base64."""

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_WRONG_LINK = (
    "This link does not open Duet. Each run has a new one: "
    "use the whole link that Duet gave as it started."
)


class Guard:
    """The secret leads every path. A cookie would also be sent to other ports of this computer."""

    def __init__(self, app: ASGIApp, secret: str, port: int) -> None:
        self._app, self._secret = app, secret
        names = ("127.0.0.1", "localhost")
        self._hosts = {f"{name}:{port}" for name in names} | set(names if port == 80 else ())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        app = PlainTextResponse(refusal[1], refusal[0]) if refusal else self._app
        await app(scope, receive, hardened)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if host not in self._hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "Duet answers only its own pages, on this computer."
        given, _, page = scope["path"].removeprefix("/").partition("/")
        if not secrets.compare_digest(given.encode(errors="replace"), self._secret.encode()):
            return 403, _WRONG_LINK
        # The HTTP server reads no more than the length that is declared.
        if "transfer-encoding" in headers:
            return 411, "A request must give its length."
        limit = UPLOAD_LIMIT if page == "new" else BODY_LIMIT
        if int(headers.get("content-length", 0)) > limit:
            return 413, f"That is too much to send at once: the limit is {limit >> 20} MB."
        return None
