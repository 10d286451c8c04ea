"""Forced alignment: which half of which phone, beside which neighbour, each frame of an utterance belongs to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from myna.graph import FILLER_UNIT, SILENCE, WORD_START, StateGraph, WordGraph, compile_graph
from myna.native import Floats, Int16s
from myna.search import MAX_FRAMES, Q6, Search, SearchConfig
from myna_tools.language import Language
from myna_tools.workspace import Workspace

FEATURE_FRAMES_PER_LABEL = 2
UNKNOWN: int = FILLER_UNIT  # the label of a word that the lexicon lacks
BEAM_Q6 = 400 * Q6
UNKNOWN_WORD_COST_Q6 = Q6


def context_labels(phone_count: int) -> Int16s:
    """A label of its own for every half, phone and neighbour. Units are ties among these."""
    labels = np.arange(2 * phone_count**2, dtype=np.int16).reshape(2, phone_count, phone_count)
    labels[:, SILENCE] = SILENCE
    return labels


@dataclass(frozen=True)
class Alignment:
    labels: Int16s  # context labels, one for every FEATURE_FRAMES_PER_LABEL frames; none if the alignment failed
    word_starts: NDArray[np.bool_]
    fit: float  # mean log score against the best unit's: near 0 when the speech follows the transcript


FAILED = Alignment(np.zeros(0, np.int16), np.zeros(0, np.bool_), -np.inf)


def transcript_graph(words: Sequence[str], language: Language) -> StateGraph:
    """Its units are context labels, so that one graph serves every tying."""
    unknown_phone = len(language.phones)
    labels = np.pad(context_labels(unknown_phone), ((0, 0), (0, 1), (0, 1)), constant_values=UNKNOWN)
    labels[:, :, unknown_phone] = labels[:, :, SILENCE]
    spellings = {word: language.spell(word) or [(unknown_phone,) * (len(word) // 2 + 1)] for word in words}
    graph = compile_graph(WordGraph.of_sentence(words), spellings, labels)
    graph.arcs[:, 1] = -1 - graph.arcs[:, 0]  # the trace then names every state that the path enters
    return graph


def align(graph: StateGraph, tying: Int16s, score_units: Callable[[Int16s], Floats]) -> Alignment:
    """`score_units` gives the log scores of each frame for the units that it is asked about."""
    labels = graph.states[:, 0]
    known = labels != UNKNOWN
    units, columns = np.unique(tying.ravel()[labels[known]], return_inverse=True)
    scores = score_units(units)
    if not 0 < len(scores) <= MAX_FRAMES:
        return FAILED
    scores_q6 = np.maximum((scores - scores.max(axis=1, keepdims=True)) * Q6, -32000).astype(np.int16)
    states = graph.states.copy()
    states[known, 0] = columns
    config = SearchConfig(BEAM_Q6, 1000, len(scores), filler_cost_q6=UNKNOWN_WORD_COST_Q6)
    search = Search(StateGraph(states, graph.arcs, graph.words), len(units), config)
    search.push(scores_q6)
    spans = search.trace()
    if not len(spans):
        return FAILED
    entered, entry_frames = -1 - spans[:-1, 0], spans[:-1, 1]
    word_starts = np.zeros(len(scores), np.bool_)
    word_starts[entry_frames] = states[entered, 1] & WORD_START
    path = np.repeat(labels[entered], np.diff(spans[:, 1])).astype(np.int16)
    return Alignment(path, word_starts, spans[-1, 2] / Q6 / max(1, np.count_nonzero(path)))


def save_alignments(work: Workspace, name: str, alignments: Sequence[Alignment]) -> None:
    work.save(
        name,
        ends=np.cumsum([len(each.labels) for each in alignments]),
        labels=np.concatenate([each.labels for each in alignments]),
        word_starts=np.concatenate([each.word_starts for each in alignments]),
        fits=[each.fit for each in alignments],
    )


def load_alignments(work: Workspace, name: str) -> list[Alignment]:
    stored = work.load(name)
    labels, word_starts = (np.split(stored[key], stored["ends"][:-1]) for key in ("labels", "word_starts"))
    return list(map(Alignment, labels, word_starts, stored["fits"]))
