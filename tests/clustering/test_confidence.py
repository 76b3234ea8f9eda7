import numpy as np
import pytest

import graphkin
from graphkin.clustering.confidence import (
    MIN_OBSERVED_FRACTION,
    ConfidenceFeatures,
    _cross_validate_clusters,
)


def select_three_per_class(truth):
    return truth.groupby(truth).head(3)


def test_confidence_is_about_the_probability_of_being_correct(groups):
    confidence, is_correct = [], []
    for seed, effect_size in enumerate(np.linspace(0.15, 0.7, 24)):
        frame, truth = groups((20, 20, 20), genes=60, effect_size=effect_size, seed=seed)
        table = graphkin.cluster(frame, k=3, labels=select_three_per_class(truth), runs=0).table
        is_unlabelled = table.label.isna().to_numpy()
        confidence += list(table.confidence[is_unlabelled])
        is_correct += list((table["class"] == truth.to_numpy())[is_unlabelled])
    confidence, is_correct = np.array(confidence), np.array(is_correct)
    is_confident = confidence >= 0.9
    assert is_confident.mean() > 0.3 and is_correct[is_confident].mean() > 0.95
    assert is_correct[confidence < 0.6].mean() < 0.7
    assert confidence.mean() == pytest.approx(is_correct.mean(), abs=0.1)


def test_noise_with_arbitrary_labels_gets_low_confidence(groups):
    is_confident = []
    for seed in range(10):
        frame, truth = groups((30, 30), genes=300, effect_size=0, seed=seed)
        is_confident.append(graphkin.cluster(frame, labels=truth[::6], runs=0).confidence >= 0.9)
    assert np.mean(is_confident) < 0.02


def test_a_gradient_cut_in_two_has_agreement_but_no_confidence():
    rng = np.random.default_rng(0)
    values = 2 * np.outer(*rng.normal(size=(2, 80))) + rng.normal(size=(80, 80))
    result = graphkin.cluster(values, k=2, runs=20)
    assert result.agreement.median() == 1 and result.confidence.max() < 0.9


def test_a_sample_with_nearly_no_values_cannot_be_placed(groups):
    frame, truth = groups((30, 12, 8), genes=400)
    frame.iloc[[5, 35, 45], 20:] = np.nan
    table = graphkin.cluster(frame, labels=select_three_per_class(truth), k=3, runs=0).table
    assert table["sample"][~table.placed].tolist() == ["s5", "s35", "s45"]
    assert table.confidence[~table.placed].max() < 0.5 < 0.9 < table.confidence[table.placed].min()


def test_a_sample_is_reclustered_without_its_own_label(groups):
    frame, truth = groups((15, 15))
    labels = select_three_per_class(truth)
    labels["s5"] = "class 1"
    pipeline = graphkin.cluster(frame, k=2, labels=labels, runs=0)._pipeline
    recovery_rate = _cross_validate_clusters(
        pipeline.guided_model, pipeline.constraints, pipeline.clusters
    )[0]
    assert list(pipeline.data.names[recovery_rate == 0]) == ["s5"]


def test_confidence_falls_only_below_the_minimum_observed_fraction():
    features = ConfidenceFeatures(np.ones((3, 5)), np.ones((3, 3)), np.ones(3), k=2)
    complete, at_minimum, below_minimum = features.predict_confidence(
        np.array([1, MIN_OBSERVED_FRACTION, 0.9 * MIN_OBSERVED_FRACTION])
    )
    assert complete == at_minimum > below_minimum
