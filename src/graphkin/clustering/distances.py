"""Pairwise distances between items, from the Gram matrix."""

import os
from collections.abc import Callable

import numpy as np

from graphkin.compute.arrays import Floats, Ints
from graphkin.errors import GraphkinError
from graphkin.preprocessing.feature_selection import select_most_variable
from graphkin.preprocessing.normalisation import standardise_rows

MAX_DENSE_BYTES = 4 * 2**30


def make_distance_function(
    values: Floats, distance: str, feature_count: int | None, matrix_count: int
) -> Callable[[Ints], Floats]:
    """Make the function that gives the distance matrix of a resample.

    Parameters
    ----------
    values : ndarray of shape (items, features)
    distance : {"euclidean", "correlation"}
    feature_count : int or None
        How many of the most variable features to select within each resample. Without selection,
        all resamples index one precomputed matrix.
    matrix_count : int
        How many items × items matrices the caller holds, for the memory check.

    Returns
    -------
    callable
        From n item indices to their n × n distances.
    """
    require_memory(len(values), matrix_count)

    def compute_distances(points: Floats) -> Floats:
        if distance == "correlation":
            points = standardise_rows(points)
        squared = compute_squared_distances(points - points.mean(axis=0))
        return np.sqrt(squared, out=squared)

    if feature_count and feature_count < values.shape[1]:
        return lambda items: compute_distances(
            values[items][:, select_most_variable(values[items], feature_count)]
        )
    distances = compute_distances(values)
    return lambda items: distances.take(items, axis=0).take(items, axis=1)


def compute_squared_distances(points: Floats) -> Floats:
    """The squared Euclidean distances between all rows.

    >>> compute_squared_distances(np.array([[0.0, 0], [3, 4]]))
    array([[ 0., 25.],
           [25.,  0.]])
    """
    squared = points @ points.T
    squared_norms = squared.diagonal().copy()
    squared *= -2
    squared += squared_norms[:, None] + squared_norms
    return np.maximum(squared, 0, out=squared)


def require_memory(item_count: int, matrix_count: int) -> None:
    """Raise if `matrix_count` items × items matrices exceed the memory limit."""
    required = 8 * matrix_count * item_count**2
    limit = min(MAX_DENSE_BYTES, os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2)
    if required > limit:
        raise GraphkinError(
            f"This method compares all pairs, and {item_count:,} items would need about "
            f"{required / 2**30:,.1f} GB of memory; its limit is {limit / 2**30:.1f} GB. "
            "Use the default method, which needs no dense matrix."
        )
