"""Names for the array types that kernels take. All are C-contiguous and writable, or Numba compiles again."""

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Words = NDArray[np.uint16]
Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
