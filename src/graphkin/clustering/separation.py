"""Internal measures of cluster validity."""

import numpy as np

from graphkin.clustering.distances import compute_squared_distances
from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.jit import kernel
from graphkin.stats.descriptive import compute_group_means

MIN_CLUSTER_SIZE = 3
MAX_COMPONENTS = 20
MAX_EFFECTIVE_SIZE = 50  # without this cap, any slight dip between large clusters would score high
UNIMODAL_RATIO = 3**0.5  # Δ/(σ + σ′) of the halves of a uniform, the flattest unimodal density


def compute_silhouette(points: Floats, clusters: Ints) -> float:
    """Rousseeuw's mean silhouette width, (b − a)/max(a, b). A singleton cluster counts 0."""
    _, clusters, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    rows = np.arange(len(clusters))
    if len(sizes) < 2:
        return np.nan
    mean_distances = (
        np.sqrt(compute_squared_distances(points)) @ np.eye(len(sizes))[clusters] / sizes
    )
    a = mean_distances[rows, clusters] * sizes[clusters] / np.maximum(sizes[clusters] - 1, 1)
    mean_distances[rows, clusters] = np.inf
    b = mean_distances.min(axis=1)
    return float(np.mean((b - a) / (np.maximum(a, b) + 1e-30) * (sizes[clusters] > 1)))


def compute_separation(points: Floats, clusters: Ints) -> Floats:
    """By cluster, the minimum of √m log(s/√3) over the others; about 0 at most if unimodal.

    s = Δ/(σ + σ′) along the line between two centres, and m is the harmonic mean of the sizes minus
    two. Each item is projected on a line fitted without it, or many genes would separate anything.
    Clusters smaller than `MIN_CLUSTER_SIZE` get NaN and are ignored by the others.
    """
    is_large = np.bincount(clusters) >= MIN_CLUSTER_SIZE
    separations, keep_mask = np.full(len(is_large), np.nan), is_large[clusters]
    if is_large.sum() < 2:
        return separations
    points = points[keep_mask, :MAX_COMPONENTS]
    clusters = (np.cumsum(is_large) - 1)[clusters[keep_mask]]
    centres = compute_group_means(points, clusters)
    sizes, offsets = np.bincount(clusters), points - centres[clusters]
    squared_norms = np.einsum("ij,ij->i", offsets, offsets)
    means, mean_squares = _compute_margin_moments(
        clusters, sizes, centres @ centres.T, offsets @ centres.T, squared_norms
    )
    deviations = np.sqrt(np.maximum(mean_squares - means**2, 0) * (sizes / (sizes - 1))[:, None])
    distance = np.maximum(means + means.T, 1e-30)
    deviation_sum = np.maximum(deviations + deviations.T, 1e-3 * distance)
    m = np.minimum(2 / np.add.outer(1 / (sizes - 2), 1 / (sizes - 2)), MAX_EFFECTIVE_SIZE)
    scores = np.sqrt(m) * np.log(np.maximum(distance / deviation_sum, 0.1) / UNIMODAL_RATIO)
    np.fill_diagonal(scores, np.inf)
    separations[is_large] = scores.min(axis=1)
    return separations


@kernel
def _compute_margin_moments(
    clusters: Ints, sizes: Ints, products: Floats, projections: Floats, squared_norms: Floats
) -> Floats:
    """By pair of clusters, the first two moments of the first's distances from the midpoint."""
    moments = np.zeros((2, len(sizes), len(sizes)))
    for item in range(len(clusters)):
        i, squared_norm = clusters[item], squared_norms[item]
        n = sizes[i] - 1  # without the item
        for j in range(len(sizes)):
            projection = projections[item, i] - projections[item, j]
            # The squared distance between the centres, and then with the item left out.
            distance = products[i, i] + products[j, j] - 2 * products[i, j]
            distance = max(distance - 2 * projection / n + squared_norm / (n * n), 1e-30)
            margin = (projection - squared_norm / n) * sizes[i] / n + distance / 2
            margin /= np.sqrt(distance)
            moments[0, i, j] += margin / sizes[i]
            moments[1, i, j] += margin * margin / sizes[i]
    return moments
