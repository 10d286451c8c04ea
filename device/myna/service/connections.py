"""Bounds what any one connection can take: bytes, time, and a share of the open sockets."""

import asyncio
import ipaddress
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from myna.base.errors import MynaError

MOST_CONNECTIONS = 48
LONGEST_LINE_BYTES = 8192
WRITE_SECONDS = 10


class Connection:
    """Stands in for asyncio's reader and writer, for libraries that would read and wait without limit."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self.writer = reader, writer
        self._bytes_left, self._deadline = 0, 0.0

    def allow(self, count: int, seconds: float) -> None:
        """Sets how much more may be read, and by when."""
        self._bytes_left, self._deadline = count, asyncio.get_running_loop().time() + seconds

    def _spend(self, count: int) -> None:
        self._bytes_left -= count
        if count < 0 or self._bytes_left < 0:
            raise ConnectionAbortedError("the client sent more than the limit")

    async def readline(self) -> bytes:
        async with asyncio.timeout_at(self._deadline):
            try:
                line = await self._reader.readline()
            except ValueError as error:
                raise ConnectionAbortedError("the client sent too long a line") from error
        self._spend(len(line))
        return line

    async def readexactly(self, count: int) -> bytes:
        self._spend(count)
        async with asyncio.timeout_at(self._deadline):
            return await self._reader.readexactly(count)

    async def awrite(self, data: bytes) -> None:
        self.writer.write(data)
        async with asyncio.timeout(WRITE_SECONDS):
            await self.writer.drain()

    async def hung_up(self) -> None:
        """Discards what the client sends until it closes."""
        with suppress(OSError):
            while await self._reader.read(1 << 16):
                pass

    async def finish(self) -> None:
        """Closing with unread input would reset the connection and lose the reply, so that is read off first."""
        self.writer.write_eof()
        with suppress(RuntimeError):  # an event stream is reading already
            await asyncio.wait_for(self.hung_up(), 1)

    def abort(self) -> None:
        self.writer.transport.abort()

    def get_extra_info(self, name: str) -> Any:
        return self.writer.get_extra_info(name)

    @property
    def address(self) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
        return ipaddress.ip_address((self.get_extra_info("peername") or ("::",))[0])


async def listen_on(host: str, port: int, handle: Callable[[Connection], Awaitable[None]]) -> asyncio.Server:
    connections: set[Connection] = set()

    async def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connections.add(connection := Connection(reader, writer))
        try:
            with suppress(OSError, EOFError, asyncio.CancelledError):  # which covers timeouts and shutting down
                if len(connections) <= MOST_CONNECTIONS:
                    await handle(connection)
                    writer.close()
                    await asyncio.wait_for(writer.wait_closed(), WRITE_SECONDS)
        finally:
            connections.remove(connection)
            connection.abort()

    try:
        return await asyncio.start_server(accept, host, port, limit=LONGEST_LINE_BYTES)
    except OSError as error:
        raise MynaError(
            f"cannot listen on {host} port {port}: {error.strerror.split(': ')[-1] if error.strerror else error}"
        ) from error
