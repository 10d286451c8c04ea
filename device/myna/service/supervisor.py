"""Keeps a microphone open for as long as the daemon runs, and says when it cannot."""

import asyncio
import logging
import time
from contextlib import closing, suppress

from myna.audio.faults import opening_faults
from myna.audio.microphone import Capture
from myna.base.errors import AudioError
from myna.live.config import NO_MICROPHONE
from myna.live.engine import Engine
from myna.live.events import MicrophoneState
from myna.service.broadcast import Broadcast

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.7
# Between reads while nobody speaks: waking up costs more than the listening does.
IDLE_SECONDS = 0.16
DOZING_SECONDS = 0.4


async def _readable(capture: Capture) -> None:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(capture.fileno(), ready.set)
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(capture.deadline - time.monotonic()):
                await ready.wait()
    finally:
        loop.remove_reader(capture.fileno())


class MicrophoneSupervisor:
    def __init__(self, engine: Engine, broadcast: Broadcast) -> None:
        self._engine, self._broadcast = engine, broadcast
        self._capture: Capture | None = None
        self.state = MicrophoneState("opening", "")
        self.dropped_blocks = self.losses = 0

    def _announce(self, state: str, message: str) -> None:
        if (state, message) == (self.state.state, self.state.message):
            return
        self.losses += self.state.state == "open" and state == "lost"
        self.state = MicrophoneState(state, message)
        self._engine.interrupt("microphone")
        self._broadcast.publish(self.state)
        if state == "lost":
            log.warning("no microphone: %s", ". ".join([message, *opening_faults()]))
        else:
            log.info("microphone %s: %s", state, message)

    def _take(self, capture: Capture) -> bool:
        dropped = capture.dropped_blocks
        samples = capture.read()
        if len(samples):
            self._announce("open", f"'{capture.name}' at {capture.rate_hz} Hz, {capture.channels} channels")
            self.dropped_blocks += capture.dropped_blocks - dropped
            self._engine.hear(samples)
        return bool(len(samples))

    def catch_up(self) -> None:
        """Hears the audio that is waiting, so that a call acts on the present and not on the last read."""
        with suppress(AudioError):  # the supervising task meets it next
            while self._capture and self.state.state == "open" and self._take(self._capture):
                pass

    @property
    def _configured(self) -> tuple[str, int | None]:
        config = self._engine.tasks.config
        return config.microphone, config.channel

    async def _listen(self, name: str, channel: int | None) -> None:
        with closing(Capture(name, channel)) as capture:
            self._capture = capture
            try:
                while (name, channel) == self._configured:
                    if not self._take(capture):
                        await _readable(capture)
                    elif capture.has_backlog:
                        await asyncio.sleep(0)
                    elif self._engine.listening or self._engine.exercise:
                        await _readable(capture)
                    else:
                        await asyncio.sleep(DOZING_SECONDS if self._engine.dozing else IDLE_SECONDS)
            finally:
                self._capture = None

    async def run(self) -> None:
        while True:
            name, channel = self._configured
            try:
                if name == NO_MICROPHONE:
                    self._announce("off", "none is configured")
                else:
                    await self._listen(name, channel)
                    self._announce("opening", "the configuration names another")
            except AudioError as error:
                self._announce("lost", str(error))
            await asyncio.sleep(RETRY_SECONDS)
