"""Streams samples through every stage up to the end of each utterance."""

from collections.abc import Iterator

import numpy as np

from myna.edges import frame_levels_q8, tighten
from myna.frontend import HOP_SAMPLES, SAMPLE_RATE_HZ, Filterbank
from myna.hearing import Hearing
from myna.hypotheses import Heard, Hypothesis
from myna.listener import LONGEST_UTTERANCE_SECONDS, Listener
from myna.model import Model
from myna.native import Int16s

BLOCK_SAMPLES = 2 * SAMPLE_RATE_HZ  # bounds the memory that one long array takes, and suits RecentAudio
KEPT_FRAMES = (LONGEST_UTTERANCE_SECONDS + 1) * SAMPLE_RATE_HZ // HOP_SAMPLES


class UtteranceStream:
    def __init__(self, model: Model, listener: Listener) -> None:
        self._filterbank, self._hearing = Filterbank(), Hearing(model)
        self.listener = listener
        self.samples = 0  # so far
        self.samples_per_output = HOP_SAMPLES * model.acoustics.frames_per_output
        self._levels_q8 = np.zeros(0, np.int16)  # of the latest frames
        self._frames = 0
        self._recent = None
        if model.hears_tones:
            from myna.recent_audio import RecentAudio

            self._recent = RecentAudio()

    def samples_between(self, start: int, end: int) -> Int16s:
        """Of the utterance just heard, by a model that hears tones. The stream's end may cut them short."""
        assert self._recent is not None
        origin = self._recent.end - self.samples
        return self._recent.between(origin + start, origin + end)

    def word_frames(self, hypothesis: Hypothesis) -> list[tuple[int, int]]:
        """The start and end of each word of the utterance just heard, in 10 ms frames."""
        step = self.samples_per_output // HOP_SAMPLES
        spans = [(word.start * step, word.end * step) for word in hypothesis.words]
        return tighten(spans, self._levels_q8, self._frames - len(self._levels_q8))

    def speech_samples(self, heard: Heard) -> tuple[int, int]:
        return heard.speech_start * self.samples_per_output, heard.speech_end * self.samples_per_output

    def reset(self) -> None:
        for stage in (self._filterbank, self._hearing, self.listener):
            stage.reset()
        self.samples = self._frames = 0
        self._levels_q8 = self._levels_q8[:0]
        if self._recent:
            self._recent.forget(self._recent.end)

    def feed(self, samples: Int16s) -> Iterator[Heard]:
        samples = np.asarray(samples)
        for start in range(0, len(samples), BLOCK_SAMPLES):
            block = samples[start : start + BLOCK_SAMPLES]
            log_mel_q8 = self._filterbank.push(block)
            self.samples += len(block)
            if self._recent:
                self._recent.add(block)
            self._frames += len(log_mel_q8)
            self._levels_q8 = np.concatenate([self._levels_q8[-KEPT_FRAMES:], frame_levels_q8(log_mel_q8)])
            for scored in self._hearing.push(log_mel_q8):
                yield from self.listener.push(*scored)

    def finish(self) -> Iterator[Heard]:
        """Once it is exhausted, the stream starts afresh."""
        for scored in self._hearing.finish():
            yield from self.listener.push(*scored)
        yield from self.listener.finish()
        self.reset()
