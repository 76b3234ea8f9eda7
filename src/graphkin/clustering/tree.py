"""The interface of clustering methods, and non-recursive operations on SciPy linkage matrices."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from graphkin.clustering.leaves import compute_node_spans
from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.jit import kernel
from graphkin.data.constraints import Constraints

MIN_BRANCH_JACCARD = 0.75  # a subset's node must exceed it to recover a branch


class ClusterTree(Protocol):
    """A hierarchy of n items. It may differ by k; `FixedTree` wraps one that does not."""

    def cut(self, k: int, strict: bool = True) -> Ints:
        """Return each item's cluster, shape (n,), using every index from 0 to k − 1.

        A method that enforces cannot-links raises `GraphkinError` if k is too small for them,
        unless `strict` is false.
        """

    def get_linkage(self, k: int) -> Floats:
        """Return a SciPy linkage, shape (n − 1, 4), whose last k − 1 merges join `cut(k)`."""


# Takes n sorted row indices, and sets of constraints that are indexed 0 to n − 1 like those rows.
# Returns one tree of the n items for each set. Several threads may call it at once.
TreeBuilder = Callable[[Ints, Sequence[Constraints]], Iterable[ClusterTree]]


@dataclass(frozen=True)
class FixedTree:
    """A tree that is the same for every k."""

    merges: Floats

    def cut(self, k: int, strict: bool = True) -> Ints:
        return cut_linkage(self.merges, k)

    def get_linkage(self, k: int) -> Floats:
        return self.merges


@kernel
def cut_linkage(linkage: Floats, k: int) -> Ints:
    """Undo the last k − 1 merges: exactly k clusters, even where heights are tied."""
    leaf_count = len(linkage) + 1
    clusters = np.zeros(2 * leaf_count - 1, dtype=np.intp)
    for row in range(leaf_count - 2, -1, -1):
        left, right = int(linkage[row, 0]), int(linkage[row, 1])
        clusters[left] = clusters[leaf_count + row]
        clusters[right] = leaf_count - 1 - row if row >= leaf_count - k else clusters[left]
    return clusters[:leaf_count]


@kernel
def build_single_linkage(distances: Floats) -> Floats:
    """Prim's minimum spanning tree as a linkage. On small trees SciPy's checks cost more."""
    leaf_count = len(distances)
    unvisited = np.arange(1, leaf_count)
    min_distances = np.full(leaf_count - 1, np.inf)
    visited = np.zeros(leaf_count, dtype=np.intp)
    heights = np.empty(leaf_count - 1)
    for step in range(leaf_count - 1):
        unvisited_count, best = leaf_count - 1 - step, 0
        for index in range(unvisited_count):
            min_distances[index] = min(
                min_distances[index], distances[visited[step], unvisited[index]]
            )
            if min_distances[index] < min_distances[best]:
                best = index
        visited[step + 1], heights[step] = unvisited[best], min_distances[best]
        unvisited[best] = unvisited[unvisited_count - 1]
        min_distances[best] = min_distances[unvisited_count - 1]
    # Each cluster is an interval of Prim's order, so only its two ends are tracked.
    other_end = np.arange(leaf_count)
    linkage = np.empty((leaf_count - 1, 4))
    for row, edge in enumerate(np.argsort(heights, kind="mergesort")):
        first, last = other_end[edge], other_end[edge + 1]
        linkage[row, 0] = min(visited[edge], visited[edge + 1])
        linkage[row, 1] = max(visited[edge], visited[edge + 1])
        linkage[row, 2], linkage[row, 3] = heights[edge], last - first + 1
        other_end[first], other_end[last] = last, first
        visited[first] = visited[last] = leaf_count + row
    return linkage


def find_recovered_branches(
    full_linkage: Floats, subset_linkage: Floats, item_indices: Ints
) -> Ints:
    """By merge of `full_linkage`: 1 if `subset_linkage` has the branch, else 0.

    −1 marks a branch with fewer than two of `item_indices`. A node that overlaps a branch by more
    than half contains the branch's median leaf, so only that leaf's ancestors are tried.
    """
    spans = *compute_node_spans(full_linkage), *compute_node_spans(subset_linkage)
    return _match_branches(*spans, subset_linkage, item_indices)


@kernel
def _match_branches(
    full_starts: Ints,
    full_sizes: Ints,
    starts: Ints,
    sizes: Ints,
    subset_linkage: Floats,
    item_indices: Ints,
) -> Ints:
    leaf_count, subset_size = (len(full_starts) + 1) // 2, len(item_indices)
    parent = np.full(2 * subset_size - 1, -1)
    for row in range(subset_size - 1):
        parent[int(subset_linkage[row, 0])] = subset_size + row
        parent[int(subset_linkage[row, 1])] = subset_size + row
    leaf_order = np.argsort(starts[:subset_size])
    full_positions = full_starts[item_indices]
    full_order = np.argsort(full_positions)
    sorted_positions = full_positions[full_order]
    recovered = np.zeros(leaf_count - 1, dtype=np.int8)
    for row in range(leaf_count - 1):
        low = full_starts[leaf_count + row]
        high = low + full_sizes[leaf_count + row]
        members = full_order[
            np.searchsorted(sorted_positions, low) : np.searchsorted(sorted_positions, high)
        ]
        if len(members) < 2:
            recovered[row] = -1
            continue
        left = right = np.sort(starts[members])[len(members) // 2]
        node, shared_count = leaf_order[left], 0
        while node >= 0 and MIN_BRANCH_JACCARD * sizes[node] < len(members) and not recovered[row]:
            while left > starts[node]:
                left -= 1
                shared_count += low <= full_positions[leaf_order[left]] < high
            while right < starts[node] + sizes[node]:
                shared_count += low <= full_positions[leaf_order[right]] < high
                right += 1
            union_count = len(members) + sizes[node] - shared_count
            recovered[row] = shared_count > MIN_BRANCH_JACCARD * union_count
            node = parent[node]
    return recovered
