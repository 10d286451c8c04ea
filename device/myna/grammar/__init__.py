"""Grammars: what can be said, and what it means."""

import os
import random
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from myna.base.documents import read_text
from myna.base.errors import DocumentError, GrammarError, ModelError, suggestion
from myna.base.text import join_words, split_words
from myna.decoder.decoder import Decoder
from myna.grammar.automaton import Automaton
from myna.grammar.bigram_source import Bigram, parse_bigram
from myna.grammar.expressions import Choice, SlotValue, Source, Tagged
from myna.grammar.meaning import Meaning, meanings_of
from myna.grammar.pronouncing import pronounce, read_characters
from myna.grammar.templates import words_of
from myna.grammar.yaml_source import parse_yaml_grammar
from myna.model.acoustic_model import Model
from myna.model.folder import reporting_damage
from myna.model.loading import language_code, load_model
from myna.search.viterbi import MAX_NBEST

__all__ = ["Grammar", "Meaning", "read_source"]

LONGEST_SAMPLE = 1000  # words
MOST_PHONES = 400_000  # along all the arcs of the word graph


@cache
def _shipped_model(language: str) -> Model:
    """Grammars of one language share it."""
    return load_model(language, shipped_only=True)


def read_source(file: str, text: str | None = None) -> Source:
    suffix, text = Path(file).suffix.lower(), read_text(Path(file)) if text is None else text
    if suffix in (".gram", ".jsgf"):
        from myna.grammar.jsgf_source import parse_jsgf_grammar

        return parse_jsgf_grammar(text)
    return parse_bigram(text) if suffix == ".arpa" else parse_yaml_grammar(text)


def _model_for(source: Source, model: Model | str | os.PathLike[str] | None) -> Model:
    if model is None:
        try:
            return _shipped_model(language_code(source.language))
        except ModelError as error:
            raise DocumentError(str(error), source.language_line) from error
    loaded = model if isinstance(model, Model) else load_model(model)
    if source.language_line and language_code(source.language) != loaded.language:
        cause = f"the grammar's language is '{source.language}', but the model's is '{loaded.language}'"
        raise DocumentError(cause, source.language_line)
    return loaded


def _replace_values(source: Source, name: str, entries: Sequence[tuple[str, SlotValue]]) -> None:
    """In JSGF the list is a rule."""
    key = next((each for each in (f"{{{name}}}", f"<{name}>") if each in source.definitions), None)
    if key is None:
        raise DocumentError(f"there is no list '{name}'{suggestion(name, (each[1:-1] for each in source.definitions))}")
    if wordless := [said for said, _ in entries if not split_words(said)]:
        raise DocumentError(f"the value '{wordless[0]}' of {name} has no words")
    source.definitions[key] = Choice([Tagged("value", value, words_of(said, 0)) for said, value in entries])


class Grammar:
    """A checked grammar, with the model that hears it. Raises GrammarError, which names the file, line and cause.

    It is read from `path`, whose suffix gives the syntax, unless `text` gives its content. `slots` replaces the
    values of named lists with pairs of plain words and the value that they stand for.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        model: Model | str | os.PathLike[str] | None = None,
        text: str | None = None,
        slots: Mapping[str, Sequence[tuple[str, SlotValue]]] | None = None,
    ) -> None:
        file = os.fspath(path)
        try:
            source = read_source(file, text)
            for name, entries in (slots or {}).items():
                _replace_values(source, name, entries)
            self.model = _model_for(source, model)
            self._automaton = Automaton(source, self.model.number_words)
            self.word_graph = source.word_graph if isinstance(source, Bigram) else self._automaton.word_graph()
            self.characters = read_characters(
                self._automaton.word_lines, self.word_graph, source.pronunciations, self.model
            )
            self.pronunciations, self.guesses = pronounce(
                self._automaton.word_lines, source.pronunciations, self.model, file, self.characters
            )
            lengths = {word: sum(map(len, spellings)) for word, spellings in self.pronunciations.items()}
            if sum(lengths[word] for arcs in self.word_graph.arcs for word in arcs) > MOST_PHONES:
                raise DocumentError(f"the grammar is too large: its graph has more than {MOST_PHONES:,} phones")
        except DocumentError as error:
            raise GrammarError(error.located_in(file)) from None
        self.intents = [str(intent.argument) for intent in source.intents]
        self.words = sorted({word for arcs in self.word_graph.arcs for word in arcs})
        self.lists = {key[1:-1] for key in source.definitions}
        self.unused = sorted(source.definitions.keys() - self._automaton.used_definitions)

    def decoder(self, nbest: int = 1) -> Decoder:
        """Sentences that only tone tells apart tie in the search, so with characters it keeps all that it can."""
        with reporting_damage(self.model.folder):
            return Decoder(self.model, self.word_graph, self.pronunciations, MAX_NBEST if self.characters else nbest)

    def meanings(self, words: Sequence[str]) -> list[Meaning]:
        """Several if the words name several values, as two John Smiths do. Among templates, the first wins."""
        return meanings_of(self._automaton.read(words)) if words else []

    def interpret(self, words: Sequence[str]) -> Meaning | None:
        return next(iter(self.meanings(words)), None)

    def parse(self, text: str) -> Meaning | None:
        """The meaning of typed text, or None if the grammar has no such sentence."""
        return self.interpret(self._automaton.spell_numerals(split_words(text)))

    def sample(self, chance: random.Random) -> str:
        """A random sentence."""
        node, words = 0, list[str]()
        while (
            arcs := self.word_graph.arcs[node] or self.word_graph.arcs[self.word_graph.back_offs.get(node, [node])[0]]
        ):
            if (node in self.word_graph.finals and chance.random() < 0.4) or len(words) == LONGEST_SAMPLE:
                break
            word, node = chance.choice(list(arcs.items()))
            words.append(word)
        return join_words(words)
