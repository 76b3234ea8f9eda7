import ast
import inspect
import json
import logging
from string import Formatter

import numpy as np
import pandas as pd
import pytest

import graphkin
from graphkin.compute.parallel import map_in_order
from graphkin.diagnostics import Severity, collect_diagnostics, emit, logger
from graphkin.diagnostics.catalogue import list_message_tables, load_messages, to_json_value
from graphkin.home import PACKAGE
from graphkin.io.results.record import Record


def list_emit_calls():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "emit":
                yield path, node


def list_parameters(wording):
    if callable(wording):
        return set(inspect.signature(wording).parameters)
    return {name for _, name, _, _ in Formatter().parse(wording) if name}


def test_every_call_names_a_code_and_gives_the_values_of_its_message():
    for path, call in list_emit_calls():
        location = f"{path}:{call.lineno}"
        assert isinstance(call.args[0], ast.Constant), location
        _, wording = load_messages()[call.args[0].value]
        keywords, parameters = {keyword.arg for keyword in call.keywords}, list_parameters(wording)
        if None not in keywords:  # else it passes a mapping, which the tests of its code cover
            assert keywords == parameters if callable(wording) else keywords >= parameters, location


def test_every_code_is_worded_once_and_emitted():
    codes = [code for table in list_message_tables() for code in table]
    assert sorted(codes) == sorted({call.args[0].value for _, call in list_emit_calls()})


def test_a_quiet_logger_loses_no_diagnostic(tmp_path):
    expression = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 20))).add_prefix(
        "S", axis=0
    )
    options = {"labels": {"S0": "A", "S1": "B"}, "method": "ward", "k": 2, "runs": 0}
    graphkin.cluster(expression, **options).write(tmp_path / "default")
    logger.setLevel(logging.ERROR)
    try:
        result = graphkin.cluster(expression, **options)
        result.write(tmp_path / "quiet")
        result.report(tmp_path / "quiet.html")
    finally:
        logger.setLevel(logging.INFO)
    (ignored,) = (entry for entry in result.diagnostics if entry.code == "constraints_ignored")
    assert ignored.severity.is_warning and ignored.values["method"] == "ward"
    stored = (tmp_path / "quiet/run.json").read_text()
    assert stored == (tmp_path / "default/run.json").read_text()
    assert ignored.message in json.loads(stored)["warnings"]
    assert ignored in Record.read(tmp_path / "quiet").diagnostics
    assert ignored.message in (tmp_path / "quiet.html").read_text()


@pytest.mark.parametrize("threads", [1, 3])
def test_worker_threads_reach_the_callers_collector(threads):
    with collect_diagnostics(propagate=False) as diagnostics:
        list(map_in_order(lambda name: emit("outputs_written", paths=[name]), "abc", threads))
    assert sorted(entry.values["paths"][0] for entry in diagnostics) == list("abc")


def test_a_block_that_does_not_propagate_is_neither_logged_nor_collected_outside(caplog):
    with collect_diagnostics() as outer:
        with collect_diagnostics(propagate=False) as inner:
            emit("outputs_written", paths=["hidden"])
        emit("outputs_written", paths=["logged"])
    assert [len(outer), len(inner)] == [1, 1] and caplog.messages == ["See logged."]


def test_stored_values_hold_no_directory_nan_or_long_list(tmp_path):
    values = {"path": tmp_path / "a.tsv", "p": np.nan, "rows": np.arange(900), "n": np.int64(3)}
    assert to_json_value(values) == {"path": "a.tsv", "p": None, "rows": list(range(50)), "n": 3}


def test_a_record_without_codes_keeps_its_severities(tmp_path):
    technical = "The clusters may be technical: they follow depth."
    stored = {"format": 2, "command": "cluster", "settings": {}, "inputs": []}
    stored |= {"notes": ["Read.", "Logged.", "Odd.", technical], "steps": ["Logged."]}
    stored |= {"caveats": [technical], "omissions": [], "warnings": ["Odd.", technical]}
    (tmp_path / "run.json").write_text(json.dumps(stored))
    assert [(entry.code, entry.severity) for entry in Record.read(tmp_path).diagnostics] == [
        ("", Severity.INFO),
        ("", Severity.METHOD),
        ("", Severity.WARNING),
        ("technical_clusters", Severity.CAVEAT),
    ]
