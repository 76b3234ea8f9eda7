"""The per-gene results of a differential expression analysis, a screen or a GWAS."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd


@dataclass(frozen=True, eq=False)
class GeneStatistics:
    """Every tested gene's effect, statistic and p-value, by contrast.

    No row is filtered and no p-value is adjusted: `enrichment.hit_selection` does that.

    Attributes
    ----------
    table : DataFrame
        One row per row of the source, which is one test. The index holds the source's line or
        row numbers, and its name says which. The first three columns are always present.

        - `genes`: a list of names; several for a protein group, and none for an unnamed row.
        - `contrast`: the contrast or cluster; "" if the source has one, or they were pooled.
        - `weight`: the score, or its absolute value if it is also the effect; else 1.
        - `effect`: the signed change, with ratios converted to log2.
        - `statistic`: the test statistic, such as t or z.
        - `p_value`, `adjusted_p_value`: on the linear scale.
        - `p_value_down`, `p_value_up`, or the same with `adjusted_`: two one-sided tests.
        - `chromosome`, `start`, `end`: in bases; present only if neighbouring genes are not
          independent evidence, as in a GWAS.
    source : str
        The file's name, for messages.
    headers : mapping of str to str
        The source's header for each numeric column of `table` that was read from it.
    significance_columns : tuple of str
        The columns of `table` that determine significance: none, one, or those of the two
        one-sided tests, down first. They are NaN for a gene that was not tested.
    is_log_scaled : bool
        Whether the source stores those columns as −log10 p.
    complete_contrasts : frozenset of str
        The contrasts whose p-values show that all tested genes are listed, and not only hits.
    """

    table: pd.DataFrame
    source: str
    headers: Mapping[str, str]
    significance_columns: tuple[str, ...] = ()
    is_log_scaled: bool = False
    complete_contrasts: frozenset[str] = frozenset()

    @property
    def contrasts(self) -> list[str]:
        return sorted(set(self.table.contrast))

    @property
    def is_adjusted(self) -> bool:
        """Whether the significance columns are already adjusted for multiple testing."""
        return any(column.startswith("adjusted_") for column in self.significance_columns)

    @property
    def is_complete(self) -> bool:
        """Whether every contrast lists all its tested genes."""
        return self.complete_contrasts.issuperset(self.contrasts)

    def select_contrast(self, contrast: str) -> GeneStatistics:
        return replace(self, table=self.table[self.table.contrast == contrast])

    def list_tested_genes(self) -> list[str]:
        """Return the sorted names of the genes that could have been significant."""
        genes = self.table.genes
        if self.significance_columns:
            genes = genes[self.table[list(self.significance_columns)].notna().any(axis=1)]
        return sorted(set().union(*genes))
