"""The Python functions against the commands, and the estimator against scikit-learn's rules."""

import ast
import pickle
import re
import runpy
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import find_spec
from inspect import signature

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import graphkin
from graphkin import GraphkinError
from graphkin.diagnostics import collect_diagnostics
from graphkin.home import HOME, PACKAGE

EDGES = pd.DataFrame({"a": list("AABCD"), "b": list("BCCDE")})
POINTS = pd.DataFrame({"x": [0, 1, 2, 10, 11, 12], "y": [0, 1, 0, 1, 0, 1]}, index=list("abcdef"))
CLASSES = dict(zip("abcdef", "uuuvvv", strict=True))
ANALYSES = [
    "rank",
    "explain",
    "evaluate",
    "summarise",
    "coexpression",
    "cluster",
    "stability",
    "compare",
]
OUTPUTS = {"out", "folder", "report", "force", "no-figures", "options", "help"}


@pytest.mark.parametrize("name", [name for name in ANALYSES if name != "explain"])
def test_each_flag_is_a_typed_keyword(name, command, capsys):
    with pytest.raises(SystemExit):
        command(name, "--help")
    flags = set(re.findall(r"(?m)^  (?:-h, )?--([a-z-]+)", capsys.readouterr().out)) - OUTPUTS
    parameters = signature(getattr(graphkin, name)).parameters
    assert {flag.replace("-", "_") for flag in flags} == parameters.keys() - {"results"}
    assert all(item.annotation is not item.empty for item in parameters.values())


def test_a_type_checker_sees_the_keywords(tmp_path, need):
    need(find_spec("mypy"), "the dev extra")
    script = """import graphkin
graphkin.rank("net.tsv", ["A"], method="p-laplacian", p=1.5, top=0)
graphkin.rank("net.tsv", ["A"], top="all")
graphkin.cluster("x.tsv", kk=2)
"""
    check = [sys.executable, "-m", "mypy", "--follow-imports=silent", "-c", script]
    output = subprocess.run(
        [*check, "--config-file="], cwd=HOME, capture_output=True, text=True
    ).stdout
    assert re.findall(r"<string>:(\d): error", output) == ["3", "4"], output


def test_generated_files_are_current():
    for path, text in runpy.run_path(HOME / "scripts/generate.py")["generate_files"]().items():
        assert path.read_text() == text, "run scripts/generate.py"


def test_public_functions_can_go_to_other_processes():
    assert pickle.loads(pickle.dumps(graphkin.rank)) is graphkin.rank


def test_no_module_imports_itself_through_others():
    imports = {}
    for path in PACKAGE.rglob("*.py"):
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        nodes = [
            node
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, ast.ImportFrom)
        ]
        imports[name] = {
            module
            for node in nodes
            for module in (node.module, *(f"{node.module}.{a.name}" for a in node.names))
        }
    assert "graphkin.api.ranking.tuning" in imports["graphkin.api.ranking.rank"]
    TopologicalSorter(imports).prepare()


WEIGHED = EDGES.assign(weight=[0.9, 0.8, 0.2, 0.7, 0.6])
SETS = {"one": list("ABC"), "two": list("CDE")}
WITHOUT_EFFECT = {
    "threshold has no effect: the table is already read": lambda: graphkin.read_network(
        graphkin.read_network(WEIGHED), threshold=0.5
    ),
    "is already read": lambda: graphkin.rank(graphkin.read_network(WEIGHED), "A", threshold=0.5),
    "has no weights": lambda: graphkin.rank(EDGES, "A", threshold=0.5),
    "has no STRING channels": lambda: graphkin.rank(EDGES, "A", channel="experimental"),
    "names no kinds": lambda: graphkin.read_network(EDGES, interactions="genetic"),
    "names no organisms": lambda: graphkin.evaluate(EDGES, SETS, organism=9606),
    "names its own genes": lambda: graphkin.read_network(EDGES, genes=list("ABCDE")),
    "is no workbook": lambda: graphkin.read_network(EDGES, layout={"sheet": 2}),
    "the sets are not a file": lambda: graphkin.evaluate(EDGES, SETS, sets_layout={"skip": 1}),
    "neighbours has no effect without expression": lambda: graphkin.rank(EDGES, "A", neighbours=3),
    "restart is a setting of the method random-walk": lambda: graphkin.rank(
        EDGES, "A", method="p-laplacian", restart=0.5
    ),
    "label_column has no effect without labels": lambda: graphkin.cluster(POINTS, label_column="x"),
    "for labels in a file": lambda: graphkin.cluster(POINTS, labels=CLASSES, label_column="x"),
    "cut=5 has no effect": lambda: graphkin.cluster(POINTS, runs=0, cut=5),
    "no option 'treshold'. Did you mean threshold": lambda: graphkin.rank(EDGES, "A", treshold=1),
}


