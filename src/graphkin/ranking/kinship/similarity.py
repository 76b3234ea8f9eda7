"""The cosine similarity of genes' neighbourhoods: step 2 of docs/kinship.md."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from graphkin.compute.arrays import Floats
from graphkin.ranking.kinship.edge_weights import normalise_edge_weights, with_values

SELF_WEIGHT = 0.65  # a gene's self-loop, as a fraction of its heaviest edge
HUB_DISCOUNT = 0.1  # a common neighbour counts as its strength to minus this power
MAX_PATHS = 20_000_000  # paths of two edges to compare, which bounds time and memory
MIN_ROW_LIMIT = 16  # with fewer neighbours retained, even a small complex would be disconnected


@dataclass(frozen=True)
class NeighbourhoodSimilarity:
    """What kinship computes once per network, independently of any query.

    Attributes
    ----------
    edges : csr_array of shape (genes, genes)
        The normalised edge weights, at most 1.
    strength : ndarray of shape (genes,)
        The row sums of `edges`.
    cosines : csr_array of shape (genes, genes)
        Between the rows of `edges`, with self-loops added. The diagonal is 0.
    closeness : ndarray of shape (genes,)
        The row sums of the eighth powers of `cosines`, which the few most similar genes dominate.
    null_factors : ndarray of shape (genes,)
        Given the row sums of `cosines`, the expected cosine is null_factors[a] null_factors[b].
    self_loops, scale : ndarray of shape (genes,)
        An edge e adds e (self_loops[a] + self_loops[b]) scale[a] scale[b] to the cosine of a and b.
    """

    edges: csr_array
    strength: Floats
    cosines: csr_array
    closeness: Floats
    null_factors: Floats
    self_loops: Floats
    scale: Floats


def raise_to_eighth_power(values: Floats) -> Floats:
    """By squaring, which is several times faster than a general power."""
    powers = np.square(values)
    return np.square(np.square(powers, out=powers), out=powers)


def invert_positive(values: Floats) -> Floats:
    """1/x where x > 0, else 0."""
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)


def _prune_hubs(profiles: csr_array, max_paths: int) -> csr_array:
    """Limit the entries of each row so that the sum of their squared counts fits `max_paths`.

    A row of d entries adds to d² cosines, and little to each if d is large. So hubs keep only
    their largest entries. Equal entries are removed together, so gene order has no effect.
    """
    entry_counts = np.diff(profiles.indptr)
    sorted_counts = np.sort(entry_counts).astype(float)
    preceding_paths = np.cumsum(sorted_counts**2) - sorted_counts**2
    remaining_rows = np.arange(len(sorted_counts), 0, -1)
    limit = max(int(np.sqrt(np.max((max_paths - preceding_paths) / remaining_rows))), MIN_ROW_LIMIT)
    for hub in np.flatnonzero(entry_counts > limit):
        row = profiles.data[profiles.indptr[hub] : profiles.indptr[hub + 1]]
        row[row <= np.partition(row, -limit - 1)[-limit - 1] * (1 + 1e-9)] = 0
    profiles.eliminate_zeros()
    return profiles


def compute_similarity(weights: csr_array) -> NeighbourhoodSimilarity:
    """From symmetric edge `weights` of shape (genes, genes), on any scale."""
    edges = normalise_edge_weights(weights)
    strength = edges.sum(axis=1)
    loops = SELF_WEIGHT * edges.max(axis=1).toarray()
    discount = invert_positive(strength + loops) ** HUB_DISCOUNT
    # Column c becomes the unit vector of c's neighbourhood.
    profiles = edges + diags_array(loops, format="csr")
    profiles.data *= discount.repeat(np.diff(profiles.indptr))
    scale = invert_positive(np.sqrt(with_values(profiles, profiles.data**2).sum(axis=0)))
    profiles.data *= scale[profiles.indices]
    profiles = _prune_hubs(profiles, MAX_PATHS)
    cosines = profiles.T.tocsr() @ profiles
    cosines.data[cosines.indices == cosines.tocoo(copy=False).row] = 0
    closeness = with_values(cosines, raise_to_eighth_power(cosines.data)).sum(axis=1)
    cosine_sums = cosines.sum(axis=1)
    null_factors = cosine_sums / np.sqrt(cosine_sums.sum() or 1)
    return NeighbourhoodSimilarity(
        edges, strength, cosines, closeness, null_factors, loops * discount**2, scale
    )
