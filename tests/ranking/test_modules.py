import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score, average_precision_score

import graphkin
from graphkin import GraphkinError, Network
from graphkin.options.ranking import LONG_QUERY
from graphkin.ranking.combine import combine_networks
from graphkin.ranking.graph import RankingGraph, build_query_matrix
from graphkin.ranking.kinship.ensemble import KinshipEnsemble
from graphkin.ranking.kinship.score import build_kinship_scorer
from graphkin.ranking.kinship.similarity import compute_similarity
from graphkin.ranking.modules import (
    MERGE_THRESHOLD,
    MIN_MODULE_SIZE,
    NULL_WEIGHT,
    PERMUTATION_COUNT,
    REASSIGNMENT_PASSES,
    SIZE_CLASS_BOUNDS,
    _run_average_linkage,
    find_modules,
    partition_genes,
    score_modules,
)
from graphkin.ranking.significance import sample_matched_queries

MIN_P_VALUE = (len(SIZE_CLASS_BOUNDS) + 1) / (PERMUTATION_COUNT + 1)


@pytest.mark.parametrize("seed", range(5))
def test_the_linkage_matches_scipy(seed):
    rng = np.random.default_rng(seed)
    dense = squareform(rng.random(1770) * (rng.random(1770) < 0.15))
    null_factors, sparse = rng.random(60) / 10, csr_array(dense)
    index_arrays = sparse.indptr.astype(np.intp), sparse.indices.astype(np.intp)
    tree = linkage(
        2 - squareform(dense - np.outer(null_factors, null_factors), checks=False), "average"
    )
    groups = _run_average_linkage(*index_arrays, sparse.data, null_factors, 0.08)
    assert adjusted_rand_score(groups, fcluster(tree, 2 - 0.08, "distance")) == 1


@pytest.fixture(scope="module")
def screen(planted):
    """Three complexes minus one gene each, two up- and one down-regulated, and 30 other hits."""
    network, sets = planted
    inside = [genes[1:] for genes in list(sets.values())[:3]]
    unrelated = network.genes.difference(np.concatenate(list(sets.values())))[::20][:30]
    table = pd.DataFrame({"gene": [*network.genes, "ABSENT"], "logFC": 1.5})
    table.loc[table.gene.isin(inside[2]), "logFC"] = -1.5
    is_hit = table.gene.isin([*np.concatenate(inside), *unrelated, "ABSENT"])
    return table.assign(FDR=np.where(is_hit, 1e-4, 0.9))


def test_a_screen_gives_modules_with_direction_function_and_candidates(planted, screen):
    network, sets = planted
    analysis = graphkin.modules(network, screen, annotations=sets)
    significant = analysis.summary[analysis.summary.significant].set_index("function").sort_index()
    assert significant.direction.to_dict() == {"set00": "up", "set01": "up", "set02": "down"}
    for name, row in significant.iterrows():
        assert set(sets[name][1:]) <= set(analysis.genes.gene[analysis.genes.module == row.module])
        assert sets[name][0] in row.candidates
    assert significant["size"].sum() <= 21 + 8 and (analysis.genes.module == 0).sum() >= 15
    assert analysis.genes.gene.iloc[-1] == "ABSENT"
    ranked = graphkin.explain(network, screen[::-1], annotations=sets, threads=2)
    pd.testing.assert_frame_equal(ranked.modules.drop(columns="query"), analysis.summary)
    assert {"query", "module 1"} <= set(ranked.functions["of"])


def test_random_lists_are_not_significant_within_their_background(planted):
    network, sets = planted
    measured, rng = np.concatenate(list(sets.values())[:20]), np.random.default_rng(0)
    lists = {str(index): rng.choice(measured, 40, False) for index in range(40)}
    uncorrected, corrected = (
        graphkin.explain(network, sets=lists, background=b) for b in (None, measured)
    )
    assert (uncorrected.queries.verdict == "coherent").mean() > 0.5
    assert (corrected.queries.verdict == "coherent").mean() <= 0.05
    assert corrected.modules.groupby("query").significant.any().mean() <= 0.05
    with pytest.raises(GraphkinError, match="Most query genes are not in the background"):
        graphkin.rank(network, sets["set30"], background=measured)


def test_networks_are_weighted_by_the_query_and_a_random_one_costs_nothing(planted):
    network, sets = planted
    edges, rng = network.edges(), np.random.default_rng(0)
    halves = [edges[rng.random(len(edges)) < 0.6] for _ in range(2)]
    halves[1] = halves[1][~halves[1].a.isin(sets["set00"]) & ~halves[1].b.isin(sets["set00"])]
    noise = pd.concat([edges.assign(b=rng.permutation(edges.b)) for _ in range(3)])
    layers = [
        Network.from_edges(table.a, table.b, table.weight, name=name)
        for name, table in zip(("has", "lacks", "noise"), (*halves, noise), strict=True)
    ]
    weights = graphkin.explain(layers, sets["set00"]).networks.set_index("network")
    assert weights.trusted.tolist() == [True, True, False, True]
    assert weights.weight["has"] > 2 * weights.weight["lacks"] > 10 * weights.weight["noise"]
    clean, noisy = (
        graphkin.evaluate(networks, sets).summary.mrr.item() for networks in (layers[:2], layers)
    )
    assert noisy > 0.97 * clean


