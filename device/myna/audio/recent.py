"""The last seconds of a stream, in memory of a fixed size."""

import numpy as np

from myna.base.arrays import Int16s
from myna.features.frontend import SAMPLE_RATE_HZ

KEPT_SAMPLES = 23 * SAMPLE_RATE_HZ  # the longest utterance, and the block that ends it
MARGIN_SAMPLES = SAMPLE_RATE_HZ * 3 // 10


class RecentAudio:
    def __init__(self) -> None:
        self._ring = np.zeros(KEPT_SAMPLES, np.int16)
        self.end = 0  # samples so far
        self._start = 0

    def add(self, samples: Int16s) -> None:
        """Takes up to two seconds at a time."""
        at = self.end % KEPT_SAMPLES
        fitting = min(len(samples), KEPT_SAMPLES - at)
        self._ring[at : at + fitting], self._ring[: len(samples) - fitting] = samples[:fitting], samples[fitting:]
        self.end += len(samples)

    def forget(self, before: int) -> None:
        self._start = max(self._start, min(before, self.end))

    def between(self, start: int, end: int) -> Int16s:
        """As much of that stretch as is still here."""
        start = max(start, self._start, self.end - KEPT_SAMPLES)
        first, count = start % KEPT_SAMPLES, max(0, min(end, self.end) - start)
        return np.concatenate([self._ring[first : first + count], self._ring[: max(0, first + count - KEPT_SAMPLES)]])

    def around(self, start: int, end: int) -> Int16s:
        return self.between(start - MARGIN_SAMPLES, end + MARGIN_SAMPLES)
