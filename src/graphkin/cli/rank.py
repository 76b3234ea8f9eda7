"""The commands that take genes: rank, modules, enrich and annotate; and coexpression."""

import argparse
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphkin.api.base_result import BaseResult
from graphkin.api.outputs import open_results
from graphkin.cli.common import Commands, add_command, add_options, parse_options
from graphkin.cli.outputs import (
    Outputs,
    add_digest_flag,
    add_force_flag,
    log_output_paths,
    prepare_outputs,
)
from graphkin.diagnostics import emit
from graphkin.io.results.write import write_table
from graphkin.options.declare import Options
from graphkin.options.ranking import (
    AnnotateOptions,
    CoexpressionOptions,
    EnrichOptions,
    ModuleOptions,
    RankOptions,
)

if TYPE_CHECKING:
    import pandas as pd

# Each command's main table: what it prints, and what --out takes.
_MAIN_TABLES = {
    "rank": "candidates",
    "modules": "genes",
    "enrich": "functions",
    "annotate": "memberships",
}
RANK_EXAMPLES = """
    graphkin rank --network string:4932 --genes TPS1 TPS2 TSL1
    graphkin rank --network a.tsv --network b.tsv --genes-file hits.txt --folder hits
    graphkin rank --network net.sif --sets diseases.gmt --pick asthma --report asthma.html
    graphkin rank --network trrust.tsv --genes-file deseq2.csv --direction upstream
    graphkin rank --expression tumours.tsv --sets markers.gmt --top 10 --out candidates.tsv
    graphkin rank --network net.tsv --genes A B C --method p-laplacian --p 1.5
"""
MODULES_EXAMPLES = """
    graphkin modules --network string:9606 --genes-file deseq2.csv --annotations go.gmt --folder m
"""
ENRICH_EXAMPLES = """
    graphkin enrich --genes-file deseq2.csv --sign up --annotations reactome.gmt --out functions.tsv
"""
ANNOTATE_EXAMPLES = """
    graphkin annotate --network string:4932 --genes YLR177W --annotations string:4932
"""
COEXPRESSION_EXAMPLES = """
    graphkin coexpression --expression tumours.tsv --out coexpression.tsv
"""


def register(commands: Commands) -> None:
    for run, option_class, examples in (
        (run_rank, RankOptions, RANK_EXAMPLES),
        (run_modules, ModuleOptions, MODULES_EXAMPLES),
        (run_enrich, EnrichOptions, ENRICH_EXAMPLES),
        (run_annotate, AnnotateOptions, ANNOTATE_EXAMPLES),
    ):
        parser = add_command(commands, name := run.__name__.removeprefix("run_"), run, examples)
        add_options(parser, option_class)
        add = (group := parser.add_argument_group("results")).add_argument
        add("--out", type=Path, metavar="FILE", help=f"the {_MAIN_TABLES[name]} (default: print)")
        add("--folder", type=Path, metavar="DIR", help="write all results here")
        add("--report", type=Path, metavar="FILE", help="also write one HTML page")
        add_force_flag(group)
        add_digest_flag(group)

    parser = add_command(commands, "coexpression", run_coexpression, COEXPRESSION_EXAMPLES)
    add_options(parser, CoexpressionOptions)
    parser.add_argument("--out", type=Path, metavar="FILE", help="the edges (default: print)")
    add_force_flag(parser)


def run_coexpression(flags: argparse.Namespace) -> None:
    """Build a gene co-expression network from an expression table."""
    options = parse_options(CoexpressionOptions, flags)
    output = prepare_outputs("coexpression", options, flags).table
    from graphkin.api.ranking.coexpression import coexpression

    edges = coexpression(options).edges()
    if output:
        output.write_table(edges)
    else:
        write_table(edges, None)


def _print_table(table: pd.DataFrame) -> None:
    """The main columns, aligned and cut to the terminal's width."""
    digits = {"score": "{:.4g}", "p_value": "{:.2g}", "fdr": "{:.2g}"}
    main_columns = (
        "query",
        "rank",
        "gene",
        "name",
        "module",
        "set",
        "overlap",
        "size",
        *digits,
        "support",
    )
    columns = [
        [key, *map(digits.get(key, "{}").format, table[key])]
        for key in main_columns
        if key in table
    ]
    widths, terminal_width = (
        [max(map(len, cells)) for cells in columns],
        shutil.get_terminal_size().columns,
    )
    for row in zip(*columns, strict=True):
        line = "  ".join(map(str.ljust, row, widths, strict=True)).rstrip()
        print(line if len(line) <= terminal_width else f"{line[: terminal_width - 1]}…")


def _run_and_save(
    outputs: Outputs, command: str, options: Options, analysis: Callable[[Any], Any]
) -> Any:
    """Run the analysis, and write the directory and the page that `outputs` has."""
    if not (outputs.directory or outputs.page):
        return analysis(options)
    with open_results(outputs.directory, command, options) as results:
        result = analysis(options)
        if isinstance(result, BaseResult):
            result.save(results)
        else:
            results.write({_MAIN_TABLES[command]: result})
        if outputs.page:
            from graphkin.report.page import render_directory_page

            page = render_directory_page(results.get_directory())
    if outputs.page:
        outputs.page.write_text(page)
    return result


def _run_analysis(
    flags: argparse.Namespace, command: str, options: Options, analysis: Callable[[Any], Any]
) -> None:
    """`analysis` gives the main table, or a result that has it by that name."""
    outputs = prepare_outputs(command, options, flags)
    result = _run_and_save(outputs, command, options, analysis)
    table = getattr(result, _MAIN_TABLES[command]) if isinstance(result, BaseResult) else result
    if outputs.table:
        outputs.table.write_table(table)
    elif sys.stdout.isatty():
        _print_table(table)
        if not flags.folder:
            emit("columns_abridged")
    elif not flags.folder:
        write_table(table, None)
    main_table = flags.folder and flags.folder / f"{_MAIN_TABLES[command]}.tsv"
    log_output_paths(flags.out, main_table, flags.report)


def run_rank(flags: argparse.Namespace) -> None:
    """Rank the genes most likely to belong with a few known ones, or with a screen's hits."""
    options = parse_options(RankOptions, flags)
    from graphkin.api.ranking.rank import explain

    _run_analysis(flags, "rank", options, explain)


def run_modules(flags: argparse.Namespace) -> None:
    """Split a long list of genes into the groups that are densely connected in a network."""
    options = parse_options(ModuleOptions, flags)
    from graphkin.api.ranking.modules import modules

    _run_analysis(flags, "modules", options, modules)


def run_enrich(flags: argparse.Namespace) -> None:
    """Find the known sets that are over-represented in a list of genes."""
    options = parse_options(EnrichOptions, flags)
    from graphkin.api.enrich import enrich

    _run_analysis(flags, "enrich", options, enrich)


def run_annotate(flags: argparse.Namespace) -> None:
    """Say which known sets each gene most likely belongs to."""
    options = parse_options(AnnotateOptions, flags)
    from graphkin.api.ranking.annotate import annotate

    _run_analysis(flags, "annotate", options, annotate)
