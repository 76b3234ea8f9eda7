"""The experiment of Kraus et al., compared with its published results."""

import pandas as pd

from graphkin.formatting import format_count
from graphkin.report.section import ReportSection
from graphkin.report.sections import stability
from graphkin.report.sections.ranking_paper import classify_replication
from graphkin.report.sections.stability import (
    CONTROL_COLUMNS,
    NOISE_MARGIN,
    SCENARIO_COLUMNS,
    format_range,
)
from graphkin.report.tables import ReportColumn
from graphkin.study.published import STABILITY

TOLERANCE = 0.1
MIN_INCREASE = 0.01  # the paper's last digit
OUTLIER_FRACTION = 0.05  # a cluster under this fraction of the samples is a group of outliers
_STATISTICS = ("median", "mean", "max")
_DATASET_NOTES = {
    "srbct": "The paper used 6,567 genes; the public table has 2,308.",
    "triangle": "The paper does not give its artificial points, so ours are simulated anew.",
}


def _get_dataset(section: ReportSection) -> str:
    return min(section.study_datasets & _DATASET_NOTES.keys(), default="")


def _join_published(section: ReportSection) -> pd.DataFrame:
    """The rows of Semigraster that the paper also reports, with the published statistics."""
    rows = [
        (*key[1:], *statistics)
        for key, statistics in STABILITY.items()
        if key[0] == _get_dataset(section)
    ]
    published = pd.DataFrame(
        rows, columns=[*SCENARIO_COLUMNS, *(f"published_{key}" for key in _STATISTICS)]
    )
    summary = section.result.read_table("summary")
    return summary[(summary.method == "semigraster") & (summary.k == 2)].merge(
        published, on=[*SCENARIO_COLUMNS]
    )


def is_replication(section: ReportSection) -> bool:
    return bool(_get_dataset(section)) and len(_join_published(section)) > 0


def build_section(section: ReportSection) -> None:
    joined, summary = _join_published(section), section.result.read_table("summary")
    _summarise_table(section, joined)
    _summarise_controls(section, joined)
    _summarise_claim(section, joined)
    stability.summarise_stability(section, summary)
    columns = dict(SCENARIO_COLUMNS)
    for key in _STATISTICS:
        columns[key] = ReportColumn("ours", ".2f", group=key.title())
        columns[f"published_{key}"] = ReportColumn("publ.", ".2f", group=key.title())
    section.add_table(
        "Table 1 of Kraus et al., the stability of Semigraster",
        joined,
        columns | CONTROL_COLUMNS,
        "The constrained Rand index between the two-cluster cuts of all pairs of runs, ours and "
        f"published. {stability.CONTROL_CAPTION} {_DATASET_NOTES[_get_dataset(section)]}",
        export_name="table-1",
    )
    stability.add_blocks(section, summary, joined)
    if _get_dataset(section) == "srbct":
        if "guided-walk" in set(summary.method):
            text = "guided-walk was developed partly on these tumours, which may flatter it."
            section.add_finding(text)
        section.methods.append(
            f"The tumours are from a published study {section.add_citation('khan')}."
        )


def _summarise_table(section: ReportSection, joined: pd.DataFrame) -> None:
    deviations = (joined["mean"] - joined.published_mean).abs()
    is_close = deviations <= TOLERANCE
    section.add_finding(
        f"Table 1 of Kraus et al. {classify_replication(is_close)} on this data set: "
        f"{is_close.sum()} of {format_count(len(is_close), 'mean')} came within {TOLERANCE} of "
        f"the published. Ours are {format_range(joined['mean'])} and the paper's "
        f"{format_range(joined.published_mean)}; the largest gap is {deviations.max():.2f}. "
        f"{_DATASET_NOTES[_get_dataset(section)]}",
        "good" if is_close.all() else "caution",
    )


def _summarise_controls(section: ReportSection, joined: pd.DataFrame) -> None:
    sizes = joined.sizes.str.split("/", expand=True).astype(int)
    splits_outliers = sizes.min(axis=1) < OUTLIER_FRACTION * sizes.sum(axis=1)
    matches_noise = joined.noise_mean >= joined["mean"] - NOISE_MARGIN
    reasons = []
    if splits_outliers.any():
        reasons.append(
            f"in {splits_outliers.sum()} of {format_count(len(joined), 'row')} the top split "
            f"peels off under {OUTLIER_FRACTION:.0%} of the samples (adjusted Rand index to the "
            f"classes {format_range(joined.agreement[splits_outliers])})"
        )
    if matches_noise.any():
        reasons.append(
            f"in {matches_noise.sum()} of {format_count(len(joined), 'row')} pure noise scores "
            f"within {NOISE_MARGIN} of the data or higher "
            f"({format_range(joined.noise_mean[matches_noise])})"
        )
    if reasons:
        text = f"Semigraster's index needs care here: {', and '.join(reasons)}."
        section.add_finding(
            text, "caution", in_summary=bool((splits_outliers | matches_noise).mean() > 0.5)
        )


def _summarise_claim(section: ReportSection, joined: pd.DataFrame) -> None:
    unconstrained = joined[joined.constrained == 0].set_index("cut")["mean"]
    constrained = joined[joined.constrained > 0]
    change = (constrained["mean"] - constrained.cut.map(unconstrained)).dropna()
    if len(change):
        has_increased = change >= MIN_INCREASE
        section.add_finding(
            "The paper's claim that constraints make the tree more stable "
            f"{classify_replication(has_increased)}: the mean rises by {MIN_INCREASE} or more in "
            f"{has_increased.sum()} of {format_count(len(has_increased), 'constrained row')} "
            f"(change {format_range(change, '+.2f')}).",
            "good" if has_increased.all() else "caution",
        )
