"""Identifier mapping: each gene's identifier, official name, description and aliases."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

TAXON_PREFIX = re.compile(r"^\d{3,}\.(?=.*[A-Za-z])")
_PREFIX_OR_VERSION = re.compile(rf"{TAXON_PREFIX.pattern}|(?<=[GTP]\d{{11}})\.\d+(_\d+)?$", re.I)
# Accessions are case-insensitive, unlike symbols.
_ACCESSION = re.compile(
    r"(\d+\.)?(ENS[A-Z]*\d{6,}.*|Y[A-P][LR]\d{3}[CW](-?[A-Z])?|[A-Z]\d[A-Z\d]{3}\d([A-Z\d]{4})?|[A-Z]{1,6}_?\d{6,}.*)",
    re.I,
)
MAX_LISTED_ALIASES = 8  # per gene, in result tables
RECASED_ALIAS = "an alias in another case"


def normalize_gene_id(name: str) -> str:
    """Remove the case, the taxon prefix and Ensembl's version suffix.

    >>> normalize_gene_id("4932.YBR126C"), normalize_gene_id("ENSG00000141510.18")
    ('ybr126c', 'ensg00000141510')
    """
    return (_PREFIX_OR_VERSION.sub("", name) if "." in name else name).casefold()


class NameLookup:
    """Finds names among `entries`: exact matches, or else matches after `normalize_gene_id`."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._entries = pd.Index(entries, dtype=object)
        self._keys = pd.Index([normalize_gene_id(entry) for entry in self._entries], dtype=object)

    def find_indices(self, names: Iterable[str]) -> dict[str, list[int]]:
        """Return the indices of the matching entries, for each name that has any."""
        keys = {name: normalize_gene_id(name) for name in names}
        indices = self._keys.isin(set(keys.values())).nonzero()[0]
        entries_by_key: dict[str, dict[int, str]] = {}
        rows = zip(indices.tolist(), self._keys[indices], self._entries[indices], strict=True)
        for index, key, entry in rows:
            entries_by_key.setdefault(key, {})[index] = TAXON_PREFIX.sub("", entry)
        return {
            name: [index for index, entry in entries.items() if entry == name] or list(entries)
            for name, key in keys.items()
            if (entries := entries_by_key.get(key))
        }


class IdentifierMatch(NamedTuple):
    ids: list[str]  # more than one if the name is ambiguous
    match_type: str  # "identifier", "name", "alias" or RECASED_ALIAS


@dataclass(frozen=True, eq=False)
class GeneNames:
    """The identifier mapping that the option `names` supplies.

    Attributes
    ----------
    genes : DataFrame
        The columns `name` and `description`, indexed by identifier.
    aliases : Series
        Identifiers, indexed by alias. An ambiguous alias has several entries.
    """

    genes: pd.DataFrame
    aliases: pd.Series
    _lookups: dict[str, NameLookup] = field(default_factory=dict, repr=False)

    def search(self, names: Iterable[str]) -> dict[str, IdentifierMatch]:
        """Match each name to identifiers, then to official names, then to aliases."""
        matches: dict[str, IdentifierMatch] = {}
        unmatched = set(names) - {""}
        for match_type, entries, ids in [
            ("identifier", self.genes.index, self.genes.index.to_numpy()),
            ("name", self.genes["name"], self.genes.index.to_numpy()),
            ("alias", self.aliases.index, self.aliases.to_numpy()),
        ]:
            if not unmatched:
                break
            if match_type not in self._lookups:  # lazy, as there may be millions of aliases
                self._lookups[match_type] = NameLookup(entries)
            for name, indices in self._lookups[match_type].find_indices(unmatched).items():
                is_recased = match_type == "alias" and not (
                    _ACCESSION.fullmatch(name) or entries[indices[0]] == name
                )
                matched_ids = sorted({ids[index] for index in indices})
                matches[name] = IdentifierMatch(
                    matched_ids, RECASED_ALIAS if is_recased else match_type
                )
            unmatched -= matches.keys()
        return matches

    def resolve(self, names: Iterable[str]) -> dict[str, IdentifierMatch]:
        """`search` without the aliases that differ in case, which are unreliable.

        Her2 is ERBB2, but the mouse's Gpi1 is not the human gene formerly called GPI1.
        """
        matches = self.search(names).items()
        return {name: match for name, match in matches if match.match_type != RECASED_ALIAS}

    def get_ids(self, names: Sequence[str] | pd.Index) -> list[str | None]:
        """Return each name's identifier, or None if it is unknown or ambiguous."""
        unique = {name: ids[0] for name, (ids, _) in self.resolve(names).items() if len(ids) == 1}
        return [unique.get(name) for name in names]

    def describe(self, genes: pd.Index) -> pd.DataFrame:
        """Return each gene's official `name`, defaulting to the gene, and its `description`."""
        ids = [identifier or "" for identifier in self.get_ids(genes)]
        table = self.genes.reindex(ids, fill_value="").reset_index(drop=True)
        return table.assign(name=table["name"].where(table["name"] != "", genes.to_numpy()))

    def format_aliases(self, genes: pd.Index) -> list[str]:
        """Return each gene's identifier and shortest aliases, separated by spaces."""
        ids = pd.Index([identifier or "" for identifier in self.get_ids(genes)], dtype=object)
        aliases = self.aliases[self.aliases.isin(ids)]
        pairs = pd.DataFrame({"id": aliases.to_numpy(), "alias": aliases.index.astype(object)})
        pairs = pairs.drop_duplicates()
        pairs = pairs[[" " not in alias for alias in pairs.alias]]
        pairs = pairs.iloc[np.lexsort((pairs.alias.to_numpy(str), list(map(len, pairs.alias))))]
        joined = pairs.groupby("id").head(MAX_LISTED_ALIASES).groupby("id").alias.agg(" ".join)
        return [
            f"{'' if identifier == gene else identifier} {joined.get(identifier, '')}".strip()
            for identifier, gene in zip(ids, genes, strict=True)
        ]

    def merge(self, other: GeneNames) -> GeneNames:
        """Merge two mappings. Genes that share an identifier or an official name become one."""
        other_names = [*other.genes.index, *other.genes["name"]]
        matches = self.resolve(other_names)
        merged_ids = {}
        for identifier, name in other.genes["name"].items():
            unique_ids = (
                match.ids[0]
                for match in (matches.get(identifier), matches.get(name))
                if match and len(match.ids) == 1 and match.match_type != "alias"
            )
            merged_ids[identifier] = next(unique_ids, identifier)
        ids = list(merged_ids.values())
        genes = pd.concat([self.genes, other.genes.set_axis(ids)])
        genes = genes.mask(genes == "").groupby(level=0, sort=False).first().astype("string")
        aliases = [
            self.aliases,
            other.aliases.map(merged_ids),
            pd.Series(ids * 2, other_names, dtype=object),
        ]
        return GeneNames(genes.fillna("").astype(object), pd.concat(filter(len, aliases)))


def merge_gene_names(mappings: Iterable[GeneNames | None]) -> GeneNames | None:
    """Merge the distinct mappings. The first one to name a gene takes precedence."""
    merged = None
    for mapping in filter(None, dict.fromkeys(mappings)):
        merged = merged.merge(mapping) if merged else mapping
    return merged
