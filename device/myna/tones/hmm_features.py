"""Hussein's feature sets A to E, for each 10 ms of a syllable's final."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from myna.base.arrays import Floats, Int16s
from myna.features.frontend import FRAME_SECONDS, log_mel, mfcc
from myna.features.pitch import pitch
from myna.features.stream import WIDEST_Q8
from myna.tones.features import Indices, Profiles
from myna.tones.tracks import LOW_DB, PITCH, STRENGTH, VOICED, measure_tracks

# Columns: pitch, energy and voicing, each with its two deltas, then 39 of MFCCs.
FEATURE_SETS = {"A": slice(0, 3), "B": slice(0, 6), "C": slice(0, 9), "D": slice(9, 48), "E": slice(0, 48)}
STATES = 3
PHRASE_FRAMES = 37.5  # the spread of a smoothing that halves 0.5 Hz
SMOOTHING_FRAMES = 1.5
DELTA_REACH_FRAMES = 2
# Added to the spreads of z-scores, which would otherwise blow up the ripple of a lone level tone.
LEAST_SPREAD_SEMITONES = 1.5
LEAST_SPREAD_DB = 2


@dataclass(frozen=True)
class Finals:
    """Of one utterance, end to end."""

    frames: Floats  # with every column
    lengths: Indices


def _smoothed(values: Floats, weights: Floats, spread_frames: float) -> Floats:
    reach = round(3 * spread_frames)
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / spread_frames) ** 2)
    sums, totals = (np.convolve(each, bell)[reach:-reach] for each in (values * weights, weights))
    return (sums / totals).astype(np.float32)


def _z_scores(values: Floats, frames: Indices, least_spread: float) -> Floats:
    return (values - values[frames].mean()) / np.hypot(values[frames].std(), least_spread)


def _delta(values: NDArray[np.floating]) -> NDArray[np.float64]:
    slope = np.arange(DELTA_REACH_FRAMES, -DELTA_REACH_FRAMES - 1, -1)
    return np.convolve(np.pad(values, DELTA_REACH_FRAMES, "edge"), slope / (slope @ slope), "valid")


def measure_finals(samples: Int16s, profiles: Profiles) -> Finals:
    """A final is the syllable's sounding part. One too short for the states is stretched."""
    tracks = measure_tracks(pitch(samples, "rapt"), log_mel(samples))
    firsts, counts = (
        np.rint(each / FRAME_SECONDS).astype(np.intp) for each in (profiles.start_seconds, profiles.seconds)
    )
    lengths = np.maximum(counts, STATES)
    frames = np.concatenate(
        [
            first + np.arange(length) * count // length
            for first, count, length in zip(firsts, counts, lengths, strict=True)
        ]
    )
    trust = np.isin(np.arange(len(tracks)), frames) * tracks[:, VOICED] + np.float32(1e-3)
    contour = _smoothed(tracks[:, PITCH], np.ones_like(trust), SMOOTHING_FRAMES)
    fast_part = contour - _smoothed(contour, trust, PHRASE_FRAMES)
    columns: list[NDArray[np.floating]] = []
    for track in (
        _z_scores(fast_part, frames, LEAST_SPREAD_SEMITONES),
        _z_scores(tracks[:, LOW_DB], frames, LEAST_SPREAD_DB),
        tracks[:, STRENGTH],
    ):
        columns += [track, _delta(track), _delta(_delta(track))]
    cepstra = mfcc(samples, deltas=2)
    cepstra[:, 0] -= cepstra[frames, 0].mean()  # the recording's level says nothing
    return Finals(np.column_stack([*columns, cepstra])[frames].astype(np.float32), lengths)


def standardise(frames: Floats, feature_set: str, centres: Floats, spreads: Floats) -> Int16s:
    """One set's columns as the mixtures read them, in Q8."""
    scaled = (frames[:, FEATURE_SETS[feature_set]] - centres) / spreads
    return np.rint(np.clip(256 * scaled, -WIDEST_Q8, WIDEST_Q8)).astype(np.int16)
