"""Kinship: a candidate ranks high when it shares the query genes' neighbourhood.

Genes within two edges of the query are scored by `_score_near_genes`, and the others by
`score_distant_genes`. docs/kinship.md explains each term and how its coefficient was fitted.

A batch of queries is processed at once. A *member index* is a position in `queries.data`, and a
*flat index* is query × gene_count + gene.
"""

from itertools import pairwise
from operator import mul

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array, eye_array

from graphkin.compute.arrays import Floats, Ints
from graphkin.ranking.kinship.distant import MIN_NEAR_SCORE, score_distant_genes
from graphkin.ranking.kinship.similarity import (
    NeighbourhoodSimilarity,
    invert_positive,
    raise_to_eighth_power,
)
from graphkin.ranking.scorer import Scorer

MISSING_EDGE_WEIGHT = 0.03  # the value of an absent edge in the geometric mean
MIN_RIDGE_WEIGHT = 0.01  # the fraction of its weight that even a redundant query gene retains
COEFFICIENTS = 3, 0.9, 0.25, 0.45, -1.1, -1.3  # of (1 − X) R, B, C, (L + C) O, V and X
MAX_DENSE_QUERY_SIZE = 300  # the ridge weights of a longer query come from conjugate gradients
BATCH_ENTRIES = 60_000  # queries are scored together while their cosines fit the CPU cache


def _get_member_entries(
    matrix: csr_array, queries: csr_array, query_indices: Ints
) -> tuple[Ints, Ints, Ints, Floats]:
    """The member index, gene, flat index and value of each entry in the members' rows."""
    rows = matrix[queries.indices]
    counts = np.diff(rows.indptr)
    flat_indices = (query_indices * matrix.shape[0]).repeat(counts) + rows.indices
    return np.arange(len(query_indices)).repeat(counts), rows.indices, flat_indices, rows.data


def _compute_ridge_weights(cosines: coo_array, weights: Floats, query_sizes: Ints) -> Floats:
    """Kernel ridge regression, so that redundant query genes share their weight (step 3).

    Solves (K + diag(1 + 1/y)) v = 1. By member index, `cosines` holds K to the genes of the same
    query, `weights` y, and `query_sizes` the number of those genes.
    """
    v = np.empty(len(weights))
    for query_size in np.unique(query_sizes):
        members = np.flatnonzero(query_sizes == query_size).reshape(-1, query_size)
        if query_size <= MAX_DENSE_QUERY_SIZE:
            y, dense = weights[members, None], np.zeros((len(weights), query_size))
            selected = query_sizes[cosines.row] == query_size
            dense[cosines.row[selected], cosines.col[selected]] = cosines.data[selected]
            system = y * dense[members] + (1 + y) * np.eye(query_size)
            v[members] = np.linalg.solve(system, y)[..., 0]
            continue
        from scipy.sparse.linalg import cg

        for query in members:
            # Scaled to a diagonal of 1, the system is well conditioned at any weights.
            root = diags_array(np.sqrt(weights[query] / (1 + weights[query])))
            system = root @ cosines.tocsr()[query][:, :query_size] @ root + eye_array(query_size)
            v[query] = root @ cg(system, root.diagonal(), rtol=1e-13)[0]
    return np.maximum(v, MIN_RIDGE_WEIGHT * weights)


