"""Snakemake's own tools describe the workflow truthfully, and users can extend it."""

import io
import re
import shutil
import subprocess

import pandas as pd
import pytest

from graphkin.home import HOME

UPSTREAM_RULE = """
rule take_labels:
    input: "classes.tsv"
    output: "labels.tsv"
    shell: "sed -n '1,3p;$p' {input} > {output}"
"""


def append_to_snakefile(project, text):
    with (project / "Snakefile").open("a") as snakefile:
        snakefile.write(text)


def set_genes(project, genes):
    project.edit_config(lambda config: config["ranking"]["queries"][0].update(genes=genes))


def read_summary(project):
    text = project.run("--summary").stdout
    return pd.read_csv(io.StringIO(text[text.index("output_file\t") :]), sep="\t", index_col=0)


@pytest.mark.parametrize("source", ["rules.rank.output.candidates", "path"])
def test_an_appended_rule_gets_a_fresh_result_from_plain_snakemake(small, source):
    rule = (HOME / "docs/workflow.md").read_text().split("```python\n")[1].split("```")[0]
    if source == "path":
        rule = rule.replace(
            "rules.rank.output.candidates", '"results/queries/{name}/candidates.tsv"'
        )
    append_to_snakefile(project := small.use_snakemake(), f"\n{rule}")
    project.edit_config(lambda config: config.update(clustering=None, gene_sets=None))
    project.edit_config(lambda config: config["ranking"].update(benchmarks=None, p=None))
    for first in 0, 6, 12:
        set_genes(project, [f"G{first + offset}" for offset in range(3)])
        project.run("results/top/hits.tsv")
        genes = pd.read_csv(project / "results/top/hits.tsv", sep="\t").gene
        assert len(genes) == 10 and set(genes[:3]) == {f"G{first + n}" for n in range(3, 6)}
        if first:
            shutil.rmtree(project / ".snakemake")
    project.run()
    assert (project / "results/report.html").exists()
    assert "Nothing to be done" in small.run("results/top/hits.tsv").stdout  # by `graphkin run`


def test_an_appended_rule_may_make_an_input(small):
    append_to_snakefile(project := small.use_snakemake(), UPSTREAM_RULE)
    project.edit_config(
        lambda config: config["clustering"]["analyses"][0].update(labels="labels.tsv")
    )
    for label in "A", "Z":
        classes = (project / "classes.tsv").read_text()
        (project / "classes.tsv").write_text(classes.replace("\tA", f"\t{label}"))
        project.run(table := "results/clusterings/groups/clusters.tsv")
        assert set(pd.read_csv(project / table, sep="\t").label.dropna()) == {label, "B"}
    assert "Nothing to be done" in project.run(table).stdout


USER_RULES = """
rule copy_network:
    input: "net.tsv"
    output: temp("copy.tsv")
    shell: "cp {input} {output}"

rule make_directory:
    input: "results/queries/hits/candidates.tsv"
    output: directory("plots")
    shell: "mkdir {output}"
"""


def test_own_rules_configs_and_profiles_work_as_in_any_workflow(small):
    append_to_snakefile(small.use_snakemake(), USER_RULES)
    small.edit_config(lambda config: config["networks"][0].update(file="copy.tsv"))
    (small / "config.yaml").rename(small / "other.yaml")
    (small / "Snakefile").write_text(
        'configfile: "other.yaml"\n' + (small / "Snakefile").read_text()
    )
    with (small / "profiles/default/config.yaml").open("a") as profile:
        profile.write("set-resources: {rank: {mem_mb: 1234}}\n")
    assert "mem_mb=1234" in small.run("plots").stdout and not (small / "copy.tsv").exists()
    assert "Nothing to be done" in small.run("plots").stdout


def test_deleting_all_output_keeps_an_edited_result(finished):
    (finished / "results/queries/hits/candidates.tsv").write_text("my remarks")
    finished.run("results/queries", "--delete-all-output")
    assert finished.read_results("results/queries") == {
        "hits/candidates.edited-1.tsv": b"my remarks"
    }


EDITING_AND_FAILING = """
import pathlib, time
def explain(options):
    time.sleep(0.1)
    pathlib.Path("results/queries/hits/candidates.tsv").write_text("my remarks")
    raise MemoryError
"""


def test_an_edit_during_a_failing_job_is_kept(finished, package_copy):
    before = finished.read_results()
    with (package_copy / "src/graphkin/api/ranking/rank.py").open("a") as source:
        source.write(EDITING_AND_FAILING)
    assert finished.run("results/queries", check=False).returncode
    assert finished.read_results() == before | {
        "queries/hits/candidates.edited-1.tsv": b"my remarks"
    }


