"""What the search heard, before it is judged. Times are in frames of scores; scores are log ratios to the free path."""

from dataclasses import dataclass

from myna.base.arrays import Int16s, Int32s
from myna.search.graph import WORD_ENDS
from myna.search.viterbi import Q6


@dataclass(frozen=True)
class HeardWord:
    text: str
    start: int
    end: int
    score: float
    lead_in_score: float = 0  # of whatever lies between it and the word before


@dataclass(frozen=True)
class Hypothesis:
    words: list[HeardWord]
    score: float  # of the words and the gaps around them

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]


@dataclass(frozen=True)
class Heard:
    """One utterance."""

    sentences: list[Hypothesis]  # whole ones, best first
    rivals: int  # how many of them are close enough to share the confidence
    leader: Hypothesis  # the best path of all, which may stop inside a sentence
    speech_start: int
    speech_end: int
    above_silence: float  # the free path's mean lead over silence, where it heard speech
    capped: bool
    first_frame: int
    above_floor_q8: Int16s  # the level of each frame from that one on


def read_trace(spans: Int32s, words: list[str], first_frame: int) -> Hypothesis:
    heard, word = [], None
    start = start_score_q6 = score_q6 = last_word_score_q6 = 0
    for label, end, score_q6 in spans.tolist():
        if label > 0:
            word = words[label - 1]
            continue
        if word is not None and label in (WORD_ENDS, 0):
            scores = (score_q6 - start_score_q6) / Q6, (start_score_q6 - last_word_score_q6) / Q6
            heard.append(HeardWord(word, first_frame + start, first_frame + end, *scores))
            last_word_score_q6 = score_q6
        word, start, start_score_q6 = None, end, score_q6
    return Hypothesis(heard, score_q6 / Q6)
