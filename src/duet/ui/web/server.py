"""Listens on loopback until it is stopped."""

import asyncio
import errno
import secrets
import socket

import uvicorn

from duet.core.errors import DuetError
from duet.ui.web.guard import Guard
from duet.ui.web.open_story import OpenStory
from duet.ui.web.routes import make_app

USUAL_PORT = 8642


class Server(uvicorn.Server):
    """With no `port`, it takes the usual one, or else any that is free."""

    def __init__(self, open_story: OpenStory, port: int | None = None) -> None:
        self._open, self._socket = open_story, _listen(port)
        port, secret = self._socket.getsockname()[1], secrets.token_urlsafe(18)
        self.link = f"http://127.0.0.1:{port}/{secret}/"
        config = uvicorn.Config(
            Guard(make_app(open_story, f"/{secret}"), secret, port),
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        super().__init__(config)

    def serve_until_stopped(self) -> None:
        try:
            self.run([self._socket])
        finally:
            self._open.close()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Closing the story ends its event streams, which would otherwise be waited for.
        await asyncio.to_thread(self._open.close)
        await super().shutdown(sockets)


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        cause = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror
        raise DuetError(
            f"Duet cannot listen on port {port}: {cause}. "
            "Choose another with --port, or leave --port out and Duet finds a free one."
        ) from None
    # Connections inherit this. Without it, a word can wait 40 ms to be sent.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
