"""What the search heard, before it is judged. Times are in frames of scores; scores are log ratios to the free path."""

from dataclasses import dataclass
from functools import cached_property

from myna.base.arrays import Int32s
from myna.search.graph import HESITATION, LAST_GAP, WORD_ENDS
from myna.search.viterbi import Q6


@dataclass(frozen=True)
class HeardWord:
    text: str
    start: int
    end: int
    score: float


@dataclass(frozen=True)
class Hypothesis:
    spoken: list[HeardWord]  # with the hesitations among them
    score: float  # of the words and the gaps around them

    @cached_property
    def words(self) -> list[HeardWord]:
        return [word for word in self.spoken if not word.text.startswith(HESITATION)]

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]


@dataclass(frozen=True)
class Heard:
    """What one search made of one utterance."""

    sentences: list[Hypothesis]  # whole ones, best first
    rivals: int  # how many of them are close enough to share the confidence
    leader: Hypothesis  # the best path of all, which may stop inside a sentence
    speech_start: int
    speech_end: int
    speech_frames: int
    above_silence: float  # the free path's mean lead over silence, where it heard speech
    capped: bool


def read_trace(spans: Int32s, words: list[str], first_frame: int = 0) -> Hypothesis:
    spoken, word = [], None
    start = start_score_q6 = score_q6 = 0
    for label, end, score_q6 in spans.tolist():
        if not LAST_GAP <= label <= 0:
            word = words[(label if label > 0 else LAST_GAP - label) - 1]
            continue
        if word is not None and label in (WORD_ENDS, 0):
            spoken.append(HeardWord(word, first_frame + start, first_frame + end, (score_q6 - start_score_q6) / Q6))
        word, start, start_score_q6 = None, end, score_q6
    return Hypothesis(spoken, score_q6 / Q6)
