"""Puts the HTTP API together: its routes, and the guards that every request passes."""

from aiohttp import web
from aiohttp.typedefs import Handler

from myna.service.accounts import check_account
from myna.service.daemon import Daemon
from myna.service.http.connections import Connection
from myna.service.http.guards import PinGuard, RateLimit, check_header_size, check_origin, check_token
from myna.service.http.replies import explain_refusals
from myna.service.routes import (
    DAEMON,
    control_of,
    drill,
    events,
    grammars,
    listening,
    monitoring,
    pages,
    posted_audio,
    teacher,
)

RATE = web.AppKey("rate", RateLimit)
PIN = web.AppKey("pin", PinGuard)


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    """In this order, a stranger spends nothing that the others need: no calls, PIN guesses or connections."""
    config, connection = control_of(request).config, Connection.of(request)
    check_header_size(request)
    check_origin(config, request.headers)
    if not config.token:
        with connection.cancelling_if_lost():
            await check_account(request.get_extra_info("socket"))
    # A page holds no secret, and a browser cannot send a token for its parts, nor with OPTIONS, which matches no route.
    if request.match_info.http_exception or request.match_info.handler is pages.send:
        return await handler(request)
    check_token(config, request.headers, request.query.get("token", ""))
    if request.path != "/health":
        request.app[RATE].spend()
    if request.path.startswith("/teacher/"):
        request.app[PIN].check(config.teacher_pin, request.headers.get("Teacher-Pin", ""))
    with connection.busy():
        return await handler(request)


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Server": "Myna"})
    if request.headers.get("Origin", "").lower() in control_of(request).config.allowed_origins:
        response.headers["Access-Control-Allow-Origin"] = request.headers["Origin"]
        response.headers["Access-Control-Allow-Methods"] = "GET, POST, PUT, DELETE"
        response.headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type, Teacher-Pin"


def build_app(daemon: Daemon) -> web.Application:
    app = web.Application(middlewares=[explain_refusals, _guard])
    app[DAEMON], app[RATE], app[PIN] = daemon, RateLimit(), PinGuard()
    app.on_response_prepare.append(_add_headers)
    for module in (events, monitoring, listening, grammars, posted_audio, drill, teacher, pages):
        app.add_routes(module.routes)
    return app
