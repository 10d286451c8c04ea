"""Makes one channel at 16 kHz of any recording's channels."""

from functools import reduce

import numpy as np

from myna.base.arrays import Floats, Int16s
from myna.base.errors import AudioError
from myna.features.frontend import SAMPLE_RATE_HZ

LOWEST_RATE_HZ, HIGHEST_RATE_HZ = 4_000, 768_000
MOST_CHUNK_VALUES = 1 << 16
WINDOW_SECONDS = 0.08  # a microphone's block, so that none of it waits
KEPT_SHARE = 0.9  # of the earlier windows' sums
OPPOSED_CORRELATION = -0.8  # where the mean of two channels is 10 dB weaker than they are
LEAST_POWER = 1e-8  # -80 dBFS, so that dither decides nothing


def block_frames(seconds: float, rate_hz: int, channels: int) -> int:
    return min(round(seconds * rate_hz), MOST_CHUNK_VALUES // channels)


def _to_int16(samples: Floats) -> Int16s:
    # fmax also turns NaN into a number.
    scaled = np.fmax(samples, -1)
    np.minimum(scaled, 32767 / 32768, out=scaled)
    scaled *= 32768
    return np.rint(scaled, out=scaled).astype(np.int16)


class _StereoMixer:
    """Averages two channels, and inverts the second while they would cancel, as a miswired microphone's do.

    It decides for whole windows, so that the size of the blocks changes nothing.
    """

    def __init__(self, rate_hz: int) -> None:
        self._window_frames = round(WINDOW_SECONDS * rate_hz)
        self._waiting = np.zeros((2, 0), np.float32)
        self._product = self._power = 0.0
        self._opposed = False

    def _mix(self, window: Floats) -> Floats:
        left, right = np.diff(window)  # which an offset or hum hardly moves
        with np.errstate(all="ignore"):
            product, power = 2 * float(left @ right), float(left @ left + right @ right)
        if power < np.inf:
            kept = 0 if self._opposed and product > power / 2 else KEPT_SHARE  # sound in phase ends it at once
            self._product = kept * self._product + product
            self._power = kept * self._power + power + LEAST_POWER * window.size
            self._opposed = self._product < (0 if self._opposed else OPPOSED_CORRELATION * self._power)
        return (window[0] - window[1] if self._opposed else window[0] + window[1]) / np.float32(2)

    def push(self, block: Floats, last: bool) -> Floats:
        frames, step = np.empty((2, self._waiting.shape[1] + len(block)), np.float32), self._window_frames
        np.concatenate([self._waiting, block.T], axis=1, out=frames)
        end = frames.shape[1] if last else frames.shape[1] // step * step
        self._waiting = frames[:, end:]
        return np.concatenate([frames[0, :0], *(self._mix(frames[:, at : at + step]) for at in range(0, end, step))])


class Converter:
    """Takes blocks that have a column for each channel and a full scale of 1. Without `channel` it mixes them all."""

    def __init__(self, rate_hz: int, channel: int | None = None) -> None:
        if not LOWEST_RATE_HZ <= rate_hz <= HIGHEST_RATE_HZ:
            raise AudioError(f"a sample rate of {rate_hz} Hz is outside {LOWEST_RATE_HZ} to {HIGHEST_RATE_HZ}")
        self._channel, self._stereo, self._resampler = channel, _StereoMixer(rate_hz), None
        if rate_hz != SAMPLE_RATE_HZ:
            import soxr

            # Medium quality keeps aliases below 16 bits, and holds less audio back than high quality does.
            self._resampler = soxr.ResampleStream(rate_hz, SAMPLE_RATE_HZ, 1, dtype="float32", quality="MQ")

    def _mono(self, block: Floats) -> Floats:
        channels = block.shape[1]
        if self._channel is not None:
            if not 0 <= self._channel < channels:
                raise AudioError(f"there is no channel {self._channel}; counted from 0, the last is {channels - 1}")
            return np.ascontiguousarray(block[:, self._channel])
        if channels == 2:
            return self._stereo.push(block, last=False)
        return block[:, 0] if channels == 1 else reduce(np.add, block.T) / np.float32(channels)

    def _resampled(self, mono: Floats, last: bool) -> Int16s:
        return _to_int16(self._resampler.resample_chunk(mono, last) if self._resampler else mono)

    def push(self, block: Floats) -> Int16s:
        return self._resampled(self._mono(block), last=False)

    def push_pcm(self, pcm: bytes, channels: int) -> Int16s:
        """Takes whole frames of interleaved 16-bit samples."""
        return self.push(np.divide(np.frombuffer(pcm, "<i2"), 32768, dtype=np.float32).reshape(-1, channels))

    def finish(self) -> Int16s:
        return self._resampled(self._stereo.push(np.zeros((0, 2), np.float32), last=True), last=True)
