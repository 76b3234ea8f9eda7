"""Diagnostics of clustering, assignment and the clustering experiments."""

from collections.abc import Sequence
from typing import Any

from graphkin.diagnostics.catalogue import Messages, Severity
from graphkin.formatting import format_count, format_list

TECHNICAL_CLUSTERS = "The clusters may be technical: they follow"


def format_k_selection(structure: str, ranking: Sequence[int], p_value: float | None) -> str:
    """`ranking` holds the best values of k from 2. `p_value` is None unless it is significant."""
    if structure == "none":
        text = "No structure found: the data split no more clearly than correlated noise does."
        if not ranking:
            return text
        return (
            f"{text} The best split, in {ranking[0]}, is among the alternatives, "
            "but has no support."
        )
    best, *others = ranking
    next_best = f" Next best: k = {format_list(others)}." if others else ""
    if structure == "clear":
        return f"The data favour k = {best}: clear clusters, with gaps between them.{next_best}"
    test = "" if p_value is None else f" (p = {p_value:.2g})"
    return (
        f"The data favour k = {best}: more structure than correlated noise has{test}, "
        f"but the clusters overlap.{next_best}"
    )


def _format_clusters(
    noun: str, feature_count: int, feature_noun: str, method: str, distance: str, sizes: list[int]
) -> str:
    return (
        f"Clustered {format_count(sum(sizes), noun)} over "
        f"{format_count(feature_count, feature_noun)} with {method} and {distance} distance: "
        f"{format_count(len(sizes), 'cluster')} of {format_list(map('{:,}'.format, sizes), 12)}."
    )


def _format_batch_removal(columns: Sequence[str], keeps_classes: bool) -> str:
    clause = ", keeping the differences between classes" if keeps_classes else ""
    return (
        f"The effect of {format_list(columns)} on each gene's mean and spread was removed{clause}."
    )


def _format_feature_weights(selected_count: int, feature_count: int) -> str:
    subject = (
        f"The {selected_count:,} most variable of" if selected_count < feature_count else "All"
    )
    return f"{subject} {feature_count:,} features were used, with more weight on the more variable."


def _format_split(noun: str, sizes: list[int], feature_noun: str, features: list[Any]) -> str:
    return (
        f"A split of the {noun}s into {sizes[0]:,} and {sizes[1]:,} rests on only "
        f"{format_count(len(features), feature_noun)} ({format_list(features)}), "
        "as sex or a single variant would."
    )


def _format_disputed_labels(items: list[Any], labels: list[Any], suggested: list[Any]) -> str:
    details = format_list(
        f"{item} (labelled {label}, {'lies apart' if other is None else f'joins {other}'})"
        for item, label, other in zip(items, labels, suggested, strict=True)
    )
    return f"The data dispute {format_count(len(items), 'label')}: {details}."


def _format_disputed_pairs(pairs: list[tuple[str, Any, Any]]) -> str:
    details = format_list(f"{link}({a}, {b})" for link, a, b in pairs)
    return f"The data dispute {format_count(len(pairs), 'constraint')}: {details}."


def _format_standardisation(proportions: Sequence[float]) -> str:
    return (
        "The new samples differ from the stored ones as another platform's would. Their genes "
        "were standardised, allowing for their own cluster proportions, estimated as "
        f"{format_list(map('{:.0%}'.format, proportions), 20)}."
    )


def _format_outliers(samples: list[Any], min_sample_count: int | None) -> str:
    text = f"No cluster fits {format_count(len(samples), 'sample')}: {format_list(samples)}."
    if min_sample_count is None:
        return text
    return f"{text} Another platform needs at least {min_sample_count} samples."


