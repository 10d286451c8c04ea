"""Samples to features, through the C core. Training and recognition both read their features here."""

import math
import threading

import numpy as np

from myna.base.arrays import Floats, Int16s
from myna.base.native import ffi, int16_pointer, lib, owned

SAMPLE_RATE_HZ: int = lib.MYNA_SAMPLE_RATE_HZ
HOP_SAMPLES: int = lib.MYNA_HOP_SAMPLES
WINDOW_SAMPLES: int = lib.MYNA_WINDOW_SAMPLES
BANDS: int = lib.MYNA_BANDS
FRAME_SECONDS = HOP_SAMPLES / SAMPLE_RATE_HZ
FIRST_FRAME_SECONDS = 0.01  # where the first frame's own 10 ms start, in the middle of its window
DB_PER_Q8 = 10 * math.log10(2) / 256


class Filterbank:
    """Streams 16 kHz samples into frames of log2 mel power in Q8."""

    def __init__(self, simd: int | None = None) -> None:
        handle = lib.myna_filterbank_create(lib.myna_simd_best() if simd is None else simd)
        self._handle = owned(handle, lib.myna_filterbank_destroy, "instruction set for this processor")

    def reset(self) -> None:
        lib.myna_filterbank_reset(self._handle)

    def push(self, samples: Int16s) -> Int16s:
        log_mel_q8 = np.empty((len(samples) // HOP_SAMPLES + 1, BANDS), np.int16)
        frames = lib.myna_filterbank_push(
            self._handle, int16_pointer(samples), len(samples), int16_pointer(log_mel_q8, BANDS)
        )
        return log_mel_q8[:frames]


class Normaliser:
    """Subtracts the running mean of speech, which starts from a prior."""

    def __init__(self, prior_q8: Int16s) -> None:
        handle = lib.myna_normaliser_create(int16_pointer(prior_q8[None], BANDS))
        self._handle = owned(handle, lib.myna_normaliser_destroy, "prior mean")

    def reset(self) -> None:
        lib.myna_normaliser_reset(self._handle)

    def push(self, log_mel_q8: Int16s) -> tuple[Int16s, Int16s]:
        """Returns the normalised frames and each one's level above the noise floor."""
        normalised_q8 = np.empty(log_mel_q8.shape, np.int16)
        above_floor_q8 = np.empty(len(log_mel_q8), np.int16)
        lib.myna_normaliser_push(
            self._handle,
            int16_pointer(log_mel_q8, BANDS),
            len(log_mel_q8),
            int16_pointer(normalised_q8, BANDS),
            int16_pointer(above_floor_q8),
        )
        return normalised_q8, above_floor_q8


class Cepstrum:
    """Streams log mel frames into cepstra in Q6. See myna_cepstrum_config in csrc/myna.h."""

    def __init__(self, coefficients: int = 13, deltas: int = 0, kind: int = lib.MYNA_MFCC, skipped: int = 0) -> None:
        what = f"cepstrum: it takes 1 to {BANDS} coefficients and 0 to 2 orders of deltas"
        handle = lib.myna_cepstrum_create(ffi.new("myna_cepstrum_config *", [kind, coefficients, deltas, skipped]))
        self._handle = owned(handle, lib.myna_cepstrum_destroy, what)
        self.width: int = lib.myna_cepstrum_width(self._handle)

    def push(self, log_mel_q8: Int16s, last: bool = False) -> Int16s:
        """Deltas hold a few frames back until more follow or `last` ends the stream."""
        cepstra_q6 = np.empty((len(log_mel_q8) + lib.MYNA_CEPSTRUM_MAX_DELAY_FRAMES, self.width), np.int16)
        out = int16_pointer(cepstra_q6, self.width)
        frames = lib.myna_cepstrum_push(self._handle, int16_pointer(log_mel_q8, BANDS), len(log_mel_q8), out)
        if last:
            frames += lib.myna_cepstrum_finish(self._handle, out + frames * self.width)
        return cepstra_q6[:frames]


class _ReusedStages(threading.local):
    """Filling a stage's tables takes as long as analysing a second of audio."""

    def __init__(self) -> None:
        self.filterbank = Filterbank()
        self.cepstra: dict[tuple[int, int], Cepstrum] = {}


_reused = _ReusedStages()


def log_mel(samples: Int16s) -> Int16s:
    """The log2 mel power of a whole recording, in Q8."""
    _reused.filterbank.reset()
    return _reused.filterbank.push(samples)


def mfcc(samples: Int16s, coefficients: int = 13, deltas: int = 0) -> Floats:
    """The MFCCs of 16 kHz int16 samples: one row every 10 ms, from band powers in decibels."""
    if (coefficients, deltas) not in _reused.cepstra:
        _reused.cepstra[coefficients, deltas] = Cepstrum(coefficients, deltas)
    mfcc_q6 = _reused.cepstra[coefficients, deltas].push(log_mel(np.asarray(samples)), last=True)
    return np.multiply(mfcc_q6, 4 * DB_PER_Q8, dtype=np.float32)
