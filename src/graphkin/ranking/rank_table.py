"""The table ranks.tsv, with a row for each held-out gene and variant.

A variant is a method at one choice of its tunable settings.
"""

from collections.abc import Sequence

import pandas as pd

from graphkin.compute.arrays import Floats
from graphkin.ranking import metrics
from graphkin.ranking.methods import METHODS

TUNABLE_SETTINGS = METHODS.tuned
VARIANT_COLUMNS = ["method", *TUNABLE_SETTINGS]
TRAILING_SETTINGS = [name for name in TUNABLE_SETTINGS if name != "p"]  # p is a leading column
RANK_COLUMNS = [
    *("set", "held_out", "method", "p", "better", "tied"),
    *TRAILING_SETTINGS,
    *("reached", "error", "precision"),
]
RANK_DTYPES = {
    **dict.fromkeys(["set", "held_out", "method"], str),
    **dict.fromkeys(["better", "tied"], int),
    **dict.fromkeys([*TUNABLE_SETTINGS, "error", "precision"], float),
    "reached": bool,
}


def group_by_variant(ranks: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Label each variant by its method and by the settings in which it differs from others."""
    variants = {}
    for method, rows in ranks.groupby("method"):
        differing = [name for name in TUNABLE_SETTINGS if rows[name].nunique() > 1]
        for values, variant in rows.groupby(differing) if differing else [((), rows)]:
            pairs = (f"{name}={value:.12g}" for name, value in zip(differing, values, strict=True))
            variants[" ".join([method, *pairs])] = variant
    return variants


def compute_hit_percentages(ranks: pd.DataFrame, cutoffs: Sequence[int]) -> Floats:
    """Rows × cutoffs; 0 for an unreachable gene."""
    hits = metrics.compute_top_k_hits(ranks.better.to_numpy(int), ranks.tied.to_numpy(int), cutoffs)
    return 100 * hits * ranks.reached.to_numpy(bool)[:, None]


def compute_row_reciprocal_ranks(ranks: pd.DataFrame) -> Floats:
    """0 for an unreachable gene."""
    values = metrics.compute_reciprocal_ranks(ranks.better.to_numpy(int), ranks.tied.to_numpy(int))
    return values * ranks.reached.to_numpy(bool)
