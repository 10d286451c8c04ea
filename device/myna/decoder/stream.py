"""Streams samples through every stage up to the end of each utterance."""

from collections.abc import Iterator

import numpy as np

from myna.base.arrays import Int16s
from myna.decoder.decoder import LONGEST_UTTERANCE_SECONDS, Decoder
from myna.features.edges import frame_levels_q8, tighten
from myna.features.frontend import HOP_SAMPLES, SAMPLE_RATE_HZ, Filterbank
from myna.model.acoustic_model import Model
from myna.model.scorer import Scorer
from myna.search.hypotheses import Heard, Hypothesis

BLOCK_SAMPLES = 2 * SAMPLE_RATE_HZ  # bounds the memory that one long array takes, and suits RecentAudio
KEPT_FRAMES = (LONGEST_UTTERANCE_SECONDS + 1) * SAMPLE_RATE_HZ // HOP_SAMPLES


class UtteranceStream:
    def __init__(self, model: Model, decoder: Decoder) -> None:
        self._filterbank, self._scorer = Filterbank(), Scorer(model)
        self.decoder = decoder
        self.samples = 0  # so far
        self.samples_per_output = HOP_SAMPLES * model.acoustics.frames_per_output
        self._levels_q8 = np.zeros(0, np.int16)  # of the latest frames
        self._frames = 0
        self._recent = None
        if model.hears_tones:
            from myna.audio.recent import RecentAudio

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
        for stage in (self._filterbank, self._scorer, self.decoder):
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
            for scored in self._scorer.push(log_mel_q8):
                yield from self.decoder.push(*scored)

    def finish(self) -> Iterator[Heard]:
        """Once it is exhausted, the stream starts afresh."""
        for scored in self._scorer.finish():
            yield from self.decoder.push(*scored)
        yield from self.decoder.finish()
        self.reset()
