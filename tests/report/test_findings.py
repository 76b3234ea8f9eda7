"""Each finding follows from the result tables, and changes when they do."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from graphkin.diagnostics import Diagnostic, Severity
from graphkin.report.results import ReportedResult
from graphkin.report.section import ReportSection
from graphkin.report.sections import build_sections, sample_metadata, subnetwork
from graphkin.report.sections.clustering import MIN_FAIRLY_STABLE_INDEX, MIN_STABLE_INDEX
from graphkin.report.sections.query import MAX_SCORE_RATIO
from graphkin.report.sections.stability import NOISE_MARGIN
from graphkin.stats import ALPHA
from graphkin.study import published

CUTOFFS = ["top1", "top5", "top10", "top20"]


def get_findings_text(*directories, about=""):
    sections_by_part = build_sections(
        [ReportedResult.read(directory, about) for directory in directories]
    )
    return " ".join(finding.text for _, section in sections_by_part for finding in section.findings)


def set_input_checksum(directory, data):
    """Give the result's first input the checksum of one of the study's data sets."""
    record = json.loads((directory / "run.json").read_text())
    record["inputs"][0]["sha256"] = {v: k for k, v in published.CHECKSUMS.items()}[data]
    (directory / "run.json").write_text(json.dumps(record))
    return directory


def create_paper_result(copy_result, transform, name="any name"):
    def update_summary(table):
        rows = pd.DataFrame(published.ACCURACY, CUTOFFS).T.reset_index(names="p")
        first = table[table.p == 2].drop(columns=["p", *CUTOFFS])
        return transform(rows).merge(first, how="cross").assign(queries=10)

    sets, genes = zip(
        *((k, gene) for k, v in published.COMPLEXES.items() for gene in v), strict=True
    )
    return copy_result(
        "sets",
        name,
        summary=update_summary,
        ranks=lambda t: t[:10].assign(set=sets, held_out=genes),
    )


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        (lambda t: t.assign(top1=t.top1 + 10), "reproduces: 44 of 44"),
        (lambda t: t.assign(top1=t.top1 + 11), "reproduces in part: 33 of 44"),
        (lambda t: t.assign(top10=0, top20=0), "does not reproduce: 22 of 44"),
        (lambda t: t, "does not hold on its own complexes: p < 2 is ahead in 6 of 40"),
        (lambda t: t.assign(**dict.fromkeys(CUTOFFS, 100 - t.p)), "holds on its own complexes"),
    ],
)
def test_ranking_paper(copy_result, transform, expected):
    text = get_findings_text(create_paper_result(copy_result, transform))
    assert expected in text
    assert "One query is 10 points" in text
    assert "sparser" not in text  # nothing says that this network is the rebuild


def test_rebuild_is_compared_with_the_original(copy_result, write_result):
    screens = pd.DataFrame({"screen": ["Ho"], "pairs": 9, "testable": 4, "reliability": 0.5})
    pronet = write_result(
        "pronet", screens=screens, size=pd.DataFrame({"proteins": [7], "edges": 9})
    )
    assert "sparser" not in get_findings_text(
        create_paper_result(copy_result, lambda t: t, "paper"), about="ProNet rebuild"
    )
    text = get_findings_text(
        set_input_checksum(create_paper_result(copy_result, lambda t: t), "pronet"), pronet
    )
    assert "points. The rebuild is sparser than the paper's network: 9 edges among 7" in text


def test_a_name_does_not_make_a_users_data_the_papers(copy_result):
    assert "Tran" not in get_findings_text(copy_result("sets", "paper"))
    assert "Kraus" not in get_findings_text(
        copy_result("stability", "srbct"), about="SRBCT tumours"
    )
    genes = published.COMPLEXES["1"]
    one = copy_result("sets", "one", ranks=lambda t: t[:3].assign(set="1", held_out=genes))
    assert "Tran" not in get_findings_text(one)


@pytest.mark.parametrize(("low", "expected"), [(0.01, "beats"), (-0.01, "does not beat")])
def test_small_p_must_win_by_its_interval(copy_result, low, expected):
    directory = copy_result(
        "sets", "x", differences=lambda t: t.assign(difference=0.1, low=low, high=0.2)
    )
    assert f"p < 2 {expected} p = 2 over these 15 sets" in get_findings_text(directory)


def test_clustering_paper(copy_result):
    def match_paper(table):
        means = np.where(table.constrained, 0.73, 0.69)
        return table.assign(mean=means, noise_mean=0.5, sizes="16/8")

    text = get_findings_text(
        set_input_checksum(copy_result("stability", "a", summary=match_paper), "srbct")
    )
    assert "Kraus et al. reproduces on this data set: 2 of 2" in text
    assert "more stable reproduces" in text
    assert "needs care" not in text

    def split_outlier(table):
        return table.assign(mean=0.99, noise_mean=0.98, sizes="23/1")

    text = get_findings_text(
        set_input_checksum(copy_result("stability", "b", summary=split_outlier), "srbct")
    )
    assert "Kraus et al. does not reproduce" in text
    assert "more stable does not reproduce" in text
    assert "2 of 2 rows the top split peels" in text
    assert "2 of 2 rows pure noise" in text


def test_clustering(results, copy_result):
    text = get_findings_text(results / "groups")
    assert "24 samples fall into 3 clusters (as asked), of 9, 8 and 7 samples" in text
    assert "dispute 1 of the 12 labels: s2 (labelled <i>, joins _left)" in text
    unstable = copy_result(
        "groups",
        "shaky",
        stability=lambda t: t.assign(adjusted=0.3),
        evidence=lambda t: t.assign(favoured=t.k == 1),
    )
    assert "No structure found" not in text
    assert "No structure found" in (text := get_findings_text(unstable))
    assert "The clusters are unstable" in text


@pytest.mark.parametrize("code", ["technical_clusters", "other"])
def test_technical_clusters_are_selected_by_code(results, code):
    result = ReportedResult.read(results / "groups")
    caveat = Diagnostic(code, Severity.CAVEAT, "Any wording.")
    [(_, section)] = build_sections(
        [replace(result, record=replace(result.record, diagnostics=[caveat]))]
    )
    texts = [finding.text for finding in section.findings]
    is_technical = code == "technical_clusters"
    assert texts.count(caveat.message) == 1
    assert (texts[0] == caveat.message) == is_technical
    assert any("right class" in text for text in texts) != is_technical


def test_query(results, copy_result):
    text = get_findings_text(results / "hits")
    assert "not found in the network: lost." in text
    assert "tie" not in text
    assert "tie of 4 genes" in get_findings_text(
        copy_result("hits", "x", candidates=lambda t: t.assign(tied=4))
    )


def test_comparison_names_the_datasets_where_the_default_loses(copy_result):
    def reduce_default_scores(table):
        scores = np.where(table.method == "guided-walk", 0.4, 0.6)
        return table.assign(mean=scores, lead=-0.2, lead_low=-0.3, lead_high=-0.1)

    first, second = (copy_result("peers", name, summary=reduce_default_scores) for name in "ab")
    assert "0.40 against 0.60" in get_findings_text(first)
    assert "It is clearly behind" in get_findings_text(first)
    assert "ahead on 0 of the 2 data sets and clearly behind on 2" in get_findings_text(
        first, second
    )
    assert "some baseline is clearly ahead on a and b" in get_findings_text(first, second)


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        (MIN_STABLE_INDEX, "stable"),
        (MIN_STABLE_INDEX - 0.01, "fairly stable"),
        (MIN_FAIRLY_STABLE_INDEX, "fairly stable"),
        (MIN_FAIRLY_STABLE_INDEX - 0.01, "unstable"),
    ],
)
def test_the_bounds_of_stability(copy_result, index, expected):
    directory = copy_result("groups", "x", stability=lambda t: t.assign(adjusted=index))
    assert f"The clusters are {expected}:" in get_findings_text(directory)


@pytest.mark.parametrize(
    ("noise", "is_noise_like"), [(0.91 - NOISE_MARGIN, True), (0.89 - NOISE_MARGIN, False)]
)
def test_noise_is_as_stable_within_a_margin(copy_result, noise, is_noise_like):
    directory = copy_result(
        "stability", "x", summary=lambda t: t.assign(adjusted=0.9, noise_adjusted=noise)
    )
    assert (
        "Stability is no sign of real clusters" in get_findings_text(directory)
    ) == is_noise_like


@pytest.mark.parametrize(
    ("rank", "ratio", "drops"),
    [(20, MAX_SCORE_RATIO - 0.01, True), (20, MAX_SCORE_RATIO + 0.01, False), (21, 0.1, False)],
)
def test_a_score_drop_is_reported_within_the_top_20(copy_result, rank, ratio, drops):
    def add_score_drop(table):
        return table.assign(score=np.where(table.index < rank, 1, ratio))

    text = get_findings_text(
        copy_result(
            "hits", "x", candidates=lambda t: add_score_drop(pd.concat([t, t], ignore_index=True))
        )
    )
    assert ("the score drops" in text) == drops


@pytest.mark.parametrize(
    ("fdr", "column", "survival"),
    [(ALPHA, "age", "differs"), (ALPHA + 0.01, "none", "does not clearly")],
)
def test_associations_are_significant_by_fdr(copy_result, fdr, column, survival):
    tests = pd.DataFrame({"column": ["age", "months"], "test": ["Kruskal-Wallis", "log-rank"]})
    tests = tests.assign(p_value=0.03, fdr=fdr, effect_size=0.5, effect="ε²", samples=24, note="")
    changes = {"associations": lambda _: tests, "metadata": lambda t: t.assign(age=range(24))}
    text = get_findings_text(copy_result("groups", "x", **changes))
    assert f"The clusters go with {column}" in text and f"Survival (months) {survival}" in text


def test_a_candidate_passes_by_its_fdr(copy_result):
    def set_two_significant(table):
        return table.assign(p_value=0.001, fdr=np.where(table.index < 2, ALPHA, ALPHA + 0.001))

    assert "listed, 2 passed" in get_findings_text(
        copy_result("hits", "x", candidates=set_two_significant)
    )


@pytest.mark.parametrize(("low", "expected"), [(0.01, "is clear"), (-0.01, "may be chance")])
def test_the_best_method_leads_by_reciprocal_rank_and_its_interval(copy_result, low, expected):
    def update_summary(table):
        is_edge_sum = table.method == "edge-sum"
        return table.assign(mrr=np.where(is_edge_sum, 0.6, 0.5), top1=np.where(is_edge_sum, 10, 40))

    def update_differences(table):
        return table.assign(difference=0.1, low=low, high=0.2)

    text = get_findings_text(
        copy_result("sets", "x", summary=update_summary, differences=update_differences)
    )
    assert "edge-sum does best" in text and f"{expected} (mean reciprocal rank +0.100" in text


@pytest.mark.parametrize(
    ("free", "guided", "close_count", "claim"),
    [(0.78, 0.791, 2, "reproduces"), (0.8, 0.809, 1, "does not reproduce")],
)
def test_the_margins_of_the_clustering_paper(copy_result, free, guided, close_count, claim):
    """The paper's means are 0.69 and 0.73."""
    directory = copy_result(
        "stability", "x", summary=lambda t: t.assign(mean=np.where(t.constrained, guided, free))
    )
    text = get_findings_text(set_input_checksum(directory, "srbct"))
    assert f"{close_count} of 2 means came within" in text and f"more stable {claim}" in text


