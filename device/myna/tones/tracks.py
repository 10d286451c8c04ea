"""The measurements that tones are judged from, one row every 10 ms."""

import numpy as np

from myna.base.arrays import Floats, Int16s
from myna.features.frontend import DB_PER_Q8
from myna.features.pitch import Pitch

# Columns. PITCH is in semitones above 100 Hz and bridges unvoiced frames. GLIDE sums the small steps of the tracker's
# contour, so it keeps a tone's shape through octave errors and creak. The spectrum stays below 3.4 kHz, which every
# microphone passes.
PITCH, GLIDE, STRENGTH, VOICED, LOW_DB, HIGH_DB, FIRST_CEPSTRUM = range(7)
CEPSTRA = 8
COLUMNS = FIRST_CEPSTRUM + CEPSTRA

SURE_STRENGTH = 0.75
GLIDE_STRENGTH = 0.45
STEEPEST_GLIDE_SEMITONES = 1.5
LEVEL_RANGE_DB = 35  # a frame further below the loudest is not trusted on strength alone

_BANDS = 28
_SPECTRUM = np.column_stack(
    [
        (np.arange(_BANDS) >= 14) / 14,
        *(np.cos(np.pi * order * (np.arange(_BANDS) + 0.5) / _BANDS) / _BANDS for order in range(1, CEPSTRA + 1)),
    ]
).astype(np.float32) * np.float32(DB_PER_Q8)


def semitones(hz: Floats) -> Floats:
    return 12 * np.log2(hz / 100)


def measure_tracks(pitch: Pitch, log_mel_q8: Int16s) -> Floats:
    tracks = np.zeros((len(pitch.hz), COLUMNS), np.float32)
    if not len(tracks):
        return tracks
    contour = semitones(pitch.contour_hz)
    audible = pitch.level_db > pitch.level_db.max() - LEVEL_RANGE_DB
    trusted = np.flatnonzero((pitch.hz > 0) | ((pitch.strength > SURE_STRENGTH) & audible))
    steps = np.diff(contour)
    gliding = (np.minimum(pitch.strength[1:], pitch.strength[:-1]) > GLIDE_STRENGTH) & audible[1:]
    tracks[:, PITCH] = np.interp(np.arange(len(tracks)), trusted, contour[trusted]) if len(trusted) else contour
    tracks[1:, GLIDE] = np.cumsum(steps * (gliding & (np.abs(steps) < STEEPEST_GLIDE_SEMITONES)))
    tracks[:, STRENGTH] = pitch.strength
    tracks[:, VOICED] = pitch.hz > 0
    tracks[:, LOW_DB] = pitch.level_db
    tracks[:, HIGH_DB:] = log_mel_q8[:, :_BANDS] @ _SPECTRUM
    return tracks
