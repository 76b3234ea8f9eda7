"""Behaviour shared by all table readers: dialects, overrides, size limits and errors."""

import gzip
import os
import re
import threading
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphkin import GraphkinError, read_network
from graphkin.api.gene_inputs import read_genes, read_sets
from graphkin.diagnostics import collect_diagnostics
from graphkin.io.cohorts.constraints import read_constraints
from graphkin.io.cohorts.expression import read_expression
from graphkin.io.cohorts.labels import read_labels
from graphkin.io.genes.names import read_names
from graphkin.io.tables import columns, files

EDGES = [["A1", "B2", 0.9], ["B2", "NA", 0.25], ["NA", "1e5", 1.5], ["007", "A1", 0.125]]


@pytest.mark.parametrize("header", [[], [["gene1", "gene2", "weight"]], [["x", "y", "z"]]])
def test_edges_in_each_variant(save_variant, edges, header):
    expected = {tuple(sorted(row[:2])): row[2] for row in EDGES}
    assert edges(read_network(save_variant(header + EDGES))) == expected


def test_expression_in_each_variant(save_variant):
    rows = [["gene", "s1", "s2", "s3"], ["NA", 1.5, -2, 3], ["007", 0.25, "NA", 1e-7]]
    frame = read_expression(save_variant(rows))
    assert (list(frame.index), list(frame.columns)) == (["s1", "s2", "s3"], ["NA", "007"])
    np.testing.assert_array_equal(frame.T, [[1.5, -2, 3], [0.25, np.nan, 1e-7]])


def test_small_tables_in_each_variant(save_variant):
    labels = [["sample", "label"], ["sample1", "x"], ["sample2", "y"], ["sample3", "y"]]
    assert read_labels(save_variant(labels)).to_dict() == dict(labels[1:])
    pairs = [["a", "b", "link"], ["s1", "s2", "must"], ["s2", "s3", "cannot"]]
    assert read_constraints(save_variant(pairs)).to_numpy().tolist() == pairs[1:]
    members = [["complex", "gene"], ["c1", "A"], ["c1", "B"], ["c2", "B"]]
    assert read_sets(save_variant(members)) == {"c1": ["A", "B"], "c2": ["B"]}
    weighted = [["gene", "weight"], ["A", 0.5], ["B", 2]]
    assert read_genes(save_variant(weighted)).weights.to_dict() == {"A": 0.5, "B": 2}


def test_a_pipe_is_read(tmp_path, edges):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_text, args=["A B 0.5\n"], daemon=True).start()
    assert edges(read_network(pipe)) == {("A", "B"): 0.5}


def test_rows_and_line_numbers_are_correct_across_blocks(save, edges):
    rows = [f"g{i}\th{i}\t{i + 1}.5" for i in range(40_000)]
    rows[20_000:20_000] = ["", "#g1\th2\t3"]
    weights = edges(read_network(save("\n".join(rows))))
    assert weights == {(f"g{i}", f"h{i}"): i + 1.5 for i in range(40_000)}
    rows[39_000] = "g\th\t-1"
    with pytest.raises(GraphkinError, match="line 39001: the weight is -1"):
        read_network(save("\n".join(rows)))


def test_unbalanced_quotes_do_not_merge_rows(save):
    text = 'gene\tnote\ts1\ts2\ng1\t"open\t1\t2\ng2\t"5" end\t3\t4\ng3\t"two\nlines"\t5\t6\n'
    assert read_expression(save(text)).loc["s2"].to_dict() == {"g1": 2, "g2": 4, "g3": 6}


@pytest.mark.parametrize(
    ("cell", "setting", "value"),
    [("1,500", "comma", 1.5), ("1,500", "point", 1500), ("1.500", "comma", 1500)],
)
def test_an_option_resolves_an_ambiguous_decimal_mark(save, edges, cell, setting, value):
    path = save(f"A;B;{cell}\nB;C;20\n")
    with pytest.raises(GraphkinError, match="Set network_layout decimal="):
        read_network(path)
    assert edges(read_network(path, layout={"decimal": setting}))["A", "B"] == value


def test_options_override_inference(save, edges):
    path = save("x,y,z\nP,Q,R\nA,B,0.5\n")
    layout = {"skip": 1, "header": "yes", "columns": "2,1", "separator": "comma"}
    assert edges(read_network(path, layout=layout)) == {("A", "B"): 1}


@pytest.mark.parametrize(
    "layout", [{"heder": "no"}, {"header": "so"}, {"skip": "-1"}, {"format": "x"}]
)
def test_an_invalid_override_is_named_as_the_user_spelled_it(save, command, layout):
    path, ((key, value),) = save("A B"), layout.items()
    with pytest.raises(GraphkinError, match=f"^network_layout.*{key}"):
        read_network(path, layout=layout)
    flags = "--network", path, "--network-layout", f"{key}={value}"
    assert re.search(f"--network-layout.*{key}", command("rank", *flags, "--genes", "A")[2])


