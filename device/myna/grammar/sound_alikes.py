"""Finds sentences of a grammar that mean different things, but sound the same or differ in one phone."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, islice, product

from myna.base.errors import DocumentError
from myna.base.text import join_words, split_words
from myna.grammar import Grammar
from myna.grammar.joining import Joiner
from myna.search.graph import Phones

LONGEST_STRETCH = 4  # words in which two sentences may differ
MOST_STRETCHES = 30_000  # from one node
MOST_IN_ALL = 150_000
MOST_WAYS = 4  # to pronounce a stretch
MOST_ALIKE = 8  # of those that one stretch is compared with
MOST_FOUND = 200
END = -1

type Words = tuple[str, ...]


@dataclass(frozen=True)
class SoundAlike:
    texts: tuple[str, str]
    meanings: tuple[str, str]
    same: bool  # and not only nearly so

    def __str__(self) -> str:
        how = "the same" if self.same else "nearly the same"
        return f"'{self.texts[0]}' and '{self.texts[1]}' sound {how}: {self.meanings[0]} or {self.meanings[1]}"


def _listed_twice(grammar: Grammar) -> Iterator[SoundAlike]:
    for name, definition in grammar.source.definitions.items():
        values: dict[str, object] = {}
        with suppress(DocumentError):  # too many forms to write out, or a mistake in a list that is not used
            for form in Joiner(grammar.automaton.look_up).forms(definition, 0) if name[0] == "{" else ():
                if len(form) == 1 and (text := join_words(split_words(form[0].text))):
                    value = next((tag.argument for tag in form[0].tags if tag.kind == "value"), text)
                    if values.setdefault(text, value) != value:
                        yield SoundAlike(
                            (text, text), (f"{name[1:-1]}={values[text]!r}", f"{name[1:-1]}={value!r}"), True
                        )


class _Finder:
    """Compares stretches of words that leave one node and meet again, or both end a sentence."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._graph = grammar, grammar.sentence_graph
        self.beginnings: dict[int, Words] = {0: ()}  # the shortest words that lead to each node
        sources = defaultdict(list)
        for node in (waiting := [0]):
            for word, target in self._graph.arcs[node].items():
                sources[target].append((node, word))
                if target not in self.beginnings:
                    self.beginnings[target] = (*self.beginnings[node], word)
                    waiting.append(target)
        self._endings: dict[int, Words] = dict.fromkeys([END, *self._graph.finals], ())
        for node in (waiting := sorted(self._graph.finals)):
            for source, word in sources[node]:
                if source not in self._endings:
                    self._endings[source] = (word, *self._endings[node])
                    waiting.append(source)
        self._compared: set[frozenset[Words]] = set()
        self._stretches_left = MOST_IN_ALL

    def _stretches(self, node: int) -> list[tuple[Words, int]]:
        found: list[tuple[Words, int]] = [((), node)]
        for words, at in found:
            if len(found) > min(MOST_STRETCHES, self._stretches_left) or len(words) == LONGEST_STRETCH:
                break
            if len(words) < 2 or len(self._graph.arcs[at]) < 4:  # a wide choice after two words is another slot
                found += [((*words, word), target) for word, target in self._graph.arcs[at].items()]
        self._stretches_left -= len(found)
        return found[1:]

    def _sounds(self, words: Words) -> set[Phones]:
        return {
            sum(way, ()) for way in islice(product(*(self._grammar.pronunciations[each] for each in words)), MOST_WAYS)
        }

    def _stay_apart(self, node: int, one: Words, other: Words) -> bool:
        """Otherwise a shorter pair shows the same difference."""
        if one[0] == other[0] or one[-1] == other[-1]:
            return False
        first, second = (
            set(accumulate(words[:-1], lambda at, word: self._graph.arcs[at][word], initial=node))
            for words in (one, other)
        )
        return first & second == {node}

    def _candidates(self, node: int) -> Iterator[tuple[Words, Words, int]]:
        alike: dict[object, list[Words]] = defaultdict(list)
        for words, target in self._stretches(node):
            end = END if target in self._graph.finals else target
            for phones in self._sounds(words):
                # The same key comes from changing a phone, and from adding one.
                gaps = [(phones[:at], phones[at + cut :]) for cut in (0, 1) for at in range(len(phones) + 1 - cut)]
                for key in map(hash, product([end], gaps)):
                    others = alike[key]
                    yield from ((other, words, end) for other in others if self._stay_apart(node, other, words))
                    others += [words][: MOST_ALIKE - len(others)]

    def _tones(self, words: Words) -> object:
        characters = self._grammar.characters
        return characters and [tones for _, tones in characters.read(words, [False] * len(words))]

    def at(self, node: int) -> Iterator[SoundAlike]:
        built_in = self._grammar.automaton.vocabulary.built_in  # which the author can do nothing about
        for one, other, end in self._candidates(node):
            if (pair := frozenset([one, other])) in self._compared or built_in >= set(one) ^ set(other):
                continue
            self._compared.add(pair)
            sentences = [(*self.beginnings[node], *words, *self._endings[end]) for words in (one, other)]
            first, second = map(self._grammar.interpret, sentences)
            if first and second and first != second:
                same = bool(self._sounds(one) & self._sounds(other)) and self._tones(one) == self._tones(other)
                yield SoundAlike((join_words(one), join_words(other)), (str(first), str(second)), same)


def find_sound_alikes(grammar: Grammar) -> list[SoundAlike]:
    """Those that sound the same come first. A very large grammar is searched only in part."""
    if grammar.word_graph.is_bigram:
        return []
    finder = _Finder(grammar)
    choices = (node for node in finder.beginnings if len(grammar.sentence_graph.arcs[node]) > 1)
    found = [*_listed_twice(grammar), *(each for node in choices for each in finder.at(node))]
    return sorted(found, key=lambda each: not each.same)[:MOST_FOUND]
