"""Refinement of a partition by a leave-one-out linear discriminant.

With far more genes than samples, a discriminant fits any partition. Leaving the item out stops its
current cluster from confirming itself.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dtrsm

from graphkin.clustering.guided.colouring import refine_colouring
from graphkin.clustering.guided.hyperparameters import Hyperparameters
from graphkin.compute.arrays import Floats, Ints
from graphkin.data.constraints import Constraints
from graphkin.preprocessing.feature_selection import select_largest
from graphkin.stats.descriptive import compute_r_squared, compute_squared_norms

CONVERGENCE_TOLERANCE = 0.05  # on the largest change of a probability


@dataclass(frozen=True)
class SoftPartition:
    probabilities: Floats  # items × clusters; rows sum to 1
    clusters: Ints  # satisfies the constraints, and uses every cluster
    predicted: Floats  # items × clusters: leave-one-out predictions, ignoring the constraints

    @classmethod
    def from_clusters(cls, clusters: Ints) -> SoftPartition:
        one_hot = np.eye(clusters.max() + 1)[clusters]
        return cls(one_hot, clusters, one_hot)


def refine_partitions(
    genes: Floats,
    points: Floats,
    constraints: Constraints,
    starts: list[SoftPartition],
    violation_rate: float,
    hyperparameters: Hyperparameters,
) -> list[SoftPartition]:
    """Refine each start on the principal components, then on its marker genes.

    An unconstrained item has half the weight, and less as `violation_rate` grows.
    """
    weights = np.where(constraints.group_indices >= 0, 1, (1 - violation_rate) / 2)
    weights /= weights.mean()
    max_iterations, marker_count = hyperparameters.max_iterations, hyperparameters.marker_count
    predict, refined = fit_leave_one_out_ridge(points, weights), []
    for start in starts:
        state = first = _run_em(predict, weights, constraints, start, max_iterations)
        if marker_count:
            markers = _select_markers(genes, state.probabilities * weights[:, None], marker_count)
            predict_from_markers = fit_leave_one_out_ridge(markers, weights)
            state = _run_em(predict_from_markers, weights, constraints, state, max_iterations)
        refined.append(SoftPartition(state.probabilities, state.clusters, first.predicted))
    return refined


def fit_leave_one_out_ridge(points: Floats, weights: Floats) -> Callable[[Floats], Floats]:
    """Ridge regression with penalty 1. The predictor maps targets y to (Hy − hy) / (1 − h)."""
    if points.shape[1] > len(points):  # the Cholesky factor has the same inner products
        gram = (points @ points.T).astype(float)
        gram.flat[:: len(points) + 1] += 1e-5 * (gram.max() or 1)  # jitter
        points = np.linalg.cholesky(gram)
    normalised_weights, row_weights = weights / weights.sum(), weights[:, None]
    centred = points - normalised_weights @ points
    weighted = centred * np.sqrt(row_weights)
    scatter = weighted.T @ weighted
    scatter.flat[:: len(scatter) + 1] += 1
    whitened = dtrsm(1.0, np.linalg.cholesky(scatter), centred.T, lower=1).T
    leverage = row_weights * compute_squared_norms(whitened)[:, None] + normalised_weights[:, None]

    def predict(targets: Floats) -> Floats:
        fitted = whitened @ (whitened.T @ (row_weights * targets)) + normalised_weights @ targets
        return (fitted - leverage * targets) / (1 - leverage)

    return predict


def _run_em(
    predict: Callable[[Floats], Floats],
    weights: Floats,
    constraints: Constraints,
    state: SoftPartition,
    max_iterations: int,
) -> SoftPartition:
    """Alternate predictions and probabilities; stop before a cluster would become empty."""
    k = state.probabilities.shape[1]
    constrained_indices = np.flatnonzero(constraints.group_indices >= 0)
    group_indices = constraints.group_indices[constrained_indices]
    group_clusters: Ints = np.empty(constraints.group_count, dtype=np.intp)
    group_clusters[group_indices] = state.clusters[constrained_indices]
    for _ in range(max_iterations):
        predicted = predict(state.probabilities)
        scores = _compute_discriminant_scores(predicted, state.probabilities * weights[:, None])
        probabilities = np.exp(scores - scores.max(axis=1, keepdims=True))
        if constraints.group_count:
            cost = np.zeros((constraints.group_count, k))
            np.subtract.at(cost, group_indices, scores[constrained_indices])
            group_clusters = refine_colouring(cost, constraints.cannot_link_pairs, group_clusters)
            probabilities[constrained_indices] = np.eye(k)[group_clusters[group_indices]]
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        clusters = probabilities.argmax(axis=1)
        if not np.bincount(clusters, minlength=k).all():
            break
        change = np.abs(probabilities - state.probabilities).max()
        state = SoftPartition(probabilities, clusters, predicted)
        if change < CONVERGENCE_TOLERANCE:
            break
    return state


def _compute_discriminant_scores(predicted: Floats, weighted_membership: Floats) -> Floats:
    """Linear discriminant scores: Gaussians with a shared covariance, and a prior by size."""
    sizes = weighted_membership.sum(axis=0)
    means = weighted_membership.T @ predicted / sizes[:, None]
    within = (predicted.T * weighted_membership.sum(axis=1)) @ predicted - (means.T * sizes) @ means
    within /= sizes.sum()
    within.flat[:: len(sizes) + 1] += 0.1 * within.trace() / len(sizes) + 1e-9
    slopes = np.linalg.solve(within, means.T)
    return predicted @ slopes - (means * slopes.T).sum(axis=1) / 2 + np.log(sizes) / 2


def _select_markers(genes: Floats, weighted_membership: Floats, marker_count: int) -> Floats:
    """The genes of highest R², each scaled to a standard deviation proportional to its R²."""
    r_squared = compute_r_squared(genes, weighted_membership)
    best = select_largest(r_squared, marker_count)
    markers = genes.take(best, axis=1)
    deviations = np.sqrt(np.maximum(compute_squared_norms(markers.T) / len(genes), 1e-30))
    scales = r_squared[best] / (np.linalg.norm(r_squared[best]) or 1) / deviations
    return markers * scales.astype(genes.dtype)
