"""The public function `annotate`."""

from dataclasses import replace

import pandas as pd

from graphkin.api import gene_inputs
from graphkin.api.ranking.inputs import load_networks
from graphkin.diagnostics.option_usage import require_option_usage
from graphkin.diagnostics.progress import show_elapsed_time
from graphkin.options.ranking import AnnotateOptions
from graphkin.ranking.membership import predict_memberships


@show_elapsed_time("Scoring sets")
def annotate(options: AnnotateOptions) -> pd.DataFrame:
    """Predict the sets that each gene most likely belongs to.

    >>> import graphkin, pandas as pd
    >>> edges = pd.DataFrame({"a": list("AABXXD"), "b": list("BCCABE")})
    >>> graphkin.annotate(edges, "X", {"near": list("ABC"), "far": list("DEF")}).support.item()
    'Linked to A and B. Shares partners with C.'

    Returns
    -------
    DataFrame
        One row per gene and set, best first. `member` says if the set already lists the gene.
    """
    with require_option_usage():
        multilayer = load_networks(options)
        sources, names = gene_inputs.resolve_annotation_sources(options, multilayer.network.names)
        gene_index = replace(multilayer.network.gene_index, names=names)
        sets = gene_inputs.load_sets(options, gene_index)
        sets |= gene_inputs.read_annotations(sources, options.ontology, gene_index)
        gene_list = gene_inputs.load_gene_list(options, gene_index)
    return predict_memberships(multilayer, gene_index, gene_list, sets, options)
