"""Distinguishing a table's sample columns from its statistics, totals, positions and flags."""

import re
from collections import Counter
from itertools import compress

import numpy as np
import pandas as pd

from graphkin.compute.arrays import Bools, Floats, Ints
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.io.cohorts.measures import match_sample_patterns, select_measure_columns
from graphkin.io.tables.layout import TableLayout
from graphkin.io.tables.profile import P_VALUE_PATTERN, normalize_header

_STATISTIC_HEADERS = (
    rf"(?![pq]$)({P_VALUE_PATTERN})|.*(foldchange|log2?fc|log2ratio|lfcse|basemean|aveexpr|logcpm).*"
    "|fc|lfc|stat|lr|dispersion|(row)?(mean|median|sum|total|sd|var|variance|max|min)s?"
    "|(mean|avg|average).*|.*(mean|avg|average)|(effective|eff|tx|transcript|protein)?(length|width)"
    "|.*(conflo|confhi|stdev|stderr|retentiontime)|(row)?mz"
)
_LIMMA_HEADERS = "[tbfpq]"  # without other statistics, these may be sample names
_MIN_ROWS, _MAX_INSPECTED_ROWS = 8, 2000
_INSPECTED_SERIES_COLUMNS = 50  # at each end of a long series


def select_sample_columns(frame: pd.DataFrame, layout: TableLayout, source: str) -> pd.DataFrame:
    """The sample columns of a table with genes in rows. An ambiguous column is an error."""
    names = [str(name) for name in frame.columns]
    if layout.samples:
        return frame.loc[:, match_sample_patterns(names, layout, source)]
    keep_mask, in_series = _classify_by_header(frame, names, layout, source)
    is_inspected = keep_mask.copy()
    series_indices = np.flatnonzero(keep_mask & in_series)
    is_inspected[series_indices[_INSPECTED_SERIES_COLUMNS:-_INSPECTED_SERIES_COLUMNS]] = False
    inspected_names = list(compress(names, is_inspected))
    if len(inspected_names) > 3 and len(frame) >= _MIN_ROWS:
        stride = -(-len(frame) // _MAX_INSPECTED_ROWS)
        values = frame.iloc[::stride, is_inspected].set_axis(range(len(inspected_names)), axis=1)
        is_excluded, is_ambiguous = _classify_by_values(
            values.replace([np.inf, -np.inf], np.nan), inspected_names, in_series[is_inspected]
        )
        if ambiguous := list(compress(inspected_names, is_ambiguous)):
            others = (name for name in inspected_names if name not in ambiguous)
            annotations = [*(layout.columns or [str(frame.index.name or 1)]), *ambiguous]
            raise GraphkinError(
                f"{source}: {format_list(ambiguous, 8)} may be no sample, being unlike "
                f"{format_list(others, 3)}. "
                + layout.format_hint(
                    "'samples=*' to keep every column",
                    f"'columns={','.join(annotations)}' to set those aside",
                )
            )
        keep_mask[is_inspected] = ~is_excluded
    if keep_mask.all():
        return frame
    emit("non_sample_columns_excluded", source=source, columns=compress(names, ~keep_mask))
    return frame.loc[:, keep_mask]


def _classify_by_header(
    frame: pd.DataFrame, names: list[str], layout: TableLayout, source: str
) -> tuple[Bools, Bools]:
    """Masks of the columns that may be samples, and of those whose names form a series."""
    headers = list(map(normalize_header, names))
    keep_mask = np.array([not re.fullmatch(_STATISTIC_HEADERS, header) for header in headers])
    if keep_mask.sum() < len(names) - 1:
        keep_mask &= [not re.fullmatch(_LIMMA_HEADERS, header) for header in headers]
    in_series = np.zeros(len(names), bool)
    in_series[keep_mask] = _detect_name_series(list(compress(names, keep_mask)))
    standalone = np.flatnonzero(~in_series)
    keep_mask[standalone] &= frame.iloc[:, standalone].notna().any().to_numpy()
    measure_mask = select_measure_columns(list(compress(names, keep_mask)), layout, source)
    # Columns that do not name the measure are not samples, unless they form a series.
    has_measure = not measure_mask.all() and not in_series[keep_mask][~measure_mask].any()
    if has_measure:
        keep_mask[keep_mask] = measure_mask
    has_p_values = any(
        re.fullmatch(P_VALUE_PATTERN, header) for header in compress(headers, ~keep_mask)
    )
    has_few_samples = keep_mask.sum() <= min((~keep_mask).sum(), 2)
    if not keep_mask.any() or (has_p_values and has_few_samples and not has_measure):
        raise GraphkinError(
            f"{source} holds statistics, such as {format_list(compress(names, ~keep_mask), 3)}, "
            "and too few samples. Give the table that they came from. "
            + layout.format_hint("samples=* if they are samples")
        )
    return keep_mask, in_series


def _get_stem(name: str) -> str:
    """
    >>> _get_stem("ctl_12"), _get_stem("Liver-b")
    ('ctl', 'liver')
    """
    return normalize_header(re.sub(r"\d+[a-z]?|[\W_][a-z]$", "", name, flags=re.I))


def _detect_name_series(names: list[str]) -> Bools:
    """Which names differ from others only by a number or a code, as sample names do."""
    stems = list(map(_get_stem, names))
    formats = [
        (re.sub(r"[^\W_]", "", name), name.isupper()) if re.search(r"\d", name) else name
        for name in names
    ]
    stem_counts, format_counts = Counter(stems), Counter(formats)
    return np.array(
        [
            # Beside ctl_1 and ctl_2, the bare stem is often their mean.
            (stem_counts[stem] > 1 and stem != normalize_header(name))
            or format_counts[name_format] > 2
            for name, stem, name_format in zip(names, stems, formats, strict=True)
        ]
    )


def _classify_by_values(
    values: pd.DataFrame, names: list[str], in_series: Bools
) -> tuple[Bools, Bools]:
    """Masks of the columns that are not samples, and of those that are ambiguous."""
    is_outermost = np.zeros(len(names), bool)
    is_outermost[[0, -1]] = True
    has_series = in_series.sum() >= max(3, len(names) / 3)
    is_reference = in_series if has_series else np.ones(len(names), bool)
    is_incompatible, is_outlier = _compare_distributions(values, is_reference)
    if (is_reference & ~is_incompatible).any():
        is_reference = is_reference & ~is_incompatible
    is_summary = np.zeros(len(names), bool)
    for index in np.flatnonzero(~in_series if has_series else is_outermost)[:30]:
        others = values.loc[:, is_reference & (np.arange(len(names)) != index)]
        is_summary[index] = _is_row_summary(others.to_numpy(), values[index].to_numpy())
    ranks = values.rank(pct=True)
    with np.errstate(all="ignore"):
        correlations = ranks.corrwith(ranks.loc[:, is_reference].mean(axis=1)).fillna(0).to_numpy()
    references_correlate = np.median(correlations[is_reference]) > 0.75
    threshold = min(np.quantile(correlations[is_reference], 0.25) - 0.25, 0.6)
    is_uncorrelated = references_correlate & (correlations < threshold)
    if not has_series:
        is_ambiguous = is_incompatible | (is_outermost & (is_outlier | is_uncorrelated))
        return is_summary, ~is_summary & is_ambiguous
    is_excluded = ~in_series & (is_summary | is_incompatible | (is_outlier & is_uncorrelated))
    is_ambiguous = ~in_series & ~is_excluded & (not references_correlate)
    is_ambiguous[is_ambiguous] = ~_has_similar_reference(
        values, np.flatnonzero(is_ambiguous), np.flatnonzero(is_reference)[:200]
    )
    is_ambiguous |= ~in_series & (is_outlier | is_uncorrelated)
    # A failed sample is incompatible too, but has the stem of other samples.
    reference_stems = set(map(_get_stem, compress(names, is_reference)))
    if len(reference_stems) < is_reference.sum() / 2:
        is_ambiguous |= is_incompatible & [_get_stem(name) not in reference_stems for name in names]
    return is_excluded, ~is_excluded & is_ambiguous


def _compare_distributions(values: pd.DataFrame, is_reference: Bools) -> tuple[Bools, Bools]:
    """Masks of the columns that cannot be on the references' scale, and of mere outliers."""

    def get_reference_median(statistic: pd.Series) -> float:
        return float(statistic[is_reference].median())

    minimum, maximum, unique_count = values.min(), values.max(), values.nunique()
    negative_fraction = (values < 0).mean()
    nonzero_count = (values.fillna(0) != 0).sum().clip(1)
    integer_fraction = ((values % 1 == 0) & (values != 0)).sum() / nonzero_count
    is_sorted = (values.diff() < 0).mean() < 0.05
    magnitude = values.abs().mean()
    is_incompatible = (
        ((minimum >= 0) & (maximum <= 1) & (get_reference_median(maximum) > 5))
        | ((unique_count <= 3) & (get_reference_median(unique_count) >= _MIN_ROWS))
        | ((negative_fraction > 0.1) & (minimum[is_reference] >= 0).mean().round().astype(bool))
        | (is_sorted & (unique_count > _MIN_ROWS) & (is_sorted[is_reference].mean() < 0.3))
    )
    is_outlier = (
        ((integer_fraction - get_reference_median(integer_fraction)).abs() > 0.7)
        | ((negative_fraction == 0) & (get_reference_median(negative_fraction) > 0.25))
        | ~magnitude.between(magnitude[is_reference].min() / 10, magnitude[is_reference].max() * 10)
    )
    return is_incompatible.to_numpy(), is_outlier.to_numpy()


def _compute_median_residual(predictors: Floats, target: Floats) -> float:
    return float(np.median(np.abs(target - predictors @ np.linalg.lstsq(predictors, target)[0])))


def _is_row_summary(samples: Floats, column: Floats) -> bool:
    """Whether `column` was computed from the columns of `samples`, as a total or a mean is."""
    is_complete = np.isfinite(samples).all(axis=1) & np.isfinite(column)
    samples, column = samples[is_complete], column[is_complete]
    if len(column) < _MIN_ROWS or samples.shape[1] < 3:
        return False
    noise = np.median(np.abs(samples[:, 1:] - samples[:, :-1]))
    for summarise in np.sum, np.mean, np.median, np.max, np.min, np.std, np.var:
        if np.quantile(np.abs(summarise(samples, axis=1) - column), 0.9) < 0.05 * noise:
            return True
    if len(column) < 3 * samples.shape[1]:
        return False
    sample_residual = _compute_median_residual(samples[:, 1:], samples[:, 0])
    return _compute_median_residual(samples, column) < 0.1 * sample_residual


def _has_similar_reference(values: pd.DataFrame, candidates: Ints, references: Ints) -> Bools:
    """Whether each candidate column has a reference's spread and correlation with a reference."""
    columns = values[[*candidates, *references]]
    reference_slice = slice(len(candidates), None)
    sds = columns.std().to_numpy()
    z_scores = ((columns - columns.mean()) / sds).fillna(0).to_numpy()
    correlations = z_scores.T @ z_scores / len(z_scores)
    np.fill_diagonal(correlations, -1)
    max_correlations = correlations[:, reference_slice].max(axis=1)
    has_similar_sd = (sds > sds[reference_slice].min() / 1.5) & (
        sds < sds[reference_slice].max() * 1.5
    )
    is_correlated = max_correlations > np.quantile(max_correlations[reference_slice], 0.1) - 0.15
    return np.asarray(has_similar_sd & is_correlated)[: len(candidates)]
