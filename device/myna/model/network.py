"""Runs a streaming int8 TFLite network: features in, scores for the search out.

The network's first input and output are the features and the logits. Each further input is a layer's memory of the
steps before, and the output in the same place is that memory for the next call.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from myna.base.arrays import Int8s, Int16s
from myna.features.frontend import BANDS

NO_SOUND = -128  # the features before a stream's start and after its end
LOGIT_SCALE = 1 / 8
LOGIT_ZERO_POINT = 96
MOST_STEPS = 80  # in one call
SETTLING_STEPS = 48  # more than any layer remembers


def quantise_features(normalised_q8: Int16s) -> Int8s:
    """Steps of 0.38 dB, 48 dB either side of the mean."""
    return np.minimum(np.maximum(normalised_q8 >> 5, -128), 127).astype(np.int8)


def load_interpreter(flatbuffer: bytes | Path) -> Any:
    from ai_edge_litert.interpreter import Interpreter  # a GMM needs none

    if isinstance(flatbuffer, Path):
        return Interpreter(model_path=flatbuffer, num_threads=1)
    return Interpreter(model_content=flatbuffer, num_threads=1)


@dataclass(frozen=True)
class Network:
    flatbuffer: bytes
    frames_per_step: int
    outputs_per_step: int
    delay_steps: int  # how far it looks ahead
    bias_q6: Int16s  # for each unit: turns a posterior into a scaled likelihood

    @property
    def frames_per_output(self) -> int:
        return self.frames_per_step // self.outputs_per_step


class NetworkScorer:
    """One stream through a network. The arithmetic is exact, so the scores do not depend on how it is cut up."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._offset_q6 = (network.bias_q6 - round(64 * LOGIT_SCALE * LOGIT_ZERO_POINT)).astype(np.int16)
        self._interpreter = load_interpreter(network.flatbuffer)
        inputs = self._interpreter.get_input_details()
        self._inputs = [each["index"] for each in inputs]
        self._outputs = [each["index"] for each in self._interpreter.get_output_details()]
        self._sized_for_steps = 0
        self._memory = [np.zeros(each["shape"], np.int8) for each in inputs[1:]]
        logits = self._run(self._no_sound(SETTLING_STEPS * network.frames_per_step))
        if logits.dtype != np.int8 or logits.size != SETTLING_STEPS * network.outputs_per_step * len(network.bias_q6):
            raise ValueError("the network's output does not match the model's units")
        self._settled_memory = self._memory
        self.reset()

    @staticmethod
    def _no_sound(frames: int) -> Int8s:
        return np.full((frames, BANDS), NO_SOUND, np.int8)

    def _run(self, features: Int8s) -> Int8s:
        steps = features.reshape(1, -1, 1, self._network.frames_per_step * BANDS)
        if steps.shape[1] != self._sized_for_steps:
            self._interpreter.resize_tensor_input(self._inputs[0], steps.shape)
            self._interpreter.allocate_tensors()
            self._sized_for_steps = steps.shape[1]
        for index, value in zip(self._inputs, [steps, *self._memory], strict=True):
            self._interpreter.set_tensor(index, value)
        self._interpreter.invoke()
        logits, *self._memory = map(self._interpreter.get_tensor, self._outputs)
        return logits

    def reset(self) -> None:
        self._memory = self._settled_memory
        self._waiting = self._no_sound(0)
        self._outputs_to_drop = self._network.delay_steps * self._network.outputs_per_step

    def push(self, features: Int8s) -> Iterator[Int16s]:
        """Yields rows of unit scores in Q6. They lag the features by the network's delay and less than a step."""
        self._waiting, step = np.concatenate([self._waiting, features]), self._network.frames_per_step
        while frames := min(len(self._waiting) // step, MOST_STEPS) * step:
            rows = self._run(self._waiting[:frames]).reshape(-1, len(self._offset_q6))
            self._waiting = self._waiting[frames:]
            scores_q6 = rows[self._outputs_to_drop :].astype(np.int16)
            self._outputs_to_drop -= len(rows) - len(scores_q6)
            scores_q6 *= round(64 * LOGIT_SCALE)
            scores_q6 += self._offset_q6
            yield scores_q6

    def finish(self) -> Iterator[Int16s]:
        """Yields the scores still owed, and those of two steps of silence, in which a last word can end."""
        step = self._network.frames_per_step
        yield from self.push(self._no_sound((self._network.delay_steps + 2) * step + -len(self._waiting) % step))
