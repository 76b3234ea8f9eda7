"""Ranking methods: one per file, each a subclass of `RankingMethod`."""

from typing import TYPE_CHECKING

from graphkin.errors import GraphkinError, format_option
from graphkin.options.methods import Method, Registry
from graphkin.ranking.scorer import Scorer, Weights

if TYPE_CHECKING:
    from graphkin.ranking.graph import RankingGraph

DEFAULT_METHOD = "kinship"
DIRECTED_METHOD = "target-enrichment"  # the default on a directed network


class RankingMethod(Method):
    """The interface of a ranking method. An instance is the method at one choice of its settings.

    To add a method, put one subclass in a new file of this package; `edge_sum.py` is the shortest
    example and `random_walk.py` a complete one. The file's name is the method's name, with hyphens
    for underscores. Commands, configs and the Python functions then offer it, and graphkin supplies
    its p-values, cross-validation and evaluation.

    - Set `phrase`, which describes the method in the report, and `citation` if it is published.
    - Declare each setting with `declare_option`. A setting with a `grid` can be tuned.
    - Implement `prepare`. The other members are optional.
    - Import NumPy and SciPy inside `prepare`, since every command imports this file at start-up.
    - Run `scripts/generate.py`, which updates the config schema and the type stubs.
    """

    @property
    def slow(self) -> bool:
        """Whether the workflow should shard a benchmark, since scoring dominates its run time."""
        return False

    def prepare(self, weights: Weights, seed: int) -> Scorer:
        """Do the work that all queries on an undirected network share.

        Parameters
        ----------
        weights : csr_array of shape (genes, genes)
            Symmetric positive edge weights, without a diagonal. A row may be empty. Other methods
            share the matrix, so do not modify it.
        seed : int
            The only permitted source of randomness.

        Returns
        -------
        Scorer
            The function that scores queries, with its cost and properties.
        """
        raise NotImplementedError

    def prepare_directed(self, adjacency: Weights) -> Scorer:
        """Like `prepare`, for a directed network. Override it to support the option `direction`.

        Parameters
        ----------
        adjacency : csr_array of shape (genes, genes)
            Entry (i, j) is the weight of the step from i to j, away from the query. For
            `direction="upstream"` the edges are already reversed.

        Returns
        -------
        Scorer
            With `local=True`: an unreachable gene must score 0.
        """
        raise GraphkinError(
            f"{format_option('method', self.name)} does not support directed networks. Choose "
            f"{DIRECTED_METHOD}, random-walk or p-laplacian, or omit {format_option('direction')}."
        )

    def prepare_graph(self, graph: RankingGraph, seed: int) -> Scorer:
        """Dispatch to the two methods above. Override it to use the separate `graph.layers`."""
        weights = graph.weights
        return self.prepare_directed(weights) if graph.directed else self.prepare(weights, seed)

    def emit_error_bound(self, label: str, error: float) -> None:
        """Emit a diagnostic, naming the method as `label`, on a run's largest error bound.

        `error` is NaN unless the scorer has `score_with_error`.
        """


METHODS = Registry(__name__, RankingMethod)
