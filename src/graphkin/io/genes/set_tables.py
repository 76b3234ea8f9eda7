"""The generic layouts of gene sets: a set per line, a set per column, or a member per row."""

import re

from graphkin.diagnostics import emit
from graphkin.formatting import format_list
from graphkin.io.genes.gene_columns import GENE_HEADERS, find_gene_columns, has_header, split_names
from graphkin.io.genes.set_context import NamedSets, SetContext
from graphkin.io.tables.cells import TableRow, compute_numeric_fraction, is_decimal_or_negative
from graphkin.io.tables.profile import ColumnProfile, find_spelling_variants, is_same_partition
from graphkin.io.tables.table import InputTable

_SET_HEADER = (
    "(gene)?(set|complex|pathway|term|group|module|disease|category|cluster|gs)(name|id|number)?"
)
_SET_NAME = re.compile(r".*([ _:]|set|complex|pathway|module|cluster|group).*", re.I)
_WEIGHTED_MEMBER = re.compile(r"(.+),-?\d+(\.\d+)?(e-?\d+)?")  # as in Enrichr's sets
_NAME_WITH_SLASH = re.compile(r"[\w.-]+/[\w.-]+")  # one gene, such as UL112/UL113


def has_set_per_column(table: InputTable, context: SetContext) -> bool:
    """Each set is under its name. Shorter ones leave empty cells, which a set per line does not."""
    if table.suffix in (".gmx", ".gmt") or table.layout.columns:
        return table.suffix == ".gmx"
    start = _count_index_columns(table)
    header, *body = (TableRow(row.line, row.cells[start:]) for row in table.head)
    if (
        not body
        or len(set(header.non_missing_cells)) < max(2, table.column_count - start)
        or table.find_column(*GENE_HEADERS) is not None
    ):
        return False
    columns = [table.get_head_cells(index, 1) for index in range(start, table.column_count)]
    sets = [[cell for cell in cells if cell] for cells in columns]
    if any(
        cells[: len(members)] != members or len(set(members)) < 0.8 * len(members)
        for cells, members in zip(columns, sets, strict=True)
    ):
        return False
    if context.gene_index is not None:
        header_rate = context.compute_match_rate(header.cells)
        return header_rate < 0.5 < min(map(context.compute_match_rate, sets))
    genes = [gene for members in sets for gene in members]
    has_empty_cells = any("" in row.cells[: row.column_count] for row in body)
    has_uppercase_genes = not any(re.search("[a-z]{4}", gene) for gene in genes)
    has_set_names = all(
        _SET_NAME.fullmatch(cell) or (has_uppercase_genes and re.search("[a-z]{4}", cell))
        for cell in header.cells
    )
    return (has_empty_cells or has_set_names) and not any(
        _SET_NAME.fullmatch(gene) or is_decimal_or_negative(gene) for gene in genes
    )


def read_set_columns(table: InputTable, _: SetContext) -> NamedSets:
    start = _count_index_columns(table)
    table.resolve_header(True)
    rows = list(table.iter_rows())
    if table.suffix == ".gmx":  # its second row describes the sets
        rows = rows[1:]
    table.emit_format("a set a column")
    return [
        (name, split_names(row.get_cell(index) for row in rows))
        for index, name in enumerate(table.column_names[start:], start)
    ]


def _count_index_columns(table: InputTable) -> int:
    """pandas and R save row numbers as a first column without a header."""
    return int(not table.head[0].cells[0] and all(map(str.isdecimal, table.get_head_cells(0, 1))))


def has_member_per_row(table: InputTable, context: SetContext) -> bool:
    """There is a column of sets and one of genes, perhaps among others."""
    if table.layout.columns or None not in (
        table.find_column(*GENE_HEADERS),
        table.find_column(_SET_HEADER),
    ):
        return True
    if all(row.column_count == 2 for row in table.head):
        return True
    # Sets of equal size, one per line, look similar, but all their later columns are genes.
    columns = [table.get_head_cells(index, 1) for index in range(table.column_count)]
    is_rectangular = all(abs(len(row.cells) - len(table.head[0].cells)) <= 1 for row in table.head)
    if not is_rectangular or len(table.head) < 4 or table.column_count < 2:
        return False
    has_repeats = [2 * len(set(cells)) <= len(cells) and any(cells) for cells in columns]
    return (
        has_repeats[0]
        or any(is_decimal_or_negative(cell) for cells in columns for cell in cells)
        or (any(has_repeats) and sum(context.compute_match_rate(c) > 0.5 for c in columns) == 1)
    )


def read_member_rows(table: InputTable, context: SetContext) -> NamedSets:
    names_columns = any(header in table.head[0].cells for header in table.layout.columns)
    table.resolve_header(names_columns or has_header(table, context.gene_index))
    if len(table.layout.columns) == 2:
        set_index, member_index = table.resolve_columns(*table.layout.columns)
    else:
        members = _find_member_column(table, context)
        set_index, member_index = _find_set_column(table, members).index, members.index
    sets: dict[str, list[str]] = {}
    for row in table.iter_rows():
        if not (name := row.get_cell(set_index)):
            problem = f"{table.get_column_label(set_index)} names no set. Fill in every row."
            raise table.make_parse_error(row.line, problem)
        sets.setdefault(name, []).extend(split_names([row.get_cell(member_index)]))
    if similar_names := find_spelling_variants(sets):
        emit("similar_set_names_kept", source=table.name, names=similar_names)
    set_label, member_label = map(table.get_column_label, (set_index, member_index))
    columns = f"sets in {set_label}, genes in {member_label}"
    table.emit_format("a member a row", [columns])
    return list(sets.items())


