"""Limits the number of HTTP connections, in such a way that idle ones never keep a caller out."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import override

from aiohttp import web

from myna.service.http.replies import error_reply

log = logging.getLogger(__name__)

MOST_CONNECTIONS = 48
HEADER_SECONDS = 10
MOST_HEADERS = 64


class Connection(web.RequestHandler):
    """`siblings` are the server's open connections, with the one that has been idle for longest first."""

    def __init__(self, server: web.Server, siblings: list[Connection]) -> None:
        super().__init__(
            server,
            loop=asyncio.get_running_loop(),
            keepalive_timeout=HEADER_SECONDS,
            max_headers=MOST_HEADERS,
            auto_decompress=False,
            access_log=None,  # type: ignore[arg-type]  # a URL may hold the token, a prompt or a name
        )
        self._siblings = siblings
        self._busy = False
        self._dependent: asyncio.Task[object] | None = None

    @staticmethod
    def of(request: web.Request) -> Connection:
        assert isinstance(request.protocol, Connection)
        return request.protocol

    @override
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._siblings.append(self)
        if len(self._siblings) > MOST_CONNECTIONS:
            next(each for each in self._siblings if not each._busy).abort()

    @override
    def connection_lost(self, exc: BaseException | None) -> None:
        self._leave()
        super().connection_lost(exc)
        if self._dependent:
            self._dependent.cancel()

    @override
    def handle_error(
        self, request: web.BaseRequest, status: int = 500, exc: BaseException | None = None, message: str | None = None
    ) -> web.StreamResponse:
        """aiohttp's own way would reply in plain text, and quote a malformed request in the log."""
        if status != 400:
            log.error("a call failed", exc_info=exc)
        if request.writer.output_size:
            raise ConnectionError("the reply has already begun")
        reply = error_reply("not an HTTP request within the limits" if status == 400 else "an internal error", status)
        reply.force_close()
        return reply

    def _leave(self) -> None:
        if self in self._siblings:
            self._siblings.remove(self)

    def abort(self) -> None:
        self._leave()
        if self.transport:
            self.transport.abort()

    @contextmanager
    def busy(self) -> Iterator[None]:
        """Keeps its place while a call is being served."""
        self._busy = True
        try:
            yield
        finally:
            self._busy = False
            self._siblings.sort(key=lambda each: each is self)

    @contextmanager
    def cancelling_if_lost(self) -> Iterator[None]:
        """For work that is of use only to this client. A change, once begun, is finished whether it waits or not."""
        if not self.transport:
            raise asyncio.CancelledError
        self._dependent = asyncio.current_task()
        try:
            yield
        finally:
            self._dependent = None
