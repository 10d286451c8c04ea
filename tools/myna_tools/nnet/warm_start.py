"""Starts training from another model's int8 network, so that little speech in a new language goes a long way."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from myna.base.arrays import Int16s
from myna.base.errors import ModelError
from myna.model.acoustic_model import Model
from myna.model.network import Network, NetworkScorer
from myna.search.graph import SILENCE
from myna_tools.export.tflite_writer import dequantised_layers
from myna_tools.hmm.alignment import load_alignments
from myna_tools.nnet.batches import draw_stream
from myna_tools.nnet.episodes import Episodes
from myna_tools.nnet.quantising import log_scores
from myna_tools.nnet.streaming_network import OUTPUTS_PER_STEP, Block, StreamingNetwork
from myna_tools.nnet.training import save_start
from myna_tools.prepare.workspace import Workspace

SAMPLE_FRAMES = 20_000
MATCHING_FRAMES = 120_000


def _load_pair(first: nn.Linear, second: nn.Linear, layers: Iterator[tuple[Tensor, Tensor]]) -> None:
    """Export scales the hidden channels to suit int8. Training wants both layers of like size again."""
    (inward, inward_bias), (outward, outward_bias) = next(layers), next(layers)
    balance = ((outward.norm(dim=0) + 1e-6) / (inward.norm(dim=1) + 1e-6)).sqrt()
    first.load_state_dict({"weight": inward * balance[:, None], "bias": inward_bias * balance})
    second.load_state_dict({"weight": outward / balance, "bias": outward_bias})


def _pass_through(norm: nn.BatchNorm1d, inputs: tuple[Tensor]) -> None:
    """Export folds each normalisation into the taps, so here it must only add the bias that it holds."""
    norm.weight.copy_(inputs[0].std(dim=0))
    norm.bias.add_(inputs[0].mean(dim=0))
    norm.momentum = 1  # its running statistics start as this batch's


def own_units(model: Model, tying: Int16s) -> NDArray[np.intp]:
    """For each new unit, the one that it was in a model with the same phones."""
    return model.units.ravel()[np.unique(tying, return_index=True)[1]].astype(np.intp)


def likest_units(likelihoods: Tensor, units: Int16s, unit_count: int) -> NDArray[np.intp]:
    """For each new unit, the old one that answers most to its frames."""
    known = torch.as_tensor(units >= 0)
    sums = torch.zeros(unit_count, likelihoods.shape[1]).index_add_(
        0, torch.from_numpy(units)[known].long(), likelihoods[known]
    )
    sums[:, SILENCE] = -1
    return np.concatenate([[SILENCE], sums[1:].argmax(dim=1)])


def _load_output(network: StreamingNetwork, layer: tuple[Tensor, Tensor], sources: NDArray[np.intp]) -> None:
    """Units that come from the same one share its probability."""
    rows = (np.arange(OUTPUTS_PER_STEP)[:, None] * (len(layer[1]) // OUTPUTS_PER_STEP) + sources).ravel()
    sharing = torch.from_numpy(np.bincount(rows)[rows]).log()
    network.output.load_state_dict({"weight": layer[0][rows.tolist()], "bias": layer[1][rows.tolist()] - sharing})
    network.norm.register_forward_pre_hook(_pass_through)


@torch.no_grad()
def start_from(work: Workspace, model: Model, same_phones: bool) -> None:
    """Writes a first checkpoint that has the model's layers. Each output starts as the model's nearest."""
    assert isinstance(model.acoustics, Network)
    tying = work.tying
    episodes = Episodes(work, load_alignments(work.first_alignments_file), tying.shape[1], held_out=False)
    frames = SAMPLE_FRAMES if same_phones else MATCHING_FRAMES
    features, units = draw_stream(episodes, work.index.prior_q8, tying, frames, np.random.default_rng(0))
    network, layers = (
        StreamingNetwork(int(tying.max()) + 1),
        (
            (torch.from_numpy(weights), torch.from_numpy(bias))
            for weights, bias in dequantised_layers(model.acoustics.flatbuffer)
        ),
    )
    if same_phones:
        sources = own_units(model, tying)
    else:
        likelihoods = torch.from_numpy(log_scores(NetworkScorer(model.acoustics), features)).softmax(dim=1)
        sources = likest_units(likelihoods, units, network.unit_count)
    try:
        _load_pair(network.stem, network.stem_project, layers)
        for block in network.blocks:
            assert isinstance(block, Block)
            taps, bias = next(layers)
            block.taps.copy_(taps.T)
            block.norm.bias.copy_(bias)
            block.norm.register_forward_pre_hook(_pass_through)
            _load_pair(block.expand, block.project, layers)
        _load_output(network, next(layers), sources)
    except (RuntimeError, StopIteration) as error:
        raise ModelError(f"{model.folder}: its network has another shape than the one that is trained here") from error
    logits = network(torch.from_numpy(features[:SAMPLE_FRAMES]))
    network.output.bias.sub_(logits.logsumexp(dim=1).mean())  # export shifted them all
    save_start(network, work.network_checkpoint)
