"""What reruns, and that nothing stale is ever served."""

import os
import random
import re
import shutil
import subprocess
import time

import pandas as pd
import pytest
from scipy.io import mmwrite
from scipy.sparse import coo_array

SEQUENCES = int(os.environ.get("GRAPHKIN_SEQUENCES", 1))
QUERY = {"rank/hits", "report"}
SUMMARY = {"summarise/bench", "table/ranking_accuracy", "report"}
BENCHMARK = {f"evaluate/bench/p-laplacian_p={p}_mu=1" for p in (1.5, 2)} | SUMMARY
CLUSTERING = {"cluster/groups", "report"}


def set_mtimes(directory, seconds):
    for path in directory.rglob("*"):
        os.utime(path, (seconds, seconds))


def test_nothing_reruns_without_a_change(finished):
    (finished / "net.tsv").touch()
    finished.edit_config(lambda config: config["ranking"].update(p=[1.5, 2.0], mu="1e0"))
    shutil.rmtree(finished / ".snakemake")
    assert "Nothing to be done" in finished.run().stdout


EDITS = {
    "a new p": (
        lambda config: config["ranking"]["p"].append(1.2),
        {"evaluate/bench/p-laplacian_p=1.2_mu=1", *SUMMARY},
    ),
    "a p less": (lambda config: config["ranking"]["p"].pop(), SUMMARY),
    "mu": (
        lambda config: config["ranking"].update(mu=3),
        {job.replace("mu=1", "mu=3") for job in BENCHMARK},
    ),
    "cut-offs": (lambda config: config["ranking"].update(top_k=[3]), SUMMARY),
    "a query": (lambda config: config["ranking"]["queries"][0]["genes"].pop(), QUERY),
    "threshold": (lambda config: config["networks"][0].update(threshold=0.6), QUERY | BENCHMARK),
    "clustering": (lambda config: config["clustering"].update(runs=12), CLUSTERING),
    "a title": (lambda config: config["datasets"][0].update(title="Biopsies"), {"report"}),
    "a removal": (lambda config: config.pop("clustering"), {"report"}),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_reruns_what_depends_on_it(finished, edit):
    change, expected = EDITS[edit]
    finished.edit_config(change)
    assert finished.list_pending_jobs() == expected


def test_a_changed_input_reruns_despite_an_old_time_and_no_metadata(finished):
    shutil.rmtree(finished / ".snakemake")
    (finished / "known.tsv").write_text("sample\tlabel\nS2\tA\nS1\tA\nS19\tB\n")
    os.utime(finished / "known.tsv", (0, 0))
    assert finished.list_pending_jobs() == CLUSTERING


def test_changed_code_reruns_without_metadata(finished, package_copy):
    shutil.rmtree(finished / ".snakemake")
    for module, addition, expected in [
        ("cli/cluster.py", "# edited", set()),
        ("workflow/layout.py", "# edited", set()),
        ("report/__init__.py", "# edited", {"report"}),
        ("plotting/__init__.py", "# edited", {"report"}),
        ("cli/cluster.py", "EDITED = True", QUERY | BENCHMARK | CLUSTERING),
        ("data/network.py", "# edited", QUERY | BENCHMARK | CLUSTERING),
    ]:
        original = (path := package_copy / "src/graphkin" / module).read_text()
        path.write_text(f"{original}{addition}\n")
        assert finished.list_pending_jobs() == expected
        path.write_text(original)


def test_a_removed_entry_leaves_the_report_and_the_tables(finished):
    assert "G0" in (finished / "results/report.html").read_text()
    finished.edit_config(lambda config: config.pop("ranking"))
    finished.run()
    page = (finished / "results/report.html").read_text()
    assert "net.tsv" not in page
    assert "tumours.tsv" in page
    assert not (finished / "results/tables/ranking_accuracy.tsv").exists()


def test_results_do_not_depend_on_shards_or_cores(small, small_done):
    small.edit_config(lambda config: config["ranking"]["benchmarks"][0].update(shards=3))
    small.edit_config(lambda config: config["clustering"]["analyses"][0].update(shards=2))
    small.run("--cores", 1)
    assert small.read_tables() == small_done.read_tables()
    assert len(list(small.directory.glob("results/work/*/*/**/*-of-*"))) == 2 * 3 + 2


def test_a_dry_run_changes_nothing_and_a_copy_is_not_taken_for_current(finished, tmp_path):
    finished.edit_config(
        lambda config: config["ranking"]["queries"][0].update(genes=["G6", "G7", "G8"])
    )
    shutil.rmtree(finished / ".graphkin")
    before = finished.read_all_files()
    assert finished.list_pending_jobs() == QUERY
    assert finished.read_all_files() == before
    subprocess.run(["cp", "-r", finished.directory, tmp_path / "copy"], check=True)
    copy = type(finished)(tmp_path / "copy")
    set_mtimes(copy.directory, time.time() + 7200)
    copy.run()
    candidates = pd.read_csv(copy / "results/queries/hits/candidates.tsv", sep="\t")
    assert set(candidates.gene[:3]) == {"G9", "G10", "G11"}


def test_deleted_and_edited_results_come_back(finished):
    before = finished.read_results()
    figure = next(name for name in before if name.startswith("figures/"))
    for name in "queries/hits/candidates.tsv", "tables/ranking_accuracy.tsv", figure:
        (finished / "results" / name).unlink()
    (finished / "results/clusterings/groups/clusters.tsv").write_text("my remarks")
    assert "Your version is now clusters.edited-1.tsv" in finished.run().stdout
    assert finished.read_results() == before | {
        "clusterings/groups/clusters.edited-1.tsv": b"my remarks"
    }


def test_a_result_comes_back_after_its_record_is_deleted(finished):
    before = finished.read_results()
    for record in finished.directory.glob("results/**/*run.json"):
        record.unlink()
    (finished / "results/queries/hits/members.tsv").write_text("my remarks")
    finished.run()
    assert finished.read_results() == before | {"queries/hits/members.earlier-1.tsv": b"my remarks"}


def test_a_job_that_reruns_hides_no_other(finished):
    """As one does that a kill left whole, but not signed off."""
    before = finished.read_results()
    (finished / "results/clusterings/groups/clusters.tsv").unlink()
    finished.run("--forcerun", "rank")
    assert finished.read_results() == before


def test_edits_outlast_the_work_directory(finished):
    before = finished.read_results()
    shutil.rmtree(finished / "results/work")
    (finished / "results/report.html").write_bytes(edited := before["report.html"] + b"mine")
    finished.run()
    assert finished.read_results() == before | {"report.edited-1.html": edited}


def test_a_result_that_a_command_replaced_is_not_current(finished, command, monkeypatch):
    before = finished.read_results()
    monkeypatch.chdir(finished.directory)
    assert (
        command("rank", "--network=net.tsv", "--genes=G7", "--folder=results/queries/hits")[0] == 0
    )
    finished.run("results/queries/hits/members.tsv")
    assert finished.read_results() == before


def test_a_figure_is_made_by_its_path_and_is_never_stale(finished):
    figure = finished / "results/figures/clustering-groups-dendrogram.png"
    before = figure.read_bytes()
    finished.edit_config(lambda config: config["clustering"]["analyses"][0].update(k=3))
    shutil.rmtree(finished / ".snakemake")
    finished.run(figure.relative_to(finished.directory))
    assert figure.read_bytes() != before
    finished.edit_config(lambda config: config.pop("clustering"))
    assert finished.run(figure.relative_to(finished.directory), check=False).returncode
    assert not figure.exists()


def test_each_analysis_gets_its_own_optional_tables(small):
    lines = (small / "tumours.tsv").read_text().splitlines()
    (small / "pair.tsv").write_text("".join("\t".join(x.split("\t")[:3]) + "\n" for x in lines))
    analyses = [
        {"name": "plain", "dataset": "tumours", "k": 2, "runs": 0},
        {"name": "resampled", "dataset": "tumours", "k": 2},
        {"name": "walked", "dataset": "tumours", "k": 2, "method": "semigraster", "graph": True},
        {"name": "pair", "dataset": "pair", "k": 2},  # too small to resample
    ]
    small.edit_config(
        lambda config: config["datasets"].append({"name": "pair", "file": "pair.tsv"})
    )
    small.edit_config(lambda config: config.update(ranking=None, clustering={"analyses": analyses}))
    small.run("results/clusterings/walked/graph.tsv", "all")
    optional = {
        name for name in small.read_results() if name.endswith(("consensus.tsv", "graph.tsv"))
    }
    names = "resampled/consensus", "walked/consensus", "walked/graph", "pair/consensus"
    assert optional == {f"clusterings/{name}.tsv" for name in names}
    assert small.run("results/clusterings/plain/consensus.tsv", check=False).returncode


def test_a_result_of_an_earlier_config_is_no_input(empty, cases, command, monkeypatch):
    project = type(empty)(cases / "renamed-analysis").copy(empty / "case")
    project.run("results/queries")
    before = project.read_results()
    project.edit_config(lambda config: config["clustering"]["analyses"][0].update(name="new", k=2))
    failed = project.run(check=False)
    assert "No entry of this config makes results/clusterings/old/markers.tsv" in failed.stdout
    assert (
        failed.returncode and "Traceback" not in failed.stdout and project.read_results() == before
    )

    monkeypatch.chdir(project.directory)  # the user's own run in that directory is not stale
    options = "--expression=counts.tsv", "--k=2", "--runs=0", "--no-figures"
    assert command("cluster", *options, "--out=results/clusterings/old")[0] == 0
    project.run("results/queries")
    assert len(pd.read_csv(project / "results/queries/q/queries.tsv", sep="\t")) == 2


def test_a_directory_is_made_by_its_path_and_never_deleted(finished):
    (mine := finished / "results/queries/hits/notes.txt").write_text("mine")
    finished.edit_config(lambda config: config["ranking"]["queries"][0].update(genes=["G6", "G7"]))
    assert "The report is" not in finished.run("results/queries/hits/").stdout
    assert "G6" in (finished / "results/queries/hits/members.tsv").read_text()
    finished.run("results/queries/hits", "--delete-all-output")
    assert mine.read_text() == "mine"


def test_results_may_lie_in_the_directory_itself(small, small_done):
    small.run("queries/hits/candidates.tsv", "--config", "results=.")
    table = "queries/hits/candidates.tsv"
    assert (small / table).read_bytes() == (small_done / "results" / table).read_bytes()


def test_one_table_is_made_by_its_path(small, small_done):
    table = "results/tables/ranking_accuracy.tsv"
    assert "Warning" not in small.run(table).stdout
    assert (small / table).read_bytes() == (small_done / table).read_bytes()
    assert {name.partition("/")[0] for name in small.read_results()} == {"tables", "benchmarks"}
    small.edit_config(lambda config: config["ranking"].update(p=[2]))
    small.run(table)
    assert list(pd.read_csv(small / table, sep="\t").p) == [2]


def test_a_10x_directory_and_a_config_from_windows(small):
    (cells := small / "cells").mkdir()
    mmwrite(
        cells / "matrix.mtx", coo_array(pd.read_csv(small / "tumours.tsv", sep="\t", index_col=0))
    )
    config = """title: Müller
datasets: [{name: cells, file: cells}]
clustering: {runs: 0, analyses: [{name: groups, dataset: cells, k: 2}]}"""
    (small / "config.yaml").write_bytes(config.encode("cp1252"))
    for letter, options in ("A", ()), ("C", ("--configfile", "config.yaml")):
        (cells / "barcodes.tsv").write_text("".join(f"{letter}{i}\n" for i in range(20)))
        small.run(table := "results/clusterings/groups/clusters.tsv", *options)
        assert f"{letter}19\t" in (small / table).read_text()


def test_one_entry_takes_markers_to_modules_functions_and_candidates(finished):
    entry = {"networks": ["net"], "annotations": "sets.gmt"}
    markers = entry | {"name": "markers", "analysis": "groups", "modules": True}
    finished.edit_config(lambda config: config["ranking"]["queries"].append(markers))
    finished.edit_config(
        lambda config: config["ranking"].update(memberships=[entry | {"name": "m", "genes": "G7"}])
    )
    finished.run()
    modules = pd.read_csv(finished / "results/queries/markers/modules.tsv", sep="\t")
    assert "set0" in set(modules.function[modules["query"] == "cluster 2"])
    assert (
        pd.read_csv(finished / "results/memberships/m/memberships.tsv", sep="\t")["set"][0]
        == "set1"
    )
    assert "Likely sets" in (finished / "results/report.html").read_text()


def test_a_result_feeds_another(small):
    markers = "./results/clusterings/groups/markers.tsv"
    small.edit_config(lambda config: config["ranking"].pop("benchmarks"))
    small.edit_config(lambda config: config["gene_sets"][0].update(file=markers))
    small.edit_config(
        lambda config: config["ranking"]["queries"][0].update(genes=None, gene_sets="sets")
    )
    for k in 2, 3:
        small.edit_config(lambda config, k=k: config["clustering"]["analyses"][0].update(k=k))
        small.run("results/queries/hits/queries.tsv")
        queries = pd.read_csv(small / "results/queries/hits/queries.tsv", sep="\t")
        assert list(queries["query"]) == list(range(1, k + 1))
    small.edit_config(lambda config: config["clustering"]["analyses"][0].update(labels=markers))
    assert "would need its own result" in small.run(check=False).stdout


class History:
    """What a user may do to a folder between runs."""

    def __init__(self, project, seed):
        self.project, self.random, self.added = project, random.Random(seed), {}

    def choose_path(self, pattern, test):
        return self.random.choice(sorted(filter(test, self.project.directory.glob(pattern))))

    def edit_config(self):
        change = self.random.choice([change for change, _ in EDITS.values()][:-1])
        self.project.edit_config(change)
        self.project.edit_config(
            lambda config: config["ranking"].update(p=config["ranking"]["p"] or [2])
        )
        genes = self.random.sample([f"G{gene}" for gene in range(6)], 3)
        self.project.edit_config(lambda config: config["ranking"]["queries"][0].update(genes=genes))

    def edit_input(self):
        """The size and the time stay."""
        path = self.project / "known.tsv"
        times = path.stat().st_mtime_ns
        path.write_text(f"sample\tlabel\nS0\tA\nS{self.random.randint(1, 3)}\tA\nS19\tB\n")
        os.utime(path, ns=(times, times))

    def run_dry(self):
        self.project.run("--dry-run")

    def run_part(self):
        self.project.run(
            self.random.choice(["results/queries/hits", "results/clusterings/groups/tree.nwk"])
        )

    def copy(self):
        directory = self.project.directory.with_name(f"{self.project.directory.name}+")
        subprocess.run(["cp", "-r", self.project.directory, directory], check=True)
        self.project = type(self.project)(directory)

    def shift_clock(self):
        set_mtimes(
            self.choose_path("**/", lambda _: True), time.time() + self.random.choice([-1e6, 7200])
        )
        set_mtimes(self.project / "results", time.time() + self.random.choice([-1e6, 7200]))

    def delete_outputs(self):
        for _ in range(4):
            self.choose_path(
                "results/**/*", lambda path: path.is_file() and path.name not in self.names
            ).unlink()

    def delete_state(self):
        shutil.rmtree(self.project / self.random.choice([".snakemake", ".graphkin"]), True)

    def add_files(self):
        for suffix in "tsv", "png", "json":
            path = (
                self.choose_path("results/**/", lambda _: True) / f"mine-{len(self.added)}.{suffix}"
            )
            path.write_text(path.name)
            self.added[path.relative_to(self.project.directory)] = path.name

    @property
    def names(self):
        return set(self.added.values())


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_any_history_ends_as_a_fresh_directory_does(finished, empty, seed):
    history = History(finished, seed)
    actions = "edit_config edit_input run_dry run_part copy shift_clock"
    actions += " delete_outputs delete_state add_files"
    for action in history.random.sample(actions.split(), 12, counts=[2, 2, 1, 1, 1, 2, 2, 1, 2]):
        getattr(history, action)()
    used = history.project
    used.run()
    assert "Nothing to be done" in used.run().stdout
    for path in filter(os.path.isfile, used.directory.iterdir()):
        shutil.copy(path, empty.directory)
    empty.run()
    # A result whose record was deleted may hold edits, so it is kept as NAME.earlier-1.
    ours = {
        name: data
        for name, data in used.read_results().items()
        if not re.search("mine-|earlier-", name)
    }
    assert ours == empty.read_results()
    assert {path: (used / path).read_text() for path in history.added} == history.added
