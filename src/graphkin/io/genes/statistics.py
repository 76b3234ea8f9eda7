"""Reads a result table, as of DESeq2, limma, MAGeCK or a GWAS, as `GeneStatistics`."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from graphkin.compute.arrays import Bools, Floats
from graphkin.data.gene_index import GeneIndex
from graphkin.data.gene_statistics import GeneStatistics
from graphkin.diagnostics import collect_diagnostics
from graphkin.diagnostics.option_usage import record_option_usage
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list
from graphkin.io.genes.column_roles import (
    EXPRESSION_HEADER,
    MAX_FILTERED_P_VALUE,
    RATIO_HEADER,
    ResultColumns,
    ResultTableSettings,
    find_one_sided_pair,
    has_p_values,
    infer_result_columns,
    is_adjusted,
    is_log_scaled,
    select_preferred_p_values,
    to_p_values,
)
from graphkin.io.genes.gene_columns import split_gene_cells
from graphkin.io.tables.columns import read_columns
from graphkin.io.tables.profile import P_VALUE_PATTERN, ColumnProfile
from graphkin.io.tables.table import InputTable

MAX_UNFILTERED_ROWS = 2000  # a longer table of scores is not a list of hits

_CONTRAST_HEADER = "contrasts?|comparisons?|cluster(id)?|group|celltype|condition|coef"
# A column of such values classifies the genes, and does not name contrasts.
_SIGNIFICANCE_CALL = r"(?i)(up|down|not?|un|ns$|n\.s|sig|stable|high|low|true|false|yes).*"
_UNTESTED_STATUSES = "NOTEST", "LOWDATA", "HIDATA", "FAIL"  # Cuffdiff gives these a p-value of 1


def read_gene_statistics(
    table: InputTable,
    gene: ColumnProfile,
    gene_index: GeneIndex | None,
    settings: ResultTableSettings,
) -> GeneStatistics:
    """Read every row of a result table.

    Parameters
    ----------
    table : Table
    gene : Column
        The column of gene names.
    gene_index : GeneIndex or None
        Decides whether a cell with separators is one name or several.
    settings : ResultTableSettings
        For a table of several contrasts, `group` must name one, or be "all" to pool them.

    Returns
    -------
    GeneStatistics
        With the rows of all contrasts.
    """
    roles = infer_result_columns(table, gene, settings)
    score, effect, significance = roles.score, roles.effect, roles.significance
    indices = list(dict.fromkeys(c.index for c in (*roles.p_values, score, effect) if c))
    parsed = read_columns(table, [gene.index], indices)
    contrasts = _read_contrasts(table, settings) if significance or settings.group else None
    genes = split_gene_cells(list(parsed.text[0]), gene_index)
    rows = pd.DataFrame({"genes": pd.Series(genes, dtype=object), "contrast": "", "weight": 1.0})
    if contrasts is not None:
        rows["contrast"] = contrasts
    values = dict(zip(indices, parsed.numbers.T, strict=True))
    values |= {column.index: to_p_values(column, values[column.index]) for column in roles.p_values}
    if effect:
        if effect.is_named(RATIO_HEADER):
            values[effect.index] = _convert_ratios(values[effect.index], rows.contrast)
        rows["effect"] = values[effect.index]
    if score:
        rows["weight"] = np.abs(values[score.index]) if score is effect else values[score.index]
    if roles.statistic:
        rows["statistic"] = _read_statistic(table, gene, roles.statistic)
    if significance:
        is_tested = read_tested_mask(table, gene, significance)
        values |= {c.index: np.where(is_tested, values[c.index], np.nan) for c in significance}
    deciding = _name_p_value_columns(significance)
    p_value_columns = _find_other_p_value_columns(roles) | deciding
    rows = rows.assign(**{name: values[column.index] for name, column in p_value_columns.items()})
    row_count = len(rows) if contrasts is None else int(np.sum(contrasts == settings.group))
    _require_columns(table, roles, settings, row_count)
    details = [f"genes in {table.get_column_label(gene.index)}"]
    details += [f"weights in {table.get_column_label(score.index)}" if score else "every weight 1"]
    details += [f"effects in {table.get_column_label(effect.index)}"] if effect else []
    table.emit_format("a table of genes", details)
    rows = rows.assign(**_read_positions(table, roles, settings))
    columns = {"weight": score, "effect": effect, "statistic": roles.statistic, **p_value_columns}
    return GeneStatistics(
        rows.set_axis(pd.Index(parsed.line_numbers, name=table.line_unit)),
        table.name,
        {name: table.get_column_label(column.index) for name, column in columns.items() if column},
        tuple(deciding),
        is_log_scaled=bool(significance) and is_log_scaled(significance[0]),
        complete_contrasts=_find_complete_contrasts(roles, values, rows.contrast),
    )


def read_tested_mask(
    table: InputTable, gene: ColumnProfile, significance: list[ColumnProfile] | None = None
) -> Bools:
    """Mark the rows that could be hits. DESeq2 has no adjusted p-value where counts are low."""
    if significance is None:
        p_values = [c for c in table.columns if c is not gene and has_p_values(c)]
        significance = select_preferred_p_values(p_values)
    status = table.find_column("status") if table.column_names else None
    text_index = gene.index if status is None else status
    parsed = read_columns(table, [text_index], [column.index for column in significance])
    if not significance:
        return np.ones(len(parsed.line_numbers), bool)
    has_failed = np.isin(np.asarray(parsed.text[0]), _UNTESTED_STATUSES)
    return ~np.isnan(parsed.numbers).all(axis=1) & ~has_failed


def _read_contrasts(table: InputTable, settings: ResultTableSettings) -> Any:
    """Return each row's contrast, or None if the table has only one or they are pooled."""
    pair = [
        table.find_column(f"(sample|{_CONTRAST_HEADER}){side}") for side in "12"
    ]  # as in Cuffdiff
    candidates = pair if None not in pair else [table.find_column(_CONTRAST_HEADER)]
    indices = [index for index in candidates if index is not None and table.column_names]
    cells = read_columns(table, indices).text if indices else []
    contrasts = np.array([*map(" vs ".join, zip(*cells, strict=True))], object)
    distinct = sorted(set(contrasts))
    has_contrasts = 1 < len(distinct) <= len(contrasts) / 2 and not all(
        re.fullmatch(_SIGNIFICANCE_CALL, name) for name in distinct
    )
    if settings.group is not None:
        reason = None if has_contrasts else f"{table.name} has no column of groups"
        record_option_usage("group", reason)
    if not has_contrasts or settings.group == "all":
        return None
    if settings.group not in distinct:
        raise GraphkinError(
            f"{table.name} stacks the results of {format_list(distinct, 12)} in "
            f"{format_list(map(table.get_column_label, indices))}. Choose one with "
            f"{format_option('group')}, or pool them with {format_option('group', 'all')}."
        )
    return contrasts


