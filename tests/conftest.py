import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# The workers share the cores, so idle threads would spin on each other's time.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(50_000)  # as in the command

ROOT = Path(__file__).resolve().parents[1]


def pytest_collection_modifyitems(items):
    """The long tests go first, so that the workers end together."""
    items.sort(key=lambda item: not {"workflow", "test_docs.py"} & set(item.path.parts))


@pytest.fixture(scope="session", autouse=True)
def isolate_cache(tmp_path_factory):
    """Keep the tests' downloads, networks and fingerprints out of the user's cache."""
    os.environ["GRAPHKIN_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    directory = ROOT.parent / "shared"
    if not directory.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the data in ../shared")
    return directory


@pytest.fixture
def command(capsys):
    """Run `graphkin ARGUMENTS` in this process; gives the exit code, stdout and stderr."""
    from graphkin.cli import main

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def need():
    """Skip without an optional tool, except in CI."""

    def check(present, what):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")

    return check


@pytest.fixture(scope="session")
def cases():
    """Small files of invented values, as people save them."""
    return ROOT / "tests" / "cases"
