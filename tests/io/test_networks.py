"""Reading networks in each format."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from graphkin import GraphkinError, Network, read_network
from graphkin.diagnostics import collect_diagnostics

PATH_GRAPH = {("A", "B"): 0.9, ("B", "C"): 0.4}
STRING = """protein1 protein2 experimental database textmining combined_score
4932.A 4932.B 621 0 585 836
4932.B 4932.A 621 0 585 836
4932.B 4932.C 0 0 90 90
"""


def get_values(diagnostics, code):
    return [diagnostic.values for diagnostic in diagnostics if diagnostic.code == code]


@pytest.mark.parametrize(
    "text",
    [
        '"x" "y" "w"\n"1" "A" "B" 0.9\n"7" "B" "C" 0.4',
        ",from,to,score\n0,A,B,0.9\n1,B,C,0.4",
        "1\tA\tB\t0.9\n2\tB\tC\t0.4",
        "0\t1\t2\nA\tB\t0.9\nB\tC\t0.4",
        "pubmed,weight,target,source\n11,0.9,A,B\n12,0.4,B,C",
        "left,right,year,method,value\nA,B,2001,Y2H,0.9\nB,C,2002,TAP,0.4",
        "#node1\tnode2\tcombined_score\nA\tB\t0.9\nB\tC\t0.4",
        "Yeast interaction network\ngene1 gene2 weight\nA B 0.9\nB C 0.4",
        "A B 0.9\n#A C 0.5\nB C 0.4",
    ],
)
def test_layouts_of_an_edge_table(save, edges, text):
    assert edges(read_network(save(text))) == PATH_GRAPH


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("A B\nX Y", "A-B X-Y"),
        ("gene1 gene2\nTP53 MDM2", "MDM2-TP53"),
        ("gene3 gene4\ngene1 gene2\ngene5 gene6", "gene1-gene2 gene3-gene4 gene5-gene6"),
        ("entrez_a entrez_b\n1 2\n2 3", "1-2 2-3"),
        ("left right\n1 2\n2 3", "1-2 2-3"),
        ("1 2\n2 3", "1-2 2-3"),
        ("A B\nSET C\nD E", "A-B C-SET D-E"),
        ("A B physical\nB C genetic", "A-B B-C"),
        ("A 1 B\nB 1 C", "A-B B-C"),
        ("A pp B C\nD\nC pd E", "A-B A-C C-E"),
        ("A activates B\nB inhibits C", "A-B B-C"),
    ],
)
def test_unweighted_layouts(save, edges, text, pairs):
    assert edges(read_network(save(text))) == {tuple(p.split("-")): 1 for p in pairs.split()}


def test_numeric_sif_requires_its_suffix_or_format(save, edges):
    text = "5 1 310\n5 1 26\n"
    with pytest.raises(GraphkinError, match=r"ambiguous.*format=sif"):
        read_network(save(text))
    expected = {("310", "5"): 1, ("26", "5"): 1}
    assert edges(read_network(save(text, "x.sif"))) == expected
    assert edges(read_network(save(text), layout={"format": "sif"})) == expected


def test_two_weight_candidates_are_ambiguous(save, edges):
    path = save("a\tb\tyeast\tfly\nP\tQ\t0.5\t0.25\n")
    with pytest.raises(GraphkinError, match=r"(?s)yeast or fly.*columns=1,2,WEIGHT"):
        read_network(path)
    assert edges(read_network(path, layout={"columns": "a,b,fly"})) == {("P", "Q"): 0.25}


@pytest.mark.parametrize("threshold", [0.7, 700])
@pytest.mark.parametrize("text", ["A B 900\nB C 700\nC D 699", "A B 0.9\nB C 0.7\nC D 0.699"])
def test_the_threshold_is_rescaled_to_the_weights(save, edges, text, threshold):
    weights = edges(read_network(save(text), threshold=threshold))
    assert list(weights.values()) == [float(weight) for weight in text.split()[2:6:3]]


def test_integers_are_divided_on_request(save, edges):
    assert edges(read_network(save("A B 900"), layout={"divide": 1000})) == {("A", "B"): 0.9}


@pytest.mark.parametrize("weight", [100, 900, 1001, 150.5])
def test_weights_are_not_scaled_by_default(save, edges, weight):
    assert edges(read_network(save(f"A B {weight}"))) == {("A", "B"): weight}


def test_duplicates_are_merged_and_self_loops_dropped(save, edges):
    with collect_diagnostics() as diagnostics:
        assert edges(read_network(save("A B 0.9\nB A 0.9\nA B 0.4\nA A 1"))) == {("A", "B"): 0.9}
    for expected in "Merged 2 ", "Dropped 1 row ":
        assert any(diagnostic.message.startswith(expected) for diagnostic in diagnostics)


def test_the_inferred_layout_is_reported(save):
    path = save("Table S1\nbait;prey;year;score\nA;B;2001;0,9\n# removed\nB;C;2002;0,4\n")
    with collect_diagnostics() as diagnostics:
        read_network(path)
    codes = [diagnostic.code for diagnostic in diagnostics]
    assert codes == ["decimal_commas_detected", "edge_table_read", "network_read"]
    assert diagnostics[1].values == {
        "file": "input.txt",
        "dialect": {
            "source_type": "text",
            "separator": "semicolon",
            "has_header": True,
            "title_count": 1,
            "comment_count": 1,
        },
        "row_count": 2,
        "gene_columns": ["bait", "prey"],
        "alias_columns": [],
        "weight_column": "score",
        "unused_columns": ["year"],
    }


@pytest.mark.parametrize("line", [1, 3])
@pytest.mark.parametrize("weight", ["-0.5", "inf", "high", "NA", "nan"])
def test_an_invalid_weight_is_an_error_with_its_line(save, weight, line):
    rows = ["A\tB\t0.5", "B\tC\t0.5"]
    rows.insert(line - 1, f"C\tD\t{weight}")
    with pytest.raises(GraphkinError, match=f"line {line}:"):
        read_network(save("\n".join(rows)))


def test_an_invalid_weight_in_the_first_row_is_not_a_header(save):
    with pytest.raises(GraphkinError, match="line 1: 'high'"):
        read_network(save("YAL001C YBR002W high\nYCL003C YDR004W 0.5"))


def test_a_threshold_above_all_weights_is_an_error(save):
    with pytest.raises(GraphkinError, match=r"threshold.*0\.95.*largest weight is 0\.9"):
        read_network(save("A B 0.9"), threshold=0.95)


def test_string_channels(save, edges):
    path = save(STRING)
    assert edges(read_network(path)) == {("A", "B"): 0.836, ("B", "C"): 0.09}
    with collect_diagnostics() as diagnostics:
        assert edges(read_network(path, channel="experiments")) == {("A", "B"): 0.621}
    assert get_values(diagnostics, "string_links_read")[0]["score_columns"] == ["experimental"]
    # 1 − (1 − 0.621)(1 − 0.585)/(1 − 0.041) = 0.836
    assert edges(read_network(path, channel="experimental,textmining")) == edges(read_network(path))
    with pytest.raises(GraphkinError, match="no channel 'fusion'; it has experimental, database"):
        read_network(path, channel="fusion")


def test_biogrid_is_physical_and_of_one_organism_by_default(save, edges):
    fields = ["Official Symbol", "Systematic Name", "Organism ID"]
    header = [f"{field} Interactor {side}" for field in fields for side in "AB"]
    rows = [
        ["#BioGRID Interaction ID", *header, "Experimental System Type"],
        ["1", "A", "B", "YA", "YB", "559292", "559292", "physical"],
        ["2", "B", "C", "YB", "-", "559292", "559292", "physical"],
        ["3", "A", "C", "YA", "-", "559292", "559292", "genetic"],
        ["4", "A", "H", "YA", "-", "559292", "9606", "physical"],
        ["5", "H", "I", "-", "-", "9606", "9606", "physical"],
    ]
    path = save("\n".join(map("\t".join, rows)))
    with collect_diagnostics() as diagnostics:
        network = read_network(path)
    assert set(edges(network)) == {("A", "B"), ("B", "C")}
    dropped = get_values(diagnostics, "interaction_rows_dropped")
    counts = {values["reason"]: values["row_count"] for values in dropped}
    assert counts == {"genetic": 1, "other_organism": 2}
    assert list(network.gene_index.match(["YB", "-"]).table["gene"]) == ["B", ""]
    assert set(edges(read_network(path, interactions="genetic", organism=4932))) == {("A", "C")}
    assert set(edges(read_network(path, organism="human"))) == {("H", "I")}


@pytest.mark.parametrize("column_count", [15, 42])
def test_mitab(save, edges, column_count):
    def format_row(a, b, score, interaction_type="physical association", negative="false"):
        cells = ["-"] * 42
        cells[:2] = f"uniprotkb:{a}", (b and f"uniprotkb:{b}|intact:EBI-1") or "-"
        cells[4] = f"psi-mi:long(display_long)|uniprotkb:{a}G(gene name)"
        cells[9:12] = (
            "taxid:9606(human)",
            "taxid:9606(human)",
            f'psi-mi:"MI:0000"({interaction_type})',
        )
        cells[14], cells[35] = f"author score:9|intact-miscore:{score}", negative
        return "\t".join(cells[:column_count])

    rows = [format_row("A", "B", 0.9), format_row("B", "C", 0.4), format_row("A", "", 0.5)]
    rows += [format_row("A", "C", 0.5, "genetic interaction")]
    rows += [format_row("A", "D", 0.5, negative="true")] * (column_count > 35)
    network = read_network(save("\n".join(rows)))
    assert edges(network) == PATH_GRAPH
    assert list(network.describe(np.arange(3))["name"]) == ["AG", "BG", "C"]
    isoform_rows = [
        format_row("P04637-2", "Q00987", 0.5),
        format_row("P04637", "Q00987-PRO_0000157332", 0.6),
    ]
    assert edges(read_network(save("\n".join(isoform_rows)))) == {("P04637", "Q00987"): 0.6}


def test_graphs_and_python_objects(tmp_path, edges):
    rows = [(*pair, weight) for pair, weight in PATH_GRAPH.items()]
    graph = nx.Graph()
    graph.add_weighted_edges_from(rows)
    numbered = igraph.Graph.TupleList(rows, weights=True)
    nx.write_graphml(graph, tmp_path / "named.graphml")
    numbered.write_graphml(str(tmp_path / "numbered.graphml"))
    tables = [pd.DataFrame(rows), nx.to_pandas_edgelist(graph), nx.to_pandas_adjacency(graph)]
    for source in [graph, numbered, *tables, *tmp_path.iterdir()]:
        assert edges(read_network(source)) == PATH_GRAPH
    matrix = nx.to_scipy_sparse_array(graph)
    for source in [matrix, sparse.tril(matrix), matrix.toarray()]:
        assert edges(read_network(source, genes=["A", "B", "C"])) == PATH_GRAPH
    graph.add_edge("C", "D")
    with pytest.raises(GraphkinError, match="row 3: the weight is missing"):
        read_network(graph)


@given(st.lists(st.tuples(*[st.sampled_from("ABCDE")] * 2, st.floats(0.01, 9)), min_size=1))
def test_from_edges_matches_brute_force(rows):
    rows.append(("A", "B", 0.5))
    genes = sorted({gene for a, b, _ in rows if a != b for gene in (a, b)})
    expected = [
        [max((w for *pair, w in rows if {*pair} == {a, b} and a != b), default=0) for a in genes]
        for b in genes
    ]
    network = Network.from_edges(*zip(*rows, strict=True))
    assert list(network.genes) == genes and network.weights.has_sorted_indices
    np.testing.assert_array_equal(network.weights.toarray(), expected)
