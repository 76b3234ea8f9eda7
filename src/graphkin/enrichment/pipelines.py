"""Over-representation analysis of one gene list, or of each cluster's genes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from graphkin.data.gene_index import GeneIndex
from graphkin.data.gene_list import GeneList
from graphkin.diagnostics import emit
from graphkin.enrichment.over_representation import (
    ENRICHMENT_COLUMNS,
    AnnotationMatrix,
    OverRepresentationTest,
)
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list
from graphkin.stats import ALPHA


def enrich_gene_list(
    gene_list: GeneList,
    sets: Mapping[str, list[str]],
    annotated_genes: GeneIndex,
    size_range: tuple[int, int],
) -> pd.DataFrame:
    """Test every set for over-representation in a list.

    Parameters
    ----------
    gene_list : GeneList
    sets : mapping of str to list of str
    annotated_genes : GeneIndex
        The union of the sets, which is the background if `gene_list` has none.
    size_range : (int, int)
        The inclusive limits on a set's number of background genes.

    Returns
    -------
    DataFrame
        One row per tested set, with the columns `ENRICHMENT_COLUMNS`, in order of p-value.
    """
    names, background = gene_list.independent_hits.given, gene_list.background
    gene_index = annotated_genes
    if background:
        gene_index = GeneIndex.from_genes(background, annotated_genes.names).extend(names)
    annotations = AnnotationMatrix.from_sets(sets, gene_index, size_range)
    genes = gene_index.locate(names)
    if not annotations.membership[genes].nnz:
        raise GraphkinError(
            f"No gene of the list is in any set: it has {format_list(names, 3)}, and the sets have "
            f"{format_list(annotated_genes.genes, 3)}. Check the organism, or translate the "
            f"identifiers with {format_option('names')}."
        )
    if background and 2 * len(np.setdiff1d(genes, gene_index.locate(background))) > len(genes):
        raise GraphkinError(
            f"Most of the list is not in the background, which has {format_list(background, 3)}. "
            "Give all the genes that were tested, hits included, by the same names."
        )
    table = OverRepresentationTest(annotations).run(genes)
    if table.empty:
        min_size, max_size = size_range
        raise GraphkinError(
            f"No set has {min_size} to {max_size} genes. Change "
            f"{format_option('min_size', min_size)} or {format_option('max_size', max_size)}."
        )
    emit(
        "gene_sets_tested",
        set_count=len(table),
        gene_count=len(genes),
        background_size=len(gene_index.genes),
        background_type="tested" if background else "annotated",
    )
    if not background:
        emit("enrichment_without_background")
    groups = table.group[table.fdr <= ALPHA]
    emit("enriched_sets_found", set_count=len(groups), group_count=groups.nunique(), max_fdr=ALPHA)
    return table


def enrich_clusters(
    genes_by_cluster: Mapping[str, list[str]], annotations: AnnotationMatrix | None
) -> pd.DataFrame:
    """Test each cluster's genes against all the genes of `annotations`.

    Parameters
    ----------
    genes_by_cluster : mapping of str to list of str
        The keys are cluster numbers.
    annotations : AnnotationMatrix or None

    Returns
    -------
    DataFrame
        `cluster` and `ENRICHMENT_COLUMNS`, for the sets with an FDR of at most `ALPHA`.
    """
    if not (annotations and genes_by_cluster):
        return pd.DataFrame(columns=["cluster", *ENRICHMENT_COLUMNS])
    test = OverRepresentationTest(annotations)
    tables = {
        int(cluster): test.run(annotations.gene_index.locate(genes), ALPHA)
        for cluster, genes in genes_by_cluster.items()
    }
    return pd.concat(tables, names=["cluster"]).reset_index(0).reset_index(drop=True)
