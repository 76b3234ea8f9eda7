"""The diagnostics of a fitted `ClusteringPipeline`."""

from typing import Any

import numpy as np
import pandas as pd

from graphkin.clustering.artefacts import find_hidden_batch
from graphkin.clustering.guided.bimodal import BimodalSplit
from graphkin.clustering.k_selection import STRUCTURE_ALPHA, KSelection
from graphkin.clustering.pipeline import ClusteringPipeline
from graphkin.compute.arrays import Floats
from graphkin.compute.parallel import limit_blas_threads
from graphkin.diagnostics import emit
from graphkin.stats.descriptive import compute_squared_norms

MAX_REPORTED_SPLITS = 2  # the most balanced first, weighted by their gene count
MIN_SPLIT_AGREEMENT = 0.9  # chance-corrected, of clusters that follow a split


def emit_clusters(pipeline: ClusteringPipeline) -> None:
    data, method = pipeline.data, pipeline.method
    if pipeline.requested_k is None:
        emit("k_selected", **summarise_k_selection(pipeline.k_selection))
        if pipeline.k != pipeline.k_selection.best_k:
            emit("k_set_by_constraints", k=pipeline.k)
    _emit_bimodal_splits(pipeline)
    emit(
        "items_clustered",
        noun=data.noun,
        feature_count=len(data.features),
        feature_noun=data.feature_noun,
        method=method.name,
        distance=method.distance,
        sizes=np.bincount(pipeline.clusters).tolist(),
    )
    if not pipeline.constraints.is_satisfied_by(pipeline.clusters):
        emit("constraints_violated", method=method.name)


def summarise_k_selection(selection: KSelection) -> dict[str, Any]:
    """The values of the diagnostic `k_selected`."""
    return {
        "structure": selection.classify_structure(selection.best_k),
        "ranking": selection.rank_k_values()[:3].tolist(),
        "p_value": selection.p_value if selection.p_value <= STRUCTURE_ALPHA else None,
    }


def emit_artefacts(pipeline: ClusteringPipeline, artefacts: list[str], is_shard: bool) -> None:
    if artefacts:
        emit("technical_clusters", artefacts=artefacts)
    elif pipeline.k > 1 and not is_shard:
        with limit_blas_threads():
            sizes = find_hidden_batch(pipeline)
        if sizes is not None:
            emit("hidden_batch_detected", sizes=sizes)


def emit_influence(table: pd.DataFrame) -> None:
    """Report the disputed rows of `effects.tsv`."""
    if table.moved.isna().any():
        emit("influence_tested_in_folds")
    disputed = table[table.disputed]
    if len(labels := disputed[disputed.kind == "label"]):
        suggested = [label if pd.notna(label) else None for label in labels.suggested]
        emit(
            "labels_disputed", items=list(labels.a), labels=list(labels.label), suggested=suggested
        )
    if len(pairs := disputed[disputed.kind != "label"]):
        emit("constraints_disputed", pairs=list(zip(pairs.kind, pairs.a, pairs.b, strict=True)))
    if len(disputed):
        emit("disputed_constraints_used")


def _emit_bimodal_splits(pipeline: ClusteringPipeline) -> None:
    """Report the main splits that few features carry, and any that the clusters follow."""
    data, clusters, splits = pipeline.data, pipeline.clusters, pipeline.guided_model.bimodal_splits
    for rank, split in enumerate(sorted(splits, key=lambda s: -s.is_upper.var() * len(s.genes))):
        if _is_polygenic(data.values, split):
            continue
        upper_counts = np.bincount(clusters, split.is_upper)
        lower_counts = np.bincount(clusters) - upper_counts
        purity = np.maximum(upper_counts, lower_counts).sum() / len(clusters)
        null_purity = max(split.is_upper.mean(), 1 - split.is_upper.mean())
        values = {
            "noun": data.noun,
            "sizes": [split.is_upper.sum(), (~split.is_upper).sum()],
            "feature_noun": data.feature_noun,
            "features": list(data.features[split.genes]),
        }
        if purity - null_purity >= MIN_SPLIT_AGREEMENT * (1 - null_purity):
            emit("clusters_follow_bimodal_split", **values)
        elif rank < MAX_REPORTED_SPLITS:
            emit("bimodal_split_detected", **values)


def _is_polygenic(values: Floats, split: BimodalSplit) -> bool:
    """Whether many other genes have small effects along the split, as with a cell type."""
    contrast = split.is_upper - split.is_upper.mean()
    between = np.einsum("i,ij->j", contrast, values) ** 2 / (contrast @ contrast)
    variances = compute_squared_norms(values.T) / len(values) - values.mean(axis=0) ** 2
    excess = between - 2 * variances
    return bool(excess.sum() > 4 * excess[split.genes].sum())
