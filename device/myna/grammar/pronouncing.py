"""Finds the phones of a grammar's words: its own pronunciations, then the lexicon, then letters' names or a guess."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, product
from typing import TYPE_CHECKING

from myna.base.errors import DocumentError
from myna.base.text import split_words
from myna.grammar.expressions import Source, Word
from myna.grammar.language import Language
from myna.model.acoustic_model import Model
from myna.search.graph import Phones, WordGraph

if TYPE_CHECKING:
    from myna.grammar.characters import Characters

LONGEST_INITIALISM = 6  # letters
LONGEST_LISTED_INITIALISM = 3
MOST_SPELLINGS = 4


@dataclass(frozen=True)
class Guess:
    word: str
    line: int
    phones: str


@dataclass(eq=False, repr=False)
class Vocabulary:
    lines: dict[str, int] = field(default_factory=dict)  # where each word is written; 0 if in the language's data
    capitals: set[str] = field(default_factory=set)  # words that are written in capitals somewhere
    outside_values: set[str] = field(default_factory=set)
    built_in: set[str] = field(default_factory=set)  # of numbers and types

    def add(self, word: str, line: int, in_value: bool) -> None:
        if not self.lines.get(word):
            self.lines[word] = line
        if not line:
            self.built_in.add(word)
        if not in_value:
            self.outside_values.add(word)


def in_plain_letters(word: str) -> str:
    """Only a word in Latin letters changes: the marks of other scripts are letters."""
    if word.isascii() or not re.fullmatch("['a-z\u00c0-\u036f\u1e00-\u1eff]+", word):
        return word
    from anyascii import anyascii

    return anyascii(word).lower()


def _written_phones(spelling: Word, model: Model) -> Phones:
    """Takes phones as dictionaries print them: in either case, with or without digits for stress."""
    phones, numbers = [], model.phone_numbers
    for name in spelling.text.split() or [""]:
        known = [each for each in (name, name.upper().rstrip("012")) if each in numbers]
        if not known:
            pinyin = f"'{spelling.text}' is not pinyin, and " if model.hears_tones else ""
            raise DocumentError(f"{pinyin}'{name}' is not a phone; the phones are {' '.join(numbers)}", spelling.line)
        phones.append(known[0])
    return model.spell(phones)


def _share_out(spelling: Word, syllables: list[str], model: Model) -> Iterator[tuple[str, Phones]]:
    """Each syllable of an unspaced script is a word. In a row they sound the same however they are cut."""
    phones, count = _written_phones(spelling, model), len(syllables)
    if len(phones) < count:
        raise DocumentError(f"give at least {count} phones, one for each syllable", spelling.line)
    for at, syllable in enumerate(syllables):
        yield syllable, phones[at * len(phones) // count : (at + 1) * len(phones) // count]


class _Speller:
    """Says a word by the names of its letters."""

    def __init__(self, language: Language, vocabulary: Vocabulary) -> None:
        self._language, self._capitals = language, vocabulary.capitals

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        return self._language.table("letters")

    def is_unsayable(self, word: str) -> bool:
        pattern = self._language.unsayable_as_word if len(word) <= LONGEST_INITIALISM else None
        return bool(pattern and pattern.fullmatch(word))

    def spellings(self, word: str, is_listed: bool) -> list[Word]:
        """Nothing unless it may be an initialism. A listed word, such as LED, is one only if short and in capitals."""
        if word in self._capitals:
            may_be_spelt = len(word) <= (LONGEST_LISTED_INITIALISM if is_listed else LONGEST_INITIALISM)
        else:
            may_be_spelt = not is_listed and (len(word) == 1 or self.is_unsayable(word))
        if not may_be_spelt or not self._names.keys() >= set(word):
            return []
        ways = product(*(self._names[letter] for letter in word))
        return [Word(" ".join(names), 0) for names in islice(ways, MOST_SPELLINGS)]


class Pronouncer:
    """`phones` has every word of the vocabulary but those in `unsayable`."""

    def __init__(
        self, vocabulary: Vocabulary, source: Source, language: Language, model: Model, graph: WordGraph
    ) -> None:
        self._model, self._speller = model, _Speller(language, vocabulary)
        words = vocabulary.lines
        listed = model.look_up(words)
        table = language.table("pronunciations")
        usual = {word: [Word(each, 0) for each in table[word]] for word in table if word in words}
        for word, spellings in usual.items():
            if ways := self._in_own_phones(spellings):
                listed[word] = listed.get(word, []) + ways
        written = usual | source.pronunciations
        self.characters = self._read_characters(words, listed, written, graph) if model.hears_tones else None
        self.phones = dict(self.characters.phones) if self.characters else {}
        pieces = self._take_written(source.pronunciations)
        for word, ways in listed.items():
            if word not in self.phones:
                spelt = self._spelt(word, is_listed=True)
                self.phones[word] = list(dict.fromkeys(ways + spelt))
            elif word in source.keeps_lexicon:
                self.phones[word] = list(dict.fromkeys(self.phones[word] + ways))
        for part, piece in pieces:
            self.phones[part] = [*self.phones.get(part, ()), piece]
        # A sentence's words are met from last to first.
        unlisted = sorted((word for word in reversed(words) if word not in self.phones), key=words.__getitem__)
        self.guesses = [Guess(word, words[word], names) for word, names in self._guess(unlisted, vocabulary.capitals)]
        self.unsayable = [word for word in unlisted if word not in self.phones]

    def _read_characters(
        self, words: Collection[str], listed: Collection[str], written: dict[str, list[Word]], graph: WordGraph
    ) -> Characters:
        """A model without tones need not load any of their code."""
        from myna.grammar.characters import Characters

        spelt_out = {}
        for word in filter(str.isascii, words):
            if (len(word) == 1 or word not in listed) and (spelt := self._speller.spellings(word, word in listed)):
                spelt_out[word] = spelt
        return Characters(words, graph, spelt_out | written, self._model)

    def _take_written(self, written: Mapping[str, list[Word]]) -> list[tuple[str, Phones]]:
        """Returns the share of each syllable in a word that has several."""
        pieces: list[tuple[str, Phones]] = []
        for word, spellings in written.items():
            if self.characters and word in self.characters.given_in_pinyin:
                continue
            if " " in word or len(parts := split_words(word)) == 1:
                self.phones[word] = [_written_phones(each, self._model) for each in spellings]
            else:
                pieces += [pair for each in spellings for pair in _share_out(each, parts, self._model)]
        return pieces

    def _spelt(self, word: str, is_listed: bool) -> list[Phones]:
        return self._in_own_phones(self._speller.spellings(word, is_listed))

    def _in_own_phones(self, spellings: list[Word]) -> list[Phones]:
        """A user's model may have other phones than those of the language's data."""
        ways = (each.text.split() for each in spellings)
        return [self._model.spell(names) for names in ways if self._model.phone_numbers.keys() >= set(names)]

    def _guess(self, words: list[str], capitals: Collection[str]) -> Iterator[tuple[str, str]]:
        """Adds to `phones`, and gives those that are guesses with the names of their phones."""
        plain = {word: in_plain_letters(word) for word in words}
        listed = self._model.look_up({bare for word, bare in plain.items() if bare != word})
        unlisted = [bare for bare in plain.values() if bare not in listed]
        guessed = self._model.guess(unlisted) if unlisted else {}
        for word, bare in plain.items():
            if bare in listed:
                self.phones[word] = listed[bare]
                continue
            spelt, guess = self._spelt(word, is_listed=False), [guessed[bare]] if guessed.get(bare) else []
            if spelt and self._speller.is_unsayable(word):
                ways = spelt if word in capitals else spelt + guess
            else:
                ways = guess + spelt
            if ways:
                self.phones[word] = list(dict.fromkeys(ways))
                yield word, " ".join(self._model.phones[each] for each in ways[0])
