"""Classifies a column from a sample of its cells, so that readers can infer its role."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphkin.compute.arrays import Floats
from graphkin.io.tables.cells import MISSING_VALUES, detect_decimal_mark, parse_number
from graphkin.stats import ALPHA

# The normalised headers of p-values, adjusted p-values and E-values.
P_VALUE_PATTERN = (
    r".*(p|q|e)val(ue)?s?.*|.*(fdr|fwer|padj|adjp|bonferroni).*|(adj|raw|nominal|corrected)?[pq]"
    r"|pep|pr[tzf]|significance"
)
_BOOLEAN_VALUES = {"true", "false", "yes", "no", "t", "f", "y", "n", "+", "-"}
# Two words in a row, as in "heat shock" but not in "HLA A".
_ADJACENT_WORDS = re.compile(r"[^\W\d] [^\W\d]*[a-z]{2}|[a-z]{2} \w")


def normalize_header(name: str) -> str:
    """Convert a column name to lower case, without whitespace or punctuation.

    >>> normalize_header("#Official Symbol (A)")
    'officialsymbola'
    """
    return re.sub(r"[\W_]+", "", name).lower()


def find_spelling_variants(names: Collection[str]) -> list[str]:
    """Return the names that differ from another only in case or a trailing full stop.

    >>> find_spelling_variants({"ctl", "CTL.", "trt"})
    ['CTL.', 'ctl']
    """
    keys = {name: name.casefold().rstrip(".") for name in names}
    key_counts = Counter(keys.values())
    return sorted(name for name, key in keys.items() if key_counts[key] > 1)


def is_p_value_distribution(values: Floats) -> bool:
    """Whether `values` lie in [0, 1] and are concentrated near 0, unlike confidence scores.

    >>> [is_p_value_distribution(np.array(values)) for values in ([1e-12, 0.04, 0.9], [0.1, 0.9])]
    [True, False]
    """
    positive = values[values > 0]
    if not len(positive) or values.min() < 0 or values.max() > 1:
        return False
    return bool(np.mean(positive < 1e-3) >= 0.1 or (len(positive) > 4 and values.max() <= ALPHA))


@dataclass(frozen=True)
class ColumnProfile:
    """One column of `InputTable.columns`.

    Attributes
    ----------
    index : int
        Counted from 0.
    header : str
        Empty if the column has no name.
    cells : list of str
        From a sample of rows, which is the same for all columns of the table.
    is_row_index : bool
        Whether the column numbers the rows.
    """

    index: int
    header: str
    cells: list[str]
    is_row_index: bool

    def is_named(self, pattern: str) -> bool:
        """Whether the column has a header, whose normalised form matches `pattern`."""
        return bool(self.header and re.fullmatch(pattern, normalize_header(self.header)))

    @cached_property
    def non_missing_cells(self) -> list[str]:
        """The cells without missing values such as NA."""
        return [cell for cell in self.cells if cell not in MISSING_VALUES]

    @cached_property
    def distinct_cells(self) -> set[str]:
        return set(self.non_missing_cells)

    @cached_property
    def numbers(self) -> Floats:
        """The numeric values; empty unless they are at least half of `non_missing_cells`."""
        marks = detect_decimal_mark(list(self.distinct_cells)[:50]) or ".,"
        values_by_cell = {}
        for cell in self.distinct_cells:
            candidates = (parse_number(cell, mark) for mark in marks)
            values_by_cell[cell] = next((x for x in candidates if x is not None), np.nan)
        values = np.array([values_by_cell[cell] for cell in self.non_missing_cells])
        values = values[~np.isnan(values)]
        return values if 2 * len(values) >= len(self.non_missing_cells) else values[:0]

    @property
    def is_numeric(self) -> bool:
        return len(self.numbers) > 0

    @cached_property
    def is_measurement(self) -> bool:
        """Whether some number cannot be an identifier: it is infinite, fractional or negative."""
        values = self.numbers
        return bool(np.isinf(values).any() or np.any((values % 1 != 0) | (values < 0)))

    @property
    def is_serial(self) -> bool:
        """Whether the cells are one prefix with evenly spaced numbers, as in row-1, row-2."""
        matches = [re.fullmatch(r"(\D*)(\d{1,9})", cell) for cell in self.cells]
        numbers = [int(match[2]) for match in matches if match]
        has_one_prefix = len({match and match[1] for match in matches}) == 1
        return has_one_prefix and len(numbers) > 3 and len(set(np.diff(numbers))) == 1

    @property
    def is_flag(self) -> bool:
        """Whether no cell holds anything but a truth value or a sign; true of an empty column."""
        if self.is_numeric:
            return set(self.numbers) <= {-1, 0, 1}
        return {cell.lower() for cell in self.distinct_cells} <= _BOOLEAN_VALUES

    @cached_property
    def is_free_text(self) -> bool:
        phrase_count = sum(bool(_ADJACENT_WORDS.search(cell)) for cell in self.non_missing_cells)
        return 2 * phrase_count > len(self.non_missing_cells)

    @property
    def is_p_value(self) -> bool:
        if not (self.is_numeric and 0 <= self.numbers.min() <= self.numbers.max() <= 1):
            return False
        has_p_value_header = self.is_named(P_VALUE_PATTERN) and not self.is_named(".*log.*")
        return not self.is_flag and (has_p_value_header or is_p_value_distribution(self.numbers))

    @property
    def can_hold_names(self) -> bool:
        """Whether the cells could be the names of genes or samples."""
        is_excluded = self.is_measurement or self.is_row_index or self.is_flag or self.is_free_text
        return len(self.distinct_cells) > 1 and not is_excluded


def measure_dependency(keys: Sequence[str], values: Sequence[str]) -> float:
    """Return the fraction of rows whose value is their key's first; 1 for a functional dependency.

    >>> measure_dependency("aabb", "xxyz")
    0.75
    """
    first_values: dict[str, str] = {}
    pairs = zip(keys, values, strict=True)
    match_count = sum(first_values.setdefault(key, value) == value for key, value in pairs)
    return match_count / max(len(keys), 1)


def is_same_partition(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two columns group the rows identically, up to 5% of the rows."""
    return min(measure_dependency(first, second), measure_dependency(second, first)) >= 0.95
