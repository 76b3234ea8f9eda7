import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

import graphkin
from graphkin import GraphkinError
from graphkin.api.gene_inputs import read_genes
from graphkin.diagnostics import collect_diagnostics
from graphkin.enrichment.hit_selection import MAX_LOCUS_GAP, MAX_PRESELECTED_P_VALUE
from graphkin.io.genes.column_roles import MAX_FILTERED_P_VALUE, ResultTableSettings
from graphkin.io.genes.lists import open_gene_table, read_background, read_gene_table

GENES = [f"GN{number}" for number in range(200)]
P = np.append(np.geomspace(1e-12, 1e-5, 10), np.linspace(0.01, 1, 190))
FDR = false_discovery_control(P)
CHANGE = np.resize([2.5, -1.5], 200)
HITS = GENES[:10]

LAYOUTS = {
    "DESeq2": {"baseMean": 50.5, "log2FoldChange": CHANGE, "lfcSE": 0.3, "pvalue": P, "padj": FDR},
    "limma": {"logFC": CHANGE, "t": 3 * CHANGE, "P.Value": P, "adj.P.Val": FDR, "B": -CHANGE},
    "edgeR": {"logFC": CHANGE, "logCPM": 4.2, "PValue": P, "FDR": FDR},
    "Seurat": {"p_val": P, "avg_log2FC": CHANGE, "pct.1": 0.4, "p_val_adj": FDR},
    "scanpy": {"scores": 3 * CHANGE, "logfoldchanges": CHANGE, "pvals": P, "pvals_adj": FDR},
    "Perseus": {"Q-value": P / 1000, "-Log T-test p-value": -np.log10(P), "Difference": CHANGE},
    "unadjusted": {"beta": CHANGE, "se": 0.1, "P": P},
    "logged": {"Difference": CHANGE, "-log10(p)": -np.log10(P)},
    "ratios": {"Fold change": 2**CHANGE, "q-value": FDR},
    "MAGeCK": {
        **{"neg|score": P / 9, "neg|fdr": np.where(CHANGE < 0, FDR, 1), "neg|lfc": CHANGE},
        **{"pos|score": P / 7, "pos|fdr": np.where(CHANGE > 0, FDR, 1), "pos|lfc": CHANGE},
    },
}


@pytest.fixture
def write_table(save):
    def write(columns, rows=slice(None), genes=GENES, **options):
        frame = pd.DataFrame({"gene": genes, **columns})[rows]
        return save(frame.sample(frac=1, random_state=0).to_csv(index=False, **options))

    return write


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_tool_gives_the_same_hits_and_background(write_table, layout):
    for options in {}, {"sep": ";", "decimal": ","}:
        gene_list = read_genes(path := write_table(LAYOUTS[layout], **options))
        assert list(gene_list.hits.given) == HITS and set(gene_list.hits.weight) == {1}
        np.testing.assert_allclose(gene_list.hits.significance, FDR[:10])
        np.testing.assert_allclose(gene_list.hits.effect, CHANGE[:10])
        assert gene_list.background == sorted(GENES) == read_background(path)
    assert list(read_genes(path, None, ResultTableSettings(sign="down")).hits.given) == HITS[1::2]
    assert len(read_genes(path, None, ResultTableSettings(cutoff=1e-8)).hits) == (FDR <= 1e-8).sum()


def test_the_reader_keeps_every_row_of_every_contrast_unadjusted():
    limma = pd.DataFrame({"gene": GENES, **LAYOUTS["limma"]})
    frame = pd.concat([limma.assign(contrast="a"), limma[:10].assign(contrast="b")])
    statistics = read_gene_table(open_gene_table(frame), None, ResultTableSettings(group="b"))
    assert statistics.contrasts == ["a", "b"] and statistics.complete_contrasts == {"a"}
    assert statistics.significance_columns == ("adjusted_p_value",)
    contrast = statistics.select_contrast("a")
    assert contrast.is_complete and contrast.list_tested_genes() == sorted(GENES)
    columns = contrast.table[["effect", "statistic", "p_value", "adjusted_p_value"]]
    np.testing.assert_array_equal(columns.T, [CHANGE, 3 * CHANGE, P, FDR])


