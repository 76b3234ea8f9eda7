import shlex

import pytest
import yaml

from graphkin import GraphkinError
from graphkin.cli import parse_arguments
from graphkin.cli.common import parse_options
from graphkin.home import HOME
from graphkin.workflow.config import validate_config
from graphkin.workflow.config_file import read_config
from graphkin.workflow.tasks import build_tasks

CONFIGS = [HOME / "config.yaml", *sorted((HOME / "workflow/configs").glob("*.yaml"))]
EVERY_KEY = """
networks:
  - {name: a, file: a.tsv, names: n.tsv, threshold: 0.5, channel: experimental, organism: 4932,
     interactions: all, network_layout: {columns: [x, y], header: yes}}
gene_sets: [{name: s, file: s.txt, set_names: scheme, pick: one, sets_layout: {skip: 1}}]
datasets:
  - {name: d, file: d.tsv, classes: c.tsv, orientation: samples-in-rows, label_column: x,
     expression_layout: {sheet: 2}, labels_layout: {header: no}}
ranking:
  queries:
    - {name: q, networks: a, dataset: d, gene_sets: s, method: p-laplacian, p: 1.5, mu: 2,
       top: 0}
    - {name: r, networks: a, genes_file: g.txt}
  benchmarks: [{name: b, networks: a, gene_sets: s, folds: 3, shards: 2}]
clustering:
  runs: 5
  analyses:
    - {name: c, dataset: d, labels: l.tsv, constraints: p.tsv, k: 3, method: semigraster,
       items: genes, distance: correlation, log: no, features: 0, cut: 5, shards: 2}
  stability: [{dataset: d, rows: [{cut: 5}]}]
  comparisons: [d]
"""


def read_study_config():
    return yaml.safe_load(CONFIGS[0].read_text())


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_shipped_configs_read_alike_as_text_and_as_yaml(path):
    assert validate_config(read_config(path)) == validate_config(yaml.safe_load(path.read_text()))


def test_keys_become_the_options_of_their_analyses():
    entries = build_tasks(validate_config(yaml.safe_load(EVERY_KEY)))
    assert entries["queries"]["q"].get_settings() == {
        "threshold": 0.5,
        "channel": ("experimental",),
        "organism": "4932",
        "interactions": "all",
        "network_layout": {"columns": ["x", "y"], "header": True},
        "pick": ("one",),
        "sets_layout": {"skip": 1},
        "orientation": "samples-in-rows",
        "expression_layout": {"sheet": 2},
        "method": "p-laplacian",
        "p": 1.5,
        "mu": 2,
        "top": 0,
    }
    analysis = entries["analyses"]["c"].options
    assert (analysis.runs, analysis.log, analysis.label_column) == (5, "no", "x")
    assert (analysis.labels, entries["stability"]["d"].options.labels) == ("l.tsv", "c.tsv")


def test_flags_give_the_options_that_the_config_does(tmp_path):
    entries = build_tasks(validate_config(yaml.safe_load(EVERY_KEY)))
    for kind, command in ("queries", "rank"), ("analyses", "cluster"), ("stability", "stability"):
        for task in entries[kind].values():
            flags, _, nested = task.format_flags().partition(" --options <(echo ")
            (path := tmp_path / "options.json").write_text(shlex.split(nested[:-1] or "{}")[0])
            declared = type(task.options)
            names = [name for name, option in declared.get_declarations().items() if option.file]
            files = [
                f"--{n.replace('_', '-')}={file}" for n in names for file in task.list_files(n)
            ]
            words = [command, *shlex.split(flags), *files, f"--options={path}", "--out=x"]
            parsed = parse_options(declared, parse_arguments(words)).explicit
            assert {name: parsed[name] for name in task.get_settings()} == task.get_settings()


def test_defaults_are_the_commands():
    entries = build_tasks(validate_config(yaml.safe_load(EVERY_KEY)))
    assert entries["benchmarks"]["b"].options.methods[1].restart == 0.5
    assert (entries["stability"]["d"].options.draws, entries["comparisons"]["d"].options.draws) == (
        10,
        20,
    )


