"""The p-Laplacian's solvers, as scorers."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from graphkin.compute.arrays import Floats
from graphkin.ranking.linear import Resolvent
from graphkin.ranking.scorer import ScoreFunction, Scorer


def build_linear_scorer(weights: csr_array, mu: float) -> Scorer:
    """At p = 2 the equation is (D − W + μI) f = μy, and needs no compiled code."""
    diagonal = weights.sum(axis=1) + mu
    resolvent = Resolvent(weights, diagonal)

    def score_with_error(solve: ScoreFunction, queries: csr_array) -> tuple[Floats, Floats]:
        f = mu * solve(queries)
        residual = diagonal * f - (weights @ f.T).T - mu * queries.toarray()
        return f, np.array([np.linalg.norm(row) for row in residual]) / mu

    def build_scorer(solve: ScoreFunction) -> Scorer:
        return Scorer(
            lambda queries: mu * solve(queries),
            resolvent.cost,
            linear=True,
            score_with_error=partial(score_with_error, solve),
            optimize_for=lambda query_count, memory_bytes: build_scorer(
                resolvent.get_fastest_solver(query_count, memory_bytes)
            ),
        )

    return build_scorer(resolvent.solve)


def build_iterative_scorer(
    weights: csr_array, p: float, mu: float, solver: str, tolerance: float
) -> Scorer:
    """For any p. This imports Numba, which is slow to load."""
    from graphkin.ranking.laplacian.lanes import WIDTH
    from graphkin.ranking.laplacian.solve import PLaplacianSolver

    laplacian = PLaplacianSolver(weights, mu=mu, tolerance=tolerance, solver=solver)

    def score_with_error(queries: csr_array) -> tuple[Floats, Floats]:
        solution = laplacian.solve(queries.toarray(), p)
        return solution.scores, solution.error

    values_per_lane = weights.nnz + 20 * weights.shape[0]  # 2 per edge and 20 per gene
    return Scorer(
        lambda queries: score_with_error(queries)[0],
        cost=(300 if solver == "newton" else 30_000) * weights.nnz,
        expensive=True,
        workspace_bytes=8 * WIDTH * values_per_lane,
        score_with_error=score_with_error,
    )
