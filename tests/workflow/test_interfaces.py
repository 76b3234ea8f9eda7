"""The workflow, the command and the function give the same tables."""

import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import yaml

import graphkin
from graphkin.home import HOME
from graphkin.io.results.write import read_result_table, write_table

CONFIG = """
networks:
  - {name: net, file: net.tsv}
  - {name: firm, file: net.tsv, threshold: 0.7}
  - {name: bg, file: biogrid.tab3.txt}
  - {name: sc, file: screen.tsv}
  - {name: string, file: "string:4932"}
gene_sets: [{name: sets, file: sets.gmt}]
datasets: [{name: tumours, file: tumours.tsv, classes: classes.tsv}]
mirrors: [mirror]
ranking:
  queries:
    - {name: stacked, networks: [bg, sc], genes: [TPS1, TPS2]}
    - {name: layered, networks: [firm, net], genes: [G0, G1]}
    - {name: downloaded, networks: [string, sc], genes: [TPS1]}
    - {name: tuned, networks: net, dataset: tumours, neighbours: 3, genes: G0, method: random-walk,
       tune_sets: sets.gmt, random_queries: 9}
  benchmarks:
    - {name: bench, networks: net, gene_sets: sets, methods: [kinship, random-walk], folds: 3}
    - {name: grid, networks: net, gene_sets: sets, methods: random-walk, tune: yes, shards: 2}
clustering:
  analyses:
    - {name: groups, dataset: tumours, labels: known.tsv, method: semigraster, passes: 2, max_k: 4,
       graph: yes, runs: 5}
  stability: [{dataset: tumours, methods: [semigraster, ward], runs: 4, noise_draws: 1}]
  comparisons: [{dataset: tumours, methods: [ward, seeded-k-means], labelled: 20}]
"""
SAMPLES = {"expression": "tumours.tsv", "labels": "classes.tsv"}
BENCHMARK = {"network": "net.tsv", "sets": "sets.gmt"}
CALLS = {
    "queries/stacked": (
        "rank",
        {"network": ["biogrid.tab3.txt", "screen.tsv"], "genes": ["TPS1", "TPS2"]},
    ),
    "queries/downloaded": ("rank", {"network": ["string:4932", "screen.tsv"], "genes": "TPS1"}),
    "queries/tuned": (
        "rank",
        {"network": "net.tsv", "expression": "tumours.tsv", "neighbours": 3, "genes": "G0"}
        | {"method": "random-walk", "tune_sets": "sets.gmt", "random_queries": 9},
    ),
    "benchmarks/bench": (
        "evaluate",
        BENCHMARK | {"method": ["kinship", "random-walk"], "folds": 3},
    ),
    "benchmarks/grid": ("evaluate", BENCHMARK | {"method": "random-walk", "tune": True}),
    "clusterings/groups": (
        "cluster",
        {"expression": "tumours.tsv", "labels": "known.tsv", "method": "semigraster"}
        | {"passes": 2, "max_k": 4, "graph": True, "runs": 5},
    ),
    "stability/tumours": (
        "stability",
        SAMPLES | {"method": ["semigraster", "ward"], "runs": 4, "noise_draws": 1},
    ),
    "comparisons/tumours": (
        "compare",
        SAMPLES | {"method": ["ward", "seeded-k-means"], "labelled": 20},
    ),
}


def format_flags(options):
    for name, value in options.items():
        yield f"--{name.replace('_', '-')}"
        yield from [] if value is True else value if isinstance(value, list) else [value]


@pytest.fixture(scope="module")
def done(shared_project, cases, write_mirror):
    def prepare(directory):
        shutil.copytree(cases / "stacked-in-workflow", directory, dirs_exist_ok=True)
        (directory / "config.yaml").write_text(CONFIG)
        write_mirror(directory / "mirror")

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRAPHKIN_STRING_URL", "nowhere")  # no address, so only the mirror can serve
        yield shared_project("interfaces", prepare)


@pytest.mark.parametrize("result_path", CALLS)
def test_all_three_give_the_same_tables(done, result_path, command, tmp_path, monkeypatch):
    monkeypatch.chdir(done.directory)
    monkeypatch.setenv("GRAPHKIN_CACHE", "mirror")
    name, options = CALLS[result_path]
    out = {"rank": ["--folder"], "cluster": ["--no-figures", "--out"]}.get(name, ["--out"])
    assert command(name, *format_flags(options), *out, tmp_path / "command")[0] == 0
    tables = {path.name: path.read_bytes() for path in tmp_path.glob("command/*.tsv")}
    assert tables == {
        p.name: p.read_bytes() for p in done.directory.glob(f"results/{result_path}/*.tsv")
    }

    result = getattr(graphkin, "explain" if name == "rank" else name)(**options)
    compared = {"rank": "candidates", "cluster": "graph"}.get(name, "summary")
    write_table(getattr(result, compared), tmp_path / "function.tsv")
    expected = read_result_table(tmp_path / f"command/{compared}.tsv")
    assert len(expected)
    pd.testing.assert_frame_equal(read_result_table(tmp_path / "function.tsv"), expected, atol=1e-4)


