"""The classroom's calls for learners."""

from aiohttp import web

from myna.service.http.bodies import read_fields
from myna.service.http.replies import event_reply
from myna.service.routes import control_of, daemon_of

routes = web.RouteTableDef()


@routes.get("/drill/choices")
async def choices(request: web.Request) -> web.Response:
    with control_of(request).job_slot():
        return web.json_response(await daemon_of(request).classroom.choices())


@routes.put("/drill")
async def start(request: web.Request) -> web.Response:
    with control_of(request).job_slot():
        lesson, learner = await read_fields(request, "lesson", lesson="text", learner="text")
        return event_reply(await daemon_of(request).classroom.start_drill(lesson, learner))


@routes.get("/drill")
async def state(request: web.Request) -> web.Response:
    return event_reply(daemon_of(request).classroom.state)


@routes.post("/drill/next")
async def advance(request: web.Request) -> web.Response:
    return event_reply(daemon_of(request).classroom.advance())


@routes.delete("/drill")
async def end(request: web.Request) -> web.Response:
    daemon_of(request).classroom.end_drill()
    return web.json_response({})


@routes.get("/drill/audio")
async def audio(request: web.Request) -> web.Response:
    with control_of(request).job_slot():
        wav = await daemon_of(request).classroom.recording(request.query.get("corrected") == "true")
    return web.Response(body=wav, content_type="audio/wav")
