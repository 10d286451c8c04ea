"""Turns the float network into a streaming int8 one, and measures what that changed."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from myna.base.arrays import Floats, Int8s
from myna.features.frontend import BANDS
from myna.model.network import LOGIT_SCALE, LOGIT_ZERO_POINT, NO_SOUND, SETTLING_STEPS, Network, NetworkScorer
from myna.search.viterbi import Q6
from myna_tools.export.tflite_writer import Activation, GraphWriter, Quantisation
from myna_tools.nnet.streaming_network import (
    FRAMES_PER_STEP,
    INPUT_SCALE,
    OUTPUTS_PER_STEP,
    REACHES,
    Block,
    StreamingNetwork,
)

CLIPPED_SHARE = 2e-5  # of the values, at each end of a range


def _array(tensor: Tensor) -> Floats:
    return tensor.detach().numpy()


def _range(values: Floats) -> Quantisation:
    return Quantisation.covering(*map(float, np.quantile(values, [CLIPPED_SHARE, 1 - CLIPPED_SHARE])))


def _affine(norm: nn.BatchNorm1d) -> tuple[Floats, Floats]:
    assert norm.running_var is not None and norm.running_mean is not None
    gain = norm.weight / (norm.running_var + norm.eps).sqrt()
    return _array(gain), _array(norm.bias - gain * norm.running_mean)


@dataclass(frozen=True)
class _Signal:
    """A tensor of the int8 graph, with its float values on sample input, which set its range."""

    activation: Activation
    sample: Floats


class _Translation:
    def __init__(self) -> None:
        self.writer = GraphWriter()
        self.memories: list[Activation] = []

    def features(self, sample: Int8s, frames_per_step: int) -> _Signal:
        activation = self.writer.input(1, frames_per_step * BANDS, Quantisation(INPUT_SCALE, 0))
        return _Signal(activation, sample.reshape(-1, activation.channels) * np.float32(INPUT_SCALE))

    def remembering(self, signal: _Signal, steps: int) -> _Signal:
        """Puts the last steps of the call before in front."""
        now = signal.activation
        joined = self.writer.join(self.writer.input(steps, now.channels, now.quantisation), now)
        self.memories.append(self.writer.steps(joined, -steps, None))
        return _Signal(joined, signal.sample)

    def convolve(self, signal: _Signal, weights: Floats, bias: Floats) -> _Signal:
        sample = _convolve(signal.sample, weights, bias)
        return _Signal(self.writer.convolve(signal.activation, weights, bias, _range(sample)), sample)

    def hidden_layer(self, signal: _Signal, first: nn.Linear, taps: int) -> tuple[_Signal, Floats]:
        """ReLU lets each channel be scaled freely, so all are divided by their peaks, to fill the one int8 range."""
        weights, bias = _array(first.weight).reshape(first.out_features, taps, -1), _array(first.bias)
        hidden = np.maximum(_convolve(signal.sample, weights, bias), 0)
        peaks = hidden.max(axis=0)
        peaks = np.maximum(peaks, np.median(peaks) / 2)
        activation = self.writer.convolve(
            signal.activation, weights / peaks[:, None, None], bias / peaks, Quantisation.covering(0, 1), relu=True
        )
        return _Signal(activation, hidden / peaks), peaks

    def two_layers(self, signal: _Signal, first: nn.Linear, second: nn.Linear, taps: int = 1) -> _Signal:
        hidden, peaks = self.hidden_layer(signal, first, taps)
        return self.convolve(hidden, (_array(second.weight) * peaks)[:, None], _array(second.bias))

    def finish(self, signal: _Signal, weights: Floats, bias: Floats) -> bytes:
        """Adding a constant to all logits changes no result, so it puts the highest at the top of the range."""
        highest = np.quantile((signal.sample @ weights.T + bias).max(axis=1), 0.999)
        bias = bias + (127 - LOGIT_ZERO_POINT) * LOGIT_SCALE - highest
        quantisation = Quantisation(LOGIT_SCALE, LOGIT_ZERO_POINT)
        logits = self.writer.convolve(signal.activation, weights[:, None], bias, quantisation)
        return self.writer.finish([logits, *self.memories])

    def block(self, signal: _Signal, block: Block) -> _Signal:
        joined = self.remembering(signal, block.back + block.ahead)
        gain, offset = _affine(block.norm)
        mixed = self.convolve(joined, _array(block.taps).T * gain[:, None], offset)
        change = self.two_layers(mixed, block.expand, block.project)
        delayed = self.writer.steps(joined.activation, block.back, -block.ahead) if block.ahead else signal.activation
        sample = signal.sample[block.back :][: len(change.sample)] + change.sample
        return _Signal(self.writer.add(delayed, change.activation, _range(sample)), sample)


def _convolve(sample: Floats, weights: Floats, bias: Floats) -> Floats:
    steps = len(sample) - weights.shape[1] + 1
    taps = ((sample[tap : tap + steps], weights[:, tap]) for tap in range(weights.shape[1]))
    return bias + sum(rows * tap if tap.ndim == 1 else rows @ tap.T for rows, tap in taps)


def quantise(network: StreamingNetwork, sample_features: Int8s) -> Network:
    """Its unit biases are zero, so its scores are log posteriors plus a constant."""
    graph = _Translation()
    signal = graph.features(sample_features, FRAMES_PER_STEP)
    signal = graph.two_layers(graph.remembering(signal, 1), network.stem, network.stem_project, taps=2)
    for block in network.blocks:
        assert isinstance(block, Block)
        signal = graph.block(signal, block)
    (gain, offset), weights = _affine(network.norm), _array(network.output.weight)
    flatbuffer = graph.finish(signal, weights * gain, _array(network.output.bias) + weights @ offset)
    delay_steps = sum(ahead for _, ahead in REACHES)
    return Network(flatbuffer, FRAMES_PER_STEP, OUTPUTS_PER_STEP, delay_steps, np.zeros(network.unit_count, np.int16))


def quantise_perceptron(hidden: nn.Linear, output: nn.Linear, sample_features: Int8s) -> Network:
    """Its hidden layer reads as many frames after the one that it scores as before."""
    graph, taps = _Translation(), hidden.in_features // BANDS
    signal, peaks = graph.hidden_layer(graph.remembering(graph.features(sample_features, 1), taps - 1), hidden, taps)
    flatbuffer = graph.finish(signal, _array(output.weight) * peaks, _array(output.bias))
    return Network(flatbuffer, 1, 1, taps // 2, np.zeros(output.out_features, np.int16))


def log_scores(scorer: NetworkScorer, features: Int8s) -> Floats:
    """One row for each whole output's worth of frames."""
    scorer.reset()
    scores_q6 = np.concatenate([*scorer.push(features), *scorer.finish()])
    return scores_q6[: len(features) * OUTPUTS_PER_STEP // FRAMES_PER_STEP] / np.float32(Q6)


def mean_divergence(exact_logits: Tensor, logits: Tensor) -> float:
    """Kullback-Leibler, in nats a frame."""
    exact = exact_logits.log_softmax(dim=1)
    return float((exact.exp() * (exact - logits.log_softmax(dim=1))).sum(dim=1).mean())


def divergence(network: StreamingNetwork, quantised: Network, features: Int8s) -> float:
    """Of the streamed int8 posteriors from the float ones."""
    edge = np.full((SETTLING_STEPS * FRAMES_PER_STEP, BANDS), NO_SOUND, np.int8)
    streamed = torch.from_numpy(log_scores(NetworkScorer(quantised), features))
    with torch.no_grad():
        logits = network(torch.from_numpy(np.concatenate([edge, features, edge])))
    return mean_divergence(logits[SETTLING_STEPS * OUTPUTS_PER_STEP :][: len(streamed)], streamed)
