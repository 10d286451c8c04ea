"""Hiss, clatter, notes and cries, which stand in for all the noises that nobody has recorded for us."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from myna.base.arrays import Floats
from myna.features.frontend import SAMPLE_RATE_HZ
from myna_tools.augment.filters import KNOTS_HZ, colour_db, filtered, from_db, rms
from myna_tools.common.randomness import Random, log_uniform, pick

SAMPLES = 4 * SAMPLE_RATE_HZ
VARIETY = 600
_SECONDS = np.arange(SAMPLES, dtype=np.float32) / SAMPLE_RATE_HZ
_WAVE_POINTS = 4096


def _hiss(random: Random, samples: int = SAMPLES) -> Floats:
    tilt_db = 10 * random.uniform(-2.2, 0.3) * np.log10(np.maximum(KNOTS_HZ, 80) / 1000)
    hiss = filtered(random.standard_normal(samples, np.float32), tilt_db + colour_db(6, random))
    return hiss / rms(hiss)


def _wander(step_seconds: float, random: Random) -> Floats:
    knots = np.arange(0, _SECONDS[-1] + step_seconds, step_seconds)
    return np.interp(_SECONDS, knots, random.normal(size=len(knots))).astype(np.float32)


def _clatter(random: Random) -> Floats:
    """Knocks, scrapes, puffs and ringing crockery over a faint hiss."""
    sound = _hiss(random) * from_db(random.uniform(-35, -8))
    for onset in random.integers(SAMPLES - 400, size=1 + random.poisson(random.uniform(2, 20))):
        rise, decay = log_uniform(0.0005, 0.06, random), log_uniform(0.01, 0.25, random)
        seconds = _SECONDS[: min(SAMPLES - onset, round((rise + 5 * decay) * SAMPLE_RATE_HZ))]
        burst = _hiss(random, len(seconds))
        for _ in range(random.integers(2, 7) if random.random() < 0.5 else 0):
            burst += np.sin(seconds * (2 * np.pi * log_uniform(400, 7500, random))) * random.uniform(0, 3)
        envelope = np.minimum(seconds / rise, np.exp((rise - seconds) / decay))
        sound[onset : onset + len(seconds)] += burst * envelope * from_db(random.normal(0, 6))
    return sound


def _pitched(hz: NDArray[np.floating], random: Random) -> Floats:
    harmonics = np.arange(1, max(2, int(7600 / hz.max())))
    spectrum = np.zeros(_WAVE_POINTS // 2 + 1, complex)
    spectrum[harmonics] = harmonics ** random.uniform(-1.8, 0) * np.exp(2j * np.pi * random.random(len(harmonics)))
    phases = (np.cumsum(hz, dtype=float) * (_WAVE_POINTS / SAMPLE_RATE_HZ)).astype(np.intp) % _WAVE_POINTS
    sound = filtered(np.fft.irfft(spectrum).astype(np.float32)[phases], colour_db(9, random))
    return sound / rms(sound)


def _notes(random: Random) -> Floats:
    """Music, chimes and beeps. Unlike a voice, they hold their pitch."""
    sound = _hiss(random) * from_db(-50)
    for _ in range(random.integers(1, 4)):
        share, number = np.modf(_SECONDS / log_uniform(0.1, 1, random))
        note, count = number.astype(np.intp), int(number[-1]) + 1
        hz = log_uniform(80, 1800, random) * 2 ** (random.integers(-7, 8, count) / 12)
        envelope = np.exp(-share * random.uniform(0, 4)) * (random.random(count) < 0.8)[note]
        sound += _pitched(hz[note], random) * envelope
    return sound


def _cries(random: Random) -> Floats:
    """Animals, sirens and hinges: gliding pitches above those of speech, in bursts."""
    hz = log_uniform(400, 2100, random) * 2 ** (_wander(random.uniform(0.04, 0.4), random) * random.uniform(0.02, 0.3))
    envelope = 1 / (1 + np.exp(-6 * _wander(random.uniform(0.08, 0.7), random))) + from_db(random.uniform(-50, -20))
    return (_pitched(hz, random) + _hiss(random) * from_db(random.uniform(-25, -3))) * envelope


@cache
def made_up_noise(number: int) -> Floats:
    random = np.random.default_rng([1, number])
    return pick([_clatter, _clatter, _clatter, _clatter, _hiss, _notes, _cries], random)(random)
