"""A weighted gene network."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array, triu

from graphkin.compute.arrays import Bools, Floats, Ints
from graphkin.data.gene_index import EXACT, GeneIndex
from graphkin.data.gene_names import TAXON_PREFIX, GeneNames, merge_gene_names
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_count

_YEAST_ORF = re.compile(r"Y[A-P][LR]\d{3}[CW](-[A-Z])?", re.I)


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A weighted gene network, from `read_network` or `Network.from_edges`.

    Attributes
    ----------
    genes : Index, shape (gene_count,)
        Sorted identifiers.
    weights : csr_array, shape (gene_count, gene_count)
        The adjacency matrix: symmetric float64, with sorted indices and no diagonal.
    name : str
        What messages and result tables call the network.
    names : GeneNames or None
        Maps symbols and aliases to identifiers.
    lost : mapping of str to str
        The source's genes that have no edge after filtering, each with the reason.
    arrows : coo_array or None, shape (gene_count, gene_count)
        The source's rows as directed edges; None if it is known to be undirected.
    """

    genes: pd.Index
    weights: csr_array
    name: str = "network"
    names: GeneNames | None = None
    lost: Mapping[str, str] = field(default_factory=dict)
    arrows: coo_array | None = None

    def __repr__(self) -> str:
        edges = format_count(self.weights.nnz // 2, "edge")
        return f"<Network {self.name}: {format_count(len(self.genes), 'gene')}, {edges}>"

    @property
    def gene_index(self) -> GeneIndex:
        return GeneIndex(self.genes, self.name, self.names, self.lost)

    @classmethod
    def from_edges(
        cls,
        a: Any,
        b: Any,
        weight: Any = None,
        *,
        name: str = "network",
        threshold: float | None = None,
        directed: bool = True,
    ) -> Network:
        """Build a network from an edge list. A repeated pair keeps its largest weight.

        Parameters
        ----------
        a, b : array-like, shape (row_count,)
            The source and target gene of each edge.
        weight : array-like, shape (row_count,), optional
            Finite and non-negative; 1 by default.
        name : str
        threshold : float, optional
            The minimum weight of an edge.
        directed : bool
            Whether the order of `a` and `b` may carry a direction.

        Returns
        -------
        Network
            Without self-loops, edges of weight 0 or isolated genes.

        Examples
        --------
        >>> Network.from_edges(["A", "B", "A"], ["B", "A", "A"], [0.4, 0.9, 1]).weights.data
        array([0.9, 0.9])
        """
        genes, sources, targets = _encode_genes(pd.Categorical(a), pd.Categorical(b), name)
        weights = np.ones(len(sources)) if weight is None else np.asarray(weight, dtype=float)
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise GraphkinError(f"The weights of {name} must be finite and not negative.")
        # Each filter: the rows that pass, a description of the others, and the reason in `lost`.
        filters = [
            (sources != targets, "joining a gene to itself", "it is joined only to itself"),
            (weights > 0, "of weight 0", "all its edges weigh 0 in the evidence that was used"),
        ]
        if threshold is not None:
            below = f"below the threshold of {threshold:g}"
            filters.append((weights >= threshold, below, f"all its edges are {below}"))
        keep_mask = np.ones(len(sources), dtype=bool)
        has_edge = _mark_endpoints(len(genes), sources, targets)
        excluded = dict.fromkeys(genes[~has_edge], "it has no edges")
        for passes, criterion, reason in filters:
            if row_count := np.count_nonzero(keep_mask & ~passes):
                emit("edge_rows_filtered", source=name, row_count=row_count, criterion=criterion)
                keep_mask &= passes
                had_edge = has_edge
                has_edge = _mark_endpoints(len(genes), sources[keep_mask], targets[keep_mask])
                excluded |= dict.fromkeys(genes[had_edge & ~has_edge], reason)
                if not keep_mask.any():
                    raise GraphkinError(
                        f"No edge of {name} is left without the rows {criterion}; the largest "
                        f"weight is {weights.max():g}. Check the threshold, the channel and the "
                        "columns."
                    )
        if not keep_mask.any():
            raise GraphkinError(f"{name} has no edges.")
        new_indices = (np.cumsum(has_edge) - 1).astype(np.int32)
        sources, targets = new_indices[sources[keep_mask]], new_indices[targets[keep_mask]]
        weights, gene_count = weights[keep_mask], int(has_edge.sum())
        adjacency = _build_adjacency(sources, targets, weights, gene_count)
        adjacency = adjacency.maximum(adjacency.T)
        if pair_count := len(sources) - adjacency.nnz // 2:
            emit("repeated_edges_merged", source=name, pair_count=pair_count)
        if excluded:
            emit("isolated_genes_dropped", source=name, gene_count=len(excluded))
        shape = gene_count, gene_count
        directed_edges = coo_array((weights, (sources, targets)), shape) if directed else None
        return cls(genes[has_edge], adjacency, name, lost=excluded, arrows=directed_edges)

    def directed(self) -> csr_array:
        """Return the directed adjacency matrix, with sources in rows and targets in columns."""
        if self.arrows is None:
            raise GraphkinError(
                f"The edges of {self.name} have no direction. Give a table that has each "
                f"regulator first and its target second, or omit {format_option('direction')}."
            )
        return _build_adjacency(self.arrows.row, self.arrows.col, self.arrows.data, len(self.genes))

    def edges(self) -> pd.DataFrame:
        """Return each edge once, as `a`, `b` and `weight`, in the order of the genes."""
        upper = triu(self.weights, format="csr").tocoo()
        endpoints = {"a": self.genes[upper.row], "b": self.genes[upper.col]}
        return pd.DataFrame(endpoints | {"weight": upper.data})

    def describe(self, indices: Ints) -> pd.DataFrame:
        """Return the genes' `name` and `description`; without `names`, there are no columns."""
        return self.gene_index.describe(indices)


def align_networks(networks: Sequence[Network]) -> list[Network]:
    """Reindex networks on the union of their genes. A gene keeps its first spelling."""
    if len(networks) < 2:
        return list(networks)
    names = merge_gene_names(network.names for network in networks)
    union = GeneIndex(networks[0].genes, names=names)
    spellings = [list(union.genes)]
    for network in networks[1:]:
        table = union.match(network.genes).table
        # Two genes of one network stay distinct, even if both match one gene of another.
        collides = table.gene.duplicated(keep=False) & (table.how != EXACT)
        genes = table.gene.mask(collides | (table.gene == ""), table.given)
        if shared_count := genes.isin(union.genes).sum():
            emit(
                "networks_aligned",
                source=network.name,
                shared_count=shared_count,
                renamed_count=(genes != table.given).sum(),
            )
        else:
            emit("networks_share_no_genes", source=network.name)
        spellings.append(list(genes))
        union = GeneIndex.from_genes([*union.genes, *genes], names)
    reasons = {gene: reason for network in networks for gene, reason in network.lost.items()}
    indices = union.match(reasons).indices
    lost = {gene: reasons[gene] for gene, index in zip(reasons, indices, strict=True) if index < 0}
    return [
        replace(_reindex_network(network, spelling, union.genes), names=names, lost=lost)
        for network, spelling in zip(networks, spellings, strict=True)
    ]


def _reindex_network(network: Network, spelling: list[str], genes: pd.Index) -> Network:
    indices, shape = genes.get_indexer(spelling).astype(np.int32), (len(genes), len(genes))

    def reindex_edges(edges: coo_array) -> coo_array:
        return coo_array((edges.data, (indices[edges.row], indices[edges.col])), shape)

    weights = reindex_edges(network.weights.tocoo()).tocsr()
    directed_edges = None if network.arrows is None else reindex_edges(network.arrows)
    return replace(network, genes=genes, weights=weights, arrows=directed_edges)


def _mark_endpoints(gene_count: int, sources: Ints, targets: Ints) -> Bools:
    is_endpoint = np.zeros(gene_count, dtype=bool)
    is_endpoint[sources] = is_endpoint[targets] = True
    return is_endpoint


def _build_adjacency(sources: Ints, targets: Ints, weights: Floats, gene_count: int) -> csr_array:
    """A repeated pair keeps its largest weight, where SciPy would sum them."""
    shape = gene_count, gene_count
    if (summed := csr_array((weights, (sources, targets)), shape)).nnz == len(weights):
        return summed  # no pair repeats, so nothing needs sorting
    pairs = sources.astype(np.int64) * gene_count + targets
    order = np.argsort(pairs)
    pairs = pairs[order]
    starts = np.flatnonzero(np.diff(pairs, prepend=-1))
    rows, columns = (part.astype(np.int32) for part in np.divmod(pairs[starts], gene_count))
    return csr_array((np.maximum.reduceat(weights[order], starts), (rows, columns)), shape)


def _encode_genes(a: pd.Categorical, b: pd.Categorical, name: str) -> tuple[pd.Index, Ints, Ints]:
    """Return the sorted genes, and the indices of each edge's source and target."""
    if len(a) != len(b) or a.isna().any() or b.isna().any():
        raise GraphkinError(f"Each edge of {name} needs two genes, and some lack one.")
    labels = _normalize_spellings([str(label) for label in (*a.categories, *b.categories)], name)
    codes, genes = pd.factorize(np.array(labels, dtype=object), sort=True)
    a_indices, b_indices = np.split(codes.astype(np.int32), [len(a.categories)])
    return pd.Index(genes, dtype=object), a_indices[a.codes], b_indices[b.codes]


def _normalize_spellings(genes: list[str], source: str) -> list[str]:
    """Case can distinguish genes (the fly has dl and Dl), so only yeast ORFs are case-folded."""
    prefixes = {match[0] for match in map(TAXON_PREFIX.match, genes) if match}
    if len(prefixes) == 1:
        genes = [TAXON_PREFIX.sub("", gene) for gene in genes]
        emit("taxon_prefix_removed", source=source, prefix=prefixes.pop()[:-1])
    spelling_counts = Counter(gene.upper() for gene in set(genes))
    case_variants = {gene for gene in genes if spelling_counts[gene.upper()] > 1}
    orfs = set(filter(_YEAST_ORF.fullmatch, case_variants))
    if orfs:
        emit("orf_case_merged", source=source, orf_count=len({orf.upper() for orf in orfs}))
    if distinct := sorted(case_variants - orfs, key=lambda gene: (gene.upper(), gene)):
        emit("genes_differ_only_in_case", source=source, genes=distinct)
    return [gene.upper() if gene in orfs else gene for gene in genes]
