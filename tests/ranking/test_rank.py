import json
import subprocess
import sys
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.stats import false_discovery_control

import graphkin
from graphkin import GraphkinError
from graphkin.io.results.write import read_result_table
from graphkin.ranking.coherence import COHERENCE_ALPHA
from graphkin.ranking.graph import RankingGraph, build_query_matrix
from graphkin.ranking.methods.p_laplacian import PLaplacian
from graphkin.stats import ALPHA
from graphkin.stats.multiple_testing import adjust_p_values


def get_values_by_code(result):
    return {diagnostic.code: diagnostic.values for diagnostic in result.diagnostics}


def test_a_held_out_member_comes_first_and_is_significant(planted):
    network, sets = planted
    queries = {name: genes[1:] for name, genes in sets.items()}
    result = graphkin.explain(network, sets=queries, top=1)
    is_first = result.candidates.gene == [genes[0] for genes in sets.values()]
    assert is_first.mean() > 0.9
    assert (result.candidates.fdr[is_first] < ALPHA).mean() > 0.7
    assert set(result.queries.verdict) == {"coherent"}


@pytest.mark.parametrize("method", [None, "random-walk", "degree"])
def test_random_lists_are_incoherent_and_their_p_values_valid(planted, method):
    network = planted[0]
    rng = np.random.default_rng(1)
    lists = {
        str(index): list(rng.choice(network.genes, rng.integers(3, 12), replace=False))
        for index in range(60)
    }
    result = graphkin.explain(network, sets=lists, method=method, top=0, random_queries=39)
    assert (result.queries.verdict == "incoherent").mean() >= 0.95
    for level in 0.001, 0.01, 0.05, 0.5:
        assert (result.candidates.p_value <= level).mean() <= 1.2 * level
    assert (result.candidates.groupby("query").fdr.min() < ALPHA).mean() <= ALPHA


def make_hub_network(gene_count):
    """Random edges between genes of very unequal expected degree: no list is coherent."""
    popularity = np.arange(3, gene_count + 3) ** -0.8
    endpoints = np.random.default_rng(0).choice(
        gene_count, (3 * gene_count, 2), p=popularity / popularity.sum()
    )
    return graphkin.Network.from_edges(*endpoints.T.astype(str))


@pytest.mark.parametrize("method", [None, "random-walk"])
@pytest.mark.parametrize("genes", [120, 1000])
def test_the_largest_hubs_are_neither_coherent_nor_significant(genes, method):
    network = make_hub_network(genes)
    hubs = network.genes[np.argsort(-np.diff(network.weights.indptr), kind="stable")]
    lists = {str(size): list(hubs[:size]) for size in (3, 4, 5, 6, 8, 10, 15)}
    result = graphkin.explain(network, sets=lists, method=method, top=0, random_queries=39)
    assert set(result.queries.verdict) == {"incoherent"}
    assert (result.candidates.p_value <= ALPHA).mean() <= ALPHA


@pytest.mark.parametrize(("genes", "module"), [(100, 8), (150, 20), (1000, 12), (1000, 30)])
def test_a_module_of_the_only_hubs_is_coherent(genes, module):
    graph = nx.gnm_random_graph(genes, 2 * genes, seed=0)
    graph.add_edges_from(nx.complete_graph(module).edges)
    result = graphkin.explain(graph, range(5), top=module - 5)
    assert result.queries.verdict[0] == "coherent"
    assert (result.candidates.p_value < ALPHA).all()


def test_false_discovery_rates_match_scipy():
    p = np.random.default_rng(0).random(200).round(2) ** 3
    np.testing.assert_allclose(adjust_p_values(p), false_discovery_control(p))


def test_the_verdict_is_reported_with_the_worst_member(planted):
    network, sets = planted
    unrelated_gene = sets["set05"][0]
    row = graphkin.explain(network, [*sets["set00"], unrelated_gene]).queries.iloc[0]
    assert (row.verdict, row.worst_member, row.recovered) == ("coherent", unrelated_gene, 8)
    result = graphkin.explain(network, [genes[0] for genes in sets.values()][:6])
    assert get_values_by_code(result)["query_incoherent"]["p_value"] > COHERENCE_ALPHA


def test_a_tiny_network_gives_no_verdict(tiny):
    assert graphkin.explain(tiny("AB AC BC CD"), ["A", "B"]).queries.verdict[0] == "untested"


