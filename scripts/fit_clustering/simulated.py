"""Simulated data: unimodal noise of several types, and clusters with known classes."""

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.datasets import make_blobs, make_circles, make_moons
from tasks import LabelledData

NOISES = (
    *(
        "independent genes",
        "Gaussian factors",
        "blocks of genes",
        "t(3) values",
        "t(5) factors",
        "t(4) samples",
    ),
    *("whole counts", "fractional counts", "correlated counts"),
    *("uniform factors", "skewed factors"),  # unimodal, but outside the null model
)


def simulate_noise(noise_type: str, rng: np.random.Generator) -> np.ndarray:
    """Unimodal data. Counts are negative binomial, with half the samples 3 or 10 times as deep."""
    sample_count, gene_count = rng.choice([8, 16, 30, 60, 120]), rng.choice([3, 50, 500, 2000])
    factor_count = rng.choice([1, 4, 30])
    if "counts" in noise_type:
        gene_count = max(2 * gene_count, 1000)
    draw = {
        "t(5) factors": lambda shape: rng.standard_t(5, shape),
        "uniform factors": lambda shape: rng.uniform(-2, 2, shape),
        "skewed factors": lambda shape: rng.gamma(3, 0.6, shape),
    }.get(noise_type, rng.standard_normal)
    strengths = np.arange(1, factor_count + 1) ** -rng.random() * rng.choice([0.3, 1, 3])
    factors = draw((sample_count, factor_count)) * strengths
    shared = factors @ rng.standard_normal((factor_count, gene_count))
    if "counts" in noise_type:
        depths = np.where(np.arange(sample_count) % 2, 1, rng.choice([3, 10]))[:, None]
        means = rng.lognormal(rng.choice([0, 2, 4]), 1.8, gene_count) * depths
        means *= np.exp(0.3 / max(1, strengths[0]) * shared * (noise_type == "correlated counts"))
        counts = rng.poisson(means * rng.gamma(8, 1 / 8, means.shape)).astype(float)
        return counts * rng.uniform(0.9, 1.1, means.shape) ** (noise_type == "fractional counts")
    shared *= noise_type != "independent genes"
    if noise_type == "blocks of genes":
        blocks = rng.standard_normal((sample_count, gene_count // 25 + 1))
        shared = np.repeat(blocks, 25, axis=1)[:, :gene_count]
    values = shared + (
        rng.standard_t(3, shared.shape) if "values" in noise_type else draw(shared.shape)
    )
    scales = np.sqrt(rng.chisquare(4, (sample_count, 1)) / 4)
    return values / scales if noise_type == "t(4) samples" else values


def simulate_clusters(min_distance: float, rng: np.random.Generator) -> LabelledData:
    """Two to six Gaussians, the closest `min_distance` standard deviations apart.

    The distance grows with the number of genes, which blur the line between two centres.
    """
    k, gene_count = rng.integers(2, 7), rng.choice([2, 20, 200, 2000])
    classes = np.repeat(np.arange(k), rng.integers(1, 3, k) * rng.choice([4, 10, 25]))
    centres = rng.standard_normal((k, gene_count))
    centres *= min_distance / pdist(centres).min() * (1 + gene_count / len(classes) / 10) ** 0.25
    return centres[classes] + rng.standard_normal((len(classes), gene_count)), classes


def simulate_shape(seed: int) -> LabelledData:
    """Clusters that are non-convex, of very unequal size, or accompanied by an outlier."""
    return [
        lambda: make_moons(300, noise=0.06, random_state=seed),
        lambda: make_circles(300, noise=0.04, factor=0.5, random_state=seed),
        lambda: make_blobs([3000, 1500, 8], n_features=10, random_state=seed),
        lambda: make_blobs([40, 40, 1], centers=400 * np.eye(3, 500), random_state=seed),
        lambda: make_blobs([20, 1], centers=400 * np.eye(2, 500), random_state=seed),
        lambda: _add_outlier(*make_blobs(90, n_features=400, cluster_std=14, random_state=seed)),
    ][seed % 6]()


def _add_outlier(values: np.ndarray, classes: np.ndarray) -> LabelledData:
    values[-1] *= 50
    return values, classes


def add_batch_effect(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shift every gene, in a random half of the samples, by about 1.5 standard deviations."""
    shift = 1.5 * rng.standard_normal(values.shape[1]) * values.std(axis=0)
    return values + np.outer(rng.integers(2, size=len(values)), shift)


def simulate_low_variance_signal(rng: np.random.Generator) -> LabelledData:
    """Two classes that differ only in 40 of the less variable genes."""
    classes, values = np.arange(80) % 2, rng.standard_normal((80, 4000))
    values[:, :40] = 0.5 * (values[:, :40] + 2.5 * classes[:, None])
    return values, classes
