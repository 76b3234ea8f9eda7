"""Loads the networks, queries and annotations of a ranking."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from graphkin.api import gene_inputs
from graphkin.api.ranking.similarity_cache import load_or_compute_similarity
from graphkin.api.read_network import read_network
from graphkin.data.gene_index import GeneIndex
from graphkin.data.gene_list import GeneList
from graphkin.data.network import Network
from graphkin.enrichment.over_representation import AnnotationMatrix
from graphkin.io.genes.lists import read_background
from graphkin.io.genes.markers import read_cluster_markers
from graphkin.io.genes.names import read_names
from graphkin.options.declare import to_list
from graphkin.options.inputs import AnnotationOptions, ListOptions, NetworkOptions
from graphkin.options.ranking import RankOptions
from graphkin.ranking.multilayer import MultilayerNetwork, build_multilayer_network
from graphkin.ranking.queries import QuerySet, build_set_queries, build_single_query

_LAYER_OPTIONS = "threshold", "channel", "organism", "interactions", "network_layout"


def _read_networks(options: NetworkOptions, extra: Network | None) -> Iterator[Network]:
    names = read_names(options.names)
    sources = [source for source in to_list(options.network) if source is not None]
    for source, overrides in zip(sources, options.layers or [{}] * len(sources), strict=True):
        settings = {name: getattr(options, name) for name in _LAYER_OPTIONS} | overrides
        if string := settings.pop("string", None):  # the workflow has staged its three files
            source, settings["cache"] = string, Path(source).parent
        yield read_network(source, names=names, layout=settings.pop("network_layout"), **settings)
    if extra:
        yield replace(extra, names=names)


def load_networks(
    options: NetworkOptions, extra: Network | None = None, direction: str | None = None
) -> MultilayerNetwork:
    """Combine the options' networks, and an `extra` one that was built from other data."""
    return build_multilayer_network(
        list(_read_networks(options, extra)), direction, load_or_compute_similarity
    )


def load_single_query(
    multilayer: MultilayerNetwork, options: ListOptions, gene_list: GeneList | None = None
) -> QuerySet:
    gene_index = multilayer.network.gene_index
    gene_list = gene_list or gene_inputs.load_gene_list(options, gene_index)
    query_set = build_single_query(multilayer, gene_list)
    background = read_background(options.background, gene_index) or gene_list.background
    return replace(query_set, background=background)


def load_queries(multilayer: MultilayerNetwork, options: RankOptions) -> QuerySet:
    gene_index, background = multilayer.network.gene_index, None
    if options.clusters is not None:
        sets, background = read_cluster_markers(options.clusters, gene_index)
    elif options.sets is None:
        return load_single_query(multilayer, options)
    else:
        sets = gene_inputs.load_sets(options, gene_index)
        if len(options.pick) == 1:
            (genes,) = sets.values()
            return load_single_query(multilayer, options, GeneList.from_names(genes))
    query_set = build_set_queries(multilayer, sets)
    background = read_background(options.background, gene_index) or background
    return replace(query_set, background=background)


def load_annotations(query_set: QuerySet, options: AnnotationOptions) -> AnnotationMatrix | None:
    """Index the annotations by the network's genes, and by any other background genes."""
    network = query_set.multilayer.network
    sources, names = gene_inputs.resolve_annotation_sources(options, network.names)
    if not sources:
        return None
    gene_index = GeneIndex(network.genes, names=names).extend(query_set.list_background_names())
    sets = gene_inputs.read_annotations(sources, options.ontology, gene_index)
    return AnnotationMatrix.from_sets(sets, gene_index)
