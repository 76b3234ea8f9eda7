"""The commands' output depends on the content of the input, not on its file format."""

import subprocess
import sys

import numpy as np
import pytest

EDGES = [["YA1", "YB2", 0.9], ["YB2", "YC3", 0.4], ["YC3", "YD4", 0.75], ["YA1", "YC3", 0.25]]
RANK = ("rank", "--method", "random-walk", "--network")
SELECTED_VARIANTS = pytest.mark.parametrize(
    "save_variant", ["decimal comma", "gzip", "sheet"], indirect=True
)


def format_tsv(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


@SELECTED_VARIANTS
def test_ranking(command, save, save_variant):
    expected = command(*RANK, save(format_tsv(EDGES)), "--genes", "YA1")[:2]
    rows = [["from", "to", "score"], *([b, a, w] for a, b, w in EDGES[::-1])]
    assert command(*RANK, save_variant(rows), "--genes", "YA1")[:2] == expected
    assert expected[1].count("\n") == 4


@SELECTED_VARIANTS
def test_clustering(command, save, save_variant, tmp_path):
    values = np.random.default_rng(0).normal(size=(6, 8)).round(2).tolist()
    samples = [f"s{number}" for number in range(8)]
    rows = [["gene", *samples], *([f"g{number}", *row] for number, row in enumerate(values))]
    labels = [["sample", "label"], ["s0", "x"], ["s1", "x"], ["s2", "y"]]
    transposed = list(zip(*rows, strict=True))
    inputs = {
        "tsv": (save(format_tsv(rows), "values"), save(format_tsv(labels), "labels")),
        "variant": (save_variant(transposed, "transposed"), save_variant(labels, "label_file")),
    }
    for name, (expression, label_file) in inputs.items():
        options = ("--k", 2, "--runs", 0, "--no-figures", "--out", tmp_path / name)
        assert (
            command("cluster", "--expression", expression, "--labels", label_file, *options)[0] == 0
        )
    for result in ("clusters.tsv", "tree.nwk"):
        assert len({(tmp_path / name / result).read_bytes() for name in inputs}) == 1


def test_any_name_of_a_gene_gives_the_same_ranking(command, save):
    network = save(format_tsv([f"4932.{a}", f"4932.{b}", weight] for a, b, weight in EDGES))
    names = save("id\tsymbol\tdescription\n4932.YA1\tTPS1\tOne\n4932.YB2\t=CMD\tTwo\n", "names")
    rankings = {
        command(*RANK, network, "--names", names, "--genes", gene)[1]
        for gene in ("ya1", "TPS1", "4932.YA1")
    }
    assert len(rankings) == 1 and "\t'=CMD\t" in rankings.pop()


def test_ranking_depends_on_query_weights_but_not_their_order(command, save):
    network = save(format_tsv(EDGES))
    first, second, swapped = (
        command(*RANK, network, "--genes-file", save(text, "genes"))[1]
        for text in ("YA1 3\nYD4 1", "YD4 1\nYA1 3", "YA1 1\nYD4 3")
    )
    assert first == second != swapped


@pytest.mark.parametrize("labelled", [False, True])
def test_the_nhgri_file_and_the_r_package_give_the_same_clusters(
    command, shared, save, tmp_path, labelled
):
    labels = ["--labels", save("EWS-T1 EWS\nEWS-C1 EWS\nNB-C1 NB\nRMS-T1 RMS")] if labelled else []
    assignments = []
    for name in ("supplemental_data.txt", "khan2001.rda"):
        options = ("--k", 4, "--runs", 0, "--no-figures", "--out", tmp_path / name, *labels)
        assert command("cluster", "--expression", shared / "data" / name, *options)[0] == 0
        lines = (tmp_path / name / "clusters.tsv").read_text().splitlines()
        assignments.append([line.split("\t")[:2] for line in lines])
    assert assignments[0] == assignments[1]


@pytest.mark.parametrize("save_variant", ["sheet with title"], indirect=True)
def test_the_workflow_matches_the_command(command, save, save_variant, tmp_path):
    save_variant([["x", "y", "strength"], *EDGES], "my links.xlsx")
    config = """
    networks:
      - {name: mine, file: my links.xlsx, network_layout: {header: yes, columns: "x,y,3"}}
    ranking:
      queries:
        - {name: first, networks: mine, genes: ya1, method: random-walk}
    """
    save(config, "config.yaml")
    run = [sys.executable, "-m", "graphkin", "run", "results/queries/first", "--cores", "1"]
    subprocess.run(run, cwd=tmp_path, check=True)
    _, expected, _ = command(*RANK, save(format_tsv(EDGES)), "--genes", "YA1")
    assert (tmp_path / "results/queries/first/candidates.tsv").read_text() == expected
