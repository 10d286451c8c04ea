"""Aligns the speech again with the partly trained network, which hears children and accents better than mixtures."""

from functools import cache

from myna.frontend import Normaliser
from myna.network import Network, Scorer, quantise_features
from myna_tools.alignment import Alignment, align, transcript_graph
from myna_tools.language import Language
from myna_tools.quantising import log_scores
from myna_tools.workspace import Workspace, parallel_map


def realign(work: Workspace, language: Language, network: Network) -> list[Alignment]:
    tying, scorer = work.load("tying.npz")["units"], cache(lambda: Scorer(network))

    def align_one(utterance: int) -> Alignment:
        features = quantise_features(Normaliser(work.index["prior_q8"]).push(work.log_mel_q8(utterance))[0])
        scores = log_scores(scorer(), features)
        graph = transcript_graph(work.utterances[utterance].words, language)
        return align(graph, tying, lambda units: scores[:, units])

    return list(parallel_map(align_one, range(len(work.utterances)), "aligning"))
