"""Measure the power and the false positive rate of rank's p-values and verdicts on a network.

    python scripts/calibrate_ranking.py --network FILE --sets FILE [--method NAME]

The random lists are independent of rank's null model: each member of a real set is replaced by one
of the 20 genes nearest to it in degree. The lists of hubs are as long as real sets, up to 10 genes,
and sampled from the 20 genes of highest degree.
"""

import argparse

import numpy as np
import pandas as pd

import graphkin
from graphkin.api.gene_inputs import load_sets
from graphkin.api.ranking.inputs import load_networks
from graphkin.cli.common import add_options, parse_options
from graphkin.options.ranking import RankOptions
from graphkin.ranking.queries import match_sets
from graphkin.stats import ALPHA

POOL_SIZE = 20


def sample_decoy(degree, members, rng):
    sampled = []
    for member in members:
        distance = np.abs(degree - degree[member]) + rng.random(len(degree))
        distance[sampled] = np.inf
        sampled.append(rng.choice(np.argpartition(distance, POOL_SIZE)[:POOL_SIZE]))
    return np.array(sampled)


def calibrate(network, sets, method, list_count):
    rng = np.random.default_rng(1)
    degree = np.diff(network.weights.indptr)
    matched = match_sets(network, sets)[0].values()
    real = sorted({tuple(genes) for genes, _ in matched if 3 <= len(genes) <= 50})
    real = [np.array(real[index]) for index in rng.permutation(len(real))[:list_count]]

    def rank_lists(queries, top):
        named = {str(index): list(network.genes[genes]) for index, genes in enumerate(queries)}
        return graphkin.explain(network, sets=named, method=method, top=top, evidence=True)

    def compute_coherent_fraction(result):
        return (result.queries.verdict == "coherent").mean()

    decoys = rank_lists(
        [sample_decoy(degree, real[index % len(real)], rng) for index in range(list_count)], 0
    )
    null = decoys.candidates
    held_out = [rng.choice(members) for members in real]
    held_out_result = rank_lists(
        [genes[genes != gene] for genes, gene in zip(real, held_out, strict=True)], 10
    )
    expected = {"query": list(map(str, range(len(real)))), "gene": network.genes[held_out]}
    recovered = pd.DataFrame(expected).merge(held_out_result.candidates)
    large = recovered["query"].isin(
        held_out_result.queries["query"][held_out_result.queries.genes >= 4]
    )
    hubs = np.argsort(-degree, kind="stable")[:POOL_SIZE]
    hub_result = rank_lists([rng.permutation(hubs)[: min(len(genes), 10)] for genes in real], 0)
    rates = {
        **{f"random: p ≤ {level}": (null.p_value <= level).mean() for level in (ALPHA, 0.001)},
        f"random: any FDR < {ALPHA}": (null.groupby("query").fdr.min() < ALPHA).mean(),
        "random: coherent": compute_coherent_fraction(decoys),
        f"hubs: p ≤ {ALPHA}": (hub_result.candidates.p_value <= ALPHA).mean(),
        "hubs: coherent": compute_coherent_fraction(hub_result),
        "real: coherent": compute_coherent_fraction(rank_lists(real, 1)),
        f"held-out member in the top 10: FDR < {ALPHA}": (recovered.fdr < ALPHA).mean(),
        "the same, from 4 query genes up": (recovered.fdr[large] < ALPHA).mean(),
    }
    return (100 * pd.Series(rates)).round(2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    add_options(parser, RankOptions)
    parser.add_argument(
        "--lists",
        type=int,
        default=200,
        help="the number of random lists, and the limit on real ones",
    )
    flags = parser.parse_args()
    options = parse_options(RankOptions, flags)
    network = load_networks(options).network
    print(calibrate(network, load_sets(options, network), options.method, flags.lists).to_string())
