"""Random changes of voice, channel and surroundings, made on mel power, where they cost almost nothing."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from myna.base.arrays import Floats, Int16s
from myna.features.frontend import BANDS, SAMPLE_RATE_HZ

Random = np.random.Generator
Rows = TypeVar("Rows", Floats, Int16s)

_BAND_NUMBERS = np.arange(BANDS)
_CENTRES_HZ = 700 * np.expm1(np.linspace(np.log1p(60 / 700), np.log1p(7600 / 700), BANDS + 2)[1:-1])
_EMPHASIS = (1 + 0.97**2 - 2 * 0.97 * np.cos(2 * np.pi * _CENTRES_HZ / SAMPLE_RATE_HZ)).astype(np.float32)
_BINS_IN_BAND = (np.gradient(_CENTRES_HZ) / 31.25).astype(np.float32)
_RIPPLES = np.cos(np.pi * np.arange(1, 9)[:, None] * (_BAND_NUMBERS + 0.5) / BANDS) / np.arange(1, 9)[:, None]
_TABLE_FRAMES = 8192
_PITCH_STEPS_PER_OCTAVE = 48
_LOWEST_PITCH_HZ = 55
_PITCH_OCTAVES = 6.5


def to_power(log_mel_q8: Int16s) -> Floats:
    return np.exp(log_mel_q8 * np.float32(np.log(2) / 256))


def to_log_mel_q8(power: Floats) -> Int16s:
    return (np.log(np.maximum(power, 1)) * np.float32(256 / np.log(2))).astype(np.int16)


def from_db(decibels: float) -> float:
    return float(10 ** (decibels / 10))


def loudness(power: Floats) -> float:
    """Mean power as it was before pre-emphasis."""
    return float((power @ (1 / _EMPHASIS)).mean()) + 1e-3


def colour(random: Random, spread_db: float) -> Floats:
    """A smooth random frequency response."""
    return (10 ** (random.normal(0, spread_db, len(_RIPPLES)) @ _RIPPLES / 10)).astype(np.float32)


def microphone(random: Random) -> Floats:
    """A response that may lack bass, or be limited to the telephone band."""
    response = colour(random, 3)
    if random.random() < 0.2:
        response = response / (1 + (random.uniform(100, 400) / _CENTRES_HZ) ** 4)
    if random.random() < 0.15:
        cut_off_hz = random.uniform(3300, 4000) if random.random() < 0.6 else random.uniform(4000, 7500)
        response = response / (1 + (_CENTRES_HZ / cut_off_hz) ** random.uniform(30, 90))
    return response.astype(np.float32)


def warp(power: Floats, random: Random, most: float) -> Floats:
    """Scales frequencies, as a longer or shorter vocal tract would."""
    factors = np.exp(random.uniform(-most, most) + random.uniform(-most, most) * np.linspace(-0.4, 0.4, BANDS))
    source_bands = np.interp(_CENTRES_HZ * factors, _CENTRES_HZ, _BAND_NUMBERS)
    return power @ np.maximum(0, 1 - np.abs(source_bands - _BAND_NUMBERS[:, None])).astype(np.float32)


def _harmonic_spectra() -> Floats:
    """The mel power of equally strong harmonics, for each step of pitch."""
    steps = np.arange(_PITCH_OCTAVES * _PITCH_STEPS_PER_OCTAVE)
    pitches_hz = _LOWEST_PITCH_HZ * 2 ** (steps[:, None] / _PITCH_STEPS_PER_OCTAVE)
    bins_hz = np.arange(40, 7600, 12.0)
    off_harmonic_hz = bins_hz - np.maximum(1, np.rint(bins_hz / pitches_hz)) * pitches_hz
    bands = np.interp(bins_hz, [60, *_CENTRES_HZ, 7600], np.arange(-1, BANDS + 1))
    triangles = np.maximum(0, 1 - np.abs(bands[:, None] - _BAND_NUMBERS))
    spectra: Floats = (np.exp(-((off_harmonic_hz / 34) ** 2)) + 2e-5) @ triangles
    return spectra.astype(np.float32)


class Noises:
    """Draws stretches of recorded noise, babble, hiss, clatter, notes and cries."""

    def __init__(self, recordings_q8: Sequence[Int16s], crowds_q8: Sequence[Int16s]) -> None:
        self._recordings_q8 = [each[each.any(axis=1)] for each in recordings_q8 if each.any()]
        shares = np.sqrt([len(each) for each in self._recordings_q8])
        self._cumulative_shares = np.cumsum(shares) / max(1, shares.sum())
        self._crowds_q8 = crowds_q8
        tables = np.random.default_rng(0)
        freedom = 0.7 + 0.5 * _BINS_IN_BAND  # narrow bands flutter most
        self._flutter = (tables.gamma(freedom, size=(_TABLE_FRAMES, BANDS)) / freedom).astype(np.float32)
        self._harmonics = _harmonic_spectra()
        phases = tables.uniform(0, np.pi, (_TABLE_FRAMES, BANDS))
        self._interference = (1.9 * np.cos(phases) / np.sqrt(np.maximum(1, freedom))).astype(np.float32)

    @staticmethod
    def _stretch(rows: Rows, frames: int, random: Random) -> Rows:
        return rows.take(np.arange(frames) + random.integers(len(rows)), axis=0, mode="wrap")

    def hiss(self, frames: int, random: Random) -> Floats:
        spectrum = _EMPHASIS * _BINS_IN_BAND * (_CENTRES_HZ / 1000) ** random.uniform(-2.2, 0.3) * colour(random, 4)
        return self._stretch(self._flutter, frames, random) * spectrum.astype(np.float32)

    def _recording(self, frames: int, random: Random) -> Floats:
        if not self._recordings_q8:
            return self.hiss(frames, random)
        recording_q8 = self._recordings_q8[np.searchsorted(self._cumulative_shares, random.random())]
        return warp(to_power(self._stretch(recording_q8, frames, random)), random, 0.4) * colour(random, 5)

    def _babble(self, frames: int, random: Random) -> Floats:
        crowd_q8 = self._crowds_q8[int(random.integers(len(self._crowds_q8)))]
        return warp(to_power(self._stretch(crowd_q8, frames, random)), random, 0.1) * colour(random, 2)

    def _clatter(self, frames: int, random: Random) -> Floats:
        """Knocks, scrapes and ringing objects over a faint hiss."""
        count = 1 + random.poisson(frames * random.uniform(0.005, 0.05))
        since_onset = np.arange(frames)[:, None] - random.uniform(-10, frames, count)
        rises, decays = np.exp(random.uniform(-1, 1.5, count)), np.exp(random.uniform(0.3, 3, count))
        envelopes = np.exp(np.maximum(-30, np.minimum(since_onset / rises * 3, -since_onset / decays)))
        spectra_db = random.normal(0, 6, (count, len(_RIPPLES))) @ _RIPPLES + random.normal(0, 6, (count, 1))
        spectra_db += (random.random((count, BANDS)) < 0.08) * random.uniform(0, 18, (count, 1))
        spectra = 10 ** (spectra_db / 10)
        bed = 10 ** (spectra_db.mean() / 10) * from_db(random.uniform(-25, -3))
        return self.hiss(frames, random) * (envelopes @ spectra + bed).astype(np.float32)

    def _pitched(self, octaves: Floats, random: Random) -> Floats:
        """Frames of one timbre, at pitches in octaves above the lowest."""
        steps = np.clip(octaves * _PITCH_STEPS_PER_OCTAVE, 0, len(self._harmonics) - 1).astype(np.intp)
        timbre = colour(random, 9) * _EMPHASIS * (_CENTRES_HZ / 1000) ** random.uniform(-3.5, 0)
        power: Floats = self._harmonics[steps] * timbre.astype(np.float32)
        return power / loudness(power)

    def _notes(self, frames: int, random: Random) -> Floats:
        """Music, chimes and beeps. Unlike a voice, they hold their pitch."""
        power = np.zeros((frames, BANDS), np.float32)
        for _ in range(random.integers(1, 4)):
            note_frames = int(np.exp(random.uniform(2.3, 4.6)))
            note, since_onset = np.divmod(np.arange(frames) + random.integers(note_frames), note_frames)
            octaves = random.uniform(0.5, 5) + random.integers(-7, 8, note[-1] + 1) / 12
            envelope = np.exp(-since_onset / note_frames * random.uniform(0, 8)) + 1e-4
            envelope *= np.where(random.random(len(octaves)) < 0.8, 1, 1e-4)[note]
            power += self._pitched(octaves[note], random) * envelope[:, None].astype(np.float32)
        return power

    def _cries(self, frames: int, random: Random) -> Floats:
        """Animals, sirens and hinges: gliding pitches above those of speech, in bursts."""

        def wander(step_frames: float) -> Floats:
            knots = np.arange(0, frames + step_frames, step_frames)
            return np.interp(np.arange(frames), knots, random.normal(size=len(knots))).astype(np.float32)

        octaves = random.uniform(2.9, 5.3) + wander(random.uniform(4, 40)) * random.uniform(0.02, 0.3)
        envelope = 1 / (1 + np.exp(-6 * wander(random.uniform(8, 70)))) + from_db(random.uniform(-50, -20))
        voice = self._pitched(octaves, random)
        breath = voice.mean(axis=0) * self._stretch(self._flutter, frames, random) * from_db(random.uniform(-25, -3))
        power: Floats = (voice + breath) * envelope[:, None]
        return power

    def draw(self, frames: int, random: Random) -> Floats:
        """One or two kinds of noise, with a loudness of 1."""
        common = (self._recording, self._babble, self._clatter)
        kinds = (*common, *common, self._recording, self._babble, self._clatter, self.hiss, self._notes, self._cries)
        layers = [kinds[random.integers(len(kinds))](frames, random) for _ in range(1 + (random.random() < 0.35))]
        noise: Floats = np.sum([each * (from_db(random.uniform(-10, 0)) / loudness(each)) for each in layers], axis=0)
        return noise / loudness(noise)

    def mix(self, speech: Floats, noise: Floats, random: Random) -> Floats:
        """Two sounds in one band add with a random phase between them."""
        return speech + noise + np.sqrt(speech) * np.sqrt(noise) * self._stretch(self._interference, len(noise), random)


def lightly(log_mel_q8: Int16s, noises: Noises, random: Random) -> Int16s:
    """Another voice, microphone and mild noise, with room around the speech, for models too small to learn more."""
    power = warp(to_power(log_mel_q8), random, 0.1)
    speech_loudness = loudness(power[power.sum(axis=1) >= np.median(power.sum(axis=1))])
    power = np.pad(power, [random.integers(30, size=2).tolist(), [0, 0]])
    noise = (noises.draw if random.random() < 0.4 else noises.hiss)(len(power), random)
    noise *= speech_loudness / loudness(noise) * from_db(-random.uniform(15, 45))
    return to_log_mel_q8(noises.mix(power, noise, random) * microphone(random) * from_db(random.normal(0, 4)))
