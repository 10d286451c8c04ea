"""Moves the edge of a word or syllable that borders a pause to where its sound really starts or stops.

The search gives up to a tenth of a second of a pause to the phone beside it.
"""

import numpy as np

from myna.base.arrays import Int16s
from myna.features.frontend import DB_PER_Q8

BELOW_PEAK_DB = 27
ABOVE_QUIETEST_DB = 4
ALWAYS_SOUND_DB = 15  # below the peak
FURTHEST_FRAMES = 16


def frame_levels_q8(log_mel_q8: Int16s) -> Int16s:
    return (log_mel_q8.sum(axis=1, dtype=np.int32) // log_mel_q8.shape[1]).astype(np.int16)


def tighten(spans: list[tuple[int, int]], levels_q8: Int16s, first_frame: int = 0) -> list[tuple[int, int]]:
    """Spans are in order and in 10 ms frames; `levels_q8` starts at `first_frame`."""
    tightened = []
    for at, (start, end) in enumerate(spans):
        after_pause, before_pause = not at or spans[at - 1][1] < start, at == len(spans) - 1 or end < spans[at + 1][0]
        inside_q8 = levels_q8[start - first_frame : end - first_frame]
        if (after_pause or before_pause) and len(inside_q8):
            peak_q8, quietest_q8 = int(inside_q8.max()), int(inside_q8.min())
            in_noise_q8 = min(quietest_q8 + ABOVE_QUIETEST_DB / DB_PER_Q8, peak_q8 - ALWAYS_SOUND_DB / DB_PER_Q8)
            sounding = inside_q8 >= max(peak_q8 - BELOW_PEAK_DB / DB_PER_Q8, in_noise_q8)
            first, last = np.flatnonzero(sounding)[[0, -1]].tolist()
            end = max(end - FURTHEST_FRAMES, start + last + 1) if before_pause else end
            start += min(first, FURTHEST_FRAMES) if after_pause else 0
        tightened.append((start, end))
    return tightened
