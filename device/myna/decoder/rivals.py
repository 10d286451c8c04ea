"""Chooses the sentences that confidence is shared among."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from myna.search.graph import HESITATION, Phones
from myna.search.hypotheses import Hypothesis

RIVALS = 4
SPELLING_RIVALS = 12
FEWEST_VOWEL_WORDS = 3  # in a grammar that spells
SLIPPED_IN_COST = 30


class Rivals:
    """A word of one phone, such as the letter A, can be slipped in anywhere at almost no cost.

    In a grammar that spells, such sentences would take all the confidence and crowd out the true rivals.
    """

    def __init__(self, words: Iterable[str], pronunciations: Mapping[str, Sequence[Phones]]) -> None:
        vowels = {word for word in words if len(pronunciations[word][0]) == 1 and not word.startswith(HESITATION)}
        self._vowels = vowels if len(vowels) >= FEWEST_VOWEL_WORDS else set()
        self.count = SPELLING_RIVALS if self._vowels else RIVALS

    def ranked(self, sentences: list[Hypothesis]) -> list[Hypothesis]:
        """The best stays the best."""
        if not self._vowels or not sentences:
            return sentences
        vowels = [sum(text in self._vowels for text in each.texts) for each in sentences]
        slipped_in = (
            max(0, min(count - vowels[0], len(each.words) - len(sentences[0].words)))
            for each, count in zip(sentences, vowels, strict=True)
        )
        charged = (
            replace(each, score=each.score - SLIPPED_IN_COST * count)
            for each, count in zip(sentences, slipped_in, strict=True)
        )
        return sorted(charged, key=lambda each: -each.score)
