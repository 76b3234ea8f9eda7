"""Clustering samples or genes from a little prior knowledge."""

from pathlib import Path

from graphkin.api.clustering.result import Clustering
from graphkin.api.cohort import read_cohort
from graphkin.api.gene_inputs import load_cluster_annotations
from graphkin.api.result_files import SHARD
from graphkin.clustering.findings import emit_artefacts, emit_clusters
from graphkin.clustering.pipeline import ClusteringPipeline
from graphkin.clustering.resampling import Resamples
from graphkin.clustering.validation import validate_batches, validate_item_count
from graphkin.compute.shards import get_shard_slice
from graphkin.diagnostics import emit
from graphkin.diagnostics.option_usage import require_option_usage
from graphkin.diagnostics.progress import show_elapsed_time
from graphkin.io.genes.names import read_names
from graphkin.io.results.shards import read_shards
from graphkin.options.clustering import ClusterOptions
from graphkin.options.declare import to_list
from graphkin.preprocessing.dataset import PreparedDataset, prepare_dataset


def _read_dataset(options: ClusterOptions) -> PreparedDataset:
    cohort, items = read_cohort(options), options.items
    sample_count, gene_count = cohort.assay.shape
    # The pipeline checks again, as preprocessing may drop genes; that needs at least two items.
    validate_item_count(gene_count if items == "genes" else sample_count, items, options.k)
    arguments = options.get_preprocessing_arguments()
    return prepare_dataset(cohort, items=items, limit_memory=True, **arguments)


@show_elapsed_time("Clustering")
def cluster(options: ClusterOptions) -> Clustering:
    """Cluster a table with samples in rows, an array, an AnnData object or an expression file.

    >>> import graphkin
    >>> points = {"x": {"a": 0, "b": 1, "c": 2, "d": 10}}
    >>> graphkin.cluster(points, k=2, runs=0).clusters.to_dict()
    {'a': 1, 'b': 1, 'c': 1, 'd': 2}

    Returns
    -------
    Clustering
        Each item's cluster and confidence, the tree, the markers and the other result tables.
    """
    data = _read_dataset(options)
    metadata, names = data.metadata, read_names(options.names)
    validate_batches(data, metadata)
    if metadata.batch:
        emit("cluster_batches_removed", columns=metadata.batch, keeps_classes=len(data.classes) > 1)
    with require_option_usage():
        genes = data.features if options.items == "samples" else data.input_names
        annotations = None if options.shard else load_cluster_annotations(genes, names, options)
    pipeline = ClusteringPipeline(data, options)
    pipeline.fit()
    emit_clusters(pipeline)
    if options.resamples:
        paths = [Path(directory, SHARD) for directory in to_list(options.resamples)]
        arrays = read_shards(paths, pipeline.fingerprint, pipeline.resample_count)
        pipeline.resamples = Resamples(*arrays) if pipeline.resample_count else None
    elif pipeline.resample_count or options.shard:
        pipeline.resample(range(pipeline.resample_count)[get_shard_slice(options.shard)])
    result = Clustering(pipeline, metadata, names, annotations, options.shard)
    emit_artefacts(pipeline, result.artefacts, is_shard=bool(options.shard))
    return result
