"""From the ranks of held-out genes to the tables that compare methods."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.parallel import limit_blas_threads
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_count, format_list
from graphkin.options.ranking import TOP_K, SummaryOptions
from graphkin.ranking.metrics import compute_bootstrap_means
from graphkin.ranking.rank_table import (
    TRAILING_SETTINGS,
    VARIANT_COLUMNS,
    compute_hit_percentages,
    compute_row_reciprocal_ranks,
    group_by_variant,
)
from graphkin.ranking.tuning import cross_validate_settings

MIN_CURVE_LENGTH = 100
MAX_CURVE_LENGTH = 1000
MAX_UNREPORTED_ERROR = 1e-8  # the p-Laplacian's default tolerance
DECIMALS = 10


@dataclass(frozen=True)
class _VariantMetrics:
    """One variant's top-k percentages, reciprocal rank and precision."""

    ranks: pd.DataFrame
    keys: dict[str, Any]  # the columns that identify the variant
    set_names: NDArray[np.str_]
    query_counts: Ints  # by set
    totals: Floats  # sets × metrics
    means: Floats  # by metric
    bootstrap_means: Floats  # resamples × metrics


def summarise_ranks(ranks: pd.DataFrame, options: SummaryOptions) -> dict[str, pd.DataFrame]:
    """Compare the variants in a table of ranks.

    Parameters
    ----------
    ranks : DataFrame
        `RANK_COLUMNS`, in any order of rows. Every variant has the same held-out genes.
    options
        Supplies `top_k`, `baseline` and `tune`.

    Returns
    -------
    dict of DataFrame
        `ranks` (sorted), `summary`, `differences`, `per_set`, `curve` and, with `tune`, `tuning`.
        Top-k values are in percent, and intervals are 95% bootstrap intervals over the sets.
    """
    sort_columns = [*VARIANT_COLUMNS, "set", "held_out"]
    ranks = ranks.sort_values(sort_columns, ignore_index=True)
    tables = {"ranks": ranks}
    if options.tune:
        tuned_ranks, tables["tuning"] = cross_validate_settings(ranks)
        ranks = pd.concat([ranks, tuned_ranks]).sort_values(sort_columns)
    variants, baseline = group_by_variant(ranks), options.baseline
    if baseline and baseline not in {*variants, *ranks.method}:
        labels = format_list(map(repr, variants), 20, "or")
        raise GraphkinError(
            f"{format_option('baseline', baseline)} was not evaluated. Choose {labels}."
        )
    with limit_blas_threads():
        return tables | _build_tables(variants, sorted({*TOP_K, *options.top_k}), baseline)


def _build_tables(
    ranks_by_label: dict[str, pd.DataFrame], cutoffs: list[int], baseline: str | None
) -> dict[str, pd.DataFrame]:
    metrics = [*(f"top{cutoff}" for cutoff in cutoffs), "mrr", "average_precision"]
    bounds = [f"{metric}_{bound}" for metric in metrics for bound in ("low", "high")]
    default_metrics = [*(f"top{cutoff}" for cutoff in TOP_K), "mrr"]
    leading = list(dict.fromkeys(["method", "p", "queries", *default_metrics, *metrics]))
    columns = {
        "summary": [*leading, *TRAILING_SETTINGS, "label", "sets", "unreachable", "error", *bounds],
        "differences": ["label", "baseline", "metric", "difference", "low", "high"],
        "per_set": ["set", *leading, *TRAILING_SETTINGS, "label"],
        "curve": ["method", "p", "k", "recovered", *TRAILING_SETTINGS, "label"],
    }
    if not ranks_by_label:
        return {name: pd.DataFrame(columns=names) for name, names in columns.items()}
    variants = [_compute_metrics(label, ranks, cutoffs) for label, ranks in ranks_by_label.items()]
    differences = _compare_variants(variants, metrics, baseline)
    tables = {
        "summary": pd.DataFrame([_build_summary_row(v, metrics + bounds) for v in variants]),
        "differences": pd.DataFrame(differences, columns=columns["differences"]),
        "per_set": pd.concat([_build_set_table(v, metrics) for v in variants], ignore_index=True),
        "curve": pd.concat([_build_curve(v, cutoffs[-1]) for v in variants], ignore_index=True),
    }
    rounded = dict.fromkeys([*metrics, *bounds, "difference", "low", "high", "recovered"], DECIMALS)
    return {name: table[columns[name]].round(rounded) for name, table in tables.items()}


