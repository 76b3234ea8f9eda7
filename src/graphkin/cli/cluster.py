"""`graphkin cluster`, `graphkin assign`, `graphkin stability` and `graphkin compare`."""

import argparse
from pathlib import Path

from graphkin.api.outputs import open_results
from graphkin.cli.common import Commands, add_command, add_options, parse_options
from graphkin.cli.outputs import add_digest_flag, add_force_flag, log_output_paths, prepare_outputs
from graphkin.errors import GraphkinError
from graphkin.io.results.write import write_table
from graphkin.options.clustering import (
    AssignOptions,
    ClusterOptions,
    CompareOptions,
    StabilityOptions,
)

CLUSTER_EXAMPLES = """
    graphkin cluster --expression tumours.tsv --out clusters
    graphkin cluster --expression tumours.tsv --labels known.tsv --k 4 --out clusters
    graphkin cluster --expression tumours.tsv --items genes --distance correlation --out modules
"""
ASSIGN_EXAMPLES = """
    graphkin assign --clusters clusters --expression patients.tsv --out assigned.tsv
"""
STABILITY_EXAMPLES = """
    graphkin stability --expression tumours.tsv --labels classes.tsv \\
        --method semigraster guided-walk --row 10:0 10:10 --out stability
"""
COMPARE_EXAMPLES = """
    graphkin compare --expression tumours.tsv --labels classes.tsv --labelled 10 20 --out baselines
"""


def register(commands: Commands) -> None:
    for run, option_class, examples in [
        (run_cluster, ClusterOptions, CLUSTER_EXAMPLES),
        (run_stability, StabilityOptions, STABILITY_EXAMPLES),
        (run_compare, CompareOptions, COMPARE_EXAMPLES),
    ]:
        parser = add_command(commands, run.__name__.removeprefix("run_"), run, examples)
        add_options(parser, option_class)
        add = (group := parser.add_argument_group("results")).add_argument
        add("--out", type=Path, required=True, metavar="DIR", help="the directory to write")
        if run is run_cluster:
            add("--report", type=Path, metavar="FILE", help="also write one HTML page")
            add("--no-figures", dest="figures", action="store_false", help="skip PDF and PNG")
        add_force_flag(group)
        add_digest_flag(group)
    parser = add_command(commands, "assign", run_assign, ASSIGN_EXAMPLES)
    add_options(parser, AssignOptions)
    add = (group := parser.add_argument_group("results")).add_argument
    add("--out", type=Path, metavar="FILE", help="the table to write; else standard output")
    add("--folder", type=Path, metavar="DIR", help="write it to a directory that a report can show")
    add_force_flag(group)
    add_digest_flag(group)


def run_cluster(flags: argparse.Namespace) -> None:
    """Cluster samples or genes, keeping what is known, and say how far to trust the result."""
    options = parse_options(ClusterOptions, flags)
    if options.shard:
        _write_shard(options, flags)
        return
    outputs = prepare_outputs("cluster", options, flags)
    from graphkin.api.clustering.cluster import cluster

    with open_results(outputs.directory, "cluster", options) as results:
        record, directory = cluster(options).save(results), results.get_directory()
        if flags.figures or outputs.page:
            from graphkin.report.figure_export import write_figures
            from graphkin.report.page import render_directory_page

            if outputs.page:
                page = render_directory_page(directory, flags.figures)
            else:
                write_figures(directory)
            record.write(directory)  # now with the figures among its files
    if outputs.page:
        outputs.page.write_text(page)
    log_output_paths(flags.out / "clusters.tsv", flags.report)


def _write_shard(options: ClusterOptions, flags: argparse.Namespace) -> None:
    if flags.report:
        raise GraphkinError("A shard has no report. Give --report to the run that joins them.")
    outputs = prepare_outputs("cluster --shard", options, flags)
    from graphkin.api.clustering.cluster import cluster

    with open_results(outputs.directory, "cluster --shard", options) as results:
        cluster(options).save_shard(results.get_directory())
        results.write({})


def run_assign(flags: argparse.Namespace) -> None:
    """Assign new samples to the clusters of an earlier run, or to none of them."""
    options = parse_options(AssignOptions, flags)
    outputs = prepare_outputs("assign", options, flags)
    from graphkin.api.clustering.assign import assign

    with open_results(outputs.directory, "assign", options) as results:
        table = assign(options).round(4)
        if outputs.directory:
            results.write({"assigned": table}, clusters=None)
    if outputs.table:
        outputs.table.write_table(table)
    elif not outputs.directory:
        write_table(table, None)


def run_stability(flags: argparse.Namespace) -> None:
    """Measure how well resamples agree, with some samples constrained by their true class."""
    options = parse_options(StabilityOptions, flags)
    outputs = prepare_outputs("stability", options, flags)
    from graphkin.api.clustering.stability import stability

    with open_results(outputs.directory, "stability", options) as results:
        stability(options).save(results)


def run_compare(flags: argparse.Namespace) -> None:
    """Score the default clustering method and its baselines on samples whose class is hidden."""
    options = parse_options(CompareOptions, flags)
    outputs = prepare_outputs("compare", options, flags)
    from graphkin.api.clustering.compare import compare

    with open_results(outputs.directory, "compare", options) as results:
        compare(options).save(results)
