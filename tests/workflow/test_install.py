"""Installing on a machine without a C compiler. The `image` fixture covers the Dockerfile."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def clone(tmp_path, copy_build_context):
    """The files that an installation reads."""
    directory = tmp_path / "clone"
    copy_build_context(directory, ".python-version", "environment.yml", "scripts/in_env.py")
    return directory


@pytest.fixture
def bare_environment(path_without_compiler):
    variables = {name: os.environ[name] for name in os.environ.keys() - {"CC", "PYTHONPATH"}}
    return variables | {"PATH": path_without_compiler, "PIP_NO_CACHE_DIR": "1"}


@pytest.mark.parametrize(("has_python", "expected"), [(True, "C compiler"), (False, "on the PATH")])
def test_in_env_names_what_is_missing_before_it_starts(
    clone, bare_environment, has_python, expected
):
    (earlier := clone / ".venv/earlier").parent.mkdir()
    earlier.touch()
    if has_python:
        bare_environment["PATH"] += f":{Path(sys.executable).parent}"
    command = [sys.executable, clone / "scripts/in_env.py", "true"]
    process = subprocess.run(command, env=bare_environment, capture_output=True, text=True)
    assert process.returncode == 1 and expected in process.stderr
    assert "Installing" not in process.stderr and list(earlier.parent.iterdir()) == [earlier]


def test_the_conda_environment_installs_and_runs(clone, bare_environment, small, tmp_path):
    if not (os.environ.get("CI") and (micromamba := shutil.which("micromamba"))):
        pytest.skip("needs micromamba, and installs a second environment, so only CI runs it")
    prefix = tmp_path / "environment"
    create = [micromamba, "create", "--yes", "--prefix", prefix, "--file", "environment.yml"]
    subprocess.run(create, cwd=clone, env=bare_environment, check=True)
    run = [prefix / "bin/graphkin", "run", "results/queries"]
    subprocess.run(run, cwd=small.directory, env=bare_environment, check=True)
    assert "\tG3\t" in (small / "results/queries/hits/candidates.tsv").read_text()
    shutil.rmtree(prefix)
