"""The options of the analyses that cluster samples."""

from os import PathLike
from pathlib import Path
from typing import Any, Literal

from graphkin.clustering.methods import DEFAULT, METHODS, ClusteringMethod
from graphkin.errors import GraphkinError, format_option
from graphkin.options import inputs
from graphkin.options.declare import REQUIRED, Option, Options, declare_option, to_list
from graphkin.options.inputs import declare_file
from graphkin.options.methods import WithMethods

WEIGHTS = "+weights"  # a baseline that is also given the guided walk's gene weights
_BASELINES = (
    *("seeded-k-means", "cop-k-means"),
    *("label-spreading", "logistic-regression", "nearest-centroid"),
)
BASELINES = (*_BASELINES, *(name + WEIGHTS for name in _BASELINES))
_NAMES = "the genes' symbols and descriptions: NCBI's gene_info, STRING's info or your own table"
ResamplingCondition = tuple[float, float]


def _parse_row(value: Any) -> ResamplingCondition:
    """From 10:20, (10, 20) or {cut: 10, constrained: 20}."""
    parts = value.split(":") if isinstance(value, str) else value
    if isinstance(value, dict) and value.keys() <= {"cut", "constrained"}:
        parts = value.get("cut"), value.get("constrained", 0)
    try:
        cut, constrained = map(float, parts)
        if 0 < cut < 100 and 0 <= constrained <= 100:
            return cut, constrained
    except TypeError, ValueError:
        pass
    raise GraphkinError(
        "A row is two percentages, such as 10:20: the samples cut, above 0 and below 100, and "
        f"those constrained. {value!r} is not."
    )


class SampleOptions(
    inputs.ExpressionOptions,
    inputs.LogOptions,
    inputs.LabelOptions,
    inputs.RandomOptions,
    WithMethods[ClusteringMethod],
):
    registry = METHODS

    max_missing: float = declare_option(
        0.5,
        "drop genes missing in more of the samples; impute the rest",
        "SHARE",
        minimum=0,
        below=1,
    )

    def get_preprocessing_arguments(self) -> dict[str, Any]:
        return {"kind": self.kind, "log": self.log, "max_missing": self.max_missing}


class SheetOptions(Options):
    heading = "sample sheet"

    metadata: Any = declare_file(
        "what is recorded about each sample; unless set, the sheet inside the expression",
        "Sheet",
    )
    batch: tuple[str, ...] = declare_option(
        (), "the sheet's columns whose effects to remove", "COLUMN"
    )
    patient: str | None = declare_option(
        None,
        "patient IDs, so that tests count each patient once; unless set, patient or donor",
        "COLUMN",
    )
    time: str | None = declare_option(None, "the time to an event", "COLUMN", needs=("event",))
    event: str | None = declare_option(
        None, "whether that event happened", "COLUMN", needs=("time",)
    )


class ClusterOptions(SampleOptions, SheetOptions, inputs.AnnotationOptions):
    heading = "clusters"
    positional = ("expression",)

    constraints: Any = declare_file("a table of a, b, and must or cannot", "Pairs")
    names: Any = declare_file(_NAMES, "Files", several=True)
    k: int | None = declare_option(
        None,
        "the number of clusters; unless set it is chosen from the data, and may be 1",
        minimum=1,
    )
    max_k: int = declare_option(20, "the most clusters to choose", "K", minimum=1)
    items: Literal["samples", "genes"] = declare_option("samples", "what to cluster")
    method: str = declare_option(DEFAULT, "how to cluster", choices=METHODS.list_names)
    graph: bool = declare_option(False, "also write semigraster's graph, as graph.tsv")
    runs: int | None = declare_option(
        None, "resamples; 0 for none; unless set 100, or fewer above 1,000 items", "N", minimum=0
    )
    cut: float = declare_option(
        10, "the items that a resample leaves out", "PERCENT", above=0, below=100
    )
    shard: str | None = inputs.declare_shard("do and store only this shard of the resamples")
    resamples: Any = declare_option(
        None, "the shards to join", "DIR", python_type="Files", several=True, affects_result=False
    )

    def list_setting_values(self, setting: Option) -> list[Any]:
        defaults_to_correlation = setting.name == "distance" and self.items == "genes"
        return to_list(
            self.explicit.get(setting.name, "correlation" if defaults_to_correlation else None)
        )

    def check(self) -> None:
        if self.graph and self.method != "semigraster":
            raise GraphkinError(
                f"{format_option('graph')} needs {format_option('method', 'semigraster')}, "
                f"not {self.method}."
            )
        if self.items == "genes" and self.explicit.keys() & SheetOptions.get_declarations().keys():
            raise GraphkinError(
                f"The sample sheet is for clustering samples, not for "
                f"{format_option('items', 'genes')}. Leave it out."
            )
        if self.shard and self.resamples:
            raise GraphkinError(
                f"{format_option('shard', self.shard)} computes one shard, and "
                f"{format_option('resamples')} joins all. Give one."
            )
        if self.runs == 0 and "cut" in self.explicit:
            raise GraphkinError(
                f"{format_option('cut', f'{self.cut:g}')} has no effect with "
                f"{format_option('runs', 0)}. Leave one of them out."
            )
        super().check()


class AssignOptions(inputs.ExpressionOptions, inputs.LogOptions):
    heading = "clusters"
    positional = ("clusters", "expression")

    clusters: Any = declare_option(
        REQUIRED, "the directory of an earlier clustering", "DIR", file=True, python_type="Clusters"
    )
    names: Any = declare_file(_NAMES, "Files", several=True)


class ExperimentOptions(SampleOptions):
    heading = "experiment"
    positional = ("expression", "labels")

    labels: Any = declare_file("the true class of every sample", "Labels", REQUIRED)
    method: tuple[str, ...] = declare_option(
        (DEFAULT,), "the methods to compare", choices=METHODS.list_names
    )


class StabilityOptions(ExperimentOptions):
    row: tuple[ResamplingCondition, ...] = declare_option(
        ((10, 0), (10, 10)),
        "percentages of the samples to remove and to constrain",
        "CUT:CONSTRAINED",
        parse=_parse_row,
    )
    k: tuple[int, ...] = declare_option((), "unless set, 2 and the number of classes", minimum=2)
    runs: int = declare_option(100, "resamples", "N", minimum=2)
    draws: int = declare_option(10, "draws of the constrained samples", "N", minimum=1)
    noise_draws: int = declare_option(
        2, "draws to repeat on noise; 0 for no control", "N", minimum=0
    )


class CompareOptions(ExperimentOptions):
    labelled: tuple[float, ...] = declare_option(
        (0, 10, 20), "how many samples keep their label", "PERCENT", minimum=0, below=100
    )
    draws: int = declare_option(20, "draws of the labelled samples", "N", minimum=1)
    method: tuple[str, ...] = declare_option(
        ("semigraster", *BASELINES),
        f"the baselines for {DEFAULT}",
        choices=lambda: [*METHODS.list_names(), *BASELINES],
        may_be_empty=True,
    )
    choose_k: bool = declare_option(
        False, f"also score {DEFAULT} and k-means, each choosing k without labels"
    )
    name: str | None = declare_option(None, "for the dataset column; unless set, the file's name")

    def check(self) -> None:
        path = self.expression if isinstance(self.expression, str | PathLike) else "data"
        self.name = self.name or Path(path).name.partition(".")[0]
        super().check()

    @classmethod
    def list_selected(cls, method: Any) -> list[str]:
        return list(dict.fromkeys([DEFAULT, *super().list_selected(method)]))
