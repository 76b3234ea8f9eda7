"""Kinship's exponent, by a conditional logit on held-out members; and its other constants."""

import data
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

import graphkin
from graphkin.ranking.graph import build_query_matrix
from graphkin.ranking.kinship import edge_weights, score, similarity

PAIRINGS = [(name, "CYC2008") for name in ("Krogan", "STRING")]
PAIRINGS += [(name, "CORUM") for name in ("BioPlex", "Menche")]
CANDIDATE_VALUES = {
    edge_weights: {"HALF_WEIGHT_RANK": (1, 4)},
    similarity: {"SELF_WEIGHT": (0.4, 1), "HUB_DISCOUNT": (0, 0.25)},
    score: {"MISSING_EDGE_WEIGHT": (0.01, 0.1), "MIN_RIDGE_WEIGHT": (0.001, 0.1)},
}
COMPETITOR_COUNT = 200


def build_choice_sets(name: str, catalogue: str) -> list[np.ndarray]:
    """For each held-out member: its terms, then those of its strongest competitors."""
    network, choice_sets = data.load_network(name), []
    network_similarity = similarity.compute_similarity(network.weights)
    for genes in data.sample_sets(network, catalogue, 3, 50, 250):
        members = network.genes.get_indexer(genes)
        for held_out in members[:4]:
            query = build_query_matrix([members[members != held_out]], len(network.genes))
            near_genes, resemblance, terms = score.compute_score_terms(network_similarity, query)
            rows = np.column_stack([np.log(resemblance + 1e-300), *terms])
            competitors = np.flatnonzero(~np.isin(near_genes, members))
            competitors = competitors[np.argsort(-resemblance[competitors])[:COMPETITOR_COUNT]]
            if held_out in near_genes and resemblance[near_genes == held_out].item():
                padded = np.tile([-700.0, *[0] * len(terms)], (COMPETITOR_COUNT + 1, 1))
                padded[: len(competitors) + 1] = np.vstack(
                    [rows[near_genes == held_out], rows[competitors]]
                )
                choice_sets.append(padded)
    return choice_sets


def fit_coefficients() -> tuple[float, ...]:
    terms = np.array(
        [choice_set for pairing in PAIRINGS for choice_set in build_choice_sets(*pairing)]
    )

    def compute_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_probabilities = log_softmax(terms @ weights, axis=1)
        expected = np.einsum("ij,ijk->ik", np.exp(log_probabilities), terms)
        return -log_probabilities[:, 0].mean(), (expected - terms[:, 0]).mean(axis=0)

    weights = minimize(compute_loss, np.eye(terms.shape[2])[0], jac=True).x
    return tuple((weights[1:] / weights[0]).round(2).tolist())  # a power preserves the ranks


def compute_top1_rates(pairing: tuple[str, str]) -> dict[str, float]:
    name, catalogue = pairing
    sets = data.name_lists(data.sample_sets(data.load_network(name), catalogue, 3, 50, 250))
    rates = {}
    for module, candidate_values in CANDIDATE_VALUES.items():
        for label, values in data.iter_overrides(candidate_values):
            with data.override_constants(module, values):
                uncached = graphkin.Network(*vars(data.load_network(name)).values())
                rates[label] = graphkin.evaluate(uncached, sets).summary.top1.item()
    return rates


def run() -> None:
    CANDIDATE_VALUES[score]["COEFFICIENTS"] = (fit_coefficients(),)
    print(f"Shipped coefficients: {score.COEFFICIENTS}")
    data.print_table("Held-out members ranked first, %", compute_top1_rates, PAIRINGS)
