"""Tables that give each sample in several measures, such as `ctl_TPM` and `ctl_counts`."""

import re
from fnmatch import fnmatchcase

import numpy as np

from graphkin.compute.arrays import Bools
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.io.tables.layout import TableLayout
from graphkin.io.tables.profile import normalize_header

_MEASURE = re.compile(
    r"(?<![a-z])((unique|total|razor|(max)?lfq|spectral|norm(ali[sz]ed)?|raw|scaled)[ _.])*"
    r"(counts?|tpm|fpkm|rpkm|cpm|peak[ _.](area|height)|abundances \([a-z]+\)"
    r"|(intensity|abundance)(?![ _.]?\d))(?![a-z])",
    re.I,
)


def _extract_measure(header: str) -> str:
    """
    >>> _extract_measure("ctl_1 Unique Spectral Count"), _extract_measure("high_intensity_2")
    ('Unique Spectral Count', '')
    """
    return match[0] if (match := _MEASURE.search(header)) else ""


def _is_total(header: str) -> bool:
    remainder = normalize_header(_MEASURE.sub("", header))
    return bool(_extract_measure(header)) and remainder in ("combined", "total")


def match_sample_patterns(headers: list[str], layout: TableLayout, source: str) -> Bools:
    """The mask of `layout.samples`. A pattern that names a measure matches no longer measure."""
    measures = set(map(_extract_measure, headers)) - {""}

    def is_match(header: str, pattern: str) -> bool:
        measure = pattern.strip("* _.")
        if measure in measures and (_extract_measure(header) != measure or _is_total(header)):
            return False
        return fnmatchcase(header, pattern)

    mask = np.array(
        [any(is_match(header, pattern) for pattern in layout.samples) for header in headers]
    )
    if not mask.any():
        raise GraphkinError(
            f"No column of {source} matches samples={','.join(layout.samples)}. "
            f"It has {format_list(headers, 20)}."
        )
    return mask


def select_measure_columns(headers: list[str], layout: TableLayout, source: str) -> Bools:
    """The mask of the columns that name the table's only measure, or of all if none names one."""
    measures = ["" if _is_total(header) else _extract_measure(header) for header in headers]
    if len(distinct := list(dict.fromkeys(filter(None, measures)))) > 1:
        examples = format_list((headers[measures.index(measure)] for measure in distinct), 4)
        raise GraphkinError(
            f"{source} gives its samples as {format_list(distinct, 9)}, such as {examples}. "
            + layout.format_hint(*(f"'samples=*{measure}*'" for measure in distinct))
        )
    has_measure = np.array(measures, object).astype(bool)
    return has_measure if has_measure.any() else ~has_measure
