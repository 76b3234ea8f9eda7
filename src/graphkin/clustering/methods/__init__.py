"""Clustering methods, one per file. `ClusteringMethod` explains how to add one."""

from typing import TYPE_CHECKING, ClassVar, Literal

from graphkin.options.declare import declare_option
from graphkin.options.methods import Method, Registry

if TYPE_CHECKING:
    from graphkin.clustering import tree
    from graphkin.compute.arrays import Floats

# Lazy aliases, so that a method's file can name these types without importing NumPy.
type Values = Floats
type TreeBuilder = tree.TreeBuilder


class ClusteringMethod(Method):
    """The interface of a clustering method.

    To add one, put a subclass in a new file of this package and run `python scripts/generate.py`.
    The file's name is the method's name: `complete_linkage.py` gives `--method complete-linkage`.
    Implement `prepare`, and declare any settings with `declare_option`; each becomes a flag, a
    keyword and a config key. The pipeline supplies preprocessing, the selection of k, resampling,
    confidence and all tables. Every command imports the file at start-up, so import numerical
    code inside `prepare`::

        class CompleteLinkage(ClusteringMethod):
            phrase = "complete linkage"

            def prepare(self, values: Values) -> TreeBuilder:
                from scipy.cluster.hierarchy import linkage

                from graphkin.clustering.tree import FixedTree
                from graphkin.preprocessing.feature_selection import select_most_variable

                if self.features:
                    values = values[:, select_most_variable(values, self.features)]

                def build_trees(item_indices, constraint_sets):
                    merges = linkage(values[item_indices], "complete", self.distance)
                    return [FixedTree(merges)] * len(constraint_sets)

                return build_trees

    Every method must honour `distance` and `features`, which it inherits.

    Attributes
    ----------
    phrase : str
        Describes the method in the report's methods paragraph.
    citation : Reference, optional
    uses_constraints : bool
        If false, the method gets empty constraints, and a run with labels gets a caveat.
    """

    uses_constraints: ClassVar[bool] = False

    distance: Literal["euclidean", "correlation"] = declare_option(
        "euclidean", "between two items; genes take correlation unless told"
    )
    features: int | None = declare_option(
        None, "keep the N most variable, 0 for all; unless set, the method decides", "N", minimum=0
    )

    def estimate_tree_bytes(self, item_count: int) -> int:
        """The peak memory of building one tree, which limits the number of threads."""
        return 48 * item_count**2

    def prepare(self, values: Values) -> TreeBuilder:
        """Do the work that all resamples share.

        Parameters
        ----------
        values : (items, features) float
            Finite, preprocessed values. They must not be modified.

        Returns
        -------
        TreeBuilder
            `build_trees(item_indices, constraint_sets)`, which returns one `ClusterTree` of the
            rows `item_indices` for each `Constraints`. It is called for all items and for each
            resample, from several threads, and must be deterministic. See `clustering.tree`.
        """
        raise NotImplementedError


DEFAULT = "guided-walk"
METHODS = Registry(__name__, ClusteringMethod)
