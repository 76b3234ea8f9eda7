"""The model of `config.yaml`. An entry's keys are the options of its analysis."""

from collections import Counter
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
    model_validator,
)

from graphkin.clustering import methods as clustering_methods
from graphkin.errors import GraphkinError
from graphkin.options import clustering, inputs, ranking
from graphkin.options.declare import REQUIRED, Option, Options, to_list
from graphkin.ranking import methods as ranking_methods

Item = TypeVar("Item")
PLURALS = {"methods": "method", "rows": "row"}  # keys, and the options that they stand for


def _require_distinct(entries: list[Any]) -> list[Any]:
    counts = Counter(getattr(entry, "name", entry).casefold() for entry in entries)
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise ValueError(f"{repeated[0]} is listed twice")
    return entries


def _validate_name(name: str) -> str:
    if not name[:1].isalnum() or not all(letter.isalnum() or letter in "._-" for letter in name):
        raise ValueError("a name becomes a directory: use letters, digits and . _ - only")
    return name


OneOrMany = Annotated[list[Item], BeforeValidator(to_list)]
Distinct = Annotated[OneOrMany[Item], AfterValidator(_require_distinct)]
Name = Annotated[str, AfterValidator(_validate_name), Field(max_length=80)]


class ConfigSection(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        for key in values:
            if key not in cls.model_fields:
                matches = get_close_matches(str(key), cls.model_fields, 1)
                hint = (
                    f"did you mean {matches[0]}?"
                    if matches
                    else f"use {', '.join(cls.model_fields)}"
                )
                raise ValueError(f"unknown key {key}; {hint}")
        return {key: value for key, value in values.items() if value is not None}

    def get_explicit(self) -> dict[str, Any]:
        return {PLURALS.get(key, key): value for key, value in self if key in self.model_fields_set}


class Experiment(ConfigSection):
    """An entry that goes by the name of its data set."""

    dataset: Name = Field(description="a data set with classes")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, values: Any) -> Any:
        return values if isinstance(values, Mapping | ConfigSection) else {"dataset": values}

    @property
    def name(self) -> str:
        return self.dataset


def _build_field(option: Option) -> tuple[Any, Any]:
    item_type: Any = str  # a file or a gene
    if not option.python_type:
        kind = Literal[tuple(option.choices())] if option.choices else option.type
        bounds = Field(ge=option.minimum, gt=option.above, lt=option.below)
        item_type = Annotated[
            Any if option.parse else kind, bounds, BeforeValidator(option.check_one)
        ]
    default = None if option.default is REQUIRED else option.default
    field = Field(default, description=option.help, title=option.allowed)
    return OneOrMany[item_type] if option.several else item_type, field


def _build_fields(*option_class: type[Options], excluded: Collection[str] = ()) -> dict[str, Any]:
    """A key for each option, less those that another entry holds or the workflow decides."""
    plurals = {name: key for key, name in PLURALS.items()}
    return {
        plurals.get(name, name) if option.several else name: _build_field(option)
        for options in option_class
        for name, option in options.get_declarations().items()
        if option.affects_result and not (option.internal or name in excluded)
    }


def _declare_key(kind: Any, default: Any, help: str) -> tuple[Any, Any]:
    return kind, Field(default, description=help)


def _declare_list(entry: Any, help: str) -> tuple[Any, Any]:
    return _declare_key(Distinct[entry], [], help)


def _create_section(name: str, help: str, keys: dict[str, Any], base: Any = ConfigSection) -> Any:
    return create_model(name, __doc__=help, __base__=base, **keys)


def _declare_methods(options: type[Options], *defaults: str) -> dict[str, Any]:
    """An experiment compares two methods unless told."""
    kind, field = _build_fields(options)["methods"]
    return {"methods": _declare_key(kind, defaults, field.description)}


_NAME_KEYS = {
    "name": _declare_key(Name, ..., "what other entries call it, and the name of its directory"),
    "title": _declare_key(str, None, "what the report calls it"),
}
_SHARDS = {
    "shards": _declare_key(
        Annotated[int, Field(ge=1)], None, "jobs to split into; unless set, by the input's size"
    )
}
_NETWORKS = "the networks to rank on; several are combined"
_NETWORK_OPTIONS, _SET_OPTIONS = (
    inputs.NetworkOptions.get_declarations(),
    inputs.SetOptions.get_declarations(),
)
_DATASET_OPTIONS = (
    inputs.ExpressionOptions.get_declarations() | inputs.LabelOptions.get_declarations()
)

