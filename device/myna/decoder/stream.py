"""Streams samples through every stage up to the end of each utterance."""

from collections.abc import Iterable, Iterator

import numpy as np

from myna.audio.recent import RecentAudio, RecentRows
from myna.base.arrays import Int16s
from myna.decoder.decoder import Decoder, Ended
from myna.decoder.prosody import HEARD_SECONDS, sounds_finished
from myna.decoder.utterance import Utterance
from myna.features.frontend import BANDS, FIRST_FRAME_SECONDS, FRAME_SECONDS, HOP_SAMPLES, SAMPLE_RATE_HZ, Filterbank
from myna.model.acoustic_model import Model
from myna.model.scorer import Scorer
from myna.search.hypotheses import Hypothesis

BLOCK_SAMPLES = 2 * SAMPLE_RATE_HZ  # bounds the memory that one long array takes, and suits RecentRows
FRAMES_PER_SECOND = SAMPLE_RATE_HZ // HOP_SAMPLES


class UtteranceStream:
    def __init__(self, model: Model, decoder: Decoder) -> None:
        self._filterbank, self._scorer, self._step = Filterbank(), Scorer(model), model.acoustics.frames_per_output
        self._samples, self._log_mel_q8 = RecentAudio(), RecentRows(FRAMES_PER_SECOND, BANDS)
        self._scores_q6 = RecentRows(FRAMES_PER_SECOND // self._step, model.unit_count)
        self._above_floor_q8 = RecentRows(FRAMES_PER_SECOND // self._step)
        self.start(decoder)

    def start(self, decoder: Decoder | None = None, seconds: float = 0) -> None:
        """Forgets the stream so far. The next sample is at `seconds`, and goes to `decoder` if one is given."""
        if decoder:
            self.decoder = decoder
        self._origin_seconds = seconds
        for stage in (self._filterbank, self._scorer, self.decoder):
            stage.reset()
        for recent in (self._samples, self._log_mel_q8, self._scores_q6, self._above_floor_q8):
            recent.clear()

    def _sounds_finished(self, sentence: Hypothesis) -> bool:
        start, end = (row * self._step * HOP_SAMPLES for row in (sentence.words[0].start, sentence.words[-1].end))
        return sounds_finished(self._samples.between(max(start, end - HEARD_SECONDS * SAMPLE_RATE_HZ), end))

    def _utterance(self, ended: Ended) -> Utterance:
        first, last = ended.start * self._step, ended.end * self._step
        seconds = FIRST_FRAME_SECONDS + FRAME_SECONDS * np.arange(first, last + 1)
        return Utterance(
            self._step,
            self._scores_q6.between(ended.start, ended.end),
            self._above_floor_q8.between(ended.start, ended.end),
            self._log_mel_q8.between(first, last),
            self._samples.between(first * HOP_SAMPLES, last * HOP_SAMPLES),
            self._origin_seconds + np.minimum(seconds, self._samples.end / SAMPLE_RATE_HZ),
            ended.heard,
        )

    def _decode(self, blocks: Iterable[tuple[Int16s, Int16s]]) -> Iterator[Utterance]:
        for scores_q6, above_floor_q8 in blocks:
            self._scores_q6.add(scores_q6)
            self._above_floor_q8.add(above_floor_q8)
            yield from map(self._utterance, self.decoder.push(scores_q6, above_floor_q8, self._sounds_finished))

    def feed(self, samples: Int16s) -> Iterator[Utterance]:
        samples = np.asarray(samples)
        for start in range(0, len(samples), BLOCK_SAMPLES):
            block = samples[start : start + BLOCK_SAMPLES]
            log_mel_q8 = self._filterbank.push(block)
            self._samples.add(block)
            self._log_mel_q8.add(log_mel_q8)
            yield from self._decode(self._scorer.push(log_mel_q8))

    def finish(self) -> Iterator[Utterance]:
        """Once it is exhausted, the stream starts afresh."""
        yield from self._decode(self._scorer.finish())
        yield from map(self._utterance, self.decoder.finish())
        self.start()
