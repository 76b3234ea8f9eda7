"""Scores for the genes that share no neighbour with the query: step 5 of docs/kinship.md."""

import numpy as np
from scipy.sparse import csr_array

from graphkin.compute.arrays import Bools, Floats, Ints
from graphkin.ranking.kinship.similarity import NeighbourhoodSimilarity

DECAY = 0.01  # a gene adjacent to scored genes gets this fraction of its neighbours' mean score
MIN_NEAR_SCORE = 1e-50  # exactly the genes beyond those score less than this


def _propagate_one_step(similarity: NeighbourhoodSimilarity, genes: Ints, scores: Floats) -> None:
    propagated, current = similarity.edges[genes] @ scores, scores[genes]
    is_new = (current == 0) & (propagated > 0)
    propagated *= DECAY / similarity.strength[genes, None]
    np.maximum(propagated, MIN_NEAR_SCORE, out=propagated)
    propagated *= is_new
    scores[genes] = np.add(current, propagated, out=current)


def _compute_distances(edges: csr_array, genes: Ints, is_scored: Bools) -> Ints:
    """For `genes` and each query, the distance to the nearest scored gene, or 0 without a path.

    The search is breadth first with one bit per query, so 64 queries share each operation.
    """
    query_count, rows = is_scored.shape[1], edges[genes]
    padded = np.pad(is_scored, ((0, 0), (0, -query_count % 64)))
    visited = np.packbits(padded, axis=1).view(np.uint64)
    distances = np.zeros((len(genes), query_count), np.int32)
    while True:
        unvisited = ~visited[genes]
        is_pending = np.unpackbits(unvisited.view(np.uint8), axis=1, count=query_count)
        frontier = unvisited & np.bitwise_or.reduceat(visited[rows.indices], rows.indptr[:-1])
        if not frontier.any():
            return distances * (1 - is_pending)
        distances += is_pending
        visited[genes] |= frontier


def score_distant_genes(similarity: NeighbourhoodSimilarity, scores: Floats) -> None:
    """Fill in `scores` (genes × queries): propagate one step, and order the rest by distance."""
    has_edges = similarity.strength > 0
    _propagate_one_step(similarity, np.flatnonzero(has_edges & ~scores.all(axis=1)), scores)
    is_scored = scores > 0
    genes = np.flatnonzero(has_edges & ~is_scored.all(axis=1))
    distances = _compute_distances(similarity.edges, genes, is_scored)
    tie_break = 1 / (1 + similarity.strength[genes, None])
    scores[genes] += (distances > 0) * (MIN_NEAR_SCORE / (distances + tie_break))
