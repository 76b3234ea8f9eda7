import numpy as np
import pandas as pd
import pytest

import graphkin
from graphkin.cli import main
from graphkin.clustering.methods.single import Single
from graphkin.home import HOME
from graphkin.io.results.record import compute_sha256
from graphkin.study import simulate
from graphkin.study.pronet import rebuild_pronet
from graphkin.study.published import CHECKSUMS, COMPLEXES
from graphkin.study.trees import build_removal_tables

SCREENS = {
    "Uetz": ["Uetz2000BPGraph1.rda", "Uetz2000BPGraph2.rda"],
    "Ito": ["ItoCore2001BPGraph.rda"],
    "Gavin": ["Gavin2002BPGraph.rda"],
    "Ho": ["Ho2002BPGraph.rda"],
}


def test_reliabilities_and_weights_by_hand():
    leaked = COMPLEXES["1"]
    screens = {
        "x": [("A", "B"), ("B", "A"), ("A", "C"), ("A", "Z"), leaked[:2]],
        "y": [("A", "B"), ("C", "D"), ("B", "D"), ("A", "D")],
    }
    edges, table = rebuild_pronet(screens, [["A", "B"], ["C", "D"], leaked])
    assert table.to_numpy().tolist() == [["x", 4, 2, 0.5], ["y", 4, 4, 0.5]]
    weights = edges.set_index(["a", "b"]).weight
    assert (weights["A", "B"], weights["A", "Z"], len(weights)) == (0.75, 0.5, 7)


def build_pronet(shared, directory, stray_space=""):
    for screen, files in SCREENS.items():
        sources = [f"--source={shared / 'data' / file}" for file in files]
        assert (
            main(["step", "yeast", f"--name={screen}", *sources, f"--out={directory / screen}"])
            == 0
        )
        table = directory / screen / f"{screen}.tsv"
        pair = "YCL019W\tYDR261W-B"
        table.write_text(table.read_text().replace(pair, pair + stray_space * (screen == "Ito")))
    screens = [str(directory / screen / f"{screen}.tsv") for screen in SCREENS]
    catalogue = shared / "data/complexcat_data_18052006.gz"
    assert (
        main(["step", "pronet", "--network", *screens, f"--sets={catalogue}", f"--out={directory}"])
        == 0
    )
    return directory


def test_the_rebuild_has_the_independently_counted_size(shared, tmp_path):
    pronet = build_pronet(shared, tmp_path)
    screens = pd.read_csv(pronet / "screens.tsv", sep="\t")
    assert screens.reliability.round(3).tolist() == [0.533, 0.723, 0.630, 0.339]
    assert pd.read_csv(pronet / "size.tsv", sep="\t").iloc[0].tolist() == [3170, 8508]


def test_the_report_knows_the_studys_data_by_its_checksums(shared, tmp_path):
    assert main(["step", "dataset", "--name=triangle", "--seed=1", f"--out={tmp_path / 'a'}"]) == 0
    tumours = f"--source={shared / 'data/khan2001.rda'}"
    assert main(["step", "dataset", "--name=srbct", tumours, f"--out={tmp_path / 'b'}"]) == 0
    files = [
        build_pronet(shared, tmp_path) / "pronet.tsv",
        tmp_path / "a/triangle.tsv",
        tmp_path / "b/srbct.tsv",
        HOME / "resources/example/srbct.tsv.gz",
    ]
    assert {compute_sha256(file): file.name.partition(".")[0] for file in files} == CHECKSUMS


def test_scores_and_ranks_match_a_separate_solver(shared, tmp_path):
    # The reference counts a name with a stray space as a protein of its own.
    pronet = build_pronet(shared, tmp_path, stray_space="_")
    reference = pd.read_csv(
        shared / "reference/paper-queries.tsv", sep="\t", dtype={"complex": str}
    )
    assert reference.network.nunique() == 2
    for name, expected in reference.groupby("network"):
        file = (
            pronet / "pronet.tsv" if name == "pronet" else shared / "data/krogan2006_extended.txt"
        )
        network = graphkin.read_network(file)
        settings = {"method": "p-laplacian", "p": sorted(set(expected.p)), "min_size": 2}
        ranks = graphkin.evaluate(network, COMPLEXES, **settings).ranks
        both = expected.merge(ranks, on=["held_out", "p"], suffixes=("", "_ours"), validate="1:1")
        assert len(both) == len(expected)
        assert both.better_ours.tolist() == both.better.tolist()
        assert both.tied_ours.tolist() == both.tied.tolist()
        for row in expected.itertuples():
            query = [gene for gene in COMPLEXES[row.complex] if gene != row.held_out]
            table = graphkin.rank(
                network, query, method="p-laplacian", p=row.p, top=0, evidence=False
            )
            score = table.set_index("gene").score.get(row.held_out, 0)
            assert score == pytest.approx(row.score, abs=1e-8)


def test_the_triangle_has_unit_sides():
    points, classes = simulate.simulate_triangle(0, points_per_class=4000)
    corners = points.groupby(classes).mean().to_numpy()
    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
    assert sides == pytest.approx([1, 1, 1], abs=0.02)
    assert points.groupby(classes).std().to_numpy() == pytest.approx(0.18, abs=0.01)


def test_the_simulated_interactome_has_the_size_of_the_rebuild():
    edges, complexes = simulate.simulate_interactome(0)
    assert len(edges) == pytest.approx(8508, rel=0.05)
    assert len({*edges.a, *edges.b}) == pytest.approx(3170, rel=0.05)
    assert complexes["simulated complex 1"] == [f"SIM000{number}" for number in range(1, 9)]


def test_the_bridge_is_the_sample_whose_removal_matters():
    indices = {"a": -2.1, "b": -2, "bridge": 0, "c": 2, "d": 2.1, "e": 5, "f": 5.1}
    frame = pd.DataFrame({"x": indices})
    tables = build_removal_tables(frame, pd.Series(list("AAABBBB"), frame.index), [Single()], {})
    assert set(tables["linkage"].removed) == {"", "bridge"}
    assert (tables["removal"].set_index("sample").ari.drop("bridge") == 1).all()
