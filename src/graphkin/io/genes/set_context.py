"""What the readers of all gene set formats share."""

from collections.abc import Sequence
from dataclasses import dataclass

from graphkin.data.gene_index import GeneIndex, compute_match_rate
from graphkin.io.tables.files import PathLike

type NamedSets = list[tuple[str, list[str]]]  # names may repeat


@dataclass(frozen=True)
class SetContext:
    """The hints that select an organism, an identifier type and the sets' titles."""

    gene_index: GeneIndex | None
    organism: str | int | None
    set_names: PathLike | None

    def compute_match_rate(self, names: Sequence[str]) -> float:
        return compute_match_rate(self.gene_index, names)
