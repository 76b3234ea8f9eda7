"""Where users wait: long queries, large files, large tables, and the analyses of a screen."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial

import anndata
import igraph
import numpy as np
import pandas as pd
from clustering import SRBCT
from data import Data, simulate_points
from measure import GRAPHKIN, Cost, Row, compare_costs, time_call, time_process
from ranking import LARGE_QUERY
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import graphkin

SCANPY = """
import sys, time, scanpy as sc
cells = sc.read_h5ad(sys.argv[1])
start = time.perf_counter()
sc.pp.normalize_total(cells); sc.pp.log1p(cells)
sc.pp.highly_variable_genes(cells, n_top_genes=2000, subset=True)
sc.pp.pca(cells); sc.pp.neighbors(cells); sc.tl.leiden(cells, flavor="igraph", n_iterations=2)
print(time.perf_counter() - start, *cells.obs.leiden)
"""
GSEAPY = """
import json, sys, timeit, gseapy
genes, sets, tested = json.load(open(sys.argv[1]))
print(min(timeit.repeat(lambda: gseapy.enrich(genes, sets, background=tested), number=1, repeat=2)))
"""
COMBAT = """
x <- matrix(rnorm(10000 * 200), 10000); suppressMessages(library(sva))
cat(system.time(suppressMessages(kmeans(t(ComBat(x, rep(1:2, 100))), 4, nstart = 10)))[["elapsed"]])
"""


def limit_memory(gigabytes: float) -> tuple[str, ...]:
    """The start of a command that may allocate no more."""
    return "prlimit", f"--data={int(gigabytes * 1e9)}"


def time_long_query(data: Data) -> Iterator[Row]:
    network = graphkin.read_network(data.write_string_file(20_000, 1_200_000))
    genes = np.random.default_rng(0).permutation(network.genes)
    short, long, longer = (
        time_call(partial(graphkin.rank, network, genes[:n])) for n in (5, 1000, 2000)
    )
    yield compare_costs(
        "1,000 genes with evidence, 600,000 edges", long, "five genes", short, 1 / 5
    )
    yield compare_costs("2,000 genes", longer, "1,000", long, 1 / 2)


def time_string_file(data: Data) -> Iterator[Row]:
    file = data.write_string_file(20_000, 6_000_000)
    peer = time_process(
        data.pandas, "-c", f"import pandas; pandas.read_csv({str(file)!r}, sep=' ')"
    )
    command = *GRAPHKIN, "rank", "--network", file, "--genes", *LARGE_QUERY
    firsts = []
    for _ in range(2):
        shutil.rmtree(data.directory / "cache", ignore_errors=True)
        firsts.append(time_process(*command, repeats=1))
    yield compare_costs(
        "`graphkin rank`, 6 million rows, first", min(firsts), "pandas reads it", peer, 1 / 3
    )
    yield compare_costs("The next query", time_process(*command), "pandas reads it", peer, 1 / 1.5)


def simulate_cells(count: int = 20_000, genes: int = 20_000) -> tuple[anndata.AnnData, np.ndarray]:
    """Eight types of cell at unequal depths, with about 5% of counts above zero."""
    random = np.random.default_rng(0)
    types = random.integers(8, size=count)
    rates = random.lognormal(0, 1.6, genes) * np.exp(
        random.normal(size=(8, genes)) * (random.random((8, genes)) < 0.1)
    )
    rates *= 1350 / rates.sum(axis=1, keepdims=True)
    blocks = (
        sparse.csr_array(
            random.poisson(rates[part] * random.lognormal(0, 0.4, (len(part), 1))).astype(
                np.float32
            )
        )
        for part in np.array_split(types, count // 500)
    )
    return anndata.AnnData(sparse.vstack(list(blocks))), types


def time_tables(data: Data) -> Iterator[Row]:
    table, types = simulate_cells()
    table.write_h5ad(file := data.directory / "cells.h5ad")
    seconds, *theirs = subprocess.check_output([data.peers, "-c", SCANPY, file], text=True).split()
    peer, results = Cost(float(seconds)), []
    ours = time_call(lambda: results.append(graphkin.cluster(table, runs=0).clusters), 2)
    mine, leiden = (adjusted_rand_score(types, item) for item in (results[0], theirs))
    work = f"20,000 cells × 20,000 genes, one clustering (ARI {mine:.2f})"
    yield compare_costs(work, ours, f"scanpy to Leiden (ARI {leiden:.2f})", peer, 2)
    command = *GRAPHKIN, "cluster", "--out", data.directory / "large", "--expression"
    yield compare_costs(
        "All its default results, capped at 2 GB",
        time_process(*limit_memory(2), *command, file, repeats=1),
        "the same",
        peer,
        0,
    )
    counts = np.random.default_rng(0).poisson(
        np.exp(simulate_points(1000, 60_000)[0].to_numpy() + 2)
    )
    pd.DataFrame(counts.T).add_prefix("S").add_prefix("G", axis=0).to_csv(
        file := data.directory / "dense.tsv", sep="\t"
    )
    ours = time_process(*limit_memory(2), *command, file, "--runs", 10, repeats=1)
    peer = time_process(
        data.pandas, "-c", f"import pandas; pandas.read_table({str(file)!r})", repeats=1
    )
    work = f"1,000 × 60,000 counts, 10 resamples ({ours.megabytes / 60:.0f} bytes a value)"
    yield compare_costs(work, ours, "pandas reads it", peer, 0)


def time_small_cohort(data: Data) -> Iterator[Row]:
    command = *GRAPHKIN, "cluster", "--expression", SRBCT, "--out", data.directory / "srbct"
    first = time_process(*command, repeats=1, NUMBA_CACHE_DIR=str(data.directory / "fresh"))
    yield compare_costs(
        "`graphkin cluster`, SRBCT with figures", time_process(*command), "its first run", first, 0
    )


def time_functions(data: Data) -> Iterator[Row]:
    random = np.random.default_rng(0)
    network = graphkin.read_network(data.write_string_file(20_000, 1_200_000))
    tested = list(network.genes)
    sizes = np.minimum(3 + random.pareto(0.8, 15_000) * 8, 2000).astype(int)
    sets = {
        f"term {index}": [tested[g] for g in random.choice(len(tested), size, False)]
        for index, size in enumerate(sizes)
    }
    genes = [tested[index] for index in random.permutation(len(tested))]
    (file := data.directory / "enrich.json").write_text(json.dumps([genes[:300], sets, tested]))
    peer = Cost(float(subprocess.check_output([data.peers, "-c", GSEAPY, file])))

    def run_leiden(size: int) -> None:
        members = np.sort(network.genes.get_indexer(genes[:size]))
        edges = sparse.triu(network.weights[members][:, members], format="coo")
        igraph.Graph(size, np.column_stack(edges.coords)).community_leiden("modularity", edges.data)

    frame = simulate_points(2000, 10_000)[0]
    sheet = pd.DataFrame({"centre": np.resize(["a", "b"], 2000)}, frame.index)
    stored = graphkin.cluster(frame[:200], k=4, runs=0)
    works = {
        "`enrich`, 15,000 sets, 300 genes": (
            300,
            lambda n: graphkin.enrich(genes[:n], sets, background=tested),
        ),
        "`modules` with p-values and candidates, 300 genes": (
            300,
            lambda n: graphkin.modules(network, genes[:n]),
        ),
        "`annotate`, 15,000 sets, 300 genes": (
            300,
            lambda n: graphkin.annotate(network, genes[:n], sets),
        ),
        "`assign`, 200 samples": (200, lambda n: stored.assign(frame[:n])),
        "`cluster --batch`, 200 × 10,000": (
            200,
            lambda n: graphkin.cluster(frame[:n], k=4, runs=0, metadata=sheet[:n], batch="centre"),
        ),
    }
    peers = {
        "`enrich`": ("GSEApy", peer),
        "`modules`": ("igraph's Leiden alone", time_call(partial(run_leiden, 300))),
        "`cluster": (
            "ComBat, then k-means",
            Cost(float(subprocess.check_output(["Rscript", "-e", COMBAT]))),
        ),
    }
    for work, (size, run) in works.items():
        ours = time_call(partial(run, size), 2)
        if results := peers.get(work.split()[0].rstrip(",")):
            yield compare_costs(work, ours, *results, 2)
        yield compare_costs(
            f"{work}, times ten", time_call(partial(run, 10 * size), 1), "as it is", ours, 1 / 10
        )
