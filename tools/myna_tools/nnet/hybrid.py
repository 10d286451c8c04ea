"""The stages of training the streaming network. Each is kept in the workspace, and a second run goes on from there."""

import logging
from dataclasses import replace

import numpy as np

from myna.base.arrays import Int16s
from myna.base.errors import MynaError
from myna.features.stream import LOG_MEL, Features, FeatureStream
from myna.model.acoustic_model import Model
from myna.search.graph import SILENCE
from myna.search.viterbi import Q6
from myna_tools.common.processes import first_process
from myna_tools.export.assembly import assemble
from myna_tools.hmm.alignment import FEATURE_FRAMES_PER_LABEL, align_with, load_alignments, save_alignments
from myna_tools.hmm.flat_start import GmmSettings, train_gmm
from myna_tools.hmm.gmm import to_floats
from myna_tools.hmm.tying import tie_contexts, unshare
from myna_tools.lang.language import Language
from myna_tools.nnet.batches import draw_stream
from myna_tools.nnet.episodes import Episodes
from myna_tools.nnet.quantising import divergence, quantise
from myna_tools.nnet.streaming_network import StreamingNetwork
from myna_tools.nnet.training import Job, Schedule, load_network, train
from myna_tools.nnet.warm_start import start_from
from myna_tools.prepare.workspace import Workspace, save_arrays

log = logging.getLogger(__name__)

ALIGNER = GmmSettings(mixtures=4, viterbi=True)
LABELS_PER_UNIT = 300
MOST_UNITS = 512
MOST_TYING_LABELS = 1_000_000
REALIGN_SHARE = 0.25  # of the training steps come before the network aligns the speech again
RANGE_FRAMES = 24_000
PRIOR_FRAMES = 200_000
MOST_DIVERGENCE = 0.05  # nats a frame
PRIOR_SHARE = 0.6  # of each unit's log prior that is taken out of its posterior
SILENCE_BONUS = 2  # gives back most of what that takes from silence, or every clatter would pass for speech


def _align_from_scratch(work: Workspace, language: Language) -> None:
    gmm, _ = train_gmm(work, language, ALIGNER, range(len(work.utterances)))
    alignments, stream, phone_count = gmm.align(work, language), FeatureStream(gmm.features), len(language.phones)
    total = sum(len(each.labels) for each in alignments)
    sample = range(0, len(alignments), total // MOST_TYING_LABELS + 1)
    frames_q8 = (stream.push(work.log_mel_q8(at), last=True)[0][1::FEATURE_FRAMES_PER_LABEL] for at in sample)
    features = [each[: len(alignments[at].labels)] for at, each in zip(sample, frames_q8, strict=True)]
    labels = np.concatenate([alignments[at].labels for at in sample])
    wanted = int(np.clip(total // LABELS_PER_UNIT, 2 * phone_count - 1, MOST_UNITS))
    save_arrays(work.tying_file, units=tie_contexts(to_floats(np.concatenate(features)), labels, phone_count, wanted))
    save_alignments(work.first_alignments_file, alignments)


def unit_bias_q6(units: Int16s, unit_count: int) -> Int16s:
    """From a sample of the units that were trained on."""
    counts = np.bincount(units[units >= 0], minlength=unit_count) + 5
    bias = -PRIOR_SHARE * np.log(counts / counts.sum())
    bias[SILENCE] += SILENCE_BONUS
    return np.rint(bias * Q6).astype(np.int16)


def check_divergence(name: str, nats: float) -> None:
    log.info("the int8 %s diverges from the float one by %.4f nats a frame", name, nats)
    if not nats <= MOST_DIVERGENCE:
        raise MynaError(f"the int8 {name} diverges from the float one by more than {MOST_DIVERGENCE} nats a frame")


def export_network(work: Workspace, language: Language) -> Model:
    """The last checkpoint in int8. Refuses one that strays from the float network."""
    trained_on = work.last_alignments_file if work.last_alignments_file.exists() else work.first_alignments_file
    episodes = Episodes(work, load_alignments(trained_on), len(language.phones), held_out=False)
    prior_q8, tying = work.index.prior_q8, work.tying
    features, units = draw_stream(episodes, prior_q8, tying, PRIOR_FRAMES, np.random.default_rng(0))
    network = load_network(StreamingNetwork, work, work.network_checkpoint)
    quantised = quantise(network, features[:RANGE_FRAMES])
    check_divergence("network", divergence(network, quantised, features[RANGE_FRAMES : 2 * RANGE_FRAMES]))
    quantised = replace(quantised, bias_q6=unit_bias_q6(units, network.unit_count))
    return assemble(language, Features.from_description(LOG_MEL, prior_q8.tolist()), tying, quantised)


def train_network(work: Workspace, language: Language, schedule: Schedule, start: Model | None) -> None:
    with first_process() as first:
        if first and not work.first_alignments_file.exists():
            if start and start.phones == language.phones:
                save_arrays(work.tying_file, units=unshare(start.units))
                save_alignments(work.first_alignments_file, align_with(start, work, language))
            else:
                _align_from_scratch(work, language)
        if first and start and not work.network_checkpoint.exists():
            start_from(work, start, same_phones=start.phones == language.phones)
    job = Job(
        StreamingNetwork, work.folder, work.last_alignments_file, work.network_checkpoint, schedule, schedule.steps
    )
    train(replace(job, alignments_file=work.first_alignments_file, stop=max(1, round(REALIGN_SHARE * schedule.steps))))
    with first_process() as first:
        if first and not work.last_alignments_file.exists():
            log.info("aligning again with the network")
            save_alignments(work.last_alignments_file, align_with(export_network(work, language), work, language))
    train(job)
