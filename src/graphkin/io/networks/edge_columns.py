"""Infers which columns of an edge table hold the two genes, and which the weight."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.io.tables.profile import (
    ColumnProfile,
    is_same_partition,
    measure_dependency,
    normalize_header,
)
from graphkin.io.tables.table import InputTable
from graphkin.stats import ALPHA

# The tokens in which the headers of the source and target columns differ.
_ENDPOINT_TOKENS = (
    "1:2 a:b x:y u:v i:j source:target from:to bait:prey tf:target regulator:target src:dst "
    "src:tgt left:right head:tail ligand:receptor kinase:substrate"
)
# Headers of weights, in order of priority. Two columns that match the same pattern are ambiguous.
WEIGHT_PATTERNS = (
    "(edge)?weights?|combinedscore",
    "(stringdb)?score|confidence|pint|w",
    ".*(score|weight)s?|prob(ability)?|reliability|strength|similarity|conf.*",
)
_NUMERIC_ATTRIBUTE_PATTERN = "|".join([*WEIGHT_PATTERNS, ".*(chrom|position).*"])
_SYMBOL_PATTERN = ".*(symbol|name).*"
_COUNT_PATTERN = "(n|num|number)?(of)?(count|freq|frequency|support|evidence|paper|publication)s?"
_DISTANCE_PATTERN = (
    ".*(dist|distance|dissimilarity|divergence|cost|rank|ranking)|(path|edge)?length"
)
_IDENTIFIER_PATTERN = (
    ".*(id|ids|year|pubmed|taxon|organism|index|start|end|pos|position|chr|chrom|chromosome)[12ab]?"
)


def is_endpoint_header_pair(source: str, target: str) -> bool:
    """Whether two headers name the source and the target of an edge, in this order.

    >>> pairs = [("Gene 1 id", "Gene 2 id"), ("tf", "target_gene"), ("a", "score")]
    >>> [is_endpoint_header_pair(*pair) for pair in pairs]
    [True, True, False]
    """
    source, target = normalize_header(source), normalize_header(target)
    for source_token, target_token in (pair.split(":") for pair in _ENDPOINT_TOKENS.split()):
        offsets = (i for i in range(len(source)) if source.startswith(source_token, i))
        if target in (source[:i] + target_token + source[i + len(source_token) :] for i in offsets):
            return True
        suffixes = {source.removeprefix(source_token), target.removeprefix(target_token)}
        if len(source_token) > 1 and suffixes == {"", "gene"}:
            return source.startswith(source_token) and target.startswith(target_token)
    return False


@dataclass(frozen=True)
class EndpointColumns:
    """A candidate for the two gene columns."""

    source: ColumnProfile
    target: ColumnProfile

    @property
    def columns(self) -> tuple[ColumnProfile, ColumnProfile]:
        return self.source, self.target

    @cached_property
    def has_paired_headers(self) -> bool:
        return is_endpoint_header_pair(self.source.header, self.target.header)

    @cached_property
    def cells(self) -> list[str]:
        return self.source.cells + self.target.cells

    @cached_property
    def gene_count(self) -> int:
        return len(self.source.distinct_cells | self.target.distinct_cells)

    @property
    def is_numeric(self) -> bool:
        return self.source.is_numeric and self.target.is_numeric

    @cached_property
    def has_overlap(self) -> bool:
        """Whether genes occur in both columns. Numbers must overlap more, as some do by chance."""
        sources, targets = self.source.distinct_cells, self.target.distinct_cells
        threshold = 0.2 * min(len(sources), len(targets)) if self.is_numeric else 0
        return len(sources & targets) > threshold

    @cached_property
    def is_diverse(self) -> bool:
        """False for attributes of the endpoints, such as chromosomes, whose few pairs repeat."""
        rows = list(zip(self.source.cells, self.target.cells, strict=True))
        return 2 * len(set(rows)) > len(rows) or self.gene_count > 50

    @property
    def is_mostly_self_loops(self) -> bool:
        loop_count = sum(map(str.__eq__, self.source.cells, self.target.cells, strict=True))
        return 2 * loop_count > len(self.source.cells)


def _order_endpoints(first: ColumnProfile, second: ColumnProfile) -> EndpointColumns:
    is_reversed = is_endpoint_header_pair(second.header, first.header)
    return EndpointColumns(second, first) if is_reversed else EndpointColumns(first, second)


def _list_pairs(columns: list[ColumnProfile]) -> list[EndpointColumns]:
    pairs = (_order_endpoints(*pair) for pair in combinations(columns, 2))
    return [
        pair
        for pair in pairs
        if not pair.is_mostly_self_loops
        and (pair.source.is_numeric == pair.target.is_numeric or pair.has_paired_headers)
    ]


def _is_constant_annotation(column: ColumnProfile, table: InputTable) -> bool:
    """Whether all rows hold one lower-case word, such as an interaction type, that is no bait."""
    if len(column.distinct_cells) != 1 or len(column.cells) <= 2 or table.column_count <= 2:
        return False
    (value,) = column.distinct_cells
    return value.isalpha() and value.islower() and not column.is_named("bait.*")


def _add_fallback_pairs(
    pairs: list[EndpointColumns], columns: list[ColumnProfile], table: InputTable
) -> list[EndpointColumns]:
    """Extend the likely `pairs` by those that only their headers, types or position suggest."""
    # A single bait is constant, and the identifiers of a few rows can look like row numbers.
    by_header = [p for p in _list_pairs(columns) if p.has_paired_headers and p.gene_count > 2]
    pairs = pairs + [p for p in by_header if p not in pairs and not p.is_numeric] or by_header
    text_columns = [column for column in columns if not (column.is_numeric or column.is_free_text)]
    for group in (
        [column for column in text_columns if column.can_hold_names],
        text_columns,
        [column for column in columns if column.can_hold_names],
    ):
        if len(group) == 2 and not any(pair.is_diverse for pair in pairs):
            pairs = pairs + _list_pairs(group)
    if not table.column_names and [column.index for column in columns[:2]] == [0, 1]:
        first_pair = EndpointColumns(*columns[:2])
        if first_pair.is_numeric and (not pairs or first_pair in pairs):
            return [first_pair]
    return pairs


def _select_best_pairs(pairs: list[EndpointColumns]) -> list[EndpointColumns]:
    """Apply each criterion that some pair meets, then sort the pairs of gene symbols first."""
    for criterion in (
        lambda pair: pair.is_diverse,
        lambda pair: not pair.is_numeric,
        lambda pair: pair.has_overlap,
        lambda pair: pair.has_paired_headers,
    ):
        pairs = list(filter(criterion, pairs)) or pairs
    max_gene_count = max((pair.gene_count for pair in pairs), default=0)
    return sorted(
        (pair for pair in pairs if pair.is_numeric or pair.gene_count >= 0.8 * max_gene_count),
        key=lambda p: (not p.source.is_named(_SYMBOL_PATTERN), not p.target.is_named(".+gene")),
    )


def _make_endpoint_error(table: InputTable, pairs: list[EndpointColumns]) -> GraphkinError:
    labels = (" with ".join(table.get_column_label(c.index) for c in p.columns) for p in pairs)
    if pairs:
        problem = f"the genes could be in {format_list(labels, last='or')}"
    else:
        problem = "no two columns look like genes"
        if any(column.is_measurement for column in table.columns[:2]):
            problem += ", which are never decimals. Save numeric ids as integers"
    return table.make_ambiguity_error(problem, "columns=A,B,WEIGHT", "columns=A,B for no weights")


def find_endpoint_columns(table: InputTable) -> list[EndpointColumns]:
    """Return the pair of gene columns, then any pairs with other identifiers of the same genes."""
    columns = [
        column
        for column in table.columns
        if any(column.cells)
        and not (column.is_measurement or _is_constant_annotation(column, table))
        and not (column.is_numeric and column.is_named(_NUMERIC_ATTRIBUTE_PATTERN))
    ][:60]
    if table.column_count == len(columns) == 2:
        first, second = columns
        is_numbered_list = first.is_row_index and len(first.cells) > 3 and not second.is_numeric
        if not is_numbered_list:
            return [_order_endpoints(first, second)]
    likely_pairs = [
        pair
        for pair in _list_pairs([column for column in columns if column.can_hold_names])
        if pair.has_paired_headers or pair.has_overlap
    ]
    pairs = _select_best_pairs(_add_fallback_pairs(likely_pairs, columns, table))
    if not pairs or not all(is_same_partition(pairs[0].cells, pair.cells) for pair in pairs[1:]):
        raise _make_endpoint_error(table, pairs)
    best = pairs[0]
    return [best] + [
        pair
        for pair in likely_pairs
        if pair.has_paired_headers
        and not any(column in best.columns for column in pair.columns)
        and measure_dependency(pair.cells, best.cells) >= 0.95
        and pair.gene_count <= 1.2 * best.gene_count
    ]


def _is_node_attribute(column: ColumnProfile, endpoints: EndpointColumns) -> bool:
    """Whether one endpoint determines the column, as it does a gene's length or degree."""
    return len(column.distinct_cells) > 2 and any(
        len(genes.cells) - len(genes.distinct_cells) >= 5
        and measure_dependency(genes.cells, column.cells) == 1
        for genes in endpoints.columns
    )


