"""GCT files, versions 1.2 and 1.3, and the CLS files that hold their classes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from graphkin.data.sparse import MAX_STORED_VALUES
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.io.cohorts.matrices import read_value_columns
from graphkin.io.tables.files import InputFile
from graphkin.io.tables.layout import TableLayout
from graphkin.io.tables.table import InputTable


def is_gct(file: InputFile) -> bool:
    return bool(re.match(rb'\s*"?#1\.[23]\b', file.first_bytes))


def _open_gct_table(file: InputFile, layout: TableLayout) -> tuple[InputTable, list[int]]:
    """The table, and the counts of genes, samples, annotation columns and metadata rows."""
    lines = ((number, line) for number, line in file.iter_lines() if re.search(r"\w", line))
    next(lines)
    line_number, line = next(lines, (2, ""))
    counts = [int(count) for count in re.findall(r"[0-9]{1,12}", line)]
    if len(counts) not in (2, 4):
        raise GraphkinError(
            f"{file.name}, line {line_number}: GCT needs its numbers of rows and columns."
        )
    if counts[0] * counts[1] > MAX_STORED_VALUES:
        raise GraphkinError(f"{file.name} is past the limit of {MAX_STORED_VALUES:,} values.")
    table = InputTable(file, replace(layout, skip=line_number))
    table.resolve_header(True)
    return table, counts if len(counts) == 4 else [*counts, 1, 0]


def read_gct(file: InputFile, layout: TableLayout) -> pd.DataFrame:
    """Genes × samples."""
    table, (gene_count, sample_count, annotation_count, metadata_count) = _open_gct_table(
        file, layout
    )
    table.skip_rows(metadata_count)
    frame = read_value_columns(
        table, 0, list(range(1 + annotation_count, table.column_count)), "GCT"
    )
    if frame.shape != (gene_count, sample_count):
        raise GraphkinError(
            f"{file.name} declares {gene_count:,} genes and {sample_count:,} samples, but holds "
            f"{len(frame):,} and {frame.shape[1]:,}. Download it again, or correct its second line."
        )
    return frame


def read_gct_metadata(file: InputFile, layout: TableLayout) -> pd.DataFrame:
    """Samples × the metadata rows of version 1.3."""
    table, (_, _, annotation_count, metadata_count) = _open_gct_table(file, layout)
    indices = range(1 + annotation_count, table.column_count)
    columns = {
        row.cells[0]: list(map(row.get_cell, indices)) for row in table.head[:metadata_count]
    }
    metadata = pd.DataFrame(columns, index=[table.get_column_label(index) for index in indices])
    return metadata.replace(r"^-666(\.0)?$", "", regex=True)  # GCT's code for a missing value


def is_cls(file: InputFile) -> bool:
    return file.suffix == ".cls" or bool(re.match(rb"\s*\d+\s+\d+\s+1\s*[\r\n]#", file.first_bytes))


def read_cls(file: InputFile, samples: Sequence[str] | None) -> pd.DataFrame:
    """One column, `label`. The file lists counts, class names, and the classes of `samples`."""
    lines = [line.replace("#", " ").split() for _, line in file.iter_lines() if line.strip()]
    if len(lines) < 3 or not lines[0] or not lines[0][0].isdecimal():
        raise GraphkinError(
            f"{file.name} is no CLS file of classes. It needs three lines: the counts, "
            "# and the class names, and each sample's class."
        )
    classes, labels = lines[1], [label for line in lines[2:] for label in line]
    if samples is None:
        raise GraphkinError(f"{file.name} names no samples. Give them in order, with samples=.")
    if not int(lines[0][0]) == len(labels) == len(samples):
        raise GraphkinError(
            f"{file.name} declares {lines[0][0]} samples and labels {len(labels)}, and the "
            f"expression table has {len(samples)}. CLS needs one label for each, in order."
        )
    used_codes = list(dict.fromkeys(labels))
    if not set(used_codes) <= set(classes):
        numeric_codes = [str(index) for index in range(len(classes))]
        codes = numeric_codes if set(used_codes) <= set(numeric_codes) else used_codes
        if len(codes) != len(classes):
            raise GraphkinError(f"{file.name} names {len(classes)} classes but uses {len(codes)}.")
        if codes != used_codes:  # GSEA pairs them in order of appearance, GenePattern by number
            emit("cls_codes_mapped", source=file.name, codes=codes, classes=classes)
        labels = [classes[codes.index(label)] for label in labels]
    return pd.DataFrame({"label": labels}, index=list(samples))
