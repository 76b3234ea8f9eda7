import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.cluster import hierarchy
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import graphkin
from graphkin import GraphkinError
from graphkin.clustering.markers import MIN_ABSOLUTE_T, TOP_MARKER_COUNT
from graphkin.clustering.methods import METHODS
from graphkin.clustering.resampling import RUNS_AT_OTHER_K, Resamples, get_default_resample_count
from graphkin.clustering.tables import MAX_MATRIX_ITEMS
from graphkin.clustering.tree import cut_linkage
from graphkin.diagnostics import collect_diagnostics

LINE = pd.DataFrame({"x": [0, 1, 2, 10]}, index=list("abcd"))


def test_a_cannot_link_holds_although_a_third_point_joins_the_two():
    clusters = graphkin.cluster(LINE, k=2, constraints=[("a", "c", "cannot")]).clusters
    assert clusters["a"] != clusters["c"]


def test_a_greedy_failure_is_not_infeasibility():
    pairs = [("a", "c", "cannot"), ("b", "c", "cannot")]
    points = pd.DataFrame({"x": [0, 10, 1]}, index=list("abc"))
    assert graphkin.cluster(points, k=2, constraints=pairs).clusters.tolist() == [1, 1, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"constraints": [("a", "b", "must"), ("b", "c", "must"), ("a", "c", "cannot")]},
            "a must link with b, b must link with c, but a and c cannot link",
        ),
        ({"k": 5}, "k=5, but the table has only 4 samples"),
        ({"k": 0}, "k must be a whole number"),
        ({"k": 2.5}, "k must be a whole number"),
        ({"k": 4, "labels": {"a": 1, "b": 1}}, "at most 3 clusters"),
        ({"k": 2, "labels": {"a": 1, "b": 2, "c": 3}}, "at least 3 clusters"),
        ({"labels": pd.Series([1, 2], ["a", "a"])}, "more than one class to a"),
        ({"labels": [1, 2]}, "or as 4 values"),
        ({"constraints": [("a", "b", "maybe")]}, "Each constraint is"),
        ({"method": "kmeans"}, "or ward, not 'kmeans'"),
        ({"method": "ward", "passes": 2}, "passes is a setting of the method semigraster"),
        ({"method": "semigraster", "walk_length": 0}, "walk_length must be"),
        ({"distance": "cosine"}, "euclidean or correlation"),
        ({"distance": "correlation"}, "at least 3"),
        ({"cut": 100}, "below 100"),
        ({"runs": -1}, "runs must be"),
        ({"seed": -1}, "seed must be"),
        ({"shard": "3/2"}, "shard must be"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(GraphkinError, match=message):
        graphkin.cluster(LINE, **options)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (LINE.assign(y=[0, 1, -np.inf, 3]), "y is infinite in sample c"),
        (LINE.replace(10, np.nan), "no value at all for d"),
        (LINE.rename(index={"b": "a"}), "a repeat"),
        (LINE[:1], "at least 2 samples"),
    ],
)
def test_bad_tables_are_named(table, message):
    with pytest.raises(GraphkinError, match=message):
        graphkin.cluster(table)


def test_a_column_of_text_is_ignored_as_in_a_file():
    numeric, with_text = (
        graphkin.cluster(table, k=2, runs=0) for table in (LINE, LINE.assign(note="text"))
    )
    np.testing.assert_array_equal(with_text.linkage, numeric.linkage)


@pytest.mark.parametrize("method", METHODS.list_names())
@given(seed=st.integers(0, 10**6), sample_count=st.integers(2, 14))
def test_exactly_k_clusters_in_any_order_with_identical_samples(method, seed, sample_count):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(2, size=(sample_count, 3)))
    k = int(rng.integers(1, sample_count + 1))
    shuffled = frame.iloc[rng.permutation(sample_count), rng.permutation(3)]
    first, second = (
        graphkin.cluster(table, k=k, method=method, runs=3) for table in (frame, shuffled)
    )
    assert first.clusters.nunique() == k
    assert second.clusters.index.equals(shuffled.index)
    pd.testing.assert_series_equal(first.clusters, second.clusters[frame.index])
    pd.testing.assert_series_equal(first.confidence, second.confidence[frame.index])
    assert hierarchy.is_valid_linkage(second.linkage)
    assert adjusted_rand_score(cut_linkage(second.linkage, k), second.clusters) == 1


def test_unnamed_rows_cluster_identically_in_any_order():
    values = np.random.default_rng(0).standard_normal((40, 6))
    forward, backward = (graphkin.cluster(table, k=4, runs=10) for table in (values, values[::-1]))
    assert forward.clusters.tolist() == backward.clusters.tolist()[::-1]
    assert forward.stability.equals(backward.stability)


