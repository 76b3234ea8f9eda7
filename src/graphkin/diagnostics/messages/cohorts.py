"""Diagnostics of reading and preprocessing expression, labels and sample metadata."""

from collections.abc import Mapping, Sequence

from graphkin.diagnostics.catalogue import Messages, Severity
from graphkin.formatting import format_count, format_list

_DATA_TYPE_NAMES = {
    "counts": "counts",
    "abundances": "abundances or estimated counts",
    "intensities": "intensities",
    "proportions": "proportions",
    "logs": "logs, or other values that need no transform",
}


def _format_expression_read(
    source: str,
    sample_count: int,
    gene_count: int,
    orientation: str,
    orientation_basis: str,
    first_header: str | None,
) -> str:
    reason = {
        "option": "as specified",
        "format": "as its format has them",
        "sample_names": "by the sample names",
        "id_patterns": "by the pattern of the names",
        "first_header": f"as its first column is named {first_header}",
        "default": "by default; --orientation changes it",
    }[orientation_basis]
    return (
        f"{source} has {format_count(sample_count, 'sample')} and "
        f"{format_count(gene_count, 'gene')}, with {orientation.replace('-', ' ')} ({reason})."
    )


def _format_matrix_market_read(source: str, name_files: Sequence[str]) -> str:
    files = format_list(name_files) or "no file beside it"
    return f"Read {source} as Matrix Market, with names from {files}."


def _format_cls_codes(source: str, codes: Sequence[str], classes: Sequence[str]) -> str:
    return f"Read {format_list(map('{} as {}'.format, codes, classes, strict=True))} in {source}."


def _format_labels_read(
    source: str,
    column: str,
    unlabelled_count: int,
    sample_count: int,
    class_sizes: Mapping[str, int],
    duplicate_count: int,
) -> str:
    message = f"{source} labels {format_count(sample_count, 'sample')}"
    if column != "label":
        message += f" by {column}"
    if class_sizes:
        message += f": {format_list(f'{name} ({size})' for name, size in class_sizes.items())}"
    if unlabelled_count:
        message += f"; {unlabelled_count:,} without a label"
    if duplicate_count:
        message += f"; {format_count(duplicate_count, 'repeated row')} merged"
    return f"{message}."


def _format_labels_empty(source: str, column: str, unlabelled_count: int) -> str:
    return _format_labels_read(source, column, unlabelled_count, 0, {}, 0)


def _format_data_type(data_type: str, is_explicit: bool) -> str:
    reason = "as stated" if is_explicit else "by their distribution; --kind changes it"
    return f"The values are {_DATA_TYPE_NAMES[data_type]} ({reason})."


def _format_normalisation(data_type: str, formula: str) -> str:
    treatment = f"transformed as {formula}" if formula else "used as they were"
    return f"The values were taken to be {_DATA_TYPE_NAMES[data_type]}, and {treatment}."


MESSAGES: Messages = {
    # Reading expression
    "expression_read": (Severity.INFO, _format_expression_read),
    "matrix_market_read": (Severity.INFO, _format_matrix_market_read),
    "r_object_selected": (
        Severity.INFO,
        "Of the objects {objects:list} in {source}, took {selected}.",
    ),
    "layer_selected": (
        Severity.INFO,
        "Took {layer} of {source}; --expression-layout layer= can choose {other_layers:list 5 or}.",
    ),
    "annotation_rows_skipped": (Severity.INFO, "Set aside {rows:list} of {source} as annotation."),
    "summary_rows_dropped": (
        Severity.DROPPED,
        "Left out {rows:list} of {source}, as summing up other rows.",
    ),
    "metadata_rows_dropped": (
        Severity.DROPPED,
        "Left out {rows:list} of {source}, as describing the samples.",
    ),
    "non_sample_columns_excluded": (
        Severity.INFO,
        "Set aside {columns:list 8} of {source}, as no samples; "
        "--expression-layout samples= overrules that.",
    ),
    "non_gene_features_dropped": (
        Severity.DROPPED,
        "Left out {feature_count:count feature} of {source}: {feature_types:list}.",
    ),
    "flagged_protein_groups_dropped": (
        Severity.DROPPED,
        "Left out {group_count:count group}: decoys, contaminants or site-only.",
    ),
    "samples_named_by_class": (
        Severity.INFO,
        "{source} names its samples by class, so they are numbered within each.",
    ),
    "duplicate_genes_numbered": (
        Severity.INFO,
        "Kept and numbered {duplicate_count:count repeat} of gene names in {source}, "
        "such as {gene} (2).",
    ),
    "infinite_values_masked": (
        Severity.WARNING,
        "Took {value_count:count infinite value} in {source} as missing.",
    ),
    # Labels, constraints and metadata
    "labels_read": (Severity.INFO, _format_labels_read),
    "labels_empty": (Severity.CAVEAT, _format_labels_empty),
    "cls_codes_mapped": (Severity.INFO, _format_cls_codes),
    "sample_names_joined": (
        Severity.INFO,
        "Joined {name_count:count name} in {source} to samples, such as {name} to {sample}.",
    ),
    "extra_labelled_samples_dropped": (
        Severity.CAVEAT,
        "Left out {sample_count:count sample} of {source} that the expression table lacks: "
        "{samples:list}.",
    ),
    "minus_one_is_class": (
        Severity.WARNING,
        "Among labels by name, −1 is a class. Leave unknown items out, or give them None.",
    ),
    "labels_of_dropped_genes": (
        Severity.DROPPED,
        "Left out {dropped_count:count label or constraint/labels or constraints} of those.",
    ),
    "constraints_empty": (Severity.INFO, "{source} holds no constraints."),
    "duplicate_constraints_merged": (
        Severity.INFO,
        "Merged {duplicate_count:count repeated constraint}.",
    ),
    "metadata_read": (
        Severity.INFO,
        "{source} describes {sample_count:count sample} in {column_count:count column}.",
    ),
    "embedded_metadata_used": (
        Severity.INFO,
        "Took the sample sheet inside the expression data: {columns:list}.",
    ),
    "samples_without_metadata": (
        Severity.CAVEAT,
        "{source} has no row for {sample_count:count sample}: {samples:list}.",
    ),
    # Preprocessing
    "samples_mostly_missing": (Severity.CAVEAT, "Most values are missing for {samples:list}."),
    "samples_identical": (Severity.INFO, "All samples are identical."),
    "highly_variable_genes_selected": (
        Severity.METHOD,
        "The table is large, so only its {selected_count:,} most variable genes of "
        "{gene_count:,} were used.",
    ),
    "incomplete_genes_dropped": (
        Severity.DROPPED,
        "Dropped {gene_count:count gene} missing in more than {max_missing:.0%} of the samples.",
    ),
    "constant_genes_dropped": (
        Severity.DROPPED,
        "Dropped {gene_count:count gene} without variation.",
    ),
    "zeros_treated_as_missing": (
        Severity.METHOD,
        "Zeros, {zero_count:,} in all, were taken as not measured.",
    ),
    "data_type_resolved": (Severity.INFO, _format_data_type),
    "expression_normalised": (Severity.METHOD, _format_normalisation),
    "unlogged_batches_transformed": (
        Severity.METHOD,
        "Some batches were logged already, and the others were logged to match.",
    ),
    "missing_values_imputed": (
        Severity.METHOD,
        "Missing values, {value_count:,} in all, were imputed with the gene's mean.",
    ),
}
