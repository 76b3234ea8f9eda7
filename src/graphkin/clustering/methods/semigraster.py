"""Semigraster as published. Each point that the paper leaves open is a setting."""

from graphkin.clustering.methods import ClusteringMethod, TreeBuilder, Values
from graphkin.options.declare import declare_option
from graphkin.options.methods import Reference


class Semigraster(ClusteringMethod):
    phrase = "single linkage on the similarity of random walks"
    citation = Reference(
        "Kraus et al.",
        "Kraus JM, Palm G, Kestler HA. On the robustness of semi-supervised hierarchical graph "
        "clustering in functional genomics.",
    )
    uses_constraints = True

    walk_length: int = declare_option(3, "steps of the walk", "N", minimum=1, symbol="walk length")
    passes: int = declare_option(1, "how often to walk and reweigh", "N", minimum=1)
    bandwidth: float = declare_option(1.0, "Δ over the mean distance", "X", above=0)
    must_weight: float = declare_option(
        1.0, "the weight of a must-link, the paper's Inf", "W", above=0
    )
    self_loops: bool = declare_option(False, "let a walk stay in place")
    reapply: bool = declare_option(True, "set the constraints again after each walk")

    def prepare(self, values: Values) -> TreeBuilder:
        from graphkin.clustering.semigraster import create_semigraster_builder

        return create_semigraster_builder(values, **self.get_values())