def _find_member_column(table: InputTable, context: SetContext) -> ColumnProfile:
    candidates = find_gene_columns(table, context.gene_index)
    has_matches = candidates and context.compute_match_rate(candidates[0].cells)
    if not has_matches and table.find_column(*GENE_HEADERS) is None:
        columns = [c for c in table.columns if not (c.is_measurement or c.is_free_text)]
        max_count = max((len(set(split_names(c.cells))) for c in columns), default=0)
        candidates = [c for c in columns if len(set(split_names(c.cells))) == max_count]
        if table.column_count == 2:
            candidates = candidates[-1:]
    elif table.column_count == 2:  # a set may be named after a gene
        candidates = sorted(candidates, key=lambda column: len(column.distinct_cells))[-1:]
    if len(candidates) != 1:
        raise table.make_ambiguity_error(
            "it is not clear which column holds the genes", "columns=SET,GENE"
        )
    return candidates[0]


def _find_set_column(table: InputTable, gene: ColumnProfile) -> ColumnProfile:
    if table.column_count == 2:
        return table.columns[1 - gene.index]
    others = [column for column in table.columns if column is not gene]
    named = [column for column in others if column.is_named(_SET_HEADER)]
    categorical = [column for column in others if not column.is_measurement]
    if len(split_names(gene.cells)) > 1.5 * len(gene.cells):  # each row is a complete set
        max_count = max((len(column.distinct_cells) for column in categorical), default=0)
        grouping = [column for column in categorical if len(column.distinct_cells) == max_count]
        named = [column for column in named if column in grouping]
    else:
        grouping = [
            c
            for c in categorical
            if 1 < len(c.distinct_cells) <= 0.7 * len(c.cells)
            and not is_same_partition(c.cells, gene.cells)
        ]
    candidates = [c for c in named if c in grouping] or named
    candidates = candidates or [c for c in grouping if not c.is_flag] or grouping
    if not candidates or not all(
        is_same_partition(candidates[0].cells, other.cells) for other in candidates[1:]
    ):
        headers = format_list(
            (table.get_column_label(column.index) for column in candidates), last="or"
        )
        problem = f"the sets could be in {headers}" if candidates else "no column groups the genes"
        raise table.make_ambiguity_error(problem, f"columns=SET,{gene.index + 1}")
    return min(candidates, key=lambda c: (c.is_numeric, not c.is_named(".*name|description")))


def is_gmt(table: InputTable, context: SetContext) -> bool:
    if table.suffix == ".gmt":
        return True
    cells = table.get_head_cells(1)
    description_count = sum(c.lower() in ("", "na") or " " in c or "://" in c for c in cells)
    return (
        table.column_count > 2
        and not has_member_per_row(table, context)
        and 2 * description_count > len(cells)
    )


def read_gmt(table: InputTable, _: SetContext) -> NamedSets:
    table.resolve_header(False)
    return _read_lines(table, "GMT", member_start=2)


def has_named_lines(table: InputTable, context: SetContext) -> bool:
    """The first cell of each line differs in kind from the genes that follow it."""
    first_cells = table.get_head_cells(0)
    members = [cell for row in table.head for cell in row.non_missing_cells[1:]]
    if not members:
        return False
    if match_rate := context.compute_match_rate(members):
        if context.compute_match_rate(first_cells) >= match_rate / 2:
            return False
        if len(first_cells) >= 3:
            return True
    if compute_numeric_fraction(members) > 0.9:
        return compute_numeric_fraction(first_cells) <= 0.5
    return 2 * sum(bool(_SET_NAME.fullmatch(cell)) for cell in first_cells) >= len(first_cells)


def read_named_lines(table: InputTable, _: SetContext) -> NamedSets:
    table.resolve_header(False)
    return _read_lines(table, "a set a line, after its name", member_start=1)


def read_unnamed_lines(table: InputTable, context: SetContext) -> NamedSets:
    table.resolve_header(False)
    first, *rest = table.head
    body = [cell for row in rest for cell in row.non_missing_cells][:500]
    if (
        not table.layout.format
        and context.compute_match_rate(first.non_missing_cells) == 0
        and context.compute_match_rate(body) > 0.3
    ):
        problem = "its first row holds no genes, so it may name columns"
        raise table.make_ambiguity_error(
            problem, "format=columns", "columns=SET,GENE", "format=lines"
        )
    sets = _read_lines(table, "a set a line, without names", member_start=0)
    return [(f"set {number}", genes) for number, (_, genes) in enumerate(sets, 1)]


def _read_lines(table: InputTable, format_name: str, member_start: int) -> NamedSets:
    sets = [(row.cells[0], _parse_members(row.cells[member_start:])) for row in table.iter_rows()]
    table.emit_format(format_name)
    return sets


def _parse_members(cells: list[str]) -> list[str]:
    weighted = [_WEIGHTED_MEMBER.fullmatch(cell) for cell in cells if cell]
    if all(weighted) and (len(weighted) > 1 or any(match and match[2] for match in weighted)):
        return [match[1] for match in weighted if match]
    return [
        name
        for cell in cells
        for name in ([cell] if _NAME_WITH_SLASH.fullmatch(cell) else split_names([cell]))
    ]