def test_one_of_several_sheets_must_be_chosen(tmp_path, edges):
    workbook = openpyxl.Workbook()
    workbook.active.append(["A", "B"])
    workbook.create_sheet("Human").append([7157, 1026])
    workbook.save(path := tmp_path / "two.xlsx")
    with pytest.raises(GraphkinError, match=r"Sheet and Human.*sheet=NAME"):
        read_network(path)
    for sheet in ("Human", 2):
        with collect_diagnostics() as diagnostics:
            assert edges(read_network(path, layout={"sheet": sheet})) == {("1026", "7157"): 1}
        assert diagnostics[0].code == "worksheet_selected"
        assert diagnostics[0].values == {"file": "two.xlsx", "sheet": "Human"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (bytes(range(256)), "not text in UTF-8"),
        (b"", "no rows"),
        (gzip.compress(b"A\tB\n" * 100)[:-9], "truncated"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"<!DOCTYPE html><html>", "web page"),
        (b"gene1,gene2,weight\nA,B,0,9\nA,C,0,8\n", "line 2: expected 3 cells but found 4"),
    ],
)
def test_an_unreadable_file_gives_the_cause(save, content, message):
    with pytest.raises(GraphkinError, match=rf"input\.txt.*{message}"):
        read_network(save(content))


def test_a_decompression_bomb_is_rejected(save):
    for row, limit in [(b"ABCDEFG\tHIJKLMN\n", "250 MB"), (b"\n" * 16, "30,000,000 lines")]:
        with pytest.raises(GraphkinError, match=f"the limit of {limit}"):
            read_genes(save(gzip.compress(row * 2**18) * 100))


@pytest.mark.parametrize(
    "members", [["a.tsv"], ["[Content_Types].xml", "xl/worksheets/sheet1.xml"]]
)
def test_zip_archives_and_workbooks_are_size_limited(tmp_path, monkeypatch, members):
    monkeypatch.setattr(files, "ANY_RATIO_BYTES", 10**6)
    with zipfile.ZipFile(path := tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for member in members:
            archive.writestr(member, b"A\tB\n" * 10**6)
    with pytest.raises(GraphkinError, match="decompresses to more"):
        read_network(path)


def test_a_sheet_with_huge_dimensions_is_rejected(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1000000"] = "A"
    workbook.save(path := tmp_path / "far.xlsx")
    with pytest.raises(GraphkinError, match="20,000,000 cells"):
        read_network(path)


def test_limits_are_enforced_and_admit_human_string_and_a_large_study(save, monkeypatch):
    assert files.MAX_LINES > 14_000_000 and columns.MAX_STORED_VALUES > 60_000 * 2_000
    path = save("gene a b\n" + "g 1 2\n" * 10)
    for module, limit in [(columns, "MAX_STORED_VALUES"), (files, "MAX_LINES")]:
        with monkeypatch.context() as patch, pytest.raises(GraphkinError, match="limit of 7"):
            patch.setattr(module, limit, 7)
            read_expression(path)


def test_a_declared_size_above_the_limit_is_rejected(save):
    for text in (
        "#1.2\n100000\t3000\nName\tDescription\ta\tb\ng\tx\t1\t2\n",
        "%%MatrixMarket matrix array real general\n100000 3000\n1\n",
    ):
        with pytest.raises(GraphkinError, match="limit of 250,000,000 values"):
            read_expression(save(text))


CELLS = st.sampled_from(
    [
        *("A", "B", "s1", "", " ", "1", "2", "0.5", "1,5", "-1", "inf", "NA", '"', "#", "#x", "é"),
        *("gene", "weight", "sample", "label", "must", "complex", "alias", "protein1", "²", "pp"),
        *("combined_score", "#1.2", "#1.3", "!series_matrix_table_begin", "^SAMPLE = a", "taxid:9"),
        *("#BioGRID Interaction ID", "subunits(Gene name)", "Complex ac", "!Series_x", "<graphml>"),
    ]
)
TABLES = st.builds(
    lambda rows, separator: "\n".join(map(separator.join, rows)).encode(),
    st.lists(st.lists(CELLS, max_size=5), max_size=6),
    st.sampled_from("\t, ;|"),
)
BINARY = st.builds(
    bytes.__add__,
    st.sampled_from([b"", b"\x1f\x8b", b"PK\x03\x04", b"RDX2\n", b"\x89HDF", b"\xd0\xcf\x11\xe0"]),
    st.binary(max_size=40),
)
READERS = [
    *(read_network, read_sets, read_genes, read_names),
    *(read_expression, read_labels, read_constraints),
]


@settings(max_examples=150)
@given(TABLES | BINARY)
def test_any_content_gives_a_result_or_a_clear_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "anything"
    path.write_bytes(content)
    for read in READERS:
        with suppress(GraphkinError):
            assert read(path) is not None


def test_the_compression_ratio_allowance_does_not_apply_to_pipes(save, monkeypatch):
    monkeypatch.setattr(files, "ANY_RATIO_BYTES", 1000)
    text = "".join(f"GENE{number}\n" for number in range(500))
    path = save(gzip.compress(text.encode()))
    assert len(read_genes(path).hits) == 500
    os.mkfifo(pipe := path.with_name("pipe"))
    threading.Thread(target=pipe.write_text, args=[text], daemon=True).start()
    with pytest.raises(GraphkinError, match="more than the limit"):
        read_genes(pipe)