def test_raw_values_cluster_as_well_as_their_logs(groups):
    frame, truth = groups(genes=300, effect_size=0.7)
    rng = np.random.default_rng(0)
    raw = 2 ** (frame + rng.normal(6, 2, 300))
    counts = rng.poisson(raw * rng.lognormal(0, 0.6, (30, 1)))
    for values in (frame, raw, counts, raw + rng.normal(0, 20, raw.shape)):
        assert adjusted_rand_score(truth, graphkin.cluster(values, k=3, runs=0).clusters) == 1


def test_a_sample_between_clusters_has_low_confidence_and_clear_branches_full_support(groups):
    frame, _ = groups((15, 15), genes=10)
    frame.loc["between"] = frame.mean()
    result = graphkin.cluster(frame, k=2)
    assert result.agreement["between"] < 0.95
    assert (result.agreement.drop("between") == 1).all()
    assert result.confidence["between"] < 0.9 < result.confidence.drop("between").min()
    top = result.linkage[-1, :2].astype(int) - len(frame)
    assert (result.support[top] == 1).all()
    assert result.support.min() < 0.9
    assert (result.consensus.loc["s0", "s1"], result.consensus.loc["s0", "s20"]) == (1, 0)


def test_markers_are_the_planted_genes(groups):
    frame, truth = groups(effect_size=0)
    for gene, name in zip(["g3", "g7", "g20"], truth.unique(), strict=True):
        frame.loc[truth == name, gene] += 15
    result = graphkin.cluster(frame, k=3, runs=0)
    best = result.markers[result.markers["rank"] == 1]
    assert best.gene.tolist() == ["g3", "g7", "g20"]
    assert best.difference.iloc[0] == pytest.approx(frame.g3[:12].mean() - frame.g3[12:].mean())
    z_scores = (frame.g7 - frame.g7.mean()) / frame.g7.std(ddof=0)
    np.testing.assert_allclose(result.heat_map.loc["g7", frame.index], z_scores)


@pytest.mark.parametrize("labelled_rows", [[0, 1, 12, 13, 22, 23], [0, 1, 2, 12, 22], range(30)])
def test_one_wrong_label_is_disputed_and_no_other(groups, labelled_rows):
    frame, truth = groups()
    labels = truth.iloc[list(labelled_rows)].copy()
    assert not graphkin.cluster(frame, k=3, labels=labels, runs=0).effects.disputed.any()
    labels["s1"] = "class 1"
    with collect_diagnostics() as diagnostics:
        effects = graphkin.cluster(frame, k=3, labels=labels, runs=0).effects
    assert effects[effects.disputed][["a", "suggested"]].values.tolist() == [["s1", "class 0"]]
    [values] = [d.values for d in diagnostics if d.code == "labels_disputed"]
    assert values == {"items": ["s1"], "labels": ["class 1"], "suggested": ["class 0"]}


def test_a_label_is_not_disputed_if_the_nearest_label_agrees():
    """Without it, the clusters separate the far end of class a from the rest, not a from b."""
    points = pd.DataFrame({"x": [0, 0.1, 0.2, 6, 6.1, 6.2, 8, 8.1, 8.2, 8.3]})
    labels = {0: "a", 4: "a", 5: "a", 9: "b"}
    effects = graphkin.cluster(points, k=2, labels=labels, runs=0).effects
    assert not effects.disputed.any()


def test_moved_counts_the_samples_that_change_without_a_constraint():
    points = pd.DataFrame({"x": [0, 0.1, 0.2, 5, 5.1, 5.2, 5.3, -6, -6.1]})
    pairs = [(0, 7, "must"), (3, 4, "must"), (1, 5, "cannot")]
    result = graphkin.cluster(points, k=3, constraints=pairs, runs=0)
    assert result.clusters.tolist() == [2, 3, 3, 1, 1, 1, 1, 2, 2]
    effects = result.effects.set_index(["kind", "moved"])
    assert effects.disputed.to_dict() == {
        ("must", 1): True,
        ("must", 0): False,
        ("cannot", 0): False,
    }


def test_many_labels_are_tested_in_folds(groups, monkeypatch):
    monkeypatch.setattr("graphkin.clustering.pipeline.get_default_resample_count", lambda *_: 5)
    frame, truth = groups()
    truth["s4"] = "class 2"
    effects = graphkin.cluster(frame, k=3, labels=truth, runs=0).effects
    assert effects.a[effects.disputed].tolist() == ["s4"]
    assert effects.moved.isna().all()


