"""Solving (diagonal − W) x = b, which underlies the random walk and the p = 2 Laplacian."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from graphkin.compute.arrays import Floats
from graphkin.compute.parallel import limit_blas_threads
from graphkin.errors import GraphkinError, format_option
from graphkin.ranking.elimination import DirectSolver, reduce_system

TOLERANCE = 1e-12  # on each gene's residual, relative to that gene's score
ABSOLUTE_TOLERANCE = 1e-120  # squares of smaller numbers would underflow
BLOCK_SIZE = 32
MAX_PREFACTORISED_ENTRIES = 40_000  # stored weights up to which factorising is always cheap
DENSE_SPEEDUP = 15  # multiply-adds of LAPACK in the time of a sparse one


def _multiply_columns(left: Floats, right: Floats) -> Floats:
    """The dot product of each pair of columns."""
    return np.einsum("ij,ij->j", left, right)


def _solve_conjugate_gradients(coupling: csr_array, sources: Floats) -> Floats:
    """Solve (I − coupling) x = b for each column, until even the smallest entries are accurate."""
    scale = sources.max(axis=0)
    solutions = np.empty(sources.shape[::-1])
    active_columns = np.arange(len(scale))
    residual = sources / scale
    x, direction = np.zeros_like(residual), residual.copy()
    squares = _multiply_columns(residual, residual)
    for _ in range(1000 + 20 * len(x)):
        product = direction - coupling @ direction
        step = squares / _multiply_columns(direction, product)
        x += step * direction
        product *= step
        residual -= product
        previous, squares = squares, _multiply_columns(residual, residual)
        direction *= squares / previous
        direction += residual
        converged = squares < TOLERANCE**2
        if converged.any():
            converged &= (np.abs(residual) <= TOLERANCE * x + ABSOLUTE_TOLERANCE).all(axis=0)
        if converged.any():
            solutions[active_columns[converged]] = x[:, converged].T
            if converged.all():
                return np.maximum(solutions, 0) * scale[:, None]
            active_columns, squares, x, residual, direction = (
                array.compress(~converged, axis=-1)
                for array in (active_columns, squares, x, residual, direction)
            )
    raise GraphkinError(
        f"The scores did not converge. Increase {format_option('mu')} or "
        f"{format_option('restart')}."
    )


class Resolvent:
    """The inverse of diagonal − W, where each diagonal entry exceeds its row's weights.

    >>> pair = csr_array([[0.0, 1.0], [1.0, 0.0]])
    >>> Resolvent(pair, np.array([2.0, 2.0])).solve(csr_array([[3.0, 0.0]])).round(9)
    array([[2., 1.]])
    """

    def __init__(self, weights: csr_array, diagonal: Floats) -> None:
        self.weights, self.diagonal = weights, diagonal
        self.inverse_root = diagonal**-0.5
        scaled = weights.data * self.inverse_root[weights.indices]
        scaled *= np.repeat(self.inverse_root, np.diff(weights.indptr))
        self.coupling = csr_array((scaled, weights.indices, weights.indptr), shape=weights.shape)
        self.cost = 30.0 * (weights.nnz + 8 * len(diagonal))
        is_small = weights.nnz <= MAX_PREFACTORISED_ENTRIES
        self.direct_solver = self._build_direct_solver(200, 1e8) if is_small else None
        if self.direct_solver:
            self.cost = self.direct_solver.cost

    def _build_direct_solver(self, source_count: int, memory_bytes: float) -> DirectSolver | None:
        """None if the core exceeds the memory, or iterating on so many sources is faster."""
        system = reduce_system(self.weights, self.diagonal)
        core_size = system.core_size
        inversion_cost = core_size**3 / 2 / DENSE_SPEEDUP
        if 8 * core_size**2 > memory_bytes or inversion_cost > source_count * self.cost:
            return None
        with limit_blas_threads():
            return DirectSolver(system)

    def solve(self, sources: csr_array) -> Floats:
        """One solution for each row of `sources`."""
        if self.direct_solver:
            return self.direct_solver.solve(sources)
        solutions = sources.toarray() * self.inverse_root
        for start in range(0, len(solutions), BLOCK_SIZE):
            block = solutions[start : start + BLOCK_SIZE]
            block[:] = _solve_conjugate_gradients(self.coupling, block.T.copy()) * self.inverse_root
        return solutions

    def get_fastest_solver(
        self, source_count: int, memory_bytes: float
    ) -> Callable[[csr_array], Floats]:
        """The fastest `solve` for `source_count` right-hand sides that fits in `memory_bytes`."""
        direct_solver = self.direct_solver or self._build_direct_solver(source_count, memory_bytes)
        return direct_solver.solve if direct_solver else self.solve
