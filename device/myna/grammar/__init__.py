"""Grammars: what can be said, and what it means."""

import gc
import os
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from myna.base.documents import read_text
from myna.base.errors import DocumentError, GrammarError, ModelError, suggestion
from myna.base.text import join_words
from myna.grammar.automaton import Automaton
from myna.grammar.bigram_source import Bigram, parse_bigram
from myna.grammar.determinizing import MOST_PHONES, SentenceGraph, too_many_phones
from myna.grammar.expressions import Source
from myna.grammar.filler import Filler
from myna.grammar.meaning import Meaning, distinct, meanings_of
from myna.grammar.pronouncing import Pronouncer
from myna.grammar.source_text import Neighbours, check_length
from myna.grammar.yaml_source import parse_yaml_grammar
from myna.model.acoustic_model import Model
from myna.model.loading import language_code, load_model
from myna.search.graph import WordGraph

if TYPE_CHECKING:
    from myna.grammar.lists import Entries
    from myna.grammar.typed_text import TextReader

__all__ = ["Grammar", "Meaning", "read_source"]

LONGEST_SAMPLE = 1000  # words
MOST_DRAWS = 200  # of a sentence, to find one with a meaning


@cache
def _shipped_model(language: str) -> Model:
    """Grammars of one language share it."""
    return load_model(language, shipped_only=True)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Compiling makes many small objects and little garbage. Looking for it would add a third to the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_source(file: str, text: str | None = None) -> Source:
    path, text = Path(file), read_text(Path(file)) if text is None else text
    if path.suffix.lower() == ".arpa":
        return parse_bigram(text)
    check_length(text)
    if path.suffix.lower() in (".gram", ".jsgf"):
        from myna.grammar.jsgf_source import parse_jsgf_grammar

        return parse_jsgf_grammar(text, Neighbours(path))
    return parse_yaml_grammar(text, Neighbours(path))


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


def _replace_values(source: Source, name: str, entries: Entries) -> None:
    """In JSGF the list is a rule."""
    from myna.grammar.lists import list_of

    key = next((each for each in (f"{{{name}}}", f"<{name}>") if each in source.definitions), None)
    if key is None:
        raise DocumentError(f"there is no list '{name}'{suggestion(name, (each[1:-1] for each in source.definitions))}")
    source.definitions[key] = list_of(entries, source, 0)


