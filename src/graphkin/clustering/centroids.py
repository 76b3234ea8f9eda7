"""Nearest-centroid assignment of new samples, from the same platform or another.

On another platform each gene has an unknown shift and scale, so the new cohort is standardised.
Its mean then depends on its own class proportions, which may differ from the training cohort's.
They are estimated both from the cohort's mean profile and from its samples' assignments.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from graphkin.compute.arrays import Bools, Floats, Ints
from graphkin.preprocessing.normalisation import compute_profile_weight
from graphkin.stats.descriptive import compute_group_means, compute_squared_norms

MIN_STANDARDISED_SAMPLES = 8
MAX_PLATFORM_SHIFT = 0.25  # a typical gene's squared shift, in within-cluster variances
MAX_DISTANCE_RATIO = 3  # of the squared distance to `Centroids.farthest`
MAX_DISSIMILARITY_RATIO = 1.4  # of 1 − r to its expected value at `Centroids.farthest`
MIN_PROFILE_CORRELATION = 0.6  # of mean profiles; other tissues reach about 0.4
FULL_FIT, CLEAR_FIT, WEAK_FIT = 0.9, 0.7, 0.3  # fractions of the training samples' fit
ITERATION_COUNT = 10


@dataclass(frozen=True)
class CentroidAssignment:
    clusters: Ints  # by sample; −1 for an outlier
    confidence: Floats
    proportions: Floats | None = None  # by cluster, if the samples were standardised


@dataclass(frozen=True)
class _MixtureFit:
    score: float  # the correlation of the standardised samples with their centres
    probabilities: Floats  # samples × clusters
    proportions: Floats


@dataclass(frozen=True)
class Centroids:
    """A diagonal Gaussian model of the clusters. The fields are keys of `model.json`."""

    means: Floats  # clusters × genes
    spreads: Floats  # by gene, the regularised within-cluster standard deviation
    sizes: Ints
    temperature: float  # the variance of the scores, relative to that of independent genes
    farthest: float  # the 95th percentile of the training samples' mean squared residual

    @classmethod
    def fit(cls, values: Floats, clusters: Ints) -> Centroids:
        means, sizes = compute_group_means(values, clusters), np.bincount(clusters)
        residuals = means[clusters]
        np.subtract(values, residuals, out=residuals)  # in place, to limit memory
        variances = compute_squared_norms(residuals.T) / max(len(values) - len(sizes), 1)
        spreads = np.sqrt(variances + 0.1 * (np.median(variances) or values.var() or 1))
        # Scale to leave-one-out residuals.
        residuals *= (sizes / np.maximum(sizes - 1, 1))[clusters, None]
        residuals /= spreads
        farthest = max(1, np.quantile(compute_squared_norms(residuals) / len(spreads), 0.95))
        fitted = cls(means, spreads, sizes, 1, float(farthest))
        temperature = _estimate_temperature(residuals, fitted._contrasts, clusters)
        return replace(fitted, temperature=temperature)

    def subset(self, gene_indices: Ints) -> Centroids:
        return replace(self, means=self.means[:, gene_indices], spreads=self.spreads[gene_indices])

    @property
    def profile(self) -> Floats:
        return self._proportions @ self.means

    def assign(self, values: Floats) -> CentroidAssignment:
        """Assign samples × genes log values, with NaN for missing values."""
        deviations = values - self.profile
        shifts = np.nanmedian(deviations, axis=1, keepdims=True) * compute_profile_weight(
            values.shape[1]
        )
        scaled, is_observed = np.nan_to_num((deviations - shifts) / self.spreads), ~np.isnan(values)
        if len(values) < MIN_STANDARDISED_SAMPLES or self._is_same_platform(scaled):
            return self._assign_directly(scaled, is_observed)
        return self._assign_standardised(values - shifts, is_observed)

    @property
    def _proportions(self) -> Floats:
        return self.sizes / self.sizes.sum()

    @property
    def _offsets(self) -> Floats:
        return (self.means - self.profile) / self.spreads

    @property
    def _contrasts(self) -> Floats:
        """The offsets, each gene's shrunk by the fraction expected under the null."""
        ratio = self.sizes @ self._offsets**2 / max(len(self.sizes) - 1, 1)
        return self._offsets * (1 - 1 / np.maximum(ratio, 1.01))

    def _is_same_platform(self, scaled: Floats) -> bool:
        """Whether a linear combination of the centroids explains the new samples' median."""
        centre, offsets = np.median(scaled, axis=0), self._offsets
        residual = centre - np.linalg.lstsq(offsets.T, centre, 1e-6)[0] @ offsets
        limit = MAX_PLATFORM_SHIFT + 3 / len(scaled) + 3 / self.sizes.sum()
        return bool((residual**2).mean() < limit)

    def _assign_directly(self, scaled: Floats, is_observed: Bools) -> CentroidAssignment:
        offsets, contrasts = self._offsets, self._contrasts
        scores = scaled @ contrasts.T - is_observed @ (offsets * contrasts).T / 2
        probabilities = softmax(scores / self.temperature, axis=1)
        clusters = probabilities.argmax(axis=1)
        gene_counts = is_observed.sum(axis=1)
        distances = compute_squared_norms((scaled - offsets[clusters]) * is_observed) / gene_counts
        dissimilarity = self._compute_dissimilarity_ratio(scaled, is_observed, clusters)
        tolerance = 1 + 10 / gene_counts  # over few genes, distances vary more by chance
        is_outlier = distances > self.farthest * MAX_DISTANCE_RATIO * tolerance
        is_outlier |= dissimilarity > MAX_DISSIMILARITY_RATIO * tolerance
        return _build_assignment(probabilities, clusters, is_outlier)

    def _compute_dissimilarity_ratio(
        self, scaled: Floats, is_observed: Bools, clusters: Ints
    ) -> Floats:
        """1 − the correlation with the centroid, relative to its expected value at `farthest`.

        It detects another tissue on the same platform, which distance misses in varied tumours.
        """
        pair = np.array([scaled * self.spreads + self.profile, self.means[clusters]]) * is_observed
        gene_counts = is_observed.sum(axis=1, keepdims=True)
        pair -= is_observed * pair.sum(axis=2, keepdims=True) / gene_counts
        sample_norms, centroid_norms = map(compute_squared_norms, pair)
        products = (pair[0] * pair[1]).sum(axis=1)
        correlation = products / np.sqrt(sample_norms * centroid_norms + 1e-30)
        noise = self.farthest * (is_observed @ self.spreads**2)
        expected = np.sqrt(centroid_norms / (centroid_norms + noise))
        return (1 - correlation) / (1 - expected)

    def _assign_standardised(self, values: Floats, is_observed: Bools) -> CentroidAssignment:
        centre = np.nanmean(values, axis=0)
        scores = np.nan_to_num((values - centre) / (np.nanstd(values, axis=0) + 1e-9))
        k, profile_estimate = len(self.sizes), self._estimate_proportions(centre)
        starts = [self._proportions, *(0.5 * np.eye(k) + 0.5 / k)[:: -(-k // 12)]]
        best_fit = max((self._fit_mixture(scores, s) for s in starts), key=lambda fit: fit.score)
        fits = [best_fit, self._fit_mixture(scores, self._proportions, iteration_count=1)]
        if profile_estimate is not None:
            fits = [
                self._fit_mixture(scores, profile_estimate, profile_estimate),
                self._fit_mixture(scores, profile_estimate, iteration_count=1),
                *fits,
            ]
        between_variance = self._proportions @ self._contrasts**2
        fit = best_fit.score / (np.sqrt((between_variance / (1 + between_variance)).mean()) or 1)
        has_profile = min(self.profile.std(), centre.std()) > self.spreads.mean() / 2
        min_fit = CLEAR_FIT if has_profile and profile_estimate is None else WEAK_FIT
        is_other_tissue = fit < min_fit and k > 1
        distances = compute_squared_norms(scores) / is_observed.sum(axis=1)
        is_outlier = (distances > 2 * MAX_DISTANCE_RATIO * np.median(distances)) | is_other_tissue
        # A cohort of one class fits poorly, since standardising removes its class effect. The
        # estimate from its mean profile then takes over.
        fit_weight = min(fit / FULL_FIT, 1) ** 2
        fallback = (1 - fit_weight) * (1 / k if profile_estimate is None else profile_estimate)
        # Averaging lowers the confidence where the estimates of the proportions disagree.
        probabilities = fit_weight * np.mean([f.probabilities for f in fits], axis=0) + fallback
        clusters = (fit_weight * fits[0].probabilities + fallback).argmax(axis=1)
        assignment = _build_assignment(probabilities, clusters, is_outlier)
        return replace(assignment, proportions=fits[0].proportions)

    def _estimate_proportions(self, centre: Floats) -> Floats | None:
        """Regress the cohort's mean profile on the centroids; platform shifts average out.

        None if the profile does not resemble that of the training samples.
        """
        profile, variable_genes = self.profile, np.argsort(-self.spreads)[: len(centre) // 2 + 1]
        if len(centre) < 20 or not min(profile.std(), centre.std()) > self.spreads.mean() / 2:
            return None
        correlation = np.corrcoef(profile[variable_genes], centre[variable_genes])[0, 1]
        if correlation < MIN_PROFILE_CORRELATION:
            return None
        terms = np.vstack([np.ones(len(centre)), profile, self.means - profile])
        _, gain, *changes = np.linalg.lstsq(terms.T, centre, 1e-6)[0]
        proportions = self._proportions * (1 - sum(changes) / gain) + np.array(changes) / gain
        proportions = np.maximum(proportions, 0.01)
        return proportions / proportions.sum()

    def _fit_mixture(
        self,
        scores: Floats,
        proportions: Floats,
        prior: Floats | None = None,
        iteration_count: int = ITERATION_COUNT,
    ) -> _MixtureFit:
        """Alternate between assigning the samples and estimating the proportions."""
        contrasts, gain = self._contrasts, 1.0
        for _ in range(iteration_count):
            centres = contrasts - proportions @ contrasts
            centres /= np.sqrt(1 + proportions @ centres**2)
            projections, squared_norms = scores @ centres.T, compute_squared_norms(centres)
            clusters = (projections - gain * squared_norms / 2).argmax(axis=1)
            total_projection = projections[np.arange(len(scores)), clusters].sum()
            total_norm = squared_norms[clusters].sum()
            log_odds = gain * (projections - gain * squared_norms / 2)
            gain = max(total_projection / (total_norm or 1), 0.05)
            counts = np.bincount(clusters, minlength=len(proportions))
            proportions = (counts + 1) / (len(scores) + len(counts))
            proportions = proportions if prior is None else (proportions + prior) / 2
        temperature = _estimate_temperature(scores - gain * centres[clusters], centres, clusters)
        score = total_projection / np.sqrt((total_norm or 1) * scores.size)
        return _MixtureFit(score, softmax(log_odds / temperature, 1), proportions)


def _estimate_temperature(residuals: Floats, centres: Floats, clusters: Ints) -> float:
    """The residuals' variance along the lines between centres; at least 1."""
    products, rows = centres @ centres.T, np.arange(len(clusters))
    projections, squared_norms = residuals @ centres.T, products.diagonal()
    centre_distances = (squared_norms[:, None] + squared_norms - 2 * products)[clusters]
    sum_of_squares = ((projections - projections[rows, clusters, None]) ** 2).sum()
    return max(1, float(sum_of_squares / (centre_distances.sum() or 1)))


def _build_assignment(
    probabilities: Floats, clusters: Ints, is_outlier: Bools
) -> CentroidAssignment:
    confidence = probabilities[np.arange(len(clusters)), clusters]
    return CentroidAssignment(
        np.where(is_outlier, -1, clusters), np.where(is_outlier, np.nan, confidence)
    )
