"""The public function `modules`, and its result."""

from functools import cached_property

import pandas as pd

from graphkin.api.base_result import BaseResult
from graphkin.api.outputs import ResultWriter
from graphkin.api.ranking.inputs import load_annotations, load_networks, load_single_query
from graphkin.diagnostics.option_usage import require_option_usage
from graphkin.diagnostics.progress import show_elapsed_time
from graphkin.io.results.record import Record
from graphkin.options.ranking import ModuleOptions
from graphkin.ranking.module_analysis import ModuleAnalysis
from graphkin.ranking.queries import SINGLE_QUERY


class Modules(BaseResult):
    """The tables of `graphkin modules --folder`."""

    command = "modules"

    def __init__(self, analysis: ModuleAnalysis) -> None:
        self._analysis = analysis
        self.summary = analysis.summary.drop(columns="query")

    def save(self, out: ResultWriter) -> Record:
        tables = {"genes": self.genes, "modules": self.summary}
        tables |= {"module_candidates": self.candidates, "functions": self.functions}
        tables |= {"hits": self._analysis.hits, "names": self._analysis.query_set.match.table}
        return out.write(tables)

    @cached_property
    def genes(self) -> pd.DataFrame:
        """Each gene's module, from 1, or 0 for none. Those that the network lacks come last."""
        return self._analysis.build_gene_table(SINGLE_QUERY)

    @property
    def candidates(self) -> pd.DataFrame:
        return self._analysis.candidates.drop(columns="query")

    @cached_property
    def functions(self) -> pd.DataFrame:
        return self._analysis.compute_enrichment().drop(columns="query")


@show_elapsed_time("Finding modules")
def modules(options: ModuleOptions) -> Modules:
    """Split a list into modules: their significance, direction, functions and candidates.

    >>> import graphkin, pandas as pd
    >>> edges = pd.DataFrame({"a": [*"AABDDE", *"GIKMOQSUWY"], "b": [*"BCCEFF", *"HJLNPRTVXZ"]})
    >>> graphkin.modules(edges, list("ABCDEFG")).genes.module.tolist()
    [1, 1, 1, 2, 2, 2, 0]

    Returns
    -------
    Modules
        With the tables `summary`, `genes`, `candidates` and `functions`.
    """
    with require_option_usage():
        query_set = load_single_query(load_networks(options), options)
        annotations = load_annotations(query_set, options)
    settings = options.top, options.seed, options.threads
    return Modules(ModuleAnalysis(query_set, [SINGLE_QUERY], annotations, *settings))
