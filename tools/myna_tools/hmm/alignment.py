"""Forced alignment: which state of which phone, beside which neighbour, each frame of an utterance belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from myna.base.arrays import Int16s
from myna.model.acoustic_model import Model
from myna.model.folder import load_arrays
from myna.model.scorer import Scorer
from myna.search.alignment import best_path
from myna.search.graph import SILENCE, WORD_START, StateGraph, WordGraph, compile_graph
from myna_tools.common.parallel import parallel_map
from myna_tools.lang.language import Language
from myna_tools.prepare.workspace import Workspace, save_arrays

FEATURE_FRAMES_PER_LABEL = 2  # in alignments of half phones; those of three states have a label for every frame
UNKNOWN = -1  # the label of a frame that is not to be learned
MOST_PHONES = 104  # labels are 16 bits


def context_labels(phone_count: int, states: int = 2) -> Int16s:
    """A label of its own for every state, phone and neighbour. Units are ties among these."""
    labels = np.arange(states * phone_count**2, dtype=np.int16).reshape(states, phone_count, phone_count)
    labels[:, SILENCE] = SILENCE if states == 2 else labels[:, SILENCE, :1]
    return labels


@dataclass(frozen=True)
class Alignment:
    labels: Int16s  # context labels; none if the alignment failed
    word_starts: NDArray[np.bool_]
    fit: float  # mean log score against the best unit's: near 0 when the speech follows the transcript


FAILED = Alignment(np.zeros(0, np.int16), np.zeros(0, np.bool_), -np.inf)


def transcript_graph(words: Sequence[str], language: Language, states: int = 2) -> StateGraph:
    """Its units are context labels, so that one graph serves every tying."""
    spellings = {word: language.spell(word) for word in words}
    return compile_graph(WordGraph.of_sentence(words), spellings, context_labels(len(language.phones), states))


def tied(graph: StateGraph, tying: Int16s) -> StateGraph:
    """A graph of context labels with their units in their place."""
    states = graph.states.copy()
    states[:, 0] = tying.ravel()[states[:, 0]]
    return replace(graph, states=states)


def align(graph: StateGraph, tying: Int16s, scores_q6: Int16s) -> Alignment:
    """The scores are below each frame's best."""
    if not (path := best_path(tied(graph, tying), scores_q6)):
        return FAILED
    states, stays, score = path
    entered, word_starts = graph.states[states], np.zeros(len(scores_q6), np.bool_)
    word_starts[np.cumsum(stays) - stays] = entered[:, 1] & WORD_START
    labels = np.repeat(entered[:, 0], stays).astype(np.int16)
    spoken = np.count_nonzero(labels // tying.shape[-1] % tying.shape[-1])
    return Alignment(labels, word_starts, score / max(1, int(spoken)))


def to_halves(alignment: Alignment, phone_count: int) -> Alignment:
    """From three states every frame to two halves at their own rate. The middle state is shared between them."""
    state, context = np.divmod(alignment.labels, phone_count**2)
    speech = context >= phone_count
    halves = np.where(speech, state // 2 * phone_count**2 + context, SILENCE).astype(np.int16)
    for start, end in np.flatnonzero(np.diff(speech & (state == 1), prepend=False, append=False)).reshape(-1, 2):
        halves[start:end] = halves[start - 1]
        halves[(start + end) // 2 : end] = halves[end]
    whole = len(halves) // FEATURE_FRAMES_PER_LABEL * FEATURE_FRAMES_PER_LABEL
    word_starts = alignment.word_starts[:whole:2] | alignment.word_starts[1:whole:2]
    return Alignment(halves[FEATURE_FRAMES_PER_LABEL - 1 :: FEATURE_FRAMES_PER_LABEL], word_starts, alignment.fit)


def align_with(model: Model, work: Workspace, language: Language) -> list[Alignment]:
    """Of every utterance, by a network that has the language's phones."""
    scorer = cache(lambda: Scorer(model))

    def align_one(utterance: int) -> Alignment:
        log_mel_q8 = work.log_mel_q8(utterance)
        scores_q6 = scorer().score(log_mel_q8)[: len(log_mel_q8) // FEATURE_FRAMES_PER_LABEL]
        return align(transcript_graph(work.utterances[utterance].words, language), model.units, scores_q6)

    return list(parallel_map(align_one, range(len(work.utterances)), "aligning"))


def save_alignments(path: Path, alignments: Sequence[Alignment]) -> None:
    save_arrays(
        path,
        ends=np.cumsum([len(each.labels) for each in alignments]),
        labels=np.concatenate([each.labels for each in alignments]),
        word_starts=np.concatenate([each.word_starts for each in alignments]),
        fits=[each.fit for each in alignments],
    )


def load_alignments(path: Path) -> list[Alignment]:
    stored = load_arrays(path)
    labels, word_starts = (np.split(stored[key], stored["ends"][:-1]) for key in ("labels", "word_starts"))
    return list(map(Alignment, labels, word_starts, stored["fits"], strict=False))
