import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import hypergeom

import graphkin
from graphkin import GraphkinError

CHAIN = pd.DataFrame({"target": list("BCDDE"), "source": list("ABCXD")})


def make_random_adjacency(seed, size=30):
    rng = np.random.default_rng(seed)
    dense = rng.uniform(0.2, 2, (size, size)) * (rng.random((size, size)) < 0.08)
    np.fill_diagonal(dense, 0)
    dense[0, 2] = dense[1, 3] = 1
    return dense


def rank_by_index(source, method, **options):
    table = graphkin.rank(source, ["0", "1"], method=method, top=0, evidence=False, **options)
    return table.set_index(table.gene.astype(int))


@pytest.mark.parametrize("p", [1, 1.3, 2, 3])
def test_the_p_laplacian_minimises_its_energy(p):
    dense, y = make_random_adjacency(1), np.r_[1, 1, np.zeros(28)]

    def compute_energy(f):
        differences = np.maximum(f[:, None] - f, 0)
        squares = (dense * differences**2).sum(axis=1) + 1e-10
        flux = squares[:, None] ** (p / 2 - 1) * dense * differences
        value = (squares ** (p / 2)).sum() / p + ((f - y) ** 2).sum() / 4
        return value, flux.sum(axis=1) - flux.sum(axis=0) + (f - y) / 2

    limits = {"maxiter": 10**5, "maxfun": 10**5, "ftol": 0, "gtol": 1e-12}
    expected = minimize(compute_energy, y, jac=True, method="L-BFGS-B", options=limits).x
    table = rank_by_index(dense, "p-laplacian", direction="downstream", p=p, mu=0.5)
    assert table.error.max() <= 1e-8
    np.testing.assert_allclose(
        table.score.reindex(range(2, 30), fill_value=0), expected[2:], atol=2e-5
    )


def test_symmetric_edges_give_the_undirected_p_laplacian():
    edges = graphkin.read_network(make_random_adjacency(2)).edges()
    symmetric = pd.concat([edges, edges.rename(columns={"a": "b", "b": "a"})])
    directed, undirected = (
        rank_by_index(symmetric, "p-laplacian", direction=direction)
        for direction in ("upstream", None)
    )
    np.testing.assert_allclose(directed.score[undirected.index], undirected.score, atol=1e-8)


def test_the_walk_is_pagerank():
    graph = nx.from_numpy_array(make_random_adjacency(3), create_using=nx.DiGraph)
    expected = nx.pagerank(graph, 0.7, {0: 1, 1: 1}, tol=1e-14, max_iter=1000)
    table = rank_by_index(graph, "random-walk", direction="downstream", restart=0.3)
    assert set(table.index) == (nx.descendants(graph, 0) | nx.descendants(graph, 1)) - {0, 1}
    np.testing.assert_allclose(table.score, [expected[gene] for gene in table.index], atol=1e-10)


def test_the_default_tests_each_genes_targets():
    dense = make_random_adjacency(4).T
    table = graphkin.rank(dense, ["0", "1"], direction="upstream").set_index("gene")
    targets, links = (dense > 0).any(axis=0).sum(), (dense[2, :2] > 0).sum()
    tail = hypergeom.sf(links - 1, targets, (dense[2] > 0).sum(), 2)
    assert table.score["2"] == pytest.approx(-np.log10(tail), abs=1e-5)


def test_support_follows_the_direction():
    up = graphkin.explain(CHAIN, ["D"], direction="upstream")
    assert up.candidates.set_index("gene").support.to_dict() == {
        **dict.fromkeys("CX", "Upstream of D."),
        "B": "Reaches D through C.",
        "A": "Reaches D through B and C.",
    }
    assert set(up.edges.source + up.edges.target) == {"AB", "BC", "CD", "XD"}
    down = graphkin.rank(CHAIN, ["A"], direction="downstream").set_index("gene")
    assert (
        list(down.index) == list("BCDE") and down.support["D"] == "Reached from A through B and C."
    )


def test_undirected_networks_and_methods_are_rejected():
    for source in nx.path_graph(4), make_random_adjacency(0) + make_random_adjacency(0).T:
        with pytest.raises(GraphkinError, match="have no direction"):
            graphkin.rank(source, ["0"], direction="upstream")
    with pytest.raises(GraphkinError, match="method=edge-sum does not support directed"):
        graphkin.rank(CHAIN, ["A"], direction="upstream", method="edge-sum")


def test_regulators_are_found_from_their_targets(shared):
    network = graphkin.read_network(shared / "data/trrust_rawdata.human.tsv")
    table = graphkin.rank(
        network, ["CDKN1A", "MDM2", "BAX", "BBC3", "GADD45A"], direction="upstream"
    )
    assert "TP53" in list(table.gene[:5])
    edges, rng, lists = network.directed(), np.random.default_rng(1), {}
    for gene in np.flatnonzero(np.diff(edges.indptr) >= 8)[::4]:
        sampled = *rng.choice(edges[[gene]].indices, 8, False), *rng.choice(edges.shape[0], 8)
        lists[network.genes[gene]] = network.genes[list(sampled)]
    top_candidates = graphkin.rank(network, sets=lists, direction="upstream", top=1, evidence=False)
    assert (top_candidates.gene == top_candidates["query"]).mean() >= 0.9
