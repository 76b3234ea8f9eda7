"""Single linkage: merge the clusters with the closest pair of members."""

from graphkin.clustering.methods import ClusteringMethod, TreeBuilder, Values


class Single(ClusteringMethod):
    phrase = "single linkage"

    def prepare(self, values: Values) -> TreeBuilder:
        from graphkin.clustering.linkage import create_linkage_builder

        return create_linkage_builder("single", values, self.distance, self.features)
