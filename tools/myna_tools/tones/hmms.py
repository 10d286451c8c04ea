"""Trains Hussein's tone HMMs, and adapts them to the correctly spoken items of a speaker or a class."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import yaml

from myna.audio.files import read_at_most
from myna.base.arrays import Floats, Int16s
from myna.base.errors import MynaError
from myna.features.frontend import log_mel
from myna.features.pitch import pitch
from myna.mandarin.prompts import NEUTRAL
from myna.search.graph import FINAL, SILENCE, StateGraph
from myna.tones.classifier import DESCRIPTION, ToneModel, hmm_path
from myna.tones.features import profile
from myna.tones.hmm_features import FEATURE_SETS, STATES, Finals, measure_finals, standardise
from myna.tones.hmms import CONTEXTS, EDGE_UNITS, PHONES, ToneHmm, context_for
from myna.tones.segmenting import LONGEST_SECONDS, Segmenter
from myna.tones.tracks import measure_tracks
from myna_tools.common.parallel import parallel_map
from myna_tools.hmm.alignment import context_labels
from myna_tools.hmm.baum_welch import Example, Examples, of_units
from myna_tools.hmm.gmm import Occupancy, fit_mixtures, to_floats
from myna_tools.hmm.mllr import adapt_means
from myna_tools.hmm.tying import context_free_tying, tie_contexts, with_middles
from myna_tools.tones.corpus import Recording, read_recordings, write_description

log = logging.getLogger(__name__)

FEWEST_SYLLABLES = 10  # of a tone that is to be heard
FRAMES_PER_UNIT = 1000
ALIGNED_COMPONENTS = (1, 4, 16)  # the states' boundaries move little between these


@dataclass(frozen=True)
class Spoken:
    finals: Finals
    tones: list[list[int]]  # as in Recording


def measure_recordings(recordings: Sequence[Recording], model: ToneModel) -> list[Spoken | None]:
    """None for a recording that the grader would refuse as not its prompt."""
    segmenter = cache(lambda: Segmenter(model.acoustic, model.dictionary.common_syllables))

    def measure(recording: Recording) -> Spoken | None:
        samples = read_at_most(recording.path, LONGEST_SECONDS)
        log_mel_q8 = log_mel(samples)
        aligned = segmenter().align(segmenter().score(log_mel_q8), recording.syllables, len(log_mel_q8))
        if aligned is None or aligned.fit < model.worst_prompt_fit:
            return None
        starts, ends = np.array([(each.start, each.end) for each in aligned.segments]).T
        profiles = profile(measure_tracks(pitch(samples), log_mel_q8), starts, ends, np.zeros_like(starts))
        return Spoken(measure_finals(samples, profiles), recording.tones)

    return list(parallel_map(measure, recordings, "measuring tones"))


def _labelled(spoken: Sequence[Spoken]) -> tuple[list[Floats], Int16s]:
    """The frames of each syllable whose tone is certain, and the context labels of its states."""
    labels, frames, rows = context_labels(PHONES, STATES), [], []
    for each in spoken:
        around = [SILENCE, *(tones[0] if tones else NEUTRAL for tones in each.tones), SILENCE]
        for at, final in enumerate(np.split(each.finals.frames, np.cumsum(each.finals.lengths)[:-1])):
            if len(each.tones[at]) == 1:
                frames.append(final)
                rows.append(labels[range(STATES), around[at + 1], [around[at], SILENCE, around[at + 2]]])
    return frames, np.array(rows, np.int16).reshape(-1, STATES)


def _examples(features_q8: Sequence[Int16s], labels: Int16s) -> Examples:
    """Each final passes through its three states in turn."""
    arcs = np.array([[0, 0, 0], [1, 0, 0], [2, 0, 0]], np.int32)
    graphs = (StateGraph(np.array([row, [0, 0, FINAL], [0, 2, 3]], np.int32).T, arcs, []) for row in labels)
    return Examples(list(map(Example, features_q8, graphs, strict=False)))


def _tie(examples: Examples, occupancy: Occupancy, context: str) -> Int16s:
    """A tone's first state depends on the tone before it, and its last on the one after."""
    if context == "monotone":
        return with_middles(context_free_tying(PHONES))
    state, pair = np.divmod(occupancy.owners, PHONES**2)
    features = to_floats(examples.features_q8[occupancy.frames[state != 1]])
    wanted = max(len(features) // FRAMES_PER_UNIT, 2 * PHONES - 1)
    return with_middles(tie_contexts(features, (state // 2 * PHONES**2 + pair)[state != 1], PHONES, wanted))


def fit_hmm(spoken: Sequence[Spoken], context: str, feature_set: str, components: int) -> ToneHmm | None:
    """None if fewer than two tones have enough speech."""
    frames, labels = _labelled(spoken)
    counts = np.bincount(labels[:, 0] // PHONES, minlength=PHONES)[1:]
    counts[counts < FEWEST_SYLLABLES] = 0
    if np.count_nonzero(counts) < 2:
        return None
    if context == "bitone":  # it knows only whether a syllable follows
        labels[:, -1] -= np.maximum(labels[:, -1] % PHONES - 1, 0)
    columns = np.concatenate(frames)[:, FEATURE_SETS[feature_set]]
    centres, spreads = columns.mean(axis=0), columns.std(axis=0) + np.float32(1e-6)
    examples = _examples([standardise(each, feature_set, centres, spreads) for each in frames], labels)
    thirds = [row[np.arange(len(each)) * STATES // len(each)] for row, each in zip(labels, frames, strict=True)]
    occupancy = examples.along(thirds)
    units, mixtures = _tie(examples, occupancy, context), None
    if context == "bitone":
        units[-1, :, 1:] = units[-1, :, 1:2]
    for size in [*(2**power for power in range((components - 1).bit_length())), components, components]:
        mixtures = fit_mixtures(examples.features_q8, of_units(occupancy, units), int(units.max()) + 1, size, mixtures)
        if size in ALIGNED_COMPONENTS and size < components:
            occupancy = examples.occupancy(units, mixtures, viterbi=True)
    assert mixtures is not None
    return ToneHmm(feature_set, centres, spreads, units, (counts / counts.sum()).astype(np.float32), mixtures)


def adapt_hmm(hmm: ToneHmm, spoken: Sequence[Spoken]) -> ToneHmm:
    frames, labels = _labelled(spoken)
    if not frames:
        return hmm
    examples = _examples(list(map(hmm.features_q8, frames)), labels)
    occupancy = of_units(examples.occupancy(hmm.units, hmm.mixtures), hmm.units)
    return replace(
        hmm, mixtures=adapt_means(hmm.mixtures, examples.features_q8, occupancy, range(EDGE_UNITS, hmm.unit_count))
    )


def _read(manifests: Sequence[Path], model: ToneModel, folder: Path) -> dict[str, list[Spoken]]:
    """By the recogniser that each recording is for."""
    if folder.resolve() == model.folder.resolve():
        raise MynaError("give another folder with -o, so that the model stays as it is")
    recordings = [each for manifest in manifests for each in read_recordings(manifest)]
    groups = defaultdict(list)
    for each in filter(None, measure_recordings(recordings, model)):
        groups[context_for(len(each.tones))].append(each)
    if not groups:
        raise MynaError("no recording is usable: each needs pinyin with tones, or characters, and must say them")
    log.info("%d of %d recordings say their prompts", sum(map(len, groups.values())), len(recordings))
    return groups


def _write(hmms: Mapping[str, ToneHmm], model: ToneModel, folder: Path) -> None:
    """A copy of the model, which still finds the syllables."""
    shutil.copytree(model.folder, folder, ignore=shutil.ignore_patterns(DESCRIPTION), dirs_exist_ok=True)
    for context, hmm in hmms.items():
        np.savez_compressed(hmm_path(folder, context), **hmm.to_arrays())
    described = yaml.safe_load((model.folder / DESCRIPTION).read_bytes())
    write_description(folder, described | {"hmms": {context: hmm.feature_set for context, hmm in hmms.items()}})
    log.info("wrote %s, with these HMMs: %s", folder, ", ".join(hmms))


def train_hmms(model: ToneModel, manifests: Sequence[Path], feature_set: str, components: int, folder: Path) -> None:
    groups = _read(manifests, model, folder)
    hmms = {each: hmm for each in CONTEXTS if (hmm := fit_hmm(groups[each], each, feature_set, components))}
    if not hmms:
        raise MynaError(f"training needs {FEWEST_SYLLABLES} syllables or more in each of at least two tones")
    _write(hmms, model, folder)


def adapt_hmms(model: ToneModel, manifests: Sequence[Path], folder: Path) -> None:
    if not model.hmms:
        raise MynaError(f"{model.folder} has no tone HMMs; make them with myna-train tone-hmms")
    groups = _read(manifests, model, folder)
    if not groups.keys() & model.hmms.keys():
        raise MynaError(f"no recording has a length that the model's HMMs are for: {', '.join(model.hmms)}")
    _write({context: adapt_hmm(each.hmm, groups[context]) for context, each in model.hmms.items()}, model, folder)
