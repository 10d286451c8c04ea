"""Finds the spoken sentence that typed text stands for. It may have numerals and signs, and filler to skip."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from myna.base.errors import DocumentError
from myna.base.text import split_words
from myna.grammar.automaton import Automaton
from myna.grammar.expressions import Choice, Expression, Joined, Phrase, Sequence, Tagged
from myna.grammar.pronouncing import in_plain_letters
from myna.grammar.readings import spoken_forms
from myna.search.graph import HESITATION, WordGraph

DEEPEST_READING = 5


class _Path(NamedTuple):
    skipped: int = 0
    last_word: str = ""
    before: int = -1  # its number among the kept paths


type _Paths = dict[int, _Path]  # the best one to each node


def _keep_best(paths: _Paths, others: _Paths) -> None:
    for node, path in others.items():
        if node not in paths or path.skipped < paths[node].skipped:
            paths[node] = path


class TextReader:
    def __init__(self, graph: WordGraph, automaton: Automaton, hesitations: Collection[str]) -> None:
        self._graph, self._language, self._hesitations = graph, automaton.language, hesitations
        self._closed_up = automaton.joiner.closed_up
        # For a typed word, the arcs that start with it, and the words that must follow.
        self._arcs: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
        for name in dict.fromkeys(name for arcs in graph.arcs for name in arcs):
            first, *rest = split_words(name) if " " in name else [name]
            for spelling in {first, in_plain_letters(first)}:
                self._arcs[spelling].insert(0 if spelling == name else len(self._arcs[spelling]), (name, rest))

    def _follow(self, paths: _Paths, name: str, kept: list[_Path]) -> _Paths:
        reached: _Paths = {}
        for node, path in paths.items():
            for source in (node, *self._graph.back_offs.get(node, ())[:1]):
                if (target := self._graph.arcs[source].get(name)) is None:
                    continue
                if name.startswith(HESITATION):
                    _keep_best(reached, {target: path._replace(skipped=path.skipped + len(name.split()))})
                else:
                    kept.append(path)
                    _keep_best(reached, {target: _Path(path.skipped, name, len(kept) - 1)})
        return reached

    def _say_word(self, word: str, paths: _Paths, kept: list[_Path], depth: int = 0) -> _Paths:
        reached: _Paths = {}
        for name, rest in self._arcs.get(word, ()):
            _keep_best(reached, {} if rest else self._follow(paths, name, kept))
        for gap in range(1, len(word)) if word in self._closed_up else ():
            if word[:gap] in self._arcs:
                _keep_best(reached, self._say(Phrase(f"{word[:gap]} {word[gap:]}", 0), paths, kept, depth))
        with suppress(DocumentError):  # the language has no number words
            if paths and depth < DEEPEST_READING and (spoken := spoken_forms(word, self._language, 0, is_typed=True)):
                _keep_best(reached, self._say(spoken, paths, kept, depth + 1))
        return reached

    def _say(self, expression: Expression, paths: _Paths, kept: list[_Path], depth: int) -> _Paths:
        match expression:
            case Phrase(text):
                for word in split_words(text):
                    paths = self._say_word(word, paths, kept, depth)
            case Sequence(items) | Joined(items):
                for item in items:
                    paths = paths and self._say(item, paths, kept, depth)
            case Tagged(item=item):
                return self._say(item, paths, kept, depth)
            case Choice(items):
                reached: _Paths = {}
                for item in items:
                    _keep_best(reached, self._say(item, paths, kept, depth))
                return reached
        return paths

    def sentences(self, text: str) -> Iterator[list[str]]:
        """Those that skip the fewest words come first."""
        words, kept = split_words(text), list[_Path]()
        ahead: dict[int, _Paths] = defaultdict(dict, {0: {0: _Path()}})  # by the number of words read
        for at, word in enumerate(words):
            if not (paths := ahead.pop(at, {})):
                continue
            _keep_best(ahead[at + 1], self._say_word(word, paths, kept))
            for name, rest in self._arcs.get(word, ()):
                if rest and words[at + 1 : at + 1 + len(rest)] == rest:
                    _keep_best(ahead[at + 1 + len(rest)], self._follow(paths, name, kept))
            if word in self._hesitations:
                _keep_best(
                    ahead[at + 1], {node: each._replace(skipped=each.skipped + 1) for node, each in paths.items()}
                )
        ends = (path for node, path in ahead[len(words)].items() if node in self._graph.finals)
        for path in sorted(ends, key=lambda path: path.skipped):
            said = []
            while path.before >= 0:
                said.append(path.last_word)
                path = kept[path.before]
            yield said[::-1]
