"""Tests of association between a variable and a grouping of the samples."""

from dataclasses import dataclass

import numpy as np
import scipy  # loads the slow `scipy.stats` only on first use

from graphkin.compute.arrays import Floats, Ints

MIN_EXPECTED_COUNT = 5  # below it, the χ² approximation is unreliable
SIMULATED_TABLE_COUNT = 9999
MAX_BATCH_CELLS = 2**21  # simulated cells in memory at once; it affects the random draws


@dataclass(frozen=True)
class AssociationResult:
    """One test's result. The fields are columns of `associations.tsv`."""

    test: str
    statistic: float
    p_value: float
    effect_size: float
    effect: str  # the name of the effect size


def run_chi_squared_test(categories: Ints, groups: Ints) -> AssociationResult:
    """Pearson's χ² test of independence.

    Parameters
    ----------
    categories, groups : (samples,) int

    Returns
    -------
    AssociationResult
        With Cramér's V. The p-value is Fisher's exact for a 2 × 2 table, and simulated if an
        expected count is below `MIN_EXPECTED_COUNT`.

    Examples
    --------
    >>> halves = np.repeat([0, 1], 4)
    >>> print(round(run_chi_squared_test(halves, halves).p_value * 35, 6))
    1.0
    """
    table = scipy.stats.contingency.crosstab(categories, groups).count
    statistic, p_value = scipy.stats.chi2_contingency(table, correction=False)[:2]
    test, expected = "chi-squared", scipy.stats.contingency.expected_freq(table)
    if table.shape == (2, 2):
        test, p_value = "Fisher's exact", scipy.stats.fisher_exact(table).pvalue
    elif expected.min() < MIN_EXPECTED_COUNT:
        null_statistics = _simulate_chi_squared(table, expected)
        test = "chi-squared, simulated"
        p_value = (1 + (null_statistics >= statistic * (1 - 1e-9)).sum()) / (
            1 + SIMULATED_TABLE_COUNT
        )
    return AssociationResult(
        test, statistic, p_value, scipy.stats.contingency.association(table), "Cramér's V"
    )


def _simulate_chi_squared(table: Ints, expected: Floats) -> Floats:
    """Pearson's χ² of `SIMULATED_TABLE_COUNT` random tables with the margins of `table`."""
    distribution = scipy.stats.random_table(table.sum(axis=1), table.sum(axis=0), seed=0)
    batch_size = max(1, MAX_BATCH_CELLS // table.size)
    batches = (
        distribution.rvs(min(batch_size, SIMULATED_TABLE_COUNT - start))
        for start in range(0, SIMULATED_TABLE_COUNT, batch_size)
    )
    return np.concatenate(
        [((batch - expected) ** 2 / expected).sum(axis=(1, 2)) for batch in batches]
    )


def run_kruskal_wallis_test(values: Floats, groups: Ints) -> AssociationResult:
    """The Kruskal–Wallis H test.

    Parameters
    ----------
    values : (samples,) float
    groups : (samples,) int

    Returns
    -------
    AssociationResult
        With ε², the fraction of the ranks' variance that the groups explain.
    """
    statistic, p_value = scipy.stats.kruskal(
        *(values[groups == group] for group in np.unique(groups))
    )
    return AssociationResult(
        "Kruskal-Wallis", statistic, p_value, statistic / (len(values) - 1), "ε²"
    )