class Grammar:
    """A checked grammar, with the model that hears it. Raises GrammarError, which names the file, line and cause.

    It is read from `path`, whose suffix gives the syntax, unless `text` gives its content. `slots` replaces named
    lists, with pairs of plain words and a value or with `myna.grammar.lists.Entry`. Without `skipping` it takes no
    filler. `warnings` names what was left out, such as an entry of a list that cannot be pronounced.
    """

    @_collector_paused()
    def __init__(
        self,
        path: str | os.PathLike[str],
        model: Model | str | os.PathLike[str] | None = None,
        text: str | None = None,
        slots: Mapping[str, Entries] | None = None,
        skipping: bool = True,
    ) -> None:
        file = os.fspath(path)
        try:
            self.source = source = read_source(file, text)
            for name, entries in (slots or {}).items():
                _replace_values(source, name, entries)
            self.model = _model_for(source, model)
            source.language = source.language if source.language_line else self.model.language
            self.automaton = Automaton(source, self.model.number_words)
            self._filler = Filler(source, self.automaton) if skipping and not isinstance(source, Bigram) else None
            self.sentence_graph = source.word_graph if isinstance(source, Bigram) else self.automaton.word_graph()
            found = self._pronounce(file)
        except DocumentError as error:
            raise GrammarError(error.located_in(file)) from None
        self.characters, self.pronunciations, self.guesses = found.characters, found.phones, found.guesses
        self.word_graph = self.sentence_graph  # with filler too, for the search
        if self._filler and isinstance(self.sentence_graph, SentenceGraph):
            self.word_graph, self.pronunciations = self._filler.add_to(self.sentence_graph, self.pronunciations)
        self.intents = [str(intent.argument) for intent in source.intents]
        self.words = sorted({word for arcs in self.sentence_graph.arcs for word in arcs})
        self.lists = {key[1:-1] for key in source.definitions}
        self.unused = sorted(source.definitions.keys() - self.automaton.used_definitions - source.imported)
        self.warnings = source.warnings

    def _pronounce(self, file: str) -> Pronouncer:
        vocabulary = self.automaton.vocabulary
        filler_words = self._filler.words - vocabulary.lines.keys() if self._filler else set()
        vocabulary.lines |= dict.fromkeys(sorted(filler_words), 0)
        found = Pronouncer(vocabulary, self.source, self.automaton.language, self.model, self.sentence_graph)
        found.guesses = [guess for guess in found.guesses if guess.word not in filler_words]
        if unsayable := [word for word in found.unsayable if word not in filler_words]:
            if not vocabulary.outside_values.isdisjoint(unsayable) or not self.automaton.leave_out(set(unsayable)):
                cure = "write it out in words, or give its phones under pronunciations"
                faults = (
                    DocumentError(f"cannot pronounce '{word}'; {cure}", vocabulary.lines[word]) for word in unsayable
                )
                raise GrammarError("\n".join(fault.located_in(file) for fault in faults))
            self.source.warnings += [
                f"cannot pronounce '{word}', so entries with it are left out" for word in unsayable
            ]
            self.sentence_graph = self.automaton.word_graph()
        lengths = {word: sum(map(len, spellings)) for word, spellings in found.phones.items()}
        if sum(lengths[word] for arcs in self.sentence_graph.arcs for word in arcs) > MOST_PHONES:
            raise too_many_phones()
        return found

    def meanings(self, words: Sequence[str]) -> list[Meaning]:
        """Several if the words name several values, as two John Smiths do. Among templates, the first wins.

        A sentence of the graph may have none, as 30 February has. It may lack its opening request, if filler took the
        place of that.
        """
        if not words:
            return []
        requests = self._filler.stand_ins if self._filler else []
        return meanings_of(self.automaton.read(words)) or distinct(
            meaning for each in requests for meaning in meanings_of(self.automaton.read([*each, *words]), len(each))
        )

    def interpret(self, words: Sequence[str]) -> Meaning | None:
        return next(iter(self.meanings(words)), None)

    @cached_property
    def _text_reader(self) -> TextReader:
        from myna.grammar.typed_text import TextReader

        any_order = WordGraph([dict.fromkeys(self.words, 1)] * 2, {1})
        graph = any_order if self.word_graph.is_bigram else self.word_graph
        return TextReader(graph, self.automaton, self._filler.hesitations if self._filler else ())

    def parse_all(self, text: str) -> list[Meaning]:
        """The meanings of typed text. More than one makes it ambiguous."""
        return next(filter(None, map(self.meanings, self._text_reader.sentences(text))), [])

    def parse(self, text: str) -> Meaning | None:
        """The first meaning of typed text, or None if the grammar has no such sentence."""
        return next(iter(self.parse_all(text)), None)

    def _draw(self, chance: random.Random) -> list[str]:
        graph, node, words = self.sentence_graph, 0, list[str]()
        while arcs := graph.arcs[node] or graph.arcs[graph.back_offs.get(node, [node])[0]]:
            if (node in graph.finals and chance.random() < 0.4) or len(words) == LONGEST_SAMPLE:
                break
            word, node = chance.choice(list(arcs.items()))
            words.append(word)
        return words

    def sample(self, chance: random.Random) -> str:
        """A random sentence."""
        for _ in range(MOST_DRAWS):
            if len(words := self._draw(chance)) == LONGEST_SAMPLE or self.meanings(words):
                break
        return join_words(words)
