"""Edge weights of any type (probabilities, counts, log odds), normalised to one scale."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from graphkin.compute.arrays import Floats

HALF_WEIGHT_RANK = 2  # an edge's weight is halved where there are this many heavier edges per gene
MIN_RELATIVE_WEIGHT = 1e-30  # anything less would underflow


def with_values(matrix: csr_array, values: Floats) -> csr_array:
    """The same entries with other values. The result shares its indices with `matrix`."""
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def normalise_edge_weights(weights: csr_array) -> csr_array:
    """min(weight / strong, 1)^⅔ / (1 + heavier edges per gene / HALF_WEIGHT_RANK), at most 1.

    This is step 1 of docs/kinship.md. `strong` is the threshold at which the mean degree is 1, and
    equal edges count as half heavier. The result depends mostly on the ranks of the weights, so it
    is robust to a heavy tail. Counting per gene discounts the weak edges of dense networks only.

    >>> normalise_edge_weights(csr_array([[0, 900, 0], [900, 0, 2], [0, 2, 0]])).data.round(2)
    array([1.  , 1.  , 0.87, 0.87])
    """
    # Single precision restores the ties that rounding broke, such as 0.1 + 0.2 and 0.3.
    relative = np.maximum(weights.data / weights.data.max(), MIN_RELATIVE_WEIGHT).astype(np.float32)
    codes, values = pd.factorize(relative, sort=True)  # much faster than np.unique on scores
    entry_counts = np.bincount(codes)
    gene_count = np.count_nonzero(np.diff(weights.indptr))
    heavier_entries = weights.nnz - np.cumsum(entry_counts)
    strong = float(values[heavier_entries < gene_count][0])
    heavier_edges = (heavier_entries + entry_counts / 2) / 2  # an edge has two entries
    normalised = np.minimum(values.astype(float) / strong, 1) ** (2 / 3)
    normalised /= 1 + heavier_edges / gene_count / HALF_WEIGHT_RANK
    return with_values(weights, (normalised / normalised[-1])[codes])
