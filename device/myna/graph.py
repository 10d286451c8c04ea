"""Compiles a graph of words into the graph of states that the C search walks.

A phone is two states. The unit of its first half depends on the phone before it and the unit of its second half on the
phone after it, across words too. So each meeting of two phones is a pair of states, and nothing needs both contexts.
A model may put a third state between the halves, which depends on neither.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from myna.native import Int16s, Int32s, lib

SILENCE = 0  # the first phone and the first unit of every model
FIRST_HALF, SECOND_HALF = 0, 1

FINAL: int = lib.MYNA_STATE_FINAL
CLOSED: int = lib.MYNA_STATE_CLOSED
PAUSE: int = lib.MYNA_STATE_PAUSE
OPENING: int = lib.MYNA_STATE_OPENING
WORD_START = 256  # a flag for aligners; the search ignores it
FILLER_UNIT: int = lib.MYNA_UNIT_FILLER

# A word's own label comes halfway through its last phone, the last point at which no other word shares its states.
# One of these follows at each true boundary and says what has ended.
WORD_ENDS, PAUSE_ENDS, FILLER_ENDS = -1, -2, -3

Phones = tuple[int, ...]


@dataclass(frozen=True)
class WordGraph:
    """An acceptor of sentences. Node 0 is the start."""

    arcs: list[dict[str, int]]  # for each node, the node that each word leads to
    finals: set[int]
    costs_q6: dict[tuple[int, str], int] = field(default_factory=dict)  # of a word from a node
    back_offs: dict[int, tuple[int, int]] = field(default_factory=dict)  # another node whose words follow, and the cost

    @staticmethod
    def of_sentence(words: Sequence[str]) -> "WordGraph":
        return WordGraph([*({word: at + 1} for at, word in enumerate(words)), {}], {len(words)})


@dataclass(frozen=True)
class StateGraph:
    states: Int32s  # rows of myna_state: unit, flags, first arc
    arcs: Int32s  # rows of myna_arc: target, label, cost
    words: list[str]  # label n is words[n - 1]


class _Expansion:
    """Holds the graph of phones, in which a node's words share their first phones, and expands it into states."""

    def __init__(self, words: WordGraph, units: Int16s, word_cost_q6: int, filler_cost_q6: int | None) -> None:
        self.words = words
        self.units: list[list[list[int]]] = units.tolist()
        self.word_cost_q6 = word_cost_q6
        self.filler_cost_q6 = filler_cost_q6
        # For each node and phone: the node, label and cost of each way on. Nodes inside words follow the word nodes.
        self.leaving: list[dict[int, list[tuple[int, int, int]]]] = [{} for _ in words.arcs]
        self.states: list[tuple[int, int]] = []
        self.arcs: list[list[tuple[int, int, int]]] = []
        self.first_halves: dict[tuple[int, int, int], int] = {}
        self.middles: dict[tuple[int, int], int] = {}
        self.second_halves: dict[tuple[int, int], list[int]] = {}
        self.unlinked: list[tuple[int, int, int]] = []
        self.silences = [self.add_silence(node) for node in range(len(words.arcs))]

    def add_word(self, node: int, phones: Phones, target: int, label: int, cost_q6: int) -> None:
        for phone in phones[:-1]:
            branches = self.leaving[node].setdefault(phone, [])
            if not branches or branches[0][0] < len(self.words.arcs):
                branches.insert(0, (len(self.leaving), 0, 0))
                self.leaving.append({})
            node = branches[0][0]
        self.leaving[node].setdefault(phones[-1], []).append((target, label, cost_q6))

    def add_state(self, unit: int, flags: int) -> int:
        self.states.append((unit, flags))
        self.arcs.append([])
        return len(self.states) - 1

    def place_flags(self, node: int) -> int:
        if node not in self.words.finals:
            return 0 if node else OPENING
        return FINAL if self.words.arcs[node] or node in self.words.back_offs else FINAL | CLOSED

    def add_silence(self, node: int) -> list[int]:
        """A short pause. Around a sentence, a three-state model adds the silence's other two states, in any order."""
        flags, silence = PAUSE | self.place_flags(node), [units[SILENCE][SILENCE] for units in self.units]
        pause = self.add_state(silence[1], flags)
        sides = [self.add_state(unit, flags) for unit in silence[::2]] if len(silence) == 3 and flags != PAUSE else []
        for side in sides:
            self.arcs[pause].append((side, 0, 0))
            self.arcs[side].append((pause, 0, 0))
        return [pause, *sides]

    def first_half(self, node: int, before: int, phone: int) -> int:
        key = (node, phone, self.units[0][phone][before])
        if key not in self.first_halves:
            state = self.first_halves[key] = self.add_state(key[2], WORD_START if node < len(self.words.arcs) else 0)
            if len(self.units) == 3:
                self.arcs[state].append((self.middle(node, phone), 0, 0))
            else:
                self.unlinked.append((state, node, phone))
        return self.first_halves[key]

    def middle(self, node: int, phone: int) -> int:
        if (node, phone) not in self.middles:
            self.middles[node, phone] = self.add_state(self.units[1][phone][SILENCE], 0)
            self.unlinked.append((self.middles[node, phone], node, phone))
        return self.middles[node, phone]

    def ways_on(self, node: int, before: int) -> Iterator[tuple[int, int, int]]:
        """Each phone that can follow a node, with its first state and the cost of going there."""
        for source, cost_q6 in [(node, 0), self.words.back_offs[node]] if node in self.words.back_offs else [(node, 0)]:
            for phone in self.leaving[source]:
                yield phone, self.first_half(source, before, phone), cost_q6

    def second_halves_into(self, node: int, phone: int) -> list[int]:
        """The states that end a phone at a node: one for each unit that the phones after it call for."""
        if (node, phone) in self.second_halves:
            return self.second_halves[node, phone]
        between_words = node < len(self.words.arcs)
        label, word_cost_q6 = (WORD_ENDS, self.word_cost_q6) if between_words else (0, 0)
        units = self.units[-1][phone]
        arcs_by_unit = defaultdict(list)
        for after, state, cost_q6 in self.ways_on(node, phone):
            arcs_by_unit[units[after]].append((state, label, word_cost_q6 + cost_q6))
        if between_words:
            arcs_by_unit[units[SILENCE]] += [(state, label, 0) for state in self.silences[node][:2]]
        states = self.second_halves[node, phone] = []
        for unit, arcs in arcs_by_unit.items():
            states.append(self.add_state(unit, self.place_flags(node) if unit == units[SILENCE] else 0))
            self.arcs[-1] = arcs
        return states

    def link_gaps(self, node: int) -> None:
        pause = self.silences[node][0]
        starts = [(state, self.word_cost_q6 + cost_q6) for _, state, cost_q6 in self.ways_on(node, SILENCE)]
        for state in self.silences[node][::2]:
            self.arcs[state] += [(start, PAUSE_ENDS, cost_q6) for start, cost_q6 in starts]
        if self.filler_cost_q6 is not None:
            filler = self.add_state(FILLER_UNIT, self.place_flags(node))
            self.arcs[pause].append((filler, PAUSE_ENDS, self.filler_cost_q6))
            self.arcs[filler] += [(pause, FILLER_ENDS, 0), *((at, FILLER_ENDS, cost_q6) for at, cost_q6 in starts)]

    def expand(self) -> tuple[Int32s, Int32s]:
        self.arcs[0].append((0, 0, 0))  # the search starts with an arc, so this one lets it start in silence
        for node in range(len(self.words.arcs)):
            self.link_gaps(node)
        while self.unlinked:
            state, node, phone = self.unlinked.pop()
            self.arcs[state] = [
                (half, label, cost_q6)
                for target, label, cost_q6 in self.leaving[node][phone]
                for half in self.second_halves_into(target, phone)
            ]
        first_arcs = np.cumsum([0, *map(len, self.arcs[:-1])])
        states = np.column_stack([np.array(self.states), first_arcs]).astype(np.int32)
        return states, np.array([arc for arcs in self.arcs for arc in arcs], np.int32)


