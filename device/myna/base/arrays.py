"""The types of the arrays that are passed around."""

import numpy as np
from numpy.typing import NDArray

type Int8s = NDArray[np.int8]
type Int16s = NDArray[np.int16]
type Int32s = NDArray[np.int32]
type Floats = NDArray[np.float32]
