"""A weighted list of genes: a user's query, or the hits of a result table."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class GeneList:
    """A weighted list of genes, as their source spells them.

    Attributes
    ----------
    hits : DataFrame
        One row per gene, with its name in `given` and its `weight`. The hits of a result table
        may also have `effect`, `direction`, `significance`, `locus` and `lead`.
    background : list of str or None
        All tested genes, hits included, if the source lists them.
    """

    hits: pd.DataFrame
    background: list[str] | None = None

    @classmethod
    def from_names(cls, names: Sequence[str], weights: Sequence[float] | float = 1.0) -> GeneList:
        return cls(pd.DataFrame({"given": pd.Series(names, dtype=object), "weight": weights}))

    @property
    def independent_hits(self) -> pd.DataFrame:
        """The hits, with only the lead gene of each locus."""
        return self.hits[self.hits.lead] if "lead" in self.hits else self.hits

    @property
    def weights(self) -> pd.Series:
        return self.independent_hits.set_index("given").weight
