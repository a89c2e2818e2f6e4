"""Names for the types of arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Singles = NDArray[np.float32]
Doubles = NDArray[np.float64]