MESSAGES: Messages = {
    # The pipeline
    "cluster_batches_removed": (Severity.METHOD, _format_batch_removal),
    "constraints_ignored": (Severity.CAVEAT, "The method {method} ignores labels and constraints."),
    "constraints_violated": (
        Severity.CAVEAT,
        "These clusters break labels or constraints, which {method} does not enforce.",
    ),
    "resamples_reduced": (
        Severity.INFO,
        "A large input gets {count} resamples instead of {default_count}. Set runs for more.",
    ),
    "resamples_exhausted": (
        Severity.INFO,
        "So few items allow {count:count different resample}, not {requested_count}.",
    ),
    "k_selected": (Severity.INFO, format_k_selection),
    "k_set_by_constraints": (Severity.INFO, "The labels and constraints lead to k = {k}."),
    "items_clustered": (Severity.INFO, _format_clusters),
    "estimator_target_ignored": (
        Severity.WARNING,
        "y is not used: it gives every sample a class, but not {cluster_count} in all.",
    ),
    # The guided walk
    "expression_bins_centred": (
        Severity.METHOD,
        "Each item's mean deviation among features of similar mean was subtracted.",
    ),
    "outlier_norms_clipped": (
        Severity.METHOD,
        "The distance of {count:count outlier} from the centre was clipped at {max_ratio:.2g} "
        "times the upper quartile.",
    ),
    "bimodal_features_downweighted": (
        Severity.METHOD,
        "Splits that rest on a few bimodal features got no extra weight.",
    ),
    "features_weighted": (Severity.METHOD, _format_feature_weights),
    # Findings
    "bimodal_split_detected": (Severity.METHOD, _format_split),
    "clusters_follow_bimodal_split": (
        Severity.CAVEAT,
        lambda **values: f"{_format_split(**values)} The clusters follow it.",
    ),
    "technical_clusters": (
        Severity.CAVEAT,
        TECHNICAL_CLUSTERS + " {artefacts:list}. Stable clusters are then no proof of biology. "
        "If that is a batch, name its column with --batch.",
    ),
    "hidden_batch_detected": (
        Severity.CAVEAT,
        "Across all clusters, the samples fall into two groups of {sizes:list}, as two platforms "
        "or batches would. If so, name their column with --batch.",
    ),
    "one_sample_per_patient": (
        Severity.METHOD,
        "The tests count each {column} once, by one sample drawn at random.",
    ),
    "cluster_stability": (
        Severity.INFO,
        "Chance-corrected stability over {run_count:count run}: {adjusted_rand:.2f} of 1.",
    ),
    "items_not_placed": (
        Severity.INFO,
        lambda noun, items: (
            f"{format_count(len(items), noun)} cannot be placed: {format_list(items)}."
        ),
    ),
    "matrices_subsampled": (
        Severity.INFO,
        "Matrices show {count:,} {noun}s, evenly spaced along the tree.",
    ),
    "influence_tested_in_folds": (
        Severity.INFO,
        "Labels and constraints were left out in folds: each is tested, but `moved` is empty.",
    ),
    "labels_disputed": (Severity.WARNING, _format_disputed_labels),
    "constraints_disputed": (Severity.WARNING, _format_disputed_pairs),
    "disputed_constraints_used": (
        Severity.WARNING,
        "What is disputed was still used. Correct or remove what is wrong, and run again.",
    ),
    # Assignment
    "model_genes_matched": (
        Severity.METHOD,
        "The new samples have {count:,} of the clusters' {model_gene_count:count gene}.",
    ),
    "new_samples_transformed": (Severity.METHOD, "The values were transformed as {transform}."),
    "model_was_batch_corrected": (
        Severity.CAVEAT,
        "The clusters were found without their batches. Assign each new batch on its own.",
    ),
    "samples_assigned_individually": (
        Severity.METHOD,
        "Each sample was assigned on its own, by the nearest centroid.",
    ),
    "samples_standardised_for_assignment": (Severity.METHOD, _format_standardisation),
    "samples_fit_no_cluster": (Severity.CAVEAT, _format_outliers),
    # Experiments
    "stability_constraints_ignored": (
        Severity.INFO,
        "The method {method} ignores constraints, so its rows differ only by their cut.",
    ),
    "stability_pairs_compared": (
        Severity.INFO,
        "Each row compares {pair_count:count pair} of {run_count} runs.",
    ),
    "unlabelled_samples_not_scored": (
        Severity.INFO,
        "Clustered but did not score {count:count sample} of no class.",
    ),
    "classifiers_need_labels": (
        Severity.INFO,
        "Nothing can be learnt from 0% by {methods:list}: those rows are left out.",
    ),
}
