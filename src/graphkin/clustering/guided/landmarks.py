"""Landmarks: the subset of a large input on which the quadratic stages run."""

import numpy as np

from graphkin.compute.arrays import Floats, Ints
from graphkin.data.constraints import Constraints
from graphkin.stats.descriptive import compute_squared_norms
from graphkin.stats.shuffle import get_fixed_permutation

MAX_DENSE_ITEMS = 400
MAX_LANDMARKS = 2000
BLOCK_SIZE = 512  # items whose distances to all landmarks fit the CPU cache


def get_landmark_count(item_count: int, k: int) -> int:
    """At least 20 per cluster. It is constant beyond 4,800 items, so time is linear."""
    if item_count <= MAX_DENSE_ITEMS:
        return item_count
    return min(item_count, max(300, min(item_count // 8, 600), min(20 * k, MAX_LANDMARKS)))


def select_landmarks(points: Floats, constraints: Constraints, landmark_count: int) -> Ints:
    """A uniform sample of the items, plus the must-link groups it missed and distant items."""
    order = get_fixed_permutation(len(points))
    sample, remaining = np.split(order, [landmark_count - landmark_count // 5])
    groups, first = np.unique(constraints.group_indices[remaining], return_index=True)
    missed = first[(groups >= 0) & ~np.isin(groups, constraints.group_indices[sample])]
    # Drawing in proportion to squared distance reaches small, distant clusters (as k-means++).
    min_distances = find_nearest_centres(points, points[sample])[1][remaining]
    priority = min_distances / np.random.default_rng(0).exponential(size=len(remaining))
    priority[missed[: landmark_count // 10]] = np.inf
    extra = remaining[np.argsort(-priority, kind="stable")[: landmark_count // 5]]
    return np.sort(np.concatenate([sample, extra]))


def find_nearest_centres(points: Floats, centres: Floats) -> tuple[Ints, Floats]:
    """Each point's nearest centre, and its squared distance."""
    scaled_centres, centre_norms = -2 * centres.T, compute_squared_norms(centres)
    centre_indices = np.empty(len(points), dtype=np.intp)
    squared_distances = compute_squared_norms(points)
    for start in range(0, len(points), BLOCK_SIZE):
        block = points[start : start + BLOCK_SIZE] @ scaled_centres
        block += centre_norms
        centre_indices[start : start + BLOCK_SIZE] = best = block.argmin(axis=1)
        squared_distances[start : start + BLOCK_SIZE] += block[np.arange(len(block)), best]
    return centre_indices, squared_distances
