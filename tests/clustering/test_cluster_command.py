import json

import numpy as np
import pandas as pd
import pytest
from Bio import Phylo
from sklearn.metrics import adjusted_rand_score

from graphkin.clustering.tree import cut_linkage
from graphkin.io.results.record import Record
from graphkin.io.results.write import read_result_table


@pytest.fixture
def study(groups, tmp_path):
    """The table, its classes, and the arguments of a command that reads them from files."""
    frame, truth = groups(effect_size=0.8)
    frame.T.to_csv(tmp_path / "expression.tsv", sep="\t", index_label="gene")
    truth[::-4].to_csv(tmp_path / "labels.tsv", sep="\t", index_label="sample", header=["label"])
    files = ("--expression", tmp_path / "expression.tsv", "--labels", tmp_path / "labels.tsv")
    return frame, truth, ("cluster", *files, "--runs", 12, "--no-figures")


def read_outputs(directory, *patterns):
    files = (path for pattern in ("*.tsv", "*.nwk", *patterns) for path in directory.glob(pattern))
    return {path.name: path.read_bytes() for path in files}


def test_the_files_agree_with_each_other_and_with_the_truth(command, study, tmp_path):
    _, truth, arguments = study
    out = tmp_path / "out"
    assert command(*arguments, "--out", out)[:2] == (0, "")
    clusters, merges = (
        read_result_table(out / "clusters.tsv"),
        read_result_table(out / "linkage.tsv"),
    )
    assert clusters.columns[:2].tolist() == ["sample", "cluster"]
    assert clusters["class"].tolist() == truth[clusters["sample"]].tolist()
    assert adjusted_rand_score(cut_linkage(merges.to_numpy()[:, :4], 3), clusters.cluster) == 1
    tree = Phylo.read(out / "tree.nwk", "newick")
    leaves = [leaf.name for leaf in tree.get_terminals()]
    assert leaves == read_result_table(out / "consensus.tsv")["sample"].tolist()
    assert leaves == read_result_table(out / "heat_map.tsv").columns[1:].tolist()
    assert tree.common_ancestor(*truth.index[:12]).confidence == 1
    record = json.loads((out / "run.json").read_text())
    assert record["settings"]["runs"] == 12
    assert "items_clustered" in {diagnostic.code for diagnostic in Record.read(out).diagnostics}


def test_threads_and_shards_change_no_byte(command, study, tmp_path):
    arguments = study[2]
    command(*arguments, "--threads", 1, "--out", tmp_path / "one")
    command(*arguments, "--threads", 2, "--out", tmp_path / "two")
    shards = [tmp_path / f"shard{number}" for number in (2, 3, 1)]
    for directory in shards:
        command(*arguments, "--shard", f"{directory.name[-1]}/3", "--out", directory)
    command(*arguments, "--resamples", *shards, "--out", tmp_path / "joined")
    serial, threaded, joined = (
        read_outputs(tmp_path / name, "*.json") for name in ("one", "two", "joined")
    )
    assert len(serial) == 18
    assert serial == threaded == joined
    for extra, message in [
        (shards[:2], "Give each of the N shards once"),
        ([*shards, "--seed", 1], "other input or settings"),
        ([tmp_path], "holds no readable"),
    ]:
        code, _, error = command(*arguments, "--resamples", *extra, "--out", tmp_path / "joined")
        assert code == 1
        assert message in error
    assert read_outputs(tmp_path / "joined", "*.json") == serial


def test_shards_of_other_values_are_refused(command, study, tmp_path):
    frame, _, arguments = study
    command(*arguments, "--k", 3, "--shard", "1/1", "--out", tmp_path / "shard")
    frame.assign(g9=frame.g9 + 0.1).T.to_csv(tmp_path / "expression.tsv", sep="\t")
    join = ("--k", 3, "--resamples", tmp_path / "shard", "--out", tmp_path / "out")
    assert "other input or settings" in command(*arguments, *join)[2]


def test_order_and_orientation_change_no_byte(command, study, tmp_path):
    frame, _, arguments = study
    command(*arguments, "--out", tmp_path / "first")
    shuffled = frame.sample(frac=1, random_state=0).iloc[:, ::-1]
    shuffled.to_csv(tmp_path / "expression.tsv", sep="\t", index_label="sample")
    assert "samples in rows" in command(*arguments, "--out", tmp_path / "second")[2]
    assert read_outputs(tmp_path / "first") == read_outputs(tmp_path / "second")


def test_empty_cells_and_constant_genes_are_stated(command, study, tmp_path):
    frame, _, arguments = study
    table = frame.assign(flat=3.0).T.astype(object)
    table.iloc[0, 0], table.iloc[1, 5] = "", "NA"
    table.to_csv(tmp_path / "expression.tsv", sep="\t", index_label="gene")
    code, _, error = command(*arguments, "--out", tmp_path / "out")
    assert code == 0
    assert "Missing values, 2 in all" in error
    assert "Dropped 1 gene without variation" in error


def test_a_near_match_of_a_sample_name_is_named(command, study, tmp_path):
    frame, _, arguments = study
    frame.rename(index={"s0": "TCGA-AB-1234"}).T.to_csv(tmp_path / "expression.tsv", sep="\t")
    (tmp_path / "labels.tsv").write_text("sample\tlabel\ns3\ta\nTCGA-AB-1243\ta\n")
    code, _, error = command(*arguments, "--out", tmp_path / "out")
    assert code == 1
    assert "Did you mean TCGA-AB-1234" in error
    assert not (tmp_path / "out").exists()


def test_a_second_run_leaves_no_stale_result(command, study, tmp_path):
    arguments, out = study[2], tmp_path / "out"
    command(*arguments, "--method", "semigraster", "--graph", "--out", out)
    assert len(read_result_table(out / "graph.tsv")) == 30 * 29 // 2
    (out / "mine.tsv").write_text("kept")
    command(*arguments, "--runs", 0, "--out", out)
    assert {"mine.tsv", "stability.tsv"} <= set(read_outputs(out))
    assert not {"graph.tsv", "consensus.tsv"} & set(read_outputs(out))


def test_a_chain_of_3000_points_gives_a_tree_file_and_a_figure(command, tmp_path):
    chain = pd.DataFrame([np.arange(3000) ** 1.5], ["x"]).add_prefix("p")
    chain.to_csv(tmp_path / "chain.tsv", sep="\t", index_label="gene")
    options = ("--method", "single", "--k", 2, "--runs", 2, "--out", tmp_path / "out")
    assert command("cluster", "--expression", tmp_path / "chain.tsv", *options)[0] == 0
    assert (tmp_path / "out" / "tree.nwk").read_text().count("(") == 2999
    assert list((tmp_path / "out").rglob("*dendrogram*"))
    assert read_result_table(tmp_path / "out" / "linkage.tsv")["size"].tolist() == list(
        range(2, 3001)
    )
