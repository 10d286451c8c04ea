"""What clients and signals can ask of the daemon. Slow work goes to other threads, so listening never waits."""

import asyncio
import random
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from time import monotonic
from typing import Any

from myna.audio.files import read_at_most
from myna.base.arrays import Int16s
from myna.base.errors import MynaError, suggestion
from myna.base.events import Event
from myna.grammar.templates import is_plain
from myna.live.config import MODES, Config
from myna.live.engine import Engine, Turn, audio_of
from myna.live.events import Reply, State
from myna.live.tasks import Practice, Query, SlotLists, Tasks
from myna.recognition.recognizer import Recognizer
from myna.recognition.results import NoSpeech, Rejected, Result, Understood, replaces_earlier
from myna.service.broadcast import Broadcast
from myna.service.editing import edited
from myna.service.errors import RefusedError
from myna.service.refusals import Refusals
from myna.service.speaking import Speaker
from myna.service.supervisor import MicrophoneSupervisor
from myna.tones.events import ToneResult
from myna.tones.grader import ToneGrader

MOST_WAITING_JOBS = 4
LONGEST_POSTED_SECONDS = 60
REPLY_STANDS_SECONDS = 30
NEEDS_RESTART = ("host", "port", "wyoming_host", "wyoming_port", "classroom")


