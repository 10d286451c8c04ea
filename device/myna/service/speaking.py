"""Says the kiosk's replies aloud, in turn with the customer, and keeps the engine from hearing them."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from time import monotonic

from myna.live.engine import Engine
from myna.service.supervisor import MicrophoneSupervisor
from myna.service.voice import Voice, play

ECHO_SECONDS = 0.4  # the room's, and the sound that is still on its way from the microphone
POLL_SECONDS = 0.04
STIR_WAIT_SECONDS = 0.6  # by then a sound has shown itself to be speech, or it is noise
LONGEST_WAIT_SECONDS = 10


class Speaker:
    def __init__(self, engine: Engine, microphone: MicrophoneSupervisor, changed: Callable[[], object]) -> None:
        self._engine, self._microphone, self._changed = engine, microphone, changed
        self._voice = Voice()
        self._saying: asyncio.Task[None] | None = None
        self._echo: asyncio.TimerHandle | None = None

    def _set_speaking(self, speaking: bool) -> None:
        self._microphone.catch_up()
        if self._echo:
            self._echo.cancel()
        if speaking != self._engine.speaking:
            self._engine.set_speaking(speaking)
            self._changed()

    async def _wait_for_turn(self) -> None:
        started, engine = monotonic(), self._engine
        while (waited := monotonic() - started) < LONGEST_WAIT_SECONDS:
            self._microphone.catch_up()
            if not engine.is_spoken_to and not (engine.hears_a_stir and waited < STIR_WAIT_SECONDS):
                return
            await asyncio.sleep(POLL_SECONDS)

    async def _say(self, text: str, voice: str | Path) -> None:
        wav = await self._voice.wav(text, voice)
        await self._wait_for_turn()
        await asyncio.sleep(0)  # a result that has just come may have dropped this reply
        self._set_speaking(True)
        try:
            await play(wav, self._engine.tasks.config.loudspeaker)
        finally:
            self._echo = asyncio.get_running_loop().call_later(ECHO_SECONDS, self._set_speaking, False)

    async def say(self, text: str, voice: str | Path) -> bool:
        """Takes the place of any reply in hand. Gives whether it was said to its end."""
        self.hush()
        self._saying = saying = asyncio.create_task(self._say(text, voice))
        await asyncio.wait([saying])
        if not saying.cancelled():
            saying.result()  # raises what went wrong
        return not saying.cancelled()

    def hush(self) -> None:
        if self._saying:
            self._saying.cancel()

    async def aclose(self) -> None:
        self.hush()
        self._voice.close()
        if self._saying:
            await asyncio.wait([self._saying])
