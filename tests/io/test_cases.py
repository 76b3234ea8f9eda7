"""Small files in real-world layouts, from tests/cases."""

import io

import pandas as pd
import pytest

from graphkin import GraphkinError, read_expression, read_labels, read_network, read_sets
from graphkin.api.gene_inputs import read_genes
from graphkin.data.query_matching import match_query
from graphkin.diagnostics import collect_diagnostics
from graphkin.home import HOME
from graphkin.io.cohorts.read import read_cohort_files
from graphkin.stats import ALPHA
from graphkin.workflow.config_file import read_config

CASES = HOME / "tests/cases"
PAIRS = {("GNA", "GNB"), ("GNB", "GNC"), ("GNA", "GNC"), ("GNC", "GND"), ("GND", "GNE")}
PAIRS |= {("GNB", "GNF")}
SAMPLES = [f"{group}{number}" for group in ("ctl", "trt") for number in range(1, 5)]


def get_case_file(case):
    (path,) = (CASES / case).iterdir()
    return path


def read_case_study(case, **options):
    return read_cohort_files(CASES / case / "x.tsv", CASES / case / "l.tsv", **options)[:2]


@pytest.mark.parametrize(
    ("case", "weight"),
    [
        *[("adjacency-file", 1), ("cytoscape-edge-table", 1), ("networkx-edgelist", 0.91)],
        *[("omnipath-symbols", 1), ("p-adjust-as-weight", 1), ("sif-extra-columns", 1)],
        *[("sif-header-as-edge", 1), ("sif-tf-confidence", 1), ("sif-weight-column", 0.91)],
    ],
)
def test_one_network_in_many_layouts(edges, case, weight):
    weights = edges(read_network(get_case_file(case)))
    assert weights.keys() == PAIRS and weights["GNA", "GNB"] == weight
    assert weight != 1 or set(weights.values()) == {1}


def test_two_scores_are_ambiguous_and_the_hint_resolves_it(edges):
    with pytest.raises(GraphkinError, match=r"(?s)OtherScore or Main Score.*columns=1,2,WEIGHT"):
        read_network(get_case_file("two-score-columns"))
    network = read_network(get_case_file("two-score-columns"), layout={"columns": "1,2,Main Score"})
    assert edges(network).keys() == PAIRS


@pytest.mark.parametrize("name", ["BFDR", "dist", "evalue", "rank"])
def test_scores_are_inverted_only_on_request(command, name):
    rank = "rank", "--network", CASES / f"smaller-is-surer/p_{name}.tsv", "--genes", "Q"
    code, _, stderr = command(*rank)
    assert code and "--network-layout columns=1,2,3 surer=smaller" in stderr
    table = command(*rank, "--network-layout", "columns=1,2,3", "surer=smaller")[1]
    genes = list(pd.read_csv(io.StringIO(table), sep="\t").gene)
    assert genes.index("SURE") < genes.index("JUNK")


def test_counts_are_not_scaled_as_per_mille(edges):
    path = get_case_file("counts-as-thousandths")
    counts = pd.read_csv(path, sep="\t")["count"]
    assert sorted(edges(read_network(path, threshold=1)).values()) == sorted(counts)


@pytest.mark.parametrize(
    ("case", "pairs"),
    [
        ("mitab-dosage", {("2318", "6416")}),
        ("mitab-not-proteins", {("P04637", "P0DTD1"), ("P04637", "Q00987")}),
        ("mitab-no-taxon", {("P00533", "P04637")}),
    ],
)
def test_mitab(edges, case, pairs):
    assert edges(read_network(get_case_file(case))).keys() == pairs


def test_a_repeated_name_in_graphml():
    assert list(read_network(get_case_file("graphml-repeated-name")).genes) == [
        "BRCA1",
        "MDM2",
        "TP53",
    ]


@pytest.mark.parametrize(
    ("case", "genes"),
    [
        ("gene-column-not-chosen", ["GNA", "GNB"]),
        ("gene-pvalue-weights", ["GNA", "GNE"]),
        ("several-symbols-in-a-cell", ["GNA", "GNB", "GNE"]),
        ("r-table-shifted-header", ["GNA", "GNB", "GNE"]),
    ],
)
def test_lists(case, genes):
    gene_list = read_genes(
        CASES / case / "list.txt", read_network(CASES / case / "net.tsv").gene_index
    )
    assert gene_list.weights.to_dict() == dict.fromkeys(genes, 1)


def test_ensembl_versions():
    directory = CASES / "ensembl-versions"
    network = read_network(directory / "net.tsv", names=directory / "names.tsv")
    for names in read_genes(directory / "list.txt").weights.index, ["GNA", "GNB"]:
        matches = match_query(network.gene_index, names).table["gene"]
        assert list(matches) == ["ENSG00000900101", "ENSG00000900102"]


