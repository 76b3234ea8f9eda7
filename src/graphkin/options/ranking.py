"""The options of the analyses that rank genes."""

from dataclasses import replace
from typing import Any, ClassVar, Literal

from graphkin.errors import GraphkinError, format_option
from graphkin.options import inputs
from graphkin.options.declare import REQUIRED, Option, Options, declare_option
from graphkin.options.inputs import declare_file
from graphkin.options.methods import WithMethods
from graphkin.ranking.methods import DEFAULT_METHOD, DIRECTED_METHOD, METHODS, RankingMethod

TOP_K = (1, 5, 10, 20)
LONG_QUERY = 40  # genes
MODULE_CANDIDATES = 10
SET_SIZES = 3, 2000  # of the sets that are tested


def _make_required(option: Any) -> Any:
    """The same option, for an analysis that cannot do without it."""
    return replace(option, default=REQUIRED)


class CoexpressionOptions(inputs.ExpressionOptions, inputs.LogOptions, inputs.ThreadOptions):
    heading = "expression"
    positional: ClassVar[tuple[str, ...]] = ("expression",)

    neighbours: int = declare_option(
        10, "link each gene to its K best correlated", "K", minimum=1, needs=("expression",)
    )


class _RankingOptions(
    inputs.NetworkOptions, inputs.SetOptions, inputs.RandomOptions, WithMethods[RankingMethod]
):
    registry = METHODS
    heading = "options"

    memory: int = declare_option(
        2000,
        "working memory to aim for, beside the network itself",
        "MB",
        minimum=1,
        affects_result=False,
    )


class _CandidateOptions(Options):
    heading = "candidates"

    top: int = declare_option(20, "candidates to list for each query; 0 lists all", "N", minimum=0)


class RankOptions(
    _RankingOptions,
    inputs.ListOptions,
    inputs.AnnotationOptions,
    _CandidateOptions,
    CoexpressionOptions,
):
    heading = "ranking; the query is one of --genes, --genes-file, --sets and --clusters"
    positional = ("network", "genes")

    clusters: Any = declare_option(
        None,
        "a directory that cluster wrote; each cluster's markers are a query",
        "DIR",
        file=True,
        python_type="Clusters",
    )
    direction: Literal["downstream", "upstream"] | None = declare_option(
        None, "treat edges as directed from their first gene to their second, or the reverse"
    )
    modules: bool | None = declare_option(
        None, f"split each query into modules; yes from {LONG_QUERY} genes, unless with direction"
    )
    expression: Any = declare_file(
        "a table whose co-expression network joins any others", "Expression"
    )
    method: str = declare_option(
        DEFAULT_METHOD,
        f"how to score candidates; {DIRECTED_METHOD} with direction",
        choices=METHODS.list_names,
    )
    tune_sets: Any = declare_file("gene sets on which to choose the method's settings", "Sets")
    evidence: bool | None = declare_option(
        None,
        "give support, p-values and leave-one-out validation; yes unless the method is too slow",
    )
    random_queries: int | None = declare_option(
        None,
        "permutations behind the p-values; 39 to 199, by their cost, unless set",
        "N",
        minimum=1,
    )

    def check(self) -> None:
        self.require_one("genes", "genes_file", "sets", "clusters")
        if self.direction and "method" not in self.supplied:
            self.method = DIRECTED_METHOD
        if self.direction and (self.modules or self.tune_sets is not None):
            raise GraphkinError(
                f"{format_option('direction', self.direction)} cannot be combined with "
                f"{format_option('modules')} or {format_option('tune_sets')}, which require an "
                "undirected network."
            )
        if self.evidence is False and self.random_queries:
            raise GraphkinError(
                f"{format_option('random_queries', self.random_queries)} has no effect, as "
                f"{format_option('evidence')} was turned off."
            )
        super().check()