def test_part_of_a_large_module_in_a_small_network_is_coherent():
    cliques = nx.ring_of_cliques(5, 12)
    assert graphkin.explain(cliques, [1, 2, 3, 4, 5]).queries.verdict[0] == "coherent"
    assert graphkin.explain(cliques, [1, 2, 15, 28, 40]).queries.verdict[0] == "incoherent"


def test_rank_ranges_match_dropping_each_gene(planted):
    network, sets = planted
    genes = sets["set01"][:4]
    table = graphkin.rank(network, genes, method="random-walk", top=8).set_index("gene")
    ranks = [table["rank"]]
    for dropped in genes:
        rest = [gene for gene in genes if gene != dropped]
        order = graphkin.rank(network, rest, method="random-walk", top=0, evidence=False).gene
        order = pd.Index(order[order != dropped])
        ranks.append(order.get_indexer(table.index) + 1)
    assert list(table.best_rank) == list(np.min(ranks, axis=0))
    assert list(table.worst_rank) == list(np.max(ranks, axis=0))


def test_support_descriptions(tiny):
    table = graphkin.rank(tiny("AC:0.5 BC:0.9 CD:1 DE:1"), ["A", "B"], method="random-walk")
    assert list(table.support) == [
        "Linked to B (0.9) and A (0.5).",
        "Reaches B through C. Partners in common: 1 with A and 1 with B.",
        "Reaches B through D and C.",
    ]


def test_ties_are_counted_and_ordered_by_name(tiny):
    table = graphkin.rank(tiny("AD AB AC CE"), ["A"], method="random-walk", top=3)
    assert list(zip(table.gene, table.tied, strict=True)) == [("C", 1), ("B", 2), ("D", 2)]


def test_weights_count_and_order_does_not(tiny):
    network = tiny("AX BY XY")
    table = graphkin.rank(network, {"A": 1, "B": 3})
    assert table.gene[0] == "Y"
    assert graphkin.rank(network, {"A": 3, "B": 1}).gene[0] == "X"
    assert_frame_equal(table, graphkin.rank(network, {"B": 3, "A": 1}), check_exact=True)


def test_the_error_names_a_threshold_that_removes_the_query():
    edges = pd.DataFrame({"a": ["A", "B"], "b": ["B", "C"], "weight": [0.2, 0.9]})
    with pytest.raises(GraphkinError, match="below the threshold"):
        graphkin.rank(edges, ["A"], threshold=0.7)


def test_few_or_no_reachable_candidates_are_reported(tiny):
    result = graphkin.explain(tiny("AB BC"), ["A"], top=50)
    assert len(result.candidates) == 2
    assert get_values_by_code(result)["few_candidates_reachable"] == {"reachable_count": 2}
    result = graphkin.explain(tiny("AB XY"), ["A", "B"])
    assert result.candidates.empty
    assert "query_without_candidates" in get_values_by_code(result)
    result = graphkin.explain(tiny("AB XY"), sets={"closed": ["A", "B"], "open": ["X"]})
    assert get_values_by_code(result)["queries_without_candidates"] == {"queries": ["closed"]}


def test_supporting_networks_are_listed(tiny):
    layers = [tiny("AB BC", "screen"), tiny("AB AD CE", "literature")]
    table = graphkin.rank(layers, ["A"])
    assert dict(zip(table.gene, table.networks, strict=True)) == {
        "B": "screen; literature",
        "C": "screen (indirect)",
        "D": "literature",
        "E": "only in combination",
    }


@pytest.mark.parametrize("method", [None, "random-walk", "p-laplacian", "reliability"])
def test_threads_memory_and_length_change_nothing(planted, method):
    network, sets = planted
    options = {"method": method, "samples": 50 if method == "reliability" else None}
    table = graphkin.rank(network, sets["set02"][:5], **options)
    other = graphkin.rank(network, sets["set02"][4::-1], threads=2, memory=1, top=0, **options)
    assert_frame_equal(table, other[:20], check_exact=True)


