import datetime

import numpy as np
import openpyxl
import pytest

from graphkin import GraphkinError, Network, read_network
from graphkin.api.gene_inputs import read_genes
from graphkin.data.gene_index import GeneIndex
from graphkin.data.network import align_networks
from graphkin.data.query_matching import MAX_STRICT_QUERY_SIZE, match_query
from graphkin.data.sample_names import get_sample_indices
from graphkin.diagnostics import collect_diagnostics

LINKS = """protein1 protein2 combined_score
4932.YBR126C 4932.YDR074W 900
4932.YDR074W 4932.YML100W 400
"""
INFO = """#string_protein_id\tpreferred_name\tprotein_size\tannotation
4932.YBR126C\tTPS1\t495\tA synthase
4932.YDR074W\tTPS2\t896\tA phosphatase
4932.YML100W\tTSL1\t1098\tA large subunit
"""
ALIASES = """#string_protein_id\talias\tsource
4932.YBR126C\tQ00764\tUniProt
4932.YBR126C\tTWIN\tOld
4932.YDR074W\tTWIN\tOld
4932.YDR074W\tTPS1\tOld
4932.YDR074W\tChain, 7\tOld
"""


@pytest.fixture
def get_values():
    """Return the values of the one diagnostic with a given code."""
    with collect_diagnostics() as diagnostics:

        def get(code):
            (values,) = (entry.values for entry in diagnostics if entry.code == code)
            return values

        yield get


@pytest.fixture
def yeast(save):
    return read_network(save(LINKS), names=[save(INFO, "info"), save(ALIASES, "aliases")])


def test_each_type_of_name_matches_the_same_gene_and_records_its_match_type(yeast):
    match = match_query(yeast.gene_index, ["YBR126C", "ybr126c", "4932.YBR126C", "TPS1", "q00764"])
    assert set(match.table["gene"]) == {"YBR126C"} and set(match.indices) == {0}
    assert list(match.table["how"]) == ["exact", *["case or prefix"] * 2, "name", "alias"]
    assert yeast.describe(np.array([1])).to_numpy().tolist() == [["TPS2", "A phosphatase"]]
    assert yeast.gene_index.match(["7"]).indices[0] == -1


def test_an_alias_of_two_genes_is_never_guessed(yeast):
    assert yeast.gene_index.match(["TWIN"]).indices[0] == -1
    with pytest.raises(GraphkinError, match=r"YBR126C \(TPS1\) and YDR074W \(TPS2\)"):
        match_query(yeast.gene_index, ["TSL1", "TWIN"])


def test_a_missing_gene_is_named_with_near_matches(yeast, get_values):
    assert list(match_query(yeast.gene_index, ["TPS1", "TSL11", "TPS2"]).indices) == [0, -1, 1]
    values = get_values("query_gene_misspelled")
    assert values["gene"] == "TSL11" and "TSL1" in values["hint"]
    with pytest.raises(GraphkinError, match=r"No query gene.*names such as YBR126C"):
        match_query(yeast.gene_index, ["TP53"])


@pytest.mark.parametrize(
    ("date", "gene"), [("2-Sep", "SEPT2"), ("1-Mar", "MARCHF1"), ("Sep-02", "SEPT2")]
)
def test_a_date_is_traced_to_its_symbol(date, gene):
    with pytest.raises(GraphkinError, match=rf"spreadsheet turned into a date, probably {gene}\."):
        match_query(Network.from_edges(["SEPT2"], ["MARCHF1"]).gene_index, [date])


