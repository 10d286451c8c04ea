"""Finds the phones of a grammar's words: its own pronunciations first, then the lexicon, then a guess."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from myna.base.errors import DocumentError, GrammarError
from myna.base.text import split_words
from myna.grammar.expressions import Word
from myna.model.acoustic_model import Model
from myna.search.graph import Phones, WordGraph

if TYPE_CHECKING:
    from myna.grammar.characters import Characters


@dataclass(frozen=True)
class Guess:
    word: str
    line: int
    phones: str


def _without_accents(word: str) -> str:
    """Only European accents: the marks of other scripts are letters."""
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word)))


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


def read_characters(
    words: Iterable[str], graph: WordGraph, written: Mapping[str, list[Word]], model: Model
) -> Characters | None:
    """None for a model without tones, which need not load any of their code."""
    if not model.hears_tones:
        return None
    from myna.grammar.characters import Characters

    return Characters(words, graph, written, model)


def pronounce(
    word_lines: Mapping[str, int],
    written: Mapping[str, list[Word]],
    model: Model,
    file: str,
    characters: Characters | None = None,
) -> tuple[dict[str, list[Phones]], list[Guess]]:
    """Refuses the grammar, naming every such word, if any has no pronunciation."""
    phones = dict(characters.phones) if characters else {}
    shared: list[tuple[str, Phones]] = []
    for word, spellings in written.items():
        if characters and word in characters.given_in_pinyin:
            continue
        if len(parts := split_words(word)) == 1:
            phones[word] = [_written_phones(each, model) for each in spellings]
        else:
            shared += [pair for each in spellings for pair in _share_out(each, parts, model)]
    phones |= model.look_up(word_lines.keys() - phones.keys())
    for part, piece in shared:
        phones[part] = [*phones.get(part, ()), piece]
    plain = {word: _without_accents(word) for word in word_lines if word not in phones}
    listed = model.look_up({bare for word, bare in plain.items() if bare != word})
    unlisted = [bare for bare in plain.values() if bare not in listed]
    guessed = model.guess(unlisted) if unlisted else {}

    guesses, faults = [], []
    in_order = reversed(plain.items())  # a sentence's words are met from last to first
    for word, bare in sorted(in_order, key=lambda pair: word_lines[pair[0]]):
        if bare in listed:
            phones[word] = listed[bare]
        elif guessed.get(bare):
            phones[word] = [guessed[bare]]
            guesses.append(Guess(word, word_lines[word], " ".join(model.phones[each] for each in guessed[bare])))
        else:
            cause = f"cannot pronounce '{word}'; write it out in words, or give its phones under pronunciations"
            faults.append(DocumentError(cause, word_lines[word]).located_in(file))
    if faults:
        raise GrammarError("\n".join(faults))
    return phones, guesses
