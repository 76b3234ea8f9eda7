"""Clustering methods compared on samples whose class was held out, over all data sets."""

from functools import partial

import numpy as np
import pandas as pd

from graphkin.clustering.methods import DEFAULT
from graphkin.formatting import format_count, format_list
from graphkin.options.clustering import WEIGHTS
from graphkin.plotting.accuracy import plot_accuracy_by_labels
from graphkin.report.section import ReportSection
from graphkin.report.tables import ReportColumn, format_number


def build_section(section: ReportSection) -> None:
    results = [result for result in section.page_results if result.command == "compare"]
    names = {"mean": "ari", "low": "ari_low", "high": "ari_high"}
    tables = [result.read_table("summary").rename(columns=names) for result in results]
    labels = [result.label for result in results]
    rows = pd.concat(
        [table.assign(dataset=label) for label, table in zip(labels, tables, strict=True)],
        ignore_index=True,
    )
    _summarise_scores(section, rows, labels)
    rows.loc[rows.method == DEFAULT, ["lead", "lead_low", "lead_high"]] = np.nan
    methods = list(rows.method.unique())
    plotted_methods = list(dict.fromkeys(method.removesuffix(WEIGHTS) for method in methods))
    titles = labels if len(results) > 1 else [""]
    panels = list(zip(titles, map(_select_best_variants, tables), strict=True))
    caption = "Means over the draws of labelled samples, scored on the others."
    if len(plotted_methods) < len(methods):
        caption += f" A baseline that ran with and without {DEFAULT}'s gene weights is drawn at"
        caption += " its better."
    draw = partial(plot_accuracy_by_labels, panels, plotted_methods)
    section.add_figure("accuracy", "Agreement with the true classes", draw, caption)
    section.add_table(
        "Accuracy of each clustering method",
        rows.sort_values(["labelled", "ari"], ascending=False, kind="stable").sort_values(
            "dataset", kind="stable"
        ),
        ({"dataset": ReportColumn("Data")} if len(results) > 1 else {})
        | {"labelled": ReportColumn("Labelled (%)", "g"), "method": ReportColumn("Method")}
        | ({"k": ReportColumn("k")} if rows.k.nunique() > 1 else {})
        | {
            "ari": ReportColumn("ARI", ".2f", bar_max=1),
            "lead": ReportColumn(f"Lead of {DEFAULT}", "+.2f"),
        },
        "The adjusted Rand index on unlabelled samples, with 95% intervals over the draws; leads "
        f"are paired by draw. {WEIGHTS} marks a baseline that was given {DEFAULT}'s gene weights.",
        export_name="scores",
    )
    percentages = format_list(f"{percent:g}" for percent in sorted(rows.labelled.unique()))
    section.methods += [
        f"On {format_list((result.data_description for result in results), len(results))}, "
        f"{percentages}% of the samples kept their label, in up to "
        f"{format_count(rows.draws.max(), 'draw')}.",
        f"With {section.result.software}, "
        f"{section.describe_methods(method.removesuffix(WEIGHTS) for method in methods)} were "
        "given those labels and the number of classes, and scored on the other samples by the "
        f"adjusted Rand index {section.add_citation('hubert')}.",
    ]


def _select_best_variants(table: pd.DataFrame) -> pd.DataFrame:
    """Keep each baseline with or without the gene weights, whichever has the higher mean."""
    table = table[table.k == "given"]
    means = table.groupby("method").ari.mean()
    best_variants = means.groupby(lambda name: name.removesuffix(WEIGHTS)).idxmax()
    selected = table[table.method.isin(best_variants)]
    return selected.assign(method=selected.method.str.removesuffix(WEIGHTS))


def _summarise_scores(section: ReportSection, rows: pd.DataFrame, labels: list[str]) -> None:
    """At each labelled percentage, compare the default with the baseline of highest mean."""
    for (k, percent), group in rows.groupby(["k", "labelled"]):
        scores = group.pivot_table("ari", "dataset", "method").dropna(axis=1)
        means = scores.mean()
        k_clause = " and its own choice of k" if k == "chosen" else ""
        text = (
            f"With {percent:g}% labelled{k_clause}, {DEFAULT} "
            f"reaches an adjusted Rand index of {format_number(means[DEFAULT], '.2f')}"
        )
        if len(means) < 2:
            section.add_finding(f"{text}.")
            continue
        baseline = means.drop(DEFAULT).idxmax()
        baseline_rows = group[group.method == baseline]
        difference = means[DEFAULT] - means[baseline]
        ahead_count = (baseline_rows.lead_low > 0).sum()
        behind_count = (baseline_rows.lead_high < 0).sum()
        if len(scores) > 1:
            conclusion = (
                f"It is clearly ahead on {ahead_count} of the {len(scores)} data sets and clearly "
                f"behind on {behind_count}"
            )
        elif ahead_count or behind_count:
            conclusion = "It is clearly ahead" if ahead_count else "It is clearly behind"
        else:
            conclusion = "It is not clearly apart"
        section.add_finding(
            f"{text} against {format_number(means[baseline], '.2f')} for the best "
            f"other method, {baseline}. {conclusion} (95% interval over draws).",
            "caution" if difference < 0 else "neutral",
        )
    if len(labels) > 1:
        if datasets_behind := list(rows.dataset[rows.lead_high < 0].unique()):
            names = format_list(datasets_behind, len(datasets_behind))
            section.add_finding(
                f"At some share, some baseline is clearly ahead on {names}.", "caution"
            )
        section.add_finding(f"The data sets are {format_list(labels, len(labels))}.")
