"""Non-convex, well-separated clusters, found by random walks. k-means may cut across them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphkin.clustering.guided.ward import build_staged_ward_linkage
from graphkin.clustering.tree import cut_linkage
from graphkin.compute.arrays import Floats, Ints
from graphkin.data.constraints import Constraints

NEIGHBOUR_COUNT = 21
RANK_DECAY = 3.5  # the r-th neighbour has weight exp(−r / RANK_DECAY)
NON_MUTUAL_WEIGHT = 0.02  # of an edge between items that are not mutual neighbours
TELEPORT_WEIGHT = 1e-9  # connects isolated items, and avoids subnormal numbers


@dataclass(frozen=True)
class LandmarkGraph:
    """The nearest-neighbour graph of the landmarks, with their constraints."""

    squared_distances: Floats  # landmarks × landmarks
    constraints: Constraints

    def cut_ward_tree(self, k: int) -> Ints:
        """Ward's clusters, with must-links merged first and cannot-links last."""
        return cut_linkage(self._ward_linkage, k)

    def find_walk_clusters(self, k: int, baseline: Ints, max_escape_ratio: float) -> Ints | None:
        """Clusters of long walks, if their escape mass is below that ratio of the baseline's."""
        if len(self.squared_distances) < 2 * NEIGHBOUR_COUNT:
            return None
        max_mass = max_escape_ratio * self._compute_escape_mass(baseline)
        if max_mass < NON_MUTUAL_WEIGHT:
            return None
        clusters = cut_linkage(self._walk_linkage, k)
        return clusters if self._compute_escape_mass(clusters) < max_mass else None

    @cached_property
    def _merge_stages(self) -> Ints:
        """Landmarks × landmarks: 0 for a must-link, 2 for a cannot-link, else 1."""
        must, cannot = (
            self.constraints.get_must_link_mask(),
            self.constraints.get_cannot_link_mask(),
        )
        return cannot.view(np.int8) - must.view(np.int8) + 1

    @cached_property
    def _ward_linkage(self) -> Floats:
        sizes = np.ones(len(self.squared_distances))
        return build_staged_ward_linkage(self.squared_distances, self._merge_stages, sizes)

    @cached_property
    def _transitions(self) -> Floats:
        """The transition matrix of the mutual nearest-neighbour graph."""
        item_count = len(self.squared_distances)
        rows = np.arange(item_count)[:, None]
        distances = self.squared_distances.astype(np.float32)
        np.fill_diagonal(distances, np.inf)
        # Non-negative floats sort as their bits do; the appended index breaks ties portably.
        keys = distances.view(np.int32).astype(np.int64) << 32 | rows.T
        nearest = np.sort(keys, axis=1)[:, :NEIGHBOUR_COUNT] & 0xFFFFFFFF
        weights: Floats = np.zeros_like(distances)
        weights[rows, nearest] = np.exp(-np.arange(1, NEIGHBOUR_COUNT + 1) / RANK_DECAY)
        mutual, mean = np.sqrt(weights * weights.T), (weights + weights.T) / 2
        weights = mutual + mean * NON_MUTUAL_WEIGHT + TELEPORT_WEIGHT
        return weights / weights.sum(axis=1, keepdims=True)

    @cached_property
    def _walk_linkage(self) -> Floats:
        """Ward's tree on the Hellinger distances between walks of 64 and of 512 steps."""
        transitions = self._transitions
        distribution = np.linalg.matrix_power((transitions + transitions @ transitions) / 2, 8)
        hellinger = np.zeros_like(self.squared_distances)
        for _ in range(2):
            distribution = np.linalg.matrix_power(distribution, 8)
            roots = np.sqrt(distribution)
            hellinger += np.maximum(1 - roots @ roots.T, 0)
        return build_staged_ward_linkage(hellinger, self._merge_stages, np.ones(len(hellinger)))

    def _compute_escape_mass(self, clusters: Ints) -> float:
        """The summed probability of leaving one's cluster in one step."""
        return float(self._transitions.sum(where=clusters[:, None] != clusters))
