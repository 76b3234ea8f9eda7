"""What the reader of each network format takes and returns."""

from dataclasses import dataclass
from typing import Any

from graphkin.compute.arrays import Floats
from graphkin.data.gene_names import GeneNames


@dataclass(frozen=True)
class EdgeFilter:
    """The options that select edges, as documented in `graphkin.read_network`."""

    threshold: float | None = None
    channels: tuple[str, ...] = ()
    organism: str | None = None
    interactions: str = "physical"


@dataclass(frozen=True)
class RawEdges:
    """One edge per input row, before thresholding and the removal of duplicates and self-loops."""

    sources: Any  # gene identifiers, shape (edges,)
    targets: Any
    scores: Floats | None = None  # None if unweighted
    id_mapping: GeneNames | None = None  # further identifiers that the file gives for its genes
    is_per_mille: bool = False  # whether the scores range up to 1,000, as STRING's do
    is_directed: bool = True  # true unless the input shows otherwise
