"""How often a gene's first set contains it, against counting its neighbours in each set."""

import data
import numpy as np

import graphkin
from graphkin.ranking import membership

CANDIDATE_VALUES = {
    "COSINE_EXPONENT": (1, 3),
    "HUB_EXPONENT": (0, 1),
    "SET_SIZE_EXPONENT": (-0.5, 0, 0.25),
}
GENE_COUNT = 1000


def compute_accuracy_ratios(pairing: tuple[str, str]) -> dict[str, float]:
    network = data.load_network(pairing[0])
    sets = data.name_lists(data.sample_sets(network, pairing[1], 10, 200))
    is_member = np.array([network.genes.isin(genes) for genes in sets.values()]).T
    annotated = np.flatnonzero(is_member.any(axis=1))
    gene_indices = np.random.default_rng(1).permutation(annotated)[:GENE_COUNT]
    neighbour_counts = network.weights[gene_indices].sign() @ is_member.astype(float)
    tied = neighbour_counts == neighbour_counts.max(axis=1, keepdims=True)
    baseline_hits = ((tied & is_member[gene_indices]).sum(axis=1) / tied.sum(axis=1)).sum()
    ratios = {}
    for label, values in data.iter_overrides(CANDIDATE_VALUES):
        with data.override_constants(membership, values):
            top_sets = graphkin.annotate(network, network.genes[gene_indices], sets, top=1)
        ratios[label] = top_sets.member.sum() / baseline_hits
    return ratios


def run() -> None:
    data.print_table(
        "A true set first, over counting neighbours", compute_accuracy_ratios, data.PAIRINGS
    )