class ModuleOptions(
    inputs.NetworkOptions, inputs.ListOptions, inputs.AnnotationOptions, inputs.RandomOptions
):
    heading = "modules"
    positional = ("network", "genes")

    network: Any = _make_required(inputs.NetworkOptions.network)
    top: int = declare_option(
        MODULE_CANDIDATES, "candidates to list for each module", "N", minimum=1
    )

    def check(self) -> None:
        self.require_one("genes", "genes_file")
        super().check()


class _GeneSetTestOptions(inputs.ListOptions, inputs.SetOptions, inputs.AnnotationOptions):
    heading = "gene sets"

    min_size: int = declare_option(SET_SIZES[0], "leave out sets with fewer genes", "N", minimum=1)
    max_size: int = declare_option(SET_SIZES[1], "leave out sets with more", "N", minimum=1)

    def check(self) -> None:
        self.require_one("genes", "genes_file")
        if self.explicit.keys().isdisjoint({"sets", "annotations"}):
            raise GraphkinError(
                f"Give the gene sets, as {format_option('sets')} or {format_option('annotations')}."
            )
        super().check()


class EnrichOptions(_GeneSetTestOptions):
    heading = "gene sets"
    positional = ("genes", "sets")

    names: Any = inputs.NetworkOptions.names
    organism: str | None = inputs.NetworkOptions.organism


class AnnotateOptions(inputs.NetworkOptions, _GeneSetTestOptions):
    heading = "gene sets"
    positional = ("network", "genes", "sets")

    network: Any = _make_required(inputs.NetworkOptions.network)
    top: int = declare_option(
        10, "sets to list for each gene; 0 lists all with any evidence", "N", minimum=0
    )

    def check(self) -> None:
        if self.background is not None:
            raise GraphkinError(
                f"{format_option('background')} has no effect on a gene's sets. Leave it out."
            )
        super().check()


class SummaryOptions(Options):
    heading = "summary"

    top_k: tuple[int, ...] = declare_option(
        TOP_K,
        "cut-offs at which a hidden gene counts as found, beside these four",
        "K",
        minimum=1,
        may_be_empty=True,
    )
    baseline: str | None = declare_option(None, "give differences from this method only", "METHOD")
    tune: bool = declare_option(False, "also choose settings by cross-validation over the sets")


class SummariseOptions(SummaryOptions):
    positional = ("results",)

    results: Any = declare_option(
        REQUIRED,
        "directories that evaluate wrote",
        "DIR",
        python_type="Evaluations",
        affects_result=False,
    )


class EvaluateOptions(_RankingOptions, SummaryOptions):
    heading = "hold-out"
    positional = ("network", "sets")
    compares_settings = True

    network: Any = _make_required(inputs.NetworkOptions.network)
    sets: Any = _make_required(inputs.SetOptions.sets)
    method: tuple[str, ...] = declare_option(
        (DEFAULT_METHOD,), "the methods to compare", choices=METHODS.list_names
    )
    folds: int | None = declare_option(
        None, "hold out each set in K parts, in place of gene by gene", "K", minimum=2
    )
    min_size: int = declare_option(
        3, "leave out sets with fewer members in the network", "N", minimum=2
    )
    max_size: int = declare_option(50, "leave out sets with more", "N", minimum=2)
    shard: str | None = inputs.declare_shard("run every N-th set, from the I-th")

    def check(self) -> None:
        if self.min_size > self.max_size:
            raise GraphkinError(
                f"{format_option('min_size', self.min_size)} must not exceed "
                f"{format_option('max_size', self.max_size)}."
            )
        if self.shard and (self.tune or self.baseline):
            raise GraphkinError(
                f"{format_option('tune')} and {format_option('baseline')} need all the shards, not "
                f"{format_option('shard', self.shard)}. Give them to summarise."
            )
        super().check()
        if self.tune and len(self.methods) == len(set(self.method)):
            varied = " or ".join(map(format_option, METHODS.tuned))
            raise GraphkinError(f"There is nothing to tune. Compare several values of {varied}.")

    def list_setting_values(self, setting: Option) -> list[Any]:
        if self.tune and setting.grid and setting.name not in self.explicit:
            return list(setting.grid)
        return super().list_setting_values(setting)
