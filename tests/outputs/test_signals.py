"""A terminated process leaves no partial output."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from graphkin.io.results.staging import PARTIAL, create_staging_directory

# Runs `graphkin ARGUMENTS`, and sends itself a signal on the first call of a function.
SCRIPT = """
import os, pkgutil, sys
from graphkin.cli import program

module_name, function_name, number = sys.argv[1:4]
del sys.argv[1:4]
function = getattr(owner := pkgutil.resolve_name(module_name), function_name)

def signal_and_call(*arguments, **keywords):
    os.kill(os.getpid(), int(number))
    return function(*arguments, **keywords)

setattr(owner, function_name, signal_and_call)
sys.exit(program())
"""
CLUSTER = "cluster", "--expression=x.tsv", "--k=3", "--runs=0", "--no-figures"
EDGES = "coexpression", "--expression=x.tsv"


def run_until_signal(function_name, number, *arguments):
    names = f"graphkin.{function_name}".split(":")
    command = [sys.executable, "-c", SCRIPT, *names, str(number), *arguments]
    assert subprocess.run(command, capture_output=True).returncode == -number


@pytest.mark.parametrize(
    ("function_name", "number", "arguments"),
    [
        ("api.outputs:write_text", signal.SIGTERM, [*CLUSTER, "--out=clusters"]),
        ("api.outputs:write_text", signal.SIGHUP, [*CLUSTER, "--out=new"]),
        ("api.clustering.cluster:cluster", signal.SIGKILL, [*CLUSTER, "--out=new"]),
        ("io.results.output_file:store_fingerprint", signal.SIGTERM, [*EDGES, "--out=edges.tsv"]),
    ],
)
def test_termination_changes_nothing(workspace, read_tree, function_name, number, arguments):
    before = read_tree(workspace)
    run_until_signal(function_name, number, *arguments)
    assert read_tree(workspace) == before


def test_termination_waits_for_a_result_that_is_being_published(workspace, command, read_tree):
    function_name = "io.results.output_directory:back_up_if_needed"
    run_until_signal(function_name, signal.SIGTERM, *CLUSTER, "--out=clusters")
    assert command(*CLUSTER, "--out=expected")[0] == 0
    assert read_tree(Path("clusters")) == read_tree(Path("expected"))
    assert not list(workspace.rglob(f"{PARTIAL}*"))


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.SIG_IGN, print])
def test_a_host_programs_handler_stays(tmp_path, handler):
    previous = signal.signal(signal.SIGTERM, handler)
    try:
        with create_staging_directory(tmp_path):
            assert (signal.getsignal(signal.SIGTERM) is handler) == (handler is not signal.SIG_DFL)
        assert signal.getsignal(signal.SIGTERM) is handler
    finally:
        signal.signal(signal.SIGTERM, previous)
