"""Turns what a call gives, or the mistake that it meets, into an HTTP reply."""

from collections.abc import Iterable

from aiohttp import web
from aiohttp.typedefs import Handler

from myna.base.errors import MynaError
from myna.base.events import Event, to_json
from myna.service.errors import RefusedError


def event_reply(event: Event) -> web.Response:
    return web.json_response(text=to_json(event))


def events_reply(events: Iterable[Event]) -> web.Response:
    return web.json_response(text=f"[{', '.join(map(to_json, events))}]")


def error_reply(message: str, status: int) -> web.Response:
    return web.json_response({"status": "error", "message": message}, status=status)


@web.middleware
async def explain_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except MynaError as error:
        return error_reply(str(error), error.http_status if isinstance(error, RefusedError) else 400)
    except web.HTTPNotFound:
        return error_reply("no such call", 404)
    except web.HTTPMethodNotAllowed as error:
        # OPTIONS is a browser asking whether a page of another origin may make the call.
        reply = web.Response() if request.method == "OPTIONS" else error_reply("that call takes another method", 405)
        reply.headers["Allow"] = error.headers["Allow"]
        return reply