def test_genes_can_be_clustered(groups):
    profiles, truth = groups(genes=20)
    frame = profiles.T.assign(flat=1.0)
    labels = {"s0": "up", "flat": "up"}
    result = graphkin.cluster(frame, items="genes", distance="correlation", labels=labels, runs=5)
    assert result.clusters.index.equals(truth.index)
    assert adjusted_rand_score(truth, result.clusters) == 1
    assert (result.table.columns[0], result.markers.columns[2]) == ("gene", "sample")


def test_a_method_that_ignores_or_breaks_constraints_reports_it(groups):
    pairs = [("s0", "s1", "cannot")]
    for method, code in [("ward", "constraints_ignored"), ("semigraster", "constraints_violated")]:
        with collect_diagnostics() as diagnostics:
            graphkin.cluster(groups()[0], k=2, constraints=pairs, method=method, runs=0)
        assert [d.values for d in diagnostics if d.code == code] == [{"method": method}]


def test_70000_items_take_the_sparse_path_and_dense_methods_refuse():
    truth = np.arange(70_000) % 3
    points = np.random.default_rng(0).standard_normal((70_000, 3)) + 12 * np.eye(3)[truth]
    result = graphkin.cluster(points, labels={0: "a", 1: "b"}, runs=1)
    assert adjusted_rand_score(truth, result.clusters) > 0.99
    assert result.consensus.shape == (MAX_MATRIX_ITEMS, MAX_MATRIX_ITEMS)
    for method in ("semigraster", "average"):
        with pytest.raises(GraphkinError, match=r"70,000 items would need about [\d.]+ GB"):
            graphkin.cluster(points, k=3, method=method)


def test_the_estimator_works_in_a_pipeline_and_uses_labels(groups):
    frame, truth = groups()
    pipeline = clone(make_pipeline(StandardScaler(), graphkin.GuidedClustering()))
    assert adjusted_rand_score(truth, pipeline.fit_predict(frame)) == 1
    labels = np.full(30, -1)
    labels[[0, 12, 22]] = [0, 1, 0]
    actual = pipeline.fit_predict(frame, labels)
    assert adjusted_rand_score(truth == "class 1", actual) == 1


def test_a_fitted_estimator_survives_pickling(groups):
    frame, truth = groups()
    fitted = graphkin.GuidedClustering(3).fit(frame, truth.where(np.arange(30) % 5 == 0))
    copy = pickle.loads(pickle.dumps(fitted))
    assert copy.result_.effects.equals(fitted.result_.effects)
    assert len(copy.result_.effects) == 6


def test_markers_are_the_top_up_regulated_and_all_with_a_large_moderated_t(groups):
    frame, _ = groups((15, 15), genes=200, effect_size=0.5)
    result = graphkin.cluster(frame, k=2, runs=0)
    first, second = (frame[result.clusters == cluster] for cluster in (1, 2))
    difference = first.mean() - second.mean()
    error = difference / stats.ttest_ind(first, second).statistic
    t = difference / ((error + error.median()) / 2)
    expected = t[(t.abs() >= MIN_ABSOLUTE_T) | (t.rank(ascending=False) <= TOP_MARKER_COUNT)]
    actual = result.markers.query("cluster == 1").set_index("gene").t
    assert actual.to_dict() == pytest.approx(expected.to_dict())


def test_placed_means_a_quarter_of_the_way_from_chance_to_certainty(groups):
    frame, _ = groups((20, 20), genes=200)
    for row in range(20):
        frame.iloc[row, 5 * row + 5 :] = np.nan
    table = graphkin.cluster(frame, k=2, runs=0).table
    assert table.confidence.between(0.63, 0.7).any() and not table.placed.all()
    assert table.placed.equals(table.confidence >= 0.625)


def test_support_counts_only_the_runs_that_hold_the_branch():
    branches = np.array([[1, 1], [0, -1], [1, -1], [1, 0]])
    assert Resamples(np.empty((4, 1, 3)), branches).compute_support().tolist() == [0.75, 0.5]


def test_large_inputs_get_fewer_runs():
    runs = [get_default_resample_count(items, 100) for items in (30, 1000, 2000, 70_000)]
    assert runs == [100, 100, 50, 10]


def test_other_values_of_k_get_only_the_first_runs(groups):
    frame, _ = groups((10, 10, 10), genes=30)
    run_counts = RUNS_AT_OTHER_K + 5, RUNS_AT_OTHER_K
    many, few = (graphkin.cluster(frame, runs=runs).stability for runs in run_counts)
    assert many.runs.tolist() == np.where(many.chosen, *run_counts).tolist()
    assert not many.undefined.any()
    pd.testing.assert_frame_equal(many[~many.chosen], few[~few.chosen])
