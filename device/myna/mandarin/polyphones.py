"""Finds the words and characters that can be read in more than one way, so that a teacher is asked."""

import re
import zipfile
from collections import Counter, defaultdict
from functools import cached_property

from myna.base.errors import PromptError
from myna.base.text import HAN
from myna.mandarin.dictionary import READINGS, Dictionary
from myna.mandarin.prompts import with_mark
from myna.mandarin.sandhi import BU, YI
from myna.model.lexicon import Pronunciation

FEWEST_WORDS = 2  # a reading that only one entry has belongs to that word, not to the character


def _marked(reading: Pronunciation) -> str:
    return " ".join(with_mark(each[:-1], int(each[-1])) for each in reading)


class Polyphones:
    """For the characters of one `text`, which is searched for once, and only if some character stands alone."""

    def __init__(self, dictionary: Dictionary, text: str) -> None:
        self._dictionary, self._characters = dictionary, set(re.findall(f"[{HAN}]", text))

    @cached_property
    def _readings_in_words(self) -> dict[str, Counter[str]]:
        """The dictionary gives a lone character its commonest reading. The others show in the words that hold it."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        with zipfile.ZipFile(self._dictionary.folder / READINGS) as archive:
            for block in filter(str.isdigit, archive.namelist()):
                for line in archive.read(block).decode().split("\n"):
                    word, _, readings = line.partition("\t")
                    for reading in () if self._characters.isdisjoint(word) else readings.split("\t"):
                        for character, syllable in zip(word, reading.split(), strict=False):
                            counts[character][syllable] += 1
        return counts

    def _other_readings(self, character: str, usual: str) -> list[Pronunciation]:
        """Any syllable may turn neutral inside a word, and the changes of yi and bu go by rule."""
        counts = [] if character in (YI, BU) else self._readings_in_words[character].most_common()
        lightened = (f"{usual[:-1]}5", "r5")
        return [(syllable,) for syllable, words in counts if words >= FEWEST_WORDS and syllable not in lightened]

    def check(self, characters: str) -> None:
        """Raises PromptError with the question."""
        for run in re.findall(f"[{HAN}]+", characters):
            for word, readings in self._dictionary.prompts.words(run):
                ways = dict.fromkeys(
                    [*readings, *(self._other_readings(word, readings[0][0]) if len(word) == 1 else ())]
                )
                if len(ways) > 1:
                    raise PromptError(f"is {word} read {' or '.join(map(_marked, ways))}? Give the item's pinyin")
