"""Ranking candidates for a query."""

import pandas as pd

from graphkin.api.ranking.inputs import load_annotations, load_networks, load_queries
from graphkin.api.ranking.result import Ranking
from graphkin.diagnostics.option_usage import require_option_usage
from graphkin.diagnostics.progress import show_elapsed_time
from graphkin.options.ranking import MODULE_CANDIDATES, RankOptions
from graphkin.ranking import pipeline
from graphkin.ranking.module_analysis import ModuleAnalysis


@show_elapsed_time("Ranking")
def explain(options: RankOptions) -> Ranking:
    """Rank candidates as `rank` does, and keep the coherence tests, modules and subnetwork too.

    Returns
    -------
    Ranking
        Each table of `graphkin rank --folder`, as a DataFrame attribute named like its file.
    """
    (method,) = options.methods
    with require_option_usage():
        coexpression_network = None
        if options.expression is not None:
            from graphkin.api.ranking.coexpression import coexpression

            coexpression_network = coexpression(options)
        multilayer = load_networks(options, coexpression_network, options.direction)
        query_set = load_queries(multilayer, options)
        annotations = load_annotations(query_set, options)
        if options.tune_sets is not None:
            from graphkin.api.ranking.tuning import tune_method

            method = tune_method(multilayer.network, query_set.queries.values(), options)
    ranked = pipeline.rank_queries(query_set, method, options)
    module_queries = pipeline.select_queries_for_modules(query_set, options)
    module_analysis = ModuleAnalysis(
        query_set, module_queries, annotations, MODULE_CANDIDATES, options.seed, ranked.thread_count
    )
    settings = {"method": method.name, **method.get_values()}
    ranking = Ranking(query_set, ranked, module_analysis, settings)
    pipeline.emit_network_weights(ranking.networks, is_averaged=query_set.is_batch)
    return ranking


def rank(options: RankOptions) -> pd.DataFrame:
    """The genes most likely to belong with `genes`, best first.

    >>> import graphkin, pandas as pd
    >>> edges = pd.DataFrame({"a": list("AABC"), "b": list("BCCD")})
    >>> graphkin.rank(edges, ["A", "B"])[["rank", "gene", "links"]]
       rank gene  links
    0     1    C      2
    1     2    D      0

    Returns
    -------
    DataFrame
        candidates.tsv: up to `top` rows for each query, with `rank`, `gene`, `score` and evidence.
    """
    return explain(options).candidates
