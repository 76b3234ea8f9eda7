"""Ranking methods compared on known gene sets."""

from functools import partial

import pandas as pd

from graphkin.formatting import format_count, format_list
from graphkin.plotting import accuracy
from graphkin.plotting.style import PALETTE
from graphkin.ranking.methods import METHODS
from graphkin.report.references import SETTING_SYMBOLS
from graphkin.report.section import ReportSection
from graphkin.report.tables import ReportColumn, format_number

INTERVAL_CAPTION = "Intervals hold the middle 95% of resamples of whole sets."


def build_section(section: ReportSection) -> None:
    summary, differences = (section.result.read_table(name) for name in ("summary", "differences"))
    if summary.empty:
        section.add_finding("This shard holds no sets. Merge all shards with `graphkin summarise`.")
        return
    summarise_methods(section, summary, differences)
    _summarise_p(section, summary, differences)
    add_method_comparison(section, summary, differences)
    if summary.p.nunique() > 1:
        section.add_figure(
            "accuracy-by-p",
            "Accuracy against p",
            partial(accuracy.plot_accuracy_by_p, summary[summary.p.notna()]),
            f"The p-Laplacian at each p. {INTERVAL_CAPTION} The sets are the same at every p, so a "
            "difference between two values is known more closely than the bands suggest.",
        )
    _add_set_tables(section, summary)
    add_methods_text(section, summary)


def _sort_by_mrr(summary: pd.DataFrame) -> pd.DataFrame:
    return summary.sort_values(["mrr", "p"], ascending=False)


def _select_best_settings(summary: pd.DataFrame) -> pd.DataFrame:
    """Each method at its setting of highest mean reciprocal rank, best first."""
    return _sort_by_mrr(summary).drop_duplicates("method")


def _format_difference(row: pd.Series) -> str:
    bounds = f"{format_number(row.low, '+.3f')} to {format_number(row.high, '+.3f')}"
    interval = "" if pd.isna(row.low) else f", 95% interval {bounds}"
    return f"mean reciprocal rank {format_number(row.difference, '+.3f')}{interval}"


def summarise_methods(
    section: ReportSection,
    summary: pd.DataFrame,
    differences: pd.DataFrame,
    in_summary: bool = True,
) -> None:
    best, *rest = (row for _, row in _select_best_settings(summary).iterrows())
    outcome = ""
    if rest:
        outcome = "does best: it " if best.mrr > rest[0].mrr else "ties for best: it "
    text = (
        f"{best.label} {outcome}ranks the held-out gene first in "
        f"{best.top1:.1f}% of {format_count(best.queries, 'query', 'queries')} from "
        f"{format_count(best.sets, 'set')}, and in the top 10 in {best.top10:.1f}%."
    )
    pairs = differences[(differences.label == best.label) & (differences.metric == "mrr")]
    if rest and len(pair := pairs[(pairs.baseline == rest[0].label) & (pairs.difference > 0)]):
        difference = pair.iloc[0]
        conclusion = "is clear" if difference.low > 0 else "may be chance"
        text += f" Its lead over the next method, {difference.baseline}, {conclusion}"
        text += f" ({_format_difference(difference)})."
    section.add_finding(text, in_summary=in_summary)
    if "kinship" in set(summary.method) and "pronet" in section.study_datasets:
        text = "kinship was developed partly on this network, which may flatter it."
        section.add_finding(text, in_summary=in_summary)
    if best.unreachable:
        section.add_finding(
            f"{format_count(best.unreachable, 'held-out gene')} had no path to the query, which "
            "counts as a miss for every method.",
            in_summary=False,
        )


def _summarise_p(section: ReportSection, summary: pd.DataFrame, differences: pd.DataFrame) -> None:
    for mu, rows in summary[summary.p.notna()].groupby("mu"):
        pairs = differences[
            differences.label.isin(rows.label[rows.p < 2])
            & differences.baseline.isin(rows.label[rows.p == 2])
        ].dropna(subset="low")
        overall, cutoffs = pairs[pairs.metric == "mrr"], pairs[pairs.metric != "mrr"]
        if overall.empty:
            continue
        best = overall.loc[overall.difference.idxmax()]
        better_count, worse_count = (overall.low > 0).sum(), (overall.high < 0).sum()
        section.add_finding(
            f"p < 2 {'beats' if better_count else 'does not beat'} p = 2 over these "
            f"{format_count(rows.sets.iloc[0], 'set')} at μ = {mu:g}: it is clearly better at "
            f"{better_count} and clearly worse at {worse_count} of the "
            f"{format_count(len(overall), 'value')} tried. Its best is p = "
            f"{rows.p[rows.label == best.label].iloc[0]:g} ({_format_difference(best)})."
        )
        section.add_finding(
            f"At single cut-offs and μ = {mu:g}, p < 2 is clearly ahead of p = 2 in "
            f"{(cutoffs.low > 0).sum()} of {len(cutoffs)} comparisons and clearly behind in "
            f"{(cutoffs.high < 0).sum()}.",
            in_summary=False,
        )


