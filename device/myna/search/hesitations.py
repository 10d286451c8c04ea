"""What people say around a query without meaning anything by it: "hi", "um", "please"."""

from collections.abc import Collection

from myna.search.graph import HESITATION, WordGraph
from myna.search.viterbi import Q6

PLACES = BEFORE, WITHIN, AFTER = "before", "within", "after"
COST = 6  # so that a grammar's own "please" comes first


def with_hesitations(words: WordGraph, places: Collection[str]) -> WordGraph:
    """Adds a word HESITATION + place for each of those places. People hesitate where there is a choice."""
    graph = WordGraph(list(words.arcs), words.finals, dict(words.costs_q6), dict(words.back_offs), words.is_bigram)

    def add(place: str, node: int, target: int) -> None:
        graph.arcs[node] = {**graph.arcs[node], HESITATION + place: target}
        graph.costs_q6[node, HESITATION + place] = COST * Q6

    for node, arcs in enumerate(words.arcs):
        if node in words.finals and AFTER in places:
            add(AFTER, node, node)
        elif node and len(arcs) > 1 and WITHIN in places:
            add(WITHIN, node, node)
    if BEFORE in places:  # it leads to a second start, where a pause is waited out as one inside a sentence
        add(BEFORE, 0, len(graph.arcs))
        graph.back_offs[len(graph.arcs)] = 0, 0
        graph.arcs.append({})
    return graph
