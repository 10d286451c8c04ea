"""Runs the second pass's encoder: a finished utterance's log mel frames in, scores for the search out.

Its first input is the features of each token, its second is their positions, and its output is their logits.
"""

import math
import threading
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from myna.base.arrays import Floats, Int16s
from myna.features.frontend import BANDS, DB_PER_Q8
from myna.model.checked_file import CheckedFile
from myna.model.network import load_interpreter
from myna.search.viterbi import Q6

FRAMES_PER_TOKEN = 2
TAPS = 3  # a token reads three stretches of three frames, each a frame after the last
WINDOW_TOKENS = 240  # attended to at once
CONTEXT_TOKENS = 20  # that a window shares with the next
RANGE_DB = 80  # below the window's loudest band
LOWEST_SCORE = -40


def encoder_input(log_mel_q8: Int16s) -> Floats:
    """From -1 to 1, whatever the level. Token n is centred on frame 2n + 1."""
    levels = np.maximum((log_mel_q8 - log_mel_q8.max()) * np.float32(2 * DB_PER_Q8 / RANGE_DB) + 1, -1)
    stretches = sliding_window_view(np.pad(levels, ((1, 2), (0, 0)), "edge").ravel(), TAPS * BANDS)[::BANDS]
    tokens = len(log_mel_q8) // FRAMES_PER_TOKEN
    return stretches[FRAMES_PER_TOKEN * np.arange(tokens)[:, None] + np.arange(TAPS)]


@dataclass(frozen=True, eq=False)
class Encoder:
    """Threads may share it. It takes its memory when it is first used."""

    source: CheckedFile | bytes
    bias_q6: Int16s  # for each unit: turns a posterior into a scaled likelihood

    @property
    def flatbuffer(self) -> bytes:
        return self.source if isinstance(self.source, bytes) else self.source.read()

    @cached_property
    def _interpreter(self) -> Any:
        if isinstance(self.source, bytes):
            return load_interpreter(self.source)
        self.source.check()  # it may have been replaced since the model was loaded
        interpreter = load_interpreter(self.source.path)
        interpreter.allocate_tensors()
        self.source.release_pages()  # TFLite has now packed the weights into memory of its own
        return interpreter

    def logits(self, log_mel_q8: Int16s) -> Floats:
        """Of one window."""
        features = encoder_input(log_mel_q8)
        inputs = features, np.arange(len(features), dtype=np.float32)[:, None]
        with _turn:
            interpreter = self._interpreter
            indices = [each["index"] for each in interpreter.get_input_details()]
            for index, value in zip(indices, inputs, strict=True):
                interpreter.resize_tensor_input(index, value.shape)
            interpreter.allocate_tensors()
            for index, value in zip(indices, inputs, strict=True):
                interpreter.set_tensor(index, value)
            interpreter.invoke()
            logits = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
        if logits.shape != (len(features), len(self.bias_q6)) or not np.isfinite(logits).all():
            raise ValueError("the encoder's output does not match the model's units")
        return logits

    def score(self, log_mel_q8: Int16s) -> Int16s:
        """A row of unit scores in Q6 for each token."""
        tokens = len(log_mel_q8) // FRAMES_PER_TOKEN
        windows = 1 if tokens <= WINDOW_TOKENS else math.ceil(tokens / (WINDOW_TOKENS - 2 * CONTEXT_TOKENS))
        scores_q6 = np.empty((tokens, len(self.bias_q6)), np.int16)
        for start, end in pairwise(tokens * at // windows for at in range(windows + 1)):
            first = max(0, start - CONTEXT_TOKENS)
            logits = self.logits(log_mel_q8[first * FRAMES_PER_TOKEN : (end + CONTEXT_TOKENS) * FRAMES_PER_TOKEN])
            logits = logits[start - first : end - first]
            scores_q6[start:end] = np.maximum(logits - logits.max(axis=1, keepdims=True), LOWEST_SCORE) * Q6
        return scores_q6 + self.bias_q6


_turn = threading.Lock()
