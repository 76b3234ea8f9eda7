"""An ordered collection of genes, and the matching of users' names to it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pandas as pd

from graphkin.compute.arrays import Ints
from graphkin.data.gene_names import GeneNames, NameLookup
from graphkin.formatting import format_list

_PART_SEPARATOR = re.compile(r"\s*(?:\||;|///)\s*")  # TP53|7157, or a protein group

# Match types, as written in the column `how` of names.tsv.
EXACT = "exact"
NOT_FOUND = "not found"
AMBIGUOUS = "ambiguous: "  # followed by the candidate genes
EXCLUDED = "left out: "  # followed by the reason
_PARTIAL = "part of its name"


@dataclass(frozen=True)
class GeneMatches:
    """For each name: the index of its gene or −1, and the row (name, gene or "", match type)."""

    indices: Ints
    rows: list[tuple[str, str, str]]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows, columns=["given", "gene", "how"], dtype=object)


@dataclass(frozen=True, eq=False, repr=False)
class GeneIndex:
    """The genes of a network, a background or an expression table.

    Attributes
    ----------
    genes : Index, shape (gene_count,)
        Sorted, unique identifiers. A gene's position here is its index in every array.
    name : str
        What messages call the collection, such as a file name.
    names : GeneNames or None
        Maps symbols and aliases to identifiers.
    excluded : mapping of str to str
        The genes that the source has but `genes` does not, each with the reason.
    """

    genes: pd.Index
    name: str = "the list"
    names: GeneNames | None = None
    excluded: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_genes(
        cls, genes: Iterable[str], names: GeneNames | None = None, name: str = "the list"
    ) -> GeneIndex:
        return cls(pd.Index(sorted(set(genes)), dtype=object), name, names)

    def extend(self, genes: Iterable[str]) -> GeneIndex:
        """Return a new index that also has those of `genes` that match no gene of this one."""
        additions = np.array(sorted(set(genes)), object)
        is_new = self.match(additions).indices < 0
        return self.from_genes([*self.genes, *additions[is_new]], self.names, self.name)

    def describe(self, indices: Ints) -> pd.DataFrame:
        """Return the genes' `name` and `description`; without `names`, there are no columns."""
        if self.names is None:
            return pd.DataFrame(index=range(len(indices)))
        return self.names.describe(self.genes[indices])

    def match(self, names: Iterable[str]) -> GeneMatches:
        """Match each name exactly, then ignoring case and taxon prefix, then through `names`.

        >>> GeneIndex.from_genes("AB").match(["b", "C"]).indices.tolist()
        [1, -1]
        """
        stripped = [str(name).strip() for name in names]
        outcomes = {}
        for name, (genes, match_type) in self.find_candidates(stripped).items():
            if len(genes) > 1:
                outcomes[name] = "", AMBIGUOUS + format_list(genes, 20, "or")
            elif genes[0] in self.excluded:
                outcomes[name] = "", EXCLUDED + self.excluded[genes[0]]
            else:
                outcomes[name] = genes[0], match_type
        rows = [(name, *outcomes.get(name, ("", NOT_FOUND))) for name in stripped]
        indices = [self.genes.get_loc(gene) if gene else -1 for _, gene, _ in rows]
        return GeneMatches(np.array(indices, np.intp), rows)

    def locate(self, names: Iterable[str]) -> Ints:
        """Return the sorted, unique indices of the genes that `names` match."""
        indices = self.match(names).indices
        return np.unique(indices[indices >= 0])

    def find_candidates(self, names: Iterable[str]) -> dict[str, tuple[list[str], str]]:
        """Return the genes, excluded ones too, that each name may denote, and the match type."""
        unique = set(names)
        exact = (name for name in unique if name in self.genes or name in self.excluded)
        candidates = {name: ([name], EXACT) for name in exact}
        if len(candidates) == len(unique):
            return candidates
        genes = [*self.genes, *self.excluded]
        for name, indices in NameLookup(genes).find_indices(unique - candidates.keys()).items():
            candidates[name] = [genes[index] for index in indices], "case or prefix"
        if self.names and (matches := self.names.resolve(unique - candidates.keys())):
            genes_by_id = _group_genes_by_id(genes, self.names)
            for name, (ids, match_type) in matches.items():
                if any(identifier in genes_by_id for identifier in ids):
                    # Ids that share an official name are one gene; a shared alias stays ambiguous.
                    groups = (genes_by_id.get(i, [i] if match_type == "alias" else []) for i in ids)
                    candidates[name] = sorted(set(chain.from_iterable(groups))), match_type
        compound_genes = filter(_PART_SEPARATOR.search, genes)
        parts = [(part, gene) for gene in compound_genes for part in _PART_SEPARATOR.split(gene)]
        part_lookup = NameLookup([part for part, _ in parts])
        for name, indices in part_lookup.find_indices(unique - candidates.keys()).items():
            candidates[name] = sorted({parts[index][1] for index in indices}), _PARTIAL
        compounds = {name: name.split("|") for name in unique - candidates.keys() if "|" in name}
        by_part = self.find_candidates(chain.from_iterable(compounds.values()))
        for name, name_parts in compounds.items():
            if sets := [set(by_part[part][0]) for part in name_parts if part in by_part]:
                candidates[name] = sorted(set.intersection(*sets) or set.union(*sets)), _PARTIAL
        return candidates


def compute_match_rate(gene_index: GeneIndex | None, names: Sequence[str]) -> float:
    """Return the fraction of `names` that the index recognises, or 0 without an index."""
    if gene_index is None or not names:
        return 0.0
    rows = gene_index.match(names).rows
    return float(np.mean([match_type != NOT_FOUND for *_, match_type in rows]))


def _group_genes_by_id(genes: list[str], names: GeneNames) -> dict[str, list[str]]:
    """An alias counts only if it is unambiguous, and no gene matches that identifier directly."""
    direct: dict[str, list[str]] = {}
    by_alias: dict[str, list[str]] = {}
    for gene, (ids, match_type) in names.resolve(genes).items():
        if match_type != "alias" or len(ids) == 1:
            groups = by_alias if match_type == "alias" else direct
            for identifier in ids:
                groups.setdefault(identifier, []).append(gene)
    return by_alias | direct
