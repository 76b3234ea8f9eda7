"""A direct solver for (diagonal − W) x = b, for many right-hand sides.

Most genes have a low degree. Eliminating them, an independent set at a time, leaves a small core
that is inverted densely. The system is an M-matrix, so substitution only adds positive terms and
the tiny scores of distant genes keep their relative accuracy.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import csr_array, diags_array, vstack

from graphkin.compute.arrays import Bools, Floats, Ints
from graphkin.errors import GraphkinError, format_option

MAX_ELIMINATED_DEGREE = 48  # eliminating a gene makes its neighbours a clique
TARGET_CORE_SIZE = 128


@dataclass(frozen=True)
class ReducedSystem:
    """The genes in order of elimination, with the Schur complement on the core."""

    order: Ints
    levels: list[slice]  # of `order`, one for each independent set
    pivots: Floats  # of the eliminated genes
    multipliers: csr_array  # weight over pivot, from each eliminated gene to later ones
    core: csr_array

    @property
    def core_size(self) -> int:
        return self.core.shape[0]


def _select_independent_set(weights: csr_array) -> Bools:
    """Genes of lower degree than all their neighbours, so that no two are adjacent."""
    gene_count = weights.shape[0]
    degree = np.diff(weights.indptr)
    tie_break = np.random.default_rng(0).permutation(gene_count)
    priority = degree.astype(np.int64) * gene_count + tie_break
    neighbour_minimum = np.full(gene_count, np.iinfo(np.int64).max)
    has_edges = degree > 0
    neighbour_minimum[has_edges] = np.minimum.reduceat(
        priority[weights.indices], weights.indptr[:-1][has_edges]
    )
    return (priority < neighbour_minimum) & (degree <= MAX_ELIMINATED_DEGREE)


def reduce_system(weights: csr_array, diagonal: Floats) -> ReducedSystem:
    """Take Schur complements while each removes at least 1% of the remaining genes."""
    gene_count = len(diagonal)
    remaining = np.arange(gene_count)
    levels: list[Ints] = []
    pivots: list[Floats] = [np.empty(0)]
    blocks = [csr_array((0, gene_count))]
    while len(remaining) > TARGET_CORE_SIZE:
        eliminated = _select_independent_set(weights)
        if eliminated.mean() < 0.01 or eliminated.all():
            break
        retained = ~eliminated
        coupling = weights[eliminated][:, retained]
        multipliers = csr_array(diags_array(1 / diagonal[eliminated]) @ coupling)
        fill = csr_array(coupling.T) @ multipliers
        loops = fill.diagonal()
        levels.append(remaining[eliminated])
        pivots.append(diagonal[eliminated])
        remaining, diagonal = remaining[retained], diagonal[retained] - loops
        weights = weights[retained][:, retained] + (fill - diags_array(loops))
        block = (multipliers.data, remaining[multipliers.indices], multipliers.indptr)
        blocks.append(csr_array(block, shape=(multipliers.shape[0], gene_count)))
    order = np.concatenate([*levels, remaining])
    bounds = np.cumsum([0, *map(len, levels)])
    return ReducedSystem(
        order,
        list(map(slice, bounds[:-1], bounds[1:], strict=True)),
        np.concatenate(pivots),
        vstack(blocks, format="csr")[:, order],
        csr_array(diags_array(diagonal) - weights),
    )


def _invert_positive_definite(matrix: csr_array) -> Floats:
    factor, failed = lapack.dpotrf(matrix.toarray(order="F"), overwrite_a=True)
    if failed:
        raise GraphkinError(
            f"{format_option('mu')} or {format_option('restart')} is too small relative to the "
            "edge weights: the linear system is numerically singular. Increase it."
        )
    lower = lapack.dpotri(factor, overwrite_c=True)[0].T
    for row in range(len(lower)):  # in place: the matrix may fill most of the memory
        lower[row, row + 1 :] = lower[row + 1 :, row]
    return lower


class DirectSolver:
    """A reduced system with its core inverted."""

    def __init__(self, system: ReducedSystem) -> None:
        multipliers = system.multipliers
        self.position = np.argsort(system.order)
        self.pivots = system.pivots[:, None]
        self.core = slice(len(self.pivots), None)
        self.inverse = _invert_positive_definite(system.core)
        transposed = csr_array(multipliers.T)
        self.forward = [(rows, transposed[rows]) for rows in [*system.levels, self.core][1:]]
        self.backward = [(rows, multipliers[rows]) for rows in reversed(system.levels)]
        self.cost = 2 * multipliers.nnz + 100 * system.core_size + 10 * len(self.position)

    def solve(self, sources: csr_array) -> Floats:
        """One solution for each row of `sources`."""
        source_count = sources.shape[0]
        x = np.zeros((len(self.position), source_count))
        columns = np.repeat(np.arange(source_count), np.diff(sources.indptr))
        x[self.position[sources.indices], columns] = sources.data
        for rows, block in self.forward:
            x[rows] += block @ x[: self.core.start]
        # Few core entries are non-zero, so a sparse product is faster than a dense one.
        x[self.core] = (csr_array(x[self.core].T) @ self.inverse).T
        x[: self.core.start] /= self.pivots
        for rows, block in self.backward:
            x[rows] += block @ x
        return np.ascontiguousarray(x[self.position].T)
