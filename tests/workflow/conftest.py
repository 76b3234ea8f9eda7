import gzip
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from filelock import FileLock

from graphkin.home import HOME

SMALL = """
networks: [{name: net, file: net.tsv}]
gene_sets: [{name: sets, file: sets.gmt}]
datasets: [{name: tumours, file: tumours.tsv}]
ranking:
  p: [1.5, 2]
  queries: [{name: hits, networks: [net], genes: [G0, G1, G2]}]
  benchmarks: [{name: bench, networks: [net], gene_sets: sets, methods: [p-laplacian]}]
clustering:
  runs: 10
  analyses: [{name: groups, dataset: tumours, labels: known.tsv, k: 2}]
"""
STRING = {
    "links.detailed": "protein1 protein2 combined_score\n4932.YBR126C 4932.YML100W 900\n",
    "info": "#string_protein_id\tpreferred_name\n4932.YBR126C\tTPS1\n4932.YML100W\tTSL1\n",
    "aliases": "#string_protein_id\talias\tsource\n4932.YBR126C\tGGS1\tx\n",
}


class Project:
    """An analysis folder, driven as a user would drive it."""

    program = ("-m", "graphkin", "run", "--full-log")

    def __init__(self, directory):
        self.directory = directory

    def __truediv__(self, path):
        return self.directory / path

    def build_command(self, *options):
        return [sys.executable, *self.program, *map(str, options)]

    def run(self, *options, before=(), env=None, check=True):
        done = subprocess.run(
            [*before, *self.build_command(*options)],
            cwd=self.directory,
            env=os.environ | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert not check or done.returncode == 0, done.stdout[-6000:]
        return done

    def edit_config(self, change):
        config = yaml.safe_load((self / "config.yaml").read_text())
        change(config)
        (self / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))

    def list_pending_jobs(self):
        """The rules of the jobs that a run would start, with their entries and variants."""
        logs = re.findall(r"(?m)^ +log: results/logs/(.*)\.log$", self.run("--dry-run").stdout)
        return {log.removesuffix("/1-of-1") for log in logs}

    def use_snakemake(self):
        """Return the same directory, run by plain `snakemake` on the Snakefile that init writes."""
        subprocess.run([sys.executable, "-m", "graphkin", "init", self / "init"], check=True)
        for name in "Snakefile", "profiles":
            (self / "init" / name).rename(self / name)
        shutil.rmtree(self / "init")
        project = Project(self.directory)
        project.program = ("-m", "snakemake")
        return project

    def read_all_files(self):
        """Every file's bytes and time, but for Snakemake's own."""
        files = (
            p for p in self.directory.rglob("*") if p.is_file() and ".snakemake" not in p.parts
        )
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    def read_results(self, directory="results"):
        """The bytes of every result."""
        root = self / directory
        return {
            str(path.relative_to(root)): path.read_bytes()
            for path in root.rglob("*")
            if path.is_file() and path.relative_to(root).parts[0] not in ("work", "logs")
        }

    def read_tables(self, directory="results"):
        """The same without the records, whose digests cover the code and the shards."""
        return {
            name: data
            for name, data in self.read_results(directory).items()
            if "run.json" not in name
        }

    def copy(self, directory):
        return Project(Path(shutil.copytree(self.directory, directory)))


