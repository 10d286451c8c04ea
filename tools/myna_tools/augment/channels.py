"""What recorders and telephones do to samples."""

import io

import numpy as np
import soundfile
import soxr

from myna.base.arrays import Floats, Int16s
from myna.features.frontend import SAMPLE_RATE_HZ
from myna_tools.common.randomness import Random, pick

TELEPHONE_RATE_HZ = 8000


def to_samples(signal: Floats) -> Int16s:
    """Clips what is past full scale."""
    return np.rint(np.clip(signal, -32767, 32767)).astype(np.int16)


def _coded(samples: Int16s, rate_hz: int, container: str, codec: str, compression: float | None = None) -> Int16s:
    file = io.BytesIO()
    soundfile.write(file, samples, rate_hz, codec, format=container, compression_level=compression)
    return soundfile.read(io.BytesIO(file.getvalue()), len(samples), dtype="int16")[0]


def through_telephone(samples: Int16s, random: Random) -> Int16s:
    narrow = soxr.resample(np.pad(samples, (0, 2)), SAMPLE_RATE_HZ, TELEPHONE_RATE_HZ)
    if codec := pick([None] * 6 + ["ULAW"] * 3 + ["GSM610"], random):
        narrow = _coded(narrow, TELEPHONE_RATE_HZ, "WAV", codec)
    return soxr.resample(narrow, TELEPHONE_RATE_HZ, SAMPLE_RATE_HZ)[: len(samples)]


def through_opus(samples: Int16s, random: Random) -> Int16s:
    """At about 8 to 25 kbit/s."""
    return _coded(samples, SAMPLE_RATE_HZ, "OGG", "OPUS", random.uniform(0.92, 0.99))
