"""Sort orders that do not depend on the order of the input."""

import re

import numpy as np
import pandas as pd

from graphkin.compute.arrays import Floats, Ints
from graphkin.stats.descriptive import compute_squared_norms


def argsort_names(names: pd.Index) -> Ints:
    """The indices that put `names` in natural order.

    >>> argsort_names(pd.Index(["s10", "s2", "r"])).tolist()
    [2, 1, 0]
    """
    keys = [
        (re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name) for name in map(str, names)
    ]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.intp)


def argsort_rows(values: Floats, names: pd.Index) -> Ints:
    """The indices that sort the rows lexicographically, and equal rows by name."""
    order = np.argsort(values[:, 0])
    key_count = 1
    while key_count < values.shape[1]:  # the first few columns usually break every tie
        keys = values[order, :key_count]
        if (np.abs(np.diff(keys, axis=0)) > 0).any(axis=1).all():
            return order
        key_count *= 8
        order = np.lexsort(values[:, :key_count].T[::-1])
    return np.lexsort((names.to_numpy(str), *values.T[::-1]))


def argsort_by_centroid_distance(values: Floats) -> Ints:
    """The indices that sort the rows by distance from their mean. Near ties keep their order."""
    centroid = values.mean(axis=0)
    squared = np.concatenate(
        [compute_squared_norms(block - centroid) for block in np.array_split(values, 16)]
    )
    return np.argsort((squared / (squared.max() or 1)).round(9), kind="stable")
