"""The result of ranking, as tables."""

from functools import cached_property
from typing import Any

import pandas as pd

from graphkin.api.base_result import BaseResult
from graphkin.api.outputs import ResultWriter
from graphkin.api.result_files import TABLES
from graphkin.io.results.record import Record
from graphkin.ranking import tables
from graphkin.ranking.methods import DEFAULT_METHOD
from graphkin.ranking.module_analysis import ModuleAnalysis
from graphkin.ranking.pipeline import RankedQueries
from graphkin.ranking.queries import SINGLE_QUERY, QuerySet
from graphkin.ranking.subnetwork import build_subnetwork, merge_subnetworks
from graphkin.ranking.tables import concatenate_tables


class Ranking(BaseResult):
    """The tables of `graphkin rank --folder`, named as its files are, and built on first access."""

    command = "rank"

    def __init__(
        self,
        query_set: QuerySet,
        ranked: RankedQueries,
        module_analysis: ModuleAnalysis,
        settings: dict[str, Any],
    ) -> None:
        self._query_set, self._multilayer = query_set, query_set.multilayer
        self._ranked, self._results, self._module_analysis = ranked, ranked.results, module_analysis
        self.settings = settings  # the method and its settings, after defaults and tuning

    def __repr__(self) -> str:
        table = self.candidates.filter(["query", "rank", "gene", "name", "score", "p_value", "fdr"])
        text = table.head(10).to_string(index=False, float_format="{:.3g}".format)
        return f"Ranking of {len(table):,} candidates\n{text}"

    def save(self, writer: ResultWriter) -> Record:
        from graphkin.io.networks.graphml import format_graphml

        graphml = format_graphml(*self.subnetwork, bool(self._multilayer.direction))
        frames = {name: getattr(self, name) for name in TABLES[self.command].split()}
        return writer.write(frames, {"subnetwork.graphml": graphml}, **self.settings)

    @cached_property
    def candidates(self) -> pd.DataFrame:
        parts = {name: pd.DataFrame(r.columns, copy=False) for name, r in self._results.items()}
        if not self._query_set.is_batch:
            return parts[SINGLE_QUERY]
        table = concatenate_tables(parts)
        table.insert(3, "query", table.pop("query"))
        return table

    @cached_property
    def queries(self) -> pd.DataFrame:
        rows = [{"query": name, **result.summary} for name, result in self._results.items()]
        return pd.DataFrame(rows, columns=tables.QUERY_COLUMNS).astype({"recovered": "Int64"})

    @cached_property
    def members(self) -> pd.DataFrame:
        parts = {}
        for name, result in self._results.items():
            part = tables.build_member_table(
                self._multilayer, result.query, result.cross_validation
            )
            parts[name] = part.assign(**self._module_analysis.get_member_columns(name))
        return concatenate_tables(parts)

    @property
    def names(self) -> pd.DataFrame:
        return self._query_set.match.table

    @cached_property
    def genes(self) -> pd.DataFrame:
        """Every gene of the network's source, with its best rank and the query that gives it."""
        ranks, indices = self._ranked.best_ranks, self._ranked.best_query_indices
        return tables.build_gene_table(self._multilayer.network, ranks, indices, [*self._results])

    @property
    def coverage(self) -> pd.DataFrame:
        """For each list, how many of its genes the network has. One with none is no query."""
        return tables.build_coverage_table(self._query_set)

    @property
    def hits(self) -> pd.DataFrame:
        """The input statistics of each hit, whether or not the network has it."""
        return self._module_analysis.hits

    @property
    def modules(self) -> pd.DataFrame:
        return self._module_analysis.summary

    @property
    def module_candidates(self) -> pd.DataFrame:
        return self._module_analysis.candidates

    @cached_property
    def functions(self) -> pd.DataFrame:
        """The over-represented sets of each query, of its modules and of its candidates."""
        candidates = {name: result.candidates for name, result in self._results.items()}
        return self._module_analysis.compute_enrichment(candidates)

    @cached_property
    def networks(self) -> pd.DataFrame:
        """The weight of each of several networks."""
        if not self._multilayer.layers or self.settings["method"] != DEFAULT_METHOD:
            return pd.DataFrame(columns=tables.NETWORK_COLUMNS)
        parts = {
            name: tables.build_network_table(self._multilayer, result.query.members)
            for name, result in self._results.items()
        }
        return concatenate_tables(parts)

    @cached_property
    def _subnetworks(self) -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
        return {
            name: build_subnetwork(self._multilayer, result.query.members, result.candidates)
            for name, result in self._results.items()
        }

    @property
    def nodes(self) -> pd.DataFrame:
        return concatenate_tables({name: nodes for name, (nodes, _) in self._subnetworks.items()})

    @property
    def edges(self) -> pd.DataFrame:
        return concatenate_tables({name: edges for name, (_, edges) in self._subnetworks.items()})

    @property
    def subnetwork(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """All queries' nodes and edges, each once."""
        return merge_subnetworks(self.nodes, self.edges)
