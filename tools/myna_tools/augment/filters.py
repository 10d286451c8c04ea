"""Random frequency responses of voices, microphones and rooms."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from myna.base.arrays import Floats
from myna.features.frontend import SAMPLE_RATE_HZ
from myna_tools.common.randomness import Random

# A response is given by its gain in decibels at these frequencies, which are evenly spaced in mel.
KNOTS_HZ = 700 * np.expm1(np.linspace(np.log1p(10 / 700), np.log1p(SAMPLE_RATE_HZ / 2 / 700), 64))
_RIPPLES = np.cos(np.pi * np.arange(1, 9)[:, None] * np.linspace(0, 1, len(KNOTS_HZ))) / np.arange(1, 9)[:, None]
DIRECT_SOUND_SAMPLES = 40
LONGEST_ECHO_SAMPLES = SAMPLE_RATE_HZ * 7 // 10

type Response = NDArray[np.float64]


def from_db(decibels: float) -> float:
    """As a ratio of amplitudes."""
    return float(10 ** (decibels / 20))


def rms(samples: Floats) -> float:
    return float(np.sqrt(samples @ samples / max(1, len(samples)))) + 1e-6


def colour_db(spread_db: float, random: Random) -> Response:
    return random.normal(0, spread_db, len(_RIPPLES)) @ _RIPPLES


def microphone_db(random: Random) -> Response:
    """A response that may lack bass or treble."""
    response_db = colour_db(3, random)
    if random.random() < 0.25:
        response_db -= 10 * np.log10(1 + (random.uniform(100, 400) / KNOTS_HZ) ** 4)
    if random.random() < 0.08:
        response_db -= 10 * np.log10(1 + (KNOTS_HZ / random.uniform(3000, 7500)) ** random.uniform(8, 60))
    return response_db


def gains(response_db: Response, points: int) -> Floats:
    """For each bin of a real FFT."""
    bins = np.arange(points // 2 + 1)
    return np.interp(bins, KNOTS_HZ * points / SAMPLE_RATE_HZ, 10 ** (response_db / 20)).astype(np.float32)


def filtered(samples: Floats, response_db: Response, room: Floats | None = None) -> Floats:
    needed = len(samples) + (0 if room is None else len(room))
    eighth = 1 << max(0, needed.bit_length() - 3)
    points = next(eighths * eighth for eighths in (5, 6, 8) if eighths * eighth >= needed)  # few sizes, few plans
    spectrum = fft.rfft(samples, points) * gains(response_db, points)
    return fft.irfft(spectrum if room is None else spectrum * fft.rfft(room, points), points)[: len(samples)]


def echo_of(impulse_response: Floats) -> Floats:
    """What follows the direct sound."""
    onset = int(np.argmax(np.abs(impulse_response) >= 0.5 * np.abs(impulse_response).max()))
    return impulse_response[onset + DIRECT_SOUND_SAMPLES :][:LONGEST_ECHO_SAMPLES]


def made_up_echo(random: Random) -> Floats:
    decay = np.exp(np.linspace(0, -random.uniform(3, 12), LONGEST_ECHO_SAMPLES, dtype=np.float32))
    return random.standard_normal(LONGEST_ECHO_SAMPLES, np.float32) * decay


def room_response(echo: Floats, direct_to_echo_db: float, random: Random) -> Floats:
    """The room of that echo, at a distance and with a random extra damping. Onsets keep their times."""
    echo = echo * np.exp(np.arange(len(echo), dtype=np.float32) * (-random.triangular(0, 0, 20) / SAMPLE_RATE_HZ))
    room = np.zeros(DIRECT_SOUND_SAMPLES + len(echo), np.float32)
    room[0], room[DIRECT_SOUND_SAMPLES:] = from_db(direct_to_echo_db), echo / (np.linalg.norm(echo) + 1e-9)
    return room / np.linalg.norm(room)
