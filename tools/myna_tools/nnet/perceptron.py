"""The classic hybrid: one hidden layer that reads nine frames of cepstra, trained on the alignments of a GMM."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import nn

from myna.base.arrays import Int8s, Int16s
from myna.features.frontend import BANDS
from myna.model.network import NO_SOUND, Network
from myna.model.scorer import network_input
from myna.search.viterbi import Q6
from myna_tools.hmm.alignment import UNKNOWN
from myna_tools.nnet.quantising import quantise_perceptron
from myna_tools.nnet.streaming_network import INPUT_SCALE

REACH_FRAMES = 4  # on each side
HIDDEN_WIDTH = 384
BATCH_FRAMES = 512
EPOCHS = 3
STEPS = range(1000, 20_000)
SCORE_SCALE = 0.7  # overlapping frames overstate their evidence


def _stream(features_q8: Sequence[Int16s], targets: Sequence[Int16s]) -> tuple[Int8s, Int16s]:
    """The utterances that have targets, end to end, with what the network sees beyond a stream's edges between them."""
    pairs = [pair for pair in zip(features_q8, targets, strict=True) if len(pair[1])]
    rows = [np.pad(network_input(each), ((REACH_FRAMES,), (0,)), constant_values=NO_SOUND) for each, _ in pairs]
    return np.concatenate(rows), np.concatenate(
        [np.pad(each, REACH_FRAMES, constant_values=UNKNOWN) for _, each in pairs]
    )


def train_perceptron(features_q8: Sequence[Int16s], targets: Sequence[Int16s], unit_count: int) -> Network:
    torch.manual_seed(0)
    features, units = _stream(features_q8, targets)
    frames, wanted = torch.from_numpy(features), torch.from_numpy(units).long()
    known, offsets = torch.nonzero(wanted >= 0)[:, 0], torch.arange(-REACH_FRAMES, REACH_FRAMES + 1)
    hidden, output = nn.Linear(len(offsets) * BANDS, HIDDEN_WIDTH), nn.Linear(HIDDEN_WIDTH, unit_count)
    layers = nn.Sequential(hidden, nn.ReLU(), output)
    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=0.1, fused=True)
    steps = int(np.clip(EPOCHS * len(known) // BATCH_FRAMES, STEPS.start, STEPS.stop))
    for step in range(steps):
        batch = known[torch.randint(len(known), (BATCH_FRAMES,))]
        logits = layers(frames[batch[:, None] + offsets].flatten(1) * INPUT_SCALE)
        optimiser.param_groups[0]["lr"] = 0.01 * (1 - step / steps)
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(logits, wanted[batch]) + 0.003 * logits.logsumexp(dim=1).square().mean()
        loss.backward()
        optimiser.step()
    with torch.no_grad():
        for parameter in output.parameters():
            parameter.mul_(SCORE_SCALE)
    counts = np.bincount(units[units >= 0], minlength=unit_count) + 50
    bias_q6 = np.rint(-SCORE_SCALE * Q6 * np.log(counts / counts.sum())).astype(np.int16)
    return replace(quantise_perceptron(hidden, output, features[:20_000]), bias_q6=bias_q6)
