import subprocess
import sys

import pandas as pd
import pytest

from graphkin.home import HOME
from graphkin.io.results.signatures import is_snakemake_report


def test_the_example_finds_what_was_planted(example_done):
    candidates = pd.read_csv(example_done / "results/queries/complex/candidates.tsv", sep="\t")
    assert len({"SIM0005", "SIM0006", "SIM0007", "SIM0008"} & set(candidates.gene[:10])) >= 3
    accuracy = pd.read_csv(example_done / "results/tables/ranking_accuracy.tsv", sep="\t")
    columns = "benchmark method p queries top1 top5 top10 top20 mrr"
    assert list(accuracy)[:9] == columns.split()
    stability = pd.read_csv(example_done / "results/tables/cluster_stability.tsv", sep="\t")
    assert " ".join(list(stability)[:8]) == "dataset method cut constrained k median mean max"
    assert not (example_done / "resources/downloads").exists()


@pytest.mark.parametrize(
    ("files", "result"),
    [
        (["--network", "net.tsv", "--genes", "G0", "G1", "LOST"], "queries/query/candidates.tsv"),
        (["--expression", "tumours.tsv"], "clusterings/samples/clusters.tsv"),
    ],
)
def test_own_files_give_a_report_without_the_papers(small, command, monkeypatch, files, result):
    monkeypatch.chdir(small.directory)
    assert command("init", "mine", *files)[0] == 0
    mine = type(small)(small / "mine")
    output = subprocess.run(
        [sys.executable, "-m", "graphkin", "run"],
        cwd=mine.directory,
        capture_output=True,
        text=True,
    )
    lines = (output.stdout + output.stderr).splitlines()
    assert len(lines) < 10 and any("steps done" in line for line in lines), lines
    assert any("warning: LOST is not in" in line for line in lines) == ("LOST" in files)
    assert "localrule" in next(mine.directory.glob(".snakemake/log/*")).read_text()
    assert result in mine.read_results()
    page = (mine / "results/report.html").read_text()
    assert files[1] in page
    assert not any(word in page for word in ("ProNet", "SRBCT", "MIPS"))
    assert not (mine / "resources").exists()


def test_init_keeps_an_existing_config(small, command):
    before = (small / "config.yaml").read_text()
    code, _, error = command("init", small.directory)
    assert code == 1 and "already exists" in error
    assert (small / "config.yaml").read_text() == before


HOST_RULE = """
rule copy_candidates:
    input: rules.graphkin_rank.output[0]
    output: "{name}.tsv"
    wildcard_constraints: name="hits"
    shell: "cp {input} {output}"
"""


def test_another_workflow_uses_ours_as_a_module(small, small_done):
    guide = (HOME / "docs/workflow.md").read_text()
    (small / "Snakefile").write_text(guide.split("```python\n")[-1].split("```")[0])
    (small / "config.yaml").rename(small / "graphkin.yaml")
    with (small / "Snakefile").open("a") as snakefile:
        snakefile.write(HOST_RULE)
    run = [sys.executable, "-m", "snakemake", "--cores", "1", "hits.tsv"]
    subprocess.run(run, cwd=small.directory, check=True)
    assert small.read_results("results/queries") == small_done.read_results("results/queries")
    assert (small / "hits.tsv").read_bytes() == small_done.read_results()[
        "queries/hits/candidates.tsv"
    ]


def test_snakemake_writes_its_own_report_with_captions(finished):
    finished.run("--report", "engine.html")
    assert "held-out genes found" in (finished / "engine.html").read_text()
    finished.run("--report", "engine.html")
    assert [path.name for path in finished.directory.glob("engine*")] == ["engine.html"]
    assert is_snakemake_report(finished / "engine.html")


def test_snakemakes_report_does_not_replace_a_users_file(small):
    (small / "notes.html").write_text("mine")
    assert "--report would replace" in small.run("--report", "notes.html", check=False).stdout
    assert (small / "notes.html").read_text() == "mine"


@pytest.mark.parametrize("words", [["--help"], ["--version"], ["rank", "-h"], ["cluster", "-h"]])
def test_help_loads_no_numerical_library(words):
    run = [sys.executable, "-X", "importtime", "-m", "graphkin", *words]
    done = subprocess.run(run, capture_output=True, text=True, check=True)
    assert "graphkin" in done.stdout
    assert "graphkin.cli" in done.stderr
    assert "numpy" not in done.stderr
