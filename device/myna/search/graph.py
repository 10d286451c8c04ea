"""Compiles a graph of words into the graph of states that the C search walks, through csrc/expansion.c."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from myna.base.arrays import Int16s, Int32s
from myna.base.errors import GrammarError
from myna.base.native import ffi, int16_pointer, lib

SILENCE = 0  # the first phone and the first unit of every model
FIRST_HALF, SECOND_HALF = 0, 1

FINAL: int = lib.MYNA_STATE_FINAL
CLOSED: int = lib.MYNA_STATE_CLOSED
PAUSE: int = lib.MYNA_STATE_PAUSE
OPENING: int = lib.MYNA_STATE_OPENING
WORD_START: int = lib.MYNA_STATE_WORD_START
FILLER_UNIT: int = lib.MYNA_UNIT_FILLER
WORD_ENDS: int = lib.MYNA_WORD_ENDS
PAUSE_ENDS: int = lib.MYNA_PAUSE_ENDS
LAST_GAP: int = lib.MYNA_FILLER_ENDS  # the lowest label of a gap

HESITATION = " "  # starts a word that is heard but is no part of the sentence

Phones = tuple[int, ...]


@dataclass(frozen=True)
class WordGraph:
    """An acceptor of sentences. Node 0 is the start."""

    arcs: list[dict[str, int]]  # for each node, the node that each word leads to
    finals: set[int]
    costs_q6: dict[tuple[int, str], int] = field(default_factory=dict)  # of a word from a node
    back_offs: dict[int, tuple[int, int]] = field(default_factory=dict)  # another node whose words follow, and the cost
    is_bigram: bool = False  # its sentences are likely or unlikely, and have no meaning

    @staticmethod
    def of_sentence(words: Sequence[str]) -> WordGraph:
        return WordGraph([*({word: at + 1} for at, word in enumerate(words)), {}], {len(words)})


@dataclass(frozen=True, eq=False, repr=False)
class StateGraph:
    states: Int32s  # rows of myna_state: unit, flags, first arc
    arcs: Int32s  # rows of myna_arc: target, label, cost
    words: list[str]  # label n is words[n - 1]; a hesitation's is LAST_GAP - n, which makes no two sentences differ


def _place_flags(words: WordGraph, node: int) -> int:
    if node not in words.finals:
        return 0 if node else OPENING
    goes_on = node in words.back_offs or not all(word.startswith(HESITATION) for word in words.arcs[node])
    return FINAL if goes_on else FINAL | CLOSED


def _copied_rows(rows: Any, count: int) -> Int32s:
    return np.frombuffer(ffi.buffer(rows[0:count]), np.int32).reshape(count, -1).copy()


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
    labels: dict[str, int] = {}
    nodes, arcs, phones = array("i"), array("i"), array("i")
    for node, leaving in enumerate(words.arcs):
        nodes.extend((_place_flags(words, node), *words.back_offs.get(node, (lib.MYNA_NO_BACK_OFF, 0))))
        for word, target in leaving.items():
            number = labels.setdefault(word, len(labels) + 1)
            label = LAST_GAP - number if word.startswith(HESITATION) else number
            cost_q6 = words.costs_q6.get((node, word), 0)
            for spelling in pronunciations[word]:
                arcs.extend((node, target, label, cost_q6, len(spelling)))
                phones.extend(spelling)
    tables = list(
        map(ffi.from_buffer, ("myna_word_node[]", "myna_word_arc[]", "int32_t[]"), (nodes, arcs, phones), strict=False)
    )
    unit_table = int16_pointer(units.reshape(-1, units.shape[2]), units.shape[1])
    costs_q6 = word_cost_q6, lib.MYNA_NO_FILLER if filler_cost_q6 is None else filler_cost_q6
    graph = lib.myna_graph_create(
        ffi.new("myna_word_graph *", [*tables, *map(len, tables)]),
        ffi.new("myna_expansion_config *", [unit_table, *units.shape[:2], *costs_q6]),
    )
    if graph == ffi.NULL:
        limits = f"{lib.MYNA_MAX_STATES:,} states and {lib.MYNA_MAX_ARCS:,} arcs"
        raise GrammarError(f"the grammar is too large: its search graph is past the limit of {limits}")
    with ffi.gc(graph, lib.myna_graph_destroy):
        states = _copied_rows(graph.states, graph.state_count)
        return StateGraph(states, _copied_rows(graph.arcs, graph.arc_count), list(labels))


def compile_phone_loop(units: Int16s, phone_cost_q6: int) -> StateGraph:
    """Any sequence of phones: what a grammar has to race."""
    phones = {str(phone): [(phone,)] for phone in range(SILENCE + 1, units.shape[1])}
    loop = compile_graph(WordGraph([dict.fromkeys(phones, 0)], {0}), phones, units, phone_cost_q6)
    loop.arcs[:, 1] = 0  # nobody reads its path, so it keeps no history
    return loop
