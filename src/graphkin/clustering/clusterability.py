"""Two tests of the null hypothesis that the items are one symmetric, unimodal distribution.

The null allows any correlations and heavy tails, so a component's variance is no evidence. The
tests look for a bimodal component, and for the skewness that several subtypes cause.
"""

import numpy as np

from graphkin.clustering.guided.features import scale_row_norms
from graphkin.clustering.null_model import draw_orthonormal_frame
from graphkin.compute.arrays import Floats
from graphkin.preprocessing.pca import compute_pca_scores
from graphkin.stats.descriptive import compute_squared_norms

MAX_NULL_REPLICATES = 4999
SPLIT_COMPONENT_COUNT = 3
ROTATED_COMPONENT_COUNT = 7
TWO_MEANS_ITERATIONS = 3  # they tilt a split from its component towards the others
SPLIT_GENE_COUNT = 10
CLIP_DEVIATIONS = 2.5
SKEWNESS_COMPONENT_COUNTS = (2, 20)


def run_split_test(
    genes: Floats, rng: np.random.Generator, batch_basis: Floats | None = None
) -> float:
    """The p-value of the best two-way split along a leading component, by a rotation test.

    A split is scored by its fit to the component and to its best genes. Rotating the items keeps
    all correlations between genes and leaves one Gaussian. `genes` is items × genes, and
    `batch_basis` an orthonormal basis of the batch effects that were removed.
    """
    limit = CLIP_DEVIATIONS * genes.std(axis=0)  # an extreme value would tilt a component
    genes = np.clip(genes, -limit, limit)
    genes -= genes.mean(axis=0)
    if batch_basis is not None:  # the null replicates must be orthogonal to it too
        genes -= batch_basis @ (batch_basis.T @ genes)
    points = compute_pca_scores(genes)
    item_count, component_count = points.shape
    replicate_count = _get_replicate_count(item_count)
    max_rank = item_count - 1 - (0 if batch_basis is None else batch_basis.shape[1])
    points, component_count = points[:, :max_rank], min(component_count, max_rank)
    variances = compute_squared_norms(points.T)
    axes = points / np.sqrt(variances)
    rotated_count = min(component_count, item_count // 3 + 1, ROTATED_COMPONENT_COUNT)
    genes = genes / np.sqrt(compute_squared_norms(genes.T) + 1e-30)
    loadings = (axes.T.astype(genes.dtype) @ genes).astype(np.float32)
    nulls = draw_orthonormal_frame((replicate_count, item_count, rotated_count), rng, batch_basis)
    frames = np.concatenate([axes[None, :, :rotated_count], nulls])  # the observed frame first
    # Under the null, a split's part outside the rotated components has a random direction.
    normal = rng.standard_normal((replicate_count + 1, max_rank - rotated_count))
    null_directions = scale_row_norms(normal, 0)[:, : component_count - rotated_count]

    def score_splits(contrasts: Floats, projections: Floats) -> Floats:
        norms = np.sqrt(np.maximum(1 - compute_squared_norms(projections), 0))
        remainder = null_directions * norms[:, None]
        remainder[0] = contrasts[0] @ axes[:, rotated_count:]
        r_squared = (np.hstack([projections, remainder], dtype=np.float32) @ loadings) ** 2
        gene_count = min(SPLIT_GENE_COUNT, r_squared.shape[1])
        best = np.partition(r_squared, -gene_count, axis=1)[:, -gene_count:]
        return -np.log1p(-np.minimum(best, 0.999)).mean(axis=1)

    statistics = []
    for axis in range(min(rotated_count, SPLIT_COMPONENT_COUNT)):
        scores = frames[:, :, axis]
        for iteration in range(TWO_MEANS_ITERATIONS + 1):
            contrasts = _find_best_splits(scores)
            projections = (contrasts[:, None] @ frames)[:, 0]
            if iteration in (0, TWO_MEANS_ITERATIONS):
                statistics.append(score_splits(contrasts, projections))
            if not iteration:
                statistics.append(-np.log(1 + 1e-6 - projections[:, axis] ** 2))
            scores = (frames @ (projections * variances[:rotated_count])[..., None])[..., 0]
    return _compute_min_p_value(statistics)


def _find_best_splits(rows: Floats) -> Floats:
    """For each centred row, the unit contrast of its best split in two."""
    n = rows.shape[1]
    ordered, n_lower = np.sort(rows, axis=1), np.arange(1, n)
    projections = -ordered.cumsum(axis=1)[:, :-1] * np.sqrt(n / (n_lower * (n - n_lower)))
    projections *= np.minimum(n_lower, n - n_lower) >= max(3, n / 5)  # outliers make no split
    is_upper = rows > np.take_along_axis(ordered, projections.argmax(axis=1)[:, None], axis=1)
    return scale_row_norms(is_upper - is_upper.mean(axis=1, keepdims=True), 0)


def run_skewness_test(points: Floats, rng: np.random.Generator) -> float:
    """The p-value of multivariate skewness, by a sign-flip test on items × components `points`.

    It uses only the directions from the spatial median, so it is robust to heavy tails.
    """
    signs = rng.choice(np.array([-1, 1], dtype=np.float32), (MAX_NULL_REPLICATES + 1, len(points)))
    signs[0] = 1
    counts = sorted({min(count, len(points) // 3 + 1) for count in SKEWNESS_COMPONENT_COUNTS})
    return _compute_min_p_value([_compute_skewness(points[:, :count], signs) for count in counts])


def _compute_skewness(points: Floats, signs: Floats) -> Floats:
    """By row of `signs`, the third spherical harmonic of the sign-flipped directions."""
    for _ in range(20):
        weights = 1 / np.sqrt(compute_squared_norms(points) + 1e-12)
        points = points - weights @ points / weights.sum()
    directions = scale_row_norms(points, 0).astype(np.float32)
    cosines = directions @ directions.T
    np.fill_diagonal(cosines, 0)
    squares = cosines * cosines
    # The cube minus its linear part, which centring constrains but sign flips would not.
    harmonic = cosines * (squares - (squares * squares).sum() / (squares.sum() or 1))
    return np.einsum("ij,ij->i", signs @ harmonic, signs)


def _compute_min_p_value(statistics: list[Floats]) -> float:
    """The min-p combination. Each statistic holds the observed value, then the null replicates."""
    scores = np.array(statistics, dtype=float)
    scores = (scores / (np.abs(scores).max(axis=1, keepdims=True) + 1e-300)).round(5)  # for ties
    ranks = np.min([len(row) - np.searchsorted(np.sort(row), row) for row in scores], axis=0)
    return float((ranks <= ranks[0]).mean())


def _get_replicate_count(item_count: int) -> int:
    """Small studies get more replicates: they are cheaper, and their p-values often marginal."""
    return int(np.clip(50_000 // item_count, 999, MAX_NULL_REPLICATES))
