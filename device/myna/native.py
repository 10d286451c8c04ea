"""Passes arrays and handles to the C core."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from myna._core import ffi, lib

__all__ = ["Floats", "Int8s", "Int16s", "Int32s", "ffi", "int16_pointer", "lib", "owned"]

Int8s = NDArray[np.int8]
Int16s = NDArray[np.int16]
Int32s = NDArray[np.int32]
Floats = NDArray[np.float32]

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