def test_the_p_laplacian_reduces_threads_and_then_lanes_to_fit_in_memory(planted):
    network, sets = planted
    graph = RankingGraph(network.weights)
    scorer = graph.get_scorer(PLaplacian(p=1.5), 0)
    queries = build_query_matrix(list(np.arange(16)[:, None]), graph.gene_count)
    scorer.score(queries)  # compiles
    tracemalloc.start()
    scorer.score(queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert scorer.workspace_bytes / 3 < peak < scorer.workspace_bytes
    assert graph.schedule_batches(scorer, 2e9, 8) == (16, 8)
    assert graph.schedule_batches(scorer, 2.5 * scorer.workspace_bytes, 8)[1] == 2
    assert graph.schedule_batches(scorer, scorer.workspace_bytes / 4, 8) == (1, 4)
    options = {"method": "p-laplacian", "p": 1.5, "random_queries": 9}
    tables = (graphkin.rank(network, sets["set02"], memory=mb, **options) for mb in (1, 2000))
    assert_frame_equal(*tables)


def test_tuning_sets_choose_the_setting(planted):
    network, sets = planted
    result = graphkin.explain(network, sets["set00"], method="random-walk", tune_sets=sets)
    values = get_values_by_code(result)
    assert values["tuning_sets_selected"] == {"set_count": 39}
    settings = values["settings_tuned"]["settings"]
    assert settings == {"restart": result.settings["restart"]}
    expected = graphkin.rank(network, sets["set00"], method="random-walk", **settings)
    assert_frame_equal(result.candidates, expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"genes": []}, "empty"),
        ({"genes": {"A": -1}}, "weight of A"),
        ({"genes": {"A": "high"}}, "weight of A"),
        ({"genes": {"A": 0}}, "weight 0"),
        ({"genes": None}, "exactly one"),
        ({"cutoff": 0.1}, "genes is a plain list"),
        ({"top": -1}, "top must"),
        ({"seed": 0.5}, "seed must"),
        ({"method": "reliability", "samples": 2.5}, "samples must"),
        ({"method": "magic"}, "method must be degree, edge-sum"),
        ({"p": 1.5}, "p-laplacian"),
        ({"threshold": 0.5}, "already read"),
        ({"colour": 1}, "colour"),
        ({"method": "p-laplacian", "p": 0.5}, "p must"),
        ({"method": "p-laplacian", "p": "two"}, "p must"),
        ({"method": "p-laplacian", "p": [1, 2]}, "one value"),
        ({"method": "p-laplacian", "mu": float("nan")}, "mu must"),
        ({"method": "p-laplacian", "tolerance": -1}, "tolerance must"),
        ({"method": "random-walk", "restart": 1}, "restart must"),
    ],
)
def test_bad_options(tiny, options, message):
    with pytest.raises(GraphkinError, match=message):
        graphkin.rank(tiny("AB BC"), **{"genes": ["A"]} | options)


def test_the_command_prints_the_frame(planted, planted_files, command):
    genes = planted[1]["set03"][:4]
    code, out, _ = command("rank", "--network", planted_files[0], "--genes", *genes)
    assert code == 0
    assert out.startswith("rank\tgene\tscore\t")
    assert out == graphkin.rank(planted_files[0], genes).to_csv(sep="\t", index=False)


def test_the_result_directory_of_many_queries(planted, planted_files, command, tmp_path):
    network, sets = planted_files
    options = ("--top", 3, "--random-queries", 9, "--folder", tmp_path)
    assert command("rank", "--network", network, "--sets", sets, *options)[:2] == (0, "")
    assert len(read_result_table(tmp_path / "candidates.tsv")) == 40 * 3
    assert len(read_result_table(tmp_path / "members.tsv")) == 40 * 8
    nodes = read_result_table(tmp_path / "nodes.tsv")
    graph = nx.read_graphml(tmp_path / "subnetwork.graphml")
    assert set(graph) == set(nodes.gene)
    assert {graph.nodes[gene]["role"] for gene in nodes.gene[nodes.role == "query"]} == {"query"}
    for a, b, weight in graph.edges(data="weight"):
        first, second = planted[0].genes.get_indexer([a, b])
        assert weight == pytest.approx(planted[0].weights[first, second])
    record = json.loads((tmp_path / "run.json").read_text())
    assert (len(record["inputs"]), record["settings"]["method"]) == (2, "kinship")


def test_the_default_path_skips_slow_imports(planted_files):
    script = (
        "import sys; from graphkin.cli import main;"
        "assert main(['rank', '--network', sys.argv[1], '--genes', 'G001', 'G002']) == 0;"
        "assert not {'numba', 'scipy.stats', 'sklearn', 'matplotlib'} & set(sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", script, planted_files[0]], capture_output=True)
    assert run.returncode == 0, run.stderr
