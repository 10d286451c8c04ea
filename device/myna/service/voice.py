"""Turns text into sound, and plays it. Child processes do the work, and the text goes only to their standard input."""

import asyncio
import json
import re
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from pathlib import Path

from myna.service.errors import RefusedError

LONGEST_SYNTHESIS_SECONDS = 60
LONGEST_PLAYING_SECONDS = 180
SPARE_PLAYING_SECONDS = 5
FEWEST_BYTES_A_SECOND = 32_000
_PIPER_PROCESS = Path(__file__).with_name("piper_process.py")
# Both synthesisers take what is between [[ and ]] for phones, and espeak-ng takes a control character for a command.
_NOT_TEXT = re.compile(r"[\[\]\x00-\x1f\ud800-\udfff]")
_PACKAGES = {"espeak-ng": "espeak-ng", "aplay": "alsa-utils"}


def _failure(cause: str) -> RefusedError:
    return RefusedError(f"cannot speak: {cause}", 503)


def _last_line(complaints: bytes) -> str:
    return (complaints.decode(errors="replace").strip().splitlines() or ["it stopped"])[-1]


async def _start(program: str, *arguments: str) -> Process:
    try:
        return await asyncio.create_subprocess_exec(
            program, *arguments, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True
        )
    except OSError as error:
        is_missing = isinstance(error, FileNotFoundError) and program in _PACKAGES
        cause = f"it is missing; sudo apt install {_PACKAGES[program]}" if is_missing else error.strerror
        raise _failure(f"{program}: {cause}") from error


def _kill(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()


async def _run(content: bytes, seconds: float, program: str, *arguments: str) -> bytes:
    process = await _start(program, *arguments)
    try:
        output, complaints = await asyncio.wait_for(process.communicate(content), seconds)
    except TimeoutError:
        raise _failure(f"{program} did not finish") from None
    finally:
        _kill(process)
    if process.returncode:
        raise _failure(f"{program}: {_last_line(complaints).removeprefix(f'{program}: ')}")
    return output


async def play(wav: bytes, loudspeaker: str) -> None:
    """Cancelling it stops the sound."""
    seconds = min(LONGEST_PLAYING_SECONDS, len(wav) / FEWEST_BYTES_A_SECOND + SPARE_PLAYING_SECONDS)
    await _run(wav, seconds, "aplay", "--quiet", f"--device={loudspeaker}")


class _Piper:
    def __init__(self, path: Path, process: Process) -> None:
        self.path, self.process = path, process
        self._complaints = asyncio.create_task(self._latest_complaints())

    async def _latest_complaints(self) -> bytes:
        """It is always read, or a voice that warns at each reply would stop once the pipe was full."""
        assert self.process.stderr
        latest = b""
        while more := await self.process.stderr.read(4096):
            latest = (latest + more)[-4096:]
        return latest

    async def wav(self, text: str) -> bytes:
        assert self.process.stdin and self.process.stdout
        try:
            async with asyncio.timeout(LONGEST_SYNTHESIS_SECONDS):
                self.process.stdin.write(f"{json.dumps(text)}\n".encode())
                return await self.process.stdout.readexactly(int(await self.process.stdout.readline()))
        except OSError, EOFError, ValueError:
            _kill(self.process)
            await self.process.wait()
            raise _failure(f"{self.path}: {_last_line(await self._complaints)}") from None


class Voice:
    def __init__(self) -> None:
        self._piper: _Piper | None = None
        self._latest: asyncio.Task[bytes] | None = None

    async def _from_piper(self, text: str, path: Path) -> bytes:
        if not self._piper or self._piper.path != path or self._piper.process.returncode is not None:
            self.close()
            # -P keeps the package's own modules from hiding the standard library's.
            self._piper = _Piper(path, await _start(sys.executable, "-P", str(_PIPER_PROCESS), str(path)))
        return await self._piper.wav(text)

    async def wav(self, text: str, voice: str | Path) -> bytes:
        """`voice` is the name of one of espeak-ng's, or the path of one of Piper's. It takes one call at a time."""
        text = _NOT_TEXT.sub(" ", text)
        if isinstance(voice, str):
            self.close()
            options = ("--stdin", "--stdout", "-b", "1", "-v", voice)
            return await _run(text.encode(), LONGEST_SYNTHESIS_SECONDS, "espeak-ng", *options)
        # A call that is cancelled still takes its answer from the process, so that the voice can stay loaded.
        if self._latest:
            await asyncio.wait([self._latest])
        self._latest = asyncio.create_task(self._from_piper(text, voice))
        return await asyncio.shield(self._latest)

    def close(self) -> None:
        if self._piper:
            _kill(self._piper.process)
        self._piper = None