def test_a_symbol_matches_a_bar_separated_id(command):
    rank = "rank", "--expression", get_case_file("bar-ids-coexpression"), "--genes", "GN1", "GN2"
    with collect_diagnostics() as diagnostics:
        code, table, _ = command(*rank)
    assert code == 0 and "\tGN1|501\t" not in table
    assert any("GN1 as GN1|501" in diagnostic.message for diagnostic in diagnostics)


@pytest.mark.parametrize("case", ["r-table-shifted-header", "sets-commented-header"])
def test_sets_by_cluster(case):
    sets = read_sets(CASES / case / "list.txt", network=read_network(CASES / case / "net.tsv"))
    assert sorted(sets.values()) == [["GNA", "GNB"], ["GNE"]]


def test_sets_of_string_and_enrichr():
    rows = pd.read_csv(get_case_file("string-terms"), sep="\t")
    expected = rows.groupby("term")["#string_protein_id"].agg(sorted)
    assert sorted(map(sorted, read_sets(get_case_file("string-terms")).values())) == sorted(
        expected
    )
    assert read_sets(get_case_file("gmt-weighted")) == {"S1": ["TP53", "MDM2", "BRCA1"]}


@pytest.mark.parametrize(
    "file",
    [
        *("statistics-as-samples/x.tsv", "maxquant-protein-groups/x.tsv"),
        "maxquant-protein-groups/mended.tsv",
    ],
)
def test_non_sample_columns_are_excluded(file):
    frame, cells = read_expression(CASES / file), pd.read_csv(CASES / file, sep="\t")
    assert list(frame.index) == SAMPLES
    assert (frame.T.to_numpy() == cells.iloc[:, -8:].to_numpy()).all()


@pytest.mark.parametrize(
    ("file", "shape", "sample", "gene"),
    [
        ("tall-sample-table/x.tsv", (1100, 2), "s0", "CD3"),
        ("xena-corner-sample/x.tsv", (8, 12), "TCGA-ZZ-0000-01", "GN0"),
        ("matrix-market/x.mtx", (4, 5), "cell1", "gene1"),
        ("matrix-market/whole.mtx", (4, 5), "cell1", "gene1"),
        ("r-annotation-columns/df_length.rds", (6, 10), "S1", "G1"),
        ("r-annotation-columns/df_length.tsv", (6, 10), "S1", "G1"),
        ("r-named-dimnames/named_dimnames.rds", (6, 10), "S1", "G1"),
        ("r-tibble/tibble.rds", (6, 10), "S1", "G1"),
        ("r-sparse/dgC.rds", (6, 10), "S1", "G1"),
        ("h5ad-layers/layers_only.h5ad", (6, 12), "S1", "G0"),
    ],
)
def test_matrices(file, shape, sample, gene):
    frame = read_expression(CASES / file)
    assert (frame.shape, frame.index[0], frame.columns[0]) == (shape, sample, gene)


def test_label_names_match_sample_names():
    with collect_diagnostics() as diagnostics:
        _, labels = read_case_study("bam-path-names")
    assert labels["aligned/ctl1.sorted.bam"] == "ctl"
    assert any("ctl1 to aligned/ctl1" in diagnostic.message for diagnostic in diagnostics)
    _, labels = read_case_study("tcga-patient-barcodes")
    assert labels.to_dict() == {"TCGA-ZZ-0000-01A": "ctl", "TCGA-ZZ-0005-01A": "trt"}
    samples = ["TCGA-ZZ-0000-01A", "TCGA-ZZ-0000-11A", "TCGA-ZZ-0005-01A"]
    with pytest.raises(GraphkinError, match="0000-01A or TCGA-ZZ-0000-11A"):
        read_labels(CASES / "tcga-patient-barcodes/l.tsv", samples=samples)


def test_sample_metadata():
    for column in "SUBTYPE", None:
        _, labels = read_case_study("cbioportal-clinical", label_column=column)
        assert labels.to_dict() == {sample: sample[:3] for sample in SAMPLES}
    with pytest.raises(GraphkinError, match=r"label.column"):
        read_case_study("label-column-replicate")
    _, labels = read_case_study("label-placeholder")
    assert (len(labels), set(labels)) == (6, {"ctl", "trt"})
    assert list(read_labels(CASES / "r-tibble/labels_df.rds").index[:2]) == ["S1", "S2"]
    assert not read_labels(get_case_file("gct-null"), label_column="dose").str.contains("666").any()


def test_geo_characteristics_are_label_columns():
    assert set(read_labels(get_case_file("geo-two-channels"))) == {"tumour", "metastasis"}
    with pytest.raises(GraphkinError, match=r"tissue.*tissue"):
        read_labels(get_case_file("geo-two-channels"), label_column="none")
    with pytest.raises(GraphkinError, match=r"(?s)tumour, tumour.*female, male.*label.column"):
        read_labels(get_case_file("geo-untagged"))
    assert set(read_labels(get_case_file("geo-untagged"), label_column="characteristics")) == {
        "tumour",
        "normal",
    }


