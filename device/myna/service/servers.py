"""Opens and closes the daemon's ports: the HTTP API's, and Wyoming's if it is configured."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web

from myna.base.errors import MynaError
from myna.live.events import Ready
from myna.service.api import build_app
from myna.service.daemon import Daemon
from myna.service.http.connections import Connection

WRITE_SECONDS = 10
PARTING_SECONDS = 0.05  # lets clients have the last events


async def _listen(stack: AsyncExitStack, host: str, port: int, protocol: Callable[[], asyncio.Protocol]) -> int:
    """Gives the port, which the system picks in place of 0."""
    try:
        server = await asyncio.get_running_loop().create_server(protocol, host, port)
    except OSError as error:
        cause = error.strerror.split(": ")[-1] if error.strerror else error
        raise MynaError(f"cannot listen on {host} port {port}: {cause}") from error
    stack.callback(server.close)
    [listener] = server.sockets
    # Connections inherit this: the kernel drops a client that takes nothing of what is sent to it.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * WRITE_SECONDS)
    return listener.getsockname()[1]


async def _open_api(stack: AsyncExitStack, daemon: Daemon) -> str:
    config, runner = daemon.control.config, web.AppRunner(build_app(daemon), shutdown_timeout=PARTING_SECONDS)
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    server, connections = runner.server, list[Connection]()
    assert server
    port = await _listen(stack, config.host, config.port, lambda: Connection(server, connections))
    return f"http://[{config.host}]:{port}" if ":" in config.host else f"http://{config.host}:{port}"


async def _open_wyoming(stack: AsyncExitStack, daemon: Daemon) -> int | None:
    config = daemon.control.config
    if config.wyoming_port is None:
        return None
    try:
        from myna.service.wyoming_server import WyomingServer
    except ImportError as error:
        raise MynaError('wyoming_port needs its extra: install Myna with pip install ".[wyoming]"') from error
    return await _listen(stack, config.wyoming_host, config.wyoming_port, WyomingServer(daemon.control).protocol)


@asynccontextmanager
async def serving(daemon: Daemon) -> AsyncIterator[Ready]:
    async with AsyncExitStack() as stack:
        yield Ready(await _open_api(stack, daemon), await _open_wyoming(stack, daemon))
