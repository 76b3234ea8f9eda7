"""Names for the array types in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

MEGABYTE = 1e6
MAX_DENSE_VALUES = 40_000_000  # a larger table stays sparse, and is clustered on selected genes
