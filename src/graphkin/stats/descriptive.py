"""Descriptive statistics of samples × features matrices."""

import numpy as np
from scipy import sparse

from graphkin.compute.arrays import Floats, Ints


def compute_squared_norms(points: Floats) -> Floats:
    """The squared Euclidean norm of each row."""
    return np.einsum("ij,ij->i", points, points)


def compute_group_means(values: Floats, groups: Ints) -> Floats:
    """Groups × features: the mean of the rows with each group index from 0."""
    weights = 1 / np.bincount(groups)[groups]
    return sparse.csr_array((weights, (groups, np.arange(len(groups))))) @ values


def compute_r_squared(centred: Floats, membership: Floats) -> Floats:
    """By column, the between-group fraction of its variance. `membership` is samples × groups."""
    sizes = membership.sum(axis=0)
    means = membership.T.astype(centred.dtype) @ centred / sizes[:, None]
    between = sizes @ (means - sizes @ means / sizes.sum()) ** 2 / sizes.sum()
    total = compute_squared_norms(centred.T) / len(centred)
    return np.minimum(between / np.maximum(total, 1e-30), 1)
