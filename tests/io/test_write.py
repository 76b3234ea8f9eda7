import csv
import hashlib
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from Bio import Phylo
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from graphkin import GraphkinError
from graphkin.io.cohorts.labels import read_labels
from graphkin.io.networks.graphml import format_graphml
from graphkin.io.results.newick import format_newick
from graphkin.io.results.record import Record
from graphkin.io.results.write import read_result_table, write_table

NAMES = st.text("=+-@'\"\t\n aN1.e", max_size=5) | st.sampled_from(["NA", "007", "1e5", "True"])


def test_formulas_are_shielded_and_nothing_else_is(tmp_path):
    formulas, harmless = ["=1+1", "+A1", "-2+3", "@SUM(1)"], ["HLA-A", "-1.5", "5'UTR", "-"]
    table = pd.DataFrame({"sample": formulas + harmless, "=x": -0.5, "label": "+a"})
    write_table(table, path := tmp_path / "out.tsv")
    header, *rows = csv.reader(path.read_text().splitlines(), delimiter="\t")
    assert [row[0] for row in rows] == [f"'{cell}" for cell in formulas] + harmless
    assert header[1] == "'=x" and rows[0][1] == "-0.5"
    assert read_labels(path).to_dict() == dict.fromkeys(formulas + harmless, "+a")


@given(st.lists(st.tuples(NAMES, st.integers(-9, 9), st.floats(), st.booleans()), min_size=1))
def test_results_are_read_back_exactly(tmp_path_factory, rows):
    table = pd.DataFrame(rows, columns=["gene", "rank", "score", "kept"])
    write_table(table, path := tmp_path_factory.getbasetemp() / "result.tsv")
    pd.testing.assert_frame_equal(read_result_table(path), table, check_exact=True)


def test_newick_keeps_names_distances_and_support(tmp_path):
    names = ["a b", "c_d", "(e:1),", "[f];", "TCGA-1"]
    linkage = hierarchy.linkage(np.random.default_rng(0).normal(size=(5, 2)), "average")
    (tmp_path / "t.nwk").write_text(
        format_newick(linkage, names, np.array([0.25, 0.5, 1, np.nan])), "utf-8"
    )
    tree = Phylo.read(tmp_path / "t.nwk", "newick")
    leaves = sorted(tree.get_terminals(), key=lambda leaf: names.index(leaf.name))
    distances = [[tree.distance(a, b) for a in leaves] for b in leaves]
    np.testing.assert_allclose(distances, 2 * squareform(hierarchy.cophenet(linkage)), atol=1e-6)
    assert {clade.confidence for clade in tree.get_nonterminals()} == {0.25, 0.5, 1, None}


def test_an_underscore_brings_no_quotes(tmp_path):
    (tmp_path / "tree.nwk").write_text(
        format_newick(np.array([[0, 1, 1.0, 2]]), ["ctl_1", "a b"]), "utf-8"
    )
    assert (tmp_path / "tree.nwk").read_text() == "(ctl_1:1,'a b':1);\n"


def test_newick_of_a_long_chain(tmp_path):
    linkage = hierarchy.linkage(np.arange(3000.0)[:, None] ** 2, "single")
    (tmp_path / "t.nwk").write_text(format_newick(linkage, ["it's"] * 3000), "utf-8")
    text = (tmp_path / "t.nwk").read_text()
    assert text.count("'it''s'") == 3000 and text.count("(") == text.count(")") == 2999


def test_graphml_is_read_by_networkx(tmp_path):
    nodes = pd.DataFrame({"gene": ["<a>", "b&"], "query": [True, False], "score": [np.nan, 0.5]})
    edges = pd.DataFrame({"a": ["<a>"], "b": ["b&"], "weight": [0.25]})
    (tmp_path / "g.graphml").write_text(format_graphml(nodes, edges), "utf-8")
    graph = nx.read_graphml(tmp_path / "g.graphml")
    assert dict(graph.nodes) == {"<a>": {"query": True}, "b&": {"query": False, "score": 0.5}}
    assert graph.edges["<a>", "b&"] == {"weight": 0.25}


def test_the_record_holds_no_folder_or_thread_count(tmp_path, save, command):
    path, out = save("A B\nB C"), tmp_path / "out"
    command("rank", "--network", path, "--genes", "A", "--threads", 2, "--folder", out)
    record = json.loads((out / "run.json").read_text())
    assert record["format"] == 2 and record["settings"]["network"] == ["input.txt"]
    assert not {"threads", "folder", "memory", "restart"} & record["settings"].keys()
    assert record["inputs"] == [
        {"file": "input.txt", "sha256": hashlib.sha256(b"A B\nB C").hexdigest()}
    ]
    names = (out / "names.tsv").read_bytes()
    assert record["files"]["names.tsv"] == hashlib.sha256(names).hexdigest()
    (out / "run.json").write_text(json.dumps(record | {"format": 3}))
    with pytest.raises(GraphkinError, match="A newer graphkin"):
        Record.read(out)
