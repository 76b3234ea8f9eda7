"""Choosing a method's settings on known sets before ranking."""

from collections.abc import Iterable

from graphkin.api.gene_inputs import read_sets
from graphkin.api.ranking.evaluate import evaluate
from graphkin.data.network import Network
from graphkin.options.ranking import EvaluateOptions, RankOptions
from graphkin.ranking.graph import WeightedQuery
from graphkin.ranking.methods import METHODS, RankingMethod
from graphkin.ranking.queries import match_sets
from graphkin.ranking.tuning import apply_tuned_settings, select_tuning_sets


def tune_method(
    network: Network, queries: Iterable[WeightedQuery], options: RankOptions
) -> RankingMethod:
    """The method at its best settings on those `tune_sets` that share no gene with a query."""
    gene_sets = read_sets(options.tune_sets, network=network, organism=options.organism)
    selected = select_tuning_sets(match_sets(network, gene_sets)[0], queries)
    sets = {name: list(network.genes[genes]) for name, genes in selected.items()}
    names = ("method", "seed", "threads", "memory", *METHODS.settings)
    forwarded = {name: options.explicit.get(name) for name in names}
    evaluation = evaluate(EvaluateOptions(network=network, sets=sets, tune=True, **forwarded))
    return apply_tuned_settings(options.methods[0], evaluation.tuning)
