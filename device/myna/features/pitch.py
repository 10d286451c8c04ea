"""Pitch, through the C core's SIFT and RAPT trackers."""

import threading
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from myna.base.arrays import Floats, Int16s
from myna.base.native import ffi, int16_pointer, lib, owned
from myna.features.frontend import DB_PER_Q8, FRAME_SECONDS, HOP_SAMPLES, SAMPLE_RATE_HZ, WINDOW_SAMPLES

METHODS = {"sift": lib.MYNA_PITCH_SIFT, "rapt": lib.MYNA_PITCH_RAPT}
FIRST_CENTRE_SECONDS = WINDOW_SAMPLES / 2 / SAMPLE_RATE_HZ
FRAME = np.dtype([(name, np.int16) for name, _ in ffi.typeof("myna_pitch_frame").fields])

XIE_QUIETEST = 0.1  # of the greatest magnitude
XIE_MOST_CROSSINGS = 40  # in 10 ms
XIE_RUNAWAY = 0.3
XIE_REACH_FRAMES = 3

Frames = NDArray[Any]  # of FRAME: see myna_pitch_frame in csrc/myna.h


class PitchTracker:
    """Streams 16 kHz samples into pitch frames, which lag by 0.3 s."""

    def __init__(self, method: str = "sift", simd: int | None = None) -> None:
        if method not in METHODS:
            raise ValueError(f"the pitch method must be one of {', '.join(METHODS)}, not '{method}'")
        handle = lib.myna_pitch_create(METHODS[method], lib.myna_simd_best() if simd is None else simd)
        self._handle = owned(handle, lib.myna_pitch_destroy, "instruction set for this processor")

    def push(self, samples: Int16s, last: bool = False) -> Frames:
        """`last` ends the stream and makes ready for another."""
        frames = np.empty(len(samples) // HOP_SAMPLES + 1 + lib.MYNA_PITCH_MAX_DELAY_FRAMES, FRAME)
        out = ffi.from_buffer("myna_pitch_frame[]", frames)
        count = lib.myna_pitch_push(self._handle, int16_pointer(samples), len(samples), out)
        return frames[: count + (lib.myna_pitch_finish(self._handle, out + count) if last else 0)]


@dataclass(frozen=True)
class Pitch:
    """One value every 10 ms."""

    times: NDArray[np.float64]  # seconds, at the frames' centres
    hz: Floats  # 0 when unvoiced
    contour_hz: Floats  # the same, running on through unvoiced frames
    strength: Floats  # of the periodicity, from 0 to 1
    level_db: Floats  # below about 1 kHz, above one sample step

    @staticmethod
    def of(frames: Frames, hz: Floats | None = None) -> Pitch:
        contour_hz = np.multiply(frames["contour_hz_q5"], 1 / 32, dtype=np.float32)
        return Pitch(
            FIRST_CENTRE_SECONDS + FRAME_SECONDS * np.arange(len(frames)),
            contour_hz * frames["voiced"] if hz is None else hz,
            contour_hz,
            np.multiply(frames["strength_q12"], 1 / 4096, dtype=np.float32),
            np.multiply(frames["low_level_q8"], DB_PER_Q8, dtype=np.float32),
        )


def xie_hz(frames: Frames) -> Floats:
    """Xie and Miao's recipe: voicing by magnitude and zero crossings, runaway points dropped, short gaps bridged."""
    loud = frames["magnitude"] > XIE_QUIETEST * frames["magnitude"].max(initial=0)
    hz = (loud & (frames["zero_crossings"] <= XIE_MOST_CROSSINGS)) * frames["local_hz_q5"] / np.float32(32)

    def shifted(values: Floats, frames_ahead: int) -> Floats:
        return np.pad(values, XIE_REACH_FRAMES)[XIE_REACH_FRAMES + frames_ahead :][: len(values)]

    gaps = [np.abs(hz - shifted(hz, step)) for step in (-XIE_REACH_FRAMES, XIE_REACH_FRAMES)]
    hz[np.minimum(*gaps) > XIE_RUNAWAY * hz] = 0
    following = np.zeros_like(hz)
    for step in range(XIE_REACH_FRAMES, 0, -1):
        following = np.where(shifted(hz, step) > 0, shifted(hz, step), following)
    for _ in range(XIE_REACH_FRAMES):
        before = shifted(hz, -1)
        hz = np.where((hz == 0) & (before > 0) & (following > 0), (before + following) / 2, hz)
    return hz


class _ReusedTrackers(threading.local):
    """Filling a tracker's tables takes as long as tracking a short word."""

    def __init__(self) -> None:
        self.by_method: dict[str, PitchTracker] = {}


_reused = _ReusedTrackers()


def pitch(samples: Int16s, method: str = "sift", voicing: Literal["path", "xie"] = "path") -> Pitch:
    """The pitch of 16 kHz int16 samples, from 60 to 600 Hz, by the `sift` or the `rapt` method."""
    if voicing not in ("path", "xie"):
        raise ValueError(f"the voicing must be path or xie, not '{voicing}'")
    if method not in _reused.by_method:
        _reused.by_method[method] = PitchTracker(method)
    frames = _reused.by_method[method].push(np.asarray(samples), last=True)
    return Pitch.of(frames, xie_hz(frames) if voicing == "xie" else None)
