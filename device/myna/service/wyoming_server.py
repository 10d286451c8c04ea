"""Speech to text for Home Assistant, over the Wyoming protocol. It needs the wyoming extra."""

import asyncio
import logging
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import numpy as np
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, async_read_event, async_write_event
from wyoming.info import AsrModel, AsrProgram, Attribution, Describe, Info

from myna.audio.files import Converter
from myna.base.errors import AudioError, MynaError
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.recognition.results import Understood
from myna.service.connections import WRITE_SECONDS, Connection
from myna.service.control import LONGEST_POSTED_SECONDS, Control

log = logging.getLogger(__name__)

MOST_EVENT_BYTES = 2_000_000
IDLE_SECONDS = 30
MOST_CLIENTS = 8


def _info(control: Control) -> Event:
    """Each named grammar appears as a model."""
    common: dict[str, Any] = {"attribution": Attribution("Myna", ""), "installed": True, "version": version("myna")}
    models = [
        AsrModel(name=name, description=f"The grammar {name}", languages=[query.model.language], **common)
        for name, query in control.engine.tasks.queries.items()
    ]
    return Info(asr=[AsrProgram(name="myna", description="Offline recogniser", models=models, **common)]).event()


@dataclass
class _Request:
    grammar: str | None = None
    converter: Converter | None = None
    pcm: bytearray = field(default_factory=bytearray)  # 16 kHz mono

    def add(self, chunk: AudioChunk) -> None:
        if chunk.width != 2 or not 1 <= chunk.channels <= 16 or len(chunk.audio) % (2 * chunk.channels):
            raise AudioError("the audio must be whole frames of 16-bit samples")
        self.converter = self.converter or Converter(chunk.rate)
        self.pcm += self.converter.push_pcm(chunk.audio, chunk.channels).tobytes()
        if len(self.pcm) > 2 * LONGEST_POSTED_SECONDS * SAMPLE_RATE_HZ:
            raise AudioError(f"the audio is longer than the limit of {LONGEST_POSTED_SECONDS} s")

    async def transcribe(self, control: Control) -> Event:
        """Speech that is not in the grammar gives an empty text, which Home Assistant takes as not understood."""
        self.pcm += self.converter.finish().tobytes() if self.converter else b""
        with control.job_slot():
            results = await control.recognize(np.frombuffer(self.pcm, np.int16), self.grammar)
        return Transcript(next((each.text for each in results if isinstance(each, Understood)), "")).event()


class WyomingServer:
    def __init__(self, control: Control) -> None:
        self._control = control
        self._clients = 0

    async def _converse(self, connection: Connection) -> None:
        request = _Request()
        while True:
            connection.allow(MOST_EVENT_BYTES, IDLE_SECONDS)
            event = await async_read_event(connection)  # type: ignore[arg-type]
            if event is None:
                return
            if Describe.is_type(event.type):
                await self._send(connection, _info(self._control))
            elif Transcribe.is_type(event.type):
                request = _Request(Transcribe.from_event(event).name)
            elif AudioStart.is_type(event.type):
                request = _Request(request.grammar)
            elif AudioChunk.is_type(event.type):
                request.add(AudioChunk.from_event(event))
            elif AudioStop.is_type(event.type):
                await self._send(connection, await request.transcribe(self._control))
                request = _Request()

    @staticmethod
    async def _send(connection: Connection, event: Event) -> None:
        async with asyncio.timeout(WRITE_SECONDS):
            await async_write_event(event, connection.writer)

    async def handle(self, connection: Connection) -> None:
        allowed = any(connection.address in each for each in self._control.config.wyoming_allowed)
        if not allowed or self._clients >= MOST_CLIENTS:
            log.warning(
                "refused Wyoming to %s: %s", connection.address, "too many clients" if allowed else "not allowed"
            )
            return
        self._clients += 1
        try:
            await self._converse(connection)
        except (MynaError, LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
            message = str(error) if isinstance(error, MynaError) else "a malformed event"
            await self._send(connection, Error(message).event())
            await connection.finish()
        finally:
            self._clients -= 1
