"""The tables that describe gene lists: hits, modules, module candidates and enriched sets."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphkin.compute.arrays import Ints
from graphkin.compute.parallel import limit_blas_threads
from graphkin.diagnostics import emit
from graphkin.enrichment.over_representation import (
    ENRICHMENT_COLUMNS,
    AnnotationMatrix,
    OverRepresentationTest,
)
from graphkin.ranking.graph import build_query_matrix
from graphkin.ranking.methods.kinship import Kinship
from graphkin.ranking.queries import QuerySet
from graphkin.ranking.ranks import select_top_candidates
from graphkin.ranking.tables import (
    MAX_SUBNETWORK_CANDIDATES,
    build_candidate_columns,
    build_gene_columns,
    build_support_columns,
    concatenate_tables,
    get_display_names,
)
from graphkin.stats import ALPHA

if TYPE_CHECKING:
    from graphkin.ranking.modules import ModulePartition

MIN_DIRECTION_FRACTION = 0.75  # of a module's signed genes, for it to have their direction
SUMMARY_GENE_COUNT = 8
SUMMARY_CANDIDATE_COUNT = 3
MODULE_COLUMNS = [
    *("query", "module", "size", "p_value", "significant", "direction", "up", "down"),
    *("function", "genes", "candidates"),
]


class ModuleAnalysis:
    """The modules and enriched sets of some queries. Each table is computed on first access.

    Parameters
    ----------
    query_set : QuerySet
    query_names : sequence of str
        The queries to partition into modules.
    annotations : AnnotationMatrix or None
        The sets to test. Its gene index must contain the network's genes.
    candidate_count : int
        The number of candidates to list for each module.
    seed, threads : int
    """

    def __init__(
        self,
        query_set: QuerySet,
        query_names: Sequence[str],
        annotations: AnnotationMatrix | None,
        candidate_count: int,
        seed: int,
        threads: int,
    ) -> None:
        self.query_set, self._query_names, self._annotations = query_set, query_names, annotations
        self._candidate_count, self._seed, self._threads = candidate_count, seed, threads
        self._network = query_set.multilayer.network

    @cached_property
    def _partitions(self) -> dict[str, ModulePartition]:
        if not self._query_names:
            return {}
        from graphkin.ranking.modules import find_modules  # deferred, as it loads numba

        graph, queries = self.query_set.graph, self.query_set.queries
        partitions = {
            name: find_modules(graph, queries[name].members, self._seed, self._threads)
            for name in self._query_names
        }
        p_values = np.concatenate([partition.p_values for partition in partitions.values()])
        significant_count = (p_values <= ALPHA).sum()
        emit("modules_found", module_count=len(p_values), significant_count=significant_count)
        return partitions

    def _iter_modules(self, name: str) -> Iterator[tuple[int, Ints]]:
        """Yield the number and the gene indices of each module of a query."""
        labels, members = self._partitions[name].labels, self.query_set.queries[name].members
        for module in range(1, labels.max() + 1):
            yield module, members[labels == module]

    def get_member_columns(self, name: str) -> dict[str, Any]:
        """Return, for a query's genes in the network, their modules and their statistics."""
        columns = {"module": self._partitions[name].labels} if name in self._partitions else {}
        if self.query_set.is_batch:
            return columns
        hits = self.query_set.describe_hits(name).drop_duplicates("index").set_index("index")
        hits = hits.filter(["significance", "effect", "direction"])
        hits = hits.reindex(self.query_set.queries[name].members)
        return columns | {str(key): column.to_numpy() for key, column in hits.items()}

    def build_gene_table(self, name: str) -> pd.DataFrame:
        """Return a list's genes by module, then those in none, then those outside the network."""
        identifiers = build_gene_columns(self._network, self.query_set.queries[name].members)
        inside = pd.DataFrame({"gene": None} | self.get_member_columns(name) | identifiers)
        inside = inside.sort_values("module", key=lambda m: m.where(m > 0), kind="stable")
        outside = self.query_set.describe_hits(name).query("index < 0")
        outside = outside.rename(columns={"given": "gene"})
        parts = inside.assign(in_network=True), outside.assign(module=0, in_network=False)
        return pd.concat(filter(len, parts), ignore_index=True)[parts[0].columns]

    @cached_property
    def hits(self) -> pd.DataFrame:
        """All hits of a single list, each with its gene in the network or ""."""
        if self.query_set.is_batch:
            return pd.DataFrame(columns=["given", "gene"])
        (hits,) = (gene_list.hits for gene_list in self.query_set.lists.values())
        # The query's own matches cover only the lead gene of each locus.
        genes = {name: gene for name, gene, _ in self._network.gene_index.match(hits.given).rows}
        table = hits.assign(gene=hits.given.map(genes).astype("str").fillna(""))
        table = table[["given", "gene", *hits.columns[1:]]]
        if names := self._network.names:
            table.insert(2, "name", names.describe(pd.Index(table.given))["name"])
        return table

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """For each module, the best genes outside its query, by the method kinship."""
        by_query = {}
        for name in self._partitions:
            modules = self._iter_modules(name)
            if tables := {module: self._rank_candidates(name, genes) for module, genes in modules}:
                by_query[name] = concatenate_tables(tables, "module")
        columns = ["query", "module", "rank", "gene", "score"]
        return concatenate_tables(by_query) if by_query else pd.DataFrame(columns=columns)

    def _rank_candidates(self, name: str, members: Ints) -> pd.DataFrame:
        multilayer, graph = self.query_set.multilayer, self.query_set.graph
        with limit_blas_threads():
            scorer = graph.get_scorer(Kinship(), self._seed)
            (scores,), _ = graph.score_candidates(
                scorer, build_query_matrix([members], graph.gene_count)
            )
        scores[self.query_set.queries[name].members] = np.nan
        genes, _, top_scores = select_top_candidates(scores, self._candidate_count)
        first_columns, last_columns = build_candidate_columns(multilayer, genes, top_scores)
        columns = first_columns | build_support_columns(multilayer, members, genes) | last_columns
        return pd.DataFrame(columns)

    @cached_property
    def _annotation_rows(self) -> Ints:
        """For each gene of the network, its index in the annotations."""
        assert self._annotations
        return self._annotations.gene_index.genes.get_indexer(self._network.genes)

    @cached_property
    def _module_enrichment(self) -> dict[str, dict[str, pd.DataFrame]]:
        if not self._annotations:
            return {}
        rows = self._annotation_rows
        test = OverRepresentationTest(self._annotations, rows[self.query_set.graph.background])
        return {
            name: {
                f"module {module}": test.run(rows[members], ALPHA)
                for module, members in self._iter_modules(name)
            }
            for name in self._partitions
        }

    def compute_enrichment(self, candidates: Mapping[str, Ints] | None = None) -> pd.DataFrame:
        """Test each query, its modules and its `candidates`, each against its own background.

        Returns `query`, `of` and `ENRICHMENT_COLUMNS`, for sets with an FDR of at most `ALPHA`.
        """
        annotations, query_set, by_query = self._annotations, self.query_set, {}
        if not annotations:
            return pd.DataFrame(columns=["query", "of", *ENRICHMENT_COLUMNS])
        locate, rows = annotations.gene_index.locate, self._annotation_rows
        lists = {n: locate(query_set.lists[n].independent_hits.given) for n in query_set.queries}
        tested = locate(query_set.background) if query_set.background else rows
        background = np.unique(np.concatenate([tested, *lists.values()]))
        query_test = OverRepresentationTest(annotations, background)
        for name, genes in lists.items():
            tables = {"query": query_test.run(genes, ALPHA)}
            if candidates and len(candidates[name]):
                non_members = np.delete(rows, query_set.queries[name].members)
                test = OverRepresentationTest(annotations, non_members)
                tables["candidates"] = test.run(
                    rows[candidates[name][:MAX_SUBNETWORK_CANDIDATES]], ALPHA
                )
            by_query[name] = concatenate_tables(
                tables | self._module_enrichment.get(name, {}), "of"
            )
        return concatenate_tables(by_query)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row per module, with the columns `MODULE_COLUMNS`."""
        rows, top = [], self.candidates[self.candidates["rank"] <= SUMMARY_CANDIDATE_COUNT]
        top_names = top.get("name", top.gene).groupby([top["query"], top.module]).agg(", ".join)
        for name, partition in self._partitions.items():
            labels = partition.labels
            directions = self.get_member_columns(name).get("direction", np.full(len(labels), ""))
            for module, members in self._iter_modules(name):
                p_value = partition.p_values[module - 1]
                up, down = (np.sum(directions[labels == module] == d) for d in ("up", "down"))
                enriched = self._module_enrichment.get(name, {}).get(f"module {module}")
                rows.append((
                    *(name, module, len(members), p_value, p_value <= ALPHA),
                    *(_classify_direction(up, down), up, down),
                    "" if enriched is None or enriched.empty else enriched["set"].iloc[0],
                    ", ".join(get_display_names(self._network, self._find_central_genes(members))),
                    top_names.get((name, module), ""),
                ))  # fmt: skip
        return pd.DataFrame(rows, columns=MODULE_COLUMNS)

    def _find_central_genes(self, members: Ints) -> Ints:
        centrality = self.query_set.graph.kinship.pooled.cosines[members][:, members].sum(axis=1)
        return members[np.argsort(-centrality.round(9), kind="stable")[:SUMMARY_GENE_COUNT]]


def _classify_direction(up_count: int, down_count: int) -> str:
    if not (up_count or down_count):
        return ""
    if max(up_count, down_count) < MIN_DIRECTION_FRACTION * (up_count + down_count):
        return "mixed"
    return "up" if up_count > down_count else "down"
