"""Turns a grammar's expressions into an automaton, which reads sentences for their meaning and yields the word graph.

Each expression is built once for each state that can follow it, so sentences share their ends and none is listed.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from myna.base.errors import DocumentError, suggestion
from myna.base.text import starts_with_number
from myna.grammar.expressions import (
    AnyOrder,
    Choice,
    Expression,
    NumberRange,
    Reference,
    Repeat,
    Sequence,
    Source,
    Tagged,
    Word,
)
from myna.grammar.numbers import spoken_range
from myna.model.number_words import NumberWords
from myna.search.graph import WordGraph

MOST_STATES = 300_000
MOST_WORDS = 60_000  # different ones
MOST_STEPS = 2_000_000  # of work in making the automaton and its word graph
DEEPEST_NESTING = 200
MOST_TRAILS = 16  # kept among the paths that meet in one state
END = 0
FORK = ""  # the entry of a state that adds nothing to a path

_NUMERAL = re.compile(r"0|-?[1-9][0-9]{0,8}|-?[1-9][0-9]{0,2}(,[0-9]{3}){1,2}")

# What a path has passed. An entry is a word, a tag that opens, or None to close one.
Trail = tuple[str | Tagged | None, ...]


def _too_large(line: int | None = None) -> DocumentError:
    return DocumentError("the grammar is too large; use fewer (a;b) parts, or use long lists in fewer places", line)


class Automaton:
    def __init__(self, source: Source, number_words: NumberWords) -> None:
        self._source = source
        self._number_words = number_words
        self._entries: list[str | Tagged | None] = [FORK]  # of each state
        self._following: list[tuple[int, ...]] = [()]
        self._built: dict[tuple[object, int], int] = {}
        self._numbers: dict[Expression, Expression] = {}
        self._open_references: list[str] = []
        self._closures: dict[int, dict[str, list[tuple[int, Trail]]]] = {}
        self.word_lines: dict[str, int] = {}
        self.used_definitions: set[str] = set()
        self._steps = 0
        self._start = self._build(Choice(list(source.intents)), END, 0)
        self._built.clear()
        if len(self.word_lines) > MOST_WORDS:
            raise DocumentError(f"the grammar is too large: it has more than {MOST_WORDS:,} different words")

    def _add(self, entry: str | Tagged | None, *following: int) -> int:
        if len(self._entries) > MOST_STATES:
            raise _too_large()
        self._entries.append(entry)
        self._following.append(following)
        return len(self._entries) - 1

    def _shared(self, entry: str | None, after: int) -> int:
        if (entry, after) not in self._built:
            self._built[entry, after] = self._add(entry, after)
        return self._built[entry, after]

    def _spelt_out(self, numeral: str, line: int) -> Expression | None:
        if not _NUMERAL.fullmatch(numeral) or numeral in self._source.pronunciations:
            return None
        number = int(numeral.replace(",", ""))
        return spoken_range(self._number_words, number, number, line)

    def _build(self, expression: Expression, after: int, depth: int) -> int:
        """The state from which `expression` leads to the state `after`."""
        if depth > DEEPEST_NESTING:
            raise DocumentError("rules and brackets are nested too deeply")
        self._spend(1)
        if isinstance(expression, Word) and not starts_with_number(expression.text):
            self.word_lines.setdefault(expression.text, expression.line)
            return self._shared(expression.text, after)
        if isinstance(expression, Sequence):
            for item in reversed(expression.items):
                after = self._build(item, after, depth + 1)
            return after
        if isinstance(expression, Choice) and len(expression.items) == 1:
            return self._build(expression.items[0], after, depth + 1)
        key = (expression.name if isinstance(expression, Reference) else expression, after)
        if key not in self._built:
            # The state exists before what follows it, so that a rule may end with itself.
            state = self._built[key] = self._add(expression if isinstance(expression, Tagged) else FORK)
            self._following[state] = tuple(self._branches(expression, state, after, depth + 1))
        return self._built[key]

    def _branches(self, expression: Expression, state: int, after: int, depth: int) -> list[int]:
        match expression:
            case Choice(items):
                return [self._build(item, after, depth) for item in items]
            case Tagged(item=item):
                return [self._build(item, self._shared(None, after), depth)]
            case Repeat(item):
                return [self._build(item, self._add(FORK, state, after), depth)]
            case AnyOrder(items):
                return [self._build_any_order(items, after, depth)]
            case Reference():
                return [self._build_reference(expression, after, depth)]
            case NumberRange(lowest, highest, line):
                if expression not in self._numbers:
                    spoken = spoken_range(self._number_words, lowest, highest, line)
                    self._numbers[expression] = Tagged("number", 0, spoken)
                return [self._build(self._numbers[expression], after, depth)]
        assert isinstance(expression, Word)
        if spelt := self._spelt_out(expression.text, expression.line):
            return [self._build(spelt, after, depth)]
        self.word_lines.setdefault(expression.text, expression.line)
        return [self._shared(expression.text, after)]

    def _build_any_order(self, items: list[Expression], after: int, depth: int) -> int:
        """One state for each set of items still to be said."""
        if 2 ** len(items) > MOST_STATES:
            raise _too_large()
        states = [after]
        for unsaid in range(1, 2 ** len(items)):
            rests = ((item, states[unsaid ^ 1 << at]) for at, item in enumerate(items) if unsaid >> at & 1)
            states.append(self._add(FORK, *(self._build(item, rest, depth) for item, rest in rests)))
        return states[-1]

    def _build_reference(self, reference: Reference, after: int, depth: int) -> int:
        name, definitions = reference.name, self._source.definitions
        if name not in definitions:
            raise DocumentError(f"{name} is not defined{suggestion(name, definitions)}", reference.line)
        if name in self._open_references:
            raise DocumentError(f"{name} contains itself, which a rule may do only at its very end", reference.line)
        self.used_definitions.add(name)
        self._open_references.append(name)
        state = self._build(definitions[name], after, depth)
        self._open_references.pop()
        return state

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise _too_large()

    def _next_words(self, starts: Iterable[int], seen: set[int]) -> Iterator[tuple[str, int]]:
        """Each word that can come next, and the state after it. The word '' is the end."""
        waiting = list(starts)
        while waiting:
            if (at := waiting.pop()) in seen:
                continue
            seen.add(at)
            entry = self._entries[at]
            if at == END:
                yield "", END
            elif isinstance(entry, str) and entry != FORK:
                yield entry, self._following[at][0]
            else:
                waiting += reversed(self._following[at])

    def _closure(self, start: int) -> dict[str, list[tuple[int, Trail]]]:
        """For each word that can come next, the states after it and the trails there, in the order of writing."""
        if start in self._closures:
            return self._closures[start]
        reached = self._closures[start] = {}
        seen: dict[int, list[Trail]] = defaultdict(list)
        waiting: list[tuple[int, Trail]] = [(start, ())]
        while waiting:
            at, trail = waiting.pop()
            if trail in seen[at] or len(seen[at]) == MOST_TRAILS:
                continue
            seen[at].append(trail)
            entry = self._entries[at]
            if at == END:
                reached.setdefault("", []).append((END, trail))
            elif isinstance(entry, str) and entry != FORK:
                reached.setdefault(entry, []).append((self._following[at][0], (*trail, entry)))
            else:
                trail = trail if entry == FORK else (*trail, entry)
                waiting += [(following, trail) for following in reversed(self._following[at])]
        return reached

    def _live_states(self) -> set[int]:
        """Those from which a sentence can end."""
        sources = defaultdict(list)
        for at, targets in enumerate(self._following):
            for following in targets:
                sources[following].append(at)
        live, waiting = {END}, [END]
        while waiting:
            found = [at for at in sources.pop(waiting.pop(), ()) if at not in live]
            live.update(found)
            waiting += found
        return live

    def word_graph(self) -> WordGraph:
        """Deterministic and without tags. Node 0 is never final or entered again: silence is not a sentence."""
        live = self._live_states()
        subsets: list[tuple[int, ...]] = [(self._start,)]
        nodes: dict[tuple[int, ...], int] = {}
        graph = WordGraph([], set())
        for subset in subsets:
            targets: dict[str, list[int]] = defaultdict(list)
            seen: set[int] = set()
            for word, following in self._next_words(subset, seen):
                if following in live:
                    targets[word].append(following)
            self._spend(sum(len(self._following[state]) for state in seen))
            if targets.pop("", None) and graph.arcs:
                graph.finals.add(len(graph.arcs))
            graph.arcs.append({})
            for word, states in targets.items():
                target = tuple(sorted(set(states), reverse=True))
                if target not in nodes:
                    nodes[target] = len(subsets)
                    subsets.append(target)
                graph.arcs[-1][word] = nodes[target]
        if not graph.finals:
            raise DocumentError("no sentence can be said in this grammar")
        return graph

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

    def spell_numerals(self, words: Iterable[str]) -> list[str]:
        """Typed text may have digits where speech has words."""
        spelt = []
        for word in words:
            spoken = self._spelt_out(word, 0) if self._number_words.small else None
            spelt += (_first_sentence(spoken) or []) if spoken else [word]
        return spelt


def _first_sentence(expression: Expression) -> list[str] | None:
    match expression:
        case Word(text):
            return [text]
        case Tagged(item=item):
            return _first_sentence(item)
        case Choice(items):
            return next((words for words in map(_first_sentence, items) if words is not None), None)
    assert isinstance(expression, Sequence)
    parts = list(map(_first_sentence, expression.items))
    return None if None in parts else [word for part in parts for word in part or ()]
