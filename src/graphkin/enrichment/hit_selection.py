"""Selects the hits of a result table, and merges those that share a genomic locus."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from graphkin.compute.arrays import Bools, Floats, Ints
from graphkin.data.gene_index import GeneIndex
from graphkin.data.gene_list import GeneList
from graphkin.data.gene_statistics import GeneStatistics
from graphkin.diagnostics import emit
from graphkin.diagnostics.messages.genes import format_hit_rule
from graphkin.diagnostics.option_usage import record_option_usage
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list
from graphkin.stats import ALPHA
from graphkin.stats.multiple_testing import adjust_p_values

MAX_LOCUS_GAP = 2_000_000  # bases between two hits that may be one signal, as across an inversion
MAX_PRESELECTED_P_VALUE = 2 * ALPHA  # if no p-value is larger, every row is a hit by default
MAX_ROWS_WITH_MOSTLY_HITS = 200  # in a longer table, that suggests a misread score


class HitRule(NamedTuple):
    """The criterion that the hits meet. The fields are the parameters of `format_hit_rule`."""

    headers: tuple[str, ...] = ()
    cutoff: float | None = None
    criterion: str | None = None  # "p_value", "adjusted_here", "score" or "absolute_score"
    is_log_scaled: bool = False
    sign: str | None = None


def select_hits(
    statistics: GeneStatistics,
    gene_index: GeneIndex | None = None,
    *,
    cutoff: float | None = None,
    sign: str | None = None,
) -> GeneList:
    """Select the significant genes of one contrast.

    The raw p-values of a complete table are first adjusted by Benjamini and Hochberg's method.

    Parameters
    ----------
    statistics : GeneStatistics
        One contrast. If it has genomic positions, neighbouring hits are merged into loci.
    gene_index : GeneIndex, optional
        A gene in this index takes precedence as the lead gene of its locus.
    cutoff : float, optional
        The maximum p-value, `ALPHA` by default; or without p-values, the minimum score.
    sign : {"up", "down"}, optional
        Keep only the hits that change in this direction.

    Returns
    -------
    GeneList
        One row per gene, most significant first, with a background if the table is complete.
    """
    table, source = statistics.table, statistics.source
    rows = table.filter(["genes", "weight", "effect"]).reset_index(drop=True)
    if "effect" in rows:
        rows["direction"] = np.select([rows.effect > 0, rows.effect < 0], ["up", "down"], "")
    is_hit, is_complete, rule = np.ones(len(rows), bool), False, HitRule()
    if statistics.significance_columns:
        p_values, is_hit, rule = _threshold_p_values(statistics, cutoff)
        rows["significance"], is_complete = np.fmin.reduce(p_values), statistics.is_complete
        if len(p_values) == 2:
            rows["direction"] = np.where(p_values[0] == rows.significance, "down", "up")
    elif "weight" in statistics.headers and cutoff is not None:
        (is_hit, rule), is_complete = _threshold_scores(statistics, cutoff), True
    _validate_weights(table.weight[is_hit], source)
    if cutoff is not None:
        reason = None if rule.criterion else f"{source} has no p-values or scores"
        record_option_usage("cutoff", reason)
    if sign:
        is_hit, rule = is_hit & (rows.direction == sign).to_numpy(), rule._replace(sign=sign)
    if not is_hit.any():
        raise GraphkinError(
            f"{source} has no row whose {format_hit_rule(*rule)}. "
            f"Change {format_option('cutoff', cutoff)} or {format_option('sign', sign)}."
        )
    if rule.criterion or sign:
        emit("hits_selected", hit_count=is_hit.sum(), row_count=len(rows), rule=rule._asdict())
    if statistics.significance_columns and not is_complete:
        emit("table_has_only_hits", source=source)
    hits = rows[is_hit]
    if "chromosome" in table:
        hits = _mark_lead_genes(
            _keep_best_rows(hits.assign(locus=_assign_loci(table[is_hit]))), gene_index
        )
    else:
        hits = _keep_best_rows(hits)
    background = statistics.list_tested_genes() if is_complete else None
    return GeneList(hits.reset_index(drop=True), background)


def _threshold_p_values(
    statistics: GeneStatistics, cutoff: float | None
) -> tuple[Floats, Bools, HitRule]:
    """Return the p-values, of shape (1 or 2 tails, row_count), the mask of hits and the rule."""
    source, columns = statistics.source, statistics.significance_columns
    p_values = np.array([statistics.table[column].to_numpy() for column in columns])
    headers = tuple(statistics.headers[column] for column in columns)
    label = format_list(headers, last="or")
    if np.nanmax(p_values) > 1 or np.nanmin(p_values) < 0:
        raise GraphkinError(
            f"{label} of {source} is not all between 0 and 1. "
            f"Choose another {format_option('score_column')}."
        )
    rule = HitRule(headers, cutoff, "p_value", statistics.is_log_scaled)
    if statistics.is_complete and not statistics.is_adjusted:
        is_tested = ~np.isnan(p_values)
        p_values[is_tested] = adjust_p_values(p_values[is_tested])
        rule = rule._replace(criterion="adjusted_here")
    smallest = np.fmin.reduce(p_values)
    if cutoff is None and np.nanmax(smallest) <= MAX_PRESELECTED_P_VALUE:
        displayed_cutoff = float(f"{np.nanmax(smallest):.2g}")
        return p_values, ~np.isnan(smallest), rule._replace(cutoff=displayed_cutoff)
    threshold = ALPHA if cutoff is None else cutoff
    if statistics.is_log_scaled and threshold >= 1:
        threshold = 10**-threshold
    if threshold > 1:
        raise GraphkinError(
            f"{format_option('cutoff', cutoff)} applies to {label} as a p-value. Give one up to 1."
        )
    is_hit, rule = smallest <= threshold, rule._replace(cutoff=threshold)
    if not is_hit.any():
        raise GraphkinError(
            f"{source} has no row whose {format_hit_rule(*rule)}; the minimum is "
            f"{np.nanmin(smallest):.2g}. Raise {format_option('cutoff', cutoff)}, or choose "
            f"another {format_option('score_column')}."
        )
    return p_values, is_hit, rule


def _threshold_scores(statistics: GeneStatistics, cutoff: float) -> tuple[Bools, HitRule]:
    header = statistics.headers["weight"]
    is_effect = header == statistics.headers.get("effect")
    rule = HitRule((header,), cutoff, "absolute_score" if is_effect else "score")
    is_hit = (statistics.table.weight >= cutoff).to_numpy()
    if len(is_hit) > MAX_ROWS_WITH_MOSTLY_HITS and is_hit.mean() > 0.5:
        raise GraphkinError(
            f"Most rows of {statistics.source} would be hits, as their {format_hit_rule(*rule)}. "
            f"Raise {format_option('cutoff', cutoff)}; or if these are p-values, give their "
            "column the header pvalue."
        )
    return is_hit, rule


def _validate_weights(weights: pd.Series, source: str) -> None:
    invalid = weights.index[~(np.isfinite(weights) & (weights >= 0))]
    if len(invalid):
        raise GraphkinError(
            f"{source}, {invalid.name} {invalid[0]}: "
            "a gene's weight must be a finite number, 0 or more."
        )


def _assign_loci(hits: pd.DataFrame) -> Ints:
    """Number the runs of hits that lie within `MAX_LOCUS_GAP` of each other on a chromosome."""
    spans = hits[["start", "end"]].assign(chromosome=pd.Categorical(hits.chromosome).codes)
    spans = spans.reset_index(drop=True).sort_values(["chromosome", "start"])
    previous_end = spans.groupby("chromosome").end.cummax().groupby(spans.chromosome).shift()
    starts_locus = ~(spans.start <= previous_end + MAX_LOCUS_GAP)
    return starts_locus.cumsum().sort_index().to_numpy()


def _keep_best_rows(hits: pd.DataFrame) -> pd.DataFrame:
    """Return one row per gene, named in the column `given`, with the best genes first."""
    hits = hits.rename(columns={"genes": "given"}).explode("given").dropna(subset="given")
    keys = [key for key in ("significance", "weight", "effect", "given") if key in hits]
    hits = hits.sort_values(
        keys, key=lambda column: -column.abs() if column.name in ("weight", "effect") else column
    )
    return hits.drop_duplicates("given")


def _mark_lead_genes(hits: pd.DataFrame, gene_index: GeneIndex | None) -> pd.DataFrame:
    is_unknown = gene_index.match(hits.given).indices < 0 if gene_index else np.zeros(len(hits))
    leads = hits.iloc[np.argsort(is_unknown, kind="stable")].drop_duplicates("locus").given
    emit(
        "hits_merged_into_loci",
        locus_count=len(leads),
        prefers_indexed_genes=gene_index is not None,
    )
    return hits.assign(locus=pd.factorize(hits.locus)[0] + 1, lead=hits.given.isin(leads))
