"""Passes arrays and handles to the C core."""

from typing import Any

import numpy as np

from myna._core import ffi, lib
from myna.base.arrays import Int16s

__all__ = ["ffi", "int16_pointer", "lib", "owned"]

_INT16_ARRAY = ffi.typeof("int16_t[]")


def int16_pointer(array: Int16s, row_length: int | None = None) -> Any:
    """The C core trusts lengths, so the type and the shape are checked here."""
    if array.dtype != np.int16 or array.shape[1:] != (() if row_length is None else (row_length,)):
        wanted = "one dimension" if row_length is None else f"rows of {row_length}"
        raise ValueError(f"expected an int16 array with {wanted}, not {array.dtype} of shape {array.shape}")
    return ffi.from_buffer(_INT16_ARRAY, np.ascontiguousarray(array))


def owned(handle: Any, destroy: Any, what: str) -> Any:
    """Ties a new C object's life to the returned handle."""
    if handle == ffi.NULL:
        raise ValueError(f"invalid {what}")
    return ffi.gc(handle, destroy)
