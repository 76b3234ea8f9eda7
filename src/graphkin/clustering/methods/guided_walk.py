"""The default method. `graphkin.clustering.guided` implements its stages."""

from graphkin.clustering.methods import ClusteringMethod, TreeBuilder, Values
from graphkin.diagnostics import replay_diagnostics
from graphkin.options.methods import Reference


class GuidedWalk(ClusteringMethod):
    phrase = (
        "constrained k-means on damped principal components of weighted genes, refined by a "
        "leave-one-out discriminant"
    )
    citation = Reference(
        "Wagstaff et al. 2001",
        "Wagstaff K, Cardie C, Rogers S, Schroedl S (2001). Constrained k-means clustering with "
        "background knowledge. Proceedings of the 18th International Conference on Machine "
        "Learning, 577–584.",
    )
    uses_constraints = True

    def estimate_tree_bytes(self, item_count: int) -> int:
        return 6000 * item_count

    def prepare(self, values: Values) -> TreeBuilder:
        from graphkin.clustering.guided.model import GuidedWalkModel

        model = GuidedWalkModel.fit(values, self.distance, self.features)
        replay_diagnostics(model.diagnostics)
        return model