def compile_graph(
    words: WordGraph,
    pronunciations: Mapping[str, Sequence[Phones]],
    units: Int16s,
    word_cost_q6: int = 0,
    filler_cost_q6: int | None = None,
) -> StateGraph:
    """Silence may fall between any two words, and so may other sounds when `filler_cost_q6` prices their start.

    `units[state, phone, neighbour]` is the acoustic unit of each of a phone's two or three states.
    """
    expansion = _Expansion(words, units, word_cost_q6, filler_cost_q6)
    labels: dict[str, int] = {}
    for node, arcs in enumerate(words.arcs):
        for word, target in arcs.items():
            label = labels.setdefault(word, len(labels) + 1)
            for phones in pronunciations[word]:
                expansion.add_word(node, phones, target, label, words.costs_q6.get((node, word), 0))
    return StateGraph(*expansion.expand(), list(labels))


def compile_phone_loop(units: Int16s, phone_cost_q6: int) -> StateGraph:
    """Any sequence of phones: what a grammar has to race."""
    phones = {str(phone): [(phone,)] for phone in range(SILENCE + 1, units.shape[1])}
    loop = compile_graph(WordGraph([dict.fromkeys(phones, 0)], {0}), phones, units, phone_cost_q6)
    loop.arcs[:, 1] = 0  # nobody reads its path, so it keeps no history
    return loop
