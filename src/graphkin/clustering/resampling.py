"""Subsampling the items, reclustering, and the stability measures derived from that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from graphkin.clustering.agreement import match_partitions
from graphkin.clustering.tree import TreeBuilder, find_recovered_branches
from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.parallel import map_in_order
from graphkin.data.constraints import Constraints

RUNS_AT_OTHER_K = 20  # their 190 pairs suffice to compare values of k


def get_default_resample_count(item_count: int, max_resample_count: int) -> int:
    """`max_resample_count`, falling to 10 for large inputs."""
    return int(np.clip(100_000 // item_count, 10, max_resample_count))


def convert_percent_to_count(item_count: int, percent: float, minimum: int) -> int:
    return max(minimum, round(item_count * percent / 100))


def count_distinct_resamples(item_count: int, holdout_count: int, resample_count: int) -> int:
    """`resample_count`, or the number of distinct subsets if that is smaller."""
    smaller_count = min(holdout_count, item_count - holdout_count)
    return (
        resample_count
        if smaller_count > 64
        else min(resample_count, comb(item_count, smaller_count))
    )


def draw_resamples(
    item_count: int, holdout_count: int, resample_count: int, seed: int
) -> list[Ints]:
    """Each run's sorted item indices. No subset repeats until all have been used.

    >>> sorted(items.tolist() for items in draw_resamples(3, 1, 3, seed=0))
    [[0, 1], [0, 2], [1, 2]]
    """
    rng = np.random.default_rng([seed, holdout_count])
    subsets_by_key: dict[bytes, Ints] = {}
    distinct_count = count_distinct_resamples(item_count, holdout_count, resample_count)
    while len(subsets_by_key) < distinct_count:
        item_indices = np.sort(rng.permutation(item_count)[holdout_count:])
        subsets_by_key[item_indices.tobytes()] = item_indices
    distinct = list(subsets_by_key.values())
    return [distinct[run % distinct_count] for run in range(resample_count)]


def draw_constraints(
    classes: Ints, label_count: int, draw_count: int, seed: int
) -> list[Constraints]:
    """Each draw labels `label_count` random items with their true class."""
    rng = np.random.default_rng([seed, label_count, 1])
    constraint_sets = []
    for _ in range(draw_count):
        selected = rng.permutation(np.flatnonzero(classes >= 0))[:label_count]
        labels = np.full(len(classes), -1)
        labels[selected] = classes[selected]
        constraint_sets.append(Constraints.build(len(classes), labels))
    return constraint_sets


@dataclass(frozen=True)
class Resamples:
    """The results of resampling runs. Runs are independent, so shards can be concatenated."""

    partitions: Ints  # runs × values of k × items; −1 for a held-out item
    branches: Ints  # runs × merges, from `find_recovered_branches`

    def compute_support(self) -> Floats:
        """By merge, the fraction of runs that recover the branch."""
        return _divide_counts((self.branches > 0).sum(axis=0), (self.branches >= 0).sum(axis=0))


def cluster_resamples(
    build_trees: TreeBuilder,
    constraints: Constraints,
    subsets: Mapping[int, Ints],
    k_values: Sequence[int],
    full_linkage: Floats,
    k: int,
    threads: int,
) -> Resamples:
    """Cluster each subset, keyed by run index, at `k`; and compare its tree with `full_linkage`.

    The first `RUNS_AT_OTHER_K` runs are also cut at the other `k_values`.
    """

    def cluster_subset(run_index: int) -> tuple[Ints, Ints]:
        subset_constraints = constraints.subset(item_indices := subsets[run_index])
        [tree] = build_trees(item_indices, [subset_constraints])
        partitions = np.full((len(k_values), len(constraints)), -1, dtype=np.int32)
        for row, k_value in enumerate(k_values):
            if k_value == k or run_index < RUNS_AT_OTHER_K:
                partitions[row, item_indices] = tree.cut(
                    min(k_value, subset_constraints.max_cluster_count)
                )
        linkage = tree.get_linkage(min(k, subset_constraints.max_cluster_count))
        return partitions, find_recovered_branches(full_linkage, linkage, item_indices)

    resamples = Resamples(
        np.empty((len(subsets), len(k_values), len(constraints)), dtype=np.int32),
        np.empty((len(subsets), len(full_linkage)), dtype=np.int8),
    )
    for row, result in enumerate(
        map_in_order(cluster_subset, list(subsets), threads, "Resampling")
    ):
        resamples.partitions[row], resamples.branches[row] = result
    return resamples


def compute_item_agreement(partitions: Ints, clusters: Ints) -> Floats:
    """By item, the fraction of the `partitions` containing it that match `clusters` on it."""
    match_counts = np.zeros(len(clusters))
    for partition in partitions:
        present = partition >= 0
        match_counts[present] += match_partitions(partition[present], clusters[present])
    return _divide_counts(match_counts, (partitions >= 0).sum(axis=0))


def compute_consensus(partitions: Ints) -> Floats:
    """Items × items: of the `partitions` that contain both, the fraction that co-cluster them.

    >>> compute_consensus(np.array([[0, 0, 1], [0, 1, -1]]))[0].tolist()
    [1.0, 0.5, 0.0]
    """
    co_clustered = np.zeros((partitions.shape[1], partitions.shape[1]))
    for cluster in range(partitions.max(initial=-1) + 1):
        membership = (partitions == cluster).astype(np.float32)
        co_clustered += membership.T @ membership
    present = (partitions >= 0).astype(np.float32)
    return _divide_counts(co_clustered, present.T @ present)


def _divide_counts(counts: Floats | Ints, totals: Floats | Ints) -> Floats:
    return counts / np.where(totals > 0, totals, np.nan)
