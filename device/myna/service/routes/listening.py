"""The calls that say when the daemon listens and what for, and the kiosk's reply."""

from dataclasses import asdict

from aiohttp import web

from myna.live.events import Reply
from myna.service.http.bodies import read_fields
from myna.service.routes import control_of, daemon_of

routes = web.RouteTableDef()


@routes.post("/listen")
async def listen(request: web.Request) -> web.Response:
    [seconds] = await read_fields(request, seconds="seconds")
    return web.json_response({"listen": control_of(request).listen(seconds)})


@routes.post("/stop")
async def stop(request: web.Request) -> web.Response:
    control = control_of(request)
    control.stop_listening()
    return web.json_response(asdict(control.state))


@routes.put("/mute")
async def mute(request: web.Request) -> web.Response:
    muted, seconds = await read_fields(request, "muted", muted="flag", seconds="seconds")
    return web.json_response(asdict(control_of(request).mute(muted, seconds)))


@routes.put("/mode")
async def set_mode(request: web.Request) -> web.Response:
    control = control_of(request)
    await control.set_mode(*await read_fields(request, "mode", mode="text"))
    if control.engine.exercise:
        daemon_of(request).classroom.end_drill()
    return web.json_response(asdict(control.state))


@routes.put("/grammar")
async def choose_grammar(request: web.Request) -> web.Response:
    [name] = await read_fields(request, "name", name="text")
    return web.json_response(asdict(control_of(request).choose_grammar(name)))


@routes.put("/prompt")
async def set_prompt(request: web.Request) -> web.Response:
    control = control_of(request)
    with control.job_slot():
        say, speaker = await read_fields(request, say="text", speaker="text")
        return web.json_response(asdict(await control.set_prompt(say, speaker)))


@routes.post("/reply")
async def reply(request: web.Request) -> web.Response:
    text, speak, examples = await read_fields(request, "text", text="text", speak="flag", examples="texts")
    return web.json_response({"spoken": await control_of(request).reply(Reply(text, examples or []), bool(speak))})
