"""Turns search scores into probabilities, with weights that training fits on speakers it has set aside."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from myna.features.frontend import DB_PER_Q8
from myna.search.hypotheses import Heard, HeardWord

SENTENCE_CUES = 13
WORD_CUES = 6
CLEARLY_SPEECH = 2.5


def _squash(score: float) -> float:
    return math.asinh(score / 4)


def _sigmoid(weights: Sequence[float], cues: Sequence[float]) -> float:
    return 0.5 + 0.5 * math.tanh(sum(weight * cue for weight, cue in zip(weights, cues, strict=False)) / 2)


def _lead_db(heard: Heard) -> float:
    """How far the words stand above the loudest tenth of a second outside them."""
    inside = np.zeros(len(heard.above_floor_q8), np.bool_)
    for word in heard.sentences[0].words:
        inside[word.start - heard.first_frame : word.end - heard.first_frame] = True
    words_q8, rest_q8 = (sorted(heard.above_floor_q8[part].tolist()) for part in (inside, ~inside))
    return (words_q8[len(words_q8) * 9 // 10] - (rest_q8[-5] if len(rest_q8) >= 5 else 0)) * DB_PER_Q8


def sentence_cues(heard: Heard) -> list[float]:
    """Evidence on whether a sentence of the grammar was said at all."""
    best = heard.sentences[0]
    frames = sum(word.end - word.start for word in best.words)
    word_score = sum(word.score for word in best.words)
    length, clarity = math.log(frames / 25), min(heard.above_silence, 8) / 4
    unaccounted = _squash(min(0, best.score - word_score))  # sound that no word accounts for
    unfinished = _squash(best.score - heard.leader.score)  # how much better an unfinished sentence fits
    lead = min(max(_lead_db(heard), -5), 15) / 10
    return [
        1,
        _squash(4 * best.score / frames),
        _squash(word_score),
        _squash(min(0, *(word.score for word in best.words))),
        unaccounted,
        unfinished,
        length,
        min(0, heard.above_silence - CLEARLY_SPEECH),  # noise that passes for speech barely beats silence
        clarity,
        lead,
        # Other sound counts for less in noise, and when it is fainter than the words.
        unaccounted * clarity,
        unaccounted * lead,
        unfinished * length,
    ]


def word_cues(word: HeardWord, agreement: float, in_grammar: float) -> list[float]:
    """Evidence on whether one word is right, given the share of the rival sentences that have it."""
    frames = word.end - word.start
    odds = (math.log((chance + 0.01) / (1.01 - chance)) for chance in (agreement, in_grammar))
    return [1, _squash(word.score), _squash(4 * word.score / frames), math.log(frames / 15), *odds]


def agreement(word: HeardWord, heard: Heard, shares: Sequence[float]) -> float:
    middle = (word.start + word.end) / 2
    return sum(
        share
        for share, sentence in zip(shares, heard.sentences, strict=False)
        if any(each.text == word.text and each.start <= middle <= each.end for each in sentence.words)
    )


@dataclass(frozen=True)
class Calibration:
    sentence: list[float]  # a model may weigh only the first eight cues
    word: list[float]
    temperature: float

    def __post_init__(self) -> None:
        finite = all(map(math.isfinite, [*self.sentence, *self.word, self.temperature]))
        if (
            not finite
            or self.temperature <= 0
            or len(self.sentence) not in (8, SENTENCE_CUES)
            or len(self.word) != WORD_CUES
        ):
            raise ValueError("bad weights for confidence")

    def in_grammar(self, heard: Heard) -> float:
        return _sigmoid(self.sentence, sentence_cues(heard))

    def shares(self, heard: Heard) -> list[float]:
        """The chance of each sentence, if one of them was said."""
        odds = [math.exp((each.score - heard.sentences[0].score) / self.temperature) for each in heard.sentences]
        odds[heard.rivals :] = [0.0] * (len(odds) - heard.rivals)
        return [each / sum(odds) for each in odds]

    def word_confidences(self, heard: Heard) -> list[float]:
        shares, in_grammar = self.shares(heard), self.in_grammar(heard)
        words = heard.sentences[0].words
        return [_sigmoid(self.word, word_cues(word, agreement(word, heard, shares), in_grammar)) for word in words]
