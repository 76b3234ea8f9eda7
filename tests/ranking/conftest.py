import numpy as np
import pytest

from graphkin import Network


@pytest.fixture(scope="session")
def planted():
    """1,000 genes: 40 dense complexes of 8, on random edges with hubs. Returns (network, sets)."""
    rng = np.random.default_rng(0)
    popularity = 1 / np.arange(10, 1010)
    endpoints = rng.choice(1000, (3000, 2), p=popularity / popularity.sum())
    complexes = rng.permutation(1000)[:320].reshape(40, 8)
    internal_edges = np.concatenate(
        [genes[np.transpose(np.triu_indices(8, 1))] for genes in complexes]
    )
    endpoints = np.concatenate([endpoints, internal_edges[rng.random(len(internal_edges)) < 0.8]])
    names = np.array([f"G{index:03}" for index in range(1000)], object)
    network = Network.from_edges(*names[endpoints.T], rng.uniform(0.2, 1, len(endpoints)))
    return network, {f"set{index:02}": list(names[genes]) for index, genes in enumerate(complexes)}


@pytest.fixture
def tiny():
    """Builds a network from text such as "AB BC:0.5"."""

    def build_network(text, name="network"):
        edges = [(token[0], token[1], float(token[3:] or 1)) for token in text.split()]
        return Network.from_edges(*zip(*edges, strict=True), name=name)

    return build_network


@pytest.fixture(scope="session")
def planted_files(planted, tmp_path_factory):
    network, sets = planted
    directory = tmp_path_factory.mktemp("planted")
    network.edges().to_csv(directory / "network.tsv", sep="\t", index=False)
    lines = ("\t".join([name, "complex", *genes]) for name, genes in sets.items())
    (directory / "sets.gmt").write_text("\n".join(lines))
    return directory / "network.tsv", directory / "sets.gmt"
