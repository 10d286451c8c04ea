"""The C Viterbi search, and the sum over all paths, of a compiled graph."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from myna.base.arrays import Int16s, Int32s
from myna.base.native import ffi, int16_pointer, lib, owned
from myna.search.graph import FINAL, StateGraph

Q6 = 64  # scores and costs are natural logarithms times this
MAX_FRAMES: int = lib.MYNA_MAX_SEARCH_FRAMES
MAX_NBEST: int = lib.MYNA_MAX_NBEST


@dataclass(frozen=True)
class SearchConfig:
    """See myna_search_config in csrc/myna.h."""

    beam_q6: int
    max_active: int
    max_frames: int
    nbest: int = 1
    nbest_beam_q6: int = 0
    filler_cost_q6: int = 0


def _rows(name: str, array: Int32s) -> Any:
    return ffi.from_buffer(f"{name}[]", np.ascontiguousarray(array, np.int32))


class Search:
    def __init__(self, graph: StateGraph, unit_count: int, config: SearchConfig) -> None:
        states, arcs = _rows("myna_state", graph.states), _rows("myna_arc", graph.arcs)
        described = ffi.new("myna_graph *", [states, arcs, len(states), len(arcs), unit_count])
        handle = lib.myna_search_create(described, ffi.new("myna_search_config *", asdict(config)))
        self.handle = owned(handle, lib.myna_search_destroy, "search graph or configuration")
        self.unit_count, self._state_count = unit_count, len(states)
        self._spans = np.empty((config.max_frames + 1, 3), np.int32)
        self._spans_pointer = _rows("myna_span", self._spans)

    def reset(self) -> None:
        lib.myna_search_reset(self.handle)

    def push(self, scores_q6: Int16s) -> int:
        """Returns the number of frames taken, which falls short only at `max_frames`."""
        return int(lib.myna_search_push(self.handle, int16_pointer(scores_q6, self.unit_count), len(scores_q6)))

    def trace(self, flags: int = FINAL, rank: int = 0) -> Int32s:
        """Rows of label, end frame and score so far along a path that ends in a state with `flags`; none without one.

        The last row has label 0 and the whole path's score.
        """
        return self._spans[: lib.myna_search_trace(self.handle, flags, rank, self._spans_pointer)].copy()

    def sum_paths(self, scores_q6: Int16s, backward: bool = True) -> tuple[float, Int32s]:
        """The Forward score, and with `backward` the log chance in Q8 of each state in each frame."""
        trellis = owned(lib.myna_trellis_create(self.handle), lib.myna_trellis_destroy, "graph: it has a filler")
        cells_q8 = np.empty((len(scores_q6), self._state_count), np.int32)
        arguments = trellis, int16_pointer(scores_q6, self.unit_count), len(scores_q6), _rows("int32_t", cells_q8)
        if (total_q6 := lib.myna_trellis_forward(*arguments)) == lib.MYNA_NO_PATH:
            return -np.inf, cells_q8[:0]
        if backward:
            lib.myna_trellis_backward(*arguments)
        return total_q6 / Q6, cells_q8
