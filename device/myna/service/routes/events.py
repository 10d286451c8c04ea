"""The stream of server-sent events."""

import asyncio
from contextlib import suppress

from aiohttp import web

from myna.base.events import Event, to_json
from myna.service.broadcast import Subscription
from myna.service.errors import RefusedError
from myna.service.http.connections import Connection
from myna.service.routes import control_of

MOST_EVENT_CLIENTS = 16
HEARTBEAT_SECONDS = 15

routes = web.RouteTableDef()


async def _next_events(lines: asyncio.Queue[str]) -> str:
    """All that are waiting, or after a long wait a comment, which shows that the daemon is alive."""
    try:
        first = await asyncio.wait_for(lines.get(), HEARTBEAT_SECONDS)
    except TimeoutError:
        return ":\n\n"
    return "".join(f"data: {line}\n\n" for line in (first, *(lines.get_nowait() for _ in range(lines.qsize()))))


@routes.get("/events", allow_head=False)
async def events(request: web.Request) -> web.StreamResponse:
    """It starts with the present state, which has no sequence number."""
    control, connection = control_of(request), Connection.of(request)
    subscriptions = control.broadcast.subscriptions
    if len(subscriptions) >= MOST_EVENT_CLIENTS:
        raise RefusedError(f"the event stream already has {MOST_EVENT_CLIENTS} clients", 503)
    subscription, stream = Subscription(connection.abort), web.StreamResponse()
    stream.content_type = "text/event-stream"
    present: list[Event | None] = [control.state, control.microphone.state, control.standing_reply]
    for event in filter(None, present):
        subscription.lines.put_nowait(to_json(event))
    subscriptions.add(subscription)
    try:
        with connection.cancelling_if_lost(), suppress(OSError):
            await stream.prepare(request)
            while True:
                await stream.write((await _next_events(subscription.lines)).encode())
    finally:
        subscriptions.discard(subscription)
    return stream
