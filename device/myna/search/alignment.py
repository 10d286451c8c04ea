"""Forced alignment: the state that the best path through a graph takes in each frame."""

from dataclasses import replace

import numpy as np

from myna.base.arrays import Int16s, Int32s
from myna.search.graph import StateGraph
from myna.search.viterbi import MAX_FRAMES, Q6, Search, SearchConfig

BEAM_Q6 = 400 * Q6
MOST_ACTIVE_STATES = 1000


def aligning_search(graph: StateGraph, scores_q6: Int16s) -> Search:
    """Its trace names every state that the path enters."""
    arcs = graph.arcs.copy()
    arcs[:, 1] = -1 - arcs[:, 0]
    config = SearchConfig(BEAM_Q6, MOST_ACTIVE_STATES, min(max(1, len(scores_q6)), MAX_FRAMES))
    return Search(replace(graph, arcs=arcs), scores_q6.shape[1], config)


def best_path(graph: StateGraph, scores_q6: Int16s) -> tuple[Int32s, Int32s, float] | None:
    """The states that it enters, the frames that it stays in each, and its score. None if no path ends in time."""
    search = aligning_search(graph, scores_q6)
    if search.push(scores_q6) < max(1, len(scores_q6)) or not len(spans := search.trace()):
        return None
    return -1 - spans[:-1, 0], np.diff(spans[:, 1]), spans[-1, 2] / Q6
