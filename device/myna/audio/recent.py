"""The last seconds of a stream, in memory of a fixed size."""

import numpy as np

from myna.base.arrays import Int16s
from myna.features.frontend import SAMPLE_RATE_HZ

KEPT_SECONDS = 24  # the longest utterance, its lead-in, and the block that ends it
MARGIN_SAMPLES = SAMPLE_RATE_HZ * 3 // 10


class RecentRows:
    """Rows are counted from the start of the stream."""

    def __init__(self, rows_per_second: int, *row_shape: int) -> None:
        self._ring = np.zeros((KEPT_SECONDS * rows_per_second, *row_shape), np.int16)
        self.clear()

    def clear(self) -> None:
        self._start = self.end = 0

    def add(self, rows: Int16s) -> None:
        """Takes up to two seconds at a time."""
        at = self.end % len(self._ring)
        fitting = min(len(rows), len(self._ring) - at)
        self._ring[at : at + fitting], self._ring[: len(rows) - fitting] = rows[:fitting], rows[fitting:]
        self.end += len(rows)

    def forget(self, before: int) -> None:
        self._start = max(self._start, min(before, self.end))

    def between(self, start: int, end: int) -> Int16s:
        """A copy of as much of that stretch as is still here."""
        kept = len(self._ring)
        start = max(start, self._start, self.end - kept)
        first, count = start % kept, max(0, min(end, self.end) - start)
        return np.concatenate([self._ring[first : first + count], self._ring[: max(0, first + count - kept)]])


class RecentAudio(RecentRows):
    def __init__(self) -> None:
        super().__init__(SAMPLE_RATE_HZ)

    def around(self, start: int, end: int) -> Int16s:
        return self.between(start - MARGIN_SAMPLES, end + MARGIN_SAMPLES)
