"""The experiment of Tran et al., compared with its published results, and its network."""

from functools import partial

import pandas as pd

from graphkin.formatting import format_count
from graphkin.plotting.accuracy import METRICS, plot_accuracy_by_p
from graphkin.report.results import ReportedResult
from graphkin.report.section import ReportSection
from graphkin.report.sections import benchmark
from graphkin.report.tables import ReportColumn
from graphkin.study import published

_CUTOFFS = [f"top{k}" for k in published.TOP_K]


def is_replication(section: ReportSection) -> bool:
    """Whether the sets are the paper's three complexes, or subsets of them."""
    ranks = section.result.read_table("ranks")
    complexes = [
        next(
            (name for name, genes in published.COMPLEXES.items() if set(held_out) <= set(genes)), ""
        )
        for _, held_out in ranks.held_out.str.upper().groupby(ranks["set"])
    ]
    return sorted(complexes) == sorted(published.COMPLEXES)


def build_section(section: ReportSection) -> None:
    result = section.result
    summary, differences = result.read_table("summary"), result.read_table("differences")
    paper = pd.DataFrame(published.ACCURACY, index=_CUTOFFS).T.reset_index(names="p")
    ours = summary[summary.mu == 1]
    joined = ours.merge(paper, on="p", suffixes=("", "_published"))
    points_per_query = 100 / summary.queries.iloc[0]
    caveat = f"One query is {points_per_query:.3g} points. {_describe_rebuild(section)}".strip()
    if joined.empty:
        section.add_finding(
            "The p-Laplacian was not run at the paper's p and μ, so nothing is compared."
        )
    else:
        _summarise_table(section, joined, points_per_query, caveat)
        _summarise_claim(section, joined)
    benchmark.summarise_methods(section, summary, differences, in_summary=False)
    _add_complex_table(section)
    if len(joined):
        columns = {"p": ReportColumn("p", ".1f")}
        for key in _CUTOFFS:
            columns[key] = ReportColumn("ours", ".0f", group=METRICS[key])
            columns[f"{key}_published"] = ReportColumn("published", ".0f", group=METRICS[key])
        section.add_table(
            "Table 2 of Tran et al., accuracy at each p",
            joined[list(columns)],
            columns,
            f"The percentage of held-out genes found within each top k, at μ = 1. {caveat}",
            export_name="table-2",
        )
        section.add_figure(
            "accuracy-by-p",
            "Accuracy against p",
            partial(plot_accuracy_by_p, ours, paper),
            f"Ours and the published accuracy. {caveat}",
        )
    benchmark.add_method_comparison(section, summary, differences)
    benchmark.add_methods_text(section, summary)
    section.methods.append(
        f"The complexes are those of the paper {section.add_citation('p-laplacian')}."
    )


def _describe_rebuild(section: ReportSection) -> str:
    """Empty for any network but the rebuild, such as the original."""
    if "pronet" not in section.study_datasets:
        return ""
    for result in section.page_results:
        if result.command == "pronet":
            return _compare_size(result)
    return "The rebuild is sparser than the paper's network."


def _compare_size(pronet: ReportedResult) -> str:
    size = pronet.read_table("size").iloc[0]
    comparison = "sparser" if size.edges < published.PRONET_EDGES else "no sparser"
    return (
        f"The rebuild is {comparison} than the paper's network: {size.edges:,} edges among "
        f"{size.proteins:,} proteins, against {published.PRONET_EDGES:,} among "
        f"{published.PRONET_PROTEINS:,}."
    )


def classify_replication(is_close: pd.Series) -> str:
    """Classify a published table by which of its entries the replication comes close to."""
    if is_close.all():
        return "reproduces"
    return "reproduces in part" if is_close.mean() > 0.5 else "does not reproduce"


def _summarise_table(
    section: ReportSection, joined: pd.DataFrame, points_per_query: float, caveat: str
) -> None:
    deviations = pd.DataFrame({key: joined[key] - joined[f"{key}_published"] for key in _CUTOFFS})
    deviations = deviations.set_index(joined.p).abs().stack()
    is_close, (p, key) = deviations <= points_per_query + 1e-6, deviations.idxmax()
    location = f", at p = {p:g} and {METRICS[key].lower()}" if deviations.max() else ""
    section.add_finding(
        f"Table 2 of Tran et al. {classify_replication(is_close)}: {is_close.sum()} of "
        f"{len(is_close)} figures lie within one query of the published ones. The largest gap is "
        f"{deviations.max():.0f} points{location}. {caveat}",
        "good" if is_close.all() else "caution",
    )


def _summarise_claim(section: ReportSection, joined: pd.DataFrame) -> None:
    p_below_2, p_at_2 = joined[joined.p < 2], joined[joined.p == 2]
    if p_below_2.empty or p_at_2.empty:
        return
    keys = [*_CUTOFFS, *(f"{key}_published" for key in _CUTOFFS)]
    change = (p_below_2[keys] - p_at_2[keys].iloc[0]).round(6)
    ours, theirs = change[_CUTOFFS].stack(), change.drop(columns=_CUTOFFS).stack()
    holds = (ours >= 0).all() and (ours > 0).any()
    section.add_finding(
        "The paper's claim that p < 2 is never worse than p = 2, and often better, "
        f"{'holds' if holds else 'does not hold'} on its own complexes: p < 2 is ahead in "
        f"{(ours > 0).sum()} of {len(ours)} figures and behind in {(ours < 0).sum()}. In the "
        f"published table it is ahead in {(theirs > 0).sum()} and behind in {(theirs < 0).sum()}.",
        "good" if holds else "caution",
    )


def _add_complex_table(section: ReportSection) -> None:
    ranked = set(section.result.read_table("ranks").held_out.str.upper())
    rows = [
        (name, len(genes), len(ranked.intersection(genes)), ", ".join(genes))
        for name, genes in published.COMPLEXES.items()
    ]
    columns = {
        "complex": ReportColumn("Complex"),
        "size_published": ReportColumn("Genes, published", ".0f"),
        "size": ReportColumn("Genes ranked here", ".0f"),
        "genes": ReportColumn("Members"),
    }
    section.add_table(
        "Table 1 of Tran et al., the complexes",
        pd.DataFrame(rows, columns=list(columns)),
        columns,
        "Each member is held out in turn, and the others are the query.",
        export_name="table-1",
    )


def build_network_section(section: ReportSection) -> None:
    screens = section.result.read_table("screens")
    section.add_finding(
        f"ProNet was rebuilt from {format_count(len(screens), 'screen')}, as no copy of the "
        f"original is known. {_compare_size(section.result)}",
        in_summary=False,
    )
    section.add_table(
        "The screens of the ProNet rebuild",
        screens,
        {
            "screen": ReportColumn("Screen"),
            "pairs": ReportColumn("Pairs", ",.0f"),
            "testable": ReportColumn("Testable pairs", ",.0f"),
            "reliability": ReportColumn("Reliability", ".3f", bar_max=1),
        },
        "A pair is testable when both proteins are in reference complexes, and a screen's "
        "reliability r is the share of those that lie in one complex.",
        export_name="screens",
    )
    section.methods += [
        f"The yeast network ProNet {section.add_citation('reliability')} was rebuilt from its "
        f"screens {section.add_citation('uetz', 'ito', 'gavin', 'ho')}.",
        "Each screen's reliability r was estimated on MIPS complexes other than those tested in "
        "the paper, and each edge was weighted 1 − Π(1 − r) over the screens that saw it.",
    ]
