"""Detects the format of a source of gene sets, and calls its reader."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence

from graphkin.data.gene_list import GeneList
from graphkin.data.gene_statistics import GeneStatistics
from graphkin.diagnostics.option_usage import record_option_usage
from graphkin.errors import GraphkinError
from graphkin.io.genes import complexes, markers, ontology, set_tables
from graphkin.io.genes.column_roles import ResultTableSettings
from graphkin.io.genes.gene_columns import split_names
from graphkin.io.genes.lists import read_gene_table
from graphkin.io.genes.set_context import SetContext
from graphkin.io.tables.files import InputFile, PathLike
from graphkin.io.tables.layout import LayoutSettings, parse_layout
from graphkin.io.tables.table import InputTable

# The format `list` may be a result table, whose hits are the set. The caller selects them.
type SetEntries = Sequence[tuple[str, list[str] | GeneStatistics]]
type _Detector = Callable[[InputTable, SetContext], bool]
type _Reader = Callable[[InputTable, SetContext], SetEntries]


def _read_single_list(table: InputTable, context: SetContext) -> SetEntries:
    content = read_gene_table(table, context.gene_index, ResultTableSettings())
    return [(table.stem, list(content.hits.given) if isinstance(content, GeneList) else content)]


# A table is read in the first format that detects it.
_FORMATS: dict[str, tuple[_Detector, _Reader]] = {
    "corum": (complexes.is_corum, complexes.read_corum),
    "complex-portal": (complexes.is_complex_portal, complexes.read_complex_portal),
    "mips": (complexes.is_mips, complexes.read_mips),
    "string-terms": (ontology.is_string_terms, ontology.read_string_terms),
    "go-slim": (ontology.is_go_slim, ontology.read_go_slim),
    "markers": (markers.is_marker_table, markers.read_marker_table),
    "columns": (set_tables.has_set_per_column, set_tables.read_set_columns),
    "gmt": (set_tables.is_gmt, set_tables.read_gmt),
    "members": (set_tables.has_member_per_row, set_tables.read_member_rows),
    "list": (lambda table, _: table.column_count == 1, _read_single_list),
    "named-lines": (set_tables.has_named_lines, set_tables.read_named_lines),
    "lines": (lambda *_: True, set_tables.read_unnamed_lines),
}


def read_set_entries(
    source: PathLike | Mapping[str, Iterable[str]], context: SetContext, layout: LayoutSettings
) -> tuple[SetEntries, str]:
    """Return the pairs of set name and members in their source's order, and the source's name."""
    if isinstance(source, Mapping):
        options = {"organism": context.organism, "set_names": context.set_names}
        for option, value in (options | {"sets_layout": layout}).items():
            if value:
                record_option_usage(option, "the sets are not a file")
        return [
            (str(name), split_names([genes]) if isinstance(genes, str) else list(map(str, genes)))
            for name, genes in source.items()
        ], "the mapping"
    if not isinstance(source, str | os.PathLike):
        raise GraphkinError("Sets are a path, or a mapping from each set's name to its genes.")
    file, parsed_layout = InputFile(source), parse_layout(layout, "sets", _FORMATS)
    entries: SetEntries
    if ontology.is_gaf(file):
        format_name, entries = "gaf", ontology.read_gaf(file, context)
    else:
        table = InputTable(file, parsed_layout, ragged=True)
        detected = (name for name, (detects, _) in _FORMATS.items() if detects(table, context))
        format_name = parsed_layout.format or next(detected)
        entries = _FORMATS[format_name][1](table, context)
    if context.organism:
        is_used = format_name in ("corum", "complex-portal")
        record_option_usage("organism", None if is_used else f"{file.name} names no organisms")
    if context.set_names:
        reason = (
            None if format_name in ("mips", "gaf") else f"{file.name} is neither GAF nor MIPS's"
        )
        record_option_usage("set_names", reason)
    return entries, file.name
