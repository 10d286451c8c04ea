"""The classroom's calls: those for learners, and those behind the teacher's PIN."""

from typing import Any
from urllib.parse import unquote

from microdot import Microdot, Request, Response

from myna.service.bodies import read_document, read_fields
from myna.service.control import Control
from myna.service.guards import PinGuard
from myna.service.replies import answering, event_reply


def add_drill_calls(app: Microdot, control: Control) -> None:
    @app.get("/drill/choices")
    @answering
    async def choices(_: Request) -> dict[str, Any]:
        with control.job_slot():
            return await control.classroom.choices()

    @app.put("/drill")
    @answering
    async def start(request: Request) -> Response:
        with control.job_slot():
            fields = await read_fields(request, "lesson", lesson="text", learner="text")
            return event_reply(await control.classroom.start_drill(*fields))

    @app.get("/drill")
    @answering
    async def state(_: Request) -> Response:
        return event_reply(control.classroom.state)

    @app.post("/drill/next")
    @answering
    async def advance(_: Request) -> Response:
        return event_reply(control.classroom.advance())

    @app.delete("/drill")
    async def end(_: Request) -> dict[str, Any]:
        control.classroom.end_drill()
        return {}

    @app.get("/drill/audio")
    @answering
    async def audio(request: Request) -> Response:
        with control.job_slot():
            wav = await control.classroom.recording(request.args.get("corrected") == "true")
        return Response(wav, headers={"Content-Type": "audio/wav"})


def add_teacher_calls(app: Microdot, control: Control) -> None:
    teacher, pin = Microdot(), PinGuard()

    @teacher.before_request
    @answering
    async def guard(request: Request) -> None:
        pin.check(control.config.teacher_pin, request.headers.get("Teacher-Pin", ""))

    @teacher.get("/report")
    @answering
    async def report(_: Request) -> dict[str, Any]:
        with control.job_slot():
            return await control.classroom.report()

    @teacher.get("/export.csv")
    @answering
    async def export(_: Request) -> Response:
        with control.job_slot():
            return Response(await control.classroom.export(), headers={"Content-Type": "text/csv; charset=utf-8"})

    @teacher.delete("/learner")
    @answering
    async def delete_learner(request: Request) -> dict[str, Any]:
        # In the body, since a browser would tidy a name such as .. out of the path.
        await control.classroom.delete_learner(*await read_fields(request, "name", name="text"))
        return {}

    @teacher.put("/lessons/<file>")
    @answering
    async def add_lesson(request: Request, file: str) -> dict[str, Any]:
        with control.job_slot():
            text = await read_document(request, control.classroom.most_lesson_bytes)
            return await control.classroom.add_lesson(unquote(file), text)

    @teacher.delete("/lessons/<file>")
    @answering
    async def remove_lesson(_: Request, file: str) -> dict[str, Any]:
        await control.classroom.remove_lesson(unquote(file))
        return {}

    app.mount(teacher, "/teacher", local=True)
