from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import bootstrap

import graphkin
from graphkin import GraphkinError
from graphkin.ranking.holdout import split_members
from graphkin.ranking.tuning import assign_disjoint_folds


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "random-walk"}, {"method": "p-laplacian"}, {"method": "p-laplacian", "p": 1.5}],
)
def test_ranks_are_those_of_single_queries(planted, options):
    network, sets = planted
    mixed = {"mixed": [*sets["set00"][:3], *sets["set01"][:2]], "part": sets["set00"][1:5]}
    for row in graphkin.evaluate(network, mixed, **options).ranks.itertuples():
        query = set(mixed[row.set]) - {row.held_out}
        table = graphkin.rank(network, query, top=0, evidence=False, **options)
        held_out_score = table.score[table.gene == row.held_out].item()
        assert row.better == (table.score > held_out_score * (1 + 1e-9)).sum()


def test_ties_count_in_part_and_unreachable_genes_miss(tiny):
    result = graphkin.evaluate(tiny("AB AC AD XY"), {"s": ["A", "B", "X"]}, method="random-walk")
    assert result.ranks[["better", "tied"]].to_numpy().tolist() == [[0, 2], [1, 3], [6, 1]]
    summary = result.summary.iloc[0]
    assert summary.top20 == pytest.approx(200 / 3)
    assert summary.top1 == pytest.approx(50 / 3)
    assert summary.mrr == pytest.approx(((1 + 1 / 2) / 2 + (1 / 2 + 1 / 3 + 1 / 4) / 3) / 3)
    assert np.isnan(summary.top1_low)


def test_coverage_accounts_for_every_set(tiny):
    sets = {"a": list("ABC"), "b": list("CBAZ"), "c": list("AZ"), "d": list("ABCD")}
    coverage = graphkin.evaluate(tiny("AB BC CD"), sets, max_size=3).coverage
    assert list(coverage.status) == ["used", "merged", "too small", "too large"]
    assert coverage.iloc[1].tolist() == ["b", 4, 3, "merged", "a", "Z"]


def test_folds_hold_out_each_gene_once_and_together(tiny):
    clique = tiny("AB AC AD BC BD CD")
    ranks = graphkin.evaluate(clique, {"s": list("ABCD")}, folds=2, method="edge-sum").ranks
    assert list(ranks.held_out) == list("ABCD")
    assert set(ranks.tied) == {2}


def test_the_seed_sets_the_folds_and_the_random_queries(planted):
    network, sets = planted
    noisy = {name: [*genes[:4], "G500", "G501"] for name, genes in sets.items()}
    for run in (
        lambda seed: graphkin.evaluate(network, noisy, folds=2, seed=seed).ranks.better,
        lambda seed: graphkin.rank(network, sets["set00"], top=0, seed=seed).p_value,
    ):
        assert run(1).equals(run(1))
        assert not run(1).equals(run(2))


@pytest.mark.parametrize(("p", "scale"), [(1.2, 1), (2, 1e9)])
def test_a_loose_or_unreached_tolerance_shows_in_the_error(planted, p, scale):
    """Newton stops early at p = 1.2; at p = 2, huge weights cause rounding errors."""
    network, sets = planted
    network = replace(network, weights=network.weights * scale)
    options = {"method": "p-laplacian", "p": p, "tolerance": 1e-3}
    genes = sets["set00"][:3]
    ranks = graphkin.evaluate(network, {"s": genes}, **options).ranks
    for row in ranks.itertuples():
        table = graphkin.rank(network, set(genes) - {row.held_out}, evidence=False, **options)
        assert 1e-10 < table.error[0] <= row.error < 100 * table.error[0]


def test_intervals_match_scipys_paired_bootstrap_of_sets(planted):
    network, sets = planted
    rng = np.random.default_rng(0)
    noisy = {name: [*genes[: rng.integers(3, 9)], "G500"] for name, genes in sets.items()}
    result = graphkin.evaluate(network, noisy, method=["edge-sum", "random-walk"], top_k=3)
    sums, walk = (rows for _, rows in result.per_set.groupby("method"))
    expected = bootstrap(
        (sums.top3.to_numpy() - walk.top3.to_numpy(), sums.queries.to_numpy()),
        lambda gain, queries, axis: np.average(gain, axis, queries),
        paired=True,
        method="percentile",
        rng=1,
    ).confidence_interval
    interval = result.differences.query("label == 'edge-sum' and metric == 'top3'").iloc[0]
    assert (interval.low, interval.high) == pytest.approx(expected, abs=0.1 * np.ptp(expected))
    assert list(result.curve.recovered[result.curve.k == 3]) == list(result.summary.top3)


