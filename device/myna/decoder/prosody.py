"""Tells from the voice whether a sentence is over: at its end the pitch is low and the level falls.

The last word is drawn out as much before a hesitation as at the end, so its length is no cue.
"""

import numpy as np

from myna.base.arrays import Int16s
from myna.features.pitch import pitch

HEARD_SECONDS = 3
FEWEST_VOICED_FRAMES = 20
LAST_VOICED_FRAMES = 8
LAST_FRAMES = 35
PITCH_RANGE_DB = 21  # ending on the lowest pitch and not the highest counts as much as this fall in level
FINISHED_DB = 13  # about half of read sentences reach this at their end, and a fifth at a pause inside


def sounds_finished(samples: Int16s) -> bool:
    """`samples` end where the last word does."""
    track = pitch(samples)
    voiced_hz = track.hz[track.hz > 0]
    if len(voiced_hz) < FEWEST_VOICED_FRAMES:
        return False
    lowness = 0.5 - np.mean(voiced_hz < np.sort(voiced_hz[-LAST_VOICED_FRAMES:])[LAST_VOICED_FRAMES // 2])
    all_db, last_db = np.sort(track.level_db), np.sort(track.level_db[-LAST_FRAMES:])
    fall_db = all_db[len(all_db) * 8 // 10] - last_db[len(last_db) * 7 // 10]
    return bool(fall_db + PITCH_RANGE_DB * lowness >= FINISHED_DB)
