"""GEO's series matrix and SOFT files: their values and sample metadata."""

import re
from dataclasses import replace
from itertools import count

import pandas as pd

from graphkin.errors import GraphkinError
from graphkin.io.tables.cells import parse_number, split_rows
from graphkin.io.tables.files import InputFile
from graphkin.io.tables.layout import TableLayout
from graphkin.io.tables.table import InputTable

_TABLE_BEGIN = re.compile(r"!(series_matrix|dataset)_table_begin")


def is_geo(file: InputFile) -> bool:
    return bool(
        re.match(rb'\s*"?(!Series_|\^(DATABASE|DATASET|SERIES|SAMPLE|PLATFORM))', file.first_bytes)
    )


def _make_no_values_error(file: InputFile) -> GraphkinError:
    return GraphkinError(
        f"{file.name} describes its samples but holds no expression values. GEO keeps those of "
        "sequencing studies in the series' supplementary files; give one of those."
    )


def open_geo_table(file: InputFile, layout: TableLayout) -> InputTable | None:
    """The matrix of a series or a data set, or None for a family file, with a table per sample."""
    lines = file.iter_lines()
    for line_number, line in lines:
        if line.upper().startswith("^SAMPLE"):
            return None
        if match := _TABLE_BEGIN.match(line):
            end_marker = f"!{match[1]}_table_end"
            table = InputTable(file, replace(layout, skip=line_number), end_marker=end_marker)
            if len(table.head) < 2:
                break
            if not any(line.startswith(end_marker) for _, line in lines):
                raise GraphkinError(f"{file.name} ends inside its table. Download it again.")
            return table
    raise _make_no_values_error(file)


def _parse_entry(line: str) -> tuple[str, str]:
    key, _, value = line.partition("=")
    return key.strip().lower(), value.strip()


def read_family_values(file: InputFile) -> pd.DataFrame:
    """Genes × samples, from the VALUE column of each sample's table."""
    values_by_sample: dict[str, pd.Series] = {}
    sample = ""
    lines = file.iter_lines()
    for _, line in lines:
        if line.upper().startswith("^SAMPLE"):
            sample = _parse_entry(line)[1]
        elif line.lower().startswith("!sample_table_begin"):
            header = next(lines, (0, ""))[1].split("\t")
            if "VALUE" not in header:
                raise GraphkinError(f"{file.name}: the table of {sample} has no VALUE column.")
            value_index, values = header.index("VALUE"), {}
            for line_number, row in lines:
                if row.startswith("!"):
                    break
                cells = row.split("\t") + [""] * value_index
                values[cells[0]] = parse_number(cells[value_index], ".")
                if values[cells[0]] is None:
                    raise GraphkinError(f"{file.name}, line {line_number}: VALUE is not a number.")
            else:
                raise GraphkinError(f"{file.name} ends inside a table. Download it again.")
            values_by_sample[sample] = pd.Series(values, dtype=float)
    if not values_by_sample:
        raise _make_no_values_error(file)
    if len({frozenset(values.index) for values in values_by_sample.values()}) > 1:
        raise GraphkinError(
            f"The samples of {file.name} have different probes. Give the series matrix file of "
            "one platform."
        )
    return pd.DataFrame(values_by_sample)


def read_geo_metadata(file: InputFile) -> pd.DataFrame:
    """Samples × their characteristics, or × the subset types of a data set."""
    columns: dict[str, dict[str, str]] = {}
    subsets: list[dict[str, str]] = []
    samples: list[str] = []
    for _, line in file.iter_lines():
        if _TABLE_BEGIN.match(line):
            break
        if not line.startswith(("!", "^")):
            continue
        key, value = _parse_entry(line)
        cells = [value]
        if re.match(r"!Sample_\w+\t", line):
            key, *cells = next(split_rows([line], "\t")).cells
            key = key.lower()
        if key in ("^sample", "!sample_geo_accession"):
            samples = cells
        elif key == "^subset":
            subsets.append({})
        elif key.startswith("!subset_") and subsets:
            subsets[-1][key.removeprefix("!subset_")] = value
        elif key.startswith(("!sample_characteristics", "!sample_source_name")):
            for sample, cell in zip(samples, cells, strict=False):
                if cell:
                    _add_characteristic(columns, sample, key, cell)
    for subset in subsets:
        members = map(str.strip, subset.get("sample_id", "").split(","))
        descriptions = dict.fromkeys(members, subset.get("description", ""))
        columns.setdefault(subset.get("type", "subset"), {}).update(descriptions)
    return pd.DataFrame(columns)


def _add_characteristic(
    columns: dict[str, dict[str, str]], sample: str, key: str, cell: str
) -> None:
    tag, colon, value = cell.partition(":")
    if "source_name" in key or not colon:
        tag, value = key.split("_")[1], cell
    tag = tag.strip() if key.endswith("ch1") else f"{tag.strip()} ({key[-3:]})"
    # A sample may have several characteristics under one tag, or under none.
    candidates = (f"{tag} {number}" if number > 1 else tag for number in count(1))
    column_name = next(name for name in candidates if sample not in columns.get(name, ()))
    columns.setdefault(column_name, {})[sample] = value.strip()
