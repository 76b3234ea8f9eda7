"""Detecting the data type of a matrix from its distribution, independently of its units."""

import numpy as np

from graphkin.compute.arrays import Floats
from graphkin.options.inputs import DataType

MIN_EXPRESSION_GENES = 10  # fewer columns are coordinates, whose distribution implies no scale
MAX_LOG_VALUE = 100  # neither logs nor percentages exceed it
LONG_TAIL_RATIO = 3  # 99.9th over 90th percentile; about 1 to 2 for logs and proportions
MIN_COUNT_CV = 0.45  # the coefficient of variation that counts exceed in a gene with zeros
SUBSAMPLE_VALUE_COUNT = 1_000_000


def detect_data_type(values: Floats, is_unlogged: bool = False) -> DataType:
    """Detect what an expression matrix holds.

    Parameters
    ----------
    values : ndarray of shape (samples, genes)
        NaN marks a missing value.
    is_unlogged : bool
        Whether to consider only the data types that need a log transform.

    Returns
    -------
    {"counts", "abundances", "intensities", "proportions", "logs"}

    Examples
    --------
    >>> detect_data_type(np.random.default_rng(0).poisson(np.geomspace(1, 1e4, 50), (6, 50)))
    'counts'
    """
    if values.shape[1] >= MIN_EXPRESSION_GENES and _is_compositional(values):
        return "abundances"
    values = subsample_genes(values)
    minimum, maximum = np.nanmin(values), np.nanmax(values)
    if not (is_unlogged or _has_unlogged_distribution(values)):
        return "proportions" if minimum >= 0 and maximum <= 1 else "logs"
    if minimum < 0 or has_zeros_as_missing(values):
        return "intensities"
    if _compute_integer_fraction(values) > 0.5 and minimum < 2:
        return "counts"
    return "abundances" if minimum == 0 else "intensities"


def subsample_genes(values: Floats) -> Floats:
    """Evenly spaced columns of a large matrix, or all columns of a small one."""
    return values[:, :: max(1, min(values.size // SUBSAMPLE_VALUE_COUNT, values.shape[1] // 500))]


def has_zeros_as_missing(values: Floats) -> bool:
    """Whether zeros encode missing values: they are too far below the rest to be measurements."""
    is_zero, positive = values == 0, np.where(values > 0, values, np.nan)
    if not is_zero.any() or np.isnan(positive).all():
        return False
    sample_minima = np.fmin.reduce(positive, axis=1, keepdims=True)
    if np.median((positive == sample_minima).sum(axis=1)) > 2:  # single reads, in any unit
        return False
    if np.nanmin(sample_minima) >= MAX_LOG_VALUE:
        return True
    rarely_zero = positive[:, is_zero.any(axis=0) & ((values > 0).mean(axis=0) >= 2 / 3)]
    cv = np.nanstd(rarely_zero, axis=0, ddof=1) / np.nanmean(rarely_zero, axis=0)
    return bool(len(cv) >= MIN_EXPRESSION_GENES and np.median(cv) < MIN_COUNT_CV)


def _has_unlogged_distribution(values: Floats) -> bool:
    """Whether the values are large or have a long upper tail, and are rarely far below zero."""
    positive = values[values > 0]
    if values.shape[1] < MIN_EXPRESSION_GENES or not len(positive):
        return False
    tail_start, tail_end = np.quantile(positive, [0.9, 0.999])
    low, median, high = np.nanquantile(values, [0.01, 0.5, 0.99])
    if np.nanmin(values) < 0:  # background subtraction leaves small negative values
        return bool(median > 0 and high > -3 * low and (high > MAX_LOG_VALUE or high > 10 * median))
    maximum = positive.max()
    if maximum > 10 and _compute_integer_fraction(values) == 1 and low == 0 and high >= 2 * median:
        return True
    return bool(maximum > MAX_LOG_VALUE or tail_end > LONG_TAIL_RATIO * tail_start)


def _is_compositional(values: Floats) -> bool:
    """Whether all samples have the same total, as with TPM or relative abundances."""
    totals, means = np.nansum(values, axis=1), np.nanmean(values, axis=0)
    has_equal_totals = (
        len(values) > 1 and np.nanmin(values) >= 0 and np.ptp(totals) < 1e-3 * totals.mean()
    )
    # Quantile-normalised logs have equal totals too, but a narrow range.
    return bool(
        has_equal_totals and (means.max() > LONG_TAIL_RATIO * means.mean() or means.max() < 1)
    )


def _compute_integer_fraction(values: Floats) -> float:
    positive = values[values > 0]
    return float((np.rint(positive) == positive).mean()) if len(positive) else 0