@pytest.mark.parametrize("message", WITHOUT_EFFECT)
def test_an_option_without_effect_is_an_error(message):
    with pytest.raises(GraphkinError, match=message):
        WITHOUT_EFFECT[message]()


def test_flags_without_effect_are_errors(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for line, message in {
        "rank --network n --genes-file g --sets-layout skip=1": "--sets-layout has no effect",
        "cluster --expression x --label-column c --out o": "--label-column has no effect",
        "rank --network n --genes A --network-layout skip=1 skip=2": "each key once",
    }.items():
        code, _, error = command(*line.split())
        assert code == 1 and message in error
    with pytest.raises(SystemExit):
        command("rank", "--network", "n", "--genes-file", "a", "--genes-file", "b")
    assert "--genes-file is given twice" in capsys.readouterr().err


def test_in_a_stack_an_option_must_apply_to_some_network():
    with collect_diagnostics() as diagnostics:
        graphkin.rank([EDGES, WEIGHED], "A", threshold=0.5)
    values = {entry.code: entry.values for entry in diagnostics}
    expected = {"option": "threshold", "reason": "the table has no weights"}
    assert values["option_partly_unused"] == expected
    assert any("below the threshold" in entry.message for entry in diagnostics)


def test_every_public_name_loads():
    assert all(getattr(graphkin, name) for name in dir(graphkin))


def test_options_for_files_are_keywords(tmp_path):
    POINTS.to_csv(tmp_path / "points.csv", index_label="sample")
    (tmp_path / "labels.csv").write_text("sample,sex,kind\na,m,u\nf,m,v\n")
    for expression, reading in [
        (tmp_path / "points.csv", {"orientation": "samples-in-rows"}),
        (POINTS, {}),
    ]:
        result = graphkin.cluster(
            expression, labels=tmp_path / "labels.csv", label_column="kind", k=2, runs=0, **reading
        )
        assert list(result.table["class"]) == list("uuuvvv")
    sets = {"one": list("ABC"), "two": list("CDE")}
    assert set(graphkin.evaluate(EDGES, sets, pick="two").ranks["set"]) == {"two"}
    assert graphkin.rank(EDGES, sets=sets, pick="two").equals(graphkin.rank(EDGES, list("CDE")))


def test_integer_genes_of_any_kind():
    edges = pd.DataFrame({"a": [1, 2], "b": [2, 3]})
    for genes in 1, np.int64(1), np.array([1]), pd.Series([1]), {1: 2.0}:
        assert list(graphkin.rank(edges, genes).gene) == ["2", "3"]


def test_samples_may_have_names_of_several_levels():
    frame = POINTS.set_axis(pd.MultiIndex.from_product([["left", "right"], range(3)]))
    result = graphkin.cluster(frame, k=2, runs=3)
    assert result.clusters["left"].nunique() == 1
    assert result.consensus.shape[1] == result.heat_map.shape[1] == 6


def test_an_empty_label_is_unknown_and_minus_one_by_name_is_said_to_be_a_class():
    assert graphkin.cluster(POINTS, labels={"a": "u", "b": ""}, runs=0).table.label.count() == 1
    with collect_diagnostics() as diagnostics:
        graphkin.cluster(POINTS, labels={"a": -1, "f": 1}, runs=0)
    assert any("−1 is a class" in entry.message for entry in diagnostics)


@parametrize_with_checks([graphkin.GuidedClustering(n_clusters=3)])
def test_the_estimator_follows_scikit_learn(estimator, check):
    check(estimator)


def test_the_estimator_never_sets_partial_labels_aside():
    with pytest.raises(GraphkinError, match="at least 3 clusters"):
        graphkin.GuidedClustering(2).fit(POINTS, [0, 1, 2, -1, -1, -1])