def test_the_four_most_associated_metadata_columns_get_strips(copy_result):
    tests = pd.DataFrame({"column": list("tvwxyz"), "test": ["log-rank", *["Kruskal-Wallis"] * 5]})
    directory = copy_result(
        "groups",
        "x",
        associations=lambda _: tests.assign(effect="ε²"),
        metadata=lambda t: t.assign(**dict.fromkeys(tests.column, range(24))),
    )
    strips, _ = sample_metadata.create_strips(ReportSection(ReportedResult.read(directory), []), 0)
    assert [strip.title for strip in strips] == list("vwxy")


def test_a_diagram_limits_its_candidates_and_query_genes(results):
    candidate_count, query_count = subnetwork.MAX_CANDIDATES, subnetwork.MAX_QUERY_GENES
    roles = ["candidate"] * (candidate_count + 1) + ["query"] * (query_count + 1)
    genes = [f"g{index}" for index in range(len(roles))]
    nodes = pd.DataFrame(
        {
            "gene": genes,
            "role": roles,
            "rank": pd.Series(range(1, candidate_count + 2)).reindex(range(len(roles))),
        }
    )
    edges = pd.DataFrame({"source": genes[-1], "target": genes[:-1], "weight": 1.0})
    section = ReportSection(ReportedResult.read(results / "hits"), [])
    subnetwork.add_diagram(section, "x", "X", nodes, edges)
    roles = [node.role for node in section.blocks[0].draw().nodes]
    assert (roles.count("candidate"), roles.count("query")) == (candidate_count, query_count)
