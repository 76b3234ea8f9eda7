"""The configs that `graphkin init` writes."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from graphkin.errors import GraphkinError
from graphkin.home import HOME
from graphkin.io.sources import parse_string_taxon
from graphkin.options.declare import is_unset
from graphkin.workflow.config import ConfigSection, validate_config
from graphkin.workflow.tasks import build_tasks

EXAMPLE_DATA = Path("resources", "example")


def read_bundled_config(directory: Path, name: str) -> str:
    """The text of a bundled config. The example's data is copied into `directory`."""
    file = HOME / ("config.yaml" if name == "study" else f"workflow/configs/{name}.yaml")
    if name == "example":
        (directory / EXAMPLE_DATA).mkdir(parents=True, exist_ok=True)
        for source in (HOME / EXAMPLE_DATA).iterdir():
            if not (target := directory / EXAMPLE_DATA / source.name).exists(follow_symlinks=False):
                shutil.copyfile(source, target)
    # In a clone these configs share a directory, so each has its own directory for results.
    return re.sub(r"(?m)^results: .*\n", "", file.read_text(encoding="utf-8"))


def build_user_config(
    directory: Path,
    network: Sequence[Path] = (),
    names: Sequence[Path] = (),
    genes: Sequence[str] = (),
    genes_file: Path | None = None,
    sets: Path | None = None,
    pick: Sequence[str] = (),
    expression: Path | None = None,
    labels: Path | None = None,
    constraints: Path | None = None,
    k: str | None = None,
) -> str:
    """A config for a user's files, with every other key of its entries as a comment."""

    def make_relative(path: Path | None) -> str | None:
        if (file := str(path) if path else None) is None or parse_string_taxon(file):
            return file
        if not Path(file).exists():
            raise GraphkinError(f"There is no file {file}.")
        return file if Path(file).is_absolute() else os.path.relpath(file, directory.resolve())

    def create_entry(name: str, file: Path) -> dict[str, Any]:
        return {"name": name, "title": file.name, "file": make_relative(file)}

    if pick and (not sets or genes or genes_file):
        raise GraphkinError("--pick takes the query from --sets, in place of --genes.")
    if network and not (genes or genes_file or sets):
        raise GraphkinError("A network needs --genes, --genes-file or --sets to go with it.")
    if not network and (names or sets or (not expression and (genes or genes_file))):
        raise GraphkinError("Genes, names and sets need a --network to go with them.")
    if not expression and (labels or constraints or k):
        raise GraphkinError("--labels, --constraints and --k need an --expression table.")

    network_names = (
        ["network"] if len(network) == 1 else [f"network{n + 1}" for n in range(len(network))]
    )
    aliases = [make_relative(file) for file in names]
    query: dict[str, Any] = {
        "name": "query",
        "networks": network_names,
        "dataset": None if network else "expression",
    }
    query |= {"genes": genes, "genes_file": make_relative(genes_file)}
    query["gene_sets"] = pick and "sets"
    prior = {"labels": make_relative(labels), "constraints": make_relative(constraints)}
    analysis = {"name": "samples", "dataset": "expression", **prior, "k": k}
    benchmark = {"name": "sets", "networks": network_names, "gene_sets": "sets"}
    values: dict[str, Any] = {
        "networks": [
            create_entry(name, file) | {"names": aliases}
            for name, file in zip(network_names, network, strict=True)
        ],
        "gene_sets": sets and [create_entry("sets", sets) | {"pick": pick}],
        "datasets": expression and [create_entry("expression", expression)],
        "ranking": {
            "queries": (genes or genes_file or pick) and [query],
            "benchmarks": [benchmark] if sets and not pick else [],
        },
        "clustering": {"analyses": expression and [analysis]},
    }
    heading = "# Run with `graphkin run`. Paths are relative to this directory."
    build_tasks(config := validate_config(_drop_empty(values)))
    return "\n".join([heading, *_format_lines(config)]) + "\n"


def _drop_empty(value: Any) -> Any:
    """The same nesting without its empty values."""
    if isinstance(value, dict):
        items = ((key, _drop_empty(item)) for key, item in value.items())
        return {key: item for key, item in items if item or item == 0}
    return [_drop_empty(item) for item in value] if isinstance(value, list) else value


def _format_lines(section: ConfigSection) -> Iterator[str]:
    for key, field in type(section).model_fields.items():
        value, is_explicit = getattr(section, key), key in section.model_fields_set
        if isinstance(value, ConfigSection):
            if is_explicit:
                yield from (f"{key}:", *(f"  {line}" for line in _format_lines(value)))
        elif isinstance(value, list) and value and isinstance(value[0], ConfigSection):
            yield f"{key}:"
            for entry in value:
                first, *rest = _format_lines(entry)
                yield from (f"  - {first}", *(f"    {line}" for line in rest))
        else:
            value_text = "" if is_unset(value) else f" {json.dumps(value, ensure_ascii=False)}"
            yield f"{'' if is_explicit else '# '}{key}:{value_text}  # {field.description}"
