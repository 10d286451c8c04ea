"""Gaussian mixtures, scored in fixed point by the C core."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from myna.base.arrays import Floats, Int16s, Int32s
from myna.base.native import ffi, int16_pointer, lib, owned


@dataclass(frozen=True)
class Mixtures:
    """See myna_mixture_set in csrc/myna.h."""

    frames_per_output: ClassVar[int] = 1
    means: Floats
    variances: Floats
    weights: Floats
    unit_ends: Int32s
    scale: float  # overlapping frames overstate their evidence

    def __post_init__(self) -> None:
        rows = self.weights.ndim == self.unit_ends.ndim == 1 and self.means.shape[:-1] == self.weights.shape
        if not rows or self.means.shape != self.variances.shape:
            raise ValueError("the mixtures' arrays do not match")


class MixtureScorer:
    def __init__(self, mixtures: Mixtures, simd: int | None = None) -> None:
        (components, self._width), self._unit_count = mixtures.means.shape, len(mixtures.unit_ends)
        arrays = [
            ffi.from_buffer("float[]", np.ascontiguousarray(each, np.float32))
            for each in (mixtures.means, mixtures.variances, mixtures.weights)
        ]
        arrays.append(ffi.from_buffer("int32_t[]", np.ascontiguousarray(mixtures.unit_ends, np.int32)))
        described = ffi.new("myna_mixture_set *", [*arrays, components, self._unit_count, self._width, mixtures.scale])
        handle = lib.myna_mixtures_create(described, lib.myna_simd_best() if simd is None else simd)
        self._handle = owned(handle, lib.myna_mixtures_destroy, "mixtures")

    def score(self, features_q8: Int16s, units: Int16s | None = None) -> Int16s:
        """Each unit's score in Q6, below the frame's best. Given `units`, only those are scored."""
        wanted = ffi.NULL if units is None else ffi.from_buffer("uint8_t[]", np.isin(range(self._unit_count), units))
        scores_q6 = np.empty((len(features_q8), self._unit_count), np.int16)
        features, scores = int16_pointer(features_q8, self._width), int16_pointer(scores_q6, self._unit_count)
        lib.myna_mixtures_score(self._handle, features, len(features_q8), wanted, scores)
        return scores_q6
