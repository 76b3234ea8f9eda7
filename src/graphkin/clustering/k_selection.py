"""Testing for cluster structure, and selecting the number of clusters k.

The default method's unconstrained partitions are scored, whichever method makes the final clusters.
This needs no resampling, and `MAX_TESTED_ITEMS` bounds its cost.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import orth

from graphkin.clustering.clusterability import (
    SKEWNESS_COMPONENT_COUNTS,
    run_skewness_test,
    run_split_test,
)
from graphkin.clustering.guided.model import GuidedWalkModel
from graphkin.clustering.separation import MIN_CLUSTER_SIZE, compute_separation, compute_silhouette
from graphkin.compute.arrays import Floats, Ints
from graphkin.data.constraints import Constraints
from graphkin.preprocessing.batches import build_batch_design

STRUCTURE_ALPHA = 0.015  # of the test; a significant separation also counts as structure
MIN_SIGNIFICANT_SEPARATION = 0.7  # reached by about 1 in 200 null data sets
CLEAR_SEPARATION = 1.5  # above it, there is a gap between two clusters
K_PENALTY_EXPONENT = 0.2  # the silhouette is divided by k to this power
MAX_TESTED_ITEMS = 1000


@dataclass(frozen=True)
class KSelection:
    """The validity of each k. Lists and arrays hold one value for each k from 1."""

    item_indices: Ints  # the tested items
    partitions: list[Ints]
    separations: list[Floats]  # by cluster
    silhouette: Floats
    p_value: float  # against correlated, unimodal noise
    has_structure: bool
    gap_threshold: float  # the largest k whose separation exceeds it is preferred

    @property
    def separation(self) -> Floats:
        """By k, the separation of the least separated cluster."""
        return np.array([by_cluster.min() for by_cluster in self.separations])

    @property
    def isolation(self) -> Floats:
        """By k, the separation of the most separated cluster."""
        return np.array([np.fmax.reduce(by_cluster) for by_cluster in self.separations])

    def classify_structure(self, k: int) -> str:
        """The value of the `structure` column: "clear", "overlapping" or "none"."""
        if k == 1 or not self.has_structure:
            return "none"
        return "clear" if self.separation[k - 1] > CLEAR_SEPARATION else "overlapping"

    def rank_k_values(self) -> Ints:
        """Each k from 2, by penalised silhouette. A larger k with gaps throughout comes first."""
        k_values = np.arange(2, len(self.partitions) + 1)
        scores = self.silhouette[1:] / k_values**K_PENALTY_EXPONENT
        ranked = k_values[np.argsort(-scores, kind="stable")]
        finest = k_values[self.separation[1:] > self.gap_threshold].max(initial=0)
        return ranked[np.argsort(ranked != max([finest, *ranked[:1]]), kind="stable")]

    @property
    def best_k(self) -> int:
        return int(self.rank_k_values()[0]) if self.has_structure and self.partitions[1:] else 1


def evaluate_cluster_counts(
    model: GuidedWalkModel,
    constraints: Constraints,
    max_k: int,
    seed: int,
    batches: Ints | None = None,
) -> KSelection:
    """Score each k up to `max_k`. `constraints` only give their items priority in the subsample."""
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation(len(constraints))
    constrained = shuffled[constraints.group_indices[shuffled] >= 0][: MAX_TESTED_ITEMS // 5]
    item_indices = np.sort(pd.unique(np.append(constrained, shuffled))[:MAX_TESTED_ITEMS])
    [tree] = model(item_indices, [Constraints.build(len(item_indices))])
    distinct_count = len(np.unique(tree.points.round(5), axis=0))
    max_k = max(1, min(max_k, len(item_indices) // MIN_CLUSTER_SIZE, distinct_count))
    partitions = [tree.cut(k) for k in range(1, max_k + 1)]
    silhouettes = [
        compute_silhouette(tree.compute_embedding(partition.max() + 1), partition)
        for partition in partitions
    ]
    batch_basis = None if batches is None else orth(build_batch_design(batches[item_indices]))
    # Centring small batches mirrors their samples, which removes skewness and inflates separation.
    has_small_batches = batch_basis is not None and batch_basis.shape[1] > len(item_indices) / 5
    p_value = 1.0
    if len(item_indices) >= 2 * MIN_CLUSTER_SIZE and distinct_count > 1:
        p_value = run_split_test(tree.genes, rng, batch_basis)
        if not has_small_batches:
            saturation = model.hyperparameters.saturation
            points = tree.get_shrunk_components(saturation, max(SKEWNESS_COMPONENT_COUNTS))
            product = p_value * run_skewness_test(points, rng)
            p_value = float(product * (1 - np.log(product)))  # Fisher's combination
    separations = [compute_separation(tree.points, partition) for partition in partitions]
    is_separated = not has_small_batches and any(
        scores.min() > MIN_SIGNIFICANT_SEPARATION for scores in separations
    )
    has_structure = p_value <= STRUCTURE_ALPHA or is_separated
    # Chance gaps are rarer in few dimensions.
    gap_threshold = CLEAR_SEPARATION * (1 + 2 * model.profile_weight) / 3
    return KSelection(
        item_indices,
        partitions,
        separations,
        np.array(silhouettes),
        p_value,
        has_structure,
        gap_threshold,
    )


def select_constrained_k(selection: KSelection, constraints: Constraints, min_k: int) -> int:
    """Adjust `selection.best_k` to the constraints, which need at least `min_k` clusters.

    Clusters with the same majority group count once. A cluster without constrained items counts if
    it is clearly separated, or if there are no cannot-links.
    """
    k, groups = selection.best_k, constraints.group_indices[selection.item_indices]
    counts = np.zeros((k, constraints.group_count + 1))  # column 0 wins if a row is empty
    np.add.at(counts, (selection.partitions[k - 1][groups >= 0], groups[groups >= 0] + 1), 1)
    majority_groups = counts.argmax(axis=1)
    constrained_count, is_extra = len(set(majority_groups) - {0}), majority_groups == 0
    if min_k > 1:
        constrained_count = max(constrained_count, min_k)
        is_extra &= selection.separations[k - 1] > CLEAR_SEPARATION
    return min(constrained_count + int(is_extra.sum()), constraints.max_cluster_count)
