"""Multiple-testing correction. SciPy's own takes most of a second to import."""

import numpy as np

from graphkin.compute.arrays import Floats


def adjust_p_values(p: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment, of a vector of p-values.

    >>> adjust_p_values(np.array([0.04, 0.01, 0.9, 0.03])).round(3)
    array([0.053, 0.04 , 0.9  , 0.053])
    """
    order = np.argsort(-p)
    rates = np.empty(len(p))
    rates[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return rates