def test_a_stack_keeps_each_networks_aliases_and_options(done):
    stacked = read_result_table(done / "results/queries/stacked/candidates.tsv")
    assert set(stacked.gene) == {"TSL1", "TPS3", "YAL001C", "YAL002W"}
    layers = [graphkin.read_network(done / "net.tsv", threshold=cut) for cut in (0.7, None)]
    layered = read_result_table(done / "results/queries/layered/candidates.tsv")
    assert list(layered.score) == list(graphkin.rank(layers, ["G0", "G1"]).score)


METHOD = """
from graphkin.options.declare import declare_option
from graphkin.ranking.methods import RankingMethod
from graphkin.ranking.scorer import Scorer


class Powered(RankingMethod):
    phrase = "the sum of powers of the edges"

    power: float = declare_option(1.0, "what each weight is raised to", above=0, grid=(1, 2))

    def prepare(self, weights, seed):
        raised = weights.power(self.power)
        return Scorer(lambda queries: (queries @ raised).toarray(), weights.shape[0], local=True)
"""


def test_a_method_with_a_setting_is_one_file(empty, package_copy):
    (package_copy / "src/graphkin/ranking/methods/powered.py").write_text(METHOD)
    (empty / "net.tsv").write_text("A\tB\t0.5\nB\tC\t0.4\nA\tC\t0.2\nC\tD\t0.9\n")
    query = {"name": "q", "networks": "n", "genes": "A", "method": "powered", "power": 3}
    benchmark = {"name": "b", "networks": "n", "gene_sets": "s", "methods": "powered"}
    config = {
        "networks": {"name": "n", "file": "net.tsv"},
        "gene_sets": {"name": "s", "members": {"abc": list("ABC")}},
        "ranking": {"power": [1, 4], "queries": query, "benchmarks": benchmark},
    }
    (empty / "config.yaml").write_text(yaml.safe_dump(config))
    empty.run()

    def run_python(*words):
        return subprocess.check_output([sys.executable, *words], cwd=empty.directory, text=True)

    assert read_result_table(empty / "results/queries/q/candidates.tsv").score[0] == 0.5**3
    line = "-m graphkin rank --network net.tsv --genes A --method powered --power 3"
    assert run_python(*line.split()) == (empty / "results/queries/q/candidates.tsv").read_text()
    call = (
        "import graphkin; print(graphkin.rank('net.tsv', 'A', method='powered', power=3).score[0])"
    )
    assert float(run_python("-c", call)) == 0.5**3
    assert list(read_result_table(empty / "results/tables/ranking_accuracy.tsv").power) == [1, 4]
    page = (empty / "results/report.html").read_text()
    assert "powered (the sum of powers of the edges) with power = 3" in page


def test_a_directory_of_format_1_opens_and_runs(empty, command, tmp_path):
    stored = type(empty)(HOME / "tests/workflow/format-1")
    directories = [path.parent for path in stored.directory.glob("results/*/*/run.json")]
    assert command("report", *directories, "--out", tmp_path / "page.html")[0] == 0
    page = (tmp_path / "page.html").read_text()
    assert len(directories) == page.count('<details class="record"') == 8
    assert page.count("<figure") == (stored / "results/report.html").read_text().count("<img")

    project = stored.copy(tmp_path / "upgraded")
    (project / "results/figures").mkdir()
    for name in "query-hits-network.png", "mine.png":
        (project / "results/figures" / name).write_text("old")
    remarked = project / "results/tables/cluster_accuracy.tsv"
    remarked.write_text(edited := remarked.read_text() + "my remark\n")
    project.run()
    before, after = stored.read_results(), project.read_results()
    assert after["tables/cluster_accuracy.earlier-1.tsv"] == edited.encode()
    after = {name: after[name] for name in after if ".earlier-" not in name}
    assert "Mean agreement" in page and "Mean confidence" not in page
    for name in (name for name in before if name.endswith(".tsv")):
        # Rounding may differ between processors.
        tables = (read_result_table(item / "results" / name) for item in (stored, project))
        old, new = tables
        if re.match("queries|benchmarks|tables/rank", name):
            if "metric" in new:
                new = new[new.metric != "average_precision"].reset_index(drop=True)
            pd.testing.assert_frame_equal(old, new[old.columns], atol=1e-6, obj=name)
        elif "evidence" not in name:  # clusters have changed, but not their tables' columns
            assert set(old) <= set(new)
    assert after.pop("figures/mine.png") == b"old" and b"old" not in after.values()
    assert before.keys() <= after.keys()
