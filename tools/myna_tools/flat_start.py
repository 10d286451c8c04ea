"""First alignments from nothing but transcripts: Viterbi training of Gaussian mixtures from evenly spaced phones."""

import logging
from collections.abc import Sequence

import numpy as np

from myna.frontend import Cepstrum
from myna.graph import SILENCE, StateGraph
from myna.native import Floats, Int16s
from myna_tools.alignment import (
    FEATURE_FRAMES_PER_LABEL,
    UNKNOWN,
    Alignment,
    align,
    context_labels,
    save_alignments,
    transcript_graph,
)
from myna_tools.gmm import Mixtures
from myna_tools.language import Language
from myna_tools.tying import context_free_tying, tie_contexts, to_units
from myna_tools.workspace import FIRST_ALIGNMENTS, Workspace, parallel_map

log = logging.getLogger(__name__)

# Each pass: mixture components, whether contexts are tied anew, and the most hours of speech that it then aligns.
PASSES = [
    *[(1, False, 1.0)] * 6,
    *[(2, False, 1.0)] * 3,
    *[(4, False, 1.0)] * 2,
    (8, False, 4.0),
    (2, True, 4.0),
    (4, True, 4.0),
    (8, False, np.inf),
]
SCORE_SCALE = 0.3  # densities of overlapping frames overstate their evidence
LABELS_PER_UNIT = 600
MOST_UNITS = 512


def _cepstra(log_mel_q8: Int16s) -> Floats:
    levels = log_mel_q8.mean(axis=1)
    speech_mean = log_mel_q8[levels >= np.quantile(levels, 0.3)].mean(axis=0).astype(np.int16)
    mfcc_q6 = Cepstrum(13, deltas=2).push(log_mel_q8 - speech_mean, last=True)
    return mfcc_q6[FEATURE_FRAMES_PER_LABEL - 1 :: FEATURE_FRAMES_PER_LABEL].astype(np.float32)


def _even_labels(words: Sequence[str], features: Floats, language: Language) -> Int16s:
    """The quiet frames are silence, and the others are shared equally among the half phones."""
    spellings = [language.spell(word) for word in words]
    if not spellings or not all(spellings):
        return np.full(len(features), UNKNOWN, np.int16)
    phones = [phone for spelling in spellings for phone in spelling[0]]
    halves = context_labels(len(language.phones))[:, phones, SILENCE].T.ravel()
    quiet, loud = np.quantile(features[:, 0], [0.05, 0.9])
    speech = features[:, 0] >= quiet + 0.25 * (loud - quiet)
    return np.where(speech, halves[(np.cumsum(speech) - 1) * len(halves) // speech.sum()], SILENCE).astype(np.int16)


def _align_all(
    graphs: Sequence[StateGraph], features: Sequence[Floats], tying: Int16s, mixtures: Mixtures
) -> list[Alignment]:
    def align_one(at: int) -> Alignment:
        return align(graphs[at], tying, lambda units: SCORE_SCALE * mixtures.score(features[at], units))

    return list(parallel_map(align_one, range(len(graphs)), "aligning"))


def flat_start(work: Workspace, language: Language) -> None:
    """Saves the alignments of all utterances and the tying of contexts into units."""
    phone_count = len(language.phones)
    # Early passes take a sample that leans to short utterances, where even spacing is least wrong.
    lengths = np.diff(work.index["first_frames"])
    order = np.argsort(lengths * np.random.default_rng(0).uniform(0, 1, len(lengths)))
    hours = np.cumsum(lengths[order]) / 360_000
    transcripts = [work.utterances[at].words for at in order]
    graphs = list(parallel_map(lambda words: transcript_graph(words, language), transcripts, "graphs"))
    features = [_cepstra(work.log_mel_q8(at)) for at in order]
    spread = np.concatenate(features[::10]).std(axis=0)
    for each in features:
        each /= spread

    def stack(labels: Sequence[Int16s]) -> tuple[Floats, Int16s]:
        return np.concatenate([features[at][: len(each)] for at, each in enumerate(labels)]), np.concatenate(labels)

    def tie(frames: Floats, labels: Int16s) -> Int16s:
        wanted = np.clip(len(labels) // LABELS_PER_UNIT, 2 * phone_count - 1, MOST_UNITS)
        return tie_contexts(frames, labels, phone_count, int(wanted))

    tying = context_free_tying(phone_count)
    first = range(np.searchsorted(hours, PASSES[0][2]))
    frames, labels = stack([_even_labels(transcripts[at], features[at], language) for at in first])
    for number, (components, tie_anew, most_hours) in enumerate(PASSES, 1):
        tying = tie(frames, labels) if tie_anew else tying
        mixtures = Mixtures.fit(frames, to_units(labels, tying), int(tying.max()) + 1, components)
        alignments = _align_all(graphs[: np.searchsorted(hours, most_hours)], features, tying, mixtures)
        frames, labels = stack([each.labels for each in alignments])
        failed, fit = sum(not len(each.labels) for each in alignments), np.median([each.fit for each in alignments])
        log.info("flat start %d/%d: fit %.2f, %d of %d not aligned", number, len(PASSES), fit, failed, len(alignments))
    work.save("tying.npz", units=tie(frames, labels))
    save_alignments(work, FIRST_ALIGNMENTS, [alignments[at] for at in np.argsort(order)])