def test_init_keeps_an_existing_snakefile(empty, command):
    (empty / "Snakefile").write_text("rule mine:\n    shell: 'false'\n")
    assert command("init", empty.directory)[0] == 0
    assert "mine" in (empty / "Snakefile").read_text() and not (empty / "profiles").exists()
    assert "rule rank" in empty.run("--dry-run").stdout


def test_the_summary_lists_every_table_and_what_is_pending(finished):
    summary = read_summary(finished)
    tables = {
        name for name in finished.read_results() if not name.startswith(("figures", "tables/pap"))
    }
    assert {f"results/{name}" for name in tables} == {
        path for path in summary.index if "/work/" not in path
    }
    assert set(summary.status) == {"ok"} and set(summary.plan) == {"no update"}
    assert summary.rule["results/queries/hits/candidates.tsv"] == "rank"
    assert summary["log-file(s)"]["results/queries/hits/run.json"] == "results/logs/rank/hits.log"

    set_genes(finished, ["G6", "G7"])
    summary = read_summary(finished)
    assert set(summary.rule[summary.plan == "update pending"]) == {"rank", "report"}
    assert set(summary.rule[summary.status == "params changed"]) == {"rank"}
    changes = re.findall(r"(?m)^results/\S+$", finished.run("--list-changes", "params").stdout)
    # Snakemake also lists the last output of every unchanged job, which is never a table.
    tables = {path for path in changes if path.endswith(".tsv")}
    assert tables == {path for path in summary.index[summary.rule == "rank"] if ".tsv" in path}


def test_a_dry_run_gives_each_reason_and_a_command_to_paste(finished, tmp_path):
    set_genes(finished, ["G6", "G7"])
    (finished / "known.tsv").write_text("sample\tlabel\nS2\tA\nS1\tA\nS19\tB\n")
    (finished / "results/benchmarks/bench/curve.tsv").write_text("my remarks")
    output = finished.run("--dry-run", "--printshellcmds").stdout
    assert "before: '--genes G0 G1 G2' now: '--genes G6 G7'" in output
    assert "groups/clusters.tsv is out of date: known.tsv changed." in output
    assert "bench/summary.tsv is out of date: curve.tsv: edited or deleted." in output

    line = re.search(r"graphkin rank --network=net.tsv --genes G6 G7 .*", output)[0]
    pasted = finished.copy(tmp_path / "pasted")
    subprocess.run(["bash", "-c", line], cwd=pasted.directory, check=True)
    finished.run("results/queries/hits")
    assert pasted.read_results("results/queries") == finished.read_results("results/queries")


def test_forcerun_reruns_a_rule_and_what_follows(finished):
    output = finished.run("--forcerun", "evaluate").stdout
    assert set(re.findall(r"rule (\w+):", output)) == {
        "evaluate",
        "summarise",
        "table",
        "report",
        "all",
    }


def test_the_readme_shows_the_papers_rule_graph(empty):
    shutil.copy(HOME / "config.yaml", empty.directory)
    graph = empty.run("--rulegraph").stdout
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", graph)}
    drawn = set(re.findall(r"(\w+) --> (\w+)", (HOME / "README.md").read_text()))
    assert drawn == {edge for edge in edges if edge[1] != "all"} and len(drawn) > 10
    assert empty.run("--dag").stdout.count("evaluate\\n") == 2 * 13


def test_a_directory_of_format_2_reruns_and_loses_nothing(empty):
    shutil.unpack_archive(HOME / "tests/workflow/format-2.tar.xz", empty.directory)
    user_files = {"figures/mine.png": b"mine", "queries/hits/notes.txt": b"mine"}
    edited = ["queries/hits/candidates.tsv", "tables/ranking_accuracy.tsv"]
    before = empty.read_tables()
    for name, content in (user_files | dict.fromkeys(edited, b"my remarks")).items():
        (empty / "results" / name).write_bytes(content)
    empty.run()
    after = empty.read_tables()
    user_files |= {name.replace(".tsv", ".edited-1.tsv"): b"my remarks" for name in edited}
    assert after.items() >= user_files.items() and after.keys() == before.keys() | user_files.keys()
    for name in (name for name in before if name.endswith(".tsv")):
        old, new = (pd.read_csv(io.BytesIO(item[name]), sep="\t") for item in (before, after))
        pd.testing.assert_frame_equal(old, new, atol=1e-6, obj=name)  # processors round differently
    assert "Nothing to be done" in empty.run().stdout
