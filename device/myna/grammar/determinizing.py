"""Makes the word graph of an automaton: deterministic, without tags, and with nodes that are alike merged."""

from array import array
from dataclasses import dataclass, field

from myna.base.errors import DocumentError
from myna.grammar.expressions import Tagged
from myna.search.graph import WordGraph

MOST_STEPS = 2_000_000
MOST_PHONES = 400_000  # along all the arcs of the word graph
MOST_LETTERS_PER_PHONE = 3
MERGING_PASSES = 2

END = 0
FORK = ""  # the entry of a state that adds nothing to a path


def too_large() -> DocumentError:
    return DocumentError("the grammar is too large; use fewer (a;b) parts, or use long lists in fewer places")


def too_many_phones() -> DocumentError:
    return DocumentError(f"the grammar is too large: its graph has more than {MOST_PHONES:,} phones")


@dataclass(frozen=True)
class SentenceGraph(WordGraph):
    """Node 0 is never final or entered again: silence is not a sentence."""

    between_values: set[int] = field(default_factory=set)  # nodes that are not in the middle of a slot's value


class States:
    """Each has an entry, which is a word, a tag that opens, None to close one, or FORK.

    There may be hundreds of thousands, so they are kept in columns.
    """

    def __init__(self) -> None:
        self.entries: list[str | Tagged | None] = [FORK]
        self.in_value = bytearray(1)
        self.next = array("i", [END])  # after a word or a close
        self.branches: dict[int, tuple[int, ...]] = {END: ()}  # after the others, the last one written first
        self._finished = array("i")  # each comes after those that follow it, except in a loop

    def add(self, entry: str | Tagged | None, in_value: bool, after: int = -1) -> int:
        """Without `after`, it needs its branches."""
        state = len(self.entries)
        self.entries.append(entry)
        self.in_value.append(in_value)
        self.next.append(after)
        if after >= 0:
            self._finished.append(state)
        return state

    def set_branches(self, state: int, branches: list[int]) -> int:
        self.branches[state] = tuple(reversed(branches))
        self._finished.append(state)
        return state

    def landings(self) -> array[int]:
        """For each state the first one from it that is not a close, or -1 if no sentence can end from it."""
        landings = array("i", [END]) + array("i", [-1]) * (len(self.entries) - 1)
        unsettled, count = self._finished, -1
        while count != len(unsettled):
            count = len(unsettled)
            for at in unsettled:
                if at not in self.branches:
                    landing = landings[self.next[at]]
                    landings[at] = at if landing >= 0 and self.entries[at] else landing
                elif max(map(landings.__getitem__, self.branches[at]), default=-1) >= 0:
                    landings[at] = at
            unsettled = array("i", (at for at in unsettled if landings[at] < 0))
        return landings


def _merged(graph: SentenceGraph) -> SentenceGraph:
    """Later nodes come first, so one pass finds nearly all that have the same future."""
    same = list(range(len(graph.arcs)))
    for _ in range(MERGING_PASSES):
        futures: dict[object, int] = {}
        for node in range(len(same) - 1, 0, -1):
            if same[node] == node:
                arcs = graph.arcs[node]
                node_future = node in graph.finals, *arcs, *[same[same[target]] for target in arcs.values()]
                same[node] = futures.setdefault(node_future, node)
    kept = {node: number for number, node in enumerate(node for node, other in enumerate(same) if node == other)}
    numbers = [kept[same[other]] for other in same]
    return SentenceGraph(
        [{word: numbers[target] for word, target in graph.arcs[node].items()} for node in kept],
        {numbers[node] for node in graph.finals},
        between_values={numbers[node] for node in graph.between_values},
    )


def determinize(states: States, start: int) -> SentenceGraph:
    entries, after, branches, landings = states.entries, states.next, states.branches, states.landings()
    subsets: list[tuple[int, ...]] = [(start,)]
    nodes: dict[tuple[int, ...], int] = {}
    graph = SentenceGraph([], set())
    steps = letters = 0
    for node, subset in enumerate(subsets):
        targets: dict[str, list[int]] = {}
        waiting, seen = list(subset), set()
        while waiting:
            if (at := waiting.pop()) in seen:
                continue
            seen.add(at)
            if at in branches:
                steps += len(branches[at])
                waiting += branches[at]
            elif not isinstance(word := entries[at], str):
                waiting.append(after[at])
            elif (landing := landings[after[at]]) >= 0:
                steps += 1
                targets.setdefault(word, []).append(landing)
        if END in seen and node:
            graph.finals.add(node)
        if not all(map(states.in_value.__getitem__, seen)):
            graph.between_values.add(node)
        steps, letters = steps + len(subset), letters + sum(map(len, targets))
        if steps > MOST_STEPS:
            raise too_large()
        if letters > MOST_PHONES * MOST_LETTERS_PER_PHONE:
            raise too_many_phones()
        graph.arcs.append(arcs := {})
        for word, reached in targets.items():
            target = tuple(sorted(set(reached), reverse=True) if len(reached) > 1 else reached)
            if (number := nodes.setdefault(target, len(subsets))) == len(subsets):
                subsets.append(target)
            arcs[word] = number
    if not graph.finals:
        raise DocumentError("no sentence can be said in this grammar")
    return _merged(graph)
