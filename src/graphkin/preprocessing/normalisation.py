"""From a raw expression matrix to finite values on a log scale."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from graphkin.compute.arrays import Bools, Floats, Ints
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError, format_option
from graphkin.options.inputs import LINEAR_SCALE_TYPES, DataType
from graphkin.preprocessing.data_type import (
    MIN_EXPRESSION_GENES,
    detect_data_type,
    has_zeros_as_missing,
    subsample_genes,
)
from graphkin.stats.descriptive import compute_group_means

PANEL_GENE_COUNT = 50  # far fewer genes are treated as coordinates, and far more as a profile
CANDIDATE_OFFSETS = 2.0 ** np.arange(2, -10, -0.5)  # multiples of the median gene's mean
MAX_SD_RATIO = 1.25  # after the log, of weakly to highly expressed genes
DETECTION_LIMIT_FACTOR = 3  # the minimum offset, as a multiple of shallow samples' detection limit


@dataclass(frozen=True)
class NormalisedExpression:
    values: Floats  # samples × retained genes
    retained_indices: Ints  # columns of the input
    data_type: DataType
    imputed_indices: tuple[Ints, Ints]  # rows and columns of `values`
    offset: float = 0  # c in log2(x + c)


def normalise_expression(
    values: Floats,
    *,
    kind: DataType | None = None,
    log: str = "auto",
    max_missing: float = 0.5,
    totals: Floats | None = None,
) -> NormalisedExpression:
    """Filter genes, divide by size factors, take logs and impute by the gene's mean.

    Parameters
    ----------
    values : ndarray of shape (samples, genes)
        NaN marks a missing value. It is not modified.
    kind : {"counts", "abundances", "intensities", "proportions", "logs"}, optional
        The data type, by default detected. Only the first three are scaled and logged.
    log : {"auto", "yes", "no"}
        Whether the values need a log transform, if `kind` is not set.
    max_missing : float
        Genes that are missing in a larger fraction of the samples are dropped.
    totals : ndarray of shape (samples,), optional
        The library sizes, if `values` holds only a selection of the genes.

    Returns
    -------
    NormalisedExpression

    Examples
    --------
    >>> normalise_expression(np.array([[1, 7, 2], [4, 7, np.nan], [6, 7, 8]])).values
    array([[1., 2.],
           [4., 5.],
           [6., 8.]])
    """
    observed_indices = np.flatnonzero(_filter_missing_genes(values, max_missing))
    values = values.take(observed_indices, axis=1).astype(float, copy=False)
    keep_mask = _is_variable(values)
    if not keep_mask.any():
        emit("samples_identical")
        return NormalisedExpression(values, observed_indices, kind or "logs", _impute(values))
    data_type = resolve_data_type(values, kind, log)
    if data_type == "intensities" and has_zeros_as_missing(subsample_genes(values)):
        emit("zeros_treated_as_missing", zero_count=np.count_nonzero(values == 0))
        values[values == 0] = np.nan
        keep_mask = _filter_missing_genes(values, max_missing) & _is_variable(values)
    elif data_type in LINEAR_SCALE_TYPES and values.shape[1] >= MIN_EXPRESSION_GENES:
        keep_mask |= np.fmax.reduce(values) > 0  # equal counts differ once they are scaled
    if not keep_mask.all():
        emit("constant_genes_dropped", gene_count=(~keep_mask).sum())
        values = values.compress(keep_mask, axis=1)
    formula, offset = (
        apply_log_transform(values, data_type, totals)
        if data_type in LINEAR_SCALE_TYPES
        else ("", 0)
    )
    emit("data_type_resolved", data_type=data_type, is_explicit=bool(kind) or log != "auto")
    emit("expression_normalised", data_type=data_type, formula=formula)
    return NormalisedExpression(
        values, observed_indices[keep_mask], data_type, _impute(values), offset
    )


def normalise_batches(values: Floats, batch: Ints, **settings: Any) -> NormalisedExpression:
    """`normalise_expression` for batches that may differ in data type and in missing genes.

    `batch` holds each sample's batch code. `values` may be modified.
    """
    batch_masks = [batch == code for code in np.unique(batch)]
    if not settings.get("kind") and settings.get("log", "auto") == "auto":
        data_types = [detect_data_type(values[mask]) for mask in batch_masks]
        if len({data_type in LINEAR_SCALE_TYPES for data_type in data_types}) > 1:
            for mask, data_type in zip(batch_masks, data_types, strict=True):
                if data_type in LINEAR_SCALE_TYPES:
                    batch_values = values[mask]
                    apply_log_transform(batch_values, data_type)
                    values[mask] = batch_values
            emit("unlogged_batches_transformed")
            settings["kind"] = "logs"
    result = normalise_expression(values, **settings)
    values, (rows, columns) = result.values, result.imputed_indices
    if len(rows):  # the mean over all batches would be an outlier within the sample's batch
        is_observed = np.ones(values.shape)
        is_observed[rows, columns] = 0
        codes = np.unique(batch, return_inverse=True)[1]
        fractions = compute_group_means(is_observed, codes)
        means = compute_group_means(values * is_observed, codes) / np.maximum(fractions, 1e-30)
        cells = codes[rows], columns
        values[rows, columns] = np.where(fractions[cells] > 0, means[cells], values[rows, columns])
    return result


def resolve_data_type(values: Floats, kind: DataType | None, log: str) -> DataType:
    """The data type that the options `kind` and `log` imply, or else the detected one."""
    return kind or ("logs" if log == "no" else detect_data_type(values, log == "yes"))


def _is_variable(values: Floats) -> Bools:
    return np.fmax.reduce(values) > np.fmin.reduce(values)


def _filter_missing_genes(values: Floats, max_missing: float) -> Bools:
    """The mask of the genes to keep."""
    drop_mask = np.isnan(values).mean(axis=0) > max_missing
    if drop_mask.all():
        raise GraphkinError(
            f"Every gene is missing in more than {max_missing:.0%} of the samples. Raise "
            f"{format_option('max_missing', max_missing)}, or remove the least complete samples."
        )
    if drop_mask.any():
        emit("incomplete_genes_dropped", gene_count=drop_mask.sum(), max_missing=max_missing)
    return ~drop_mask


def apply_log_transform(
    values: Floats, data_type: DataType, totals: Floats | None = None
) -> tuple[str, float]:
    """Replace x by log2(x / size factor + c), in place. Returns the formula as text, and c."""
    argument = "max(x, 0)" if np.nanmin(values) < 0 else "x"
    np.maximum(values, 0, out=values)
    power = get_scaling_power(data_type, values.shape[1])
    values /= estimate_size_factors(values, totals)[:, None] ** power
    offset = estimate_log_offset(subsample_genes(values))
    values += offset
    np.log2(values, out=values)
    scaling = " after dividing each sample by its size factor" if power > 0.01 else ""
    return f"log2({argument} + {offset:.2g}){scaling}", offset


def compute_profile_weight(gene_count: int) -> float:
    """How far the genes are treated as an expression profile: 0 for a few, 1 for hundreds.

    >>> [round(compute_profile_weight(count), 2) for count in (2, 20, 50, 100, 200)]
    [0.0, 0.15, 0.63, 0.98, 1.0]
    """
    return float(-np.expm1(-((gene_count / PANEL_GENE_COUNT) ** 2)))


def get_scaling_power(data_type: DataType, gene_count: int) -> float:
    """The exponent of the size factors.

    All intensities of a small panel may rise for a biological reason, but counts always scale
    with the sequencing depth.
    """
    if data_type == "intensities":
        return compute_profile_weight(gene_count)
    return gene_count >= MIN_EXPRESSION_GENES


def estimate_size_factors(values: Floats, totals: Floats | None = None) -> Floats:
    """Median-of-ratios size factors, or library sizes in sparse data, scaled to a median of 1.

    >>> estimate_size_factors(np.array([[1.0, 0, 3], [2, 0, 6], [8, 0, 24]])).tolist()
    [0.5, 1.0, 4.0]
    """
    always_positive = (values > 0).all(axis=0)
    if always_positive.sum() >= min(2 * PANEL_GENE_COUNT, values.shape[1] / 2):
        logs = np.log2(values[:, always_positive])
        factors = np.exp2(np.median(logs - logs.mean(axis=0), axis=1))
    elif totals is not None:
        factors = totals
    else:
        factors = np.nansum(values, axis=1)
        if np.isnan(values).any():  # divide by the expected fraction of the observed genes
            fractions = np.nanmean(values / np.where(factors > 0, factors, 1)[:, None], axis=0)
            factors /= np.maximum(np.einsum("ij,j->i", ~np.isnan(values), fractions), 1e-300)
    median = np.median(factors[factors > 0]) if factors.any() else 1
    return np.where(factors > 0, factors / median, 1)


def estimate_log_offset(values: Floats) -> float:
    """The smallest c from which on log(x + c) stabilises the variance across expression levels.

    Genes are binned into deciles of their mean. No bin's median standard deviation may exceed
    `MAX_SD_RATIO` times the largest among the top three bins.
    """
    means = np.nanmean(values, axis=0)
    order = np.argsort(means, kind="stable")[np.count_nonzero(means <= 0) :]
    if not len(order):
        return 1
    unit = float(np.median(means[order]))
    bins = np.array_split(np.arange(len(order)), min(10, len(order)))
    values = (values[:, order] / unit).astype(np.float32)
    compute_sd = np.nanstd if np.isnan(values).any() else np.std
    min_offset = 0.0
    if (values == 0).any():  # or the zeros and ones of shallow samples would form a cluster
        detection_limits = [np.quantile(row[row > 0], 0.1) for row in values if (row > 0).any()]
        min_offset = DETECTION_LIMIT_FACTOR * float(np.quantile(detection_limits, 0.9))
    offset = max(CANDIDATE_OFFSETS[0], min_offset)
    for candidate in CANDIDATE_OFFSETS[min_offset <= CANDIDATE_OFFSETS]:
        gene_sds = compute_sd(np.log(values + np.float32(candidate)), axis=0)
        bin_sds = [np.median(gene_sds[indices]) for indices in bins]
        if max(bin_sds) > MAX_SD_RATIO * max(bin_sds[-3:]):
            break
        offset = candidate
    return float(offset * unit)


def _impute(values: Floats) -> tuple[Ints, Ints]:
    """Replace NaN by the column mean, in place. Returns the rows and columns of those cells."""
    rows, columns = np.nonzero(np.isnan(values))
    if len(rows):
        unique_columns, inverse = np.unique(columns, return_inverse=True)
        values[rows, columns] = np.nanmean(values[:, unique_columns], axis=0)[inverse]
        emit("missing_values_imputed", value_count=len(rows))
    return rows, columns


def standardise_rows(values: Floats) -> Floats:
    """Centre each row and scale it to unit norm, so that squared distances are 2 − 2r."""
    centred = values - values.mean(axis=1, keepdims=True)
    norms = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(norms > 0, norms, 1)