def _convert_ratios(effects: Floats, contrasts: pd.Series) -> Floats:
    """Take log2 in each contrast whose effects are all positive; the others are already signed."""
    is_ratio = (pd.Series(effects).groupby(contrasts).transform("min") > 0).to_numpy()
    converted = effects.copy()
    converted[is_ratio] = np.log2(effects[is_ratio])
    return converted


def _read_statistic(
    table: InputTable, gene: ColumnProfile, statistic: ColumnProfile
) -> Floats | float:
    """Hit selection does not need this column, so a malformed one is NaN and not an error."""
    with suppress(GraphkinError), collect_diagnostics(propagate=False):
        return read_columns(table, [gene.index], [statistic.index]).numbers[:, 0]
    return np.nan


def _name_p_value_columns(columns: list[ColumnProfile]) -> dict[str, ColumnProfile]:
    """Key one test, or a pair of one-sided tests, by their names in `GeneStatistics.table`."""
    if not columns:
        return {}
    name = "adjusted_p_value" if is_adjusted(columns[0]) else "p_value"
    if len(columns) == 1:
        return {name: columns[0]}
    pair = find_one_sided_pair(columns)
    return {f"{name}_down": pair[0], f"{name}_up": pair[1]} if pair else {}


def _find_other_p_value_columns(roles: ResultColumns) -> dict[str, ColumnProfile]:
    """Return the raw and the adjusted p-values, where each is unambiguous."""
    raw = [c for c in roles.p_values if not is_adjusted(c)]
    adjusted = [c for c in roles.p_values if is_adjusted(c)]
    raw, adjusted = select_preferred_p_values(raw), select_preferred_p_values(adjusted)
    return _name_p_value_columns(raw) | _name_p_value_columns(adjusted)


def _find_complete_contrasts(
    roles: ResultColumns, values: dict[int, Floats], contrasts: pd.Series
) -> frozenset[str]:
    """A contrast was filtered if any of its columns of p-values has only small values."""
    if not roles.significance:
        return frozenset()
    columns = [np.fmin.reduce([values[column.index] for column in roles.significance])]
    if len(roles.significance) == 1:
        columns += [values[c.index] for c in roles.p_values if c.is_named(P_VALUE_PATTERN)]
    maxima = pd.DataFrame(np.transpose(columns)).groupby(contrasts).max()
    return frozenset(maxima.index[(maxima > MAX_FILTERED_P_VALUE).all(axis=1)])


def _require_columns(
    table: InputTable, roles: ResultColumns, settings: ResultTableSettings, row_count: int
) -> None:
    """Raise if the table lacks a column that hit selection needs."""
    has_criterion = roles.significance or (roles.score and settings.cutoff is not None)
    is_long = row_count > MAX_UNFILTERED_ROWS
    if not has_criterion and is_long and any(column.is_measurement for column in table.columns):
        options = f"{format_option('score_column')} and {format_option('cutoff')}"
        raise table.make_ambiguity_error(
            f"its {row_count:,} rows look like all that was tested, with no p-values to choose by",
            hint=f"Select the hits with {options}.",
        )
    if settings.sign and not roles.effect and len(roles.significance) < 2:
        hint = f"Name it with {format_option('effect_column')}."
        raise table.make_ambiguity_error("no column gives a sign", hint=hint)


def _read_positions(
    table: InputTable, roles: ResultColumns, settings: ResultTableSettings
) -> dict[str, Any]:
    """Return the columns of genomic positions, if the table has them and loci are to be merged."""
    uses_loci = settings.loci
    if uses_loci is None:
        # Genes whose expression was measured are separate findings, however close they lie.
        uses_loci = bool(roles.significance) and table.find_column(EXPRESSION_HEADER) is None
    chromosome = table.find_column("chr|chrom|chromosome(name)?|chrid|seqnames?")
    start = table.find_column(
        "(gene)?start(pos|position|bp)?", "pos|position|bp|chrpos|basepairlocation"
    )
    if not uses_loci or chromosome is None or start is None or not table.column_names:
        return {}
    end = table.find_column("(gene)?(end|stop)(pos|position|bp)?")
    parsed = read_columns(table, [chromosome], [start] if end is None else [start, end])
    positions = parsed.numbers
    return {"chromosome": parsed.text[0], "start": positions[:, 0], "end": positions[:, -1]}
