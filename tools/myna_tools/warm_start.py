"""Starts training from another model's int8 network, so that little speech in a new language goes a long way."""

from collections.abc import Iterator

import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from torch import Tensor, nn

from myna.errors import ModelError
from myna.model import Model
from myna_tools.acoustic_network import AcousticNetwork, Block
from myna_tools.alignment import load_alignments
from myna_tools.batches import Episodes, draw_batch
from myna_tools.training import CHECKPOINT
from myna_tools.workspace import FIRST_ALIGNMENTS, Workspace, replacing

SAMPLE_FRAMES = 20_000


def _layers(flatbuffer: bytes) -> Iterator[tuple[Tensor, Tensor]]:
    """The weights, a row for each output, and the bias of each convolution in order."""
    model = schema.ModelT.InitFromPackedBuf(flatbuffer)
    graph = model.subgraphs[0]

    def real(index: int, dtype: str) -> Tensor:
        tensor = graph.tensors[index]
        values = model.buffers[tensor.buffer].data.view(dtype).reshape(tensor.shape)
        rows = np.moveaxis(values, tensor.quantization.quantizedDimension, 0).reshape(
            len(tensor.quantization.scale), -1
        )
        return torch.tensor(rows * tensor.quantization.scale[:, None], dtype=torch.float32)

    for operator in graph.operators:
        if len(operator.inputs) == 3:
            yield real(operator.inputs[1], "i1"), real(operator.inputs[2], "<i4")[:, 0]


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


@torch.no_grad()
def start_from(work: Workspace, model: Model) -> None:
    """Writes a first checkpoint that has the model's layers and a new output layer."""
    episodes = Episodes(work, load_alignments(work, FIRST_ALIGNMENTS), held_out=False)
    torch.manual_seed(0)
    network, layers = AcousticNetwork(int(episodes.tying.max()) + 1), _layers(model.network.flatbuffer)
    try:
        _load_pair(network.stem, network.stem_project, layers)
        for block in network.blocks:
            assert isinstance(block, Block)
            taps, bias = next(layers)
            block.taps.copy_(taps.view_as(block.taps))
            block.norm.bias.copy_(bias)
            block.norm.register_forward_pre_hook(_pass_through)
            _load_pair(block.expand, block.project, layers)
    except (RuntimeError, StopIteration) as error:
        raise ModelError(f"{model.folder}: its network has another shape than the one that is trained here") from error
    network(torch.from_numpy(draw_batch(episodes, work.index["prior_q8"], SAMPLE_FRAMES, np.random.default_rng(0))[0]))
    with replacing(work.folder / CHECKPOINT) as partial:
        torch.save({"network": network.state_dict(), "step": 0}, partial)
