"""Building trees from resamples whose batch effects are removed separately."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from graphkin.clustering.methods import ClusteringMethod
from graphkin.clustering.tree import ClusterTree
from graphkin.compute.arrays import Floats, Ints
from graphkin.data.constraints import Constraints
from graphkin.diagnostics import collect_diagnostics
from graphkin.preprocessing.batches import remove_batch_effects


@dataclass(frozen=True)
class BatchCorrectingTreeBuilder:
    """A tree builder that repeats the batch correction on each resample, with its labels only."""

    method: ClusteringMethod
    uncorrected: Floats  # items × features
    batches: Ints  # items × batch columns

    def __call__(self, items: Ints, priors: Sequence[Constraints]) -> Iterator[ClusterTree]:
        for constraints in priors:
            values = remove_batch_effects(
                self.uncorrected[items], self.batches[items], constraints.classes
            )
            with collect_diagnostics(propagate=False):
                build_trees = self.method.prepare(values)
            yield from build_trees(np.arange(len(items)), [constraints])
