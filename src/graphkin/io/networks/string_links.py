"""Reads STRING's links files and its website's tables."""

import re
from collections.abc import Sequence

import numpy as np

from graphkin.compute.arrays import Floats
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list
from graphkin.io.networks.edge_table import read_edge_columns
from graphkin.io.networks.raw_edges import EdgeFilter, RawEdges
from graphkin.io.tables.profile import normalize_header
from graphkin.io.tables.table import InputTable

# The headers of each channel in the detailed files, the full files and the website's tables.
_CHANNEL_PATTERNS = {
    "neighborhood": "neighborhood(transferred|onchromosome)?|nscore",
    "fusion": "(gene)?fusion|fscore",
    "cooccurrence": "(phylogenetic)?cooccurr?ence|pscore",
    "coexpression": "coexpression(transferred)?|ascore",
    "experimental": "experiment(al|s|stransferred|allydeterminedinteraction)|escore",
    "database": "databases?(transferred|annotated)?|dscore",
    "textmining": "(automated)?textmining(transferred)?|tscore",
    "combined": "combined(score)?|score",
}
_GENE_HEADERS = ("preferredname", "protein", "node", "stringid")  # in order of preference
_PRIOR = 0.041  # STRING's probability that a random pair of proteins interacts


def is_string(table: InputTable) -> bool:
    patterns = ("combinedscore|escore", "protein1|node1|stringida", "protein2|node2|stringidb")
    return None not in map(table.find_column, patterns)


def _find_channel_columns(table: InputTable, channels: Sequence[str]) -> list[int]:
    available = {
        channel: indices
        for channel, pattern in _CHANNEL_PATTERNS.items()
        if (indices := [i for i in range(table.column_count) if table.is_named(i, pattern)])
    }
    selected = set()
    for requested in channels:
        key = normalize_header(requested)
        channel = next((c for c in available if re.fullmatch(_CHANNEL_PATTERNS[c], key)), None)
        if channel is None:
            raise GraphkinError(
                f"{table.name} has no channel {requested!r}; it has "
                f'{format_list(available, 9) or "none"}. STRING\'s "detailed" files have every '
                "channel."
            )
        if channel == "combined" and len(channels) > 1:
            raise GraphkinError(
                f"{format_option('channel', ','.join(channels))}: the combined score includes "
                "every channel, so it cannot be combined with others."
            )
        selected.update(available[channel])
    return sorted(selected)


def _combine_channels(scores: Floats) -> Floats:
    """STRING's noisy-OR of edges × channels: 1 − (1 − p) ∏ (1 − (s − p)/(1 − p)), with prior p."""
    complement = np.prod(1 - np.clip((scores - _PRIOR) / (1 - _PRIOR), 0, 1), axis=1)
    return np.where(complement < 1, 1 - complement * (1 - _PRIOR), 0.0)


def read_string(table: InputTable, edge_filter: EdgeFilter) -> RawEdges:
    table.resolve_header(True)
    score_indices = _find_channel_columns(table, edge_filter.channels or ["combined"])
    gene_indices = [
        table.find_column(*(header + suffix for header in _GENE_HEADERS))
        for suffix in ("[a1]", "[b2]")
    ]
    columns = read_edge_columns(table, [i for i in gene_indices if i is not None], score_indices)
    emit(
        "string_links_read",
        file=table.name,
        row_count=len(columns.line_numbers),
        score_columns=map(table.get_column_label, score_indices),
        dialect=table.describe_dialect(),
    )
    scores, is_per_mille = columns.numbers, bool(columns.numbers.max() > 1)
    if len(score_indices) > 1:
        scale = 1000 if is_per_mille else 1
        scores = np.round(_combine_channels(scores / scale) * 1000)[:, None] / (1000 / scale)
        emit("string_channels_combined")
    sources, targets = columns.text
    return RawEdges(sources, targets, scores[:, 0], is_per_mille=is_per_mille, is_directed=False)
