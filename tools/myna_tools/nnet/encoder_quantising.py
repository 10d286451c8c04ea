"""Writes the encoder with int8 weights, and reads such a file back. TFLite quantises each layer's input as it runs."""

import numpy as np
import torch
from torch import Tensor, nn

from myna.base.errors import ModelError
from myna.features.frontend import BANDS
from myna.model.encoder import TAPS, Encoder
from myna_tools.export.tflite_writer import FloatGraphWriter, dequantised_layers
from myna_tools.nnet.encoder_network import (
    HEADS,
    POSITION_PHASES,
    POSITION_RADIANS,
    WIDTH,
    EncoderNetwork,
    Layer,
)

HEAD_WIDTH = WIDTH // HEADS


def _dense(
    graph: FloatGraphWriter, source: int, layer: nn.Linear, norm: nn.LayerNorm | None = None, gain: float = 1
) -> int:
    """The gain and the offset of a normalisation before the layer become part of it."""
    weights: Tensor = layer.weight if norm is None else layer.weight * norm.weight
    bias: Tensor = layer.bias if norm is None else layer.bias + layer.weight @ norm.bias
    return graph.dense(source, (weights * gain).numpy(), (bias * gain).numpy())


def _standardised(graph: FloatGraphWriter, tokens: int, norm: nn.LayerNorm) -> int:
    centred = graph.apply("SUB", tokens, graph.mean(tokens))
    variance = graph.apply("ADD", graph.mean(graph.apply("MUL", centred, centred)), graph.constant([norm.eps]))
    return graph.apply("MUL", centred, graph.apply("RSQRT", variance))


def _layer(graph: FloatGraphWriter, tokens: int, layer: Layer) -> int:
    normed = _standardised(graph, tokens, layer.attention_norm)
    query, key, value = (
        graph.transpose(graph.reshape(_dense(graph, normed, part, layer.attention_norm, gain), HEADS, HEAD_WIDTH))
        for part, gain in ((layer.query, HEAD_WIDTH**-0.5), (layer.key, 1), (layer.value, 1))
    )
    attended = graph.multiply_matrices(graph.softmax(graph.multiply_matrices(query, key, transposed=True)), value)
    tokens = graph.apply("ADD", tokens, _dense(graph, graph.reshape(graph.transpose(attended), WIDTH), layer.merge))
    hidden = _dense(graph, _standardised(graph, tokens, layer.hidden_norm), layer.expand, layer.hidden_norm)
    return graph.apply("ADD", tokens, _dense(graph, graph.apply("GELU", hidden), layer.project))


@torch.no_grad()
def quantise_encoder(network: EncoderNetwork) -> Encoder:
    """Its unit biases are zero."""
    graph = FloatGraphWriter()
    features, positions = graph.input(TAPS, TAPS * BANDS), graph.input(1)
    stretches = graph.apply("GELU", _dense(graph, graph.reshape(features, TAPS * BANDS), network.stem))
    tokens = graph.apply("GELU", _dense(graph, graph.reshape(stretches, TAPS * WIDTH), network.stem_merge))
    angles = graph.apply("MUL", positions, graph.constant(POSITION_RADIANS.tolist()))
    angles = graph.apply("ADD", angles, graph.constant(POSITION_PHASES.tolist()))
    tokens = graph.apply("ADD", tokens, graph.apply("SIN", angles))
    for layer in network.layers:
        assert isinstance(layer, Layer)
        tokens = _layer(graph, tokens, layer)
    logits = _dense(graph, _standardised(graph, tokens, network.norm), network.output, network.norm)
    return Encoder(graph.finish(logits), np.zeros(network.unit_count, np.int16))


@torch.no_grad()
def dequantise_encoder(encoder: Encoder) -> EncoderNetwork:
    """Its normalisations keep a gain of 1 and no offset, since the layers after them now hold those."""
    network = EncoderNetwork(len(encoder.bias_q6))
    layers = [each for each in network.modules() if isinstance(each, nn.Linear)]
    try:
        for layer, (weights, bias) in zip(layers, dequantised_layers(encoder.flatbuffer), strict=True):
            layer.load_state_dict({"weight": torch.from_numpy(weights), "bias": torch.from_numpy(bias)})
    except (RuntimeError, ValueError) as error:
        raise ModelError("the model's encoder has another shape than the one that is trained here") from error
    for block in network.layers:
        assert isinstance(block, Layer)
        block.query.weight.mul_(HEAD_WIDTH**0.5)
        block.query.bias.mul_(HEAD_WIDTH**0.5)
    return network
