"""The networks and gene sets of the experiments, and the table that each prints."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

import graphkin
from graphkin.data.network import Network
from graphkin.home import HOME
from graphkin.io.genes.names import read_names
from graphkin.io.sources import fetch_source
from graphkin.ranking.queries import match_sets
from graphkin.workflow.inputs import DOWNLOADS

HUMAN = {
    "Hein": "Hein-2015.txt",
    "BioPlex": "Huttlin-2017.txt",
    "co-essential": "co-essential.tsv",
    "HuRI": "HuRI_table9.txt",
    "HumanNet": "HumanNet90_Symbol.txt",
    "Menche": "network.sif",
}
YEAST = {
    "Krogan": "krogan2006_extended.txt",
    "Costanzo": "Costanzo-2016.txt",
    "Hu": "Hu-2007.txt",
    "STRING": "4932.protein.physical.links.detailed.v12.0.txt.gz",
}
SETS = {
    "Reactome": "ReactomePathways.gmt",
    "diseases": "disease_genes.tsv",
    "CORUM": "coreComplexes.txt",
    "GO": "71242.S_cerevisiae_ATCC_204508.goa.gz",
    "GO slim": "go_slim_mapping.tab",
    "CYC2008": "CYC2008_complex.tab.txt",
}
PAIRINGS = [(name, "Reactome") for name in HUMAN]
PAIRINGS += [(name, sets) for name in YEAST for sets in ("GO", "GO slim")]


def fetch_file(name: str) -> Path:
    fetch_source(name, path := HOME / DOWNLOADS / name, [HOME.parent / "shared/data"])
    return path


@cache
def load_human_id_mapping() -> Any:
    return read_names(fetch_file("Homo_sapiens.gene_info.2020.gz"))


@cache
def load_network(name: str) -> Network:
    if name in HUMAN:
        return graphkin.read_network(fetch_file(HUMAN[name]), names=load_human_id_mapping())
    filters = {"channel": "experimental", "threshold": 0.4} if name == "STRING" else {}
    return graphkin.read_network(fetch_file(YEAST[name]), **filters)


def sample_sets(
    network: Network, name: str, min_size: int, max_size: int, set_count: int | None = None
) -> list[list[str]]:
    """Distinct sets with `min_size` to `max_size` genes in the network, in a seeded order."""
    gene_sets = graphkin.read_sets(fetch_file(SETS[name]), network=network)
    matched = match_sets(network, gene_sets)[0].values()
    distinct = sorted({tuple(genes) for genes, _ in matched if min_size <= len(genes) <= max_size})
    order = np.random.default_rng(0).permutation(len(distinct))[:set_count]
    return [list(network.genes[list(distinct[index])]) for index in order]


def name_lists(lists: Iterable[list[str]]) -> dict[str, list[str]]:
    return {f"{index:05}": genes for index, genes in enumerate(lists)}


def iter_overrides(
    candidate_values: dict[str, tuple[Any, ...]],
) -> Iterator[tuple[str, dict[str, Any]]]:
    yield "as shipped", {}
    for name, values in candidate_values.items():
        yield from ((f"{name} {value}", {name: value}) for value in values)


@contextmanager
def override_constants(module: Any, values: dict[str, Any]) -> Iterator[None]:
    if unknown := values.keys() - vars(module).keys():
        raise AttributeError(f"{module.__name__} has no constants {sorted(unknown)}.")
    with patch.dict(vars(module), values):
        yield


def print_table(title: str, measure: Callable[[Any], dict[str, float]], tasks: list[Any]) -> None:
    """A row for each value that `measure` returns, a column for each task, and their mean."""
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        table = pd.DataFrame(pool.map(measure, tasks), pd.MultiIndex.from_tuples(tasks)).T
    table.insert(0, "mean", table.mean(axis=1))
    print(f"{title}\n{table.round(3).to_string()}\n", flush=True)