Network = _create_section(
    "Network",
    "Each entry is an interaction network.",
    _NAME_KEYS
    | {"file": _declare_key(str, ..., "the network's file, or `string:TAXON`")}
    | _build_fields(inputs.NetworkOptions, excluded=["network"]),
)
GeneSets = _create_section(
    "GeneSets",
    "Each entry is a collection of gene sets.",
    _NAME_KEYS
    | {"file": _declare_key(str, None, "a file of gene sets")}
    | {
        "members": _declare_key(
            dict[str, OneOrMany[str]], {}, "the genes of each set, in place of a file"
        )
    }
    | _build_fields(inputs.SetOptions, excluded=["sets"]),
)
Dataset = _create_section(
    "Dataset",
    "Each entry is an expression table.",
    _NAME_KEYS
    | {"file": _declare_key(str, ..., "the expression table")}
    | {"classes": _declare_key(str, None, "the true class of every sample, to score against")}
    | _build_fields(
        inputs.ExpressionOptions, inputs.LabelOptions, excluded=["expression", "labels"]
    ),
)
Query = _create_section(
    "Query",
    "Each entry is a run of `graphkin rank`.",
    _NAME_KEYS
    | {"networks": _declare_key(Distinct[Name], [], _NETWORKS)}
    | {"dataset": _declare_key(Name, None, "a data set whose co-expression network joins them")}
    | {"gene_sets": _declare_key(Name, None, "gene sets, each of which is a query")}
    | {
        "analysis": _declare_key(
            Name, None, "a clustering, each of whose clusters' markers is a query"
        )
    }
    | _build_fields(
        ranking.RankOptions,
        excluded=[
            *_NETWORK_OPTIONS.keys() - {"names"},
            *_SET_OPTIONS,
            *_DATASET_OPTIONS,
            "clusters",
        ],
    ),
)
Membership = _create_section(
    "Membership",
    "Each entry is a run of `graphkin annotate`.",
    _NAME_KEYS
    | {"networks": _declare_key(Distinct[Name], ..., _NETWORKS)}
    | {"gene_sets": _declare_key(Name, None, "the sets to choose from, beside any annotations")}
    | _build_fields(
        ranking.AnnotateOptions, excluded=[*_NETWORK_OPTIONS, *_SET_OPTIONS, "background"]
    ),
)
Benchmark = _create_section(
    "Benchmark",
    "Each entry is a run of `graphkin evaluate`.",
    _NAME_KEYS
    | {"networks": _declare_key(Distinct[Name], ..., _NETWORKS)}
    | {"gene_sets": _declare_key(Name, ..., "the sets whose members are held out")}
    | _build_fields(ranking.EvaluateOptions, excluded=_NETWORK_OPTIONS | _SET_OPTIONS)
    | _declare_methods(ranking.EvaluateOptions, ranking_methods.DEFAULT_METHOD, "random-walk")
    | _SHARDS,
)
Analysis = _create_section(
    "Analysis",
    "Each entry is a run of `graphkin cluster`.",
    _NAME_KEYS
    | {"dataset": _declare_key(Name, ..., "the data set to cluster")}
    | _build_fields(clustering.ClusterOptions, excluded=_DATASET_OPTIONS.keys() - {"labels"})
    | _SHARDS,
)
Assignment = _create_section(
    "Assignment",
    "Each entry is a run of `graphkin assign`.",
    _NAME_KEYS
    | {"analysis": _declare_key(Name, ..., "the analysis whose clusters take the samples")}
    | {"dataset": _declare_key(Name, ..., "the new samples")}
    | _build_fields(clustering.AssignOptions, excluded=[*_DATASET_OPTIONS, "clusters"]),
)
Stability = _create_section(
    "Stability",
    "Each entry is a run of `graphkin stability`. The first two methods' trees are drawn.",
    _build_fields(clustering.StabilityOptions, excluded=_DATASET_OPTIONS)
    | _declare_methods(clustering.StabilityOptions, "semigraster", clustering_methods.DEFAULT),
    Experiment,
)
Comparison = _create_section(
    "Comparison",
    "Each entry is a run of `graphkin compare`. The name of a data set will do.",
    _build_fields(clustering.CompareOptions, excluded=[*_DATASET_OPTIONS, "name"]),
    Experiment,
)