def test_overlapping_sets_share_a_fold():
    sets, genes = np.array([0, 0, 1, 1, 2, 2, 3, 4]), np.array([0, 1, 1, 2, 2, 3, 4, 5])
    folds = assign_disjoint_folds(sets, genes, 5)
    assert folds[0] == folds[1] == folds[2]
    assert len({folds[0], folds[3], folds[4]}) == 3


def test_tuning_excludes_the_test_fold(tiny):
    """Each set prefers a different restart, so tuning on the other set selects the worse one."""
    base = graphkin.evaluate(tiny("AB BC XY YZ"), {"s": list("ABC"), "t": list("XYZ")})
    rank_tables = [
        base.ranks.assign(restart=restart, better=3 * (base.ranks["set"] != preferred), tied=1)
        for restart, preferred in [(0.2, "s"), (0.8, "t")]
    ]
    evaluation = replace(base, ranks=pd.concat(rank_tables))
    assert list(graphkin.summarise(evaluation, tune=True).summary.top1) == [50, 50, 0]


def test_shards_methods_and_threads_merge_to_the_same_bytes(planted_files, command, tmp_path):
    inputs = ("evaluate", "--network", planted_files[0], "--sets", planted_files[1], "--folds", 3)
    command(*inputs, "--method", "random-walk", "p-laplacian", "--out", tmp_path / "unsharded")
    parts = []
    for method, shards in ("random-walk", 3), ("p-laplacian", 2):
        for shard in range(1, shards + 1):
            parts.append(tmp_path / f"{method}{shard}")
            shard_flags = ("--shard", f"{shard}/{shards}", "--threads", 2, "--memory", 1)
            command(*inputs, "--method", method, *shard_flags, "--out", parts[-1])
    assert command("summarise", *parts, "--out", tmp_path / "merged")[0] == 0
    for table in (tmp_path / "unsharded").glob("*.tsv"):
        assert table.read_text() == (tmp_path / "merged" / table.name).read_text()

    command(*inputs, "--seed", 1, "--method", "degree", "--out", tmp_path / "other")
    for directories, message in [
        (parts[1:], "all its shards"),
        (parts + parts[:1], "twice"),
        ([*parts, tmp_path / "other"], "differ in their seed"),
    ]:
        code, _, error = command("summarise", *directories, "--out", tmp_path / "bad")
        assert code == 1 and message in error
    assert not (tmp_path / "bad").exists()


def test_an_empty_shard_merges(planted_files, command, tmp_path):
    (tmp_path / "one.gmt").write_text("007\tset\tG001\tG002\tG003\n")
    inputs = ("evaluate", "--network", planted_files[0], "--sets", tmp_path / "one.gmt")
    for shard in 1, 2:
        assert command(*inputs, "--shard", f"{shard}/2", "--out", tmp_path / str(shard))[0] == 0
    merged = graphkin.summarise([tmp_path / "2", tmp_path / "1"])
    assert list(merged.ranks["set"]) == ["007"] * 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "folds must"),
        ({"min_size": 4}, "No set has"),
        ({"top_k": [0]}, "top_k must"),
        ({"baseline": "degree"}, "not evaluated"),
        ({"tune": True}, "nothing to tune"),
        ({"tune": True, "method": "random-walk"}, "share no gene"),
        ({"method": "p-laplacian", "p": []}, "empty list"),
    ],
)
def test_bad_options(tiny, options, message):
    with pytest.raises(GraphkinError, match=message):
        graphkin.evaluate(tiny("AB BC"), {"s": list("ABC")}, **options)


def test_average_precision_is_scikit_learns(planted):
    from sklearn.metrics import average_precision_score

    network, sets = planted
    genes = network.genes.get_indexer(sorted([*sets["set00"], *sets["set01"][:2]]))
    expected = []
    for split in split_members(genes, 2, 0):
        table = graphkin.rank(network, network.genes[split.query], top=0, evidence=False)
        is_held_out = table.gene.isin(network.genes[split.held_out])
        expected.append(average_precision_score(is_held_out, table.score))
    summary = graphkin.evaluate(network, {"a": network.genes[genes]}, folds=2).summary
    assert summary.average_precision.item() == pytest.approx(np.mean(expected))