def test_a_module_has_a_minimum_size_a_majority_direction_and_a_minimum_p_value(planted):
    network, sets = planted
    genes = [*sets["set00"], *sets["set01"], *sets["set02"][:2]]
    change = np.where(np.isin(range(18), [0, 1, 8, 9, 10]), -1.5, 1.5)
    analysis = graphkin.modules(
        network, pd.DataFrame({"gene": genes, "logFC": change, "FDR": 1e-4})
    )
    rows = analysis.summary.sort_values("down")[["up", "down", "direction", "p_value"]]
    assert rows.values.tolist() == [[6, 2, "up", MIN_P_VALUE], [5, 3, "mixed", MIN_P_VALUE]]
    assert set(analysis.genes.gene[analysis.genes.module == 0]) == set(genes[-2:])


def test_a_long_query_is_partitioned_and_modules_get_candidates_outside_it(planted):
    network, sets = planted
    genes = np.concatenate(list(sets.values()))[:LONG_QUERY]
    lists = {"long": genes, "short": genes[1:]}
    analysis = graphkin.explain(network, sets=lists, random_queries=9)
    assert set(analysis.modules["query"]) == {"long"}
    assert not graphkin.modules(network, genes, top=50).candidates.gene.isin(genes).any()


def test_the_modules_are_those_of_the_documented_affinity(planted):
    similarity, members = compute_similarity(planted[0].weights), np.arange(0, 900, 4)
    cosines = similarity.cosines.toarray()
    null_cosines = np.outer(cosines.sum(axis=1), cosines.sum(axis=0)) / cosines.sum()
    gain = (cosines - NULL_WEIGHT * null_cosines - MERGE_THRESHOLD)[np.ix_(members, members)]
    np.fill_diagonal(gain, 0)
    expected = fcluster(linkage(1 - squareform(gain, checks=False), "average"), 1, "distance")
    for _ in range(REASSIGNMENT_PASSES):
        retained = np.flatnonzero(np.bincount(expected)[1:] >= MIN_MODULE_SIZE) + 1
        gains = gain @ (expected[:, None] == retained)
        expected = np.where(gains.max(axis=1) > 0, retained[gains.argmax(axis=1)], 0)
    expected[np.bincount(expected)[expected] < MIN_MODULE_SIZE] = 0
    assert adjusted_rand_score(expected, partition_genes(similarity, members)) == 1


def test_several_networks_add_the_roots_of_their_scores_and_pool_only_the_corroborated(planted):
    network, sets = planted
    adjacency, order = network.weights, np.random.default_rng(0).permutation(len(network.genes))
    layers = [adjacency, adjacency.power(2), adjacency[order][:, order].sorted_indices()]
    ensemble = KinshipEnsemble(combine_networks(layers), layers, compute_similarity)
    similarities = [
        compute_similarity(layer)
        for layer in (*layers, combine_networks(layers[:2]).sorted_indices())
    ]
    members = network.genes.get_indexer(sets["set00"][:4] + sets["set01"][:2])
    precisions, weights = ensemble.compute_weights(members)
    cosine_sums = (similarities[0].cosines.toarray()[members] ** 2).sum(axis=0)
    assert precisions[0] == pytest.approx(
        average_precision_score(np.isin(range(len(cosine_sums)), members), cosine_sums)
    )
    query = build_query_matrix([members], len(cosine_sums))
    roots = [build_kinship_scorer(model).score(query)[0] ** 0.5 for model in similarities]
    np.testing.assert_allclose(ensemble.build_scorer().score(query)[0], weights @ roots)


def test_a_module_is_compared_with_random_modules_of_its_size_class(planted):
    network, sets = planted
    graph = RankingGraph(network.weights)
    members = np.union1d(np.arange(0, 900, 10), network.genes.get_indexer(sets["set00"][:4]))
    similarity, probabilities = graph.kinship.pooled, graph.compute_inclusion_probabilities(members)

    def score_list(genes):
        modules = partition_genes(similarity, genes)
        sizes = np.bincount(modules[modules >= 0])
        return np.digitize(sizes, SIZE_CLASS_BOUNDS), score_modules(
            similarity, genes, modules, probabilities
        )

    null_results = [
        score_list(genes)
        for genes in np.sort(sample_matched_queries(graph, members, PERMUTATION_COUNT, 0))
    ]
    exceedances = [
        sum((scores[sizes == size] >= observed).any() for sizes, scores in null_results)
        for size, observed in zip(*score_list(members), strict=True)
    ]
    expected = np.minimum(MIN_P_VALUE * (1 + np.sort(exceedances)), 1)
    assert find_modules(graph, members, 0, 1).p_values == pytest.approx(expected)
    assert MIN_P_VALUE < expected[0] < 1


def test_pooling_divides_each_network_by_its_99th_percentile():
    graded, uniform = csr_array(np.arange(1.0, 102)[None]), csr_array(np.full((1, 101), 7.0))
    expected = np.arange(1, 102) / 100 + 1
    np.testing.assert_allclose(combine_networks([graded, uniform]).data, expected / expected.max())