def test_a_malformed_statistic_does_not_prevent_hit_selection(write_table):
    path = write_table({"logFC": CHANGE, "t": ["failed", *CHANGE[1:]], "FDR": FDR})
    assert list(read_genes(path).hits.given) == HITS


def test_hits_alone_have_no_background_and_are_not_adjusted(write_table):
    with collect_diagnostics() as diagnostics:
        gene_list = read_genes(write_table({"pvalue": P}, P < 0.05))
    assert "table_has_only_hits" in {entry.code for entry in diagnostics}
    assert gene_list.background is None
    np.testing.assert_allclose(gene_list.hits.significance, P[P < 0.05])
    assert read_genes(write_table({"pvalue": P, "padj": FDR}, P < 0.05)).background is None


def test_two_contrasts_are_ambiguous_and_each_keeps_its_own_effect(write_table):
    path = write_table({"A_logFC": CHANGE, "A_FDR": FDR, "B_logFC": -CHANGE, "B_FDR": FDR[::-1]})
    with pytest.raises(GraphkinError, match="could be in A_FDR or B_FDR"):
        read_genes(path)
    hits = read_genes(path, None, ResultTableSettings(score_column="B_FDR")).hits
    assert list(hits.given) == GENES[::-1][:10] and hits.effect[0] == -CHANGE[-1]


def test_scores_are_weights_under_any_header_and_sign(write_table):
    hits = read_genes(write_table({"enrichment": CHANGE}, slice(2))).hits
    assert list(hits.weight) == [2.5, 1.5] and list(hits.direction) == ["up", "down"]
    path = write_table(
        {"stat": np.linspace(-3, 3, 3001)}, genes=[f"G{index}x" for index in range(3001)]
    )
    with pytest.raises(GraphkinError, match="score_column and cutoff"):
        read_genes(path)
    gene_list = read_genes(path, None, ResultTableSettings(cutoff=2.995))
    assert len(gene_list.hits) == 6 and len(gene_list.background) == 3001


def test_a_table_without_hits_reports_its_minimum_p_value(write_table):
    with pytest.raises(GraphkinError, match=r"the minimum is 0\.2\. Raise cutoff"):
        read_genes(write_table({"padj": np.linspace(0.2, 1, 200)}))


def test_a_locus_counts_once_but_measured_expression_does_not(write_table):
    positions = {"chr": ["chr1"] * 7 + ["chr2"] * 193, "start": np.arange(200) * 600_000}
    gene_list = read_genes(write_table(positions | {"pvalue": P}))
    assert list(gene_list.independent_hits.given) == ["GN0", "GN7"] and len(gene_list.hits) == 10
    assert len(read_genes(write_table(positions | LAYOUTS["DESeq2"])).independent_hits) == 10


def test_stacked_contrasts_require_a_group(write_table):
    columns = {"contrast": np.repeat(["a", "b"], 200), "FDR": np.append(FDR, FDR[::-1])}
    path = write_table(columns, genes=GENES * 2)
    with pytest.raises(GraphkinError, match="stacks the results of a and b in contrast"):
        read_genes(path)
    assert list(read_genes(path, None, ResultTableSettings(group="a")).hits.given) == HITS
    assert len(read_genes(path, None, ResultTableSettings(group="all")).hits) == 20
    calls = {"group": np.where(FDR < 0.05, "Up", "NS"), "FDR": FDR}
    assert list(read_genes(write_table(calls)).hits.given) == HITS


def test_very_negative_log_odds_are_no_hits(write_table):
    path = write_table({"logFC": CHANGE, "B": np.where(FDR < 0.05, 8.5, -6.5)})
    hits = read_genes(path, None, ResultTableSettings(score_column="B", cutoff=3)).hits.sort_values(
        "given"
    )
    assert list(hits.given) == HITS and list(hits.effect) == list(CHANGE[:10])
    with pytest.raises(GraphkinError, match="Most rows"):
        read_genes(
            write_table({"x": np.linspace(0, 1, 400)}, genes=GENES * 2),
            None,
            ResultTableSettings(cutoff=0.05),
        )


def test_both_tails_of_hits_alone_give_no_background(write_table):
    assert read_genes(write_table(LAYOUTS["MAGeCK"], FDR < 0.05)).background is None


