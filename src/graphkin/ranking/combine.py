"""One network from the evidence of several."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

# Each network's unit of weight. With the maximum, one outlier would scale all other edges to 0.
HIGH_CONFIDENCE_QUANTILE = 0.99


def combine_networks(layers: Sequence[csr_array]) -> csr_array:
    """Sum networks over the same genes, each divided by its high quantile; the largest sum is 1.

    >>> scores = csr_array([[0, 900, 450], [900, 0, 0], [450, 0, 0]])
    >>> binary = csr_array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> combine_networks([scores, binary]).toarray()
    array([[0.  , 1.  , 0.25],
           [1.  , 0.  , 0.5 ],
           [0.25, 0.5 , 0.  ]])
    """
    scaled = [
        layer / np.quantile(layer.data, HIGH_CONFIDENCE_QUANTILE, method="higher")
        for layer in layers
    ]
    total = sum(scaled[1:], start=scaled[0])
    total.data /= total.data.max()
    return total
