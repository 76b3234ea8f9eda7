"""A shuffle that does not depend on the user's seed."""

import numpy as np

from graphkin.compute.arrays import Ints


def get_fixed_permutation(count: int) -> Ints:
    """The same permutation on every call. Any prefix of it is a uniform subsample."""
    return np.random.default_rng(0).permutation(count)