def compute_score_terms(
    similarity: NeighbourhoodSimilarity, queries: csr_array
) -> tuple[Ints, Floats, list[Floats]]:
    """For the genes within two edges of each query: flat indices, R, and the exponent's terms.

    The letters are those of step 4 in docs/kinship.md. The terms match `COEFFICIENTS`.
    """
    members, starts, query_sizes = queries.indices, queries.indptr[:-1], np.diff(queries.indptr)
    query_count, gene_count = queries.shape
    query_indices = np.arange(query_count).repeat(query_sizes)
    weights = queries.data / np.maximum.reduceat(queries.data, starts)[query_indices]
    weight_fractions = weights / np.bincount(query_indices, weights)[query_indices]

    # The ridge weights, from the cosines within each query.
    member, _, cosine_flat, cosine = _get_member_entries(similarity.cosines, queries, query_indices)
    position = np.full(query_count * gene_count, -1, np.int32)
    position[query_indices * gene_count + members] = np.arange(len(members)) - starts[query_indices]
    internal = np.flatnonzero(position[cosine_flat] >= 0)
    pairs = member[internal], position[cosine_flat[internal]]
    internal_cosines = coo_array((cosine[internal], pairs), (len(members), query_sizes.max()))
    ridge = _compute_ridge_weights(internal_cosines, weights, query_sizes[query_indices])
    weighted_cosine = ridge[member] * cosine
    weighted_closeness = weights[member] * raise_to_eighth_power(cosine)

    # One slot for each pair of a query and a gene with a cosine or an edge to it.
    member, gene, edge_flat, edge = _get_member_entries(similarity.edges, queries, query_indices)
    is_near = np.zeros(query_count * gene_count, bool)
    is_near[cosine_flat] = is_near[edge_flat] = True
    flat_indices = np.flatnonzero(is_near)
    position[flat_indices] = np.arange(len(flat_indices))
    cosine_slots, edge_slots = position[cosine_flat], position[edge_flat]
    near_genes = flat_indices % gene_count

    def sum_by_slot(slots: Ints, values: Floats) -> Floats:
        return np.bincount(slots, values, len(flat_indices)).astype(float, copy=False)

    # R. The contribution of direct edges is available even where the cosines were pruned.
    loops, scale = similarity.self_loops, similarity.scale
    direct = edge * (loops[members][member] + loops[gene]) * scale[gene]
    direct *= (ridge * scale[members])[member]
    resemblance = np.maximum(
        sum_by_slot(cosine_slots, weighted_cosine), sum_by_slot(edge_slots, direct)
    )
    # L and V. The offset keeps the root from magnifying rounding errors.
    closeness = sum_by_slot(cosine_slots, weighted_closeness)
    total_closeness = similarity.closeness[near_genes]
    internal_fraction = closeness * invert_positive(total_closeness)
    external_closeness = np.sqrt(np.sqrt(total_closeness - closeness + 1e-5))
    # B² and C.
    max_edge = np.zeros(len(flat_indices))
    np.maximum.at(max_edge, edge_slots, weights[member] * edge)
    log_edges = weight_fractions[member] * np.log1p(edge**2 / MISSING_EDGE_WEIGHT)
    coverage = MISSING_EDGE_WEIGHT * np.expm1(sum_by_slot(edge_slots, log_edges))
    # X and O.
    query_factors = np.bincount(query_indices, ridge * similarity.null_factors[members])
    expected = query_factors[flat_indices // gene_count] * similarity.null_factors[near_genes]
    null_fraction = np.minimum(expected, resemblance) * invert_positive(resemblance)
    internal_strength = sum_by_slot(edge_slots, weights[member] * edge)
    external = (1 - null_fraction) * np.log1p(similarity.strength[near_genes] - internal_strength)
    terms = [
        (1 - null_fraction) * resemblance,
        np.sqrt(max_edge),
        coverage,
        (internal_fraction + coverage) * external,
        external_closeness,
        null_fraction,
    ]
    return flat_indices, resemblance, terms


def _score_near_genes(
    similarity: NeighbourhoodSimilarity, queries: csr_array
) -> tuple[Ints, Floats]:
    flat_indices, resemblance, terms = compute_score_terms(similarity, queries)
    scores = resemblance * np.exp(sum(map(mul, COEFFICIENTS, terms, strict=True)))
    return flat_indices, np.where(resemblance > 0, np.maximum(scores, MIN_NEAR_SCORE), 0)


def build_kinship_scorer(similarity: NeighbourhoodSimilarity) -> Scorer:
    """Kinship on one network. Genes outside a query's connected components score 0."""
    row_lengths = np.diff(similarity.cosines.indptr).astype(np.int64)

    def score(queries: csr_array) -> Floats:
        query_count, gene_count = queries.shape
        scores = np.zeros((gene_count, query_count))
        cosine_counts = np.add.reduceat(row_lengths[queries.indices], queries.indptr[:-1])
        batch_indices = np.cumsum(cosine_counts + gene_count // 8) // BATCH_ENTRIES
        starts = np.unique(batch_indices, return_index=True)[1]
        for start, end in pairwise([*starts, query_count]):
            flat_indices, values = _score_near_genes(similarity, queries[start:end])
            scores[flat_indices % gene_count, start + flat_indices // gene_count] = values
        score_distant_genes(similarity, scores)
        return np.ascontiguousarray(scores.T)

    return Scorer(score, cost=similarity.edges.nnz + 50 * len(row_lengths))
