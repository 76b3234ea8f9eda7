"""The result tables of a fitted `ClusteringPipeline`. `Clustering` documents their content.

The pipeline's rows are sorted by content. Tables by item restore the order of the input.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from graphkin.clustering.agreement import compute_rand_indices
from graphkin.clustering.findings import emit_influence
from graphkin.clustering.leaves import compute_node_spans
from graphkin.clustering.pipeline import ClusteringPipeline
from graphkin.clustering.resampling import compute_consensus, compute_item_agreement
from graphkin.clustering.semigraster import GraphTree
from graphkin.compute.arrays import Floats, Ints
from graphkin.data.gene_names import GeneNames
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError, format_option
from graphkin.preprocessing.dataset import PreparedDataset
from graphkin.preprocessing.feature_selection import select_most_variable
from graphkin.preprocessing.normalisation import standardise_rows
from graphkin.preprocessing.ordering import argsort_names

MAX_MATRIX_ITEMS = 1000  # in the consensus matrix and the heat map
HEAT_MAP_ROW_COUNT = 60


def format_sizes(sizes: Floats | Ints) -> str:
    return "/".join(f"{size:.0f}" for size in sizes)


def to_item_series(data: PreparedDataset, values: Any, name: str) -> pd.Series:
    """Index `values`, which are in the pipeline's order, by item name in input order."""
    return pd.Series(values[np.argsort(data.order)], data.input_names, name=name)


def _join_item_columns(data: PreparedDataset, columns: Iterable[pd.Series]) -> pd.DataFrame:
    arrays = {column.name: column.to_numpy() for column in columns}
    return pd.DataFrame({data.noun: data.input_names.to_flat_index()} | arrays)


def build_agreement_series(pipeline: ClusteringPipeline) -> pd.Series:
    partitions = pipeline.get_resampled_partitions(pipeline.k)[: None if pipeline.k > 1 else 0]
    agreement = compute_item_agreement(partitions, pipeline.clusters)
    return to_item_series(pipeline.data, agreement, "agreement")


def build_placed_series(pipeline: ClusteringPipeline) -> pd.Series:
    data = pipeline.data
    min_confidence = (1 + 3 / pipeline.k) / 4  # a quarter of the way from 1/k to 1
    is_ambiguous = pipeline.confidence < min_confidence
    return to_item_series(data, ~is_ambiguous | (data.prior_knowledge.labels >= 0), "placed")


def build_label_series(data: PreparedDataset) -> pd.Series:
    return to_item_series(data, data.get_class_names(data.prior_knowledge.labels), "label")


def build_cluster_table(pipeline: ClusteringPipeline) -> pd.DataFrame:
    data, clusters = pipeline.data, pipeline.clusters
    classes = data.prior_knowledge.get_majority_labels(clusters)[clusters]
    columns = [
        to_item_series(data, clusters + 1, "cluster"),
        to_item_series(data, pipeline.confidence, "confidence"),
        build_label_series(data),
        to_item_series(data, data.get_class_names(classes), "class"),
        build_agreement_series(pipeline),
        build_placed_series(pipeline),
    ]
    return _join_item_columns(data, columns)


def build_alternatives_table(pipeline: ClusteringPipeline) -> pd.DataFrame:
    header = "k={}" if pipeline.k_selection.has_structure else "k={} (unsupported)"
    columns = (
        to_item_series(pipeline.data, pipeline.get_partition(k) + 1, header.format(k))
        for k in pipeline.alternative_k_values
    )
    return _join_item_columns(pipeline.data, columns)


def build_pca_table(pipeline: ClusteringPipeline) -> pd.DataFrame:
    scores = np.pad(pipeline.pca_scores[:, :2], ((0, 0), (0, 1)))[:, :2]
    scores *= np.where((scores**3).sum(axis=0) < 0, -1, 1)  # a component's sign is arbitrary
    columns = (to_item_series(pipeline.data, scores[:, axis], "xy"[axis]) for axis in range(2))
    return _join_item_columns(pipeline.data, columns)


def build_stability_table(pipeline: ClusteringPipeline) -> pd.DataFrame:
    rows = []
    for k in pipeline.resampled_k_values:
        sizes = format_sizes(np.bincount(pipeline.get_partition(k)))
        partitions = pipeline.get_resampled_partitions(k)
        row = {"k": k, "chosen": k == pipeline.k, "sizes": sizes, "runs": len(partitions)}
        rows.append(row | compute_rand_indices(partitions, pipeline.constraints).summarise())
    return pd.DataFrame(rows)


def build_k_selection_table(pipeline: ClusteringPipeline) -> pd.DataFrame:
    selection = pipeline.k_selection
    k_values = np.arange(len(selection.partitions)) + 1
    ranks = pd.Series(k_values[:-1], selection.rank_k_values()).reindex(k_values).astype("Int64")
    return pd.DataFrame({
        "k": k_values,
        "separation": selection.separation,
        "isolation": selection.isolation,
        "silhouette": selection.silhouette,
        "p": np.where(k_values > 1, selection.p_value, np.nan),
        "structure": [selection.classify_structure(k) for k in k_values.tolist()],
        "rank": ranks.array,
        "favoured": k_values == selection.best_k,
        "chosen": k_values == pipeline.k,
    })  # fmt: skip