def test_an_entrys_key_beats_its_sections(caplog):
    config = read_study_config()
    config["ranking"]["benchmarks"][0]["p"] = 3
    config["clustering"]["labelled"] = 10
    entries = build_tasks(validate_config(config))["benchmarks"]
    assert [len(entries[name].options.methods) for name in ("paper", "mips")] == [3, 13]
    assert caplog.messages == [
        "graphkin: warning: no entry of the config uses clustering.labelled."
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: c["ranking"].update(mue=1), "ranking: unknown key mue; did you mean mu"),
        (lambda c: c["ranking"].update(mu=0), r"ranking.mu\[1\] = 0: mu must be a number above 0"),
        (lambda c: c["networks"].append({"name": "ProNet", "file": "x"}), "pronet is listed twice"),
        (lambda c: c["ranking"]["benchmarks"][0].update(samples=9), "paper: samples is a setting"),
        (
            lambda c: c.update(
                datasets=[*c["datasets"], {"name": "x", "file": "x", "label_column": "y"}]
            ),
            "no effect",
        ),
        (lambda c: c["clustering"].update(runs=1), "runs must be a whole number from 2"),
        (
            lambda c: c["clustering"]["stability"][1]["rows"][0].update(cut=100),
            r"rows\[1\]: A row is",
        ),
        (
            lambda c: c["ranking"]["benchmarks"][0].update(methods=["best"]),
            "or target-enrichment, not",
        ),
        (lambda c: c["ranking"]["benchmarks"][0].update(name="../x"), "becomes a directory"),
        (lambda c: c["networks"].clear(), "names pronet, but `networks` lists nothing"),
        (lambda c: c["datasets"][0].pop("classes"), "needs `classes`"),
        (lambda c: c.clear(), "nothing to do"),
    ],
)
def test_faults_are_named(change, message):
    config = read_study_config()
    change(config)
    with pytest.raises(GraphkinError, match=message):
        build_tasks(validate_config(config))


@pytest.mark.parametrize(
    ("file", "message"),
    [("built:square", "builds only"), ("catalogue:x", "not a known source"), ("x", "no such file")],
)
def test_a_missing_file_stops_before_any_job(small, file, message):
    small.edit_config(lambda config: config["datasets"][0].update(file=file))
    output = small.run(check=False).stdout
    assert message in output and "Traceback" not in output and not (small / "results").exists()


def test_a_repeated_key_is_named_with_both_lines(empty, cases):
    failed = empty.run("--configfile", cases / "repeated-config-key/dup.yaml", check=False)
    assert failed.returncode and "the key ranking twice, on lines 8 and 14" in failed.stdout


def test_a_gene_that_looks_like_a_number_stays_as_typed(empty, cases):
    project = type(empty)(cases / "config-number-like-gene").copy(empty / "case")
    project.run("results/queries/query/members.tsv")
    assert "\t0123\t" in (project / "results/queries/query/members.tsv").read_text()


def test_words_stay_as_typed(tmp_path):
    (tmp_path / "c.yaml").write_text(
        "a: &x {b: [NO, 1.10, 1e5, 2024-01-02, 12:30], 01: ~}\nc: {<<: *x}"
    )
    inner = {"b": ["NO", "1.10", "1e5", "2024-01-02", "12:30"], "01": None}
    assert read_config(tmp_path / "c.yaml") == {"a": inner, "c": inner}


def test_large_inputs_split_into_shards(small):
    for name, megabytes in ("net.tsv", 70), ("tumours.tsv", 50):
        with (small / name).open("ab") as file:
            file.truncate(megabytes * 10**6)
    small.edit_config(lambda config: config["clustering"].update(runs=100))
    sharded = {job for job in small.list_pending_jobs() if "-of-" in job}
    assert sharded == {
        *(f"evaluate/bench/p-laplacian_p=1.5_mu=1/{shard}-of-4" for shard in range(1, 5)),
        *(f"resample/groups/{shard}-of-3" for shard in range(1, 4)),
    }


def test_strings_terms_are_downloads_with_their_names():
    query = {"name": "q", "networks": ["n"], "genes": ["A"], "annotations": "string:9606"}
    config = {"networks": [{"name": "n", "file": "n.tsv"}], "ranking": {"queries": [query]}}
    task = build_tasks(validate_config(config))["queries"]["q"]
    assert task.list_files("annotations") == [
        "catalogue:9606.protein.enrichment.terms.v12.0.txt.gz"
    ]
    assert [name.split(".")[2] for name in task.list_files("names")] == ["info", "aliases"]
