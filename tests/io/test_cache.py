"""The disk cache of parsed networks and their similarities."""

import os

import numpy as np
import pandas as pd
import pytest

import graphkin
from graphkin.api.ranking.similarity_cache import load_or_compute_similarity
from graphkin.diagnostics import collect_diagnostics
from graphkin.io.cache import _compute_code_fingerprint, load_or_compute
from graphkin.ranking.kinship.similarity import compute_similarity


@pytest.fixture(autouse=True)
def list_entries(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("graphkin.io.networks.caching.MIN_CACHED_BYTES", 0)
    monkeypatch.setattr("graphkin.api.ranking.similarity_cache.MIN_CACHED_ENTRIES", 0)
    return lambda: sorted((tmp_path / "cache/prepared").glob("*"))


@pytest.fixture
def edge_file(tmp_path):
    a, b = np.random.default_rng(0).integers(60, size=(2, 300))
    columns = {"source": a, "target": b, "source_genesymbol": a, "target_genesymbol": b}
    table = pd.DataFrame(columns).astype(str).radd(["P", "P", "SYM", "SYM"])
    table.assign(weight=(a + b + 1) / 200).to_csv(tmp_path / "links.tsv", sep="\t", index=False)
    return tmp_path / "links.tsv"


def rank_genes(path, **options):
    with collect_diagnostics() as diagnostics:
        result = graphkin.explain(path, ["P1", "SYM2"], **options)
    return result.candidates.to_csv(), result.genes.to_csv(), diagnostics


def test_a_cache_hit_gives_the_same_result_without_parsing(edge_file, monkeypatch):
    monkeypatch.setenv("GRAPHKIN_CACHE_MB", "0")
    uncached = rank_genes(edge_file), rank_genes(edge_file, direction="upstream")
    monkeypatch.delenv("GRAPHKIN_CACHE_MB")
    assert rank_genes(edge_file) == uncached[0]
    monkeypatch.delattr("graphkin.io.networks.read._read_edges")
    monkeypatch.delattr("graphkin.api.ranking.similarity_cache.compute_similarity")
    assert (rank_genes(edge_file), rank_genes(edge_file, direction="upstream")) == uncached


def test_the_key_covers_the_content_and_threshold(edge_file):
    original, stat = rank_genes(edge_file), edge_file.stat()
    assert rank_genes(edge_file, threshold=0.2)[0] != original[0]
    edge_file.write_text(edge_file.read_text().replace("\t0.1", "\t0.9"))
    os.utime(edge_file, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert rank_genes(edge_file)[0] != original[0]


def test_a_corrupt_or_unwritable_cache_does_not_change_the_result(
    edge_file, list_entries, monkeypatch
):
    original = rank_genes(edge_file)
    for corrupt in (
        lambda data: data[: len(data) // 2],
        lambda data: data[:400] + b"?" * 8 + data[408:],
    ):
        for entry in list_entries():
            entry.write_bytes(corrupt(entry.read_bytes()))
        assert rank_genes(edge_file) == original
    monkeypatch.setenv("GRAPHKIN_CACHE", str(edge_file))  # not a directory
    assert rank_genes(edge_file) == original


def test_the_cache_is_bounded(list_entries, monkeypatch):
    monkeypatch.setenv("GRAPHKIN_CACHE_MB", "1")
    for length in *range(50_000, 50_005), 200_000:
        load_or_compute(length, lambda length=length: {"zeros": np.zeros(length)})
    assert len(list_entries()) == 2


def test_eviction_is_lru_and_the_key_covers_the_code(list_entries, monkeypatch):
    monkeypatch.setenv("GRAPHKIN_CACHE_MB", "1")
    computed_keys = []

    def load_entry(key):
        load_or_compute(key, lambda: computed_keys.append(key) or {"zeros": np.zeros(50_000)})
        for entry in list_entries():  # age each entry by a minute
            os.utime(entry, (0, entry.stat().st_mtime - 60))

    for key in "abacab":
        load_entry(key)
    assert computed_keys == list("abcb")
    monkeypatch.setattr("graphkin.io.cache._compute_code_fingerprint", lambda: "edited")
    load_entry("b")
    assert computed_keys == list("abcbb")
    assert list_entries()[0].parent.stat().st_mode & 0o077 == 0


def test_the_key_covers_the_channel_and_layout(tmp_path, edge_file, edges):
    (path := tmp_path / "string.txt").write_text(
        "protein1 protein2 experimental combined_score\n9.A 9.B 400 900\n9.B 9.A 400 900\n"
    )
    for options, weight in ({}, 0.9), ({"channel": "experimental"}, 0.4):
        assert list(edges(graphkin.read_network(path, **options)).values()) == [weight]
    original = graphkin.read_network(edge_file)
    halved = graphkin.read_network(edge_file, layout={"divide": 2})
    np.testing.assert_allclose(halved.weights.data, original.weights.data / 2)


def test_the_similarity_key_covers_the_weights(edge_file):
    weights = graphkin.read_network(edge_file).weights
    for matrix in weights, weights.power(-1):
        assert (
            load_or_compute_similarity(matrix).cosines != compute_similarity(matrix).cosines
        ).nnz == 0


def test_the_similarity_key_covers_the_sparsity_pattern(edge_file):
    weights = graphkin.read_network(edge_file).weights.sign()
    for matrix in weights, weights[::-1, ::-1].sorted_indices():
        assert (
            load_or_compute_similarity(matrix).cosines != compute_similarity(matrix).cosines
        ).nnz == 0


def test_the_key_covers_the_organism_and_interaction_type(tmp_path, edges):
    fields = [
        f"{field} Interactor {side}"
        for field in ("Official Symbol", "Organism ID")
        for side in "AB"
    ]
    header = "\t".join(["#BioGRID Interaction ID", *fields, "Experimental System Type\n"])
    rows = "1 A B 9606 9606 physical\n2 C D 9606 9606 genetic\n3 E F 10090 10090 physical\n"
    (path := tmp_path / "biogrid.txt").write_text(header + rows.replace(" ", "\t"))
    for organism, interactions, pair in (
        (9606, None, "AB"),
        (9606, "genetic", "CD"),
        (10090, None, "EF"),
    ):
        network = graphkin.read_network(path, organism=organism, interactions=interactions)
        assert list(edges(network)) == [tuple(pair)]


def test_the_code_fingerprint_covers_subdirectories(tmp_path, monkeypatch):
    monkeypatch.setattr("graphkin.io.cache.PACKAGE", tmp_path)
    (tmp_path / "io").mkdir()
    before = _compute_code_fingerprint.__wrapped__()
    (tmp_path / "io/read.py").write_text("edited")
    assert _compute_code_fingerprint.__wrapped__() != before
