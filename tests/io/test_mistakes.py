"""Common user errors at the command line, and unconventional input files."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
import yaml

from graphkin import GraphkinError, read_network
from graphkin.api.gene_inputs import read_genes, read_sets
from graphkin.diagnostics import collect_diagnostics
from graphkin.io.cohorts.read import read_cohort_files
from graphkin.io.genes.names import read_names

EDGES = "A\tB\t0.9\nB\tC\t0.8\nC\tD\t0.4\nD\tARG5,6\t0.5\n"
SETS = "Asthma\tna\tA\tB\nleukemia, acute\tna\tC\tD\nleukemia, chronic\tna\tA\tD\n"
HEADER = "gene\ts1\ts2\ts3\ts4\n"
VALUES = "".join(
    "\t".join([f"g{number}", *map(str, row)]) + "\n"
    for number, row in enumerate(np.random.default_rng(0).normal(size=(8, 4)).round(2))
)


@pytest.fixture
def rank(command, save):
    network = save(EDGES, "edges.tsv")
    return lambda *arguments: command(
        "rank", "--method", "random-walk", "--network", network, *arguments
    )


@pytest.fixture
def cluster(command, save):
    fast_options = ("--method", "ward", "--k", 2, "--runs", 0, "--no-figures")
    table = save(HEADER + VALUES, "values.tsv")
    return lambda *arguments: command("cluster", "--expression", table, *fast_options, *arguments)


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "edges.tsv"], "edges.tsv: an input"),
        (["--report", "edges.tsv"], "edges.tsv: an input"),
        (["--out", "x", "--report", "x"], "--out and --report both write"),
        (["--out", "x", "--folder", "x/y"], "--folder and --out both write"),
        (["--folder", "x", "--report", "x/run.json"], "--folder and --report both write"),
        (["--out", "edges.tsv/x"], "edges.tsv to be a writable directory"),
        (["--folder", "."], "edges.tsv: an input"),
        (["--folder", "clusters"], "holds the result of `graphkin cluster`"),
        (["--folder", "new", "--report", "clusters"], "clusters: a directory"),
    ],
)
def test_outputs_never_overwrite_unrelated_files(
    rank, cluster, tmp_path, monkeypatch, options, message
):
    monkeypatch.chdir(tmp_path)
    assert cluster("--out", "clusters")[0] == 0
    before = read_files(tmp_path)
    code, _, stderr = rank("--genes", "A", *options)
    assert code == 1 and message in stderr
    assert read_files(tmp_path) == before


def test_a_rerun_replaces_its_results_unless_it_reads_them(cluster, save, tmp_path):
    output_directory = tmp_path / "out"
    output_directory.mkdir()
    user_file = save("mine", "out/dendrogram.png")
    assert cluster("--out", output_directory)[0] == 0
    assert user_file.read_text() == "mine"
    assert cluster("--out", output_directory, "--seed", 1)[0] == 0
    assert json.loads((output_directory / "run.json").read_text())["settings"]["seed"] == 1
    code, _, stderr = cluster(
        "--out",
        output_directory,
        "--labels",
        output_directory / "clusters.tsv",
        "--label-column",
        2,
    )
    assert code == 1 and "clusters.tsv: an input" in stderr


@pytest.mark.parametrize("arguments", [["A,", "B"], ["A,B"], ["A B"], ["A;", "B;"]])
def test_genes_typed_with_commas(rank, arguments):
    assert rank("--genes", *arguments)[:2] == rank("--genes", "A", "B")[:2]


def test_a_comma_in_a_gene_name_is_preserved(rank, save):
    assert "\n1\tD\t" in rank("--genes", "ARG5,6")[1]
    assert list(read_genes(save("TPS1\nARG5,6\nTPS2\n")).weights.index) == [
        "TPS1",
        "ARG5,6",
        "TPS2",
    ]


def test_a_file_under_the_wrong_option(rank, save):
    assert "--genes-file" in rank("--genes", save("A\n"))[2]
    assert "--sets" in rank("--genes-file", save(SETS, "sets.gmt"))[2]
    assert "--sets" in rank("--genes", "A", "--pick", "asthma")[2]


def test_pick_selects_sets_by_name(rank, save):
    sets = save(SETS, "sets.gmt")
    assert rank("--sets", sets, "--pick", "asthma")[:2] == rank("--genes", "A", "B")[:2]
    assert list(read_sets(sets, pick=["leukemia, acute", "Asthma"])) == [
        "leukemia, acute",
        "Asthma",
    ]
    with pytest.raises(GraphkinError, match="include 'leukemia, acute' and 'leukemia, chronic'"):
        read_sets(sets, pick="leukemia")
    with pytest.raises(GraphkinError, match="Did you mean Asthma"):
        read_sets(sets, pick="astma")


def test_a_printed_table_fits_the_terminal_width(rank, monkeypatch):
    piped_lines = rank("--genes", "A")[1].splitlines()
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "60")
    lines = rank("--genes", "A")[1].splitlines()
    assert [line.split()[:2] for line in lines] == [line.split()[:2] for line in piped_lines]
    assert max(map(len, lines)) == 60 and "\t" not in lines[0]


@pytest.mark.parametrize(
    "classes", ["class\tx\tx\ty\ty", "Subtype\tx\tx\ty\ty", "Class\t1\t1\t2\t2"]
)
def test_a_row_of_classes(save, classes):
    table = save(f"{HEADER}{classes}\n{VALUES}")
    frame, labels, _ = read_cohort_files(table, table)
    assert frame.equals(read_cohort_files(save(HEADER + VALUES, "plain"))[0])
    assert list(labels.items()) == list(zip(frame.index, classes.split()[1:], strict=True))


@pytest.mark.parametrize(
    "text", ["x\ts1\nx\ts2\ny\ts4\n", "sample\ts1\ts2\ts3\ts4\nlabel\tx\tx\t\ty\n"]
)
def test_swapped_or_transposed_labels(save, text):
    labels = read_cohort_files(save(HEADER + VALUES, "values"), save(text))[1]
    assert labels.to_dict() == {"s1": "x", "s2": "x", "s4": "y"}


def test_extra_labels_are_dropped_only_if_none_can_be_a_misspelling(cluster, save, tmp_path):
    rows = [f"s{number}\t{'xy'[number > 2]}\n" for number in range(1, 7)]
    output_flags = ("--out", tmp_path / "out")
    with collect_diagnostics() as diagnostics:
        assert cluster("--labels", save("".join(rows)), *output_flags)[0] == 0
    assert any("lacks: s5 and s6." in diagnostic.message for diagnostic in diagnostics)
    code, _, stderr = cluster("--labels", save("".join(rows[1:])), *output_flags)
    assert code == 1 and "s5 is unknown" in stderr


@pytest.mark.parametrize(
    "text",
    [
        "#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdescription\n"
        "9606\t11\tONE\t-\tUNO|EINS\tthe first\n9606\t22\tTWO\t-\t-\tthe second\n",
        "hgnc_id\tsymbol\tname\tprev_symbol\tentrez_id\tpubmed_id\n"
        "HGNC:1\tONE\tthe first\tUNO|EINS\t11\t22\nHGNC:2\tTWO\tthe second\t\t22\t11\n",
    ],
)
def test_symbols_for_entrez_ids(save, text):
    names = read_names(save(text))
    annotations = names.genes.loc[names.get_ids(["11", "EINS", "22"])]
    assert annotations.to_numpy().tolist() == [["ONE", "the first"]] * 2 + [["TWO", "the second"]]


def test_the_weight_may_come_first(save, edges):
    assert edges(read_network(save("weight\ta\tb\n0.5\tX\tY\n"))) == {("X", "Y"): 0.5}


def test_printed_tables_are_utf8_in_any_locale(save):
    network = save("A\tZoë\n")
    arguments = ["rank", "--network", network, "--genes", "A", "--method", "edge-sum"]
    ascii_environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "Zoë".encode() in subprocess.check_output(
        [sys.executable, "-m", "graphkin", *arguments], env=ascii_environment
    )


def test_init_makes_a_picked_set_the_query(command, save, tmp_path):
    files = ("--network", save(EDGES, "edges.tsv"), "--sets", save(SETS, "sets.gmt"))
    assert command("init", tmp_path / "mine", *files, "--pick", "asthma")[0] == 0
    config = yaml.safe_load((tmp_path / "mine" / "config.yaml").read_text())
    assert config["gene_sets"][0]["pick"] == ["asthma"]
    assert config["ranking"] == {
        "queries": [{"name": "query", "networks": ["network"], "gene_sets": "sets"}]
    }