def _compute_metrics(label: str, ranks: pd.DataFrame, cutoffs: list[int]) -> _VariantMetrics:
    """`ranks` is sorted by set."""
    hits = compute_hit_percentages(ranks, cutoffs)
    values = np.column_stack([hits, compute_row_reciprocal_ranks(ranks), ranks.precision])
    set_names, starts, query_counts = np.unique(
        ranks["set"].to_numpy(str), return_index=True, return_counts=True
    )
    totals = np.add.reduceat(values, starts)
    keys = {"label": label, **ranks.iloc[0][VARIANT_COLUMNS]}
    means, bootstrap_means = values.mean(axis=0), compute_bootstrap_means(totals, query_counts)
    return _VariantMetrics(ranks, keys, set_names, query_counts, totals, means, bootstrap_means)


def _compute_interval(bootstrap_values: Floats, set_count: int) -> Floats:
    """The 95% percentile interval, as 2 × metrics. It is NaN for a single set."""
    return np.percentile(bootstrap_values, [2.5, 97.5], axis=0) * (1 if set_count > 1 else np.nan)


def _build_summary_row(variant: _VariantMetrics, value_columns: list[str]) -> dict[str, Any]:
    ranks, set_count = variant.ranks, len(variant.set_names)
    values = [*variant.means, *_compute_interval(variant.bootstrap_means, set_count).T.ravel()]
    return variant.keys | {
        "queries": len(ranks),
        "sets": set_count,
        "unreachable": (~ranks.reached).sum(),
        "error": ranks.error.max(),
        **dict(zip(value_columns, values, strict=True)),
    }


def _compare_variants(
    variants: list[_VariantMetrics], metrics: list[str], baseline: str | None
) -> list[tuple[Any, ...]]:
    """The rows of differences.tsv. `baseline` is a label or a method; None compares all pairs."""
    rows = []
    for variant, reference in permutations(variants, 2):
        if baseline in (None, reference.keys["label"], reference.keys["method"]):
            bootstrap_differences = variant.bootstrap_means - reference.bootstrap_means
            low, high = _compute_interval(bootstrap_differences, len(variant.set_names))
            for row in zip(metrics, variant.means - reference.means, low, high, strict=True):
                rows.append((variant.keys["label"], reference.keys["label"], *row))
    return rows


def _build_set_table(variant: _VariantMetrics, metrics: list[str]) -> pd.DataFrame:
    means = dict(zip(metrics, variant.totals.T / variant.query_counts, strict=True))
    sets = {"set": variant.set_names, "queries": variant.query_counts}
    return pd.DataFrame(variant.keys | means | sets)


def _build_curve(variant: _VariantMetrics, max_cutoff: int) -> pd.DataFrame:
    k = np.arange(1, max(MIN_CURVE_LENGTH, min(max_cutoff, MAX_CURVE_LENGTH)) + 1)
    recovered = compute_hit_percentages(variant.ranks, k.tolist()).mean(axis=0)
    return pd.DataFrame(variant.keys | {"k": k, "recovered": recovered})


def merge_evaluations(
    evaluations: Sequence[tuple[pd.DataFrame, pd.DataFrame]],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Merge (ranks, coverage) pairs, checking that each variant has each held-out gene once."""
    rank_tables = [ranks for ranks, _ in evaluations if len(ranks)]
    if not rank_tables:
        raise GraphkinError("There are no ranks to summarise. Give all the shards.")
    ranks, coverage = pd.concat(rank_tables, ignore_index=True), evaluations[0][1]
    if not all(coverage.equals(other) for _, other in evaluations):
        raise GraphkinError(
            "These evaluations differ in their network, sets or size limits, so they cannot be "
            "paired. Summarise each benchmark by itself."
        )
    expected_count = coverage.in_network[coverage.status == "used"].sum()
    for label, rows in group_by_variant(ranks).items():
        if rows.duplicated(["set", "held_out"]).any():
            raise GraphkinError(f"Some sets appear twice for {label}. Give each shard once.")
        if len(rows) != expected_count:
            raise GraphkinError(
                f"{label} has {len(rows):,} of {format_count(expected_count, 'held-out gene')}. "
                "Give all its shards."
            )
        if rows.error.max() > MAX_UNREPORTED_ERROR:
            emit("merged_error_bound_large", label=label, error=rows.error.max())
    return ranks, coverage
