"""GMM-HMMs from nothing but transcripts: models in their own right, and the first aligners of the networks."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile

import numpy as np

from myna.base.arrays import Int16s
from myna.features.frontend import SAMPLE_RATE_HZ, Normaliser, log_mel
from myna.features.stream import Features, FeatureStream, cepstrum_for
from myna.model.mixtures import Mixtures, MixtureScorer
from myna.search.graph import SILENCE
from myna_tools.augment.augmenter import FOR_MIXTURES
from myna_tools.common.parallel import parallel_map
from myna_tools.hmm.alignment import Alignment, align, context_labels, to_halves, transcript_graph
from myna_tools.hmm.baum_welch import Example, Examples, of_units
from myna_tools.hmm.gmm import Growth, Occupancy, fit_mixtures, to_floats
from myna_tools.hmm.tying import context_free_tying, tie_contexts, with_middles
from myna_tools.lang.language import Language
from myna_tools.prepare.workspace import Workspace

log = logging.getLogger(__name__)

STATES = 3
FLAT_PASSES = 6
FRAMES_PER_UNIT = 700
MOST_UNITS = 900
MOST_FRAMES = 6 * 360_000  # trained on; more gains mixtures little
MOST_DISTORTED_FRAMES = 360_000
MOST_PADDING_SAMPLES = SAMPLE_RATE_HZ * 3 // 10  # so that silence is learned from tightly cropped recordings too


@dataclass(frozen=True)
class GmmSettings:
    features: str = "mfcc39"
    mixtures: int = 16  # components in each state, at most
    tied: bool = True  # states that depend on their neighbour, not monophones
    viterbi: bool = False  # otherwise Baum-Welch
    growth: Growth = "split"


@dataclass(frozen=True)
class Gmm:
    features: Features
    units: Int16s
    mixtures: Mixtures

    def align(self, work: Workspace, language: Language) -> list[Alignment]:
        """Of every utterance, in half phones. It reads them from the disk one by one."""
        scorer, stream = MixtureScorer(self.mixtures), FeatureStream(self.features)

        def align_one(utterance: int) -> Alignment:
            graph = transcript_graph(work.utterances[utterance].words, language, STATES)
            scores_q6 = scorer.score(stream.push(work.log_mel_q8(utterance), last=True)[0])
            return to_halves(align(graph, self.units, scores_q6), len(language.phones))

        return list(parallel_map(align_one, range(len(work.utterances)), "aligning"))


def _measure_features(work: Workspace, kind: str) -> Features:
    prior_q8, cepstrum = work.index.prior_q8, cepstrum_for(kind)
    sample = range(0, len(work.utterances), len(work.utterances) // 300 + 1)
    normalised = (Normaliser(prior_q8).push(work.log_mel_q8(at))[0] + prior_q8 for at in sample)
    cepstra_q6 = np.concatenate([cepstrum.push(each, last=True) for each in normalised])
    return Features.from_description(
        kind, prior_q8.tolist(), cepstra_q6.mean(axis=0).tolist(), (cepstra_q6.std(axis=0) + 1).tolist()
    )


def _even_labels(words: Sequence[str], log_mel_q8: Int16s, language: Language) -> Int16s:
    """The quiet frames are silence, and the others are shared equally among the states."""
    labels = context_labels(len(language.phones), STATES)[:, :, SILENCE]
    states = labels[:, [phone for word in words for phone in language.spell(word)[0]]].T.ravel()
    levels = log_mel_q8.mean(axis=1)
    quiet, loud = np.quantile(levels, [0.05, 0.9])
    speech = levels >= quiet + 0.25 * (loud - quiet)
    silence = labels[np.digitize(levels, quiet + np.array([0.05, 0.15]) * (loud - quiet)), SILENCE]
    return np.where(speech, states[(np.cumsum(speech) - 1) * len(states) // speech.sum()], silence).astype(np.int16)


def _up_to(work: Workspace, utterances: Iterable[int], frames: int) -> list[int]:
    shuffled = np.random.default_rng(0).permutation(list(utterances))
    return shuffled[np.cumsum(work.index.frames[shuffled]) <= frames].tolist()


def examples_of(
    work: Workspace, language: Language, features: Features, utterances: Sequence[int], distorted: int = 0
) -> list[Example]:
    """Then the first `distorted` again, with another voice and in other surroundings."""
    stream, augmenter = FeatureStream(features), work.augmenter(FOR_MIXTURES)

    def make(at: int) -> list[Example]:
        graph = transcript_graph(work.utterances[utterances[at]].words, language, STATES)
        copies_q8 = [work.log_mel_q8(utterances[at])]
        if at < distorted:
            random = np.random.default_rng(at)
            padded = np.pad(work.samples(utterances[at]), random.integers(MOST_PADDING_SAMPLES, size=2).tolist())
            copies_q8.append(log_mel(augmenter.distort(padded, random)[0]))
        return [Example(stream.push(each, last=True)[0], graph) for each in copies_q8]

    made = list(parallel_map(make, range(len(utterances)), "features"))
    return [each[0] for each in made] + [each[1] for each in made[:distorted]]


def _tie(examples: Examples, occupancy: Occupancy, phone_count: int, frames: int) -> Int16s:
    state, context = np.divmod(occupancy.owners, phone_count**2)
    sure = (occupancy.chances > 0.5) & (state != 1) & (context >= phone_count)
    halves = (state // 2 * phone_count**2 + context)[sure]
    wanted = int(np.clip(frames // FRAMES_PER_UNIT + phone_count, 2 * phone_count - 1, MOST_UNITS))
    features = to_floats(examples.features_q8[occupancy.frames[sure]])
    return with_middles(tie_contexts(features, halves, phone_count, wanted))


def train_gmm(
    work: Workspace, language: Language, settings: GmmSettings, utterances: Iterable[int]
) -> tuple[Gmm, Examples]:
    features, phone_count = _measure_features(work, settings.features), len(language.phones)
    chosen = _up_to(work, utterances, MOST_FRAMES)
    frames = int(work.index.frames[chosen].sum())
    distorted = min(len(chosen), len(chosen) * MOST_DISTORTED_FRAMES // frames)
    everything = Examples(examples_of(work, language, features, chosen, distorted))
    # Monophones need little speech, and are found best in speech as it was recorded.
    examples = Examples(everything.each[:distorted])
    even = [_even_labels(work.utterances[at].words, work.log_mel_q8(at), language) for at in chosen[:distorted]]
    occupancy, tying = examples.along(even), with_middles(context_free_tying(phone_count))

    def passes(components: Iterable[int], mixtures: Mixtures | None, then: Examples) -> Mixtures:
        nonlocal examples, occupancy
        *early, last = components
        for at, each in enumerate([*early, last]):
            units = of_units(occupancy, tying)
            mixtures = fit_mixtures(examples.features_q8, units, int(tying.max()) + 1, each, mixtures, settings.growth)
            examples = then if at == len(early) else examples
            occupancy = examples.occupancy(tying, mixtures, settings.viterbi)
        assert mixtures is not None
        return mixtures

    sizes = [*takewhile(lambda size: size < settings.mixtures, (2**power for power in count())), settings.mixtures]
    mixtures: Mixtures | None = passes([1] * FLAT_PASSES + sizes[1:3], None, everything)
    if settings.tied:
        tying, mixtures = _tie(examples, occupancy, phone_count, frames), None
    else:
        sizes = sizes[2:] or sizes[-1:]
    mixtures = passes([*sizes, settings.mixtures], mixtures, everything)
    mixtures = fit_mixtures(
        examples.features_q8,
        of_units(occupancy, tying),
        len(mixtures.unit_ends),
        settings.mixtures,
        mixtures,
        settings.growth,
    )
    log.info("trained %d Gaussians in %d states on %.1f minutes", len(mixtures.weights), tying.max() + 1, frames / 6000)
    return Gmm(features, tying, mixtures), everything


def refine(gmm: Gmm, examples: Examples, settings: GmmSettings) -> Gmm:
    """One more pass."""
    units = of_units(examples.occupancy(gmm.units, gmm.mixtures, settings.viterbi), gmm.units)
    count = len(gmm.mixtures.unit_ends)
    return replace(
        gmm, mixtures=fit_mixtures(examples.features_q8, units, count, settings.mixtures, gmm.mixtures, settings.growth)
    )
