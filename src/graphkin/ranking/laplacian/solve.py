"""Solve Δp f + μ(f − y) = 0, equation 31, to a certified error.

The equation is the gradient of a μ-strongly convex energy, so ‖f − f*‖₂ ≤ ‖residual‖₂ / μ.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array, triu

from graphkin.compute.arrays import Bools, Floats, Ints
from graphkin.errors import GraphkinError, format_option
from graphkin.ranking.laplacian import kernels
from graphkin.ranking.laplacian.lanes import WIDTH

MAX_FIXED_POINT_STEPS = 10_000
MAX_NEWTON_STEPS = 500
MAX_SINGLE_PRECISION_STEPS = 30  # a query that needs more is too ill-conditioned for float32
MAX_HALVINGS = 50
MACHINE_EPSILON = np.finfo(np.float64).eps


@dataclass(frozen=True)
class CertifiedSolution:
    """Scores by query and gene, and for each query a bound on ‖f − f*‖₂."""

    scores: Floats
    error: Floats


class PLaplacianSolver:
    """The ranking equation on one network. One instance serves any number of threads.

    `newton` reaches `tolerance`, or the rounding level of float64 where that is higher, or
    raises. `fixed-point` is the paper's iteration (equation 36); it stops after 10,000 steps
    with whatever error it has reached.

    >>> edge = csr_array([[0.0, 1.0], [1.0, 0.0]])
    >>> solution = PLaplacianSolver(edge, mu=1.0).solve(np.array([[1.0, 0.0]]), p=2.0)
    >>> solution.scores.round(6), bool(solution.error[0] < 1e-8)
    (array([[0.666667, 0.333333]]), True)
    """

    def __init__(
        self, weights: csr_array, mu: float = 1.0, tolerance: float = 1e-8, solver: str = "newton"
    ) -> None:
        self.mu, self.tolerance, self.solver = float(mu), tolerance, solver
        self._order, self._edges = _order_for_elimination(csr_array(weights))

    def solve(self, queries: Floats, p: float) -> CertifiedSolution:
        """Solve the equation for each query.

        Parameters
        ----------
        queries : ndarray of shape (queries, genes)
            Each row is a vector y.
        p : float
            The exponent, at least 1.

        Returns
        -------
        CertifiedSolution
            `scores` of shape (queries, genes), and `error` of shape (queries,).
        """
        scores, error = np.empty(queries.shape), np.empty(len(queries))
        # Sixteen lanes cost about as much as three single-lane solves.
        width = WIDTH if len(queries) > 2 else 1
        for first in range(0, len(queries), width):
            rows = slice(first, first + width)
            scores[rows], error[rows] = self._solve_lanes(queries[rows], float(p), width)
        return CertifiedSolution(scores, error)

    def _solve_lanes(self, queries: Floats, p: float, width: int) -> tuple[Floats, Floats]:
        query_count, node_count = queries.shape
        y = _allocate_aligned((node_count, WIDTH) if width > 1 else (node_count,), np.float64)
        y.reshape(node_count, width)[:, :query_count] = queries.T[self._order]
        iterate = _iterate_newton if self.solver == "newton" else _iterate_fixed_point
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            f, residual = iterate(
                _SolverState(self._edges, y, p, self.mu), self.tolerance * self.mu
            )
        scores = np.empty((node_count, query_count))
        scores[self._order] = f.reshape(node_count, width)[:, :query_count]
        # The solution lies in this range, so clipping can only shrink the error.
        lowest, highest = queries.min(axis=1), queries.max(axis=1)
        return scores.clip(lowest, highest).T, residual.ravel()[:query_count] / self.mu


def _order_for_elimination(weights: csr_array) -> tuple[Ints, kernels.UpperEdgeArrays]:
    """Order nodes by degree, which makes the preconditioner exact on dangling trees.

    It excludes edges between nodes of equal degree signature. It then treats symmetric nodes
    symmetrically, and genes that tie in the exact solution tie in the computed one.
    """
    node_count = weights.shape[0]
    pattern = csr_array(
        (np.ones(weights.nnz), weights.indices, weights.indptr), (node_count, node_count)
    )
    degree = np.diff(weights.indptr)
    two_step_counts = pattern @ degree
    signature = np.column_stack([degree, two_step_counts, pattern @ two_step_counts])
    node_class = np.unique(signature, axis=0, return_inverse=True)[1].ravel()
    order = np.argsort(node_class, kind="stable")
    upper = triu(weights[order][:, order], k=1, format="coo")
    same_class = node_class[order][upper.row] == node_class[order][upper.col]
    rows = upper.tocsr()
    factor_start = rows.indptr[:-1] + np.bincount(upper.row[same_class], minlength=node_count)
    start, first, neighbour = (
        array.astype(np.uint32) for array in (rows.indptr, factor_start, rows.indices)
    )
    return order, kernels.UpperEdgeArrays(start, first, neighbour, rows.data.astype(np.float64))


def _allocate_aligned(shape: tuple[int, ...], dtype: DTypeLike) -> Floats:
    """Zeros that start on a cache line, so that no vector straddles two."""
    length = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(length + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:length].view(dtype).reshape(shape)


class _SolverState:
    """The iterate of one batch of lanes, and what the kernels derive from it."""

    def __init__(self, edges: kernels.UpperEdgeArrays, y: Floats, p: float, mu: float) -> None:
        self.edges, self.y, self.p, self.mu = edges, y, p, mu
        self.f, self.trial, self.squares, self.trial_squares, self.cross = (
            self._allocate_node_arrays(5)
        )
        self.diffusivity, self.residual, self.diagonal, self.dual = self._allocate_node_arrays(4)
        self.set_precision(np.float32)
        self.f[:] = y
        self.energy = self.try_step(self.system.step, np.zeros_like(y[:1]))
        self.accept_step()

    def _allocate_node_arrays(self, count: int, dtype: DTypeLike = np.float64) -> list[Floats]:
        return [_allocate_aligned(self.y.shape, dtype) for _ in range(count)]

    def set_precision(self, dtype: DTypeLike) -> None:
        """Set the precision of the inner solves. The residual is always float64."""
        edge_shape = (len(self.edges.weight), *self.y.shape[1:])
        edge_terms = [_allocate_aligned(edge_shape, dtype) for _ in range(2)]
        self.system = kernels.NewtonSystem(*edge_terms, *self._allocate_node_arrays(7, dtype))

    def try_step(self, step: Floats, length: Floats) -> Floats:
        """The energy at f + length·step."""
        kernels.apply_step(
            self.edges, self.f, step, length, self.trial, self.trial_squares, self.cross
        )
        np.power(self.trial_squares, self.p / 2 - 1, out=self.diffusivity)
        return kernels.compute_energy(
            self.trial, self.y, self.trial_squares, self.diffusivity, self.p, self.mu
        )

    def accept_step(self) -> None:
        self.f, self.trial = self.trial, self.f
        self.squares, self.trial_squares = self.trial_squares, self.squares

    def compute_residual_norms(self) -> tuple[Floats, Floats]:
        """The norm of the residual, and the norm that rounding f alone would cause."""
        norms = kernels.compute_linearisation(
            self.edges, self.f, self.y, self.diffusivity, self.mu, self.system,
            self.residual, self.diagonal,
        )  # fmt: skip
        return norms[:1], MACHINE_EPSILON * norms[1:]


def _iterate_fixed_point(state: _SolverState, target_norm: float) -> tuple[Floats, Floats]:
    """Equation 36, which is f ← f + residual / (μ + Σj mij)."""
    state.set_precision(np.float64)
    norm, _ = state.compute_residual_norms()
    for _step in range(MAX_FIXED_POINT_STEPS):
        if not (norm > target_norm).any():
            break
        state.try_step(state.residual / state.diagonal, (norm > target_norm).astype(np.float64))
        state.accept_step()
        norm, _ = state.compute_residual_norms()
    return state.f, norm


def _iterate_newton(state: _SolverState, target_norm: float) -> tuple[Floats, Floats]:
    """Inexact primal-dual Newton, with backtracking on the energy."""
    state.dual[:] = state.p >= 2  # above 2 the exact Hessian does not overshoot
    previous_norm = np.full_like(state.y[:1], np.inf)
    active = np.ones(previous_norm.shape, bool)
    for step in range(MAX_NEWTON_STEPS):
        if step == MAX_SINGLE_PRECISION_STEPS:
            state.set_precision(np.float64)
        norm, rounding = state.compute_residual_norms()
        if not np.isfinite(norm).all():
            break
        stalled = (norm <= rounding) & (norm > previous_norm / 2)
        active &= (norm > target_norm) & ~stalled
        if not active.any():
            return state.f, norm
        # The forcing term: solve loosely far from the solution, and never beyond target_norm.
        forcing = np.minimum(0.1, np.sqrt(norm / state.mu)) if state.p != 2 else 1e-5
        target = np.where(active, np.maximum(forcing, target_norm / 2 / norm), 0.0)
        _compute_newton_step(
            state, norm, target, 200 if step < MAX_SINGLE_PRECISION_STEPS else 20_000
        )
        _search_step_length(state, norm, active)
        previous_norm = norm
    raise GraphkinError(
        f"The p-Laplacian did not converge at {format_option('p', state.p)} and "
        f"{format_option('mu', state.mu)}. Set p closer to 2, or mu closer to the edge weights."
    )


def _compute_newton_step(
    state: _SolverState, norm: Floats, target: Floats, max_iterations: int
) -> None:
    kernels.factorise_system(
        state.edges, state.system, state.diagonal, state.residual, norm,
        state.dual, state.squares, state.diffusivity, state.p,
    )  # fmt: skip
    squared = (target**2).astype(state.system.step.dtype)
    kernels.solve_conjugate_gradients(state.edges, state.system, state.mu, squared, max_iterations)


def _search_step_length(state: _SolverState, norm: Floats, active: Bools) -> None:
    """Take in each lane the longest of the steps 1, ½, ¼, … that does not raise the energy."""
    length = np.where(active, norm, 0.0)
    max_energy = state.energy * (1 + 1e-12)  # near the solution, rounding exceeds the change
    for halving in range(MAX_HALVINGS + 1):
        state.energy = state.try_step(state.system.step, length)
        increased = ~(state.energy <= max_energy)
        if not increased.any():
            break
        length[increased] *= 0.5 if halving < MAX_HALVINGS - 1 else 0.0
    if state.p < 2:
        kernels.update_dual(state.dual, state.squares, state.trial_squares, state.cross)
    state.accept_step()
