import json

import pytest

from graphkin import GraphkinError, Network, read_sets
from graphkin.api.gene_inputs import read_genes
from graphkin.diagnostics import collect_diagnostics

SETS = {"set1": ["A", "B", "C"], "set2": ["C", "D"], "set3": ["A", "D", "E"]}
CORUM = """complex_id\tcomplex_name\torganism\tsubunits_uniprot_id\tsubunits_gene_name
1\tPair\tHuman\tP1;P2\tAB;CD
2\tPair\tHuman\tP1;P3\tAB;EF
3\tMurine\tMouse\tQ1;Q2\tAb;Cd
"""


@pytest.mark.parametrize(
    "text",
    [
        "set1\thttp://x\tA\tB\tC\nset2\tna\tC\tD\nset3\t\tA\tD\tE",
        "set1 A B C\nset2 C D\nset3 A D E",
        "set1,A,B,C\nset2,C,D,\nset3,A,D,E",
        "set1\tA,B,C\nset2\tC,D\nset3\tA,D,E",
        "\tset1\tA\tB\tC\n\tset2\tC\tD\n\tset3\tA\tD\tE",
        "\n".join(f"{name}\t{gene}" for name in SETS for gene in SETS[name]),
        "\n".join(f"{gene}\t{name}" for name in SETS for gene in SETS[name]),
    ],
)
def test_layouts_of_sets(save, text):
    assert read_sets(save(text)) == SETS


def test_gene_sets_behave_as_a_dict():
    sets = read_sets(SETS)
    assert isinstance(sets, dict) and repr(sets) == repr(SETS)
    assert json.loads(json.dumps(sets)) == SETS and sets | {"x": []} == SETS | {"x": []}


def test_the_list_format_takes_the_hits_of_a_result_table(save):
    path = save("gene,padj\nA,0.02\nB,0.9\nC,0.001", "table.csv")
    assert read_sets(path, layout={"format": "list"}) == {"table": ["C", "A"]}


def test_the_network_distinguishes_set_names_from_members(save):
    network = Network.from_edges(list("ABCD"), list("BCDE"))
    assert list(read_sets(save("A B C\nC D\nA D E"), network=network).values()) == [*SETS.values()]
    named = read_sets(save("TRAPP A B C\nRSC C D\nSAGA A D E"), network=network)
    assert named == dict(zip(["TRAPP", "RSC", "SAGA"], SETS.values(), strict=True))


def test_the_gene_column_that_matches_the_network_is_selected(save):
    path = save("ORF\tName\tComplex\nYA1\tA\tRing\nYB2\tB\tRing")
    assert read_sets(path) == {"Ring": ["YA1", "YB2"]}
    assert read_sets(path, network=Network.from_edges(["A"], ["B"])) == {"Ring": ["A", "B"]}


def test_mips_keeps_categories_as_listed_and_none_from_screens(save):
    data = save("YA1c|90||\nYB1w|90.10|x|1\nYC1w|90.10||\nYC1w|550.1||\n")
    scheme = save("90     Assembly\n\n90.10      Chromatin assembly\n", "scheme")
    assert read_sets(data) == {"90": ["YA1C"], "90.10": ["YB1W", "YC1W"]}
    assert list(read_sets(data, set_names=scheme)) == ["90 Assembly", "90.10 Chromatin assembly"]


def test_corum_takes_the_organism_and_identifiers_of_the_network(save):
    path = save(CORUM)
    assert read_sets(path) == {"Pair (1)": ["AB", "CD"], "Pair (2)": ["AB", "EF"]}
    assert read_sets(path, network=Network.from_edges(["P1"], ["P2"]))["Pair (1)"] == ["P1", "P2"]
    murine = {"Murine": ["Ab", "Cd"]}
    assert read_sets(path, network=Network.from_edges(["Ab"], ["Cd"])) == murine
    assert read_sets(path, organism=10090) == murine
    with pytest.raises(GraphkinError, match="It has Human and Mouse"):
        read_sets(path, organism="rat")


def test_complex_portal_gives_proteins_and_warns_if_they_need_names(save):
    header = "#Complex ac\tRecommended name\tTaxonomy identifier\t"
    header += "Identifiers (and stoichiometry) of molecules in complex\n"
    members = "P12345-2(1)|CHEBI:29105(2)|[Q00001,A0A023PZB3](0)|O11111-PRO_0000012345(1)"
    path = save(f"{header}CPX-1\tRing\t9606\t{members}")
    with collect_diagnostics() as diagnostics:
        sets = read_sets(path, network=Network.from_edges(["A"], ["B"]))
    assert sets == {"Ring": ["P12345", "Q00001", "A0A023PZB3", "O11111"]}
    assert "uniprot_accessions_unmatched" in {entry.code for entry in diagnostics}
    assert any("1 member left out" in entry.message for entry in diagnostics)


@pytest.mark.parametrize(
    "text",
    [
        "A\nNA\nC",
        "A, NA, C",
        "A NA\nC\nA",
        "gene\nA\nNA\nC",
        "# mine\nA;NA\nC",
        "n,symbol\n5,A\n6,NA\n7,C",
    ],
)
def test_plain_lists(save, text):
    assert read_genes(save(text)).weights.to_dict() == {"A": 1, "NA": 1, "C": 1}


def test_weights_of_genes(save):
    assert read_genes(save("7157 2\n1026 0.5")).weights.to_dict() == {"7157": 2, "1026": 0.5}
    assert read_genes(save("7157 1026")).weights.to_dict() == {"7157": 1, "1026": 1}
    with pytest.raises(GraphkinError, match="line 3: a gene's weight"):
        read_genes(save("gene weight\nA 1\nB -1"))
