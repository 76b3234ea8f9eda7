"""The guided walk's fitted constants. `python scripts/fit_clustering` varies and ablates each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hyperparameters:
    expression_bin_count: int = 20  # each item is centred within each bin of genes
    max_norm_ratio: float = 2.5  # of an item's distance from the centre to the upper quartile
    max_split_genes: int = 30  # a bimodal split of at most this many genes is downweighted
    gene_count: int = 4000  # highly variable genes
    rank_offset: float = 200  # this many of the most variable genes have about equal weight
    saturation: float = 2  # a component of this multiple of the mean variance gets half weight
    candidate_saturations: tuple[float, ...] = (1000, 5, 1)  # k-means runs at each
    scoring_gene_count: int = 50  # the best markers, whose R² scores the candidate partitions
    extra_component_count: int = 5  # beyond k
    norm_exponent: float = 0.5  # applied to each item's distance from the centre, for k-means
    start_count: int = 30  # of k-means, at each saturation
    max_iterations: int = 5  # of the discriminant
    marker_count: int = 500  # genes in the second discriminant
    max_violation_rate: float = 0.4  # above it, supervised genes are added
    max_supervised_weight: float = 0.3  # the supervised genes' fraction of the squared distance
    max_escape_ratio: float = 0.1  # of walks leaving the walk's clusters to those leaving k-means'


DEFAULT_HYPERPARAMETERS = Hyperparameters()
