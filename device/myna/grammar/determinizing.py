"""Makes the word graph of an automaton: deterministic, without tags, and with nodes that are alike merged."""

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
    """Each has an entry, which is a word, a tag that opens, None to close one, or FORK."""

    def __init__(self) -> None:
        self.entries: list[str | Tagged | None] = [FORK]
        self.following: list[tuple[int, ...]] = [()]
        self.in_value = bytearray(1)

    def add(self, entry: str | Tagged | None, following: tuple[int, ...], in_value: bool) -> int:
        self.entries.append(entry)
        self.following.append(following)
        self.in_value.append(in_value)
        return len(self.entries) - 1

    def live(self) -> set[int]:
        """Those from which a sentence can end."""
        sources: list[list[int]] = [[] for _ in self.entries]
        for at, targets in enumerate(self.following):
            for following in targets:
                sources[following].append(at)
        live, waiting = {END}, [END]
        while waiting:
            found = [at for at in sources[waiting.pop()] if at not in live]
            live.update(found)
            waiting += found
        return live


def _landings(states: States) -> list[int]:
    """For each state the first one from it that matters to the graph, or -1 if no sentence can end from it."""
    live, landings = states.live(), []
    for at, entry in enumerate(states.entries):
        # What follows the close of a tag is older than it, so its landing is known.
        landings.append(-1 if at not in live else landings[states.following[at][0]] if entry is None else at)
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
    entries, following, landings = states.entries, states.following, _landings(states)
    subsets: list[tuple[int, ...]] = [(start,)]
    nodes: dict[tuple[int, ...], int] = {}
    graph = SentenceGraph([], set())
    steps = letters = 0
    for node, subset in enumerate(subsets):
        targets: dict[str, list[int]] = {}
        waiting, seen = list(subset), set()
        while waiting:
            if (at := waiting.pop()) not in seen:
                seen.add(at)
                if (word := entries[at]) and isinstance(word, str):
                    if (landing := landings[following[at][0]]) >= 0:
                        targets.setdefault(word, []).append(landing)
                else:
                    steps += len(following[at])
                    waiting += following[at][::-1]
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