def add_method_comparison(
    section: ReportSection, summary: pd.DataFrame, differences: pd.DataFrame
) -> None:
    best_settings = _select_best_settings(summary)
    ordered = _sort_by_mrr(summary)
    plotted = ordered[ordered.label.isin(best_settings.label) | ordered.p.isin([1, 2])]
    cutoffs = sorted(int(key[3:]) for key in summary.filter(regex=r"^top\d+$"))
    columns = {
        "label": ReportColumn("Method"),
        **{f"top{k}": ReportColumn(f"Top {k} (%)", ".1f", bar_max=100) for k in cutoffs},
        "mrr": ReportColumn("Mean reciprocal rank", ".3f", bar_max=1),
    }
    if section.result.settings.get("folds"):  # otherwise it equals the MRR, except for ties
        columns["average_precision"] = ReportColumn("Average precision", ".3f", bar_max=1)
    section.add_table(
        "Accuracy of each method",
        ordered,
        columns,
        "The share of held-out genes found within each top k; ties count as if broken at random. "
        f"{INTERVAL_CAPTION}",
        export_name="accuracy",
    )
    selection_note = (
        "Each method is shown at its best setting on these same sets, which flatters those with "
        "several; the p-Laplacian also at p = 1 and 2, if those were run."
        if len(best_settings) < len(summary)
        else ""
    )
    if len(plotted) > 1 and summary.sets.iloc[0] > 1:
        draw = partial(accuracy.plot_method_intervals, plotted)
        section.add_figure(
            "methods", "Accuracy with intervals", draw, f"{INTERVAL_CAPTION} {selection_note}"
        )
    curve, labels = section.result.read_table("curve"), list(plotted.label)[: len(PALETTE)]
    section.add_figure(
        "top-k",
        "Top-k curves",
        partial(accuracy.plot_top_k_curves, curve, labels),
        f"How many held-out genes are found by reading down the list. {selection_note}",
    )
    _add_difference_table(
        section, differences[differences.label == best_settings.label.iloc[0]], columns
    )


def _add_difference_table(
    section: ReportSection, pairs: pd.DataFrame, columns: dict[str, ReportColumn]
) -> None:
    if pairs.empty:
        return
    wide = pairs.pivot(index="baseline", columns="metric", values=["difference", "low", "high"])
    wide.columns = [
        f"{metric}_{statistic}".removesuffix("_difference") for statistic, metric in wide.columns
    ]
    section.add_table(
        f"The lead of {pairs.label.iloc[0]} over each other method",
        wide.sort_values("mrr", kind="stable").reset_index(names="label"),
        {
            key: ReportColumn(column.title, column.format and f"+{column.format}")
            for key, column in columns.items()
        },
        f"Paired differences. {INTERVAL_CAPTION} The findings call a difference clear when its "
        "interval leaves out zero, with no correction for the number of comparisons.",
        collapsed=True,
    )


def _add_set_tables(section: ReportSection, summary: pd.DataFrame) -> None:
    result, labels = section.result, _select_best_settings(summary).label
    per_set = result.read_table("per_set").pivot(index="set", columns="label", values="top10")
    columns = {
        "set": ReportColumn("Set"),
        "members": ReportColumn("Members", ",.0f"),
        "in_network": ReportColumn("In the network", ",.0f"),
        "status": ReportColumn("Status"),
        **{label: ReportColumn(label, ".0f", bar_max=100, group="Top 10 (%)") for label in labels},
    }
    section.add_table(
        "Each set",
        result.read_table("coverage").join(per_set, on="set"),
        columns,
        "A merged set has the same members in the network as another that was used.",
        collapsed=True,
    )
    settings = {key: ReportColumn(SETTING_SYMBOLS[key], "g") for key in METHODS.tuned}
    section.add_table(
        "Settings chosen by cross-validation",
        result.read_optional_table("tuning"),
        {"method": ReportColumn("Method"), "fold": ReportColumn("Fold"), **settings},
        "Each fold of sets was ranked with the settings that did best on the other folds.",
        collapsed=True,
    )


def add_methods_text(section: ReportSection, summary: pd.DataFrame) -> None:
    result, first = section.result, summary.iloc[0]
    folds = result.settings.get("folds")
    holdout = f"in {folds} parts" if folds else "one at a time"
    methods = section.describe_methods(summary.method.str.removesuffix(" (tuned)"))
    grid = [
        f"{name} = {format_list((f'{value:g}' for value in sorted(values)), len(values))}"
        for key, name in SETTING_SYMBOLS.items()
        if key in summary and len(values := summary[key].dropna().unique())
    ]
    section.methods += [
        f"Ranking was evaluated with {result.software} on {result.data_description}.",
        f"The members of {format_count(first.sets, 'gene set')} ({first.queries:,} in all) were "
        f"held out {holdout}, and all genes outside the remaining members were ranked by "
        f"{methods}.",
        f"Settings were {'; '.join(grid)}." if grid else "",
        f"p-Laplacian scores were certified to within {summary.error[summary.p.notna()].max():g}."
        if summary.p.notna().any()
        else "",
        "Ties were counted as if broken at random, and unreachable genes as misses.",
        "95% intervals come from resampling whole sets." if first.sets > 1 else "",
    ]
