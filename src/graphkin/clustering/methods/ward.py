"""Ward's linkage: merge the clusters that add least to the sum of squares."""

from graphkin.clustering.methods import ClusteringMethod, TreeBuilder, Values


class Ward(ClusteringMethod):
    phrase = "Ward's linkage"

    def prepare(self, values: Values) -> TreeBuilder:
        from graphkin.clustering.linkage import create_linkage_builder

        return create_linkage_builder("ward", values, self.distance, self.features)