def write_small(directory):
    rng = np.random.default_rng(0)
    inside = [(a, b) for a in range(60) for b in range(a) if a // 6 == b // 6 and (a + b) % 4]
    edges = [*inside, *rng.integers(60, size=(40, 2))]
    (directory / "net.tsv").write_text("".join(f"G{a}\tG{b}\t0.{5 + a % 4}\n" for a, b in edges))
    lines = ("\t".join([f"set{s}", "", *(f"G{6 * s + i}" for i in range(6))]) for s in range(10))
    (directory / "sets.gmt").write_text("\n".join(lines) + "\n")
    values = rng.normal(size=(30, 20)) + np.outer(np.arange(30) < 10, np.arange(20) < 8) * 3
    table = pd.DataFrame(values).add_prefix("G", axis=0).add_prefix("S")
    table.to_csv(directory / "tumours.tsv", sep="\t", index_label="gene")
    (directory / "known.tsv").write_text("sample\tlabel\nS0\tA\nS1\tA\nS19\tB\n")
    classes = "".join(f"S{sample}\t{'AB'[sample >= 8]}\n" for sample in range(20))
    (directory / "classes.tsv").write_text(f"sample\tlabel\n{classes}")
    (directory / "config.yaml").write_text(SMALL)


def build_once(factory, name, prepare):
    """A finished project, shared between the processes of a parallel test run."""
    base = factory.getbasetemp()
    directory = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with FileLock(f"{directory}.lock"):
        if not (directory / "results" / "report.html").exists():
            directory.mkdir(exist_ok=True)
            prepare(directory)
            Project(directory).run("--cores", 2)
    return Project(directory)


def init_example(directory):
    subprocess.run([sys.executable, "-m", "graphkin", "init", directory], check=True)


@pytest.fixture(scope="session")
def shared_project(tmp_path_factory):
    """Likewise, from the small project's files and what `prepare` makes of them."""
    return lambda name, prepare: build_once(
        tmp_path_factory, name, lambda directory: (write_small(directory), prepare(directory))
    )


@pytest.fixture(scope="session")
def write_mirror():
    """Return a function that writes a tiny STRING release for yeast to a directory."""

    def write_files(directory):
        directory.mkdir(exist_ok=True)
        for kind, text in STRING.items():
            (directory / f"4932.protein.{kind}.v12.0.txt.gz").write_bytes(
                gzip.compress(text.encode())
            )

    return write_files


@pytest.fixture(scope="session")
def small_done(tmp_path_factory):
    return build_once(tmp_path_factory, "small", write_small)


@pytest.fixture(scope="session")
def example_done(tmp_path_factory):
    return build_once(tmp_path_factory, "example", init_example)


@pytest.fixture(scope="session")
def path_without_compiler(tmp_path_factory):
    """A PATH with the system's programs, less the compilers, linkers, Pythons and git."""
    directory = tmp_path_factory.mktemp("programs")
    excluded = re.compile(r"(^|-)(g?cc|[cg]\+\+|c[89]9|cpp|clang|ld|as|git|python|pip)([-.\d]|$)")
    for program in Path("/usr/bin").iterdir():
        if not excluded.search(program.name):
            (directory / program.name).symlink_to(program)
    return str(directory)


@pytest.fixture(scope="session")
def copy_build_context():
    """Return a function that copies the image's sources, and further files, to a directory."""

    def copy_files(directory, *extra_names):
        for name in *re.findall(r"(?m)^!(.*)", (HOME / ".dockerignore").read_text()), *extra_names:
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            subprocess.run(["cp", "-r", HOME / name, directory / name], check=True)

    return copy_files


def run_dockerfile(root, path_without_compiler):
    """Run each stage's COPY and RUN steps on `root`/context, in an environment of its own."""
    version = (HOME / ".python-version").read_text().strip()
    for line in (HOME / "Dockerfile").read_text().replace("\\\n", "").splitlines():
        match shlex.split(line, comments=True):
            case ["FROM", base, *alias]:
                stage = root / (alias[-1] if alias else "final")
                subprocess.run([sys.executable, "-m", "venv", stage / "env"], check=True)
                paths = {"": os.environ["PATH"], "-slim": path_without_compiler}
                path = f"{stage}/env/bin:{paths[base.removeprefix(f'python:{version}')]}"
            case ["COPY", *source_stage, source, target]:
                source_root = source_stage[0].removeprefix("--from=") if source_stage else "context"
                (target := stage / target.lstrip("/")).parent.mkdir(parents=True, exist_ok=True)
                subprocess.run(["cp", "-rT", f"{root}/{source_root}/{source}", target], check=True)
            case ["RUN", *words]:
                words = [re.sub("^/opt/", "./opt/", word) for word in words]
                env = {name: os.environ[name] for name in os.environ.keys() - {"CC", "PYTHONPATH"}}
                subprocess.run(words, cwd=stage, env=env | {"PATH": path}, check=True)
            case unknown:
                assert not unknown
    shutil.rmtree(root / "context")
    shutil.rmtree(stage / "opt")


@pytest.fixture(scope="session")
def image(tmp_path_factory, copy_build_context, path_without_compiler):
    """The directory of the programs that the Dockerfile's final stage installs."""
    if not os.environ.get("CI"):
        pytest.skip("installs a second environment, so only CI runs it")
    base = tmp_path_factory.getbasetemp()
    root = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "the image"
    with FileLock(f"{root}.lock"):
        if not (root / "final/env/bin/graphkin").exists():
            copy_build_context(root / "context")
            run_dockerfile(root, path_without_compiler)
    return root / "final/env/bin"


@pytest.fixture
def finished(small_done, tmp_path):
    return small_done.copy(tmp_path / "my project")


@pytest.fixture
def empty(tmp_path):
    (tmp_path / "project").mkdir()
    return Project(tmp_path / "project")


@pytest.fixture
def small(empty):
    write_small(empty.directory)
    return empty


@pytest.fixture
def example(empty):
    init_example(empty.directory)
    return empty


@pytest.fixture
def package_copy(tmp_path, monkeypatch):
    """A copy of graphkin to edit, which the runs of this test then use."""
    copy_root = tmp_path / "copy"
    shutil.copytree(HOME / "src", copy_root / "src")
    (copy_root / "resources").mkdir()
    shutil.copy(HOME / "resources/sources.yaml", copy_root / "resources")
    for name in "Snakefile", "workflow", "profiles":
        (copy_root / name).symlink_to(HOME / name)
    monkeypatch.setenv("PYTHONPATH", str(copy_root / "src"))
    return copy_root
