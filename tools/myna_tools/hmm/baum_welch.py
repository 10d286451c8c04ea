"""Viterbi and Baum-Welch training of mixtures in the graphs of transcripts, with the board's own scoring and search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from myna.base.arrays import Int16s
from myna.model.mixtures import Mixtures, MixtureScorer
from myna.search.alignment import aligning_search
from myna.search.graph import StateGraph
from myna_tools.common.parallel import parallel_map
from myna_tools.hmm.alignment import Alignment, align, tied
from myna_tools.hmm.gmm import Occupancy
from myna_tools.hmm.tying import to_units

FAINTEST_LOG_CHANCE_Q8 = -3 * 256


@dataclass(frozen=True)
class Example:
    features_q8: Int16s
    graph: StateGraph  # of context labels

    def scores_q6(self, scorer: MixtureScorer, tying: Int16s) -> Int16s:
        return scorer.score(self.features_q8, tying.ravel()[self.graph.states[:, 0]])


@dataclass(frozen=True)
class Examples:
    """Frames are numbered through all of them."""

    each: Sequence[Example]

    @cached_property
    def features_q8(self) -> Int16s:
        return np.concatenate([example.features_q8 for example in self.each])

    def _joined(self, parts: Sequence[Occupancy]) -> Occupancy:
        starts = np.cumsum([0, *(len(example.features_q8) for example in self.each[:-1])])
        frames = np.concatenate([part.frames + start for part, start in zip(parts, starts, strict=True)])
        owners, chances = [part.owners for part in parts], [part.chances for part in parts]
        return Occupancy(frames, np.concatenate(owners).astype(np.int16), np.concatenate(chances))

    def along(self, paths: Sequence[Int16s]) -> Occupancy:
        """From a label for each frame of each example, or none for an example that has no path."""
        return self._joined([Occupancy(np.arange(len(path)), path, np.ones(len(path), np.float32)) for path in paths])

    def align(self, tying: Int16s, mixtures: Mixtures) -> list[Alignment]:
        scorer = MixtureScorer(mixtures)

        def best_path(at: int) -> Alignment:
            return align(self.each[at].graph, tying, self.each[at].scores_q6(scorer, tying))

        return list(parallel_map(best_path, range(len(self.each)), "aligning"))

    def occupancy(self, tying: Int16s, mixtures: Mixtures, viterbi: bool = False) -> Occupancy:
        """Of context labels: along each example's best path, or over all its paths."""
        if viterbi:
            return self.along([each.labels for each in self.align(tying, mixtures)])
        scorer = MixtureScorer(mixtures)

        def over_all_paths(at: int) -> Occupancy:
            graph, scores_q6 = self.each[at].graph, self.each[at].scores_q6(scorer, tying)
            _, cells_q8 = aligning_search(tied(graph, tying), scores_q6).sum_paths(scores_q6)
            frames, states = np.nonzero(cells_q8 > FAINTEST_LOG_CHANCE_Q8)
            return Occupancy(
                frames,
                graph.states[states, 0].astype(np.int16),
                np.exp(cells_q8[frames, states].astype(np.float32) / 256),
            )

        return self._joined(list(parallel_map(over_all_paths, range(len(self.each)), "summing paths")))


def of_units(occupancy: Occupancy, tying: Int16s) -> Occupancy:
    return replace(occupancy, owners=to_units(occupancy.owners, tying))
