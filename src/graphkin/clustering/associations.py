"""The association of the clusters with each column of the sample metadata, and with survival."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from graphkin.data.cohort import SampleMetadata
from graphkin.diagnostics import emit
from graphkin.stats import ALPHA
from graphkin.stats.association import (
    AssociationResult,
    run_chi_squared_test,
    run_kruskal_wallis_test,
)
from graphkin.stats.multiple_testing import adjust_p_values
from graphkin.stats.survival import estimate_kaplan_meier, run_log_rank_test

MAX_INTEGER_CATEGORIES = 5  # an integer column with at most this many values is categorical
COLUMNS = ["column", "test", "p_value", "fdr", "effect_size", "effect", "statistic", "samples"]


def _select_complete_samples(
    sheet: SampleMetadata, columns: list[str | None], seed: int
) -> pd.DataFrame:
    """The rows with a value in all `columns`, and at most one row per patient.

    That row is drawn at random, since any rule would favour one arm of a paired design.
    """
    table = sheet.table
    if sheet.patient:
        by_name = np.argsort(table.index.astype(str))
        table = table.iloc[np.random.default_rng(seed).permutation(by_name)].dropna(subset=columns)
        table = table[table[sheet.patient].isna() | ~table[sheet.patient].duplicated()]
    return table[columns].dropna()


def is_categorical(column: pd.Series) -> bool:
    observed = column.dropna()
    if column.dtype.kind not in "if":
        return True
    max_count = min(MAX_INTEGER_CATEGORIES, len(observed) / 2)
    return observed.nunique() <= max_count and not (observed % 1).any()


def build_association_table(
    sheet: SampleMetadata, clusters: pd.Series, labels: pd.Series, seed: int
) -> pd.DataFrame:
    """One row per testable column. Batches and the sources of `labels` get no FDR."""
    rows, table = [], sheet.table
    if sheet.patient:
        emit("one_sample_per_patient", column=sheet.patient)
    label_sources = _find_label_sources(labels, sheet)
    for name in table.columns.drop([sheet.patient, sheet.event], errors="ignore"):
        columns = [name, sheet.event] if name == sheet.time else [name]
        observed = _select_complete_samples(sheet, columns, seed)
        if result := _run_test(observed, clusters[observed.index], name in sheet.batch):
            note = "removed as a batch" if name in sheet.batch else ""
            note = "gave the labels: no evidence" if name in label_sources else note
            rows.append({"column": name, "samples": len(observed), "note": note} | asdict(result))
    tests = pd.DataFrame(rows, columns=[*COLUMNS, "note"])
    is_independent = tests.note == ""
    tests["fdr"] = pd.Series(
        adjust_p_values(tests.p_value[is_independent].to_numpy(float)), tests.index[is_independent]
    )
    # Simulated p-values have a floor, so significant columns are sorted by effect size.
    tests["order"] = -compute_variance_explained(tests).where(tests.fdr <= ALPHA).fillna(-1)
    ordered = tests.sort_values(["order", "fdr", "p_value", "column"], ignore_index=True)
    return ordered.drop(columns="order")


def compute_variance_explained(tests: pd.DataFrame) -> pd.Series:
    """V² or ε², which are comparable; NaN for survival."""
    powers = tests.effect.map({"Cramér's V": 2, "ε²": 1}).astype(float)
    return (tests.effect_size.astype(float) ** powers).where(powers.notna())


def _run_test(
    observed: pd.DataFrame, clusters: pd.Series, is_batch: bool
) -> AssociationResult | None:
    column, codes = observed.iloc[:, 0], clusters.to_numpy()
    if column.nunique() < 2 or clusters.nunique() < 2:
        return None
    if observed.shape[1] == 2:
        events = observed.iloc[:, 1].to_numpy() == 1
        return run_log_rank_test(column.to_numpy(), events, codes) if events.any() else None
    if not (is_batch or is_categorical(column)):
        return run_kruskal_wallis_test(column.to_numpy(), codes)
    if column.nunique() > max(2, len(column) / 2):  # identifiers
        return None
    return run_chi_squared_test(pd.factorize(column, sort=True)[0], codes)


def _find_label_sources(labels: pd.Series, sheet: SampleMetadata) -> set[str]:
    """The columns that the labels came from, and those that map one to one to them."""
    table, labels = sheet.table, labels.dropna()
    if labels.empty:
        return set()

    def normalise_text(column: pd.Series) -> pd.Series:
        return column.map(lambda cell: str(cell).removesuffix(".0").casefold())

    def is_one_to_one(first: pd.Series, second: pd.Series) -> bool:
        pairs = pd.DataFrame({"a": first, "b": second}).dropna()
        return (
            len(pairs.drop_duplicates()) == pairs.a.nunique() == pairs.b.nunique() <= len(pairs) / 3
        )

    # A few labels may have been corrected since they were copied.
    copied = (
        name
        for name in table
        if (normalise_text(table[name][labels.index]) == normalise_text(labels)).mean() > 0.8
    )
    sources = {*copied, *table.columns.intersection([sheet.label_column])}
    source_columns = [table[name] for name in sources] or [labels]
    return sources | {
        name
        for name in table
        if any(is_one_to_one(table[name], source) for source in source_columns)
    }


def build_survival_table(sheet: SampleMetadata, clusters: pd.Series, seed: int) -> pd.DataFrame:
    """Each cluster's Kaplan–Meier estimate, at each of its observed times."""
    columns = ["cluster", "time", "at_risk", "events", "censored", "survival"]
    if not sheet.time:
        return pd.DataFrame(columns=columns)
    samples, curves = _select_complete_samples(sheet, [sheet.time, sheet.event], seed), []
    for cluster, rows in samples.groupby(clusters[samples.index]):
        times, events = rows[sheet.time], rows[sheet.event]
        steps, survival = estimate_kaplan_meier(times.to_numpy(float), events.to_numpy() == 1)
        by_time = events.groupby(times)
        exit_counts, event_counts = by_time.size().to_numpy(int), by_time.sum().to_numpy(int)
        at_risk = exit_counts[::-1].cumsum()[::-1]
        values = cluster, steps, at_risk, event_counts, exit_counts - event_counts, survival
        curves.append(pd.DataFrame(dict(zip(columns, values, strict=True))))
    return pd.concat(curves, ignore_index=True) if curves else pd.DataFrame(columns=columns)
