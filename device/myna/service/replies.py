"""Turns what a call gives, or the mistake that it meets, into an HTTP reply."""

import json
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from microdot import Response

from myna.base.errors import MynaError
from myna.base.events import Event, to_json
from myna.service.control import RefusedError

JSON = {"Content-Type": "application/json"}

Handler = Callable[..., Awaitable[Any]]


def event_reply(event: Event) -> Response:
    return Response(to_json(event), headers=JSON)


def events_reply(events: Iterable[Event]) -> Response:
    return Response(f"[{', '.join(map(to_json, events))}]", headers=JSON)


def error_reply(message: str, status: int) -> Response:
    return Response(json.dumps({"status": "error", "message": message}), status, JSON)


def answering(handler: Handler) -> Handler:
    """Turns a caller's mistake into its reply. Microdot's own way would log a traceback for each."""

    async def answer(*arguments: Any, **path_parts: Any) -> Any:
        try:
            return await handler(*arguments, **path_parts)
        except MynaError as error:
            return error_reply(str(error), error.http_status if isinstance(error, RefusedError) else 400)

    return answer
