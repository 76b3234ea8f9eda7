"""Loads the gene lists, gene sets and annotations that the options name."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

import pandas as pd

from graphkin.data.date_symbols import warn_of_dates
from graphkin.data.gene_index import GeneIndex
from graphkin.data.gene_list import GeneList
from graphkin.data.gene_names import GeneNames, merge_gene_names
from graphkin.data.gene_sets import GeneSets
from graphkin.data.gene_statistics import GeneStatistics
from graphkin.data.network import Network
from graphkin.diagnostics import emit
from graphkin.diagnostics.option_usage import record_option_usage, require_option_usage
from graphkin.enrichment.hit_selection import select_hits
from graphkin.enrichment.over_representation import AnnotationMatrix
from graphkin.io.genes import lists
from graphkin.io.genes.column_roles import ResultTableSettings
from graphkin.io.genes.names import read_names
from graphkin.io.genes.set_context import SetContext
from graphkin.io.genes.sets import read_set_entries
from graphkin.io.sources import STRING_TERMS, fetch_string_files, parse_string_taxon
from graphkin.io.tables.files import PathLike
from graphkin.io.tables.layout import LayoutSettings
from graphkin.options.declare import to_list
from graphkin.options.inputs import AnnotationOptions, ListOptions, SetOptions


def read_genes(
    source: PathLike | pd.DataFrame,
    gene_index: GeneIndex | None = None,
    settings: ResultTableSettings | None = None,
) -> GeneList:
    """Read a list of genes, perhaps with weights, or the hits of a result table."""
    table, settings = lists.open_gene_table(source), settings or ResultTableSettings()
    genes = lists.read_gene_table(table, gene_index, settings)
    if isinstance(genes, GeneStatistics):
        if settings.group in genes.contrasts:
            genes = genes.select_contrast(settings.group)
        genes = select_hits(genes, gene_index, cutoff=settings.cutoff, sign=settings.sign)
        if settings.loci:
            reason = None if "locus" in genes.hits else f"{table.name} gives no positions"
            record_option_usage("loci", reason)
    emit("gene_list_read", source=table.name, gene_count=len(genes.hits))
    return genes


def load_gene_list(options: ListOptions, gene_index: GeneIndex | None) -> GeneList:
    settings = ResultTableSettings(*(getattr(options, f.name) for f in fields(ResultTableSettings)))
    source = options.genes_file if options.genes is None else lists.to_result_table(options.genes)
    if source is None:
        return lists.to_gene_list(options.genes, gene_index, settings)
    return read_genes(source, gene_index, settings)


@require_option_usage()
def read_sets(
    source: PathLike | Mapping[str, Iterable[str]],
    *,
    pick: str | Sequence[str] = (),
    organism: str | int | None = None,
    network: Network | GeneIndex | None = None,
    set_names: PathLike | None = None,
    layout: LayoutSettings = None,
) -> GeneSets:
    """Read gene sets.

    Parameters
    ----------
    source : path, or mapping from set name to genes
    pick : str or sequence of str
        The names of the sets to keep; by default, all.
    organism : str or int, optional
        The name or taxon to take from a file that has several.
    network : Network, optional
        Selects the organism and the type of identifier, where a file has several.
    set_names : path, optional
        The OBO file of a GAF's terms, or the scheme of MIPS's categories.
    layout : mapping, optional
        Overrides the inferred format, header or columns.

    Returns
    -------
    GeneSets
        A `dict` from each set's name to the list of its genes.
    """
    gene_index = network.gene_index if isinstance(network, Network) else network
    entries, name = read_set_entries(source, SetContext(gene_index, organism, set_names), layout)
    pairs = [
        (key, value if isinstance(value, list) else list(select_hits(value, gene_index).hits.given))
        for key, value in entries
    ]
    sets = GeneSets.from_pairs(pairs, name)
    if not isinstance(source, Mapping):
        emit(
            "gene_sets_read", source=name, set_count=len(sets), gene_count=len(genes := sets.genes)
        )
        warn_of_dates(genes, name)
    pick = [pick] if isinstance(pick, str) else pick
    return sets.select(pick, name) if pick else sets


def load_sets(options: SetOptions, network: Network | GeneIndex | None) -> GeneSets:
    if options.sets is None:
        return GeneSets()
    return read_sets(
        options.sets,
        organism=getattr(options, "organism", None),
        network=network,
        pick=options.pick,
        set_names=options.set_names,
        layout=options.sets_layout,
    )


def resolve_annotation_sources(
    options: AnnotationOptions, names: GeneNames | None
) -> tuple[list[Any], GeneNames | None]:
    """Return the sources to read, and `names` merged with those that `string:TAXON` supplies."""
    sources = []
    for source in to_list(options.explicit.get("annotations", [])):
        if (taxon := parse_string_taxon(source)) is not None:
            source, *tables = fetch_string_files(taxon, content=STRING_TERMS)
            names = merge_gene_names([names, read_names(tables)])
        sources.append(source)
    return sources, names


def read_annotations(sources: Iterable[Any], ontology: Any, gene_index: GeneIndex) -> GeneSets:
    """Read the sets of all sources. A repeated name gets the number of its source."""
    sets = GeneSets()
    for number, source in enumerate(sources, 1):
        for name, genes in read_sets(source, network=gene_index, set_names=ontology).items():
            sets[f"{name} ({number})" if name in sets else name] = genes
    return sets


def load_cluster_annotations(
    genes: pd.Index, names: GeneNames | None, options: AnnotationOptions
) -> AnnotationMatrix | None:
    """Index the annotations by the clustered genes, which are the background."""
    sources, names = resolve_annotation_sources(options, names)
    if not sources:
        return None
    gene_index = GeneIndex.from_genes(genes.to_flat_index().map(str), names, "the expression table")
    sets = read_annotations(sources, options.ontology, gene_index)
    return AnnotationMatrix.from_sets(sets, gene_index)
