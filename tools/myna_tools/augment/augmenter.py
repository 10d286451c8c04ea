"""Gives a waveform another voice, room, noise, microphone, level and channel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import soxr

from myna.base.arrays import Floats, Int16s
from myna.features.frontend import SAMPLE_RATE_HZ
from myna_tools.augment.channels import through_opus, through_telephone, to_samples
from myna_tools.augment.filters import (
    colour_db,
    echo_of,
    filtered,
    from_db,
    made_up_echo,
    microphone_db,
    rms,
    room_response,
)
from myna_tools.augment.made_up_noises import VARIETY, made_up_noise
from myna_tools.common.randomness import Random, log_uniform, pick


@dataclass(frozen=True)
class Severity:
    """A share is of the recordings that get that treatment."""

    fastest: float  # the slowest speed is its reciprocal
    child_share: float
    room_share: float
    least_direct_db: float  # the direct sound against the echo
    noise_share: float
    snr_db: tuple[float, float, float]  # the lowest, the commonest and the highest
    clipped_share: float = 0
    telephone_share: float = 0
    opus_share: float = 0


FOR_NETWORKS = Severity(1.14, 0.08, 0.38, -16, 0.72, (-3, 4, 32), 0.12, 0.17, 0.004)
FOR_MIXTURES = Severity(1.1, 0, 0, 0, 1, (15, 30, 45), telephone_share=0.1)  # they are too small to learn more
FOR_TONES = Severity(1.22, 0.15, 0.3, -4, 0.6, (2, 12, 28))
CHILD_SPEED = 1.2


def at_speed(samples: Floats, speed: float) -> Floats:
    """Playing faster raises pitch and formants together, as a smaller speaker has them."""
    return soxr.resample(samples, SAMPLE_RATE_HZ * speed, SAMPLE_RATE_HZ, "QQ")


def _stretch(source: Floats | Int16s, count: int, random: Random) -> Floats:
    if len(source) <= count:
        source = np.tile(source, count // len(source) + 2)
    return source[random.integers(len(source) - count) :][:count].astype(np.float32)


class Augmenter:
    """`noises` hold no speech, `rooms` are impulse responses, and `talk` is speech end to end, to make babble of."""

    def __init__(
        self, noises: Sequence[Int16s], rooms: Sequence[Int16s], talk: Int16s, severity: Severity = FOR_NETWORKS
    ) -> None:
        self._noises = [each for each in noises if each.any()]
        self._noise_ends = np.cumsum([np.count_nonzero(each) for each in self._noises])
        self._echoes = [echo for each in rooms if (echo := echo_of(each.astype(np.float32))).any()]
        self._talk, self.severity = talk, severity

    def speed(self, random: Random) -> float:
        speed = log_uniform(1 / self.severity.fastest, self.severity.fastest, random)
        return speed * CHILD_SPEED if random.random() < self.severity.child_share else speed

    def _room(self, random: Random) -> Floats:
        echo = pick(self._echoes, random) if self._echoes and random.random() < 0.85 else made_up_echo(random)
        return room_response(echo, random.uniform(self.severity.least_direct_db, 12), random)

    def _babble(self, count: int, random: Random) -> Floats:
        talkers = (_stretch(self._talk, count, random) for _ in range(random.integers(3, 12)))
        return np.sum([each * (random.uniform(0.6, 1) / rms(each)) for each in talkers], axis=0)

    def sound(self, count: int, random: Random) -> Floats:
        if self._noises and random.random() < 0.6:
            source: Floats | Int16s = self._noises[
                np.searchsorted(self._noise_ends, random.integers(self._noise_ends[-1]), side="right")
            ]
        else:
            source = made_up_noise(int(random.integers(VARIETY)))
        speed = log_uniform(0.7, 1.4, random)
        return at_speed(_stretch(source, int(count * speed) + 4, random), speed)[:count]

    def noise(self, count: int, random: Random) -> Floats:
        """One or two kinds, with a root mean square of 1."""
        kinds = [self._babble if random.random() < 0.3 else self.sound for _ in range(1 + (random.random() < 0.35))]
        layers = (kind(count, random) for kind in kinds)
        noise = np.sum([each * (from_db(random.uniform(-10, 0)) / rms(each)) for each in layers], axis=0)
        noise = filtered(noise, colour_db(4, random), self._room(random) if random.random() < 0.2 else None)
        return noise / rms(noise)

    def surround(self, speech: Floats, random: Random, speaking: slice = slice(None)) -> Int16s:
        """The noise's level is set against the `speaking` part."""
        severity = self.severity
        room = self._room(random) if random.random() < severity.room_share else None
        signal = filtered(speech, microphone_db(random), room)
        signal /= rms(signal[speaking])
        if random.random() < severity.noise_share:
            signal += self.noise(len(signal), random) * from_db(-random.triangular(*severity.snr_db))
        if random.random() < severity.clipped_share:
            peak_dbfs = random.uniform(4, 26)
        else:
            peak_dbfs = -abs(random.normal(0, 12)) - (random.uniform(0, 22) if random.random() < 0.15 else 0)
        samples = to_samples(signal * (32767 * from_db(max(peak_dbfs, -48)) / (np.abs(signal).max() + 1e-6)))
        if random.random() < severity.telephone_share:
            return through_telephone(samples, random)
        return through_opus(samples, random) if random.random() < severity.opus_share else samples

    def distort(self, samples: Int16s, random: Random) -> tuple[Int16s, float]:
        """A whole recording. Also gives the speed at which it is played."""
        speed = self.speed(random)
        return self.surround(at_speed(samples.astype(np.float32), speed), random), speed
