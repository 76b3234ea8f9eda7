"""The probability that an item is in its correct class.

Resamples also agree on noise and on gradients, so their agreement is not that probability. Here
the data are reclustered under other gene weights, with the constraints cross-validated. The model
multiplies two logistic terms: that the clusters are the classes, and that the item is in the
correct one. `python scripts/fit_clustering confidence` fits their coefficients.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from graphkin.clustering.agreement import align_partition
from graphkin.clustering.guided.features import scale_row_norms
from graphkin.clustering.guided.model import GuidedWalkModel
from graphkin.clustering.guided.refine import fit_leave_one_out_ridge
from graphkin.clustering.separation import compute_separation
from graphkin.compute.arrays import Bools, Floats, Ints
from graphkin.data.constraints import Constraints
from graphkin.stats.descriptive import compute_squared_norms
from graphkin.stats.shuffle import get_fixed_permutation

FOLD_COUNT = 3
RANK_OFFSET_FACTORS = (1 / 4, 4)  # multiples of `Hyperparameters.rank_offset`
# Intercept, any constraints, their held-out recovery, their cosine margin, structure found.
PARTITION_COEFFICIENTS = np.array([0.6, -1.6, 3.5, 2.3, 1.3])
ITEM_COEFFICIENTS = np.array([1.8, 2.5, 1.2])  # intercept, cosine margin, cluster separation
MIN_OBSERVED_FRACTION = 0.5  # below it, an item's confidence falls towards 1/k


@dataclass(frozen=True)
class ConfidenceFeatures:
    """The predictors of the confidence model: items × 5 for the partition, items × 3 per item."""

    partition_features: Floats
    item_features: Floats
    max_item_probability: Floats  # 0.5 midway between two clusters, however separate they are
    k: int

    def predict_confidence(
        self,
        observed_fraction: Floats | float = 1,
        partition_coefficients: Floats = PARTITION_COEFFICIENTS,
        item_coefficients: Floats = ITEM_COEFFICIENTS,
    ) -> Floats:
        """By item, the confidence, given the fraction of its values that were observed."""
        coverage = np.minimum(observed_fraction / MIN_OBSERVED_FRACTION, 1)
        partition_probability = expit(self.partition_features @ partition_coefficients) * coverage
        item_probability = np.minimum(
            expit(self.item_features @ item_coefficients), self.max_item_probability
        )
        return item_probability * (partition_probability + (1 - partition_probability) / self.k)


def compute_confidence_features(
    model: GuidedWalkModel, constraints: Constraints, clusters: Ints, has_structure: bool
) -> ConfidenceFeatures:
    """Compute the predictors of the confidence model. `has_structure` is that of `KSelection`."""
    k, is_constrained = int(clusters.max()) + 1, constraints.group_indices >= 0
    recovery_rate, margin = _cross_validate_clusters(model, constraints, clusters)
    [tree] = model(np.arange(len(clusters)), [constraints])
    directions = scale_row_norms(tree.compute_embedding(k), 0)
    cosine_margins = _compute_cosine_margins(directions, clusters, is_constrained)
    # Clipped, so that one extreme cluster cannot saturate the logistic term.
    separations = np.clip(np.nan_to_num(compute_separation(tree.points, clusters)), -1, 3)[clusters]
    smoothed_count = is_constrained.sum() + 2  # pseudocounts shrink the means of few items to 0
    partition_features = (
        1,
        is_constrained.any(),
        (recovery_rate[is_constrained] - 1 / k).sum() / (1 - 1 / k) / smoothed_count,
        cosine_margins[is_constrained].sum() / smoothed_count,
        has_structure,
    )
    # The cap rises from 0.5 at no margin to 1 at a quarter of the cluster's median margin.
    medians = np.array([np.median(margin[clusters == cluster]) for cluster in range(k)])
    max_item_probability = 0.5 + np.clip(2 * margin / np.maximum(medians[clusters], 1e-9), 0, 0.5)
    ones = np.ones(len(clusters))
    item_features = np.column_stack([ones, cosine_margins, separations])
    return ConfidenceFeatures(
        np.outer(ones, np.array(partition_features, float)), item_features, max_item_probability, k
    )


def _cross_validate_clusters(
    model: GuidedWalkModel, constraints: Constraints, clusters: Ints
) -> tuple[Floats, Floats]:
    """By item, over the trees without its constraints: its recovery rate and mean margin."""
    item_count, k = len(clusters), int(clusters.max()) + 1
    indices = np.flatnonzero(constraints.group_indices >= 0)
    indices = indices[get_fixed_permutation(len(indices))]
    indices = indices[np.argsort(constraints.group_indices[indices], kind="stable")]
    folds = np.full(item_count, -1)
    folds[indices] = np.arange(len(indices)) % FOLD_COUNT  # stratified by group
    constraint_sets = [
        constraints.drop_items(folds == fold_index)
        for fold_index in range(FOLD_COUNT if constraints.group_count else 1)
    ]
    recovery_rate, margin, evaluation_count = np.zeros((3, item_count))
    for factor in RANK_OFFSET_FACTORS:
        rank_offset = model.hyperparameters.rank_offset * factor
        hyperparameters = replace(model.hyperparameters, rank_offset=rank_offset)
        build_trees = replace(model, hyperparameters=hyperparameters)
        for fold_index, tree in enumerate(build_trees(np.arange(item_count), constraint_sets)):
            new_clusters = align_partition(tree.cut(k, strict=False), clusters)
            predict = fit_leave_one_out_ridge(tree.points, np.ones(item_count))
            predicted = predict(np.eye(k)[new_clusters])
            is_held_out = (folds < 0) | (folds == fold_index)
            recovery_rate += is_held_out * (new_clusters == clusters)
            margin += is_held_out * _compute_margins(predicted, clusters)
            evaluation_count += is_held_out
    return recovery_rate / evaluation_count, np.clip(margin / evaluation_count, -1, 1)


def _compute_cosine_margins(directions: Floats, clusters: Ints, is_constrained: Bools) -> Floats:
    """By item, the margin of its mean cosine to the other constrained items of its cluster."""
    membership = np.eye(clusters.max() + 1)[clusters] * is_constrained[:, None]
    cosines = directions @ (directions.T @ membership)
    cosines -= membership * compute_squared_norms(directions)[:, None]
    return _compute_margins(cosines / np.maximum(membership.sum(axis=0) - membership, 1), clusters)


def _compute_margins(scores: Floats, clusters: Ints) -> Floats:
    """By item, the score of its assigned cluster minus the best score of another."""
    is_assigned = np.eye(scores.shape[1], dtype=bool)[clusters]
    return scores[is_assigned] - np.where(is_assigned, -np.inf, scores).max(axis=1)