def test_windows_encodings(edges, tmp_path):
    directory = CASES / "windows-excel"
    readers = {
        "edges": lambda path: edges(read_network(path)),
        "expr": lambda path: read_expression(path).to_dict(),
        "genes": lambda path: read_genes(path).weights.to_dict(),
        "labels": lambda path: read_labels(path).to_dict(),
        "cp1252": read_config,
    }
    for path in directory.iterdir():
        text = path.read_bytes().decode("utf-16" if "utf16" in path.name else "cp1252")
        (utf8_path := tmp_path / path.name).write_bytes(text.encode())
        read = readers[path.stem.partition("_")[0]]
        assert read(path) == read(utf8_path) and read(utf8_path)


@pytest.mark.parametrize(
    "text",
    [
        "Bait Prey PreyGene SaintScore\nA NP_1.1 B 1\nA NP_2.1 C 1\nA NP_3.1 D 1",
        "Source Target Type Citation\nA B 2 22909821\nA C Unknown 17157788\nA D 1 23146908",
        "Chrom1 ChromStart1 Chrom2 ChromStart2 one two\n1 7 2 8 A B\n2 8 1 9 C A\n1 9 3 7 A D",
    ],
)
def test_accessions_codes_and_positions_are_neither_genes_nor_weights(save, edges, text):
    assert edges(read_network(save(text))) == {("A", gene): 1 for gene in "BCD"}


def test_codes_without_a_header_are_ambiguous(save):
    with pytest.raises(GraphkinError, match="may hold codes"):
        read_network(save("A B 1\nA C 0\nB C 2"))


@pytest.mark.parametrize(
    "text",
    [
        ",First path,Second path\n0,AA1,CC1\n1,BB1,DD1",
        "category,ID,Description,geneID\nKEGG,m1,First path,AA1/BB1\nKEGG,m2,Second path,CC1/DD1",
    ],
)
def test_sets_as_pandas_and_enrichment_tools_save_them(save, text):
    assert read_sets(save(text)) == {"First path": ["AA1", "BB1"], "Second path": ["CC1", "DD1"]}


def test_one_measurement_per_sample_is_selected(save):
    bounds = "id a_FPKM a_conf_lo a_conf_hi b_FPKM b_conf_lo b_conf_hi coverage\nA 2.5 1 3 5 4 6 9"
    assert read_expression(save(bounds)).to_dict() == {"A": {"a_FPKM": 2.5, "b_FPKM": 5}}
    path = save("id,Combined Intensity,a Intensity,b Intensity,a LFQ Intensity\nA,3.5,1,2.5,7")
    with pytest.raises(GraphkinError, match=r"'samples=\*Intensity\*' or 'samples=\*LFQ Int"):
        read_expression(path)
    assert list(read_expression(path, layout={"samples": "*Intensity*"})["A"]) == [1, 2.5]


def test_a_group_mean_is_not_a_sample(save):
    frame = pd.read_csv(CASES / "fractional-counts-depth/whole.tsv", sep="\t")
    frame["ctl"] = frame[SAMPLES[:4]].mean(axis=1)
    assert list(read_expression(save(frame.to_csv(index=False))).index) == SAMPLES


def test_a_long_format_table_is_rejected(save):
    frame = pd.read_csv(CASES / "bam-path-names/x.tsv", sep="\t").melt("gene")
    with pytest.raises(GraphkinError, match=r"(?s)a row for each gene and variable.*Pivot"):
        read_expression(save(frame.to_csv(index=False)))


def test_a_table_of_all_genes_gives_its_hits(command):
    directory = CASES / "de-table-all-rows"
    with collect_diagnostics() as diagnostics:
        code, stdout, _ = command(
            "rank", "--network", directory / "net.tsv", "--genes-file", directory / "list.txt"
        )
    assert code == 0
    expected = f"1 row of 4 whose padj is at most {ALPHA}"
    assert any(expected in diagnostic.message for diagnostic in diagnostics)
    assert {line.split("\t")[1] for line in stdout.splitlines()[1:]} == {f"GN{x}" for x in "BCDEF"}


def test_weights_determined_by_one_endpoint_are_not_ignored(save, edges):
    rows = "".join(f"A{a} B{b} 0.{a + 5}\n" for a in range(3) for b in range(4))
    assert set(edges(read_network(save(rows))).values()) == {0.5, 0.6, 0.7}
    with pytest.raises(GraphkinError, match="purity could be the weight"):
        read_network(save(f"bait prey purity\n{rows}"))
