"""The influence of each label or constraint, by leave-one-out reclustering."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from graphkin.clustering.agreement import match_partitions
from graphkin.clustering.guided.landmarks import find_nearest_centres
from graphkin.clustering.tree import TreeBuilder
from graphkin.compute.arrays import Bools, Floats, Ints
from graphkin.compute.parallel import map_in_order
from graphkin.data.constraints import PriorKnowledge
from graphkin.stats.descriptive import compute_group_means

_MAX_FOLDS_PER_TASK = 16  # the folds of a task reuse one feature selection


@dataclass(frozen=True)
class ConstraintInfluence:
    """One value for each entry of a `PriorKnowledge`. The fields are columns of `effects.tsv`."""

    moved: Floats  # items that change cluster without it; NaN if its fold had other entries
    disputed: Bools  # whether the clusters computed without it violate it
    suggested: Ints  # for a disputed label, the class that the item joins instead, or −1


def compute_influence(
    build_trees: TreeBuilder,
    knowledge: PriorKnowledge,
    clusters: Ints,
    values: Floats,
    max_fold_count: int,
    threads: int,
) -> ConstraintInfluence:
    """Leave out each entry in turn, or each of `max_fold_count` folds if there are more entries.

    `clusters` is the partition under all entries, and `values` is items × components.
    """
    item_indices, k = np.arange(len(clusters)), int(clusters.max()) + 1

    def cluster_without(folds: Sequence[Ints]) -> list[Ints]:
        constraint_sets = [knowledge.drop_entries(fold).to_constraints() for fold in folds]
        return [tree.cut(k) for tree in build_trees(item_indices, constraint_sets)]

    order = _sort_by_discordance(knowledge, values)
    folds = [order[start::max_fold_count] for start in range(min(max_fold_count, len(knowledge)))]
    batch_size = max(1, min(_MAX_FOLDS_PER_TASK, len(folds) // threads))
    batches = [folds[start : start + batch_size] for start in range(0, len(folds), batch_size)]
    partitions = list(chain(*map_in_order(cluster_without, batches, threads)))
    moved = np.full(len(knowledge), np.nan)
    disputed, suggested = np.zeros(len(knowledge), dtype=bool), np.full(len(knowledge), -1)
    for fold, partition in zip(folds, partitions, strict=True):
        is_violated, classes = _find_violations(knowledge, fold, partition)
        disputed[fold], suggested[fold] = is_violated[fold], classes[fold]
        if len(fold) == 1:
            moved[fold] = (~match_partitions(partition, clusters)).sum()
    if len(knowledge) <= max_fold_count:
        # A wrong label can make correct ones disputed, so retest each without the more discordant.
        for entry in order[disputed[order]][1:]:
            earlier = order[: np.argmax(order == entry)]
            dropped_entries = np.append(earlier[disputed[earlier]], entry)
            [partition] = cluster_without([dropped_entries])
            is_violated, classes = _find_violations(knowledge, dropped_entries, partition)
            disputed[entry], suggested[entry] = is_violated[entry], classes[entry]
    disputed[_find_corroborated_labels(knowledge, disputed, values)] = False
    return ConstraintInfluence(moved, disputed, np.where(disputed, suggested, -1))


def _find_corroborated_labels(knowledge: PriorKnowledge, disputed: Bools, values: Floats) -> Ints:
    """The entries of disputed labels that match the nearest undisputed label."""
    labels, indices = knowledge.labels, knowledge.labelled_indices
    is_disputed = disputed[: len(indices)]
    queries, references = indices[is_disputed], indices[~is_disputed]
    if not (len(queries) and len(references)):
        return queries[:0]
    closest = references[find_nearest_centres(values[queries], values[references])[0]]
    return np.flatnonzero(is_disputed)[labels[closest] == labels[queries]]


def _find_violations(
    knowledge: PriorKnowledge, dropped_entries: Ints, partition: Ints
) -> tuple[Bools, Ints]:
    """By entry: whether `partition`, made without `dropped_entries`, violates it; and its class."""
    remaining = knowledge.drop_entries(dropped_entries)
    indices, remaining_indices = knowledge.labelled_indices, remaining.labelled_indices
    labels, clusters = knowledge.labels[indices], partition[indices]
    classes = remaining.get_majority_labels(partition)[clusters]
    class_count = knowledge.labels.max() + 1  # a (cluster, label) pair is coded as one integer
    occupied = partition[remaining_indices] * class_count + remaining.labels[remaining_indices]
    is_with_its_class = np.isin(clusters * class_count + labels, occupied)
    violated_labels = ~is_with_its_class & ((classes >= 0) | np.isin(labels, remaining.labels))
    first, second = partition[knowledge.pairs.T]
    violated_pairs = (first == second) != knowledge.is_must_link
    return np.append(violated_labels, violated_pairs), np.append(classes, np.full(len(first), -1))


def _sort_by_discordance(knowledge: PriorKnowledge, values: Floats) -> Ints:
    """Order the entries by how badly Euclidean distances fit them, the worst first."""
    mean_distance = 2 * values.var(axis=0).sum()
    pair_distances = np.array([np.sum((values[a] - values[b]) ** 2) for a, b in knowledge.pairs])
    discordance = np.where(
        knowledge.is_must_link, pair_distances - mean_distance, mean_distance - pair_distances
    )
    if len(knowledge.labelled_indices):
        points = values[knowledge.labelled_indices]
        labels = np.unique(knowledge.labels[knowledge.labelled_indices], return_inverse=True)[1]
        means, squared_norms = compute_group_means(points, labels), (points**2).sum(axis=1)
        distances = squared_norms[:, None] - 2 * points @ means.T
        distances += compute_group_means(squared_norms, labels)  # mean squared, to each class
        rows, class_sizes = np.arange(len(labels)), np.bincount(labels)[labels]
        within = distances[rows, labels] * class_sizes / np.maximum(class_sizes - 1, 1)
        distances[rows, labels] = np.inf
        between = np.minimum(distances.min(axis=1), 2 * mean_distance)
        # A class with one label has no within-class distance.
        discordance = np.append(np.where(class_sizes > 1, within - between, 0), discordance)
    return np.argsort(-discordance, kind="stable")
