"""The calls that take an audio file."""

import re

from aiohttp import web

from myna.base.errors import MynaError
from myna.service.http.bodies import MOST_AUDIO_BYTES, read_body
from myna.service.http.replies import events_reply
from myna.service.routes import control_of

routes = web.RouteTableDef()


def _number(request: web.Request, name: str) -> int | None:
    if (text := request.query.get(name)) is None:
        return None
    if not re.fullmatch("[0-9]{1,9}", text):
        raise MynaError(f"{name} must be a whole number")
    return int(text)


@routes.post("/recognize")
async def recognize(request: web.Request) -> web.Response:
    control, channel, nbest = control_of(request), _number(request, "channel"), _number(request, "nbest")
    with control.job_slot():
        audio = await read_body(request, MOST_AUDIO_BYTES)
        return events_reply(await control.recognize(audio, request.query.get("grammar"), channel, nbest))


@routes.post("/tone")
async def tone(request: web.Request) -> web.Response:
    control, channel = control_of(request), _number(request, "channel")
    with control.job_slot():
        audio = await read_body(request, MOST_AUDIO_BYTES)
        result = await control.grade(audio, request.query.get("say"), request.query.get("speaker"), channel)
    return events_reply([result])
