import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import graphkin


@pytest.fixture(scope="module")
def table():
    """40 samples; 30 modules of 10 genes, named by module and member."""
    rng = np.random.default_rng(0)
    values = np.repeat(rng.normal(size=(40, 30)), 10, axis=1) + rng.normal(0, 0.5, (40, 300))
    genes = [f"M{module}_{member}" for module in range(30) for member in range(10)]
    return pd.DataFrame(values, [f"S{index}" for index in range(40)], genes)


def test_edges_are_the_strongest_correlations(table):
    r = table.corr()
    expected_pairs = {frozenset((a, b)) for a in r for b in r[a].drop(a).nlargest(3).index}
    edges = graphkin.coexpression(table, neighbours=3).edges()
    assert {frozenset(pair) for pair in zip(edges.a, edges.b, strict=True)} == expected_pairs
    expected = [r.at[a, b] for a, b in zip(edges.a, edges.b, strict=True)]
    np.testing.assert_allclose(edges.weight, expected, atol=1e-6)


def test_order_threads_and_units_change_nothing(table):
    transformed = 2 ** (table.iloc[::-1, ::-1] + 8)
    assert_frame_equal(
        graphkin.coexpression(transformed, threads=2).edges(),
        graphkin.coexpression(2 ** (table + 12)).edges(),
    )


def test_ranking_from_the_table_or_from_its_edges(table, command, tmp_path):
    expression, edges = tmp_path / "expression.tsv", tmp_path / "edges.tsv"
    table.T.to_csv(expression, sep="\t", index_label="gene")
    query = ("rank", "--genes", "M4_0", "M4_1", "M4_2", "--top", 7)
    direct = command(*query, "--expression", expression)[1]
    assert [line.split("\t")[1][:3] for line in direct.splitlines()[1:]] == ["M4_"] * 7
    command("coexpression", "--expression", expression, "--out", edges)
    assert command(*query, "--network", edges)[1] == direct


def test_expression_joins_a_network(table):
    network = graphkin.Network.from_edges(["M4_0"], ["partner"], name="physical")
    networks = graphkin.rank(network, ["M4_0"], expression=table).set_index("gene").networks
    assert (networks["partner"], networks["M4_5"]) == ("physical", "co-expression")


def test_tables_that_cannot_be_used(table):
    for invalid, message in [
        (table[:3], "at least 4 samples"),
        (table.rename(columns={"M0_0": "M0_1"}), "M0_1"),
    ]:
        with pytest.raises(graphkin.GraphkinError, match=message):
            graphkin.coexpression(invalid)