def test_a_date_in_a_workbook_stays_recognisable(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append([datetime.date(2020, 9, 2)])
    workbook.save(tmp_path / "genes.xlsx")
    assert list(read_genes(tmp_path / "genes.xlsx").weights.index) == ["2-Sep"]


def test_a_gene_excluded_by_the_threshold_gets_its_reason(save):
    network = read_network(save(LINKS), threshold=0.7, names=save(INFO, "info"))
    with pytest.raises(GraphkinError, match=r"TSL1 is left out.*below the threshold of 0\.7"):
        match_query(network.gene_index, ["TSL1"])


def test_case_merges_no_distinct_genes(get_values):
    network = Network.from_edges(["dl", "Dl", "YDR148c"], ["N", "YDR148C", "N"])
    assert list(network.genes) == ["Dl", "N", "YDR148C", "dl"]
    assert get_values("genes_differ_only_in_case")["genes"] == ["Dl", "dl"]
    assert list(match_query(network.gene_index, ["dl", "Dl"]).indices) == [3, 0]
    with pytest.raises(GraphkinError, match="Dl and dl"):
        match_query(network.gene_index, ["DL"])


@pytest.mark.parametrize(
    "table",
    [
        "P1\tTP53\nP2\tMDM2",
        "symbol,uniprot\nTP53,P1\nMDM2,P2",
        "accession,symbol\nP1,TP53\nP9,TP53\nP2,MDM2",
        "Entry\tReviewed\tGene Names\nP1\tyes\tTP53 P53\nP2\tyes\tMDM2",
    ],
)
def test_the_users_own_table_translates_both_ways(save, table):
    names = save(table, "names")
    by_accession = read_network(save("P1 P2"), names=names).gene_index
    by_symbol = read_network(save("TP53 MDM2"), names=names).gene_index
    assert match_query(by_accession, ["TP53"]).table["gene"][0] == "P1"
    assert match_query(by_symbol, ["P1"]).indices[0] == 1


def test_tables_of_names_chain(save):
    tables = [save(INFO, "info"), save("entrez\tsymbol\n852423\tTPS1", "own")]
    network = read_network(save(LINKS), names=tables)
    assert match_query(network.gene_index, ["852423"]).indices[0] == 0


def test_an_index_is_extended_only_by_names_that_match_none_of_its_genes(yeast):
    gene_index = GeneIndex(yeast.genes, names=yeast.names).extend(["TPS1", "NEW", "ydr074w"])
    assert list(gene_index.genes) == ["NEW", *yeast.genes]
    assert list(gene_index.locate(["TPS2", "new", "YDR074W", "absent"])) == [0, 2]


def test_aligned_networks_share_their_genes(yeast, edges):
    other = Network.from_edges(["ybr126c", "TSL1"], ["TSL1", "NEW"], [0.5, 0.25])
    first, second = align_networks([yeast, other])
    assert list(first.genes) == list(second.genes) == ["NEW", "YBR126C", "YDR074W", "YML100W"]
    assert edges(first) == edges(yeast)
    assert edges(second) == {("YBR126C", "YML100W"): 0.5, ("NEW", "YML100W"): 0.25}


def test_alignment_merges_no_two_genes_of_one_network(edges):
    networks = [Network.from_edges(["DL"], ["N"]), Network.from_edges(["dl"], ["Dl"])]
    assert edges(align_networks(networks)[1]) == {("Dl", "dl"): 1}


def test_samples_are_joined_by_name_and_near_matches_are_named():
    samples = ["TCGA-AB-1234", "TCGA-AB-1235"]
    assert list(get_sample_indices(samples, ["TCGA.AB.1235", "TCGA-AB-1234"])) == [1, 0]
    with pytest.raises(GraphkinError, match=r"TCGA-AB-124 is unknown\. Did you mean TCGA-AB-1234"):
        get_sample_indices(samples, ["TCGA-AB-124"])


@pytest.fixture
def aliased(save):
    chain = "".join(f"G{i}\tG{i + 1}\n" for i in range(30))
    names = save("id\tsymbol\talias\nG0\tERBB2\tHER2|TWIN\nG1\tPIGQ\tTWIN\n", "names")
    return read_network(save(chain), names=names).gene_index


def test_an_ambiguous_alias_is_an_error_only_in_a_short_list(aliased, get_values):
    others = [f"G{i}" for i in range(5, 5 + MAX_STRICT_QUERY_SIZE)]
    with pytest.raises(GraphkinError, match="TWIN is a name of several genes"):
        match_query(aliased, ["TWIN", *others[1:]])
    assert match_query(aliased, ["TWIN", *others]).indices[0] == -1
    assert get_values("ambiguous_genes_dropped")["candidates"] == {"TWIN": ["G0", "G1"]}


def test_an_alias_in_another_case_is_only_suggested(aliased):
    assert list(match_query(aliased, ["HER2", "erbb2"]).table["gene"]) == ["G0", "G0"]
    with pytest.raises(GraphkinError, match="alias of ERBB2"):
        match_query(aliased, ["Her2"])
