"""Diagnostics of reading tables and networks, and of downloads."""

from collections.abc import Sequence
from typing import Any

from graphkin.diagnostics.catalogue import Messages, Severity
from graphkin.formatting import format_count, format_list

type Dialect = dict[str, Any]  # from `InputTable.describe_dialect`

# By the `reason` of interaction_rows_dropped, the words that follow "rows".
INTERACTION_DROP_REASONS = {
    "genetic": "of genetic interactions",
    "physical": "of physical interactions",
    "other_organism": "of other organisms",
    "missing_symbol": "without a symbol",
    "missing_interactor": "without two interactors",
    "negative": "of negative results",
    "non_protein": "with an interactor that is not a protein",
}
_UNWEIGHTED = "every weight 1"


def _format_table_read(
    file: str, format_name: str, details: Sequence[str], dialect: Dialect
) -> str:
    parts = []
    if dialect["source_type"] != "frame":
        parts.append(f"{dialect['separator']}-separated" if dialect["separator"] else "a sheet")
    parts.append("with a header" if dialect["has_header"] else "no header")
    if dialect["title_count"]:
        parts.append(f"{format_count(dialect['title_count'], 'title line')} skipped")
    if dialect["comment_count"]:
        parts.append(f"{format_count(dialect['comment_count'], 'line')} after # skipped")
    return f"Read {file} as {format_name} ({'; '.join([', '.join(parts), *details])})."


def _format_edge_table_read(
    file: str,
    row_count: int,
    gene_columns: list[str],
    alias_columns: list[str],
    weight_column: str | None,
    unused_columns: list[str],
    dialect: Dialect,
) -> str:
    details = [f"genes in {format_list(gene_columns)}"]
    if alias_columns:
        details.append(f"their other names in {format_list(alias_columns)}")
    details.append(f"weights in {weight_column}" if weight_column else _UNWEIGHTED)
    if unused_columns:
        details.append(f"{format_list(unused_columns)} not used")
    return _format_table_read(file, f"{format_count(row_count, 'row')} of edges", details, dialect)


def _format_string_read(
    file: str, row_count: int, score_columns: list[str], dialect: Dialect
) -> str:
    format_name = f"{format_count(row_count, 'row')} of STRING links"
    details = [f"weights from {format_list(score_columns, 9)}"]
    return _format_table_read(file, format_name, details, dialect)


def _format_biogrid_read(file: str, row_count: int, interactions: str, dialect: Dialect) -> str:
    details = [f"{interactions} interactions", _UNWEIGHTED]
    return _format_table_read(
        file, f"{format_count(row_count, 'row')} of BioGRID", details, dialect
    )


def _format_mitab_read(file: str, row_count: int, interactions: str, dialect: Dialect) -> str:
    details = [f"{interactions} interactions"]
    return _format_table_read(
        file, f"{format_count(row_count, 'row')} of PSI-MITAB", details, dialect
    )


def _format_sif_read(file: str, edge_count: int, dialect: Dialect) -> str:
    format_name = f"{format_count(edge_count, 'edge')} in SIF"
    return _format_table_read(file, format_name, [_UNWEIGHTED], dialect)


def _format_adjacency_read(file: str, gene_count: int, dialect: Dialect) -> str:
    format_name = f"an adjacency matrix of {format_count(gene_count, 'gene')}"
    return _format_table_read(file, format_name, [], dialect)


def _format_rows_dropped(file: str, row_count: int, reason: str) -> str:
    rows = f"{format_count(row_count, 'row')} {INTERACTION_DROP_REASONS[reason]}"
    return f"Dropped {rows} from {file}."


def _format_scores_inverted(network: str, is_unit_interval: bool) -> str:
    weight = "1 − x" if is_unit_interval else "1/(1 + x)"
    return f"Smaller scores are stronger in {network}, so x weighs {weight}."


MESSAGES: Messages = {
    # Tables
    "table_read": (Severity.INFO, _format_table_read),
    "worksheet_selected": (Severity.INFO, "Took the sheet {sheet} of {file}."),
    "decimal_commas_detected": (Severity.INFO, "{file} has decimal commas."),
    # Network formats
    "edge_table_read": (Severity.INFO, _format_edge_table_read),
    "edge_p_values_unused": (
        Severity.INFO,
        "Every row of {file} is significant, so its p-values are not used.",
    ),
    "string_links_read": (Severity.INFO, _format_string_read),
    "string_channels_combined": (Severity.INFO, "Combined the channels by STRING's rule."),
    "sif_read": (Severity.INFO, _format_sif_read),
    "adjacency_matrix_read": (Severity.INFO, _format_adjacency_read),
    "biogrid_read": (Severity.INFO, _format_biogrid_read),
    "mitab_read": (Severity.INFO, _format_mitab_read),
    "interaction_rows_dropped": (Severity.INFO, _format_rows_dropped),
    "isoforms_merged": (
        Severity.INFO,
        "Counted {isoform_count:count isoform or chain/isoforms or chains} as the protein.",
    ),
    "mi_scores_used": (Severity.INFO, "Weights are MI scores."),
    "mi_scores_incomplete": (Severity.INFO, "Not every row has an MI score; all weigh 1."),
    "organism_selected": (
        Severity.INFO,
        "{file} holds several organisms; took {organism}. "
        "--organism can choose {alternatives:list 5 or}.",
    ),
    "graph_nodes_merged": (
        Severity.INFO,
        "Merged {node_count:count node} of {network} with another of the same name.",
    ),
    # Networks
    "edge_scores_divided": (Severity.INFO, "Divided the scores of {network} by {divisor:,}."),
    "edge_scores_inverted": (Severity.INFO, _format_scores_inverted),
    "edge_threshold_rescaled": (
        Severity.INFO,
        "Read the threshold of {threshold:g} as {rescaled:g} for {network}.",
    ),
    "network_read": (
        Severity.INFO,
        "Network from {network}: {gene_count:count gene} and {edge_count:count edge}.",
    ),
    # Downloads
    "source_already_present": (Severity.INFO, "{file} is already here, with the right checksum."),
    "source_copied_from_mirror": (Severity.INFO, "Copied {file} from a mirror."),
    "mirror_checksum_mismatch": (
        Severity.WARNING,
        "Skipped {file} in mirror {mirror_number}: its checksum is not the catalogue's.",
    ),
    "source_downloaded": (Severity.INFO, "Downloaded {file}."),
    "string_file_used": (Severity.INFO, "Using STRING {version}: {file}, sha256 {sha256}."),
}
