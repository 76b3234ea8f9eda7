"""The adjacency matrix that methods rank on, its cached derivatives, and queries on it."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from graphkin.compute.arrays import Floats, Ints
from graphkin.ranking.kinship.ensemble import KinshipEnsemble
from graphkin.ranking.kinship.similarity import NeighbourhoodSimilarity, compute_similarity
from graphkin.ranking.methods import RankingMethod
from graphkin.ranking.ranks import UNREACHED
from graphkin.ranking.scorer import Scorer

STRATUM_DEGREE_RATIO = 1.5  # highest over lowest degree, unless that leaves too few genes
MIN_STRATUM_SIZE = 20
LANE_COUNT = 16  # the p-Laplacian's solver takes queries in groups of this size
MAX_BATCH_SIZE = 64  # a larger batch overflows the CPU cache
MAX_CACHED_SCORERS = 3  # in addition to the one in use
BYTES_PER_SCORE = 80  # a score and the working copies that a method makes of it


@dataclass(frozen=True)
class WeightedQuery:
    members: Ints  # gene indices, ascending
    weights: Floats


def build_query_matrix(
    members: Sequence[Ints], gene_count: int, weights: Sequence[Floats] | None = None
) -> csr_array:
    """One row per query, holding its genes' weights.

    >>> build_query_matrix([np.array([0, 2]), np.array([1])], 3).toarray()
    array([[1., 0., 1.],
           [0., 1., 0.]])
    """
    columns = np.concatenate(members).astype(np.int32)
    starts = np.cumsum([0, *map(len, members)], dtype=np.int32)
    values = np.ones(len(columns)) if weights is None else np.concatenate(weights)
    return csr_array((values, columns, starts), shape=(len(members), gene_count))


def score_queries(scorer: Scorer, queries: csr_array) -> tuple[Floats, Floats]:
    """Scores and error bounds, which are NaN if the method has none."""
    if scorer.score_with_error:
        return scorer.score_with_error(queries)
    return scorer.score(queries), np.full(queries.shape[0], np.nan)


class RankingGraph:
    """A network's weights, with the derived data that queries share.

    Parameters
    ----------
    weights : csr_array of shape (genes, genes)
        Symmetric, or if `directed` with each gene's outgoing edges in its row.
    layers : sequence of csr_array of shape (genes, genes)
        The networks that `weights` pools, if there are several.
    directed : bool
    get_similarity : callable
        Replaces `compute_similarity`, for example to add a disk cache.

    Attributes
    ----------
    background : ndarray of int
        The genes from which random queries are sampled.
    """

    def __init__(
        self,
        weights: csr_array,
        layers: Sequence[csr_array] = (),
        directed: bool = False,
        get_similarity: Callable[[csr_array], NeighbourhoodSimilarity] = compute_similarity,
    ) -> None:
        self._get_similarity = get_similarity
        self.weights, self.layers, self.directed = weights, layers, directed
        self.gene_count: int = weights.shape[0]
        self.degree = np.diff(weights.indptr)
        self.background: Ints = np.arange(self.gene_count)
        # Both caches are mutable, so that the copies made by `with_background` share them.
        self._kinship: list[KinshipEnsemble] = []
        self._scorers: dict[tuple[RankingMethod, int], Scorer] = {}

    def with_background(self, background: Ints) -> RankingGraph:
        graph = copy(self)
        graph.background = background
        for name in "strata", "stratum_indices":
            vars(graph).pop(name, None)
        return graph

    def get_scorer(self, method: RankingMethod, seed: int) -> Scorer:
        """Prepare `method`, through a least-recently-used cache."""
        scorer = self._scorers.pop((method, seed), None) or method.prepare_graph(self, seed)
        for stale_key in list(self._scorers)[:-MAX_CACHED_SCORERS]:
            del self._scorers[stale_key]
        return self._scorers.setdefault((method, seed), scorer)

    @property
    def kinship(self) -> KinshipEnsemble:
        if not self._kinship:
            self._kinship.append(KinshipEnsemble(self.weights, self.layers, self._get_similarity))
        return self._kinship[0]

    @cached_property
    def transposed(self) -> csr_array:
        return self.weights.T.tocsr() if self.directed else self.weights

    @cached_property
    def strength(self) -> Floats:
        """The weighted degree."""
        return self.weights.sum(axis=1)

    @cached_property
    def component_labels(self) -> Ints:
        # On a symmetric matrix the strong components are the same, and need no transposed copy.
        return connected_components(self.weights, connection="strong")[1]

    @cached_property
    def strata(self) -> list[Ints]:
        """The background in groups of similar degree and then strength, in descending order."""
        genes = self.background
        order = genes[np.lexsort((-self.strength[genes], -self.degree[genes]))]
        negated_degree, max_size = -self.degree[order], max(len(genes) // 20, 100)
        starts = [0]
        while True:
            start = starts[-1]
            limit = negated_degree[start] / STRATUM_DEGREE_RATIO
            end = max(int(negated_degree.searchsorted(limit, "right")), start + MIN_STRATUM_SIZE)
            if end > start + max_size or self._is_module(order[start:end]):
                end = start + max_size
            if end > len(genes) - MIN_STRATUM_SIZE:
                return np.split(order, starts[1:])
            starts.append(end)

    def _is_module(self, genes: Ints) -> bool:
        """Whether `genes` are so densely connected that, as a stratum, they are no valid null."""
        degree_sum, dense_count = float(self.degree[genes].sum()), len(genes) ** 2 / 4
        if degree_sum <= dense_count:
            return False
        expected_count = degree_sum**2 / max(self.weights.nnz, 1)  # after random rewiring
        return self.weights[genes][:, genes].nnz > max(dense_count, 1.25 * expected_count)

    @cached_property
    def stratum_indices(self) -> Ints:
        """Each gene's index in `strata`; len(strata) for a gene outside the background."""
        indices = np.full(self.gene_count, len(self.strata))
        for index, genes in enumerate(self.strata):
            indices[genes] = index
        return indices

    def compute_inclusion_probabilities(self, members: Ints) -> Floats:
        """Each gene's probability of being in a random query that is matched to `members`."""
        strata = self.stratum_indices
        sizes = np.bincount(strata)
        return (np.bincount(strata[members], minlength=len(sizes)) / sizes)[strata]

    def schedule_batches(
        self, scorer: Scorer, memory_bytes: float, threads: int
    ) -> tuple[int, int]:
        """The batch size and thread count that fit in `memory_bytes`."""
        if scorer.workspace_bytes > memory_bytes:
            return 1, int(np.clip(LANE_COUNT * memory_bytes / scorer.workspace_bytes, 1, threads))
        threads = min(threads, int(memory_bytes / max(scorer.workspace_bytes, 1)))
        capacity = int(memory_bytes / 4 / threads / (BYTES_PER_SCORE * self.gene_count))
        batch_size = max(capacity // LANE_COUNT * LANE_COUNT, min(capacity, LANE_COUNT), 1)
        # Small batches of expensive queries balance the load among the threads.
        return min(batch_size, LANE_COUNT if scorer.expensive else MAX_BATCH_SIZE), threads

    def score_candidates(self, scorer: Scorer, queries: csr_array) -> tuple[Floats, Floats]:
        """Score a batch of queries, of shape (queries, genes).

        Returns
        -------
        scores : ndarray of shape (queries, genes)
            NaN for a query's members, and `UNREACHED` for the genes that it cannot reach.
        error : ndarray of shape (queries,)
            Error bounds, or NaN.
        """
        scores, error = score_queries(scorer, queries)
        np.maximum(scores, 0, out=scores)
        rows = np.repeat(np.arange(len(scores)), np.diff(queries.indptr))
        if scorer.local:
            reached = scores > 0
        else:
            has_member = np.zeros((len(scores), self.component_labels.max() + 1), bool)
            has_member[rows, self.component_labels[queries.indices]] = True
            reached = has_member.take(self.component_labels, axis=1)
        np.copyto(scores, UNREACHED, where=~reached)
        scores[rows, queries.indices] = np.nan
        return scores, error
