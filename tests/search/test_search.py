from dataclasses import replace

import numpy as np
import pytest

from helpers import in_random_chunks
from myna import GrammarError
from myna.search.graph import FINAL, StateGraph, WordGraph, compile_graph
from myna.search.hypotheses import read_trace
from myna.search.viterbi import Search, SearchConfig

UNITS = 6
EXHAUSTIVE = SearchConfig(beam_q6=1 << 20, max_active=1000, max_frames=400, nbest=4, nbest_beam_q6=1 << 20)


def random_graph(random, state_count=7):
    fan_outs = random.integers(1, 4, state_count)
    states = [random.integers(UNITS, size=state_count), random.integers(2, size=state_count) * FINAL]
    arcs = [random.integers(low, high, fan_outs.sum()) for low, high in ((0, state_count), (-1, 4), (0, 50))]
    first_arcs = np.cumsum(fan_outs) - fan_outs
    return StateGraph(
        np.column_stack([*states, first_arcs]).astype(np.int32), np.column_stack(arcs).astype(np.int32), []
    )


def every_sentence(graph, scores):
    """The best score of each word sequence that ends in a final state, with nothing pruned."""
    arcs_of = np.split(graph.arcs, graph.states[1:, 2])
    paths = {(0, ()): 0}
    for frame, row in enumerate(scores.tolist()):
        extended = {}
        for (state, words), score in paths.items():
            for target, label, cost in arcs_of[state].tolist() + [[state, 0, 0]] * (frame > 0):
                key = (target, (*words, label) if label > 0 else words)
                extended[key] = max(extended.get(key, -np.inf), score - cost + row[graph.states[target, 0]])
        paths = extended
    return {
        words: score for (state, words), score in sorted(paths.items(), key=lambda p: p[1]) if graph.states[state, 1]
    }


@pytest.mark.parametrize("seed", range(40))
def test_nbest_equals_exhaustive_search(seed):
    random = np.random.default_rng(seed)
    graph, scores = random_graph(random), random.integers(-3000, 3000, (7, UNITS)).astype(np.int16)
    expected = every_sentence(graph, scores)
    search = Search(graph, UNITS, EXHAUSTIVE)
    search.push(scores)
    traces = [spans for rank in range(4) if len(spans := search.trace(FINAL, rank))]
    assert [spans[-1, 2] for spans in traces] == sorted(expected.values(), reverse=True)[:4]
    assert all(expected[tuple(spans[spans[:, 0] > 0, 0])] == spans[-1, 2] for spans in traces)


@pytest.mark.parametrize("seed", range(10))
def test_reclaiming_records_and_chunking_leave_the_path_whole(seed):
    random = np.random.default_rng(seed)
    graph, scores = random_graph(random, 60), random.integers(-300, 300, (400, UNITS)).astype(np.int16)
    roomy, tight = (Search(graph, UNITS, replace(EXHAUSTIVE, max_frames=frames)) for frames in (16000, 400))
    roomy.push(scores)
    for chunk in in_random_chunks(scores, seed, 9):
        tight.push(chunk)
    assert np.array_equal(tight.trace(0), roomy.trace(0))


def test_frames_past_the_limit_are_not_taken():
    search = Search(random_graph(np.random.default_rng(0)), UNITS, replace(EXHAUSTIVE, max_frames=5))
    assert search.push(np.zeros((9, UNITS), np.int16)) == 5


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [("states", 0, UNITS), ("states", 0, -2), ("states", 2, 999), ("states", 2, 0), ("arcs", 0, 7), ("arcs", 2, -1)],
)
def test_a_graph_with_a_bad_index_is_refused(table, column, value):
    graph = random_graph(np.random.default_rng(0))
    getattr(graph, table)[-1, column] = value
    with pytest.raises(ValueError, match="invalid"):
        Search(graph, UNITS, EXHAUSTIVE)


@pytest.mark.parametrize(("target", "phones"), [(2, (1,)), (-1, (1,)), (1, (4,)), (1, (-1,)), (1, ())])
def test_a_word_graph_with_a_bad_index_is_refused(target, phones):
    with pytest.raises(GrammarError):
        compile_graph(WordGraph([{"a": target}, {}], {1}), {"a": [phones]}, np.zeros((2, 4, 4), np.int16))


@pytest.mark.parametrize("states", [2, 3])
def test_every_word_sequence_is_found_at_its_cost_by_back_offs_and_among_homophones(states):
    units = np.broadcast_to(np.arange(4, dtype=np.int16)[:, None], (states, 4, 4))
    arcs = [{"a": 1}, {"b": 2}, {}, {"bee": 2, "be": 2, "c": 2}]
    words = WordGraph(arcs, {2}, {(1, "b"): 5, (3, "bee"): 1, (3, "be"): 2}, {1: (3, 10)})
    spellings = {"a": [(1,)], "b": [(2, 1)], "bee": [(2, 1)], "be": [(3,), (2, 1)], "c": [(2, 3)]}
    graph = compile_graph(words, spellings, units, word_cost_q6=100)
    search = Search(graph, 4, EXHAUSTIVE)
    search.push(np.where(np.repeat([0, 1, 2, 1, 0], 3)[:, None] == np.arange(4), 0, -640).astype(np.int16))
    heard = [read_trace(search.trace(FINAL, rank), graph.words, 0) for rank in range(3)]
    assert [(each.texts, -64 * each.score) for each in heard] == [
        (["a", "b"], 205),
        (["a", "bee"], 211),
        (["a", "be"], 212),
    ]


def test_words_get_their_true_boundaries_and_contexts_across_words():
    units = np.arange(2 * 4 * 4, dtype=np.int16).reshape(2, 4, 4)
    units[:, 0] = 0
    words = WordGraph([{"ab": 1, "ac": 1}, {"c": 2, "b": 2}, {}], {2})
    graph = compile_graph(words, {"ab": [(1, 2)], "ac": [(1, 3)], "b": [(2,)], "c": [(3,)]}, units)
    said = [0, units[0, 1, 0], units[1, 1, 2], units[0, 2, 1], units[1, 2, 3], units[0, 3, 2], units[1, 3, 0], 0]
    search = Search(graph, units.size, EXHAUSTIVE)
    search.push(np.where(np.repeat(said, 3)[:, None] == np.arange(units.size), 0, -640).astype(np.int16))
    heard = read_trace(search.trace(), graph.words, first_frame=100)
    assert [(word.text, word.start, word.end) for word in heard.words] == [("ab", 103, 115), ("c", 115, 121)]
    assert heard.score == 0
