import pytest

import graphkin
from graphkin import GraphkinError
from graphkin.clustering.assignment import MIN_SHARED_FRACTION


def test_a_few_names_in_common_by_chance_are_refused_but_a_panel_is_not(groups):
    frame, _ = groups((8, 8), genes=1000)
    result = graphkin.cluster(frame, k=2, runs=0)
    assert result.assign(frame.iloc[:, :60]).cluster.tolist() == result.clusters.tolist()
    renamed = frame.rename(columns=dict(zip(frame.columns[60:], range(940), strict=True)))
    message = f"have 60 of the clusters' 1,000 genes, and need {MIN_SHARED_FRACTION * 1000:.0f}"
    with pytest.raises(GraphkinError, match=message):
        result.assign(renamed)
    with pytest.raises(GraphkinError, match="Transpose"):
        result.assign(frame.T)


def test_new_samples_are_no_more_confident_than_the_training_samples(groups):
    frame, _ = groups((20, 20), genes=100, effect_size=0)
    result = graphkin.cluster(frame, k=2, runs=0)
    assert result.assign(frame).confidence.max() <= result.confidence.max() + 1e-5 < 0.8
