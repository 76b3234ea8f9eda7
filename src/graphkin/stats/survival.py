"""Survival analysis of right-censored times."""

from typing import Literal

import numpy as np
import scipy  # loads the slow `scipy.stats` only on first use

from graphkin.compute.arrays import Bools, Floats, Ints
from graphkin.stats.association import AssociationResult


def run_log_rank_test(times: Floats, events: Bools, groups: Ints) -> AssociationResult:
    """The log-rank test of any number of groups. SciPy's takes only two.

    Parameters
    ----------
    times : (samples,) float
        To the event or to censoring, in any unit.
    events : (samples,) bool
        False for a censored sample.
    groups : (samples,) int

    Returns
    -------
    AssociationResult
        With the largest hazard ratio between two groups, estimated by observed / expected.
    """
    event_times = np.unique(times[events])
    masks = [groups == group for group in np.unique(groups)]

    def count_later(mask: Bools, side: Literal["left", "right"] = "left") -> Ints:
        return mask.sum() - np.searchsorted(np.sort(times[mask]), event_times, side)

    at_risk = np.array([count_later(mask) for mask in masks])
    deaths = np.array([count_later(m & events) - count_later(m & events, "right") for m in masks])
    n, d = at_risk.sum(axis=0), deaths.sum(axis=0)  # of the hypergeometric variance
    fractions, variance = at_risk / n, d * (n - d) / np.maximum(n - 1, 1)
    observed, expected = deaths.sum(axis=1), fractions @ d
    covariance = np.diag(fractions @ variance) - (fractions * variance) @ fractions.T
    excess, degrees_of_freedom = observed - expected, np.linalg.matrix_rank(covariance, tol=1e-9)
    statistic = float(excess @ np.linalg.pinv(covariance, 1e-9) @ excess)
    rates = observed[expected > 0] / expected[expected > 0]
    ratio = rates.max() / rates.min() if rates.min() else np.nan
    p_value = scipy.stats.chi2.sf(statistic, degrees_of_freedom) if degrees_of_freedom else 1
    return AssociationResult("log-rank", statistic, p_value, ratio, "hazard ratio")


def estimate_kaplan_meier(times: Floats, events: Bools) -> tuple[Floats, Floats]:
    """The distinct times, and the estimated probability of survival beyond each."""
    curve = scipy.stats.ecdf(scipy.stats.CensoredData.right_censored(times, ~events)).sf
    return curve.quantiles, curve.probabilities
