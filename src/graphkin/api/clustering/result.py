"""The result of `cluster`. Each table is computed on first use."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphkin.api.base_result import BaseResult
from graphkin.api.clustering.assign import assign
from graphkin.api.outputs import ResultWriter
from graphkin.api.result_files import MODEL_FILE, SHARD
from graphkin.clustering import tables
from graphkin.clustering.artefacts import find_artefacts
from graphkin.clustering.associations import build_association_table, build_survival_table
from graphkin.clustering.findings import summarise_k_selection
from graphkin.clustering.leaves import renumber_leaves
from graphkin.clustering.model import ClusterModel
from graphkin.clustering.pipeline import ClusteringPipeline
from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.shards import get_shard_slice
from graphkin.data.cohort import SampleMetadata
from graphkin.data.gene_names import GeneNames
from graphkin.data.gene_sets import build_marker_sets
from graphkin.diagnostics import emit
from graphkin.diagnostics.messages.clustering import TECHNICAL_CLUSTERS, format_k_selection
from graphkin.enrichment.over_representation import AnnotationMatrix
from graphkin.enrichment.pipelines import enrich_clusters
from graphkin.errors import GraphkinError
from graphkin.io.results.newick import format_newick
from graphkin.io.results.record import Record
from graphkin.io.results.shards import write_shard
from graphkin.options.clustering import AssignOptions
from graphkin.preprocessing.ordering import argsort_names


@dataclass(frozen=True, repr=False)
class Clustering(BaseResult):
    """Clusters, their tree and their reliability. Items are in input order."""

    command = "cluster"

    _pipeline: ClusteringPipeline
    _sheet: SampleMetadata
    _names: GeneNames | None
    _annotations: AnnotationMatrix | None = None
    _shard: str | None = None

    def __repr__(self) -> str:
        sizes = tables.format_sizes(np.bincount(self._pipeline.clusters))
        means = {"confidence": "mean", "agreement": "mean", "class": "first"}
        clusters = self.table.groupby("cluster").agg(means).dropna(axis=1, how="all")
        return "\n".join([
            f"Clustering(method={self._pipeline.method.name!r}, k={self.k}, sizes={sizes})",
            *(f"{TECHNICAL_CLUSTERS} {artefact}." for artefact in self.artefacts),
            format_k_selection(**summarise_k_selection(self._pipeline.k_selection)),
            *([clusters.to_string(float_format="{:.2f}".format)] if clusters.shape[1] else []),
        ])  # fmt: skip

    def save_shard(self, directory: Path) -> None:
        pipeline = self._pipeline
        assert pipeline.resamples and self._shard
        run_indices = np.arange(pipeline.resample_count)[get_shard_slice(self._shard)]
        write_shard(
            directory / SHARD, pipeline.fingerprint, run_indices, **vars(pipeline.resamples)
        )

    def save(self, writer: ResultWriter) -> Record:
        """Write every table. Items are sorted by name, so no byte depends on the input order."""
        pipeline, data = self._pipeline, self._pipeline.data
        if pipeline.requested_k:
            emit("k_selected", **summarise_k_selection(pipeline.k_selection))
        if pipeline.resample_count > 1 and self.k > 1 and not self.artefacts:
            adjusted = self.stability.adjusted[self.stability.chosen].item()
            emit("cluster_stability", run_count=pipeline.resample_count, adjusted_rand=adjusted)
        order = argsort_names(data.input_names)
        if ambiguous := list(data.input_names[order][~self.placed.to_numpy()[order]]):
            emit("items_not_placed", noun=data.noun, items=ambiguous)
        linkage = renumber_leaves(self.linkage, np.argsort(order))
        key = f"{data.noun} name" if data.noun in self.metadata else data.noun
        frames = {
            "clusters": self.table.iloc[order].round(4),
            "alternatives": self.alternatives.iloc[order],
            "linkage": tables.build_linkage_table(linkage, self.support.round(4)),
            "stability": self.stability.round(4),
            "evidence": self.evidence.round(4),
            "markers": self.markers.round(4),
            "map": self.map.iloc[order].round(4),
            "features": self.features,
            "functions": self.functions,
            "heat_map": self.heat_map.round(2).reset_index(allow_duplicates=True),
            "effects": self.effects,
            "metadata": self.metadata.iloc[order].reset_index(names=key, allow_duplicates=True),
            "associations": self.associations.map(_to_significant_digits),
            "survival": self.survival.round({"survival": 4}),
        }
        if pipeline.resample_count:
            frames["consensus"] = self.consensus.round(3).reset_index(allow_duplicates=True)
        elif pipeline.requested_resample_count != 0:  # too few items to resample
            frames["consensus"] = pd.DataFrame(columns=[key])
        if "graph" in writer.options.explicit:
            frames["graph"] = self.graph
        newick = format_newick(linkage, list(data.input_names[order]), self.support)
        texts = {MODEL_FILE: self.model.to_json(), "tree.nwk": newick}
        return writer.write(frames, texts, **self.settings)

    def assign(self, expression: Any, **options: Any) -> pd.DataFrame:
        """Assign new samples to these clusters. The options are those of `graphkin.assign`."""
        return assign(AssignOptions(clusters=self, expression=expression, **options))

    def to_obs(self, data: Any, key: str = "cluster") -> None:
        """Write the clusters and their confidence into an AnnData object's `obs`, by name."""
        if (
            self._pipeline.data.noun != "sample"
            or not self.clusters.index.isin(data.obs_names).all()
        ):
            raise GraphkinError("That AnnData object lacks some of the clustered samples.")
        clusters = self.clusters.astype(str).reindex(data.obs_names)
        data.obs[key] = pd.Categorical(clusters, [str(index + 1) for index in range(self.k)])
        data.obs[f"{key}_confidence"] = self.confidence.reindex(data.obs_names)

    @property
    def k(self) -> int:
        return self._pipeline.k

    @property
    def settings(self) -> dict[str, Any]:
        """The method's settings, the data type and the runs, with the defaults filled in."""
        pipeline, data = self._pipeline, self._pipeline.data
        return pipeline.method.get_values() | {
            "kind": data.data_type,
            "runs": pipeline.resample_count,
        }

    @cached_property
    def clusters(self) -> pd.Series:
        """By item, its cluster: from 1, the largest, to k."""
        return tables.to_item_series(self._pipeline.data, self._pipeline.clusters + 1, "cluster")

    @cached_property
    def confidence(self) -> pd.Series:
        """By item, the probability that it is in its correct class. NaN with one cluster."""
        return tables.to_item_series(self._pipeline.data, self._pipeline.confidence, "confidence")

    @cached_property
    def agreement(self) -> pd.Series:
        """By item, the fraction of resamples that keep it in its cluster. NaN with one cluster."""
        return tables.build_agreement_series(self._pipeline)

    @cached_property
    def placed(self) -> pd.Series:
        """By item: false if it has no label and its confidence is barely above 1/k."""
        return tables.build_placed_series(self._pipeline)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each item's cluster, confidence, label, cluster's class, agreement and `placed`."""
        return tables.build_cluster_table(self._pipeline)

    @cached_property
    def alternatives(self) -> pd.DataFrame:
        """Each item's cluster at the next best values of k, the best first."""
        return tables.build_alternatives_table(self._pipeline)

    @cached_property
    def model(self) -> ClusterModel:
        return ClusterModel.from_pipeline(self._pipeline, self._names)

    @property
    def metadata(self) -> pd.DataFrame:
        """The sample metadata, with a row for each item."""
        return self._sheet.table.reindex(self._pipeline.data.input_names)

    @cached_property
    def associations(self) -> pd.DataFrame:
        """Each column of the sample metadata, tested against the clusters; the strongest first."""
        labels = tables.build_label_series(self._pipeline.data)
        return build_association_table(self._sheet, self.clusters, labels, self._pipeline.seed)

    @cached_property
    def artefacts(self) -> list[str]:
        """The technical covariates that the clusters follow: depth, missing values or a batch."""
        return find_artefacts(self._pipeline, self.associations)

    @cached_property
    def survival(self) -> pd.DataFrame:
        """Each cluster's Kaplan–Meier curve. `associations` has the log-rank test."""
        return build_survival_table(self._sheet, self.clusters, self._pipeline.seed)

    @cached_property
    def linkage(self) -> Floats:
        """The tree for `scipy.cluster.hierarchy`. Its last k − 1 merges join the clusters."""
        return renumber_leaves(self._pipeline.linkage, self._pipeline.data.order)

    @cached_property
    def support(self) -> Floats:
        """By row of `linkage`, the fraction of resamples that recover the branch."""
        resamples = self._pipeline.resamples
        return resamples.compute_support() if resamples else np.full(len(self.linkage), np.nan)

    @cached_property
    def stability(self) -> pd.DataFrame:
        """The constrained Rand index between resamples, at k and, if it was selected, near it."""
        return tables.build_stability_table(self._pipeline)

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """For each k: its rank, its validity measures, and whether its clusters are clear."""
        return tables.build_k_selection_table(self._pipeline)

    @cached_property
    def consensus(self) -> pd.DataFrame:
        """How often two items share a cluster, in dendrogram order, for up to 1,000 items."""
        return tables.build_consensus_table(self._pipeline, self._matrix_items)

    @cached_property
    def markers(self) -> pd.DataFrame:
        """The features that distinguish each cluster: up-regulated, then down-regulated."""
        return tables.build_marker_table(self._pipeline, self._names)

    @cached_property
    def map(self) -> pd.DataFrame:
        """Each item on the first two principal components of the weighted features."""
        return tables.build_pca_table(self._pipeline)

    @cached_property
    def features(self) -> pd.DataFrame:
        """All features that the markers were selected from."""
        return tables.build_feature_table(self._pipeline.data, self._names)

    @cached_property
    def functions(self) -> pd.DataFrame:
        """The gene sets enriched in each cluster's up-regulated markers, or in its genes."""
        if not self._annotations or self.k == 1:
            return enrich_clusters({}, None)
        if self._pipeline.data.noun == "sample":
            return enrich_clusters(build_marker_sets(self.markers), self._annotations)
        groups = self.clusters.groupby(self.clusters)
        gene_lists = {str(cluster): list(genes.index.map(str)) for cluster, genes in groups}
        return enrich_clusters(gene_lists, self._annotations)

    @cached_property
    def heat_map(self) -> pd.DataFrame:
        """Z-scores of the top markers, or else the most variable features, in dendrogram order."""
        return tables.build_heat_map_table(self._pipeline, self._matrix_items)

    @cached_property
    def effects(self) -> pd.DataFrame:
        """For each label or constraint: how many items move without it, and if it is disputed."""
        return tables.build_influence_table(self._pipeline)

    @cached_property
    def graph(self) -> pd.DataFrame:
        """Semigraster's complete graph: each edge's weight, and its similarity after the walk."""
        return tables.build_graph_table(self._pipeline)

    @cached_property
    def _matrix_items(self) -> Ints:
        return tables.select_matrix_items(self._pipeline)


def _to_significant_digits(cell: object) -> object:
    return float(f"{cell:.4g}") if isinstance(cell, float) else cell
