"""Constrained k-means. A must-link group moves as one unit, and cannot-links are enforced."""

import numpy as np

from graphkin.clustering.guided.colouring import (
    build_conflict_graph,
    find_colouring,
    refine_colouring,
)
from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.jit import kernel
from graphkin.data.constraints import Constraints
from graphkin.stats.descriptive import compute_group_means, compute_squared_norms

MAX_SWEEPS = 30


def fit_constrained_k_means(
    points: Floats, constraints: Constraints, initial_centres: list[Floats]
) -> Ints | None:
    """The partition of lowest inertia over `initial_centres`; None if k is infeasible."""
    units, pairs = constraints.unit_indices, constraints.cannot_link_pairs
    group_count, k = constraints.group_count, len(initial_centres[0])
    means = compute_group_means(points, units) if group_count else np.ascontiguousarray(points)
    sizes, graph = np.bincount(units).astype(float), build_conflict_graph(pairs, group_count)
    starts = np.array([_compute_costs(means, c).argmin(axis=1) for c in initial_centres])
    if len(pairs):
        has_conflict = (starts[:, pairs[:, 0]] == starts[:, pairs[:, 1]]).any(axis=1)
        for index in np.flatnonzero(has_conflict):
            cost = _compute_costs(means[:group_count], initial_centres[index])
            cost = (cost - cost.min(axis=1, keepdims=True)) * sizes[:group_count, None]
            if index:  # the previous start is feasible
                starts[index, :group_count] = refine_colouring(
                    cost, pairs, starts[index - 1, :group_count]
                )
            elif (colouring := find_colouring(cost, pairs)) is not None:
                starts[index, :group_count] = colouring
            else:
                return None
    best, min_inertia = None, np.inf
    for clusters in {start.tobytes(): start for start in starts}.values():
        inertia = _move_units(means, sizes, clusters, k, graph.indptr, graph.indices)
        if inertia < min_inertia * (1 - 1e-6):  # so that rounding breaks no tie
            best, min_inertia = clusters[units], inertia
    return best


def _compute_costs(points: Floats, centres: Floats) -> Floats:
    """Squared distances to the centres, minus each point's squared norm."""
    return compute_squared_norms(centres) - 2 * points @ centres.T


def draw_initial_centres(squared_distances: Floats, k: int, start_count: int) -> Ints:
    """k-means++ initialisation: `start_count` × k item indices."""
    uniforms = np.random.default_rng(0).random((k, start_count, 1))
    centre_indices = np.empty((start_count, k), dtype=np.intp)
    min_distances = np.ones((start_count, len(squared_distances)))
    for index, uniform in enumerate(uniforms):
        cumulative = min_distances.cumsum(axis=1)
        centre_indices[:, index] = drawn = (cumulative < uniform * cumulative[:, -1:]).sum(axis=1)
        distances = squared_distances[drawn]
        min_distances = np.minimum(min_distances, distances) if index else distances
    return centre_indices


@kernel
def _move_units(
    means: Floats, sizes: Floats, clusters: Ints, k: int, indptr: Ints, cannot_linked: Ints
) -> float:
    """Hartigan's algorithm on `clusters`, in place. Returns the inertia.

    `indptr` and `cannot_linked` are the CSR conflict graph. No cluster stays empty.
    """
    unit_count, dimension_count = means.shape
    centres, weights = np.zeros((k, dimension_count)), np.zeros(k)
    for unit in range(unit_count):
        _update_centre(centres, weights, clusters[unit], means[unit], sizes[unit])
    forbidden_at = np.full(k, -1)
    for sweep in range(MAX_SWEEPS):
        moved = False
        for unit in range(unit_count):
            current, size, step = clusters[unit], sizes[unit], sweep * unit_count + unit
            if weights[current] == size:
                continue
            forbidden_at[current] = step
            if unit < len(indptr) - 1:
                for neighbour in cannot_linked[indptr[unit] : indptr[unit + 1]]:
                    forbidden_at[clusters[neighbour]] = step
            best = current
            distance = _compute_squared_distance(means, unit, centres, current)
            min_cost = distance * weights[current] / (weights[current] - size) - 1e-12
            for other in range(k):
                if forbidden_at[other] != step:
                    cost = _compute_squared_distance(means, unit, centres, other) * weights[other]
                    cost = cost / (weights[other] + size) if weights[other] else -1.0
                    if cost < min_cost:
                        best, min_cost = other, cost
            if best != current:
                _update_centre(centres, weights, current, means[unit], -size)
                _update_centre(centres, weights, best, means[unit], size)
                clusters[unit], moved = best, True
        if not moved:
            break
    inertia = 0.0
    for unit in range(unit_count):
        inertia += sizes[unit] * _compute_squared_distance(means, unit, centres, clusters[unit])
    return inertia


@kernel
def _update_centre(
    centres: Floats, weights: Floats, cluster: int, point: Floats, size: float
) -> None:
    weights[cluster] += size
    for axis in range(len(point)):
        centres[cluster, axis] += (point[axis] - centres[cluster, axis]) * size / weights[cluster]


@kernel
def _compute_squared_distance(means: Floats, unit: int, centres: Floats, cluster: int) -> float:
    total = 0.0
    for axis in range(means.shape[1]):
        total += (means[unit, axis] - centres[cluster, axis]) ** 2
    return total
