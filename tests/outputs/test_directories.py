"""Result directories: what a rerun replaces, removes and keeps."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import graphkin
from graphkin import GraphkinError
from graphkin.api.result_files import list_result_files
from graphkin.cli import parse_arguments
from graphkin.cli.common import parse_options
from graphkin.io.results.output_directory import ExportDirectory, ResultDirectory
from graphkin.io.results.policy import OverwritePolicy
from graphkin.io.results.record import Record, compute_sha256
from graphkin.options import clustering, ranking

CLUSTER = "cluster", "--expression=counts.tsv", "--runs=0", "--no-figures"


def write_result(directory, inputs=(), **texts):
    output = ResultDirectory(directory, "--out", OverwritePolicy(inputs), command="rank")
    with output.stage() as staging_directory:
        for name, text in texts.items():
            (staging_directory / f"{name}.tsv").write_text(text)
        Record.from_run("rank", {}, [], []).write(staging_directory)
    return {path.name: path.read_text() for path in directory.glob("*.tsv")}


@pytest.fixture
def sheet(cases, tmp_path, monkeypatch):
    """A sample sheet that `cluster` would write again byte for byte, in the working directory."""
    monkeypatch.chdir(shutil.copytree(cases / "sheet-destroyed", tmp_path / "case"))
    return Path("metadata.tsv")


def test_a_sheet_that_equals_the_output_stays_the_users(sheet, command):
    expected = sheet.read_bytes()
    assert command(*CLUSTER, "--metadata", sheet, "--out=clusters")[0] == 0
    assert Path("clusters", sheet).read_bytes() == expected

    code, _, error = command(*CLUSTER, "--metadata", sheet, "--out=.", "--force")
    assert code == 1 and "metadata.tsv: an input" in error
    assert command(*CLUSTER, "--out=.")[0] == 1
    metadata = pd.read_csv(sheet, sep="\t", index_col=0)
    result = graphkin.cluster("counts.tsv", metadata=metadata, runs=0)
    with pytest.raises(GraphkinError, match=r"metadata\.tsv.*force=True"):
        result.write(".")
    assert sheet.read_bytes() == expected


@pytest.mark.parametrize("is_legacy", [True, False])
def test_a_sheet_that_release_0_2_0_recorded_as_its_own_is_kept(sheet, command, is_legacy):
    assert command(*CLUSTER, "--metadata", sheet, "--out=clusters")[0] == 0
    record = json.loads((path := Path("clusters/run.json")).read_text())
    if is_legacy:
        del record["sha256"]
    path.write_text(json.dumps(record))
    assert command(*CLUSTER, "--out=clusters")[0] == 0
    backups = [compute_sha256(path) for path in Path("clusters").glob("*.earlier-*")]
    assert backups == ([compute_sha256(sheet)] if is_legacy else [])


def test_an_edited_record_is_reported_and_kept(sheet, command):
    assert command(*CLUSTER, "--out=clusters")[0] == 0
    path = Path("clusters/run.json")
    path.write_text(edited := path.read_text().replace('"notes": [', '"notes": ["my note",'))
    assert "run.json was edited" in command("report", "clusters", "--out=page.html")[2]
    assert command(*CLUSTER, "--out=clusters")[0] == 0
    assert Path("clusters/run.earlier-1.json").read_text() == edited


def test_inputs_stay_inputs_after_a_change_of_directory(sheet, monkeypatch):
    result = graphkin.cluster("counts.tsv", metadata=sheet, runs=0)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    with pytest.raises(GraphkinError, match="an input"):
        result.report("../counts.tsv", force=True)
    result.write("clusters")
    recorded_names = {entry["file"] for entry in Record.read(Path("clusters")).inputs}
    assert recorded_names == {"counts.tsv", "metadata.tsv"}


def test_a_rerun_replaces_and_removes_only_the_earlier_result(tmp_path):
    write_result(tmp_path, a="old", stale="old", noted="old", left="old", read="old")
    for name in "mine", "noted", "left":
        (tmp_path / f"{name}.tsv").write_text("by hand")
    assert write_result(tmp_path, [tmp_path / "read.tsv"], a="new", noted="new") == {
        **dict.fromkeys(["a.tsv", "noted.tsv"], "new"),
        **dict.fromkeys(["mine.tsv", "noted.edited-1.tsv", "left.edited-1.tsv"], "by hand"),
        "read.tsv": "old",
    }
    with pytest.raises(GraphkinError, match=r"would replace .*mine\.tsv"):
        write_result(tmp_path, a="newer", mine="ours")
    assert (tmp_path / "a.tsv").read_text() == "new"


def test_an_export_never_replaces_a_results_file(tmp_path):
    write_result(tmp_path, a="result")
    export = ExportDirectory(tmp_path, "--tables", OverwritePolicy(force=True), ["a.tsv"])
    with pytest.raises(GraphkinError, match="part of another result"):
        export.check()


def test_an_exported_file_belongs_to_its_export(workspace, command):
    assert command("report", "evaluation", "--out=page.html", "--tables=tables")[0] == 0
    for path in Path("tables").iterdir():
        code, _, error = command("coexpression", "--expression=x.tsv", "--out", path, "--force")
        assert code == 1 and "part of another result" in error


def test_a_merge_does_not_replace_the_evaluation_that_it_reads(workspace, command):
    assert command("summarise", "evaluation", "--out=merged")[0] == 0
    code, _, error = command("summarise", "merged", "--out=merged", "--force")
    assert code == 1 and "an input" in error


def test_a_failure_leaves_the_earlier_result(tmp_path, read_tree):
    write_result(tmp_path, a="old")
    before = read_tree(tmp_path)
    for path in tmp_path, tmp_path / "new":
        output = ResultDirectory(path, "--out", OverwritePolicy(), command="rank")
        with pytest.raises(KeyError), output.stage() as staging_directory:
            (staging_directory / "a.tsv").write_text("new")
            raise KeyError
        assert read_tree(tmp_path) == before


def test_two_jobs_may_create_the_same_directory_at_once(tmp_path, monkeypatch):
    directory, rename = tmp_path / "tables", Path.rename

    def rename_second(source, target):
        directory.mkdir()
        (directory / "theirs.tsv").write_text("first")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", rename_second)
    assert write_result(directory, ours="second") == {"theirs.tsv": "first", "ours.tsv": "second"}


QUERY, SETS = "--network net.tsv --genes G0 G1 G2", "--network net.tsv --sets sets.gmt"
EXPERIMENT = "--expression x.tsv --labels classes.tsv --method ward --draws 1"
GRAPH = "--method semigraster --graph"
SURVIVAL = "--metadata sheet.csv --time months --event status"


@pytest.mark.parametrize(
    ("declared", "line"),
    [
        (ranking.RankOptions, f"rank {QUERY} --folder"),
        (ranking.ModuleOptions, f"modules {QUERY} --folder"),
        (ranking.EnrichOptions, "enrich --genes G0 G1 --sets sets.gmt --folder"),
        (ranking.AnnotateOptions, f"annotate {QUERY} --sets sets.gmt --folder"),
        (ranking.EvaluateOptions, f"evaluate {SETS} --method random-walk --tune --out"),
        (ranking.SummariseOptions, "summarise evaluation --out"),
        (clustering.ClusterOptions, f"cluster --expression x.tsv --runs 2 {SURVIVAL} --out"),
        (clustering.ClusterOptions, f"cluster --expression x.tsv --runs 0 {GRAPH} --out"),
        (clustering.AssignOptions, "assign --clusters clusters --expression y.tsv --folder"),
        (clustering.StabilityOptions, f"stability {EXPERIMENT} --runs 2 --out"),
        (clustering.CompareOptions, f"compare {EXPERIMENT} --out"),
    ],
)
def test_the_names_checked_beforehand_are_those_written(workspace, command, declared, line):
    words = [*line.split(), "result"]
    assert command(*words)[0] == 0
    expected = list_result_files(
        words[0], parse_options(declared, parse_arguments(words)), "cluster" in words
    )
    assert sorted(path.name for path in Path("result").iterdir()) == sorted(expected)
