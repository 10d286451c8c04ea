"""Follows an attempt at a drill's item by its sound alone, which has none of the network's delay."""

import numpy as np

from myna.features.pitch import Pitch

FEWEST_VOICED_FRAMES = 5
HUM_DB = 25  # a pitch this far below the loudest frame is the room's
# Longer than the creak in a third tone, and than the network's delay, so that it has heard the last syllable whole.
SILENT_FRAMES = 26
SILENT_DB = 20  # below the loudest frame


def live_hz(track: Pitch) -> list[int]:
    """From the first voiced frame to the latest; empty while there are too few to draw."""
    hz = np.trim_zeros(track.hz * (track.level_db > track.level_db.max(initial=0) - HUM_DB))
    return hz.round().astype(int).tolist() if np.count_nonzero(hz) >= FEWEST_VOICED_FRAMES else []


def has_died_away(track: Pitch) -> bool:
    return bool(track.level_db[-SILENT_FRAMES:].max(initial=0) < track.level_db.max(initial=0) - SILENT_DB)