def _is_identifier(column: ColumnProfile) -> bool:
    """Whether integers are row numbers, years, positions, accessions, or codes mixed with text."""
    minimum, maximum = float(column.numbers.min()), float(column.numbers.max())
    return not column.is_measurement and (
        (column.is_row_index and (len(column.cells) > 3 or column.index == 0))
        or column.is_named(_IDENTIFIER_PATTERN)
        or bool(column.header and len(column.numbers) < len(column.non_missing_cells))
        or 1900 <= minimum <= maximum <= 2100
        or maximum > 1e5
    )


def find_weight_column(
    table: InputTable, endpoints: EndpointColumns, gene_indices: set[int], named_only: bool
) -> int | None:
    """Return the index of the weights, found by header or, unless `named_only`, by content.

    Identifiers, flags, p-values and distances are not weights. An ambiguous table is an error.
    """

    def make_error(columns: list[ColumnProfile], problem: str, inverse: bool = False) -> Exception:
        labels = format_list((table.get_column_label(c.index) for c in columns), last="or")
        unweighted = f"columns={endpoints.source.index + 1},{endpoints.target.index + 1}"
        weighted = f"{unweighted},{columns[0].index + 1 if len(columns) == 1 else 'WEIGHT'}"
        settings = [weighted, f"{unweighted} for no weights"]
        if inverse:
            settings.insert(0, f"{weighted} surer=smaller")
        return table.make_ambiguity_error(f"{labels} {problem}", *settings)

    columns = [column for column in table.columns if column.index not in gene_indices]
    for tier, pattern in enumerate(WEIGHT_PATTERNS):
        matches = [c for c in columns if c.is_named(pattern) and (c.is_numeric or tier == 0)]
        if len(matches) > 1:
            raise make_error(matches, "could be the weight")
        if matches and tier > 0 and matches[0].is_p_value:
            raise make_error(matches, "looks like p-values, where smaller is stronger", True)
        if matches:
            return matches[0].index
    if named_only:
        return None

    numeric = [column for column in columns if column.is_numeric]
    # Without a header, the column after the genes holds the weights by convention.
    positional = [c for c in numeric if not table.column_names and c.index == max(gene_indices) + 1]
    if positional and {0, 1} <= set(positional[0].numbers) <= {0, 1, 2, 3}:
        raise make_error(positional, "may hold codes, or weights where 0 means no edge")
    numeric = [column for column in numeric if not (column.is_flag or _is_identifier(column))]
    if table.column_names:  # exclude unnamed and constant columns
        numeric = [c for c in numeric if c.header and not len(c.distinct_cells) == 1 < len(c.cells)]
    attributes = [c for c in numeric if c not in positional and _is_node_attribute(c, endpoints)]
    numeric = [column for column in numeric if column not in attributes]
    if not numeric and (ambiguous := [column for column in attributes if column.is_measurement]):
        raise make_error(ambiguous, "could be the weight, or describe one gene of each pair")

    inverse = [c for c in numeric if c.is_p_value or c.is_named(_DISTANCE_PATTERN)]
    candidates = [
        c for c in numeric if c not in inverse and (c.numbers.min() >= 0 or c in positional)
    ]
    if candidates:
        best = candidates[0]
        # Integers under an unrecognised header could equally be totals or codes.
        is_certain = best.is_measurement or best.is_named(_COUNT_PATTERN) or not table.column_names
        if len(candidates) > 1 or not is_certain:
            raise make_error(candidates, "could be the weight")
        return best.index
    if ambiguous := [c for c in inverse if not c.is_p_value or c.numbers.max() > ALPHA]:
        raise make_error(ambiguous, "is not a weight as it stands, since smaller is stronger", True)
    if inverse:
        emit("edge_p_values_unused", file=table.name)
    return None
