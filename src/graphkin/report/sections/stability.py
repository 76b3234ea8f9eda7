"""The agreement between clusterings of resamples, with its controls."""

from functools import partial

import pandas as pd

from graphkin.formatting import format_count, format_list
from graphkin.plotting.cluster_validity import plot_stability_distributions
from graphkin.report.section import ReportSection
from graphkin.report.tables import ReportColumn, format_number

NOISE_MARGIN = 0.05
SCENARIO_COLUMNS = {
    "cut": ReportColumn("Cut (%)", "g"),
    "constrained": ReportColumn("Constrained (%)", "g"),
}
CONTROL_COLUMNS = {
    "adjusted": ReportColumn("Chance-corrected", ".2f"),
    "sizes": ReportColumn("Cluster sizes"),
    "agreement": ReportColumn("ARI to classes", ".2f"),
    "noise_mean": ReportColumn("mean", ".2f", group="Noise"),
    "noise_adjusted": ReportColumn("corrected", ".2f", group="Noise"),
}
CONTROL_CAPTION = (
    "ARI is the adjusted Rand index to the true classes, on unconstrained samples. Noise has the "
    "data's correlations between genes, and no clusters."
)


def build_section(section: ReportSection) -> None:
    summary = section.result.read_table("summary")
    summarise_stability(section, summary)
    add_blocks(section, summary, summary.iloc[:0])


def format_range(values: pd.Series, spec: str = ".2f") -> str:
    """
    >>> format_range(pd.Series([0.5, 0.25])), format_range(pd.Series([1, 0.999]))
    ('0.25 to 0.50', '1.00')
    """
    return " to ".join(
        dict.fromkeys(format_number(bound, spec) for bound in (values.min(), values.max()))
    )


def summarise_stability(section: ReportSection, summary: pd.DataFrame) -> None:
    """Compare the methods at the largest k, cut and constrained percentage, and with noise."""
    scenario = summary.sort_values(["k", "cut", "constrained"]).iloc[-1]
    rows = summary[
        (summary[["k", *SCENARIO_COLUMNS]] == scenario[["k", *SCENARIO_COLUMNS]]).all(axis=1)
    ]
    rows = rows.dropna(subset="agreement").sort_values("agreement", ascending=False, kind="stable")
    if len(rows):
        best, others = rows.iloc[0], rows.iloc[1:]
        rest = format_list(
            f"{row.method} {format_number(row.agreement, '.2f')}" for row in others.itertuples()
        )
        adjusted = format_number(best.adjusted, ".2f") or "undefined"
        ari = format_number(best.agreement, ".2f")
        score = f"best: its adjusted Rand index (ARI) is {ari}, against {rest}"
        if not rest:
            score = f"with an adjusted Rand index (ARI) of {ari}"
        section.add_finding(
            f"With {scenario.k} clusters and {scenario.constrained:g}% of samples constrained, "
            f"{best.method} matches the true classes {score}. Its "
            f"chance-corrected stability is {adjusted} when {scenario.cut:g}% are cut."
        )
    means = (
        summary[summary.k == scenario.k].groupby("method")[["adjusted", "noise_adjusted"]].mean()
    )
    if len(
        noise_like_methods := means.index[means.noise_adjusted >= means.adjusted - NOISE_MARGIN]
    ):
        section.add_finding(
            f"Stability is no sign of real clusters for {format_list(noise_like_methods)}: with "
            f"{scenario.k} clusters, the mean chance-corrected index of noise is within "
            f"{NOISE_MARGIN} of the data's, or higher.",
            "caution",
            in_summary=False,
        )


def add_blocks(section: ReportSection, summary: pd.DataFrame, published: pd.DataFrame) -> None:
    result, settings = section.result, section.result.settings
    section.add_figure(
        "distributions",
        "Agreement between resamples",
        partial(plot_stability_distributions, result.read_table("distribution"), published),
        "Over all pairs of runs: the median (dot), the middle half (bar) and the middle 90% "
        "(line). The plain index is near 1 whenever one cluster holds almost every sample.",
    )
    indices = {
        key: ReportColumn(key, ".2f", group="Rand index") for key in ("median", "mean", "max")
    }
    section.add_table(
        "Stability of each method",
        summary.sort_values("k", ascending=False, kind="stable"),
        {"method": ReportColumn("Method"), "k": ReportColumn("k", ".0f")}
        | SCENARIO_COLUMNS
        | indices
        | CONTROL_COLUMNS,
        f"The constrained Rand index between runs. {CONTROL_CAPTION} Plain linkages ignore "
        "constraints.",
        export_name="methods",
    )
    section.methods += [
        f"The stability of {section.describe_methods(summary.method)} was measured with "
        f"{result.software} on {result.data_description}.",
        f"In each of {format_count(settings['runs'], 'run')}, {format_range(summary.cut, 'g')}% "
        "of the samples were removed at random and the rest clustered; all pairs of runs were "
        f"compared by the constrained Rand index {section.add_citation('guided-walk')} and its "
        f"chance-corrected form {section.add_citation('hubert')}.",
        f"Up to {summary.constrained.max():g}% of the samples were constrained by their class, "
        f"and figures were averaged over {format_count(settings['draws'], 'draw')} of those "
        "samples."
        if summary.constrained.any()
        else "",
        "The control was a random rotation of the samples, which keeps all correlations between "
        "genes."
        if summary.noise_mean.notna().any()
        else "",
        f"The seed was {settings['seed']}.",
    ]
