"""The part of recognition that no grammar changes: log mel frames to scores, each with its level above the floor."""

from collections.abc import Iterable, Iterator

import numpy as np

from myna.frontend import Normaliser
from myna.model import Model, blaming
from myna.native import Int16s
from myna.network import Scorer, quantise_features


class Hearing:
    def __init__(self, model: Model) -> None:
        self._frames_per_output = model.network.frames_per_output
        self._normaliser = Normaliser(model.prior_q8)
        with blaming(model.folder):
            self._scorer = Scorer(model.network)
        self.reset()

    def reset(self) -> None:
        self._normaliser.reset()
        self._scorer.reset()
        self._above_floor_q8 = np.zeros(0, np.int16)  # of the frames that the network has yet to score

    def _with_levels(self, blocks: Iterable[Int16s]) -> Iterator[tuple[Int16s, Int16s]]:
        for scores_q6 in blocks:
            frames = len(scores_q6) * self._frames_per_output
            known_q8 = self._above_floor_q8[: frames : self._frames_per_output]
            self._above_floor_q8 = self._above_floor_q8[frames:]
            levels_q8 = np.zeros(len(scores_q6), np.int16)
            levels_q8[: len(known_q8)] = known_q8
            yield scores_q6, levels_q8

    def push(self, log_mel_q8: Int16s) -> Iterator[tuple[Int16s, Int16s]]:
        normalised_q8, above_floor_q8 = self._normaliser.push(log_mel_q8)
        self._above_floor_q8 = np.concatenate([self._above_floor_q8, above_floor_q8])
        return self._with_levels(self._scorer.push(quantise_features(normalised_q8)))

    def finish(self) -> Iterator[tuple[Int16s, Int16s]]:
        return self._with_levels(self._scorer.finish())
