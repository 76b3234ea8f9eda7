"""Five disjoint sets among as many random genes: each one's best F1, against Leiden and MCL."""

import random as python_random
from collections.abc import Callable
from functools import partial

import data
import igraph
import numpy as np
from scipy.sparse.csgraph import connected_components

from graphkin.ranking import modules
from graphkin.ranking.kinship.similarity import compute_similarity

CANDIDATE_VALUES = {
    "MERGE_THRESHOLD": (0.007, 0.028),
    "NULL_WEIGHT": (0, 1, 3),
    "REASSIGNMENT_PASSES": (0,),
}
LIST_COUNT = 30


def run_leiden(edges: np.ndarray) -> np.ndarray:
    python_random.seed(0)
    graph = igraph.Graph.Weighted_Adjacency(edges, mode="undirected")
    return np.array(graph.community_leiden("modularity", "weight", n_iterations=-1).membership)


def run_markov_clustering(edges: np.ndarray) -> np.ndarray:
    """MCL at an inflation of 2, with loops as heavy as a gene's best edge."""
    flow = edges + np.diag(np.maximum(edges.max(axis=0), 1e-9))
    for _ in range(40):
        flow /= flow.sum(axis=0)
        flow[flow < 1e-6] = 0
        flow = (flow @ flow) ** 2
    return connected_components(flow / flow.sum(axis=0) > 1e-3, directed=False)[1]


def compute_best_f1(groups: np.ndarray, planted: list[np.ndarray]) -> float:
    sizes = np.bincount(groups + 1)
    scores = (
        2 * np.bincount(groups + 1, is_member) / (sizes + is_member.sum()) for is_member in planted
    )
    return float(np.mean([f1[1:].max(initial=0) for f1 in scores]))


def compute_f1_ratios(pairing: tuple[str, str]) -> dict[str, float]:
    network, rng = data.load_network(pairing[0]), np.random.default_rng(1)
    sets = [
        network.genes.get_indexer(genes) for genes in data.sample_sets(network, pairing[1], 10, 100)
    ]
    similarity, lists = compute_similarity(network.weights), []
    for _ in range(LIST_COUNT):
        planted: list[np.ndarray] = []
        for index in rng.permutation(len(sets)):
            if len(planted) < 5 and not any(np.isin(sets[index], genes).any() for genes in planted):
                planted.append(sets[index])
        planted_genes = np.concatenate(planted)
        others = rng.choice(
            np.setdiff1d(range(len(network.genes)), planted_genes), len(planted_genes), False
        )
        members = np.union1d(planted_genes, others)
        lists.append((members, [np.isin(members, genes) for genes in planted]))

    def run_baseline(cluster: Callable[[np.ndarray], np.ndarray], genes: np.ndarray) -> np.ndarray:
        return cluster(network.weights[genes][:, genes].toarray())

    def compute_mean_f1(method: Callable[[np.ndarray], np.ndarray]) -> float:
        scores = [compute_best_f1(method(members), planted) for members, planted in lists]
        return float(np.mean(scores))

    best = max(
        compute_mean_f1(partial(run_baseline, cluster))
        for cluster in (run_leiden, run_markov_clustering)
    )
    ratios = {}
    for label, values in data.iter_overrides(CANDIDATE_VALUES):
        with data.override_constants(modules, values):
            ratios[label] = (
                compute_mean_f1(lambda genes: modules.partition_genes(similarity, genes)) / best
            )
    return ratios


def run() -> None:
    data.print_table(
        "F1 of planted sets, over that of the better of Leiden and MCL",
        compute_f1_ratios,
        data.PAIRINGS,
    )
