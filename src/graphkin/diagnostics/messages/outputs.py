"""Diagnostics of options, output files and the workflow."""

from graphkin.diagnostics.catalogue import Messages, Severity

MESSAGES: Messages = {
    "option_partly_unused": (Severity.WARNING, "{option} does not apply to every file: {reason}."),
    "outputs_written": (Severity.INFO, "See {paths:list}."),
    "columns_abridged": (Severity.INFO, "--out FILE writes every column in full."),
    "edited_file_kept": (
        Severity.WARNING,
        "{path} was edited after graphkin wrote it. Your version is now {backup}.",
    ),
    "unverified_file_kept": (
        Severity.WARNING,
        "{path} may hold content that graphkin did not write. Your version is now {backup}.",
    ),
    "input_edited": (
        Severity.CAVEAT,
        "The input {name} was edited after `graphkin {command}` wrote it.",
    ),
    "result_modified": (Severity.WARNING, "In {directory}, {notice}"),
    "project_created": (
        Severity.INFO,
        "Wrote {config}. Run `graphkin run` in {directory}; the report lands in results/.",
    ),
    "snakefile_kept": (Severity.INFO, "Kept {path}."),
    "config_key_unused": (
        Severity.WARNING,
        "graphkin: warning: no {entry_type} of the config uses {section}.{key}.",
    ),
    "srbct_samples_selected": (
        Severity.INFO,
        "Kept the {tumour_count} tumours, and left out {other_count} other samples.",
    ),
}
