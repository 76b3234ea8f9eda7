import os
import shutil

import numpy as np
import pandas as pd
import pytest

from graphkin.cli import main


@pytest.fixture(scope="session")
def template_directory(tmp_path_factory):
    """Small inputs for every command, and the results that some commands read."""
    directory, generator = tmp_path_factory.mktemp("template"), np.random.default_rng(0)
    pairs = [(a, b) for a in range(36) for b in range(a) if a // 6 == b // 6 or a - b == 7]
    (directory / "net.tsv").write_text("".join(f"G{a}\tG{b}\n" for a, b in pairs))
    sets = ([f"set{s}", "", *(f"G{6 * s + i}" for i in range(6))] for s in range(6))
    (directory / "sets.gmt").write_text("".join("\t".join(row) + "\n" for row in sets))
    values = generator.normal(size=(36, 16)) + np.outer(generator.normal(size=36), [0, 3] * 8)
    for name, table in {"x.tsv": values, "y.tsv": values[:, :15] + 0.1}.items():
        frame = pd.DataFrame(table).add_prefix("G", axis=0).add_prefix("S")
        frame.to_csv(directory / name, sep="\t", index_label="gene")
    sheet = pd.DataFrame({"sample": [f"S{index}" for index in range(16)], "label": [*"ab"] * 8})
    sheet.to_csv(directory / "classes.tsv", sep="\t", index=False)
    sheet.assign(months=np.arange(16) + 0.5, status=1).to_csv(directory / "sheet.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        for line in (
            "cluster --expression x.tsv --k 2 --runs 0 --no-figures --out clusters",
            "evaluate --network net.tsv --sets sets.gmt --method edge-sum --out evaluation",
            "step dataset --name triangle --out other",
        ):
            assert main(line.split()) == 0
    return directory


@pytest.fixture
def workspace(template_directory, tmp_path, monkeypatch):
    """A copy of the template as the working directory, with an empty cache outside it."""
    monkeypatch.chdir(directory := shutil.copytree(template_directory, tmp_path / "workspace"))
    monkeypatch.setenv("GRAPHKIN_CACHE", str(tmp_path / "cache"))
    return directory


@pytest.fixture
def read_tree():
    """Return a function that maps each path below a directory to its bytes, link target or None."""

    def read_entry(path):
        if path.is_symlink():
            return str(path.readlink())
        return path.read_bytes() if path.is_file() else None

    return lambda directory: {
        os.path.relpath(path, directory): read_entry(path) for path in directory.rglob("*")
    }
