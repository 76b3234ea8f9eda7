"""A collection of named gene sets."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list, format_suggestions

MAX_MARKERS = 300  # per cluster


class GeneSets(dict[str, list[str]]):
    """A `dict` from each set's name to its genes, as their source spells them.

    >>> sets = GeneSets.from_pairs([("ring", ["A", "B"]), ("pair", ["B", "C"])], "sets.gmt")
    >>> sets["ring"], sorted(sets.genes)
    (['A', 'B'], ['A', 'B', 'C'])
    """

    @classmethod
    def from_pairs(cls, pairs: Sequence[tuple[str, list[str]]], source: str) -> GeneSets:
        """Number the sets that share a name, and drop repeated members."""
        name_counts = Counter(name for name, _ in pairs)
        # Duplicates are numbered in the order of their members, so row order has no effect.
        duplicates = sorted(
            (name, sorted(genes), index)
            for index, (name, genes) in enumerate(pairs)
            if name_counts[name] > 1
        )
        new_names = {}
        for name, _, index in duplicates:
            number = 1
            while f"{name} ({number})" in name_counts:
                number += 1
            new_names[index] = f"{name} ({number})"
            name_counts[new_names[index]] = 1
        sets = cls(
            (new_names.get(index, name), list(dict.fromkeys(genes)))
            for index, (name, genes) in enumerate(pairs)
        )
        if new_names:
            emit("duplicate_set_names_numbered", source=source, set_count=len(new_names))
        if member_count := sum(len(genes) for _, genes in pairs) - sum(map(len, sets.values())):
            emit("repeated_set_members_merged", source=source, member_count=member_count)
        if not any(sets.values()):
            raise GraphkinError(f"No set in {source} has any member.")
        return sets

    @property
    def genes(self) -> set[str]:
        """The union of the sets."""
        return set().union(*self.values())

    def select(self, names: Iterable[str], source: str) -> GeneSets:
        """Return the named sets. Case is ignored, and a term's id or title is sufficient."""
        selected = GeneSets()
        for name in names:
            key = name.casefold()
            matches = [name] if name in self else [n for n in self if key in _list_keys(n)]
            if len(matches) != 1:
                similar = sorted((other for other in self if key in other.casefold()), key=len)
                hint = "" if similar else format_suggestions(name, self)
                hint = hint or f" Its sets include {format_list(map(repr, similar or self), 12)}."
                raise GraphkinError(f"{source} has no set named {name!r}.{hint}")
            selected[matches[0]] = self[matches[0]]
        sizes = {name: len(genes) for name, genes in selected.items()}
        emit("gene_sets_selected", source=source, sizes=sizes)
        return selected


def build_marker_sets(markers: pd.DataFrame, column: str = "gene") -> GeneSets:
    """Return each cluster's up-regulated genes among its top `MAX_MARKERS` markers."""
    top = markers[(markers.t > 0) & (markers["rank"] <= MAX_MARKERS)]
    return GeneSets(
        (str(cluster), list(map(str, rows[column]))) for cluster, rows in top.groupby("cluster")
    )


def _list_keys(name: str) -> list[str]:
    term = re.fullmatch(r"(\S+[:-]\d+) (.+)", name)
    return [key.casefold() for key in (name, *(term.groups() if term else ()))]
