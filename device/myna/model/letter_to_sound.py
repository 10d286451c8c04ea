"""Guesses the phones of words that the lexicon lacks.

A small network reads a word from its last letter to its first. It sees the letters around each one and what it chose
for the letters after it, and gives that letter no phone, one or two.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from myna.base.arrays import Floats, Int16s
from myna.search.graph import SILENCE, Phones

LETTERS_EACH_SIDE = 5
SOUNDS_REMEMBERED = 3
LONGEST_WORD = 50
BATCH_WORDS = 256  # whose layers stay in the cache


def encode_letters(words: list[str], alphabet: str) -> NDArray[np.intp]:
    """Rows of the words' letters from last to first, numbered from 1, with zeros on both sides."""
    letters = np.zeros((len(words), max(map(len, words)) + 2 * LETTERS_EACH_SIDE), np.intp)
    for row, word in zip(letters, words, strict=True):
        row[LETTERS_EACH_SIDE : LETTERS_EACH_SIDE + len(word)] = [alphabet.index(each) + 1 for each in reversed(word)]
    return letters


def contexts(letters: NDArray[np.intp], sounds: NDArray[np.intp], at: int, symbols: int) -> NDArray[np.intp]:
    """The embedding rows for letter `at` of each word. `sounds` starts with SOUNDS_REMEMBERED columns of zeros."""
    seen = np.hstack([letters[:, at : at + 2 * LETTERS_EACH_SIDE + 1], sounds[:, at : at + SOUNDS_REMEMBERED]])
    return seen + symbols * np.arange(seen.shape[1])


@dataclass(eq=False, repr=False, slots=True)
class LetterToSound:
    alphabet: str
    sounds: Int16s  # rows of two phones, padded with silence
    embeddings: Floats
    hidden: Floats  # the last row of these two is the bias
    output: Floats

    @staticmethod
    def from_arrays(stored: Mapping[str, Any]) -> LetterToSound:
        """Each layer is stored as int8 with a scale for each row."""
        layers = (stored[name] * stored[f"{name}_scales"] for name in ("embeddings", "hidden", "output"))
        return LetterToSound(str(stored["alphabet"]), stored["sounds"], *layers)

    def guess(self, words: Iterable[str]) -> dict[str, Phones]:
        """Leaves out words that have letters from outside the alphabet."""
        known = set(self.alphabet)
        readable = sorted((word for word in words if known.issuperset(word) and 0 < len(word) <= LONGEST_WORD), key=len)
        guessed: dict[str, Phones] = {}
        for start in range(0, len(readable), BATCH_WORDS):
            batch = readable[start : start + BATCH_WORDS]
            for word, phones in zip(batch, self._spell(batch).tolist(), strict=True):
                guessed[word] = tuple(phone for phone in phones if phone != SILENCE)
        return guessed

    def _spell(self, words: list[str]) -> Int16s:
        """A row of phones for each word, with silence where a letter has fewer than two."""
        letters = encode_letters(words, self.alphabet)
        length = letters.shape[1] - 2 * LETTERS_EACH_SIDE
        chosen = np.zeros((len(words), SOUNDS_REMEMBERED + length), np.intp)
        for at in range(length):
            going = letters[:, LETTERS_EACH_SIDE + at] > 0
            first, *others = contexts(
                letters[going], chosen[going], at, max(len(self.alphabet) + 1, len(self.sounds))
            ).T
            layer = self.embeddings[first]
            for rows in others:
                layer += self.embeddings.take(rows, axis=0)
            layer = np.maximum(np.maximum(layer, 0, out=layer) @ self.hidden[:-1] + self.hidden[-1], 0)
            chosen[going, SOUNDS_REMEMBERED + at] = (layer @ self.output[:-1] + self.output[-1]).argmax(axis=1)
        return self.sounds[chosen[:, ::-1]].reshape(len(words), -1)
