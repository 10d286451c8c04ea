"""The stages of training the second pass's encoder, on the units and alignments of a finished first pass."""

import logging
from dataclasses import asdict, replace

import numpy as np
import torch

from myna.base.arrays import Int16s
from myna.model.acoustic_model import Model
from myna.model.encoder import FRAMES_PER_TOKEN, WINDOW_TOKENS, Encoder, encoder_input
from myna_tools.common.processes import first_process
from myna_tools.hmm.alignment import align_with, load_alignments, save_alignments
from myna_tools.lang.language import Language
from myna_tools.nnet.batches import draw_windows
from myna_tools.nnet.encoder_network import EncoderNetwork
from myna_tools.nnet.encoder_quantising import dequantise_encoder, quantise_encoder
from myna_tools.nnet.episodes import Episodes
from myna_tools.nnet.hybrid import PRIOR_FRAMES, check_divergence, export_network, unit_bias_q6
from myna_tools.nnet.quantising import mean_divergence
from myna_tools.nnet.training import Job, Schedule, load_network, save_start, train
from myna_tools.nnet.warm_start import likest_units, own_units
from myna_tools.prepare.workspace import Workspace, claim

log = logging.getLogger(__name__)

MATCHING_FRAMES = 40_000
CHECKED_EPISODES = 40


def _episodes(work: Workspace) -> Episodes:
    return Episodes(work, load_alignments(work.encoder_alignments_file), work.tying.shape[1], held_out=False)


@torch.no_grad()
def _starting_from(model: Model, work: Workspace, language: Language) -> EncoderNetwork:
    """Each output starts as the model's nearest, and those that come from the same one share its probability."""
    assert model.encoder is not None
    theirs, network = dequantise_encoder(model.encoder), EncoderNetwork(int(work.tying.max()) + 1)
    if model.phones == language.phones:
        sources = own_units(model, work.tying)
    else:
        *inputs, units = draw_windows(_episodes(work), work.tying, MATCHING_FRAMES, np.random.default_rng(0))
        sources = likest_units(theirs(*map(torch.from_numpy, inputs)).softmax(dim=1), units, network.unit_count)
    rows = torch.from_numpy(sources)
    output = {
        "output.weight": theirs.output.weight[rows],
        "output.bias": theirs.output.bias[rows] - rows.bincount()[rows].log(),
    }
    network.load_state_dict(theirs.state_dict() | output)
    return network


def train_encoder(work: Workspace, language: Language, schedule: Schedule, start: Model | None) -> None:
    """With no model to start from, it downloads Whisper's encoder."""
    with first_process() as first:
        if first:
            claim(work.encoder_checkpoint, asdict(schedule))
        if first and not work.encoder_alignments_file.exists():
            log.info("aligning again for the second pass")
            save_alignments(work.encoder_alignments_file, align_with(export_network(work, language), work, language))
        if first and not work.encoder_checkpoint.exists():
            if start:
                save_start(_starting_from(start, work, language), work.encoder_checkpoint)
            else:
                from myna_tools.nnet.whisper import pretrained_encoder

                save_start(pretrained_encoder(int(work.tying.max()) + 1), work.encoder_checkpoint)
    train(
        Job(
            EncoderNetwork, work.folder, work.encoder_alignments_file, work.encoder_checkpoint, schedule, schedule.steps
        )
    )


@torch.no_grad()
def encoder_divergence(network: EncoderNetwork, encoder: Encoder, windows_q8: list[Int16s]) -> float:
    inputs = [torch.from_numpy(encoder_input(each)) for each in windows_q8]
    exact = network(torch.cat(inputs), torch.tensor(list(map(len, inputs))))
    return mean_divergence(exact, torch.from_numpy(np.concatenate(list(map(encoder.logits, windows_q8)))))


def export_encoder(work: Workspace) -> Encoder:
    """The last checkpoint with int8 weights. Refuses one that strays from the float network."""
    episodes, random = _episodes(work), np.random.default_rng(0)
    network = load_network(EncoderNetwork, work, work.encoder_checkpoint)
    encoder = quantise_encoder(network)
    windows_q8 = [episodes.draw(random)[0][: WINDOW_TOKENS * FRAMES_PER_TOKEN] for _ in range(CHECKED_EPISODES)]
    check_divergence("encoder", encoder_divergence(network, encoder, windows_q8))
    units = draw_windows(episodes, work.tying, PRIOR_FRAMES, random)[-1]
    return replace(encoder, bias_q6=unit_bias_q6(units, network.unit_count))
