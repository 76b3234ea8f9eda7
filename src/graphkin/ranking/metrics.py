"""Accuracy metrics from the counts of higher and tied candidates, and their bootstrap."""

from collections.abc import Sequence

import numpy as np

from graphkin.compute.arrays import Floats, Ints

BOOTSTRAP_COUNT = 2000
BOOTSTRAP_BATCH_SIZE = 100


def compute_top_k_hits(higher: Ints, tied: Ints, cutoffs: Sequence[int]) -> Floats:
    """The probability of being in each top k when ties are broken at random; genes × cutoffs.

    >>> compute_top_k_hits(np.array([0, 3]), np.array([1, 4]), [1, 5])
    array([[1. , 1. ],
           [0. , 0.5]])
    """
    return np.clip((np.asarray(cutoffs) - higher[:, None]) / tied[:, None], 0, 1)


def compute_reciprocal_ranks(higher: Ints, tied: Ints) -> Floats:
    """The mean of 1/rank over the ranks of a tie."""
    harmonic = np.cumsum([0, *1 / np.arange(1, (higher + tied).max(initial=0) + 1)])
    return (harmonic[higher + tied] - harmonic[higher]) / tied


def compute_precisions(higher: Ints, tied: Ints) -> Floats:
    """The precision at the rank of each gene of one held-out fold; its mean is average precision.

    >>> compute_precisions(np.array([0, 3]), np.array([1, 1]))
    array([1. , 0.5])
    """
    ranks = higher + tied
    return np.sort(ranks).searchsorted(ranks, "right") / ranks


def compute_bootstrap_means(totals: Floats, query_counts: Ints) -> Floats:
    """Means over queries when sets are sampled with replacement; resamples × metrics.

    `totals` is sets × metrics. Every call uses the same resamples, so differences are paired.
    """
    set_count, batch_size = len(query_counts), BOOTSTRAP_BATCH_SIZE
    rng, shape = np.random.default_rng(0), (batch_size, set_count)
    means = []
    for _ in range(BOOTSTRAP_COUNT // batch_size):
        sampled = rng.integers(set_count, size=shape) + set_count * np.arange(batch_size)[:, None]
        counts = np.bincount(sampled.ravel(), minlength=sampled.size).reshape(shape).astype(float)
        means.append(counts @ totals / (counts @ query_counts)[:, None])
    return np.concatenate(means)
