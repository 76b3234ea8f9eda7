"""The upper tail of the hypergeometric distribution, which is Fisher's one-sided exact test."""

import numpy as np
from scipy.special import gammaln

from graphkin.compute.arrays import Floats, Ints


def _compute_log_binomial(n: Floats, k: Floats) -> Floats:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def compute_log_tail(
    overlap: Ints, set_size: Ints, list_size: Ints | int, background_size: int
) -> Floats:
    """Return ln P(X ≥ overlap), where X counts the genes of a random list that are in a set.

    The arrays have the shape (set_count,). SciPy's `logsf` runs a Python loop for each value.

    >>> np.exp(compute_log_tail(np.array([0, 1, 2]), np.array([2, 2, 2]), 2, 4)).round(3)
    array([1.   , 0.833, 0.167])
    """
    # The symbols are those of P(X = k) = C(K, k) C(N − K, n − k) / C(N, n).
    N = background_size
    # Below the mean, sum the other tail: that of the list's genes outside the set.
    is_upper = overlap * float(N) > set_size * np.asarray(list_size, float)
    complement = [list_size - overlap + 1, N - set_size]
    k, K = np.where(is_upper, [overlap, set_size], complement).astype(float)
    n = np.broadcast_to(list_size, k.shape).astype(float)
    log_first_term = (
        _compute_log_binomial(K, k)
        + _compute_log_binomial(N - K, n - k)
        - _compute_log_binomial(np.full_like(n, N), n)
    )
    sums, active = np.ones(len(k)), np.flatnonzero(k <= np.minimum(K, n))
    term, k, K, n = sums[active], k[active], K[active], n[active]
    while len(active):
        term = term * (K - k) * (n - k) / ((k + 1) * (N - K - n + k + 1))
        sums[active] += term
        keep_mask = term > 1e-17
        active, term, k, K, n = (array[keep_mask] for array in (active, term, k + 1, K, n))
    tail = np.minimum(log_first_term + np.log(sums), 0)
    return np.where(is_upper, tail, np.log1p(-np.exp(np.where(is_upper, -1, tail))))