def test_a_series_of_p_values_gives_no_weights():
    chain = pd.DataFrame({"a": GENES[:-1], "b": GENES[1:]})
    ranking = graphkin.explain(chain, pd.Series(FDR, GENES, name="padj"), evidence=False)
    assert list(ranking.hits.given) == HITS and set(ranking.members.weight) == {1}


def test_real_screens(shared):
    airway = read_genes(
        shared / "data/airway_deseq_res.rda", None, ResultTableSettings("hgnc_symbol")
    ).hits
    assert set(airway.set_index("given").direction[["PER1", "DUSP1", "FKBP5", "KLF15"]]) == {"up"}
    crispr = read_genes(shared / "data/rra.gene_summary.txt").hits.set_index("given")
    assert list(crispr.direction[["Cd274", "Jak1"]]) == ["down", "up"]
    gwas = read_genes(shared / "data/ASD_sumstats_pascal.sum.genescores.txt").hits
    assert len(gwas) == 46 and gwas.locus.value_counts()[:2].sum() == 32


@pytest.mark.parametrize(
    "untested",
    [
        {"pvalue": P, "padj": np.where(np.arange(200) < 150, FDR, np.nan)},
        {"status": ["OK"] * 150 + ["NOTEST"] * 50, "q_value": np.append(FDR[:150], [1] * 50)},
    ],
)
def test_genes_that_could_not_hit_are_no_background(write_table, untested):
    file = write_table(untested)
    assert read_genes(file).background == read_background(file) == sorted(GENES[:150])


@pytest.mark.parametrize(
    ("highest", "hit_count", "is_complete"),
    [
        (MAX_PRESELECTED_P_VALUE, 4, False),
        (MAX_FILTERED_P_VALUE, 2, False),
        (MAX_FILTERED_P_VALUE + 0.01, 2, True),
    ],
)
def test_the_highest_p_value_shows_whether_a_table_is_complete(
    write_table, highest, hit_count, is_complete
):
    gene_list = read_genes(write_table({"padj": [0.01, 0.05, 0.06, highest]}, genes=GENES[:4]))
    assert (len(gene_list.hits), gene_list.background is not None) == (hit_count, is_complete)


def test_a_locus_spans_the_maximum_gap_and_its_best_gene_in_the_network_leads(write_table):
    positions = {
        "chr": "chr1",
        "start": np.resize([1, MAX_LOCUS_GAP + 1, 2 * MAX_LOCUS_GAP + 2], 200),
    }
    path = write_table(positions | {"pvalue": P})
    assert list(read_genes(path).independent_hits.given) == ["GN0", "GN2"]
    network = graphkin.Network.from_edges(GENES[1:-1], GENES[2:], np.ones(198))
    assert list(read_genes(path, network.gene_index).independent_hits.given) == ["GN1", "GN2"]
    assert len(read_genes(path, None, ResultTableSettings(loci=False)).independent_hits) == 10
    assert (
        len(
            read_genes(
                write_table(positions | LAYOUTS["edgeR"]), None, ResultTableSettings(loci=True)
            ).independent_hits
        )
        == 2
    )


def test_a_column_named_weight_gives_the_weights(write_table):
    gene_list = read_genes(write_table({"FDR": FDR, "weight": np.arange(200) + 0.5}))
    assert gene_list.weights.to_dict() == {gene: index + 0.5 for index, gene in enumerate(HITS)}


def test_cuffdiffs_contrasts_are_distinguished_by_their_two_samples(write_table):
    pair = {"sample_1": "a", "sample_2": ["b"] * 200 + ["c"] * 200}
    path = write_table(pair | {"q_value": [*FDR, *FDR[::-1]]}, genes=[*GENES, *GENES[:-1], "-"])
    with pytest.raises(GraphkinError, match="stacks the results of a vs b and a vs c"):
        read_genes(path)
    assert set(read_genes(path, None, ResultTableSettings(group="a vs c")).hits.given) == set(
        GENES[-10:-1]
    )


def test_a_hit_that_does_not_lead_its_locus_is_still_in_the_network(write_table):
    network = graphkin.Network.from_edges(GENES[1:-1], GENES[2:], np.ones(198))
    path = write_table({"chr": "chr1", "start": np.arange(200) + 5000, "pvalue": P})
    hits = graphkin.explain(network, genes_file=path, evidence=False).hits
    assert hits.lead.sum() == 1 and set(hits.gene) == {"", *HITS[1:]}
