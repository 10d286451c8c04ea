"""The part of recognition that no grammar changes: log mel frames to scores, each with its level above the floor."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from myna.base.arrays import Int8s, Int16s
from myna.features.frontend import BANDS
from myna.features.stream import FeatureStream
from myna.model.acoustic_model import Model
from myna.model.folder import reporting_damage
from myna.model.mixtures import Mixtures, MixtureScorer
from myna.model.network import NetworkScorer, quantise_features


def network_input(features_q8: Int16s) -> Int8s:
    """Every network reads rows as wide as the filterbank's."""
    features = quantise_features(features_q8)
    return features if features.shape[1] == BANDS else np.pad(features, ((0, 0), (0, BANDS - features.shape[1])))


class Scorer:
    def __init__(self, model: Model) -> None:
        acoustics, self._frames_per_output = model.acoustics, model.acoustics.frames_per_output
        with reporting_damage(model.folder):
            self._features = FeatureStream(model.features)
            self._scorer = MixtureScorer(acoustics) if isinstance(acoustics, Mixtures) else NetworkScorer(acoustics)
            self._scores(self._features.finish())  # checks that the two fit
        self.reset()

    def reset(self) -> None:
        self._features.finish()
        if isinstance(self._scorer, NetworkScorer):
            self._scorer.reset()
        self._above_floor_q8 = np.zeros(0, np.int16)  # of the frames that are yet to be scored

    def _scores(self, features_q8: Int16s) -> Iterable[Int16s]:
        if isinstance(self._scorer, NetworkScorer):
            return self._scorer.push(network_input(features_q8))
        return [self._scorer.score(features_q8)]

    def _with_levels(self, blocks: Iterable[Int16s]) -> Iterator[tuple[Int16s, Int16s]]:
        for scores_q6 in blocks:
            frames = len(scores_q6) * self._frames_per_output
            known_q8 = self._above_floor_q8[: frames : self._frames_per_output]
            self._above_floor_q8 = self._above_floor_q8[frames:]
            levels_q8 = np.zeros(len(scores_q6), np.int16)
            levels_q8[: len(known_q8)] = known_q8
            yield scores_q6, levels_q8

    def push(self, log_mel_q8: Int16s) -> Iterator[tuple[Int16s, Int16s]]:
        features_q8, above_floor_q8 = self._features.push(log_mel_q8)
        self._above_floor_q8 = np.concatenate([self._above_floor_q8, above_floor_q8])
        return self._with_levels(self._scores(features_q8))

    def finish(self) -> Iterator[tuple[Int16s, Int16s]]:
        owed = self._scorer.finish() if isinstance(self._scorer, NetworkScorer) else ()
        return self._with_levels(chain(self._scores(self._features.finish()), owed))

    def score(self, log_mel_q8: Int16s) -> Int16s:
        """Of a whole recording: each unit's score below the frame's best."""
        self.reset()
        scores_q6 = np.concatenate([scores for scores, _ in (*self.push(log_mel_q8), *self.finish())])
        return scores_q6 - scores_q6.max(axis=1, keepdims=True)
