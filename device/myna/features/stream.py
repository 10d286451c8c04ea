"""What a model reads: log mel frames with the channel taken out, or one of the classic cepstra of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from myna.base.arrays import Int16s, Int32s
from myna.base.native import lib
from myna.features.frontend import BANDS, Cepstrum, Normaliser

LOG_MEL = "log_mel"
# Orders of deltas, the kind, and whether the level is left out.
CEPSTRA = {
    "mfcc12": (0, lib.MYNA_LIFTERED_MFCC, 1),
    "mfcc38": (2, lib.MYNA_MFCC, 1),
    "mfcc39": (2, lib.MYNA_MFCC, 0),
    "lpcc": (2, lib.MYNA_LPCC, 0),
    "plp": (2, lib.MYNA_PLP, 0),
    "lf25": (0, lib.MYNA_LOCAL_FEATURES, 0),
}
WIDEST_Q8 = 12 * 256


def cepstrum_for(kind: str) -> Cepstrum:
    return Cepstrum(13, *CEPSTRA[kind])


@dataclass(frozen=True)
class Features:
    kind: str
    prior_q8: Int16s  # the mean log mel frame of the training speech
    # These bring each cepstral feature to a mean of 0 and a variance of 1.
    centres_q6: Int16s
    spreads_q6: Int16s

    @staticmethod
    def from_description(
        kind: str, prior_q8: Sequence[int], centres_q6: Sequence[int] = (), spreads_q6: Sequence[int] = ()
    ) -> Features:
        features = Features(kind, *(np.array(each, np.int16) for each in (prior_q8, centres_q6, spreads_q6)))
        if kind != LOG_MEL and kind not in CEPSTRA:
            raise ValueError("its kind of features is unknown")
        if features.prior_q8.shape != (BANDS,):
            raise ValueError(f"the prior mean must have {BANDS} bands")
        shape = (cepstrum_for(kind).width if kind in CEPSTRA else 0,)
        if not features.centres_q6.shape == features.spreads_q6.shape == shape or np.any(features.spreads_q6 < 1):
            raise ValueError("the features' centres and spreads do not match their kind")
        return features

    def standardise(self, cepstra_q6: Int16s) -> Int16s:
        gaps_q14: Int32s = (cepstra_q6.astype(np.int32) - self.centres_q6) * 256
        return np.clip(gaps_q14 // self.spreads_q6, -WIDEST_Q8, WIDEST_Q8).astype(np.int16)


class FeatureStream:
    def __init__(self, features: Features) -> None:
        self._features, self._normaliser = features, Normaliser(features.prior_q8)
        self._cepstrum = cepstrum_for(features.kind) if features.kind in CEPSTRA else None

    def push(self, log_mel_q8: Int16s, last: bool = False) -> tuple[Int16s, Int16s]:
        """Features in Q8, which may lag by a few frames until `last`, and each frame's level above the noise floor."""
        normalised_q8, above_floor_q8 = self._normaliser.push(log_mel_q8)
        if last:
            self._normaliser.reset()
        if self._cepstrum is None:
            return normalised_q8, above_floor_q8
        # An all-pole fit needs a spectrum of speech, so the training speech's mean goes back in.
        cepstra_q6 = self._cepstrum.push(normalised_q8 + self._features.prior_q8, last)
        return self._features.standardise(cepstra_q6), above_floor_q8

    def finish(self) -> Int16s:
        """Also makes ready for a new stream."""
        return self.push(np.zeros((0, BANDS), np.int16), last=True)[0]
