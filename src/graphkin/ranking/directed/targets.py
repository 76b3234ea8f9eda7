"""Over-representation of the query among each gene's directed neighbours."""

import numpy as np
from scipy.sparse import csr_array

from graphkin.compute.arrays import Floats
from graphkin.enrichment.hypergeometric import compute_log_tail
from graphkin.ranking.directed.walk import build_walk_scorer
from graphkin.ranking.scorer import Scorer

RESTART = 0.7
WALK_WEIGHT = 1e-6  # the walk only breaks ties, and orders the genes without an edge to the query


def build_target_scorer(adjacency: csr_array) -> Scorer:
    """−log10 of the hypergeometric tail. The population is the genes with an outgoing edge."""
    pattern, walk = adjacency.sign(), build_walk_scorer(adjacency, RESTART)
    is_source, in_degree = np.diff(adjacency.indptr) > 0, pattern.sum(axis=0).astype(int)

    def score(queries: csr_array) -> Floats:
        members = queries.sign()
        overlap, query_sizes = (members @ pattern).tocoo(), (members @ is_source).astype(int)
        log_p = compute_log_tail(
            overlap.data.astype(int),
            in_degree[overlap.col],
            query_sizes[overlap.row],
            is_source.sum(),
        )
        scores = WALK_WEIGHT * walk.score(queries)
        scores[overlap.row, overlap.col] += WALK_WEIGHT - log_p / np.log(10)
        return scores

    return Scorer(score, walk.cost, local=True)
