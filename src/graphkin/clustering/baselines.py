"""Semi-supervised baselines, which `graphkin compare` scores against the default method.

A `Baseline` takes points (samples × dimensions), labels (from 0, or −1 for unknown), k and a
random generator, and returns each sample's cluster.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import LabelSpreading

from graphkin.clustering.separation import MIN_CLUSTER_SIZE, compute_silhouette
from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.parallel import limit_blas_threads
from graphkin.options.inputs import LINEAR_SCALE_TYPES, DataType
from graphkin.preprocessing.data_type import MIN_EXPRESSION_GENES
from graphkin.preprocessing.feature_selection import select_most_variable
from graphkin.preprocessing.normalisation import standardise_rows
from graphkin.stats.descriptive import compute_group_means

RESTART_COUNT = 10
VARIABLE_GENE_COUNT = 2000
INTENSITY_FLOOR = 10
MAX_CLUSTERS = 12
Baseline = Callable[[Floats, Ints, int, np.random.Generator], Ints]


def compute_conventional_coordinates(raw: Floats, logs: Floats, kind: DataType) -> Floats:
    """Conventional preprocessing: logs, highly variable genes, and rows of unit norm.

    `raw` and `logs` are the samples × genes values before and after graphkin's preprocessing.
    """
    if kind in LINEAR_SCALE_TYPES and not np.isnan(raw).any():
        per_million = raw / np.maximum(raw.sum(axis=1, keepdims=True), 1e-300) * 1e6
        use_floor = kind == "intensities" and np.median(raw) >= INTENSITY_FLOOR
        logs = np.log2(
            np.maximum(raw, INTENSITY_FLOOR) if use_floor else 1 + np.maximum(per_million, 0)
        )
    genes = logs[:, select_most_variable(logs, VARIABLE_GENE_COUNT)]
    genes = genes - genes.mean(axis=0)
    return normalise_coordinates(
        standardise_rows(genes) if genes.shape[1] >= MIN_EXPRESSION_GENES else genes
    )


def normalise_coordinates(values: Floats) -> Floats:
    """Centre, scale to a mean squared norm of 1, and rotate into no more columns than rows."""
    centred = values - values.mean(axis=0)
    if centred.shape[1] > len(centred):
        centred = np.linalg.qr(centred.T.astype(float)).R.T
    return centred / (np.sqrt((centred**2).sum() / len(centred)) or 1)


def fit_seeded_k_means(points: Floats, labels: Ints, k: int, rng: np.random.Generator) -> Ints:
    """k-means initialised at the class means (Basu et al. 2002); k-means++ adds other centres."""
    seeds = [points[labels == label].mean(axis=0) for label in range(labels.max() + 1)]
    start_count = RESTART_COUNT if len(seeds) < k else 1
    starts = [
        _add_centres(points, list(seeds), k, rng)
        if seeds
        else kmeans_plusplus(points, k, random_state=int(rng.integers(2**31)))[0]
        for _ in range(start_count)
    ]
    with limit_blas_threads():  # OpenMP's limit is per thread
        fits = [KMeans(k, init=start).fit(points) for start in starts]
    return min(fits, key=lambda fit: fit.inertia_).labels_


def fit_cop_k_means(points: Floats, labels: Ints, k: int, rng: np.random.Generator) -> Ints:
    """Constrained k-means (Wagstaff et al. 2001), the best of `RESTART_COUNT` starts.

    Classes are assigned to centres by minimum-cost matching, so every start is feasible.
    """
    is_labelled = labels >= 0
    membership = labels[is_labelled] == np.arange(labels.max() + 1)[:, None]
    fits = []
    for _ in range(RESTART_COUNT):
        centres = _add_centres(points, [], k, rng)
        clusters = np.full(len(points), -1)
        for _ in range(100):
            squared_distances = cdist(points, centres, "sqeuclidean")
            new_clusters = squared_distances.argmin(axis=1)
            new_clusters[is_labelled] = linear_sum_assignment(
                membership @ squared_distances[is_labelled]
            )[1][labels[is_labelled]]
            if np.array_equal(new_clusters, clusters):
                break
            clusters = new_clusters
            nonempty, codes = np.unique(clusters, return_inverse=True)
            centres[nonempty] = compute_group_means(points, codes)
        fits.append((((points - centres[clusters]) ** 2).sum(), clusters))
    return min(fits, key=lambda fit: fit[0])[1]


def fit_label_spreading(points: Floats, labels: Ints, k: int, rng: np.random.Generator) -> Ints:
    """Zhou et al. 2004, with a Gaussian kernel; it beat neighbour graphs on expression data."""
    return LabelSpreading(gamma=20, alpha=0.2).fit(points, labels).transduction_


def fit_logistic_regression(points: Floats, labels: Ints, k: int, rng: np.random.Generator) -> Ints:
    """Ridge-penalised, with the classes weighted equally, on the labelled samples alone."""
    if labels.max() < 1:
        return np.zeros(len(points), dtype=np.intp)
    points = points * 10**0.5  # a tenth of the default penalty
    model = LogisticRegression(class_weight="balanced", max_iter=1000)
    return model.fit(points[labels >= 0], labels[labels >= 0]).predict(points)


def fit_nearest_centroid(points: Floats, labels: Ints, k: int, rng: np.random.Generator) -> Ints:
    return cdist(points, compute_group_means(points[labels >= 0], labels[labels >= 0])).argmin(
        axis=1
    )


def fit_k_means_by_silhouette(points: Floats, rng: np.random.Generator) -> Ints:
    """k-means without labels, at the k with the best silhouette."""
    max_k = int(np.clip(len(points) // MIN_CLUSTER_SIZE, 2, MAX_CLUSTERS))
    partitions = [
        fit_seeded_k_means(points, np.full(len(points), -1), k, rng) for k in range(2, max_k + 1)
    ]
    return max(partitions, key=lambda codes: compute_silhouette(points, codes))


CLUSTERERS: dict[str, Baseline] = {
    "seeded-k-means": fit_seeded_k_means,
    "cop-k-means": fit_cop_k_means,
}
CLASSIFIERS: dict[str, Baseline] = {
    "label-spreading": fit_label_spreading,
    "logistic-regression": fit_logistic_regression,
    "nearest-centroid": fit_nearest_centroid,
}
BASELINES = CLUSTERERS | CLASSIFIERS


def _add_centres(points: Floats, centres: list[Floats], k: int, rng: np.random.Generator) -> Floats:
    """Add centres by k-means++ until there are k."""
    while len(centres) < k:
        weights = np.full(len(points), 1e-12)
        if centres:
            weights += cdist(points, centres, "sqeuclidean").min(axis=1)
        centres.append(points[rng.choice(len(points), p=weights / weights.sum())])
    return np.array(centres)