def build_marker_table(pipeline: ClusteringPipeline, names: GeneNames | None) -> pd.DataFrame:
    data = pipeline.data
    tables = [
        pd.DataFrame({"cluster": cluster, "rank": np.arange(len(columns)) + 1})
        .assign(**{data.feature_noun: data.features[columns].to_flat_index()})
        .assign(difference=difference, t=t, direction=np.where(t > 0, "up", "down"))
        for cluster, (columns, difference, t) in enumerate(pipeline.markers, 1)
    ]
    header = ["cluster", "rank", data.feature_noun, "difference", "t", "direction"]
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=header)
    if names is None or "gene" not in table:
        return table
    return table.join(names.describe(pd.Index(table.gene.astype(str))))


def build_feature_table(data: PreparedDataset, names: GeneNames | None) -> pd.DataFrame:
    table = pd.DataFrame({data.feature_noun: data.features.to_flat_index()})
    if names is None or "gene" not in table:
        return table
    genes = pd.Index(table.gene.astype(str))
    table = table.join(names.describe(genes)).drop(columns="description")
    return table.assign(aliases=names.format_aliases(genes))


def select_matrix_items(pipeline: ClusteringPipeline) -> Ints:
    """At most `MAX_MATRIX_ITEMS` item indices, evenly spaced in dendrogram order."""
    count = pipeline.item_count
    if count > MAX_MATRIX_ITEMS:
        emit("matrices_subsampled", count=MAX_MATRIX_ITEMS, noun=pipeline.data.noun)
    positions = np.linspace(0, count - 1, min(count, MAX_MATRIX_ITEMS)).round().astype(np.intp)
    return np.argsort(compute_node_spans(pipeline.linkage)[0][:count])[positions]


def build_consensus_table(pipeline: ClusteringPipeline, item_indices: Ints) -> pd.DataFrame:
    if pipeline.resamples is None:
        raise GraphkinError(
            f"A consensus matrix needs resampling. Set {format_option('runs')} above 0."
        )
    data, partitions = pipeline.data, pipeline.get_resampled_partitions(pipeline.k)
    names = data.names[item_indices].to_flat_index().rename(None)
    consensus = compute_consensus(partitions[:, item_indices])
    return pd.DataFrame(consensus, names.rename(data.noun), names)


def build_heat_map_table(pipeline: ClusteringPipeline, item_indices: Ints) -> pd.DataFrame:
    data, count = pipeline.data, max(1, HEAT_MAP_ROW_COUNT // pipeline.k)
    top = [column for columns, _, t in pipeline.markers for column in columns[t > 0][:count]]
    columns = (
        pd.unique(np.array(top)) if top else select_most_variable(data.values, HEAT_MAP_ROW_COUNT)
    )
    z_scores = standardise_rows(data.values[:, columns].T) * np.sqrt(len(data.values))
    features = data.features[columns].to_flat_index().rename(data.feature_noun)
    names = data.names[item_indices].to_flat_index().rename(None)
    return pd.DataFrame(z_scores[:, item_indices], features, names)


def build_influence_table(pipeline: ClusteringPipeline) -> pd.DataFrame:
    """The disputed entries first, which are also reported; then by the items that they move."""
    data = pipeline.data
    if not pipeline.constraints.group_count:
        return pd.DataFrame(columns=["kind", "a", "b", "label", "moved", "disputed", "suggested"])
    knowledge, influence, names = (
        data.prior_knowledge,
        pipeline.influence,
        data.names.to_numpy(object),
    )
    labelled, pairs = knowledge.labelled_indices, knowledge.pairs
    labels = np.append(knowledge.labels[labelled], np.full(len(pairs), -1))
    table = pd.DataFrame({
        "kind": ["label"] * len(labelled) + [*np.where(knowledge.is_must_link, "must", "cannot")],
        "a": names[np.append(labelled, pairs[:, 0])],
        "b": [None] * len(labelled) + [*names[pairs[:, 1]]],
        "label": data.get_class_names(labels),
        "moved": pd.array(influence.moved, dtype="Int64"),
        "disputed": influence.disputed,
        "suggested": data.get_class_names(influence.suggested),
    })  # fmt: skip
    table = table.iloc[argsort_names(table.a)]
    table = table.sort_values(["disputed", "moved"], ascending=False, ignore_index=True)
    emit_influence(table)
    return table


def build_graph_table(pipeline: ClusteringPipeline) -> pd.DataFrame:
    tree, data = pipeline.tree, pipeline.data
    if not isinstance(tree, GraphTree):
        raise GraphkinError(f"Only {format_option('method', 'semigraster')} has a complete graph.")
    a, b = argsort_names(data.names)[np.array(np.triu_indices(len(data.values), 1))]
    edges = {"weight": tree.weights[a, b], "similarity": tree.similarity[a, b]}
    return pd.DataFrame({"a": data.names[a], "b": data.names[b]} | edges)


def build_linkage_table(linkage: Floats, support: Floats) -> pd.DataFrame:
    merges = pd.DataFrame(linkage, columns=["left", "right", "height", "size"])
    return merges.astype({"left": int, "right": int, "size": int}).assign(support=support)
