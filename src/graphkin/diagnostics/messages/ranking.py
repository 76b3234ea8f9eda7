"""Diagnostics of ranking, its methods and their evaluation."""

from graphkin.diagnostics.catalogue import Messages, Severity
from graphkin.formatting import format_count, format_list


def _format_tolerance_not_reached(label: str, error: float, tolerance: float, solver: str) -> str:
    reason = (
        "The paper's iteration stalls" if solver == "fixed-point" else "Rounding allows no better"
    )
    return (
        f"{label}: the certified error of the scores is {error:.1e}, above the tolerance of "
        f"{tolerance:g}. {reason}; closer scores may be in the wrong order."
    )


def _format_queries_ranked(status_counts: dict[str, int]) -> str:
    total = format_count(sum(status_counts.values()), "query", "queries")
    counts = format_list(f"{count:,} {status}" for status, count in status_counts.items())
    return f"Ranked {total}: {counts}."


def _format_network_weights(weights: dict[str, float], is_averaged: bool) -> str:
    items = format_list((f"{name} {weight:.0%}" for name, weight in weights.items()), 20)
    return f"Weights of the networks{', on average' if is_averaged else ''}: {items}."


def _format_settings_tuned(method: str, settings: dict[str, float]) -> str:
    items = format_list(f"{name} = {value:g}" for name, value in settings.items())
    return f"Over all the sets, {method} does best with {items}."


MESSAGES: Messages = {
    # Methods
    "certified_error": (
        Severity.INFO,
        "{label}: the certified error of the scores is at most {tolerance:g}.",
    ),
    "tolerance_not_reached": (Severity.WARNING, _format_tolerance_not_reached),
    "reliability_weights_rescaled": (
        Severity.WARNING,
        "Reliability needs probabilities, so weights were divided by {max_weight:g}.",
    ),
    "reliability_edges_certain": (
        Severity.WARNING,
        "Every edge is certain, so reliability ties all the genes of a component.",
    ),
    "network_weights": (Severity.INFO, _format_network_weights),
    "networks_not_corroborated": (
        Severity.CAVEAT,
        "The edges of {networks:list} agree with the other networks no better than shuffled ones. "
        "They count only as far as they recover the query's own genes.",
    ),
    # Queries. `comment` is that column of queries.tsv, which ranking/coherence.py words.
    "query_coherence": (Severity.INFO, "{comment}"),
    "query_incoherent": (Severity.WARNING, "{comment}"),
    "query_validation_skipped": (
        Severity.INFO,
        "P-values and cross-validation are slow with this method: request them with --evidence.",
    ),
    "query_without_candidates": (
        Severity.WARNING,
        "No other gene can be reached from the query, so there are no candidates.",
    ),
    "few_candidates_reachable": (
        Severity.INFO,
        "Only {reachable_count:count gene} can be reached from the query.",
    ),
    "queries_ranked": (Severity.INFO, _format_queries_ranked),
    "queries_incoherent": (Severity.WARNING, "Not coherent in this network: {queries:list}."),
    "queries_without_candidates": (Severity.WARNING, "No candidate in reach: {queries:list}."),
    "gene_ids_numeric": (
        Severity.INFO,
        "If these genes are Entrez ids, --names with NCBI's gene_info file adds symbols.",
    ),
    # Evaluation and tuning
    "evaluation_sets_selected": (
        Severity.INFO,
        "Used {used_count:,} of {set_count:count set}. The network holds {matched_count:,} of "
        "{member_count:count listed member}. Left out: {too_small_count:,} with under {min_size} "
        "members in it, {too_large_count:,} with over {max_size}, and {merged_count:,} identical "
        "to another.",
    ),
    "merged_error_bound_large": (
        Severity.WARNING,
        "{label}: the scores are certified only to within {error:g}.",
    ),
    "tuning_sets_selected": (
        Severity.INFO,
        "Tuning on {set_count:count set} in the network and disjoint from the query.",
    ),
    "settings_tuned": (Severity.INFO, _format_settings_tuned),
    # Co-expression
    "coexpression_few_samples": (
        Severity.WARNING,
        "With only {sample_count:count sample}, many strong correlations are chance.",
    ),
    "coexpression_network_built": (
        Severity.INFO,
        "Co-expression over {sample_count:count sample}: {edge_count:count edge} link "
        "{linked_gene_count:,} of {gene_count:count gene} to their {neighbour_count} best "
        "positively correlated; the median r is {median_r:.2f}.",
    ),
}
