"""The microphone, as chunks of 16 kHz mono int16."""

import contextlib
import fcntl
import json
import logging
import os
import select
import subprocess
import sys
import time
from collections.abc import Iterator

import numpy as np

from myna.audio import capture_process
from myna.audio.mixing import Converter
from myna.base.arrays import Int16s
from myna.base.errors import AudioError

log = logging.getLogger(__name__)

RING_BYTES = 1 << 20  # three seconds at 48 kHz in stereo
MOST_BLOCKS_A_READ = 10
OPENING_SECONDS = 5.0
STALL_SECONDS = 1.0
NO_AUDIO = "the microphone gives no audio; is it unplugged?"


class Capture:
    """One attempt to listen to a device, chosen by number or part of its name. No call blocks.

    Without `channel`, two channels are mixed. Of more, only the first is heard: an array puts its best signal there,
    and the sound of its own loudspeaker on a later one.
    """

    def __init__(self, name: str, channel: int | None = None) -> None:
        # -P keeps the package's own modules from hiding the standard library's.
        command = [sys.executable, "-P", capture_process.__file__, name, str(channel or 0)]
        self._pipe, child_end = os.pipe()
        with contextlib.suppress(OSError):  # the system's limit may be lower
            fcntl.fcntl(self._pipe, fcntl.F_SETPIPE_SZ, RING_BYTES)
        os.set_blocking(self._pipe, False)
        try:
            # ALSA fills standard error with complaints about devices that nobody asked for.
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=child_end, stderr=subprocess.DEVNULL, start_new_session=True
            )
        except OSError as error:
            os.close(self._pipe)
            raise AudioError(f"cannot start the capture process: {error.strerror}") from error
        finally:
            os.close(child_end)
        self._unread = b""
        self._converter: Converter | None = None
        self.deadline = time.monotonic() + OPENING_SECONDS  # for the next audio
        self.devices: list[str] = []
        self.name, self.rate_hz, self.channels, self._block_bytes = name, 0, 0, 0
        self.channel = channel  # the one that is heard, or None for a mix
        self.latest_pcm = b""  # of every channel, behind the last audio that was read
        self.dropped_blocks = 0
        self.has_backlog = False

    def fileno(self) -> int:
        return self._pipe

    def _take_report(self) -> None:
        line, self._unread = self._unread.split(b"\n", 1)
        try:
            report = json.loads(line)
        except ValueError as error:
            raise AudioError(f"the sound system printed {line[:200]!r}") from error
        self.devices = report["devices"]
        if "error" in report:
            raise AudioError(report["error"])
        self.name, self.rate_hz, self.channels, frames = report["opened"].values()
        self._block_bytes = capture_process.DROPS.size + 2 * frames * self.channels
        if self.channel is None and self.channels > 2:
            self.channel = 0
        self._converter = Converter(self.rate_hz, self.channel)

    def read(self) -> Int16s:
        """The audio that has come, which may be none. Raises AudioError once this attempt has failed."""
        most_bytes = self._block_bytes * MOST_BLOCKS_A_READ or 4096
        try:
            arrived = os.read(self._pipe, most_bytes)
        except BlockingIOError:
            if time.monotonic() > self.deadline:
                raise AudioError(NO_AUDIO) from None
            return np.zeros(0, np.int16)
        if not arrived:
            raise AudioError(NO_AUDIO if self._converter else "the sound system crashed; check the ALSA configuration")
        self._unread += arrived
        self.has_backlog = len(arrived) == most_bytes
        if not self._converter and b"\n" in self._unread:
            self._take_report()
        if not self._converter or len(self._unread) < self._block_bytes:
            return np.zeros(0, np.int16)
        self.deadline = time.monotonic() + STALL_SECONDS
        starts = range(0, len(self._unread) - self._block_bytes + 1, self._block_bytes)
        blocks = (self._unread[at + capture_process.DROPS.size : at + self._block_bytes] for at in starts)
        self.latest_pcm = b"".join(blocks)
        [self.dropped_blocks] = capture_process.DROPS.unpack_from(self._unread, starts[-1])
        self._unread = self._unread[starts[-1] + self._block_bytes :]
        return self._converter.push_pcm(self.latest_pcm, self.channels)

    def close(self) -> None:
        self._process.kill()
        os.close(self._pipe)
        with contextlib.suppress(subprocess.TimeoutExpired):  # one stuck in a driver is reaped later
            self._process.communicate(timeout=0.2)

    def chunks(self) -> Iterator[Int16s]:
        """Blocks for each chunk, and closes the device at the end."""
        with contextlib.closing(self):
            while True:
                dropped = self.dropped_blocks
                select.select([self], [], [], max(0, self.deadline - time.monotonic()))
                if len(samples := self.read()):
                    yield samples
                if self.dropped_blocks > dropped:
                    log.warning("the microphone dropped some audio")


def stream_microphone(name: str = "", channel: int | None = None) -> Iterator[Int16s]:
    """Raises AudioError."""
    capture = Capture(name, channel)
    for count, samples in enumerate(capture.chunks()):
        if not count:
            part = "" if capture.channel is None else f"channel {capture.channel} of "
            log.info("listening to %s'%s' at %d Hz", part, capture.name, capture.rate_hz)
        yield samples
