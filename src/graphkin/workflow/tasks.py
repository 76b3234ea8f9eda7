"""The config's analyses, each with the files and options of the entries that it names."""

import json
import shlex
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.io.sources import STRING_TERMS, list_string_files, parse_string_taxon
from graphkin.options.declare import Options, to_list
from graphkin.options.methods import WithMethods
from graphkin.workflow.config import ANALYSIS_TYPES

_LABEL_OPTIONS = ("label_column", "labels_layout")


@dataclass(frozen=True)
class Task:
    title: str
    options: Any  # checked, with files as the config names them
    available: dict[str, Any]  # those options, and what its section shares
    shards: int | None

    def list_files(self, option: str) -> list[str]:
        return [
            file for file in to_list(self.options.explicit.get(option)) if isinstance(file, str)
        ]

    def format_flags(self, option_class: type[Options] | None = None, **changes: Any) -> str:
        """The same settings for a shell. Those that no flag can hold exactly go in as JSON."""
        options, words, nested = (option_class or type(self.options)).get_declarations(), [], {}
        for name, value in self.get_settings(option_class, **changes).items():
            flag, values = options[name].flag, to_list(value)
            if options[name].type is bool:
                words.append(flag if value else f"--no-{flag[2:]}")
            elif all(type(item) in (str, int, float) and str(item)[:1] != "-" for item in values):
                words += [flag, *map(str, values)]
            else:
                nested[name] = value
        suffix = f" --options <(echo {shlex.quote(json.dumps(nested))})" if nested else ""
        return shlex.join(words) + suffix

    def get_settings(
        self, option_class: type[Options] | None = None, **changes: Any
    ) -> dict[str, Any]:
        """The options besides files, for this analysis or a part of it, that are not defaults."""
        option_class = option_class or type(self.options)
        explicit = option_class(
            **_select_applicable(option_class, self.available | changes)
        ).explicit
        files = (
            name
            for name in explicit
            if option_class.get_declarations()[name].file and self.list_files(name)
        )
        return {name: explicit[name] for name in sorted(explicit.keys() - set(files))}


def _select_applicable(option_class: type[Options], available: dict[str, Any]) -> dict[str, Any]:
    """Those that the analysis has a use for, with the methods that they choose."""
    applicable = {
        name: value for name, value in available.items() if name in option_class.get_declarations()
    }
    if issubclass(option_class, WithMethods):
        methods, registry = (
            option_class.list_selected(applicable.get("method")),
            option_class.registry,
        )
        for name in applicable.keys() & registry.settings.keys():
            if set(methods).isdisjoint(registry.list_methods_with(name)):
                del applicable[name]
    return applicable


def _require_listed(name: str, key: str, names: Collection[str]) -> None:
    if name not in names:
        raise GraphkinError(f"it names {name}, but `{key}` lists {', '.join(names) or 'nothing'}")


def _get_entry(config: Any, section: str, name: str) -> tuple[str, dict[str, Any]]:
    """The title and the keys of the entry that an analysis names."""
    entries = {entry.name: entry.get_explicit() for entry in getattr(config, section)}
    _require_listed(name, section, entries)
    del entries[name]["name"]
    return entries[name].pop("title", name), entries[name]


def _merge_networks(config: Any, names: list[str]) -> tuple[str, dict[str, Any]]:
    titles, layers = zip(*(_get_entry(config, "networks", name) for name in names), strict=True)
    files = [layer.pop("file") for layer in layers]
    tables = dict.fromkeys(table for layer in layers for table in layer.pop("names", []))
    options: dict[str, Any] = {"network": files, "names": list(tables)}
    if all(layer == layers[0] for layer in layers):
        options, layers = options | layers[0], tuple({} for _ in layers)
    for file, layer in zip(files, layers, strict=True):
        layer |= {"string": file} if parse_string_taxon(file) else {}
    return " + ".join(titles), options | {"layers": list(layers) if any(layers) else None}


