"""The random walk with restart on a directed network."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from graphkin.compute.arrays import Floats
from graphkin.ranking.scorer import Scorer

TOLERANCE = 1e-12


def build_walk_scorer(adjacency: csr_array, restart: float) -> Scorer:
    """x = (1 − restart) Wᵀ D⁻¹ x + restart y, scaled to sum to 1. At a sink the walk restarts."""
    out_strength = adjacency.sum(axis=1)
    row_scale = (1 - restart) / np.where(out_strength > 0, out_strength, 1)
    transition = (diags_array(row_scale) @ adjacency).T.tocsr()
    # A fixed number of steps leaves the same error in any batch.
    step_count = int(np.log(TOLERANCE) / np.log1p(-restart)) + 1

    def score(queries: csr_array) -> Floats:
        x = y = queries.T.toarray()
        for _ in range(step_count):
            x = transition @ x + y
        x = np.ascontiguousarray(x.T)
        return x / x.sum(axis=1, keepdims=True)

    return Scorer(score, step_count * (adjacency.nnz + len(out_strength)), linear=True, local=True)
