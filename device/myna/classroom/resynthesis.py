"""Says an attempt again in the learner's own voice with the right tones, by pitch-synchronous overlap and add."""

import io
import wave
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from myna.base.arrays import Int16s
from myna.classroom.events import Card
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.features.pitch import pitch
from myna.mandarin.prompts import NEUTRAL
from myna.tones.events import GradedSyllable

Reals = NDArray[np.float64]

FEWEST_VOICED_FRAMES = 4
SHORTEST_FULL_SECONDS = 0.28
LONGEST_NEUTRAL_SECONDS = 0.13
NEUTRAL_GAIN = 0.6
FADE_SAMPLES = SAMPLE_RATE_HZ // 200
PULSE_SAMPLES = SAMPLE_RATE_HZ // 500


def _period_starts(hz: Reals) -> NDArray[np.intp]:
    """`hz` has a value for each sample."""
    return np.flatnonzero(np.diff(np.floor(np.cumsum(hz / SAMPLE_RATE_HZ)), prepend=-1))


def _pulses(sound: Reals, hz: Reals) -> NDArray[np.intp]:
    """The strongest peak of each period. A grain that is cut around it holds one closing of the glottis."""
    smooth = np.convolve(sound, np.hanning(PULSE_SAMPLES + 1), "same")
    smooth *= np.sign(np.sum(smooth**3))
    starts = _period_starts(hz)
    half_periods = SAMPLE_RATE_HZ / 2 / hz[starts, None]
    offsets = np.arange(-int(half_periods.max()), int(half_periods.max()) + 1)
    around = (starts[:, None] + offsets).clip(0, len(sound) - 1)
    best = np.where(np.abs(offsets) <= half_periods, smooth[around], -np.inf).argmax(axis=1)
    return np.unique(around[np.arange(len(starts)), best])


def _repitch(sound: Reals, old_hz: Reals, new_hz: Reals) -> Reals:
    """Lays the sound's periods out again at a new pitch. The result is as long as `new_hz`."""
    pulses, places = _pulses(sound, old_hz), _period_starts(new_hz)
    sources = pulses[np.interp(places * len(sound) / len(new_hz), pulses, np.arange(len(pulses))).round().astype(int)]
    periods = SAMPLE_RATE_HZ / np.maximum(old_hz[sources], new_hz[places])[:, None]
    offsets = np.arange(-int(periods.max()), int(periods.max()) + 1)
    windows = 0.5 + 0.5 * np.cos(np.pi * (offsets / periods).clip(-1, 1))
    grains = windows * sound.take(sources[:, None] + offsets, mode="clip")
    laid = np.bincount((places[:, None] + offsets - offsets[0]).ravel(), grains.ravel(), len(new_hz) - offsets[0])
    laid = laid[-offsets[0] :][: len(new_hz)]
    return laid * np.std(sound) / max(float(np.std(laid)), 1)


def _faded_into(piece: Reals, original: Reals) -> Reals:
    fade = np.linspace(0, 1, FADE_SAMPLES)
    piece[:FADE_SAMPLES] = fade * piece[:FADE_SAMPLES] + (1 - fade) * original[:FADE_SAMPLES]
    piece[-FADE_SAMPLES:] = (1 - fade) * piece[-FADE_SAMPLES:] + fade * original[-FADE_SAMPLES:]
    return piece


def correct_tones(samples: Int16s, heard: Sequence[GradedSyllable], card: Card, middle_hz: float) -> Int16s:
    """Syllables that had a right tone, and all consonants without voice, are left as they were."""
    track, sound = pitch(samples), samples.astype(float)
    # From the end, since a syllable may change its length.
    for said, wanted in reversed(list(zip(heard, card.syllables, strict=True))):
        voiced = (track.hz > 0) & (track.times >= said.start) & (track.times < said.end)
        if said.tone in wanted.expected or voiced.sum() < FEWEST_VOICED_FRAMES:
            continue
        voiced_samples = track.times[voiced] * SAMPLE_RATE_HZ
        start, end = round(voiced_samples[0]), round(voiced_samples[-1])
        seconds, neutral = (end - start) / SAMPLE_RATE_HZ, wanted.expected == [NEUTRAL]
        seconds = min(seconds, LONGEST_NEUTRAL_SECONDS) if neutral else max(seconds, SHORTEST_FULL_SECONDS)
        steps = np.linspace(0, len(wanted.target) - 1, round(seconds * SAMPLE_RATE_HZ))
        new_hz = middle_hz * 2 ** (np.interp(steps, range(len(wanted.target)), wanted.target) / 12)
        old_hz = np.interp(np.arange(start, end), voiced_samples, track.hz[voiced])
        piece = _repitch(sound[start:end], old_hz, new_hz) * (NEUTRAL_GAIN if neutral else 1)
        sound = np.concatenate([sound[:start], _faded_into(piece, sound[start:end]), sound[end:]])
    return (sound * min(1, 32767 / np.abs(sound).max(initial=1))).astype(np.int16)


def as_wav(samples: Int16s) -> bytes:
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE_HZ, len(samples), "NONE", ""))
        file.writeframes(samples.tobytes())
    return content.getvalue()
