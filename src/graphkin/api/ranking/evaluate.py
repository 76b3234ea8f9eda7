"""Comparing ranking methods on known gene sets."""

from graphkin.api.gene_inputs import load_sets
from graphkin.api.ranking.inputs import load_networks
from graphkin.api.ranking.summary import Evaluation
from graphkin.diagnostics.option_usage import require_option_usage
from graphkin.diagnostics.progress import show_elapsed_time
from graphkin.options.ranking import EvaluateOptions
from graphkin.ranking.evaluation import evaluate_methods, select_evaluation_sets
from graphkin.ranking.queries import match_sets
from graphkin.ranking.summary import summarise_ranks


@show_elapsed_time("Comparing methods")
def evaluate(options: EvaluateOptions) -> Evaluation:
    """Hold out each member of each set in turn, and rank it from the other members.

    Settings such as `p`, `mu` and `restart` may be lists, and every combination is run.

    >>> import graphkin, pandas as pd
    >>> edges = pd.DataFrame({"a": list("AABC"), "b": list("BCCD")})
    >>> result = graphkin.evaluate(edges, {"triangle": ["A", "B", "C"]}, method="edge-sum")
    >>> result.summary[["method", "queries", "top1"]]
         method  queries   top1
    0  edge-sum        3  100.0

    Returns
    -------
    Evaluation
        Each table of `graphkin evaluate`, as a DataFrame attribute named like its file.
    """
    with require_option_usage():
        multilayer = load_networks(options)
        network = multilayer.network
        gene_sets = load_sets(options, network)
    sets, coverage = select_evaluation_sets(
        match_sets(network, gene_sets)[0], network.name, options.min_size, options.max_size
    )
    ranks = evaluate_methods(multilayer, sets, options)
    return Evaluation(coverage=coverage, **summarise_ranks(ranks, options))
