"""Clustering beside SciPy with scikit-learn, ConsensusClusterPlus and fastcluster."""

import subprocess
from collections.abc import Iterator
from itertools import combinations

import fastcluster
import numpy as np
import pandas as pd
from data import Data, simulate_points
from measure import Cost, Row, compare_costs, time_call
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score, rand_score

import graphkin
from graphkin.home import HOME
from graphkin.io.cohorts.expression import read_expression
from graphkin.io.cohorts.labels import read_labels

SRBCT = HOME / "resources/example/srbct.tsv.gz"
R_PEER = """
suppressMessages(library(ConsensusClusterPlus)); pdf(NULL)
x <- as.matrix(read.delim(commandArgs(TRUE)[1], row.names = 1))
run <- function() ConsensusClusterPlus(x, maxK = 4, reps = 100, pItem = 0.9, seed = 1)
cat(min(replicate(2, system.time(suppressMessages(run()))[["elapsed"]])))
"""


def compute_scipy_row(values: np.ndarray) -> float:
    """Semigraster's row at 10% cut, as one would write it with SciPy and scikit-learn."""
    random, distances = np.random.default_rng(0), squareform(pdist(values))
    runs = np.zeros((100, len(values)), int)
    for run in runs:
        retained = random.permutation(len(values))[round(len(values) / 10) :]
        between = squareform(distances[np.ix_(retained, retained)])
        weights = squareform(np.exp(-((between / between.mean()) ** 2)))
        step = weights / weights.sum(axis=1, keepdims=True)
        visits = step + step @ (step + step @ step)
        run[retained] = fcluster(linkage(visits, "single", "cosine"), 2, "maxclust")
    return np.mean([rand_score(a[a * b > 0], b[a * b > 0]) for a, b in combinations(runs, 2)])


def time_stability_row(data: Data) -> Iterator[Row]:
    frame, classes = read_expression(SRBCT), read_labels(SRBCT.with_name("srbct_classes.tsv"))
    settings = {"method": "semigraster", "row": [(10, 0)], "k": 2, "noise_draws": 0}
    mean = graphkin.stability(frame, classes, **settings).summary["mean"].item()
    assert abs(mean - compute_scipy_row(frame.to_numpy())) < 0.02
    ours = time_call(lambda: graphkin.stability(frame, classes, **settings), 5)
    peer = time_call(lambda: compute_scipy_row(frame.to_numpy()), 2)
    yield compare_costs("A 100-run `semigraster` row, SRBCT", ours, "SciPy, scikit-learn", peer, 50)


def time_consensus(data: Data) -> Iterator[Row]:
    for name, file in ("SRBCT", SRBCT), ("1,000 samples", data.write_points_file(1000, 2000)):
        frame = read_expression(file)
        table = data.directory / "for_r.tsv"
        frame.T.to_csv(table, sep="\t")
        peer = Cost(float(subprocess.check_output(["Rscript", "-e", R_PEER, table])))
        # The peer's own method is average linkage on correlations.
        for settings in {"method": "guided-walk"}, {"method": "average", "distance": "correlation"}:
            ours = time_call(lambda: graphkin.cluster(frame, k=4, runs=100, **settings).consensus)
            work = f"100 `{settings['method']}` trees with consensus, {name}"
            yield compare_costs(work, ours, "ConsensusClusterPlus", peer, 2)


def time_large_tree(data: Data) -> Iterator[Row]:
    frame, classes = simulate_points(50_000, 20)
    partitions: list[pd.Series] = []

    def run_graphkin() -> None:
        result = graphkin.cluster(frame, k=4, runs=0)
        assert len(result.linkage) == len(frame) - 1
        partitions.append(result.clusters)

    def run_ward() -> None:
        partitions.append(
            fcluster(fastcluster.linkage_vector(frame.to_numpy(), "ward"), 4, "maxclust")
        )

    ours, peer = time_call(run_graphkin, 2), time_call(run_ward, 1)
    mine, theirs = (adjusted_rand_score(classes, partitions[index]) for index in (0, -1))
    work = f"One tree of 50,000 items (ARI {mine:.3f})"
    yield compare_costs(work, ours, f"fastcluster's Ward (ARI {theirs:.3f})", peer, 2)
