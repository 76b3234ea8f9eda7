"""Small result directories, made by the commands from data with names that need escaping."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from graphkin.cli import main
from graphkin.io.results.write import read_result_table, write_table


def run_command(*arguments):
    assert main([str(argument) for argument in [*arguments, "--threads=1"]]) == 0


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    directory, rng = tmp_path_factory.mktemp("inputs"), np.random.default_rng(0)
    genes = [f"g{index}" for index in range(120)]
    genes[4:7] = "<script>", r"$\oops{$", "a|b_&%"
    pairs = [(a, b) for a in range(120) for b in range(a) if a // 8 == b // 8]
    pairs += [(a, (a + 8) % 120) for a in range(120)]
    genes += ["far1", "far2"]
    pairs.append((120, 121))
    edges = [(genes[a], genes[b], round(rng.uniform(0.3, 1), 2)) for a, b in pairs]
    table = pd.DataFrame(edges, columns=["a", "b", "weight"])
    table.to_csv(directory / "network.tsv", sep="\t", index=False)
    sets = [
        ["<b>first</b>" if index == 0 else f"set/{index}", "", *genes[index : index + 5]]
        for index in range(0, 120, 8)
    ]
    (directory / "sets.gmt").write_text("".join("\t".join(row) + "\n" for row in sets))
    incoherent_sets = [[f"stray {index}", "", *genes[index:120:37]] for index in range(3)] + [
        ["gone", "", "x", "y"]
    ]
    (directory / "queries.gmt").write_text(
        "".join("\t".join(row) + "\n" for row in sets + incoherent_sets)
    )
    fdr = np.where(np.isin(np.arange(122), [*range(2, 8), *range(40, 46)]), 1e-5, 0.8)
    statistics = pd.DataFrame(
        {"gene": genes, "logFC": np.sign(20.5 - np.arange(122)) * 1.5, "FDR": fdr}
    )
    statistics.to_csv(directory / "screen.csv", index=False)

    classes = np.repeat(["_left", "$x^$", "<i>"], 8)
    values = rng.normal(size=(40, 24)) + np.repeat(3 * rng.normal(size=(40, 3)), 8, axis=1)
    samples = ["</td><img src=x>", *(f"s{index}" for index in range(1, 24))]
    frame = pd.DataFrame(values, pd.Index(genes[:40], name="gene"), samples)
    frame.to_csv(directory / "expression.tsv", sep="\t")
    labels = pd.DataFrame({"sample": samples, "label": classes})
    labels.to_csv(directory / "classes.tsv", sep="\t", index=False)
    labels.loc[2, "label"] = "<i>"
    labels[::2].to_csv(directory / "few.tsv", sep="\t", index=False)
    return directory


@pytest.fixture(scope="session")
def results(inputs, tmp_path_factory):
    directory = tmp_path_factory.mktemp("results")
    network = "--network", inputs / "network.tsv"
    expression = "--expression", inputs / "expression.tsv"
    classes = *expression, "--labels", inputs / "classes.tsv", "--draws", 2
    query = "--genes", "g0", "g1", "g2", "lost"
    run_command("rank", *network, *query, "--threshold", 0.2, "--folder", directory / "hits")
    run_command(
        "rank",
        *network,
        "--sets",
        inputs / "queries.gmt",
        "--top",
        14,
        "--folder",
        directory / "many",
    )
    statistics = "--genes-file", inputs / "screen.csv", "--annotations", inputs / "sets.gmt"
    run_command("rank", *network, *statistics, "--modules", "--folder", directory / "screen")
    run_command(
        *("evaluate", *network, "--sets", inputs / "sets.gmt", "--out", directory / "sets"),
        *("--method", "p-laplacian", "edge-sum", "--p", 1.5, 2),
    )
    run_command(
        *("cluster", *expression, "--labels", inputs / "few.tsv", "--k", 3, "--runs", 10),
        *("--no-figures", "--out", directory / "groups"),
    )
    run_command(
        *("stability", *classes, "--method", "semigraster", "ward", "--runs", 5),
        *("--row", "10:0", "10:10", "--out", directory / "stability"),
    )
    run_command("compare", *classes, "--method", "seeded-k-means", "--out", directory / "peers")
    return directory


@pytest.fixture
def copy_result(results, tmp_path):
    """Copy a result under a new name, passing each named table through a function."""

    def copy(name, new_name, **transforms):
        directory = shutil.copytree(results / name, tmp_path / new_name)
        for table, transform in transforms.items():
            path = directory / f"{table}.tsv"
            write_table(transform(read_result_table(path)), path)
        return directory

    return copy


@pytest.fixture
def write_result(tmp_path):
    """Write a result directory from its command and tables."""

    def write(command, **tables):
        directory = tmp_path / command
        for name, table in tables.items():
            write_table(table, directory / f"{name}.tsv")
        record = {
            "format": 2,
            "command": command,
            "settings": {},
            "inputs": [],
            "notes": [],
            "versions": {},
            "files": {f"{name}.tsv": None for name in tables},
        }
        (directory / "run.json").write_text(json.dumps(record))
        return directory

    return write
