"""The public function `enrich`."""

import pandas as pd

from graphkin.api import gene_inputs
from graphkin.data.gene_index import GeneIndex
from graphkin.data.gene_list import GeneList
from graphkin.diagnostics import collect_diagnostics
from graphkin.diagnostics.option_usage import require_option_usage
from graphkin.diagnostics.progress import show_elapsed_time
from graphkin.enrichment.pipelines import enrich_gene_list
from graphkin.io.genes.lists import read_background
from graphkin.io.genes.names import read_names
from graphkin.options.ranking import EnrichOptions


@show_elapsed_time("Testing sets")
def enrich(options: EnrichOptions) -> pd.DataFrame:
    """Test each set for over-representation in a list, by Fisher's one-sided exact test.

    >>> import graphkin
    >>> sets = {"vowels": list("AEI"), "others": list("BCDFGH")}
    >>> graphkin.enrich(list("AEI"), sets)[["set", "overlap", "size"]]
          set  overlap  size
    0  vowels        3     3
    1  others        0     6

    Returns
    -------
    DataFrame
        One row per tested set, in order of `p_value`.
    """
    with require_option_usage():
        sources, names = gene_inputs.resolve_annotation_sources(options, read_names(options.names))
        # The list selects the sets' identifier type, and the sets then select the list's column.
        with collect_diagnostics(propagate=False):
            draft = gene_inputs.load_gene_list(options, None)
        listed = GeneIndex.from_genes([*draft.hits.given, *(draft.background or ())], names)
        sets = gene_inputs.load_sets(options, listed)
        sets |= gene_inputs.read_annotations(sources, options.ontology, listed)
        annotated = GeneIndex.from_genes(sets.genes, names, "the sets")
        gene_list = gene_inputs.load_gene_list(options, annotated)
        background = read_background(options.background, annotated) or gene_list.background
    size_range = options.min_size, options.max_size
    return enrich_gene_list(GeneList(gene_list.hits, background), sets, annotated, size_range)
