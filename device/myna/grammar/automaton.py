"""Turns a grammar's expressions into an automaton, which reads sentences for their meaning and yields the word graph.

Each expression is built once for each state that can follow it, so sentences share their ends and none is listed.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from myna.base.errors import DocumentError, suggestion
from myna.base.text import split_words
from myna.grammar.determinizing import END, FORK, SentenceGraph, States, determinize, too_large
from myna.grammar.expressions import (
    AnyOrder,
    Choice,
    Expression,
    Joined,
    NumberRange,
    Phrase,
    Reference,
    Repeat,
    Sequence,
    Source,
    Tagged,
    Typed,
    Word,
)
from myna.grammar.joining import Joiner
from myna.grammar.language import Language
from myna.grammar.numbers import spoken_range
from myna.grammar.pronouncing import Vocabulary
from myna.grammar.readings import spoken_forms
from myna.model.number_words import NumberWords

MOST_STATES = 300_000
MOST_WORDS = 60_000  # different ones
MOST_STEPS = 1_000_000  # of work in making the automaton
DEEPEST_NESTING = 200
MOST_TRAILS = 16  # kept among the paths that meet in one state

_CAPITALS = re.compile(r"(?<![A-Za-z])[A-Z]{1,6}s?(?![A-Za-z])")

# What a path has passed. An entry is a word, a tag that opens, or None to close one.
type Trail = tuple[str | Tagged | None, ...]


def _key(entry: object, after: int) -> int:
    """Half the size of a pair. The entry must outlive the building."""
    return id(entry) << 20 | after


class Automaton:
    """`number_words` are the model's. The grammar's own language data may replace them."""

    def __init__(self, source: Source, number_words: NumberWords) -> None:
        self._source = source
        self.language = Language(source.language, number_words, source.language_data)
        self.vocabulary = Vocabulary()
        self.used_definitions: set[str] = set()
        self._states = States()
        self._built: dict[int, int] = {}  # the state of each word or expression, before each other state
        self._expansions: dict[object, Expression | None] = {}
        self.joiner = Joiner(self.look_up)
        self._open_definitions: list[Expression] = []
        self._in_value = False
        self._steps = 0
        self._start = self._build(Choice(list(source.intents)), END, 0)
        self._built.clear()
        self._expansions.clear()
        self._closures: dict[int, dict[str, list[tuple[int, Trail]]]] = {}

    def look_up(self, reference: Reference) -> Expression:
        name, definitions = reference.name, self._source.definitions if reference.scope is None else reference.scope
        if name not in definitions:
            raise DocumentError(f"{name} is not defined{suggestion(name, definitions)}", reference.line)
        if reference.scope is None:
            self.used_definitions.add(name)
        return definitions[name]

    def _add(self, entry: str | Tagged | None, after: int = -1) -> int:
        if len(self._states.entries) > MOST_STATES:
            raise too_large()
        return self._states.add(entry, self._in_value, after)

    def _fork(self, branches: list[int]) -> int:
        return self._states.set_branches(self._add(FORK), branches)

    def _shared(self, entry: str | None, after: int) -> int:
        if (state := self._built.get(key := _key(entry, after))) is None:
            state = self._built[key] = self._add(entry, after)
        return state

    def _build_word(self, word: str, line: int, after: int) -> int:
        word = sys.intern(word)
        self.vocabulary.add(word, line, self._in_value)
        if len(self.vocabulary.lines) > MOST_WORDS:
            raise DocumentError(f"the grammar is too large: it has more than {MOST_WORDS:,} different words")
        return self._shared(word, after)

    def _build_phrase(self, phrase: Phrase, after: int, depth: int) -> int:
        if not phrase.text.islower() and not (phrase.text.istitle() and len(phrase.text) > 1):
            self.vocabulary.capitals.update(map(str.lower, _CAPITALS.findall(phrase.text)))
        for word in reversed(split_words(phrase.text)):
            self._steps += 1
            if not word.isalpha() and word not in self._source.pronunciations:
                if word not in self._expansions:
                    self._expansions[word] = spoken_forms(word, self.language, phrase.line)
                if spoken := self._expansions[word]:
                    after = self._build(spoken, after, depth + 1)
                    continue
            after = self._build_word(word, phrase.line, after)
        return after

    def _build(self, expression: Expression, after: int, depth: int) -> int:
        """The state from which `expression` leads to the state `after`."""
        if depth > DEEPEST_NESTING:
            raise DocumentError("rules and brackets are nested too deeply")
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise too_large()
        if isinstance(expression, Phrase):
            return self._build_phrase(expression, after, depth)
        if isinstance(expression, Word):
            return self._build_word(expression.text, expression.line, after)
        if isinstance(expression, Sequence):
            for item in reversed(expression.items):
                after = self._build(item, after, depth + 1)
            return after
        if isinstance(expression, Choice) and len(expression.items) == 1:
            return self._build(expression.items[0], after, depth + 1)
        key = ~_key(self.look_up(expression), after) if isinstance(expression, Reference) else _key(expression, after)
        if (state := self._built.get(key)) is None:
            # The state exists before what follows it, so that a rule may end with itself.
            state = self._built[key] = self._add(expression if isinstance(expression, Tagged) else FORK)
            self._states.set_branches(state, self._branches(expression, state, after, depth + 1))
        return state

    def _branches(self, expression: Expression, state: int, after: int, depth: int) -> list[int]:
        match expression:
            case Choice(items):
                return [self._build(item, after, depth) for item in items]
            case Tagged():
                return [self._build_tagged(expression, after, depth)]
            case Repeat(item):
                return [self._build(item, self._fork([state, after]), depth)]
            case AnyOrder(items):
                return [self._build_any_order(items, after, depth)]
            case Reference():
                return [self._build_reference(expression, after, depth)]
        if not (expansion := self._expansions.get(expression)):
            expansion = self._expansions[expression] = self._expand(expression)
        return [self._build(expansion, after, depth)]

    def _expand(self, expression: Expression) -> Expression:
        match expression:
            case Joined():
                return self.joiner.written_out(expression)
            case NumberRange(lowest, highest, line, step):
                return Tagged("number", 0, spoken_range(self.language.numbers, lowest, highest, line, step))
        assert isinstance(expression, Typed)
        from myna.grammar.slot_types import expression_of

        return expression_of(expression, self.language)

    def _build_tagged(self, tagged: Tagged, after: int, depth: int) -> int:
        was_in_value = self._in_value
        self._in_value = tagged.kind == "slot" or (was_in_value and tagged.kind != "group")
        state = self._build(tagged.item, self._shared(None, after), depth)
        self._in_value = was_in_value
        return state

    def _build_any_order(self, items: list[Expression], after: int, depth: int) -> int:
        """One state for each set of items still to be said."""
        if len(items) * 2 ** len(items) > MOST_STATES:
            raise too_large()
        states = [after]
        for unsaid in range(1, 2 ** len(items)):
            rests = ((item, states[unsaid ^ 1 << at]) for at, item in enumerate(items) if unsaid >> at & 1)
            states.append(self._fork([self._build(item, rest, depth) for item, rest in rests]))
        return states[-1]

    def _build_reference(self, reference: Reference, after: int, depth: int) -> int:
        definition = self.look_up(reference)
        if definition in self._open_definitions:
            cause = f"{reference.name} contains itself, which a rule may do only at its very end"
            raise DocumentError(cause, reference.line)
        self._open_definitions.append(definition)
        state = self._build(definition, after, depth)
        self._open_definitions.pop()
        return state

    def leave_out(self, words: Collection[str]) -> bool:
        """Removes the values that have any of these words. False if that leaves a slot with none."""
        states, before = self._states, self._states.landings()
        for at, entry in enumerate(states.entries):
            if isinstance(entry, str) and entry in words:
                states.entries[at], states.branches[at] = FORK, ()
        lost = (
            entry for entry, *ends in zip(states.entries, before, states.landings(), strict=True) if ends[0] > ends[1]
        )
        return not any(isinstance(entry, Tagged) and entry.kind == "slot" for entry in lost)

    def word_graph(self) -> SentenceGraph:
        return determinize(self._states, self._start)

    def _closure(self, start: int) -> dict[str, list[tuple[int, Trail]]]:
        """For each word that can come next, the states after it and the trails there, in the order of writing."""
        if start in self._closures:
            return self._closures[start]
        reached: dict[str, list[tuple[int, Trail]]] = {}
        seen: dict[int, list[Trail]] = defaultdict(list)
        waiting: list[tuple[int, Trail]] = [(start, ())]
        while waiting:
            at, trail = waiting.pop()
            if trail in seen[at] or len(seen[at]) == MOST_TRAILS:
                continue
            seen[at].append(trail)
            entry = self._states.entries[at]
            if at == END:
                reached.setdefault("", []).append((END, trail))
            elif isinstance(entry, str) and entry != FORK:
                reached.setdefault(entry, []).append((self._states.next[at], (*trail, entry)))
            else:
                trail = trail if entry == FORK else (*trail, entry)
                waiting += [(following, trail) for following in self._states.branches.get(at, [self._states.next[at]])]
        self._closures[start] = reached  # only now, since the daemon's other threads read sentences too
        return reached

    def read(self, words: Iterable[str]) -> Iterator[Trail]:
        """The sentence's paths that differ in their tags, in the order of writing."""
        steps: dict[tuple[int, Trail], int] = {}  # numbers each path so far, by the one before it and its last trail
        threads = [(self._start, -1)]
        for word in [*words, ""]:
            advanced: dict[tuple[int, int], None] = {}
            arrivals = Counter[int]()
            for state, path in threads:
                for following, trail in self._closure(state).get(word, ()):
                    thread = following, steps.setdefault((path, trail), len(steps))
                    if thread not in advanced and arrivals[following] < MOST_TRAILS:
                        advanced[thread] = None
                        arrivals[following] += 1
            threads = list(advanced)
        links = list(steps)
        for _, path in threads:
            trails = []
            while path >= 0:
                path, trail = links[path]
                trails.append(trail)
            yield tuple(chain.from_iterable(reversed(trails)))
