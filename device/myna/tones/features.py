"""What the tone classifier sees of each syllable. Everything works on many syllables at once, for training's sake."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from myna.base.arrays import Floats, Int8s
from myna.features.frontend import FRAME_SECONDS
from myna.tones.tracks import FIRST_CEPSTRUM, GLIDE, HIGH_DB, LOW_DB, PITCH, STRENGTH, VOICED

POINTS = 16
SEARCH_POINTS = 40
VOWEL_RANGE_DB = 26
PHRASE_SECONDS = 0.5  # the spread of the smoothing that gives the phrase's contour; it halves 0.4 Hz
PHRASE_REACH = 4  # syllables
FEATURE_SCALE = 1 / 16

Indices = NDArray[np.intp]


@dataclass
class Profiles:
    """Syllables in order. Those with the same utterance number are neighbours."""

    points: Floats  # syllable, point, column: the tracks at even steps through the sounding part
    start_seconds: NDArray[np.float64]  # of the sounding part
    seconds: Floats
    onset_seconds: Floats  # from the syllable's start to its sounding part
    utterances: Indices


def _between(tracks: Floats, first: Floats, last: Floats, count: int) -> Floats:
    places = first[:, None] + (last - first)[:, None] * np.linspace(0, 1, count)
    below = places.astype(np.intp)
    share: Floats = (places - below).astype(np.float32)[..., None]
    lower: Floats = tracks.take(below, axis=0)
    upper: Floats = tracks.take(below + 1, axis=0, mode="clip")
    return (lower + (upper - lower) * share).astype(np.float32, copy=False)


def profile(tracks: Floats, starts: Indices, ends: Indices, utterances: Indices) -> Profiles:
    """`starts` and `ends` are frames. A syllable sounds from where its voice starts to where its level dies away."""
    steps = np.linspace(0, 1, SEARCH_POINTS)
    frames = np.rint(starts[:, None] + (ends - 1 - starts)[:, None] * steps).astype(np.intp)
    levels, voiced = tracks[frames, LOW_DB], tracks[frames, VOICED] > 0
    loud = levels > levels.max(axis=1, keepdims=True) - VOWEL_RANGE_DB
    begun = (levels > levels.max(axis=1, keepdims=True) - 6) | (voiced & loud)
    rows = np.arange(len(frames))
    first = frames[rows, begun.argmax(axis=1)]
    last = frames[rows, SEARCH_POINTS - 1 - (loud | voiced)[:, ::-1].argmax(axis=1)]
    onset_seconds, seconds = (each.astype(np.float32) * FRAME_SECONDS for each in (first - starts, last + 1 - first))
    points = _between(tracks, first.astype(float), last.astype(float), POINTS)
    return Profiles(points, first * FRAME_SECONDS, seconds, onset_seconds, utterances)


def pitch_weights(points: Floats) -> Floats:
    return np.square(points[..., STRENGTH]) * (points[..., VOICED] + np.float32(0.1)) + np.float32(1e-4)


def mean_pitch(points: Floats) -> Floats:
    weights = pitch_weights(points)
    return (points[..., PITCH] * weights).sum(axis=1) / weights.sum(axis=1)


def _shapes(points: Floats, centres: Floats) -> list[Floats]:
    """The columns that need no neighbour, each about zero."""
    levels = [points[..., column] - points[..., column].max(axis=1, keepdims=True) for column in (LOW_DB, HIGH_DB)]
    return [
        (points[..., PITCH] - centres[:, None]) / 2,
        (points[..., GLIDE] - points[..., GLIDE].mean(axis=1, keepdims=True)) / 2,
        3 * points[..., STRENGTH] - 2,
        levels[0] / 8 + 1,
        points[..., VOICED] - 0.5,
        levels[1] / 8 + 1,
    ]


def describe(profiles: Profiles, voices: Floats, neutral_shares: Floats) -> Int8s:
    """`voices` gives, for each syllable, its speaker's mean pitch and spread in semitones, or zeros when unknown.

    `neutral_shares` says how often its toneless form is neutral after another syllable, as de and zi mostly are.
    """
    points, utterances = profiles.points, profiles.utterances
    count, centres = len(points), mean_pitch(points)
    shapes = _shapes(points, centres)
    peaks_db, log_seconds = points[..., LOW_DB].max(axis=1), np.log(profiles.seconds / 0.25)
    sureness = pitch_weights(points).mean(axis=1)

    def utterance_mean(values: NDArray[np.floating]) -> NDArray[np.float64]:
        return (np.bincount(utterances, values * sureness) / (np.bincount(utterances, sureness) + 1e-9))[utterances]

    def neighbour(step: int) -> tuple[Indices, NDArray[np.bool_]]:
        others = np.clip(np.arange(count) + step, 0, count - 1)
        return others, (others - np.arange(count) == step) & (utterances[others] == utterances)

    # Hussein's split: the slow part of the contour belongs to the phrase, and what is left to the tones.
    phrase_sums, phrase_weights = np.zeros(count), np.zeros(count)
    for others, exists in map(neighbour, range(-PHRASE_REACH, PHRASE_REACH + 1)):
        apart = (profiles.start_seconds[others] - profiles.start_seconds) / PHRASE_SECONDS
        weights = exists * sureness[others] * np.exp(-0.5 * np.minimum(apart**2, 50))
        phrase_sums, phrase_weights = phrase_sums + weights * centres[others], phrase_weights + weights

    usual = utterance_mean(centres)
    spread = np.sqrt(utterance_mean((centres - usual) ** 2 + (2 * shapes[0]).var(axis=1)))
    known = voices[:, 1] > 0
    spectrum = points[:, 2:-2, FIRST_CEPSTRUM:]
    mean_spectrum = spectrum.mean(axis=1)
    columns = [
        *shapes,
        (spectrum - mean_spectrum[:, None])[:, ::2, :2].reshape(count, -1) / 2,
        mean_spectrum / 4,
        (centres - usual) / 2,
        (centres - phrase_sums / phrase_weights) / 2,
        (centres - 10) / 5,
        spread / 2 - 1,
        2 * log_seconds,
        2 * (log_seconds - utterance_mean(log_seconds)),
        (peaks_db - utterance_mean(peaks_db)) / 4,
        10 * profiles.onset_seconds,
        np.log(np.minimum(np.bincount(utterances), 10))[utterances] - 1,
        np.sqrt(neutral_shares) * 3 * neighbour(-1)[1],
        known,
        known * (centres - voices[:, 0]) / 2,
        known * (voices[:, 1] - 3),
    ]
    for step in (-1, 1, -2, 2):
        others, exists = neighbour(step)
        lift = (centres[others] - centres)[:, None] / 2
        earlier, later = (others, np.arange(count)) if step < 0 else (np.arange(count), others)
        gaps = profiles.start_seconds[later] - profiles.start_seconds[earlier] - profiles.seconds[earlier]
        seen: list[NDArray[Any]] = [
            np.ones(count),
            (shapes[0][others] + lift)[:, 1::2] if abs(step) == 1 else shapes[0][others, 2::5] + lift,
        ]
        if abs(step) == 1:
            seen += [shape[others, 1::2] for shape in shapes[1:4]]
            seen += [
                (peaks_db[others] - peaks_db) / 5,
                2 * log_seconds[others],
                np.log(np.maximum(gaps, 0) + 0.03) + 2.5,
            ]
        columns.append(np.column_stack(seen) * exists[:, None])
    features = np.column_stack([column.astype(np.float32, copy=False) for column in columns])
    return np.rint(np.clip(features / FEATURE_SCALE, -127, 127)).astype(np.int8)
