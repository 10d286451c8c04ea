"""The daemon's HTTP API. docs/api.md describes each call."""

import asyncio
from contextlib import suppress
from dataclasses import asdict
from typing import Any
from urllib.parse import unquote

from microdot import Microdot, Request, Response

from myna.base.events import to_json
from myna.live.events import Reply
from myna.service.bodies import MOST_AUDIO_BYTES, read_body, read_fields, read_slot_values
from myna.service.broadcast import Subscription
from myna.service.classroom_calls import add_drill_calls, add_teacher_calls
from myna.service.connections import Connection
from myna.service.control import Control, RefusedError
from myna.service.grammar_calls import add_grammar_calls
from myna.service.guards import RateLimit, check_origin, check_token
from myna.service.metrics import render_metrics
from myna.service.pages import add_pages, is_page
from myna.service.replies import answering, error_reply, events_reply

MOST_HEADER_BYTES = 16_384
HEADER_SECONDS = 10
MOST_EVENT_CLIENTS = 16
HEARTBEAT_SECONDS = 15


class EventStream:
    """The body of a server-sent event stream. It starts with the present state, which has no sequence number."""

    def __init__(self, control: Control, connection: Connection) -> None:
        self.subscription = Subscription(connection.abort)
        for event in (control.state, control.microphone.state):
            self.subscription.lines.put_nowait(to_json(event))
        self._subscriptions = control.broadcast.subscriptions
        self._subscriptions.add(self.subscription)
        self._hung_up = asyncio.ensure_future(connection.hung_up())
        self._hung_up.add_done_callback(self._end)

    def _end(self, _: object) -> None:
        self._subscriptions.discard(self.subscription)
        with suppress(asyncio.QueueFull):
            self.subscription.lines.put_nowait("")

    def __aiter__(self) -> EventStream:
        return self

    async def __anext__(self) -> str:
        try:
            async with asyncio.timeout(HEARTBEAT_SECONDS):
                lines = [await self.subscription.lines.get()]
        except TimeoutError:
            return ":\n\n"
        if self._hung_up.done():
            raise StopAsyncIteration
        lines += [self.subscription.lines.get_nowait() for _ in range(self.subscription.lines.qsize())]
        return "".join(f"data: {line}\n\n" for line in lines)


def _add_guards(app: Microdot, control: Control) -> None:
    rate = RateLimit()

    @app.before_request
    @answering
    async def guard(request: Request) -> None:
        check_origin(control.config, request.headers)
        if not is_page(request.path):  # a page holds no secret, and a browser cannot send a token for its parts
            check_token(control.config, request.headers, request.args.get("token", ""))
        if request.path != "/health":
            rate.spend()

    @app.after_request
    @app.after_error_request
    async def add_headers(request: Request | None, response: Response) -> None:
        response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
        if request and request.headers.get("Origin", "").lower() in control.config.allowed_origins:
            response.headers["Access-Control-Allow-Origin"] = request.headers["Origin"]
            response.headers["Access-Control-Allow-Methods"] = "GET, POST, PUT, DELETE"
            response.headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type, Teacher-Pin"

    for status, message in {
        400: "not an HTTP request",
        404: "no such call",
        405: "that call takes another method",
    }.items():

        async def explain(_: Request, status: int = status, message: str = message) -> Response:
            return error_reply(message, status)

        app.errorhandler(status)(explain)


def _add_readings(app: Microdot, control: Control) -> None:
    @app.get("/events")
    @answering
    async def events(request: Request) -> Response:
        if len(control.broadcast.subscriptions) >= MOST_EVENT_CLIENTS:
            raise RefusedError(f"the event stream already has {MOST_EVENT_CLIENTS} clients", 503)
        return Response(EventStream(control, request.sock[0]), headers={"Content-Type": "text/event-stream"})

    @app.get("/health")
    async def health(_: Request) -> tuple[dict[str, Any], int]:
        microphone = control.microphone.state
        well = microphone.state in ("open", "off")
        report = {"microphone": asdict(microphone), "listening": control.engine.listening, **asdict(control.state)}
        return {"status": "ok" if well else "deaf", **report}, 200 if well else 503

    @app.get("/metrics")
    async def metrics(_: Request) -> Response:
        return Response(render_metrics(control), headers={"Content-Type": "text/plain; version=0.0.4; charset=utf-8"})


def _add_calls(app: Microdot, control: Control) -> None:
    @app.post("/listen")
    @answering
    async def listen(request: Request) -> dict[str, Any]:
        return {"listen": control.listen(*await read_fields(request, seconds="seconds"))}

    @app.post("/stop")
    @answering
    async def stop(_: Request) -> dict[str, Any]:
        control.stop_listening()
        return asdict(control.state)

    @app.put("/mute")
    @answering
    async def mute(request: Request) -> dict[str, Any]:
        return asdict(control.mute(*await read_fields(request, "muted", muted="flag", seconds="seconds")))

    @app.put("/mode")
    @answering
    async def mode(request: Request) -> dict[str, Any]:
        await control.set_mode(*await read_fields(request, "mode", mode="text"))
        if control.engine.exercise:
            control.classroom.end_drill()
        return asdict(control.state)

    @app.post("/reply")
    @answering
    async def reply(request: Request) -> dict[str, Any]:
        control.broadcast.publish(Reply(*await read_fields(request, "text", text="text")))
        return {}

    @app.put("/grammar")
    @answering
    async def grammar(request: Request) -> dict[str, Any]:
        return asdict(control.choose_grammar(*await read_fields(request, "name", name="text")))

    @app.put("/grammars/<name>/slots/<slot>")
    @answering
    async def slot_values(request: Request, name: str, slot: str) -> dict[str, Any]:
        with control.job_slot():
            query = await control.replace_values(unquote(name), {unquote(slot): await read_slot_values(request)})
        return {"guesses": {each.word: each.phones for each in query.grammar.guesses}}

    @app.put("/prompt")
    @answering
    async def prompt(request: Request) -> dict[str, Any]:
        with control.job_slot():
            return asdict(await control.set_prompt(*await read_fields(request, say="text", speaker="text")))

    @app.post("/recognize")
    @answering
    async def recognize(request: Request) -> Response:
        with control.job_slot():
            return events_reply(
                await control.recognize(await read_body(request, MOST_AUDIO_BYTES), request.args.get("grammar"))
            )

    @app.post("/tone")
    @answering
    async def tone(request: Request) -> Response:
        with control.job_slot():
            audio = await read_body(request, MOST_AUDIO_BYTES)
            return events_reply([await control.grade(audio, request.args.get("say"), request.args.get("speaker"))])


class Api:
    def __init__(self, control: Control) -> None:
        # Bodies are read by each call, after the guards and within its own limit.
        Request.max_body_length, Request.max_content_length, Request.max_readline = (
            -(1 << 62),
            1 << 62,
            MOST_HEADER_BYTES,
        )
        self._app = Microdot()
        for add in (_add_guards, _add_readings, _add_calls, add_grammar_calls, add_drill_calls, add_teacher_calls):
            add(self._app, control)
        add_pages(self._app)

    async def handle(self, connection: Connection) -> None:
        connection.allow(MOST_HEADER_BYTES, HEADER_SECONDS)
        try:
            request = await Request.create(self._app, connection, connection, connection.get_extra_info("peername"))
        except ValueError, IndexError:
            request = None
        await (await self._app.dispatch_request(request)).write(connection)
        await connection.finish()
