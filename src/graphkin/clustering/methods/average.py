"""Average linkage: merge the clusters whose members are closest on average."""

from graphkin.clustering.methods import ClusteringMethod, TreeBuilder, Values


class Average(ClusteringMethod):
    phrase = "average linkage"

    def prepare(self, values: Values) -> TreeBuilder:
        from graphkin.clustering.linkage import create_linkage_builder

        return create_linkage_builder("average", values, self.distance, self.features)