class AnalysisType(NamedTuple):
    """An analysis, as the config lists it."""

    section: str
    options: type[Options]
    entry: type[ConfigSection]
    help: str


# By the key of its list.
ANALYSIS_TYPES = {
    "queries": AnalysisType(
        "ranking", ranking.RankOptions, Query, "gene lists to find candidates for"
    ),
    "memberships": AnalysisType(
        "ranking", ranking.AnnotateOptions, Membership, "genes to find the likeliest known sets for"
    ),
    "benchmarks": AnalysisType(
        "ranking", ranking.EvaluateOptions, Benchmark, "comparisons of methods on known sets"
    ),
    "analyses": AnalysisType(
        "clustering", clustering.ClusterOptions, Analysis, "data sets to cluster"
    ),
    "assignments": AnalysisType(
        "clustering",
        clustering.AssignOptions,
        Assignment,
        "new samples to assign to those clusters",
    ),
    "stability": AnalysisType(
        "clustering", clustering.StabilityOptions, Stability, "tables of stability under resampling"
    ),
    "comparisons": AnalysisType(
        "clustering",
        clustering.CompareOptions,
        Comparison,
        "the default method against its baselines",
    ),
}


def _declare_lists(section: str) -> dict[str, Any]:
    return {
        key: _declare_list(kind.entry, kind.help)
        for key, kind in ANALYSIS_TYPES.items()
        if kind.section == section
    }


def _declare_shared_keys(option_class: type[Options], *names: str) -> dict[str, Any]:
    """Keys that hold for every entry that takes them and does not set its own."""
    keys = _build_fields(option_class)
    return {name: _declare_key(keys[name][0], None, keys[name][1].description) for name in names}


Ranking = _create_section(
    "Ranking",
    "Queries and benchmarks. The other keys hold for each benchmark that does not set its own.",
    _declare_lists("ranking")
    | _declare_shared_keys(ranking.EvaluateOptions, "top_k", *ranking_methods.METHODS.settings),
)
Clustering = _create_section(
    "Clustering",
    "Analyses and experiments. The other keys hold for each entry that does not set its own.",
    _declare_lists("clustering")
    | _declare_shared_keys(clustering.ClusterOptions, "runs", *clustering_methods.METHODS.settings)
    | _declare_shared_keys(clustering.CompareOptions, "draws", "labelled", "choose_k"),
)
Config = _create_section(
    "Config",
    "The inputs, by name, and what to do with them.",
    {
        "title": _declare_key(str, None, "the report's title"),
        **_build_fields(inputs.RandomOptions),
        "results": _declare_key(
            Annotated[str, Field(pattern=r"^[^{}]+$")], "results", "the directory for results"
        ),
        "mirrors": _declare_key(
            OneOrMany[str], ["../shared/data"], "directories to search before downloading"
        ),
        "networks": _declare_list(Network, "interaction networks"),
        "gene_sets": _declare_list(GeneSets, "complexes, pathways or disease genes"),
        "datasets": _declare_list(Dataset, "expression tables"),
        "ranking": _declare_key(Ranking, Ranking(), "what to rank"),
        "clustering": _declare_key(Clustering, Clustering(), "what to cluster"),
    },
)


def validate_config(values: Mapping[str, Any]) -> Any:
    """A `Config` from loaded values, or an error that names every error in them."""
    try:
        return Config.model_validate(dict(values))
    except ValidationError as error:
        details = "\n".join(f"  {_describe_error(detail)}" for detail in error.errors())
        raise GraphkinError(f"The config cannot be used.\n{details}") from None


def _describe_error(detail: Mapping[str, Any]) -> str:
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in detail["loc"])
    location = "".join(steps).lstrip(".") or "top level"
    value = "" if isinstance(detail["input"], Mapping | list) else f" = {detail['input']}"
    return f"{location}{value}: {detail['msg'].removeprefix('Value error, ')}"
