"""The options of the functions in `graphkin.study.steps`, by their names."""

from typing import Any

from graphkin.options.clustering import ExperimentOptions
from graphkin.options.declare import REQUIRED, Options, declare_option
from graphkin.options.inputs import NetworkOptions, RandomOptions, SetOptions

# By the name of each part of the study's data, the catalogue's files that it is made from.
YEAST_FILES = {
    "Uetz": ["Uetz2000BPGraph1.rda", "Uetz2000BPGraph2.rda"],
    "Ito": ["ItoCore2001BPGraph.rda"],
    "Gavin": ["Gavin2002BPGraph.rda"],
    "Ho": ["Ho2002BPGraph.rda"],
    "mips": ["complexcat_data_18052006.gz", "complexcat.scheme"],
}
DATASET_FILES: dict[str, list[str]] = {
    "triangle": [],  # simulated
    "interactome": [],
    "srbct": ["khan2001.rda"],
    "colorectal": ["crcTCGAsubset.rda"],
    "tissues": ["gtex_GeneExp.rda"],
    "ovarian": ["hgsc.rda"],
    "cell-lines": [
        f"sc_{platform}.{part}.csv.gz"
        for platform in ("celseq2", "dropseq")
        for part in ("count", "metadata")
    ],
}


class SourceOptions(RandomOptions):
    name: str = declare_option(REQUIRED, "which part", choices=lambda: YEAST_FILES | DATASET_FILES)
    source: Any = declare_option(
        None, "its files", "FILE", python_type="Files", file=True, several=True
    )


class PronetOptions(NetworkOptions, SetOptions):
    """The screens, and the catalogue that says how reliable each is."""


STEPS: dict[str, type[Options]] = {
    "yeast": SourceOptions,
    "pronet": PronetOptions,
    "dataset": SourceOptions,
    "sample_graph": ExperimentOptions,
    "trees": ExperimentOptions,
}
