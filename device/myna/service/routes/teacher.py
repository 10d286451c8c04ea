"""The classroom's calls for the teacher. The guard in api.py asks for the PIN for every path under /teacher."""

from aiohttp import web

from myna.service.http.bodies import read_document, read_fields
from myna.service.routes import control_of, daemon_of

LESSON = "/teacher/lessons/{file:[^/]+}"  # the default pattern leaves out names with braces

routes = web.RouteTableDef()


@routes.get("/teacher/report")
async def report(request: web.Request) -> web.Response:
    with control_of(request).job_slot():
        return web.json_response(await daemon_of(request).classroom.report())


@routes.get("/teacher/export.csv")
async def export(request: web.Request) -> web.Response:
    with control_of(request).job_slot():
        return web.Response(body=await daemon_of(request).classroom.export(), content_type="text/csv", charset="utf-8")


@routes.delete("/teacher/learner")
async def delete_learner(request: web.Request) -> web.Response:
    # In the body, since a browser would tidy a name such as .. out of the path.
    [name] = await read_fields(request, "name", name="text")
    await daemon_of(request).classroom.delete_learner(name)
    return web.json_response({})


@routes.put(LESSON)
async def add_lesson(request: web.Request) -> web.Response:
    classroom = daemon_of(request).classroom
    with control_of(request).job_slot():
        text = await read_document(request, classroom.most_lesson_bytes)
        return web.json_response(await classroom.add_lesson(request.match_info["file"], text))


@routes.delete(LESSON)
async def remove_lesson(request: web.Request) -> web.Response:
    await daemon_of(request).classroom.remove_lesson(request.match_info["file"])
    return web.json_response({})
