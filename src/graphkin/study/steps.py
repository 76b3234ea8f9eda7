"""The study's steps. Each returns tables by name."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

import pandas as pd

from graphkin.api.cohort import read_cohort
from graphkin.api.gene_inputs import read_sets
from graphkin.api.read_network import read_network
from graphkin.data.network import align_networks
from graphkin.io.results.write import read_result_table
from graphkin.options.clustering import ClusterOptions, ExperimentOptions
from graphkin.options.study import PronetOptions, SourceOptions
from graphkin.study import cohorts, simulate
from graphkin.study.pronet import rebuild_pronet

Tables = Mapping[str, pd.DataFrame]


def _tabulate_members(members: Mapping[str, list[str]]) -> pd.DataFrame:
    rows = [(name, gene) for name, genes in members.items() for gene in genes]
    return pd.DataFrame(rows, columns=["set", "gene"])


def build_yeast(options: SourceOptions) -> Tables:
    """The members of the MIPS complexes, or the edges that any of a screen's files has."""
    if options.name == "mips":
        catalogue, scheme = options.source
        return {"mips": _tabulate_members(read_sets(catalogue, set_names=scheme))}
    first, *others = align_networks([read_network(source) for source in options.source])
    weights = reduce(lambda union, other: union.maximum(other.weights), others, first.weights)
    return {options.name: replace(first, weights=weights).edges()}


def build_pronet(options: PronetOptions) -> Tables:
    screens = {
        path.stem: read_result_table(path).iloc[:, :2].to_numpy() for path in options.network
    }
    catalogue = [{gene.upper() for gene in genes} for genes in read_sets(options.sets).values()]
    network, reliabilities = rebuild_pronet(screens, catalogue)
    size = {"proteins": [len({*network.a, *network.b})], "edges": [len(network)]}
    return {"pronet": network, "screens": reliabilities, "size": pd.DataFrame(size)}


def build_dataset(options: SourceOptions) -> Tables:
    """A table with the true class of each sample, or a network with its planted complexes."""
    if options.name == "interactome":
        network, complexes = simulate.simulate_interactome(options.seed)
        return {"interactome": network, "interactome_classes": _tabulate_members(complexes)}
    if options.name == "triangle":
        frame, classes = simulate.simulate_triangle(options.seed)
    else:
        frame, classes = cohorts.READERS[options.name](*options.source)
    return {
        options.name: frame.T.rename_axis(index="gene", columns=None).reset_index(),
        f"{options.name}_classes": classes.rename_axis("sample").reset_index(name="label"),
    }


def build_sample_graph(options: ExperimentOptions) -> Tables:
    from graphkin.api.clustering.cluster import cluster

    (method,) = options.methods
    prepared = options.get_preprocessing_arguments() | method.explicit
    frame = read_cohort(options).to_frame()
    unlabelled = ClusterOptions(expression=frame, method=method.name, k=2, runs=0, **prepared)
    return {"edges": cluster(unlabelled).graph}


def build_trees(options: ExperimentOptions) -> Tables:
    from graphkin.study.trees import build_removal_tables

    cohort = read_cohort(options)
    frame, classes = cohort.to_frame(), cohort.labels
    return build_removal_tables(
        frame, classes, options.methods, options.get_preprocessing_arguments()
    )
