import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import graphkin
from graphkin import GraphkinError
from graphkin.data.gene_sets import MAX_MARKERS, build_marker_sets
from graphkin.enrichment.hypergeometric import compute_log_tail
from graphkin.io.sources import STRING_TERMS, list_string_files
from graphkin.options.ranking import SET_SIZES
from graphkin.ranking import membership
from graphkin.ranking.kinship.similarity import compute_similarity

GENES = np.array([f"G{number:03}" for number in range(1000)])


@given(st.integers(1, 30_000), st.tuples(*[st.floats(0, 1)] * 3))
def test_the_tail_matches_scipy(total, fractions):
    size, list_size = (round(fraction * total) for fraction in fractions[:2])
    min_overlap = max(size + list_size - total, 0)
    overlap = min_overlap + round(fractions[2] * (min(size, list_size) - min_overlap))
    tail = np.exp(compute_log_tail(np.array([overlap]), np.array([size]), list_size, total))
    assert tail == pytest.approx(
        stats.hypergeom.sf(overlap - 1, total, size, list_size), 1e-8, 1e-280
    )


def test_p_values_are_fishers_within_the_background():
    rng = np.random.default_rng(0)
    sets = {f"s{i}": list(rng.choice(GENES, 10 + 9 * i, False)) for i in range(20)}
    measured = set(GENES[:700])
    genes = {*sorted(measured.intersection(sets["s9"]))[:20], *GENES[:30]}
    table = graphkin.enrich(genes, sets, background=measured)
    assert len(table) == 20 and table["set"][0] == "s9"
    for row in table.itertuples():
        inside = measured.intersection(sets[row.set])
        cells = [
            [len(a & b) for b in (inside, measured - inside)] for a in (genes, measured - genes)
        ]
        assert (row.overlap, row.size) == (cells[0][0], len(inside))
        assert row.p_value == pytest.approx(stats.fisher_exact(cells, "greater").pvalue, 1e-9)
        assert set(row.genes.split(", ")) - {""} == genes & inside
    np.testing.assert_allclose(table.fdr, stats.false_discovery_control(table.p_value))


def test_redundant_terms_share_a_group():
    sets = {"child": GENES[:10], "parent": GENES[:30], "other": GENES[50:60], "rest": GENES[100:]}
    table = graphkin.enrich([*GENES[:12], *GENES[50:56]], sets).set_index("set")
    assert table.group.to_dict() == {
        "child": "child",
        "parent": "child",
        "other": "other",
        "rest": "",
    }


def test_names_that_do_not_match_are_an_error():
    with pytest.raises(GraphkinError, match="No gene of the list is in any set"):
        graphkin.enrich(["x", "y"], {"a": GENES[:9]})
    with pytest.raises(GraphkinError, match="Most of the list is not in the background"):
        graphkin.enrich(GENES[:5], {"a": GENES[:9]}, background=GENES[4:])


def test_strings_terms_come_with_their_names(tmp_path, monkeypatch):
    rows = [f"9.P{i}\tProcess\tGO:{i // 5}\tterm {i // 5}" for i in range(50)]
    texts = (
        ["#string_protein_id\tcategory\tterm\tdescription", *rows],
        ["#string_protein_id\tpreferred_name\tprotein_size\tannotation"]
        + [f"9.P{i}\tSYM{i}\t100\ta protein" for i in range(50)],
        ["#string_protein_id\talias\tsource", "9.P0\tOLD0\tx"],
    )
    for name, lines in zip(list_string_files(9, STRING_TERMS), texts, strict=True):
        (tmp_path / name).write_bytes(gzip.compress("\n".join(lines).encode()))
    monkeypatch.setenv("GRAPHKIN_CACHE", str(tmp_path))
    best = graphkin.enrich(["OLD0", "SYM1", "SYM2"], annotations="string:9").iloc[0]
    assert (best["set"], best.overlap, best.genes) == ("GO:0 term 0", 3, "SYM0, SYM1, SYM2")


def test_a_genes_own_set_comes_first_and_its_memberships_play_no_part(planted):
    network, sets = planted
    query_genes = [genes[0] for genes in sets.values()]
    table = graphkin.annotate(network, query_genes, sets)
    assert table[table["rank"] == 1].member.mean() > 0.95
    gene, scores = query_genes[0], ["rank", "set", "score", "size", "support"]
    toggled_sets = {name: {*genes} ^ {gene} for name, genes in sets.items()}
    before, after = (graphkin.annotate(network, gene, s, top=0) for s in (sets, toggled_sets))
    pd.testing.assert_frame_equal(before[scores], after[scores])
    assert (before.member != after.member).all()


