"""From a query's scores to ranks, with ties.

In a vector of scores, NaN marks a member of the query and `UNREACHED` an unreachable gene.
"""

import numpy as np

from graphkin.compute.arrays import Floats, Ints

UNREACHED = -1.0
TIE_TOLERANCE = 1e-9  # relative


def get_tie_bounds(scores: Floats) -> tuple[Floats, Floats]:
    """The lowest and highest values that tie with each score."""
    margin = TIE_TOLERANCE * np.abs(scores)
    return scores - margin, scores + margin


def count_higher_and_tied(scores: Floats, gene_indices: Ints) -> tuple[Ints, Ints]:
    """For each gene, how many candidates score higher, and how many tie with it (itself included).

    For an unreachable gene, every gene of the network counts as higher.

    >>> count_higher_and_tied(np.array([np.nan, 0.3, 0.2, 0.2, UNREACHED]), np.array([2, 4]))
    (array([1, 5]), array([2, 1]))
    """
    return count_higher_and_tied_values(scores, scores[gene_indices])


def count_higher_and_tied_values(scores: Floats, values: Floats) -> tuple[Ints, Ints]:
    """The same for `values`, which need not be among `scores`."""
    low, high = get_tie_bounds(values)
    competitors = np.sort(scores[scores >= low[values >= 0].min(initial=np.inf)])
    not_higher = competitors.searchsorted(high, "right")
    higher, tied = len(competitors) - not_higher, not_higher - competitors.searchsorted(low)
    return np.where(values < 0, len(scores), higher), np.where(values < 0, 1, tied)


def compute_ranks(scores: Floats) -> Ints:
    """Ranks from 1, the minimum within a tie. A gene that is no candidate gets len(scores) + 1."""
    ranks, candidates = np.full(len(scores), len(scores) + 1), np.flatnonzero(scores >= 0)
    ranks[candidates] = count_higher_and_tied(scores, candidates)[0] + 1
    return ranks


def select_top_candidates(scores: Floats, top: int) -> tuple[Ints, Ints, Floats]:
    """The indices, tie counts and scores of the best `top` candidates; of all if `top` is 0.

    Tied genes come in index order and share one score, so that rounding never decides the order.
    """
    candidates = np.flatnonzero(scores >= 0)
    descending = np.sort(scores[candidates])[::-1]
    if 0 < top < len(candidates):
        candidates = candidates[scores[candidates] >= get_tie_bounds(descending[top - 1])[0]]
    higher, tied = count_higher_and_tied(scores, candidates)
    order = np.argsort(higher, kind="stable")[: top or None]
    return candidates[order], tied[order], descending[higher[order]]
