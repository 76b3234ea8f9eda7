"""Converts gene lists and gene sets to queries on a network."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from graphkin.compute.arrays import Ints
from graphkin.data.gene_index import GeneMatches
from graphkin.data.gene_list import GeneList
from graphkin.data.network import Network
from graphkin.data.query_matching import match_query
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.ranking.graph import RankingGraph, WeightedQuery
from graphkin.ranking.multilayer import MultilayerNetwork

SINGLE_QUERY = "query"  # the name of the query that one gene list gives


@dataclass(frozen=True)
class QuerySet:
    """The queries on a network, and the lists that they came from.

    Attributes
    ----------
    multilayer : MultilayerNetwork
    queries : dict of str to Query
        By name, for each list that has a gene in the network.
    lists : dict of str to GeneList
        By name, all the lists.
    match : GeneMatches
        How the listed names matched the network's genes.
    background : list of str or None
        The names of all tested genes.
    is_batch : bool
        Whether the input was a collection of sets, and not one list.
    """

    multilayer: MultilayerNetwork
    queries: dict[str, WeightedQuery]
    lists: dict[str, GeneList]
    match: GeneMatches
    background: list[str] | None = None
    is_batch: bool = field(default=False, kw_only=True)

    @cached_property
    def graph(self) -> RankingGraph:
        """The graph, drawing random queries from the background and the queries' genes."""
        if self.background is None:
            return self.multilayer.graph
        tested = self.multilayer.network.gene_index.locate(self.background)
        members = np.concatenate([query.members for query in self.queries.values()])
        if 2 * len(np.setdiff1d(members, tested)) > len(set(members)):
            raise GraphkinError(
                "Most query genes are not in the background, which has "
                f"{format_list(self.background, 3)}. Give all the genes that were tested, hits "
                "included, by the network's names."
            )
        background = np.union1d(tested, members)
        emit("network_background_used", gene_count=len(background))
        return self.multilayer.graph.with_background(background)

    @cached_property
    def _indices(self) -> dict[str, int]:
        return dict(zip((row[0] for row in self.match.rows), self.match.indices, strict=True))

    def get_gene_index(self, name: str) -> int:
        """Return the network index of a listed name, or −1."""
        return self._indices.get(name.strip(), -1)

    def describe_hits(self, query_name: str) -> pd.DataFrame:
        """Return a list's independent hits, each with its network `index` or −1."""
        hits = self.lists[query_name].independent_hits
        return hits.assign(index=list(map(self.get_gene_index, hits.given)))

    def list_background_names(self) -> list[str]:
        """Return the background and the listed names; without a background, nothing."""
        if not self.background:
            return []
        lists = self.lists.values()
        return [*self.background, *(n for genes in lists for n in genes.independent_hits.given)]


def build_single_query(multilayer: MultilayerNetwork, gene_list: GeneList) -> QuerySet:
    """Build one weighted query, named `SINGLE_QUERY`. A repeated gene keeps its largest weight."""
    hits = gene_list.independent_hits
    pairs = sorted(zip(hits.given, hits.weight, strict=True))
    names, is_manual = [name for name, _ in pairs], "significance" not in hits
    matches = match_query(multilayer.network.gene_index, names, is_manual)
    weights: dict[int, float] = {}
    repeated, unweighted = [], []
    for (name, weight), gene in zip(pairs, matches.indices, strict=True):
        if gene in weights:
            repeated.append(name)
        if weight == 0:
            unweighted.append(name)
        elif gene >= 0:
            weights[gene] = max(weight, weights.get(gene, 0))
    if not weights:
        raise GraphkinError("Every query gene in the network has weight 0. Give one a weight.")
    if repeated:
        emit("repeated_query_genes_merged", genes=repeated)
    if unweighted:
        emit("zero_weight_genes_dropped", genes=unweighted)
    members = sorted(weights)
    query = WeightedQuery(np.array(members), np.array([weights[gene] for gene in members]))
    return QuerySet(multilayer, {SINGLE_QUERY: query}, {SINGLE_QUERY: gene_list}, matches)


def build_set_queries(multilayer: MultilayerNetwork, sets: Mapping[str, list[str]]) -> QuerySet:
    """Build an unweighted query for each set that has a gene in the network."""
    network = multilayer.network
    matched_sets, matches = match_sets(network, sets)
    queries = {
        name: WeightedQuery(genes, np.ones(len(genes)))
        for name, (genes, _) in matched_sets.items()
        if len(genes)
    }
    if not queries:
        raise GraphkinError(
            f"No gene of any set is in {network.name}. Check that both use the same gene names."
        )
    if unmatched := sorted({name for _, names in matched_sets.values() for name in names}):
        emit("set_members_unmatched", genes=unmatched)
    if empty_sets := [name for name in matched_sets if name not in queries]:
        emit("unmatched_sets_dropped", sets=empty_sets)
    lists = {name: GeneList.from_names(genes) for name, genes in sets.items()}
    return QuerySet(multilayer, queries, lists, matches, is_batch=True)


def match_sets(
    network: Network, sets: Mapping[str, list[str]]
) -> tuple[dict[str, tuple[Ints, list[str]]], GeneMatches]:
    """Return each set's sorted gene indices and unmatched names, and the match of every name."""
    names = sorted(set().union(*sets.values()))
    matches = network.gene_index.match(names)
    indices = dict(zip(names, matches.indices.tolist(), strict=True))
    matched_sets = {}
    for set_name, members in sorted(sets.items()):
        genes = sorted({indices[member] for member in members} - {-1})
        unmatched = sorted({member for member in members if indices[member] < 0})
        matched_sets[set_name] = np.array(genes, int), unmatched
    return matched_sets, matches
