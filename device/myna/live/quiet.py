"""Tells when a room holds nothing but its steady noise, so that the network need not run."""

import numpy as np

from myna.base.arrays import Int16s
from myna.features.frontend import BANDS, DB_PER_Q8, Filterbank, Normaliser

STIR_DB = 5  # steady noise stays within 4 dB of its floor
QUIET_FRAMES = 100
JUST_NOW_FRAMES = 25  # the network's delay, and a little more


class QuietRoom:
    def __init__(self) -> None:
        self._filterbank, self._normaliser = Filterbank(), Normaliser(np.zeros(BANDS, np.int16))
        self._quiet_frames = 0

    @property
    def has_just_stirred(self) -> bool:
        return self._quiet_frames < JUST_NOW_FRAMES

    def stays_quiet(self, samples: Int16s) -> bool:
        """Whether nothing has stirred in these samples or in the second before them."""
        _, above_floor_q8 = self._normaliser.push(self._filterbank.push(samples))
        if above_floor_q8.max(initial=0) * DB_PER_Q8 > STIR_DB:
            self._quiet_frames = 0
            return False
        quiet_before = self._quiet_frames >= QUIET_FRAMES
        self._quiet_frames = min(QUIET_FRAMES, self._quiet_frames + len(above_floor_q8))
        return quiet_before
