"""Hussein's tone HMMs: monotone, bitone and tritone models, as graphs whose phones are tones."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from myna.base.arrays import Floats, Int16s
from myna.model.folder import require
from myna.model.mixtures import Mixtures, MixtureScorer
from myna.search.graph import SILENCE, StateGraph, WordGraph, compile_graph
from myna.search.viterbi import MAX_FRAMES, Q6, Search, SearchConfig
from myna.tones.hmm_features import FEATURE_SETS, STATES, Finals, standardise

CONTEXTS = ("monotone", "bitone", "tritone")  # for one syllable, for two, and for more
PHONES = 6  # the utterance's edge, which takes the place of silence, then the five tones
EDGE_UNITS = 3  # come first, and never match a frame
NEVER_Q6 = -32000
BEAM_Q6 = 400 * Q6
EVIDENCE_SCALE = 0.025  # a final's frames say much the same, so together they count as about one


def context_for(syllables: int) -> str:
    return CONTEXTS[min(syllables, len(CONTEXTS)) - 1]


@dataclass(frozen=True)
class ToneHmm:
    """Three states a tone. Raises ValueError if its parts do not fit."""

    feature_set: str
    centres: Floats
    spreads: Floats
    units: Int16s  # [state, tone, neighbour]
    shares: Floats  # of each tone in the training speech; one with none is never heard
    mixtures: Mixtures

    def __post_init__(self) -> None:
        columns = FEATURE_SETS[self.feature_set]
        widths = {self.centres.shape, self.spreads.shape, self.mixtures.means.shape[1:]}
        require(widths == {(columns.stop - columns.start,)}, "the tone HMMs do not match their features")
        require(np.isfinite(self.centres).all() and np.all(self.spreads > 0), "the tone features' scales are bad")
        require(self.units.shape == (STATES, PHONES, PHONES), "the tone HMMs' units do not match the tones")
        require(0 <= self.units.min() <= self.units.max() < self.unit_count, "a tone's unit is out of range")
        usable = self.shares.shape == (PHONES - 1,) and self.shares.min() >= 0 and 0 < self.shares.max() <= 1
        require(usable, "the tones' shares are bad")

    @staticmethod
    def from_arrays(feature_set: str, arrays: Mapping[str, NDArray[Any]]) -> ToneHmm:
        mixtures = Mixtures(
            arrays["means"], arrays["variances"], arrays["weights"], arrays["unit_ends"], float(arrays["scale"])
        )
        units = arrays["units"].astype(np.int16)
        return ToneHmm(feature_set, arrays["centres"], arrays["spreads"], units, arrays["shares"], mixtures)

    def to_arrays(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("centres", "spreads", "units", "shares")} | vars(self.mixtures)

    @property
    def unit_count(self) -> int:
        return len(self.mixtures.unit_ends)

    def features_q8(self, frames: Floats) -> Int16s:
        return standardise(frames, self.feature_set, self.centres, self.spreads)


class ToneDecoder:
    """Any sequence of tones, one to each final.

    The graph holds each tone twice, for odd and for even syllables, and passes from one kind to the other. A frame
    matches only its own syllable's kind, so every path changes tone exactly where the syllables meet.
    """

    def __init__(self, hmm: ToneHmm) -> None:
        self.hmm, self._scorer = hmm, MixtureScorer(replace(hmm.mixtures, scale=EVIDENCE_SCALE))
        graph = self._graph()
        self._search = Search(graph, 2 * hmm.unit_count, SearchConfig(BEAM_Q6, len(graph.states), MAX_FRAMES))
        unit_phones = np.zeros(hmm.unit_count, np.intp)
        unit_phones[hmm.units] = np.arange(PHONES)[:, None]
        self._state_tones = np.eye(PHONES, dtype=np.float32)[unit_phones[graph.states[:, 0] % hmm.unit_count], 1:]

    def _graph(self) -> StateGraph:
        phones = np.r_[SILENCE, 1:PHONES, 1:PHONES]
        units = self.hmm.units[:, phones][:, :, phones]
        units[:, PHONES:] += self.hmm.unit_count
        words, spellings = WordGraph([{}, {}], {0, 1}), {}
        for kind, tone in product(range(2), np.flatnonzero(self.hmm.shares).tolist()):
            phone = 1 + kind * (PHONES - 1) + tone
            spellings[str(phone)], words.arcs[kind][str(phone)] = [(phone,)], 1 - kind
            words.costs_q6[kind, str(phone)] = round(-Q6 * math.log(self.hmm.shares[tone]))
        return compile_graph(words, spellings, np.ascontiguousarray(units))

    def chances(self, finals: Finals) -> Floats:
        """A row for each syllable, with tones 1 to 4 and then neutral, over all paths."""
        scores_q6 = self._scorer.score(self.hmm.features_q8(finals.frames))
        scores_q6[:, :EDGE_UNITS] = NEVER_Q6
        kinds = np.repeat(np.arange(len(finals.lengths)) % 2, finals.lengths)
        by_kind_q6 = np.full((len(kinds), 2, self.hmm.unit_count), NEVER_Q6, np.int16)
        by_kind_q6[np.arange(len(kinds)), kinds] = scores_q6
        _, cells_q8 = self._search.sum_paths(by_kind_q6.reshape(len(kinds), -1))
        odds = np.exp(cells_q8[np.cumsum(finals.lengths) - 1].astype(np.float32) / 256) @ self._state_tones
        return odds / odds.sum(axis=1, keepdims=True)
