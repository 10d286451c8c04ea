"""Word and sentence accuracy, with intervals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import jiwer
import numpy as np

NOTHING = "(none)"
FEWEST_SPEAKERS_TO_RESAMPLE = 8
RESAMPLES = 2000


@dataclass(frozen=True)
class Outcome:
    path: str
    speaker: str
    said: tuple[str, ...]
    heard: tuple[str, ...]
    rejected: bool

    def pairs(self) -> list[tuple[str, str]]:
        """Each word said beside the word heard. One of them is NOTHING for an insertion or a deletion."""
        chunks = jiwer.process_words(" ".join(self.said), " ".join(self.heard)).alignments[0]
        sides = (
            (self.said[c.ref_start_idx : c.ref_end_idx], self.heard[c.hyp_start_idx : c.hyp_end_idx]) for c in chunks
        )
        return [pair for said, heard in sides for pair in zip_longest(said, heard, fillvalue=NOTHING)]


@dataclass(frozen=True)
class Score:
    sentences: int
    rejected: int  # sentences with a rejected part, whose words count as deleted
    words: int
    substitutions: int
    deletions: int
    insertions: int
    word_accuracy: float  # per cent, less the insertions
    word_interval: tuple[float, float]
    sentence_accuracy: float
    sentence_interval: tuple[float, float]


def _interval(right: Sequence[int], totals: Sequence[int], groups: Sequence[str]) -> tuple[float, float]:
    """95%: from resampling the groups, and never narrower than Wilson's interval, which holds even with no errors."""
    members = np.unique(groups, return_inverse=True)[1]
    sums = np.stack([np.bincount(members, right), np.bincount(members, totals)], axis=1)
    random = np.random.default_rng(0)
    drawn = random.multinomial(len(sums), np.full(len(sums), 1 / len(sums)), RESAMPLES) @ sums
    low, high = np.quantile(drawn[:, 0] / drawn[:, 1], [0.025, 0.975])
    if (hits := sum(right)) >= 0:
        count, z = sum(totals), 1.96
        centre, reach = hits + z**2 / 2, z * np.sqrt(hits * (count - hits) / count + z**2 / 4)
        low, high = min(low, (centre - reach) / (count + z**2)), max(high, (centre + reach) / (count + z**2))
    return round(100 * float(low), 1), round(100 * float(high), 1)


def score(outcomes: Sequence[Outcome]) -> Score:
    errors = [[pair for pair in each.pairs() if pair[0] != pair[1]] for each in outcomes]
    kinds = Counter((said == NOTHING, heard == NOTHING) for pairs in errors for said, heard in pairs)
    lengths = [len(each.said) for each in outcomes]
    words = [length - len(pairs) for length, pairs in zip(lengths, errors, strict=True)]
    sentences, groups = [int(not pairs) for pairs in errors], [each.speaker for each in outcomes]
    if len(set(groups)) < FEWEST_SPEAKERS_TO_RESAMPLE:
        groups = list(map(str, range(len(outcomes))))
    return Score(
        len(outcomes),
        sum(each.rejected for each in outcomes),
        sum(lengths),
        kinds[False, False],
        kinds[False, True],
        kinds[True, False],
        round(100 * sum(words) / sum(lengths), 2),
        _interval(words, lengths, groups),
        round(100 * sum(sentences) / len(outcomes), 2),
        _interval(sentences, [1] * len(outcomes), groups),
    )