def test_markers_go_through_functions_modules_and_candidates(planted, tmp_path):
    network, sets = planted
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 900)), columns=GENES[:900])
    values.loc[:17, values.columns.intersection(sets["set00"])] += 4
    values.loc[18:, values.columns.intersection(sets["set01"])] += 4
    clusters = graphkin.cluster(values, k=2, runs=0, labels={0: "a", 29: "b"}, annotations=sets)
    assert clusters.functions.groupby("cluster")["set"].first().tolist() == ["set00", "set01"]
    clusters.write(tmp_path)
    ranking = graphkin.explain(network, clusters=tmp_path, annotations=sets)
    functions = ranking.functions.query("of == 'query'")
    measured = {name: values.columns.isin(genes).sum() for name, genes in sets.items()}
    assert functions["size"].tolist() == functions["set"].map(measured).tolist() != []
    first = ranking.modules[ranking.modules.module == 1]
    assert first.function.tolist() == ["set00", "set01"] and first.significant.all()
    pd.testing.assert_frame_equal(ranking.candidates, graphkin.rank(network, clusters=clusters))
    listed = graphkin.read_sets(tmp_path / "markers.tsv")
    assert not set(listed["1"]) & set(sets["set01"])


def test_only_sets_within_the_size_range_in_the_background_are_tested():
    min_size, max_size = SET_SIZES
    sizes = min_size - 1, min_size, max_size, max_size + 1
    genes = [f"G{number}" for number in range(max_size + 100)]
    sets = {str(size): [*genes[:size], "unmeasured"] for size in sizes}
    table = graphkin.enrich(genes[:5], sets, background=genes)
    assert set(table["set"]) == {str(min_size), str(max_size)}


def test_each_list_is_tested_against_its_own_background(planted):
    network, sets = planted
    genes, inside = sets["set00"][:5], set(np.concatenate(list(sets.values())[:20]))
    tested = [*inside, *(f"absent{i}" for i in range(100))]
    ranking = graphkin.explain(
        network, genes, background=tested, annotations=sets, modules=True, evidence=False, top=50
    )
    rows = ranking.functions.query("set == 'set00'").set_index("of").p_value
    assert rows["query"] == pytest.approx(stats.hypergeom.sf(4, 260, 8, 5), rel=1e-6, abs=0)
    assert rows["module 1"] == pytest.approx(stats.hypergeom.sf(4, 160, 8, 5), rel=1e-6, abs=0)
    assert rows["candidates"] == pytest.approx(stats.hypergeom.sf(2, len(network.genes) - 5, 3, 50))


def test_a_sets_score_is_as_documented(planted):
    network, sets = planted
    terms = compute_similarity(network.weights).cosines.toarray() ** membership.COSINE_EXPONENT
    gene = sets["set00"][0]
    divisors = (terms.sum(axis=1) + membership.HUB_PSEUDOCOUNT) ** membership.HUB_EXPONENT
    contributions = pd.Series(terms[network.genes.get_loc(gene)] / divisors, network.genes)
    for row in graphkin.annotate(network, gene, sets).itertuples():
        others = [member for member in sets[row.set] if member != gene]
        expected = contributions[others].sum() * len(others) ** membership.SET_SIZE_EXPONENT
        assert row.score == pytest.approx(expected, rel=1e-5)


def test_a_clusters_list_is_its_top_up_regulated_markers():
    count = MAX_MARKERS + 100
    ranks, t = [*range(1, count + 1), 1, 2], [5] * (count + 1) + [-5]
    markers = pd.DataFrame({"cluster": [1] * count + [2] * 2, "rank": ranks, "t": t})
    sets = build_marker_sets(markers.assign(gene=GENES[: count + 2]))
    assert sets == {"1": list(GENES[:MAX_MARKERS]), "2": [GENES[count]]}


def test_a_group_includes_a_cosine_of_one_half():
    sets = {"all": GENES[:16], "four": GENES[:4], "three": GENES[4:7]}  # 4/√64 and 3/√48
    table = graphkin.enrich(GENES[:16], sets, background=GENES)
    assert table.group.tolist() == ["all", "all", "three"]


def test_functions_are_kept_up_to_an_fdr_of_0_05(planted):
    network, _ = planted
    genes = network.genes
    for size, is_reported in (4, True), (6, False):  # with one hit, p is about 1% of the size
        sets = {"set": genes[:size]}
        ranking = graphkin.explain(
            network, [genes[0], *genes[-9:]], annotations=sets, evidence=False
        )
        assert ("query" in set(ranking.functions["of"])) == is_reported
