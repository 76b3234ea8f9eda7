"""Caches the network of a large file between runs, with the diagnostics of reading it."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from scipy.sparse import coo_array, csr_array

from graphkin.data.gene_names import GeneNames
from graphkin.data.network import Network
from graphkin.diagnostics import Diagnostic, Severity, collect_diagnostics, replay_diagnostics
from graphkin.io.cache import Arrays, load_or_compute
from graphkin.io.results.record import compute_sha256

MIN_CACHED_BYTES = 5_000_000  # a smaller file is parsed quickly enough


class ParsedNetwork(NamedTuple):
    network: Network
    format_name: str
    is_weighted: bool


def should_cache(path: Path) -> bool:
    return path.is_file() and path.stat().st_size >= MIN_CACHED_BYTES


def _serialize_network(parsed: ParsedNetwork, diagnostics: list[Diagnostic]) -> Arrays:
    network = parsed.network
    id_mapping, directed_edges = network.names, network.arrows
    metadata = {
        "format_name": parsed.format_name,
        "is_weighted": parsed.is_weighted,
        "diagnostics": list(map(asdict, diagnostics)),
        "genes": list(network.genes),
        "name": network.name,
        "dropped_genes": network.lost,
    }
    if id_mapping:
        metadata["annotations"] = id_mapping.genes.to_dict("split")
        metadata["aliases"] = {
            "data": list(id_mapping.aliases),
            "index": list(id_mapping.aliases.index),
        }
    arrays = {
        "metadata": json.dumps(metadata).encode(),
        "data": network.weights.data,
        "indices": network.weights.indices,
        "indptr": network.weights.indptr,
    }
    if directed_edges is not None:
        arrays |= {"directed_data": directed_edges.data, "directed_coords": directed_edges.coords}
    return arrays


def _restore_network(arrays: Arrays) -> tuple[ParsedNetwork, list[Diagnostic]]:
    metadata = json.loads(arrays["metadata"].item())
    genes = pd.Index(metadata["genes"], dtype=object)
    shape = len(genes), len(genes)
    weights = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape)
    id_mapping = directed_edges = None
    if "annotations" in metadata:
        id_mapping = GeneNames(
            pd.DataFrame(**metadata["annotations"], dtype=object),
            pd.Series(**metadata["aliases"], dtype=object),
        )
    if "directed_data" in arrays:
        directed_edges = coo_array((arrays["directed_data"], arrays["directed_coords"]), shape)
    network = Network(
        genes, weights, metadata["name"], id_mapping, metadata["dropped_genes"], directed_edges
    )
    diagnostics = [
        Diagnostic(**fields | {"severity": Severity(fields["severity"])})
        for fields in metadata["diagnostics"]
    ]
    return ParsedNetwork(network, metadata["format_name"], metadata["is_weighted"]), diagnostics


def load_or_parse_network(
    path: Path, options: object, parse: Callable[[], ParsedNetwork]
) -> ParsedNetwork:
    """Cache the result of `parse` under the file's name and checksum and `repr(options)`."""
    parsed = None

    def parse_and_serialize() -> Arrays:
        nonlocal parsed
        with collect_diagnostics() as diagnostics:
            parsed = parse()
        return _serialize_network(parsed, diagnostics)

    key = "network", path.name, compute_sha256(path), options
    arrays = load_or_compute(key, parse_and_serialize)
    if parsed is None:  # a cache hit
        parsed, diagnostics = _restore_network(arrays)
        replay_diagnostics(diagnostics)
    return parsed
