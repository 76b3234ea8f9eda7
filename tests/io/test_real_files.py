"""Unmodified public files. Edge counts exclude self-loops."""

import gzip

import h5py
import numpy as np
import pandas as pd
import pytest

from graphkin import GraphkinError, read_network
from graphkin.api.gene_inputs import read_sets
from graphkin.data.query_matching import match_query
from graphkin.io.cohorts.expression import read_expression
from graphkin.io.cohorts.labels import read_labels
from graphkin.io.cohorts.read import read_cohort_files
from graphkin.io.genes.names import read_names
from graphkin.io.results.record import compute_sha256
from graphkin.io.sources import load_catalogue


@pytest.fixture
def find_file(shared):
    return lambda name: next(shared.glob(f"*/{name}"))


@pytest.mark.parametrize(
    ("name", "gene_count", "edge_count"),
    [
        ("Uetz2000BPGraph1.rda", 996, 942 - 43),
        ("Uetz2000BPGraph2.rda", 503, 517 - 7),
        ("ItoCore2001BPGraph.rda", 795 - 1, 803 - 52),  # one gene also has a trailing space
        ("Gavin2002BPGraph.rda", 1362, 3226),
        ("Ho2002BPGraph.rda", 1578, 3618),
        ("krogan2006_extended.txt", 3672, 14317),
        ("conf_krogan.txt.gz", 2702, 7123 - 4),
        ("bootstrap_combined.txt.gz", 5195, 62876),
        ("pe_combined.txt.gz", 5437, 401820),
        ("4932.protein.physical.*", 5925, 352606 // 2),
        ("Huttlin-2017.txt", 10945, 56471 - 4),
        ("network.sif", 13460, 141296 - 2869),
        ("galFiltered.sif", 330, 358),
        ("biogrid_test.txt", 34, 17),
        ("mitab_10075675.txt", 3, 2),
        ("mitab27_line_header.txt", 4, 2),
        ("string_links_detailed_sample.tsv", 5, 4),
    ],
)
def test_networks(find_file, name, gene_count, edge_count):
    network = read_network(find_file(name))
    assert (len(network.genes) + len(network.lost), network.weights.nnz // 2) == (
        gene_count,
        edge_count,
    )


@pytest.mark.parametrize(
    ("name", "set_count"),
    [
        ("complexcat_data_18052006.gz", 267),
        ("CYC2008_complex.tab.txt", 408),
        ("ComplexPortal_559292.tsv", 620),
        ("coreComplexes.txt", 2417),
        ("mips_complexes.txt", 214),
        ("disease_genes.tsv", 1489),
        ("ReactomePathways.gmt", 2504),
        ("h.all.v7.0.symbols.gmt", 50),
        ("corum_complex_extract.txt", 2),
        ("complexportal9606_complex_extract.tsv", 3),
    ],
)
def test_sets(find_file, name, set_count):
    assert len(read_sets(find_file(name))) == set_count


def test_corum_fits_networks_of_symbols_and_of_entrez_ids(find_file):
    for name in ("Huttlin-2017.txt", "network.sif"):
        network = read_network(find_file(name))
        sets = read_sets(find_file("coreComplexes.txt"), network=network)
        genes = {gene for members in sets.values() for gene in members}
        assert len(sets) == 2417 and (network.gene_index.match(genes).indices >= 0).mean() > 0.7


@pytest.mark.parametrize("name", ["SGD_features.tab", "4932.protein.info.*"])
def test_yeast_names(find_file, name):
    network = read_network(find_file("conf_krogan.txt.gz"), names=find_file(name))
    match = match_query(network.gene_index, ["TPS1"])
    assert match.table["gene"][0] == "ybr126c"
    assert "trehalose" in network.describe(match.indices)["description"][0].lower()


@pytest.mark.parametrize(
    ("name", "label_file", "shape", "class_count"),
    [
        ("Leukemia_hgu95av2.gct", "Leukemia.cls", (48, 12564), 2),
        ("all_aml_train.gct", None, (38, 7129), 0),
        ("lymphoma.RData", "lymphoma.RData", (62, 4026), 3),
        ("golub.RData", "golub.RData", (72, 7129), 2),
        ("nakayama.RData", "nakayama.RData", (105, 22283), 10),
        ("sorlie.RData", "sorlie.RData", (85, 456), 5),
        ("su.RData", "su.RData", (102, 5565), 4),
        ("christensen.RData", "christensen.RData", (217, 1413), 3),
        ("alon.RData", "alon.RData", (62, 2000), 2),
        ("pomeroy.RData", "pomeroy.RData", (60, 7128), 2),
    ],
)
def test_expression(find_file, name, label_file, shape, class_count):
    frame, labels, _ = read_cohort_files(find_file(name), label_file and find_file(label_file))
    assert frame.shape == shape
    if label_file:
        assert labels.nunique() == class_count and labels.index.equals(frame.index)


@pytest.mark.parametrize(
    ("name", "header", "weighted"),
    [
        ("Costanzo-2016.txt", None, True),
        ("Hu-2007.txt", None, True),
        ("HumanNet90_Symbol.txt", None, True),
        ("Hein-2015.txt", None, False),
        ("HuRI_table9.txt", 0, False),
        ("co-essential.tsv", 0, False),
        ("trrust_rawdata.human.tsv", 0, False),
        ("yeast_transcriptional_network_Balaji2006.tsv", None, False),
    ],
)
def test_edges_are_those_that_pandas_reads(find_file, edges, name, header, weighted):
    rows = pd.read_csv(find_file(name), sep=r"\s+", header=header, keep_default_na=False).to_numpy()
    expected = {}
    for a, b, *attributes in rows[rows[:, 0] != rows[:, 1]]:
        pair = min(a, b), max(a, b)
        expected[pair] = max(expected.get(pair, 0), attributes[0] if weighted else 1)
    assert edges(read_network(find_file(name))) == pytest.approx(expected)


@pytest.mark.parametrize(
    "name",
    [
        *("airway_rawcounts.csv", "SRP029880.raw_counts.tsv", "sc_celseq2.count.*"),
        *("sc_dropseq.count.*", "alizadeh-*", "bittner-*", "chen-*", "lapointe-*", "liang-*"),
        *("pomeroy-*", "tomlins-*", "yeoh-*"),
    ],
)
def test_values_are_those_that_pandas_reads(find_file, name):
    expected = pd.read_csv(
        find_file(name), sep="," if ".csv" in find_file(name).name else "\t", index_col=0
    )
    expected = expected.drop(columns="width", errors="ignore").dropna(axis=1, how="all")
    np.testing.assert_allclose(read_expression(find_file(name)).T, expected)


# The shapes are the objects' `dim` attributes.
@pytest.mark.parametrize(
    ("name", "shape", "column", "class_count"),
    [
        ("HNSC_*", (30, 54556), "patient.neoplasm_histologic_grade", 2),
        ("TCGA.BRCA25.rda", (100, 5000), "pam50", None),
        ("bottomly_eset.RData", (21, 10228), "strain", 2),
        ("crcTCGAsubset.rda", (92, 17045), "CMS.Syn", 4),
        ("mcrcOSLOsubset.rda", (295, 1373), "cms_pam", None),
        ("zebrafish_*", (16, 24438), "Group", 4),
        ("gtex_cortex_SE.rda", (40, 21363), "class", 2),
        ("gtex_GeneExp.rda", (520, 467), None, None),
        ("encode_rawCounts.RData", (26, 14744), None, None),
        ("hgsc.rda", (489, 321), None, None),
        ("yan.rda", (90, 20214), "cell_type1", 6),
        ("alizadeh-*", (42, 1095), "class", 2),
        ("yeoh-*", (248, 2526), "class", 6),
    ],
)
def test_files_with_embedded_labels(find_file, name, shape, column, class_count):
    frame, labels, _ = read_cohort_files(
        find_file(name), column and find_file(name), label_column=column
    )
    assert frame.shape == shape
    if column:
        assert labels.index.isin(frame.index).all() and class_count in (None, labels.nunique())


@pytest.mark.parametrize(
    ("name", "column", "sample_count", "class_count"),
    [
        ("SRP029880.colData.tsv", "group", 10, 2),
        ("airway_metadata.csv", "dex", 8, 2),
        ("encode_datasets.RData", "tissue", 26, 13),
        ("sc_celseq2.metadata.*", "cell_line_demuxlet", 274, 3),
        ("sc_dropseq.metadata.*", "cell_line_demuxlet", 225, 3),
    ],
)
def test_sample_metadata(find_file, name, column, sample_count, class_count):
    labels = read_labels(find_file(name), label_column=column)
    assert (len(labels), labels.nunique()) == (sample_count, class_count)


def test_cell_rangers_file(find_file):
    frame = read_expression(path := find_file("filtered_feature_bc_matrix.h5"))
    with h5py.File(path) as hdf5_file:
        assert frame.T.shape == tuple(hdf5_file["matrix/shape"])
        assert frame.to_numpy().sum() == hdf5_file["matrix/data"][:].sum()


def test_maxquants_file(find_file):
    rows = pd.read_csv(path := find_file("proteinGroups.txt"), sep="\t")
    rows = rows[rows.iloc[:, -13:].filter(regex="^(Only|Reverse|Contam)").ne("+").all(axis=1)]
    np.testing.assert_allclose(read_expression(path).fillna(0).T, rows.filter(like="LFQ"))


def test_terms_of_the_gene_ontology(find_file):
    gaf = pd.read_csv(find_file("*.goa.gz"), sep="\t", comment="!", header=None, dtype=str)
    gaf = gaf[~gaf[3].str.contains("NOT", na=False)]
    direct = read_sets(find_file("*.goa.gz"))
    expected = gaf.groupby(4)[2].agg(set).to_dict()
    assert {term: set(genes) for term, genes in direct.items()} == expected
    named = read_sets(find_file("*.goa.gz"), set_names=find_file("go-basic.obo.gz"))
    (root,) = (genes for name, genes in named.items() if "biological_process" in name)
    assert 0.99 < len(root) / gaf[gaf[8] == "P"][2].nunique() <= 1  # a few terms are obsolete
    slim = pd.read_csv(find_file("go_slim_mapping.tab"), sep="\t", header=None)
    assert len(read_sets(find_file("go_slim_mapping.tab"))) == slim[5].nunique()


def test_ensembl_ids_resolve_through_gene_info(find_file):
    names = read_names(path := find_file("Homo_sapiens.gene_info.*"))
    with gzip.open(path) as lines:
        assert len(names.genes) == sum(1 for _ in lines) - 1
    assert names.get_ids(["ENSG00000141510.18", "TP53"]) == ["7157"] * 2


@pytest.mark.parametrize("name", ["ASD_*", "rra.gene_summary.txt", "airway_deseq_res.rda"])
def test_gene_statistics_are_rejected_as_expression(find_file, name):
    with pytest.raises(GraphkinError, match=r"statistics|no sample"):
        read_expression(find_file(name))


def test_geo(find_file):
    path = find_file("GDS507.soft.gz")
    frame, labels, _ = read_cohort_files(path, path, label_column="disease state")
    assert frame.shape == (17, 22645) and frame.iloc[0, 0] == 4254
    assert labels.value_counts().to_dict() == {"RCC": 9, "normal": 8}
    with pytest.raises(GraphkinError, match="no expression values"):
        read_expression(find_file("GSE99709_series_matrix.txt.gz"))


def test_the_nhgri_file_and_the_r_package_hold_the_same_tumours(find_file):
    ratios, logs = (
        read_expression(find_file(name)) for name in ["supplemental_data.txt", "khan2001.rda"]
    )
    assert logs.shape == (88, 2308)
    assert ratios.index.equals(logs.index) and ratios.columns.equals(logs.columns)
    np.testing.assert_allclose(np.log(ratios), logs, atol=1e-14)


def test_the_catalogue_has_the_checksums_of_these_files(find_file):
    for name, source in load_catalogue().items():
        assert compute_sha256(find_file(name)) == source.sha256 and source.url.startswith(
            "https://"
        )
