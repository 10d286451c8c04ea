"""Turns search scores into probabilities, with weights that training fits on speakers it has set aside."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from myna.hypotheses import Heard, HeardWord

SENTENCE_CUES = 8
WORD_CUES = 6
CLEARLY_SPEECH = 2.5


def _squash(score: float) -> float:
    return math.asinh(score / 4)


def _sigmoid(weights: Sequence[float], cues: Sequence[float]) -> float:
    return 0.5 + 0.5 * math.tanh(sum(weight * cue for weight, cue in zip(weights, cues, strict=True)) / 2)


def sentence_cues(heard: Heard) -> list[float]:
    """Evidence on whether a sentence of the grammar was said at all."""
    best = heard.sentences[0]
    frames = sum(word.end - word.start for word in best.words)
    word_score = sum(word.score for word in best.words)
    return [
        1,
        _squash(4 * best.score / frames),
        _squash(word_score),
        _squash(min(0, *(word.score for word in best.words))),
        _squash(min(0, best.score - word_score)),  # sound that no word accounts for
        _squash(best.score - heard.leader.score),  # how much better an unfinished sentence fits
        math.log(frames / 25),
        min(0, heard.above_silence - CLEARLY_SPEECH),  # noise that passes for speech barely beats silence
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
    sentence: list[float]
    word: list[float]
    temperature: float

    def __post_init__(self) -> None:
        finite = all(map(math.isfinite, [*self.sentence, *self.word, self.temperature]))
        if not finite or self.temperature <= 0 or (len(self.sentence), len(self.word)) != (SENTENCE_CUES, WORD_CUES):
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
