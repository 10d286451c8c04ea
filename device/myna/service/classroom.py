"""Runs a drill on the daemon's microphone. The database has a thread of its own, so no verdict waits for a disk."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from myna.base.arrays import Int16s
from myna.classroom.drill import Drill
from myna.classroom.events import DrillEnded, DrillState
from myna.classroom.lessons import MOST_BYTES, Lesson
from myna.classroom.library import INCLUDED, LessonLibrary
from myna.classroom.progress import Attempt, Progress
from myna.classroom.reports import class_report, export_csv
from myna.live.tasks import Practice
from myna.service.control import Control
from myna.service.errors import RefusedError
from myna.tones.events import ToneResult, Tones
from myna.tones.voices import name_key

ABANDONED_SECONDS = 600  # then the drill ends, its recording is dropped, and the daemon is back in its mode


def _listed(lesson: Lesson) -> dict[str, Any]:
    return {"name": lesson.name, "title": lesson.title, "items": len(lesson.items), "own": lesson.name not in INCLUDED}


class Classroom:
    most_lesson_bytes = MOST_BYTES

    def __init__(self, control: Control, folder: Path) -> None:
        self._control = control
        self._folder = folder
        self._progress = Progress(self._folder)
        self._disk = ThreadPoolExecutor(1)
        self._library: LessonLibrary | None = None
        self._drill: Drill | None = None
        self._abandoning: asyncio.TimerHandle | None = None

    def _on_disk[Outcome](self, job: Callable[..., Outcome], *arguments: Any) -> asyncio.Future[Outcome]:
        return asyncio.get_running_loop().run_in_executor(self._disk, job, *arguments)

    async def _in_library[Outcome](self, job: Callable[..., Outcome], *arguments: Any) -> Outcome:
        model = (await self._control.listening_grader()).model
        if not self._library or self._library.model is not model:  # a reload brings another
            self._library = LessonLibrary(self._folder, model)
        return await self._control.off_thread(job, self._library, *arguments)

    @property
    def drill(self) -> Drill:
        if not self._drill:
            raise RefusedError("no drill is going on")
        return self._drill

    @property
    def state(self) -> DrillState:
        return self.drill.state(self._progress.warning)

    def _announce(self) -> None:
        self._control.broadcast.publish(self.state)
        if self._abandoning:
            self._abandoning.cancel()
        self._abandoning = asyncio.get_running_loop().call_later(ABANDONED_SECONDS, self.end_drill)

    def _keep(self, attempt: Attempt) -> None:
        def announce_change(_: object, shown: str | None = self._progress.warning) -> None:
            if self._drill and self._progress.warning != shown:
                self._announce()

        self._on_disk(self._progress.record, attempt).add_done_callback(announce_change)

    def _hear(self, samples: Int16s) -> ToneResult:
        result = self.drill.hear(samples)
        if isinstance(result, Tones):
            self._announce()
        return result

    def _listen_for_item(self) -> DrillState:
        self._control.set_exercise(Practice.of_drill(self.drill, self._hear))
        self._announce()
        return self.state

    async def start_drill(self, lesson_name: str, name: str | None) -> DrillState:
        """There is one microphone, so this ends any other drill."""
        lesson = await self._in_library(LessonLibrary.lesson, lesson_name)
        learner = await self._on_disk(self._progress.learner, name, lesson.name)
        grader = await self._control.listening_grader()
        self.end_drill()
        self._drill = Drill(grader, lesson, learner, self._keep)
        return self._listen_for_item()

    def advance(self) -> DrillState:
        self._control.microphone.catch_up()
        self.drill.advance()
        return self._listen_for_item()

    def end_drill(self) -> None:
        if ended := self._drill:
            self._drill = None
            self._control.set_exercise(None)
            self._control.broadcast.publish(DrillEnded(ended.id))

    async def recording(self, corrected: bool) -> bytes:
        if not (recording := self.drill.recording):
            raise RefusedError("there is no attempt to play yet")
        return await self._control.off_thread(recording.wav, corrected)

    async def choices(self) -> dict[str, Any]:
        lessons, _ = await self._in_library(LessonLibrary.survey)
        names = await self._on_disk(self._progress.names)
        return {"learners": names, "lessons": list(map(_listed, lessons)), "warning": self._progress.warning}

    async def report(self) -> dict[str, Any]:
        lessons, mistakes = await self._in_library(LessonLibrary.survey)
        figures = await self._on_disk(class_report, self._progress, lessons)
        return {
            **figures,
            "lessons": list(map(_listed, lessons)),
            "mistakes": mistakes,
            "warning": self._progress.warning,
        }

    async def export(self) -> bytes:
        return await self._on_disk(export_csv, self._progress)

    async def delete_learner(self, name: str) -> None:
        if self._drill and name_key(self._drill.learner or "") == name_key(name):
            self.end_drill()  # or the next attempt would bring them back
        await self._on_disk(self._progress.delete, name)

    async def add_lesson(self, file: str, text: str) -> dict[str, Any]:
        return _listed(await self._in_library(LessonLibrary.add, file, text))

    async def remove_lesson(self, file: str) -> None:
        await self._in_library(LessonLibrary.remove, file)

    async def close(self) -> None:
        await self._on_disk(self._progress.close)
