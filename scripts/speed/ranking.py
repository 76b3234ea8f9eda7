"""Ranking beside SciPy's L-BFGS-B, igraph and pandas."""

import sys
from collections.abc import Iterator
from functools import partial

import igraph
import numpy as np
from data import Data
from measure import GRAPHKIN, Cost, Row, compare_costs, time_call, time_process
from scipy.optimize import minimize
from scipy.sparse import triu

import graphkin
from graphkin.ranking.laplacian.operators import EPSILON
from graphkin.ranking.laplacian.solve import PLaplacianSolver

GRID = [p / 10 for p in range(10, 21)]
LARGE_QUERY = [f"ENSP{number:011}" for number in range(5)]
PEER_SCRIPT = """
import sys, igraph, pandas
graph = igraph.Graph.DataFrame(pandas.read_csv(sys.argv[1], sep="\\t", names=["a", "b", "weight"]),
                               directed=False, use_vids=False)
scores = graph.personalized_pagerank(reset_vertices=sys.argv[2:], weights="weight", damping=0.5)
print(pandas.Series(scores, graph.vs["name"]).nlargest(20))
"""


def time_lbfgsb(network: graphkin.Network, genes: list[str], p: float) -> Cost:
    """Time SciPy on the same energy, and make sure that our error is no larger."""
    edges, size = triu(network.weights, format="coo"), len(network.genes)
    a, b, y = edges.row.astype(np.intp), edges.col.astype(np.intp), network.genes.isin(genes) * 1.0

    def compute_energy(f: np.ndarray) -> tuple[float, np.ndarray]:
        difference = f[a] - f[b]
        slope = edges.data * difference
        square = slope * difference
        squares = np.bincount(a, square, size) + np.bincount(b, square, size) + EPSILON
        power = squares ** (p / 2 - 1)
        flux = slope * (power[a] + power[b]) / 2
        value = power @ squares / (2 * p) + (f - y) @ (f - y) / 2
        return value, np.bincount(a, flux, size) - np.bincount(b, flux, size) + f - y

    solutions = []
    settings = {"jac": True, "method": "L-BFGS-B", "options": {"gtol": 1e-8, "ftol": 0}}
    cost = time_call(lambda: solutions.append(minimize(compute_energy, y, **settings).x), repeats=1)
    ours = PLaplacianSolver(network.weights).solve(y[None], p)
    bounds = [np.linalg.norm(compute_energy(f)[1]) for f in (ours.scores[0], solutions[0])]
    assert bounds[0] <= max(bounds[1], 1e-8), bounds
    return cost


def list_queries(sets: dict[str, list[str]]) -> list[list[str]]:
    return [genes[:i] + genes[i + 1 :] for genes in sets.values() for i in range(len(genes))]


def time_evaluation(
    network: graphkin.Network, sets: dict[str, list[str]], **options: object
) -> Cost:
    """The cost of one query, on a network for which nothing has been prepared."""

    def run() -> None:
        graphkin.evaluate(graphkin.Network(network.genes, network.weights), sets, **options)

    return time_call(run, repeats=2) / len(list_queries(sets))


def time_grid(data: Data) -> Iterator[Row]:
    for name, (network, sets) in (data.benchmarks | data.dense_benchmark).items():
        one, two = (
            time_evaluation(network, sets, method="p-laplacian", p=GRID, threads=threads)
            for threads in (1, 2)
        )
        sample = list_queries(sets)[:: len(list_queries(sets)) // 3][:3]
        peer = (
            Cost(sum(time_lbfgsb(network, genes, p).seconds for genes in sample for p in GRID)) / 3
        )
        yield compare_costs(
            f"Leave-one-out over eleven p, a query, {name}",
            one,
            "L-BFGS-B",
            peer,
            450 if name in data.benchmarks else 200,
        )
        yield compare_costs("The same on two threads", two, "one thread", one, 1.8)


def time_linear(data: Data) -> Iterator[Row]:
    for name, (network, sets) in data.benchmarks.items():
        edges = triu(network.weights, format="coo")
        graph = igraph.Graph(len(network.genes), np.column_stack(edges.coords))
        graph.es["weight"] = edges.data.tolist()
        pagerank = partial(graph.personalized_pagerank, weights="weight", damping=0.5)
        sample = list_queries(sets)[::20]
        starts = [network.genes.get_indexer(genes).tolist() for genes in sample]
        peer = time_call(lambda: [pagerank(reset_vertices=item) for item in starts]) / len(sample)
        for method in "random-walk", "kinship":
            ours = time_evaluation(network, sets, method=method)
            yield compare_costs(
                f"Leave-one-out, `{method}`, a query, {name}", ours, "igraph", peer, 10
            )
        walk = partial(graphkin.rank, network, method="random-walk", restart=0.5)
        ours = time_call(lambda: [walk(genes) for genes in sample], 2) / len(sample)
        bare = time_call(lambda: [walk(genes, evidence=False) for genes in sample]) / len(sample)
        yield compare_costs(
            f"One `random-walk` query, scores only, {name}", bare, "igraph", peer, 2
        )
        yield compare_costs(
            "The same with p-values and self-check", ours, "igraph, scores only", peer, 2
        )


def time_large(data: Data) -> Iterator[Row]:
    file = data.write_string_file(20_000, 6_000_000)
    network = graphkin.read_network(file)

    def run_query() -> None:
        fresh = graphkin.Network(network.genes, network.weights)
        graphkin.rank(fresh, LARGE_QUERY, method="p-laplacian", p=1.5)

    peer = time_lbfgsb(network, LARGE_QUERY, 1.5)
    yield compare_costs(
        "One p = 1.5 query on that network", time_call(run_query), "L-BFGS-B", peer, 10
    )


def time_small_command(data: Data) -> Iterator[Row]:
    file, genes = data.fetch_public_file("krogan2006_extended.txt"), ["YBR195C", "YML102W"]
    ours = time_process(*GRAPHKIN, "rank", "--network", file, "--genes", *genes, repeats=7)
    peer = time_process(sys.executable, "-c", PEER_SCRIPT, file, *genes, repeats=7)
    yield compare_costs("`graphkin rank`, Krogan extended", ours, "pandas and igraph", peer, 1 / 2)
