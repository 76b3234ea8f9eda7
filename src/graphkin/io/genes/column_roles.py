"""Infers which columns of a result table hold the p-values, the effect and the score."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from operator import eq

import numpy as np

from graphkin.compute.arrays import Floats
from graphkin.errors import format_option
from graphkin.formatting import format_list
from graphkin.io.tables.profile import P_VALUE_PATTERN, ColumnProfile, normalize_header
from graphkin.io.tables.table import InputTable
from graphkin.stats import ALPHA

MAX_FILTERED_P_VALUE = 0.3  # a complete table has larger p-values; a table of hits has none

# Patterns of normalised headers.
_LOG_P_VALUE = (
    ".*log.*(pval|qval|fdr|padj).*|(neg(ative)?|minus|m|n)?log(10)?(of)?(adj|adjusted)?[pq](adj)?"
)
_FDR = r"(?!.*wald).*(fdr|padj|adjp|adjustedp|correctedp|pval(ue)?s?adj|qval).*|.*(bh|by)p.*|q|bh"
_ADJUSTED = (_FDR, ".*(fdr|fwer|bonferroni|holm).*")
_SIGNIFICANCE = (*_ADJUSTED, P_VALUE_PATTERN, _LOG_P_VALUE)  # in order of priority
_LOG_FOLD_CHANGE = r".*(log2?(fc|foldchange|ratio)|lfc|l2fc)(?!se|std).*"
_FOLD_CHANGE = "foldchange|fc"
RATIO_HEADER = rf"{_FOLD_CHANGE}|ratio|or|oddsratio|hr|hazardratio"
_STATISTIC = r"stat(istic)?|t(stat|value)?|(norm)?z(score)?"
_EFFECTS = (
    _LOG_FOLD_CHANGE,
    r".*beta|b|effect(size)?|estimate|coef(ficient)?|(.*ttest)?diff(erence)?.*",
    RATIO_HEADER,
    _STATISTIC,
)
EXPRESSION_HEADER = f"{_LOG_FOLD_CHANGE}|{_FOLD_CHANGE}|basemean|aveexpr|logcpm|meanobs"
_WEIGHT = "weights?"
_NOT_WEIGHT = r".*(rank|length|start|end|pos|position|chr|chrom|chromosome|mean|year|ids?|se)"
_TAIL_WORDS = (("neg", "pos"), ("down", "up"), ("synth", "supp"), ("depleted", "enriched"))


@dataclass(frozen=True)
class ResultTableSettings:
    """The options that apply to a result table, as `ListOptions` declares them."""

    gene_column: str | None = None
    score_column: str | None = None
    effect_column: str | None = None
    cutoff: float | None = None
    sign: str | None = None
    group: str | None = None
    loci: bool | None = None


@dataclass(frozen=True)
class ResultColumns:
    p_values: list[ColumnProfile]  # adjusted or not
    significance: list[ColumnProfile]  # those that determine it: none, one, or two one-sided tests
    score: ColumnProfile | None
    effect: ColumnProfile | None
    statistic: ColumnProfile | None


def is_log_scaled(column: ColumnProfile) -> bool:
    return column.is_named(_LOG_P_VALUE) and column.is_numeric and bool(column.numbers.min() >= 0)


def to_p_values(column: ColumnProfile, values: Floats) -> Floats:
    return 10**-values if is_log_scaled(column) else values


def is_adjusted(column: ColumnProfile) -> bool:
    return any(map(column.is_named, _ADJUSTED)) and not column.is_named(".*unadj.*")


def has_p_values(column: ColumnProfile) -> bool:
    """A sorted table may start with only zeros, so a matching header is sufficient."""
    is_fraction = column.is_numeric and 0 <= column.numbers.min() <= column.numbers.max() <= 1
    is_named = column.is_named(P_VALUE_PATTERN) and not column.is_named(".*log.*")
    return (is_fraction and is_named) or column.is_p_value or is_log_scaled(column)


def select_preferred_p_values(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """Return the columns that match the header pattern of highest priority, or else all."""
    groups = ([c for c in columns if c.is_named(pattern)] for pattern in _SIGNIFICANCE)
    return next(filter(None, groups), columns)


def find_one_sided_pair(columns: Sequence[ColumnProfile]) -> list[ColumnProfile] | None:
    """Return two one-sided tests, as MAGeCK writes them, in the order down, up."""
    if len(columns) != 2:
        return None
    for pair in list(columns), list(columns[::-1]):
        first, second = (normalize_header(column.header) for column in pair)
        if any(down in first and first.replace(down, up) == second for down, up in _TAIL_WORDS):
            return pair
    return None


def infer_result_columns(
    table: InputTable, gene: ColumnProfile, settings: ResultTableSettings
) -> ResultColumns:
    """Assign the numeric columns to their roles. Explicit settings take precedence."""
    numeric = [column for column in table.columns if column is not gene and column.is_numeric]
    p_values = [c for c in numeric if has_p_values(c) and not c.is_named(_WEIGHT)]
    others = [column for column in numeric if column not in p_values]
    if any(
        not is_adjusted(c) and to_p_values(c, c.numbers).max() > MAX_FILTERED_P_VALUE
        for c in p_values
    ):
        # Perseus keeps MaxQuant's protein identification error rates beside its own tests.
        p_values = [
            c for c in p_values if not (c.is_named("qvalue|pep") and c.numbers.max() <= ALPHA)
        ]
    score = None
    if settings.score_column:
        selected = table.columns[table.resolve_column(settings.score_column)]
        significance, score = ([selected], None) if selected in p_values else ([], selected)
    else:
        significance = _find_significance_columns(table, p_values)
    reference = significance[0] if significance else score
    if settings.effect_column:
        effect: ColumnProfile | None = table.columns[table.resolve_column(settings.effect_column)]
    elif (
        score
        and not _is_log_odds(score, settings)
        and (any(map(score.is_named, _EFFECTS)) or np.any(score.numbers < 0))
    ):
        effect = score
    else:
        effect = _find_related_column([c for c in others if c is not score], _EFFECTS, reference)
    if not score:
        explicit_weights = (column for column in others if column.is_named(_WEIGHT))
        score = next(explicit_weights, None) if significance else _find_weight_column(table, others)
        if not (score or significance) and settings.cutoff is not None:
            score = effect
        is_signed = score and np.any(score.numbers < 0) and not _is_log_odds(score, settings)
        if score and is_signed and not effect and not score.is_named(_WEIGHT):
            effect = score
    statistic = _find_related_column(others, [_STATISTIC], reference)
    return ResultColumns(p_values, significance, score, effect, statistic)


def _find_significance_columns(
    table: InputTable, p_values: list[ColumnProfile]
) -> list[ColumnProfile]:
    columns = select_preferred_p_values(p_values)
    if len(columns) < 2:
        return columns
    if pair := find_one_sided_pair(columns):
        return pair
    headers = format_list((table.get_column_label(column.index) for column in columns), last="or")
    hint = f"Choose one with {format_option('score_column')}."
    raise table.make_ambiguity_error(f"significance could be in {headers}", hint=hint)


def _find_related_column(
    columns: list[ColumnProfile], patterns: Sequence[str], reference: ColumnProfile | None
) -> ColumnProfile | None:
    """Among several contrasts, take the header that starts or ends as that of `reference` does."""

    def count_shared_affix(column: ColumnProfile) -> int:
        first, second = column.header, reference.header if reference else ""
        return sum(
            sum(takewhile(bool, map(eq, first[::step], second[::step], strict=False)))
            for step in (1, -1)
        )

    for pattern in patterns:
        if matches := [column for column in columns if column.is_named(pattern)]:
            best, *rest = sorted(matches, key=count_shared_affix, reverse=True)
            is_tied = rest and count_shared_affix(best) == count_shared_affix(rest[0])
            return None if is_tied else best
    return None


def _find_weight_column(table: InputTable, numeric: list[ColumnProfile]) -> ColumnProfile | None:
    """Take the column named weight or score, or else the only measurement."""
    for pattern in _WEIGHT, "score":
        for column in table.columns:
            if column.is_named(pattern) and (column in numeric or not column.is_numeric):
                return column
    if not table.column_names and table.column_count != 2:
        return None
    candidates = [
        column
        for column in numeric
        if not column.is_named(_NOT_WEIGHT)
        and not any(map(column.is_named, _EFFECTS))
        and (
            column.is_measurement
            or not table.column_names
            or (table.column_count == 2 and column.index)
        )
    ]
    return candidates[0] if len(candidates) == 1 else None


def _is_log_odds(score: ColumnProfile, settings: ResultTableSettings) -> bool:
    """If most scores are negative, as limma's B and BAGEL's are, the negative ones are no hits."""
    is_mostly_negative = bool(np.mean(score.numbers < 0) > 0.7)
    return is_mostly_negative and settings.cutoff is not None and settings.sign != "down"
