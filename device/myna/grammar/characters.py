"""How the Chinese characters of a grammar are read: the phones that each may have, and the tones of a sentence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from string import ascii_lowercase

from myna.base.errors import DocumentError, PromptError
from myna.base.text import is_han
from myna.grammar.expressions import Word
from myna.mandarin.dictionary import READINGS, Dictionary, read_tone_description
from myna.mandarin.prompts import PromptSyllable
from myna.mandarin.sandhi import expected_tones
from myna.model.acoustic_model import Model
from myna.model.folder import reporting_damage
from myna.model.lexicon import Pronunciation, words_made_of
from myna.search.graph import Phones, WordGraph

PAIR_LETTERS = ascii_lowercase + "12345+"  # of the keys that sandhi looks up
ERHUA = "r5"


def _sayable(words: Iterable[str], graph: WordGraph) -> Iterator[str]:
    """Those whose characters follow one another somewhere in the grammar."""
    targets: dict[str, set[int]] = defaultdict(set)
    for arcs in graph.arcs:
        for character, target in arcs.items():
            targets[character].add(target)
    for word in words:
        nodes = targets[word[0]]
        for character in word[1:]:
            nodes = nodes | {graph.back_offs[node][0] for node in nodes if node in graph.back_offs}
            nodes = {graph.arcs[node][character] for node in nodes if character in graph.arcs[node]}
        if nodes or len(word) == 1:
            yield word


class Characters:
    """Holds the part of the model's dictionary that one grammar can use. `written` pinyin takes its entries' place."""

    def __init__(self, words: Iterable[str], graph: WordGraph, written: Mapping[str, list[Word]], model: Model) -> None:
        self._model, self._dictionary = model, Dictionary(model.folder, read_tone_description(model.folder))
        given = {word: ways for word, spellings in written.items() if (ways := self._read_pinyin(word, spellings))}
        self.given_in_pinyin = set(given)
        letters = set(filter(is_han, words)) - (written.keys() - given.keys())
        with reporting_damage(model.folder):
            found = words_made_of(model.folder / READINGS, "".join(letters) + PAIR_LETTERS) | given
            self._pairs = {key: ways for key, ways in found.items() if "+" in key}
            self._readings = {word: found[word] for word in _sayable(filter(is_han, found), graph)}
            self._longest = max(map(len, self._readings), default=1)
            self.phones = self._spell({word: ways for word, ways in given.items() if not is_han(word)})

    def _read_pinyin(self, word: str, spellings: list[Word]) -> list[Pronunciation]:
        """Nothing if they are not pinyin, for they may be phones. A syllable without a tone gets 0."""
        ways = []
        for spelling in spellings:
            try:
                syllables = self._dictionary.prompts.read(spelling.text)
            except PromptError:
                return []
            if is_han(word) and len(syllables) != len(word):
                raise DocumentError(f"'{word}' needs one syllable for each character", spelling.line)
            ways.append(tuple(f"{each.pinyin}{each.tones[0] if each.tones else 0}" for each in syllables))
        return ways

    def _spell(self, others: Mapping[str, list[Pronunciation]]) -> dict[str, list[Phones]]:
        """A character may sound as it does alone, or in any word that the grammar can make with it."""
        sounds: dict[str, set[Pronunciation]] = defaultdict(set)
        for word, ways in self._readings.items():
            for character, syllable in (pair for way in ways for pair in zip(word, way, strict=True)):
                sounds[character].add(("er" if syllable == ERHUA else syllable[:-1],))
        sounds |= {word: {tuple(each[:-1] for each in way) for way in ways} for word, ways in others.items()}
        phones = self._model.look_up({each for ways in sounds.values() for way in ways for each in way})
        return {
            word: [sum(parts, ()) for way in sorted(ways) for parts in product(*(phones[each] for each in way))]
            for word, ways in sounds.items()
        }

    def _syllables(self, words: Sequence[str]) -> Iterator[PromptSyllable]:
        """One for each word of the grammar. The longest entry at each point gives every tone that it may have."""
        at = 0
        while at < len(words):
            entries = ("".join(words[at : at + length]) for length in range(self._longest, 0, -1))
            entry = next((each for each in entries if each in self._readings), "")
            if not entry:
                yield PromptSyllable(words[at], ())
            for character, ways in zip(entry, zip(*self._readings.get(entry, ()), strict=True), strict=True):
                tones = {int(way[-1]) for way in ways if way != ERHUA} - {0}
                yield PromptSyllable(ways[0][:-1], tuple(sorted(tones)), character)
            at += len(entry) or 1

    def read(self, words: Sequence[str], pauses: Sequence[bool]) -> list[tuple[str, list[int]]]:
        """Each word's toneless syllable, and its tones after sandhi, which stops at a pause. Some words have none."""
        marked = zip(self._syllables(words), pauses, strict=True)
        syllables = [replace(each, ends_phrase=pause_follows) for each, pause_follows in marked]
        tones = expected_tones(syllables, lambda keys: {key: self._pairs[key] for key in keys if key in self._pairs})
        return list(zip((each.pinyin for each in syllables), tones, strict=True))
