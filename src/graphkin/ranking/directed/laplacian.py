"""The p-Laplacian on a directed graph: f flows from i to j only where fi is above fj.

    E(f) = (1/p) Σi (Σj wij max(fi − fj, 0)² + ε)^(p/2) + (μ/2) ‖f − y‖²

E is μ-strongly convex, so ‖∇E(f)‖/μ bounds the distance from f to its minimum.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import LinearOperator, cg

from graphkin.compute.arrays import Floats
from graphkin.ranking.laplacian.operators import EPSILON
from graphkin.ranking.scorer import Scorer

MAX_NEWTON_STEPS = 200  # at each value of ε
MIN_SCORE = 1e-300  # the score of a reachable gene that rounding left at 0


@dataclass(frozen=True)
class DirectedEnergy:
    incidence: csr_array  # edges × genes; its product with f is √wij (fi − fj)
    source_indicator: csr_array  # genes × edges; it sums over the edges that start at each gene
    y: Floats
    p: float
    mu: float
    epsilon: float = EPSILON

    def _compute_differences(self, f: Floats) -> tuple[Floats, Floats]:
        """Each edge's √wij max(fi − fj, 0), and each gene's squared local variation."""
        differences = np.maximum(self.incidence @ f, 0)
        return differences, self.source_indicator @ differences**2 + self.epsilon

    def compute_gradient(self, f: Floats) -> Floats:
        differences, squares = self._compute_differences(f)
        flux = (squares ** (self.p / 2 - 1)) @ self.source_indicator * differences
        return flux @ self.incidence + self.mu * (f - self.y)

    def compute_newton_step(self, f: Floats, gradient: Floats) -> Floats:
        differences, squares = self._compute_differences(f)
        stiffness = (squares ** (self.p / 2 - 1)) @ self.source_indicator * (differences > 0)
        correction = (self.p - 2) * squares ** (self.p / 2 - 2)
        slopes = self.source_indicator @ diags_array(differences) @ self.incidence
        curvature = self.incidence.T @ diags_array(stiffness) @ self.incidence
        slopes_transposed, shape = slopes.T.tocsr(), (len(f), len(f))
        hessian = LinearOperator(
            shape,
            lambda v: curvature @ v + slopes_transposed @ (correction * (slopes @ v)) + self.mu * v,
            dtype=float,
        )
        diagonal = curvature.diagonal() + slopes_transposed.power(2) @ correction + self.mu
        return np.asarray(
            cg(hessian, -gradient, rtol=1e-3, M=diags_array(1 / diagonal), maxiter=2000)[0]
        )

    def minimize(self, f: Floats, tolerance: float) -> Floats:
        for _ in range(MAX_NEWTON_STEPS):
            gradient = self.compute_gradient(f)
            if np.linalg.norm(gradient) <= self.mu * tolerance:
                break
            step = self.compute_newton_step(f, gradient)
            # E is convex along the step, so bisect on its slope, which rounding affects less.
            low, high, length = 0.0, 1.0, 1.0
            for _ in range(40):
                slope = self.compute_gradient(f + length * step) @ step / -(gradient @ step)
                if -0.3 <= slope <= 0.01 or (slope < 0 and length == 1):
                    break
                low, high = (low, length) if slope > 0 else (length, high)
                length = (low + high) / 2
            f = f + length * step
        return f


def solve_directed(
    adjacency: csr_array, y: Floats, p: float, mu: float, tolerance: float
) -> tuple[Floats, float]:
    """The minimum and its certified error. Genes that the query cannot reach score 0."""
    distances = dijkstra(adjacency, indices=np.flatnonzero(y), unweighted=True, min_only=True)
    reached = np.flatnonzero(np.isfinite(distances))
    edges = adjacency[reached][:, reached].tocoo()
    edge_indices, shape = np.arange(edges.nnz), (edges.nnz, len(reached))
    sources, targets = (
        csr_array((np.ones(edges.nnz), (edge_indices, endpoints)), shape)
        for endpoints in edges.coords
    )
    incidence = diags_array(np.sqrt(edges.data)) @ (sources - targets)
    energy, f = DirectedEnergy(incidence, sources.T.tocsr(), y[reached], p, mu), y[reached]
    # Near p = 1 the energy is almost non-smooth, so continue from larger values of ε.
    for epsilon in np.geomspace(1e-2, EPSILON, 9)[:-1] if p < 2 else ():
        f = replace(energy, epsilon=epsilon).minimize(f, epsilon**0.5)
    f = energy.minimize(f, tolerance)
    scores = np.zeros(len(y))
    scores[reached] = np.maximum(f, MIN_SCORE)  # the minimum is positive, so this adds no error
    return scores, float(np.linalg.norm(energy.compute_gradient(f)) / mu)


def build_laplacian_scorer(adjacency: csr_array, p: float, mu: float, tolerance: float) -> Scorer:
    def score_with_error(queries: csr_array) -> tuple[Floats, Floats]:
        scores, errors = zip(
            *(solve_directed(adjacency, y, p, mu, tolerance) for y in queries.toarray()),
            strict=True,
        )
        return np.array(scores), np.array(errors)

    cost = 30_000 * adjacency.nnz
    return Scorer(
        lambda queries: score_with_error(queries)[0],
        cost,
        local=True,
        expensive=True,
        score_with_error=score_with_error,
    )
