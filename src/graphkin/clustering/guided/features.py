"""The guided walk's feature engineering: normalisation, gene weights and component shrinkage."""

import numpy as np

from graphkin.clustering.guided.hyperparameters import DEFAULT_HYPERPARAMETERS, Hyperparameters
from graphkin.compute.arrays import Floats, Ints
from graphkin.diagnostics import emit
from graphkin.preprocessing.feature_selection import select_largest
from graphkin.preprocessing.normalisation import (
    PANEL_GENE_COUNT,
    compute_profile_weight,
    standardise_rows,
)
from graphkin.stats.descriptive import compute_squared_norms


def centre_and_normalise(
    values: Floats, distance: str, hyperparameters: Hyperparameters = DEFAULT_HYPERPARAMETERS
) -> Floats:
    """Centre the genes, normalise the items and clip outliers; returns float32 items × genes."""
    if distance == "correlation":
        values = standardise_rows(values)
    means, profile_weight = values.mean(axis=0), compute_profile_weight(values.shape[1])
    normalise = (
        hyperparameters.expression_bin_count
        and distance == "euclidean"
        and not _has_separated_row_means(values)
    )
    centred = np.subtract(values, means, out=np.empty(values.shape, dtype=np.float32))
    centred[:, np.ptp(values, axis=0) == 0] = 0  # or rounding errors would be scaled up
    centred /= max(centred.max(), -centred.min()) or 1  # squares then fit single precision
    if normalise:
        bin_count = int(
            np.clip(len(means) // (4 * PANEL_GENE_COUNT), 1, hyperparameters.expression_bin_count)
        )
        for columns in np.array_split(np.argsort(means, kind="stable"), bin_count):
            block = centred.take(columns, axis=1)
            centred[:, columns] = block - profile_weight * block.mean(axis=1, keepdims=True)
        if profile_weight > 0.01:
            emit("expression_bins_centred")
    norms = np.sqrt(compute_squared_norms(centred))
    max_ratio = hyperparameters.max_norm_ratio / profile_weight
    limit = max_ratio * np.quantile(norms, 0.75)
    outliers = np.flatnonzero((norms > limit) & (limit > 0))
    if len(outliers):
        centred[outliers] *= limit / norms[outliers, None]
        centred -= centred.mean(axis=0)
        emit("outlier_norms_clipped", count=len(outliers), max_ratio=max_ratio)
    return centred


def _has_separated_row_means(values: Floats) -> bool:
    """Whether the row means form separate groups, and vary more than the column means."""
    row_means, trim_count = np.sort(values.mean(axis=1)), len(values) // 10
    widest_gap = np.diff(row_means[trim_count : len(row_means) - trim_count]).max(initial=0)
    return bool(widest_gap > row_means.std() / 2 and row_means.var() > values.mean(axis=0).var())


def compute_gene_weights(
    variances: Floats,
    profile_weight: float,
    hyperparameters: Hyperparameters = DEFAULT_HYPERPARAMETERS,
) -> Floats:
    """Weights of genes sorted by decreasing variance: (1 + rank/offset)^−½."""
    relative = variances / (variances[min(len(variances) - 1, PANEL_GENE_COUNT // 2)] or 1)
    by_rank = (1 + np.arange(len(variances)) / hyperparameters.rank_offset) ** -0.5
    # Among equal variances, as of standardised genes, rank means nothing.
    return np.maximum(by_rank, np.minimum(relative, 1) ** 4) ** profile_weight


def select_weighted_genes(
    values: Floats,
    gene_count: int,
    profile_weight: float,
    hyperparameters: Hyperparameters = DEFAULT_HYPERPARAMETERS,
) -> tuple[Floats, Ints]:
    """The most variable columns, centred and weighted to a mean squared norm of 1; and indices."""
    values = values - values.mean(axis=0)
    sum_of_squares = compute_squared_norms(values.T)
    order = select_largest(sum_of_squares, gene_count)
    weights = compute_gene_weights(sum_of_squares[order], profile_weight, hyperparameters)
    weights /= np.sqrt(weights**2 @ sum_of_squares[order] / len(values)) or 1
    genes = values.take(order, axis=1)
    genes *= weights.astype(genes.dtype)
    return genes, order


def shrink_components(points: Floats, mean_variance: float, saturation: float) -> Floats:
    """Give a component of variance v the variance v/(v + c), so that none dominates."""
    return points / np.sqrt(points.var(axis=0) / saturation + mean_variance)


def scale_row_norms(points: Floats, exponent: float) -> Floats:
    """Raise each row's norm to `exponent`; 0 gives unit vectors."""
    squared_norms = np.maximum(compute_squared_norms(points), 1e-30)
    return points * squared_norms[:, None] ** ((exponent - 1) / 2)