class Control:
    def __init__(self, config: Config) -> None:
        self.broadcast = Broadcast()
        self.engine = Engine(Tasks.build(config), self._publish, self._judge_off_thread)
        self.microphone = MicrophoneSupervisor(self.engine, self.broadcast)
        self.speaker = Speaker(self.engine, self.microphone, self._changed)
        self.refusals = Refusals(lambda: self.config)
        self.engine.on_refusal = self.refusals.add
        self._reply, self._replied_at = Reply(""), 0.0
        self._revision = 0
        self._worker = ThreadPoolExecutor(1)
        self._judging = ThreadPoolExecutor(1)  # so that a customer does not wait behind a slow call
        self._jobs = 0
        self._changing = asyncio.Lock()  # each change builds on the one before
        self._unmuting: asyncio.TimerHandle | None = None
        # For posted audio. The engine's own belong to the listening thread.
        self._recognizer: tuple[Recognizer, int] | None = None  # with its n-best
        self._grader: ToneGrader | None = None

    @property
    def config(self) -> Config:
        return self.engine.tasks.config

    @property
    def state(self) -> State:
        engine, practice = self.engine, self.engine.tasks.practice
        grammars = list(engine.tasks.queries)
        mode = "tones" if engine.exercise else engine.mode
        return State(
            mode,
            engine.muted,
            engine.grammar_name,
            grammars,
            practice.say if practice else None,
            engine.speaking,
            self._wake_phrase,
            bool(self.config.refused_audio),
            self._revision,
        )

    @property
    def _wake_phrase(self) -> str | None:
        if not (wake := self.engine.tasks.wake):
            return None
        return self.config.wake_phrase if is_plain(self.config.wake_phrase) else wake.grammar.sample(random.Random(0))

    @property
    def standing_reply(self) -> Reply | None:
        """The reply that a page would still be showing, for one that has just been opened."""
        return self._reply if self._reply.text and monotonic() < self._replied_at + REPLY_STANDS_SECONDS else None

    def _publish(self, event: Event, listen: int | None) -> None:
        if isinstance(event, Understood) or replaces_earlier(event):  # the reply was to something older
            self._reply = Reply("")
            self.speaker.hush()
        self.broadcast.publish(event, listen)

    async def reply(self, reply: Reply, speak: bool) -> bool:
        """Gives whether it was said aloud, to its end."""
        self._reply, self._replied_at = reply, monotonic()
        self.broadcast.publish(reply)
        self.speaker.hush()
        if not speak or not reply.text.strip():
            return False
        query = self.engine.tasks.queries.get(self.engine.grammar_name or "")
        return await self.speaker.say(reply.text, self.config.voice or (query.model.language if query else "en"))

    @contextmanager
    def job_slot(self) -> Iterator[None]:
        """Bounds the slow calls in hand, and so the memory that their bodies take."""
        if self._jobs >= MOST_WAITING_JOBS:
            raise RefusedError(f"{MOST_WAITING_JOBS} slow calls are already waiting; try again", 503)
        self._jobs += 1
        try:
            yield
        finally:
            self._jobs -= 1

    async def off_thread[Outcome](self, job: Callable[..., Outcome], *arguments: Any) -> Outcome:
        return await asyncio.get_running_loop().run_in_executor(self._worker, job, *arguments)

    def _judge_off_thread(self, job: Callable[[], Turn], then: Callable[[Turn], None]) -> None:
        judged = asyncio.get_running_loop().run_in_executor(self._judging, job)
        judged.add_done_callback(lambda done: then(done.result()))

    def _changed(self) -> State:
        self.broadcast.publish(self.state)
        self.engine.settle()
        return self.state

    def query(self, name: str | None) -> Query:
        queries = self.engine.tasks.queries
        name = self.engine.grammar_name if name is None else name
        if name is None:
            raise RefusedError("no grammar is configured")
        if name not in queries:
            raise RefusedError(f"there is no grammar '{name}'{suggestion(name, queries)}", 404)
        return queries[name]

    def listen(self, seconds: float | None) -> int:
        self.microphone.catch_up()
        if self.state.mode != "tones":
            self.query(None)
        if self.engine.muted or self.microphone.state.state != "open":
            raise RefusedError("the daemon is muted" if self.engine.muted else "there is no microphone")
        if self.engine.speaking:
            self.speaker.hush()
        return self.engine.listen(seconds)

    def stop_listening(self) -> None:
        self.microphone.catch_up()
        self.engine.stop()

    def mute(self, muted: bool, seconds: float | None = None) -> State:
        """With `seconds` it ends by itself, so a client that dies while it speaks leaves no deaf kiosk."""
        self.microphone.catch_up()
        if self._unmuting:
            self._unmuting.cancel()
        if muted and seconds:
            self._unmuting = asyncio.get_running_loop().call_later(seconds, self.mute, False)
        if muted != self.engine.muted:
            self.engine.muted = muted
            self.engine.interrupt("muted")
        return self._changed()

    def choose_grammar(self, name: str) -> State:
        self.microphone.catch_up()
        self.engine.grammar_name = self.query(name).name
        return self._changed()

    async def replace_values(self, name: str, slots: SlotLists) -> Query:
        async with self._changing:
            self.engine.tasks.queries[name] = query = await self.off_thread(self.query(name).with_values, slots)
            self._revision += 1
        self._changed()
        return query

    async def edit_grammar(self, name: str, text: str, save: bool, version: str | None) -> Query:
        """Unless it is saved, the edit lasts until the next reload."""
        async with self._changing:
            query = await self.off_thread(edited, self.query(name), text, self.config, save, version)
            self.engine.tasks.queries[name] = query
            self._revision += 1
        self._changed()
        return query

    def set_exercise(self, exercise: Practice | None) -> None:
        self.engine.set_exercise(exercise)
        self._changed()

    async def listening_grader(self) -> ToneGrader:
        while not (practice := self.engine.tasks.practice):
            await self.set_prompt(None, None)
        return practice.grader

    async def set_prompt(self, say: str | None, speaker: str | None) -> State:
        async with self._changing:
            practice = self.engine.tasks.practice
            grader = practice.grader if practice else await self.off_thread(ToneGrader, self.config.tone_model)
            self.engine.tasks.practice = await self.off_thread(Practice.build, grader, say, speaker)
        return self._changed()

    async def set_mode(self, mode: str) -> State:
        if mode not in MODES:
            raise MynaError(f"the mode must be one of {', '.join(MODES)}")
        if mode == "wake" and not self.engine.tasks.wake:
            raise RefusedError("no wake_phrase is configured")
        if mode == "tones":
            await self.listening_grader()
        if mode != self.engine.mode:
            self.microphone.catch_up()
            self.engine.mode = mode
            self.engine.interrupt("mode")
        return self._changed()

    async def recognize(
        self, audio: bytes | Int16s, name: str | None, channel: int | None = None, nbest: int | None = None
    ) -> list[Result | NoSpeech]:
        query, config = self.query(name), self.config
        wanted = config.nbest if nbest is None else nbest

        def job() -> tuple[Int16s, list[Result | NoSpeech]]:
            samples, kept = read_at_most(audio, LONGEST_POSTED_SECONDS, channel), self._recognizer
            if not kept or kept[0].grammar is not query.grammar or kept[1] != wanted:
                kept = self._recognizer = (
                    Recognizer(query.grammar, None, config.threshold, wanted, config.pauses),
                    wanted,
                )
            return samples, kept[0].recognize(samples)

        samples, results = await self.off_thread(job)
        for result in results:
            if isinstance(result, Rejected):
                self.refusals.add(query, result, audio_of(result, samples))
        return results

    async def grade(self, audio: bytes, say: str | None, speaker: str | None, channel: int | None) -> ToneResult:
        def job() -> ToneResult:
            grader = self._grader = self._grader or ToneGrader(self.config.tone_model)
            return grader.grade(read_at_most(audio, LONGEST_POSTED_SECONDS, channel), say, speaker)

        return await self.off_thread(job)

    async def reload(self, read_config: Callable[[], Config]) -> None:
        """Changes everything or, after any mistake, nothing."""
        async with self._changing:
            old, engine = self.config, self.engine
            built = await self.off_thread(lambda: Tasks.build(read_config(), engine.tasks))
            if moved := [key for key in NEEDS_RESTART if getattr(old, key) != getattr(built.config, key)]:
                raise MynaError(f"a change of {' and '.join(moved)} needs a restart")
            engine.tasks, self._grader = built, None
            self._revision += 1
            if engine.grammar_name not in built.queries or list(old.grammars)[:1] != list(built.queries)[:1]:
                engine.grammar_name = next(iter(built.queries), None)
        keeps_mode = built.config.mode == old.mode and (engine.mode != "wake" or built.wake)
        await self.set_mode(engine.mode if keeps_mode else built.config.mode)