def _build_task(config: Any, kind: str, entry: Any, shared: dict[str, Any]) -> Task:
    option_class, values, subjects = ANALYSIS_TYPES[kind].options, entry.get_explicit(), []
    if names := values.pop("networks", None):
        title, network_options = _merge_networks(config, names)
        subjects.append(title)
        tables = dict.fromkeys(network_options["names"] + values.get("names", []))
        values |= network_options | {"names": list(tables)}
    if name := values.pop("gene_sets", None):
        title, keys = _get_entry(config, "gene_sets", name)
        if bool(keys.get("file")) == bool(members := keys.pop("members", None)):
            raise GraphkinError(f"the gene sets {name} need exactly one of file and members")
        values |= {"sets": keys.pop("file", members), **keys}
        if kind != "queries":
            subjects.append(title)
    if name := values.pop("dataset", None):
        title, keys = _get_entry(config, "datasets", name)
        classes = keys.pop("classes", None)
        if kind in ("stability", "comparisons"):
            if not classes:
                raise GraphkinError(f"the data set {name} needs `classes` to be scored against")
            values |= {"labels": classes, "name": name}
        usable = {key: keys[key] for key in keys if "labels" in values or key not in _LABEL_OPTIONS}
        values |= {"expression": usable.pop("file"), **usable}
        subjects.append(f"co-expression in {title}" if kind == "queries" else title)
    if name := values.pop("analysis", None):
        _require_listed(name, "analyses", [item.name for item in config.clustering.analyses])
        values["clusters"] = name
    for index, source in enumerate(values.get("annotations", [])):
        if (taxon := parse_string_taxon(source)) is not None:
            files = list_string_files(taxon, STRING_TERMS)
            terms, *names = (f"catalogue:{file}" for file in files)
            values["annotations"] = list(values["annotations"])
            values["annotations"][index] = terms
            values["names"] = list(dict.fromkeys([*values.get("names", []), *names]))
    if not subjects:
        raise GraphkinError("give networks, a dataset or both")
    title = (" × " if kind == "benchmarks" else " + ").join(subjects)
    if heading := values.pop("title", None):
        title = {"queries": f"{heading}, on {title}", "analyses": f"{heading}, in {title}"}.get(
            kind, heading
        )
    shards = values.pop("shards", None)
    if hasattr(entry, "methods"):
        values["method"] = entry.methods
    if "name" not in option_class.get_declarations():
        del values["name"]
    available = shared | values
    options: Any = option_class(**_select_applicable(option_class, available) | values)
    if shards and kind == "analyses" and options.runs == 0:
        raise GraphkinError(f"shards={shards} has no effect with runs=0. Leave one of them out.")
    return Task(title, options, available, shards)


def build_tasks(config: Any) -> dict[str, dict[str, Task]]:
    """Each kind's tasks by name. Whatever the commands would refuse is refused now."""
    tasks: dict[str, dict[str, Task]] = {kind: {} for kind in ANALYSIS_TYPES}
    unused = {
        (section, key): value
        for section in ("ranking", "clustering")
        for key, value in getattr(config, section).get_explicit().items()
        if key not in ANALYSIS_TYPES
    }
    shared = dict(unused)
    for kind, (section, option_class, *_) in ANALYSIS_TYPES.items():
        inherits = section == "clustering" or kind == "benchmarks"  # its section's other keys
        keys = {
            key: value
            for (key_section, key), value in shared.items()
            if inherits and key_section == section
        }
        for entry in getattr(getattr(config, section), kind):
            try:
                task = tasks[kind][entry.name] = _build_task(
                    config, kind, entry, keys | {"seed": config.seed}
                )
            except GraphkinError as error:
                location = f"{section}.{kind}, {entry.name}"
                raise GraphkinError(f"The config cannot be used.\n  {location}: {error}") from None
            for key in keys.keys() & _select_applicable(option_class, task.available).keys():
                unused.pop((section, key), None)
    if not any(tasks.values()):
        raise GraphkinError(
            "The config has nothing to do. Add an entry under ranking or clustering."
        )
    labelled = {entry.dataset for entry in config.clustering.analyses if entry.labels}
    for dataset in config.datasets:
        for key in dataset.get_explicit().keys() & set(_LABEL_OPTIONS):
            if getattr(dataset, key) and not dataset.classes and dataset.name not in labelled:
                raise GraphkinError(
                    f"{key} of the data set {dataset.name} has no effect without `classes`, or an "
                    "analysis with `labels`. Give one, or leave it out."
                )
    for section, key in unused:  # no error: a section's keys outlive the entries that used them
        entries = "benchmark" if section == "ranking" else "entry"
        emit("config_key_unused", entry_type=entries, section=section, key=key)
    return tasks
