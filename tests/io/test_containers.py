"""Formats that hold more than one table."""

import gzip

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import rdata
from scipy.io import mmwrite
from scipy.sparse import coo_array

from graphkin import GraphkinError, read_expression, read_labels, read_sets
from graphkin.io.genes.names import read_names

COUNTS = np.array([[1.0, 0, 3], [0, 5, 6]])
OBO = """[Term]\nid: GO:0000001\nname: top\n
[Term]\nid: GO:0000002\nname: kind\nalt_id: GO:0000009\nis_a: GO:0000001 ! top\n
[Term]\nid: GO:0000003\nname: part\nrelationship: part_of GO:0000002 ! kind\n
[Term]\nid: GO:0000004\nname: control\nrelationship: regulates GO:0000001 ! top\n"""


def test_a_10x_directory_gives_symbols_and_no_antibodies(tmp_path):
    mmwrite(tmp_path / "matrix.mtx", coo_array(COUNTS.T))
    features = "E1\tA\tGene Expression\nE2\tB\tGene Expression\nCD3\tCD3\tAntibody Capture\n"
    (tmp_path / "features.tsv.gz").write_bytes(gzip.compress(features.encode()))
    (tmp_path / "barcodes.tsv").write_text("AC-1\nGT-1\n")
    expected = {"A": {"AC-1": 1, "GT-1": 0}, "B": {"AC-1": 0, "GT-1": 5}}
    assert read_expression(tmp_path).to_dict() == expected
    (tmp_path / "barcodes.tsv").write_text("AC-1\n")
    with pytest.raises(GraphkinError, match="2 cells, but 1 name"):
        read_expression(tmp_path)


def test_layers_and_raw_are_chosen_by_name(tmp_path):
    cells = anndata.AnnData(COUNTS, layers={"doubled": 2 * COUNTS})
    cells.raw = anndata.AnnData(3 * COUNTS)
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    for source in path, cells:
        for factor, layout in enumerate([{}, {"layer": "doubled"}, {"layer": "raw"}], 1):
            np.testing.assert_array_equal(read_expression(source, layout=layout), factor * COUNTS)


def test_an_edger_dge_list(tmp_path):
    samples = pd.Index(["a", "b", "c"], dtype=object)
    counts = pd.DataFrame(COUNTS, pd.Index(["A", "B"], dtype=object), samples)
    metadata = pd.DataFrame(
        {"group": pd.Categorical(list("xxy")), "lib.size": [1.0, 5, 9]}, samples
    )
    rdata.write_rds(path := tmp_path / "dge.rds", {"counts": counts, "samples": metadata})
    assert read_expression(path).to_dict() == counts.T.to_dict()
    assert read_labels(path).to_dict() == {"a": "x", "b": "x", "c": "y"}


def test_terms_inherit_genes_only_through_is_a_and_part_of(save):
    rows = [("A", "", 1), ("B", "", 9), ("C", "", 3), ("D", "", 4), ("E", "NOT|enables", 3)]
    lines = (
        f"DB\tP{gene}\t{gene}\t{qualifier}\tGO:{term:07}\tR\tIDA\t\tP\t\t\tprotein"
        for gene, qualifier, term in rows
    )
    gaf = save("\n".join(["!gaf-version: 2.2", *lines]), "a.gaf")
    sets = read_sets(gaf, set_names=save(OBO, "go.obo"))
    assert sorted(map("".join, sets.values())) == ["ABC", "BC", "C", "D"]


def test_a_set_in_each_column(save):
    text = "Glycolysis\tTCA cycle\nHK1\tCS\nPFKM\tACO2\nPKM\t\nENO1\t\n"
    expected = {"Glycolysis": ["HK1", "PFKM", "PKM", "ENO1"], "TCA cycle": ["CS", "ACO2"]}
    assert read_sets(save(text)) == expected


def test_maxquants_zero_is_missing_and_its_decoys_are_dropped(save):
    rows = ["Protein IDs\tIntensity a\tIntensity b\tReverse", "P1\t0\t7\t", "REV_P2\t1\t2\t+"]
    frame = read_expression(save("\n".join(rows)))
    assert list(frame) == ["P1"] and frame["P1"].isna().tolist() == [True, False]


def test_anndata_from_before_its_tables_were_groups(tmp_path):
    with h5py.File(path := tmp_path / "old.h5ad", "w") as store:
        store["X"] = np.arange(6.0).reshape(2, 3)
        store["obs"] = np.array([(b"c1", 5), (b"c2", 7)], [("index", "S2"), ("size", int)])
        store["var"] = np.array([(b"A", 1), (b"B", 2), (b"C", 3)], [("index", "S1"), ("n", int)])
    assert read_expression(path).loc["c2"].to_dict() == {"A": 3, "B": 4, "C": 5}


def test_a_data_frame_of_names(tmp_path):
    names = pd.DataFrame(
        {"symbol": ["TP53", "MYC"]}, pd.Index(["E1", "E2"], dtype=object), dtype=object
    )
    rdata.write_rds(path := tmp_path / "names.rds", names)
    assert read_names(path).genes["name"].to_dict() == {"E1": "TP53", "E2": "MYC"}
