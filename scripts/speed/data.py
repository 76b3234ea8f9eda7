"""The inputs that are timed: public data, and large simulated files."""

import os
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from measure import GRAPHKIN, time_process

import graphkin
from graphkin.api.gene_inputs import read_sets
from graphkin.home import HOME
from graphkin.io.sources import fetch_source

MIRROR = HOME.parent / "shared" / "data"


class Data:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.write_string_file, self.write_points_file = (
            cache(self._write_string_file),
            cache(self._write_points_file),
        )

    @cached_property
    def pandas(self) -> str:
        return self._create_environment("pandas", "pyarrow")

    @cached_property
    def peers(self) -> str:
        return self._create_environment("scanpy", "pynndescent<0.6", "igraph", "gseapy")

    def fetch_public_file(self, name: str) -> Path:
        fetch_source(name, self.directory / name, [MIRROR])
        return self.directory / name

    def create_project(self, name: str, *start: object) -> Path:
        """A new analysis folder; `start` holds the options of `graphkin init`."""
        time_process(*GRAPHKIN, "init", self.directory / name, *start, repeats=1)
        config = self.directory / name / "config.yaml"
        config.write_text(config.read_text().replace("../shared/data", str(MIRROR)))
        return config.parent

    @cached_property
    def benchmarks(self) -> dict[str, tuple[graphkin.Network, dict[str, list[str]]]]:
        """Three networks, each with its complexes of 3 to 50 members."""
        study = self.create_project("pronet", "--from", "study")
        time_process(*GRAPHKIN, "run", "--until", "rebuild_pronet", cwd=study, repeats=1)
        pronet = study / "results/study/pronet/pronet.tsv"
        string = self.fetch_public_file("4932.protein.physical.links.detailed.v12.0.txt.gz")
        networks = {
            "ProNet rebuild": graphkin.read_network(pronet),
            "Krogan extended": graphkin.read_network(
                self.fetch_public_file("krogan2006_extended.txt")
            ),
            "yeast STRING": graphkin.read_network(string, channel="experimental", threshold=0.4),
        }
        return {name: self._with_complexes(network) for name, network in networks.items()}

    @cached_property
    def dense_benchmark(self) -> dict[str, tuple[graphkin.Network, dict[str, list[str]]]]:
        network, sets = self._with_complexes(
            graphkin.read_network(self.fetch_public_file("pe_combined.txt.gz"), threshold=1)
        )
        return {"PE scores from 1 up": (network, dict(list(sets.items())[::4]))}

    def _with_complexes(
        self, network: graphkin.Network
    ) -> tuple[graphkin.Network, dict[str, list[str]]]:
        complexes = read_sets(self.fetch_public_file("CYC2008_complex.tab.txt"))
        inside = {key: [g for g in genes if g in network.genes] for key, genes in complexes.items()}
        return network, {key: genes for key, genes in inside.items() if 3 <= len(genes) <= 50}

    def _create_environment(self, *packages: str) -> str:
        """An environment apart, since the peers' versions rule each other out."""
        environment = Path(os.environ.get("PEERS") or self.directory, packages[0])
        if not environment.exists():
            time_process("uv", "venv", environment, repeats=1)
            time_process("uv", "pip", "install", "-p", environment, *packages, repeats=1)
        return str(environment / "bin/python")

    def _write_string_file(self, proteins: int, rows: int) -> Path:
        """STRING's layout: both directions of each edge, heavy-tailed degrees, modules of 20."""
        random = np.random.default_rng(0)
        degree_weights = random.lognormal(sigma=0.9, size=proteins)
        a, b = random.choice(
            proteins, (2, int(rows * 0.6)), p=degree_weights / degree_weights.sum()
        )
        inside = random.random(len(a)) < 0.05
        b = np.where(inside, a // 20 * 20 + b % 20, b)
        pairs = pd.unique((np.minimum(a, b) * proteins + np.maximum(a, b))[a != b])[: rows // 2]
        a, b = np.divmod(pairs, proteins)
        score = np.where(a // 20 == b // 20, 500, 150) + random.exponential(110, len(a))
        names = np.array([f"9606.ENSP{number:011}" for number in range(proteins)], object)
        table = pd.DataFrame({"protein1": np.append(a, b), "protein2": np.append(b, a)})
        table["combined_score"] = np.tile(score.clip(max=999).astype(int), 2)
        table = table.sort_values("protein1")
        table = table.assign(protein1=names[table.protein1], protein2=names[table.protein2])
        path = self.directory / f"links{rows}.txt"
        table.to_csv(path, sep=" ", index=False)
        return path

    def _write_points_file(self, items: int, features: int) -> Path:
        path = self.directory / f"points{items}x{features}.tsv"
        table = simulate_points(items, features)[0].T
        table.to_csv(path, sep="\t", index_label="gene", float_format="%.4f")
        return path


def simulate_points(items: int, features: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Four Gaussian classes, with samples in rows."""
    random = np.random.default_rng(0)
    classes = random.integers(4, size=items)
    centres = random.normal(size=(4, features)) * 2.5 / features**0.25
    frame = pd.DataFrame(random.normal(centres[classes]))
    return frame.add_prefix("S", axis=0).add_prefix("G"), classes
