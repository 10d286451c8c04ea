"""One utterance, with all that judging it takes, so that nothing need reach back into the stream."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from myna.base.arrays import Int16s
from myna.features.edges import frame_levels_q8, tighten
from myna.features.frontend import FIRST_FRAME_SECONDS, HOP_SAMPLES, SAMPLE_RATE_HZ
from myna.search.hypotheses import Heard, Hypothesis


@dataclass(frozen=True, eq=False)
class Utterance:
    """A row of scores stands for `step` frames of 10 ms. The end of a stream may cut the frames and samples short."""

    step: int
    scores_q6: Int16s
    above_floor_q8: Int16s  # for each row
    log_mel_q8: Int16s
    samples: Int16s
    seconds: NDArray[np.float64]  # the stream's time at the start of each frame, and at the end of the last
    heard: Heard | None = None  # by the streaming search, unless it has since been cut or joined

    def seconds_at(self, row: int) -> float:
        return round(float(self.seconds[row * self.step]), 2)

    def sample_at(self, row: int) -> int:
        """In the stream."""
        return round((self.seconds[row * self.step] - FIRST_FRAME_SECONDS) * SAMPLE_RATE_HZ)

    @property
    def speech_samples(self) -> tuple[int, int]:
        """Where the streaming search heard speech start and end."""
        assert self.heard is not None
        return self.sample_at(self.heard.speech_start), self.sample_at(self.heard.speech_end)

    def word_seconds(self, hypothesis: Hypothesis) -> list[list[float]]:
        """The start and the end of each word."""
        spans = [(word.start * self.step, word.end * self.step) for word in hypothesis.words]
        frames = np.array(tighten(spans, frame_levels_q8(self.log_mel_q8)), np.intp)
        return self.seconds[frames].round(2).tolist()

    def part(self, start: int, end: int | None = None) -> Utterance:
        rows = slice(start, len(self.scores_q6) if end is None else end)
        first, last = rows.start * self.step, rows.stop * self.step
        return Utterance(
            self.step,
            self.scores_q6[rows],
            self.above_floor_q8[rows],
            self.log_mel_q8[first:last],
            self.samples[first * HOP_SAMPLES : last * HOP_SAMPLES],
            self.seconds[first : last + 1],
        )

    def followed_by(self, later: Utterance) -> Utterance:
        """Whatever lay between the two is left out."""
        return Utterance(
            self.step,
            np.concatenate([self.scores_q6, later.scores_q6]),
            np.concatenate([self.above_floor_q8, later.above_floor_q8]),
            np.concatenate([self.log_mel_q8, later.log_mel_q8]),
            np.concatenate([self.samples, later.samples]),
            np.concatenate([self.seconds[:-1], later.seconds]),
        )
