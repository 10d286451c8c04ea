"""Speech to text for Home Assistant, over the Wyoming protocol. It needs the wyoming extra."""

import asyncio
import ipaddress
import logging
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import numpy as np
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, async_read_event, async_write_event
from wyoming.info import AsrModel, AsrProgram, Attribution, Describe, Info

from myna.audio.mixing import Converter
from myna.base.errors import AudioError, MynaError
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.live.tasks import Query
from myna.model.loading import language_code
from myna.recognition.results import Understood, standing
from myna.service.accounts import check_account
from myna.service.control import LONGEST_POSTED_SECONDS, Control
from myna.service.errors import RefusedError

log = logging.getLogger(__name__)

MOST_EVENT_BYTES = 2_000_000
LONGEST_LINE_BYTES = 8192
IDLE_SECONDS = 30
MOST_CLIENTS = 8


def _tags(query: Query) -> list[str]:
    """Its language as Home Assistant names it, as the grammar does, and as the model does."""
    grammar = query.grammar
    return list(dict.fromkeys([grammar.automaton.language.usual_code, grammar.source.language, query.model.language]))


def _grammar_for(request: Transcribe, control: Control) -> str | None:
    """Home Assistant sends only a language. Among its grammars the region counts first, and then the one in use."""
    if request.name or not request.language:
        return request.name
    wanted, queries = request.language.lower().replace("_", "-"), control.engine.tasks.queries.values()
    if not (fitting := [each for each in queries if each.model.language == language_code(wanted)]):
        raise MynaError(f"no grammar has the language '{request.language[:40]}'")

    def fit(query: Query) -> tuple[bool, bool]:
        has_region = "-" in wanted and query.grammar.source.language.lower().replace("_", "-") == wanted
        return has_region, query.name == control.engine.grammar_name

    return max(fitting, key=fit).name


def _info(control: Control) -> Event:
    """Each named grammar appears as a model."""
    common: dict[str, Any] = {"attribution": Attribution("Myna", ""), "installed": True, "version": version("myna")}
    models = [
        AsrModel(name=name, description=f"The grammar {name}", languages=_tags(query), **common)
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
        return Transcript(next((each.text for each in standing(results) if isinstance(each, Understood)), "")).event()


class _EventReader:
    """Stands in for the stream while one event is read, for the library would take any length that it is told."""

    def __init__(self, stream: asyncio.StreamReader) -> None:
        self.readline, self._stream, self._bytes_left = stream.readline, stream, MOST_EVENT_BYTES

    async def readexactly(self, count: int) -> bytes:
        self._bytes_left -= count
        if self._bytes_left < 0:
            raise MynaError(f"an event is larger than the limit of {MOST_EVENT_BYTES:,} bytes")
        return await self._stream.readexactly(count)


async def _read_event(stream: asyncio.StreamReader) -> Event | None:
    return await asyncio.wait_for(async_read_event(_EventReader(stream)), IDLE_SECONDS)  # type: ignore[arg-type]


class WyomingServer:
    def __init__(self, control: Control) -> None:
        self._control = control
        self._clients = 0

    def protocol(self) -> asyncio.Protocol:
        """For one connection."""
        return asyncio.StreamReaderProtocol(asyncio.StreamReader(LONGEST_LINE_BYTES), self._handle)

    async def _admit(self, writer: asyncio.StreamWriter) -> bool:
        """The protocol has no token, so a client on this machine is always judged by its account as well."""
        connection = writer.get_extra_info("socket")
        host = connection.getpeername()[0]
        address = ipaddress.ip_address(host)
        try:
            if not any(address in each for each in self._control.config.wyoming_allowed):
                raise RefusedError("it is not in wyoming_allowed")
            if self._clients > MOST_CLIENTS:
                raise RefusedError("too many clients")
            if address.is_loopback or host == connection.getsockname()[0]:
                await check_account(connection)
        except RefusedError as error:
            log.warning("refused Wyoming to %s: %s", address, error)
            return False
        return True

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        request = _Request()
        while event := await _read_event(reader):
            if Describe.is_type(event.type):
                await async_write_event(_info(self._control), writer)
            elif Transcribe.is_type(event.type):
                request = _Request(_grammar_for(Transcribe.from_event(event), self._control))
            elif AudioStart.is_type(event.type):
                request = _Request(request.grammar)
            elif AudioChunk.is_type(event.type):
                request.add(AudioChunk.from_event(event))
            elif AudioStop.is_type(event.type):
                await async_write_event(await request.transcribe(self._control), writer)
                request = _Request()

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            await self._answer(reader, writer)
        except (MynaError, LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
            message = str(error) if isinstance(error, MynaError) else "a malformed event"
            await async_write_event(Error(message).event(), writer)
            # Closing with unread input would reset the connection and lose the message.
            writer.write_eof()
            async with asyncio.timeout(1):
                while await reader.read(1 << 16):
                    pass

    async def _handle(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._clients += 1
        try:
            with suppress(OSError, EOFError, asyncio.CancelledError):  # which covers timeouts and shutting down
                if await self._admit(writer):
                    await self._converse(reader, writer)
        finally:
            self._clients -= 1
            writer.close()
