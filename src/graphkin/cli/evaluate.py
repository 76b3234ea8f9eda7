"""`graphkin evaluate` and `graphkin summarise`."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from graphkin.api.outputs import open_results
from graphkin.cli.common import Commands, add_command, add_options, parse_options
from graphkin.cli.outputs import add_digest_flag, add_force_flag, prepare_outputs
from graphkin.errors import GraphkinError
from graphkin.io.results.record import Record
from graphkin.io.results.write import write_table
from graphkin.options.ranking import EvaluateOptions, SummariseOptions

if TYPE_CHECKING:
    from graphkin.api.ranking.summary import Evaluation

EVALUATE_EXAMPLES = """
    graphkin evaluate --network net.tsv --sets complexes.gmt --method kinship random-walk --out cmp
    graphkin evaluate --network net.tsv --sets complexes.gmt --method p-laplacian --tune --out cv
    graphkin evaluate --network net.sif --sets diseases.gmt --folds 5 --max-size 500 --out diseases
"""
SUMMARISE_EXAMPLES = """
    graphkin summarise shard1 shard2 walk --baseline random-walk --out merged
"""
# Runs that differ in these answer different questions.
_PROTOCOL = (
    *("threshold", "channel", "interactions", "organism", "layers", "pick"),
    *("folds", "seed", "min_size", "max_size"),
)


def register(commands: Commands) -> None:
    parser = add_command(commands, "evaluate", run_evaluate, EVALUATE_EXAMPLES)
    add_options(parser, EvaluateOptions)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the directory to write"
    )
    add_force_flag(parser)
    add_digest_flag(parser)

    parser = add_command(commands, "summarise", run_summarise, SUMMARISE_EXAMPLES)
    parser.add_argument(
        "results", type=Path, nargs="+", metavar="DIR", help="directories that evaluate wrote"
    )
    add_options(parser, SummariseOptions, without=["results"])
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the directory to write"
    )
    add_force_flag(parser)
    add_digest_flag(parser)


def run_evaluate(flags: argparse.Namespace) -> None:
    """Compare ranking methods by hiding members of known gene sets."""
    options = parse_options(EvaluateOptions, flags)
    outputs = prepare_outputs("evaluate", options, flags)
    from graphkin.api.ranking.evaluate import evaluate

    with open_results(outputs.directory, "evaluate", options) as results:
        result = evaluate(options)
        result.save(results)
    _print_summary(result)


def _print_summary(result: Evaluation) -> None:
    metrics = result.summary.filter(regex=r"^(queries|top\d+|mrr|average_precision)$")
    digits = dict.fromkeys(metrics, 1) | {"mrr": 3, "average_precision": 3}
    write_table(result.summary[["label"]].join(metrics.round(digits)), None)


def _merge_records(directories: list[Path]) -> Record:
    """The record of runs that agree in their inputs and protocol."""
    first, *others = map(Record.read, directories)
    for directory, other in zip(directories[1:], others, strict=True):
        differing = [
            key
            for key in _PROTOCOL
            if (other.settings.get(key) or 0) != (first.settings.get(key) or 0)
        ]
        if other.inputs != first.inputs:
            differing.append("inputs")
        if differing:
            raise GraphkinError(
                f"{directory} and {directories[0]} differ in their {differing[0]}, so they cannot "
                "be paired. Summarise each benchmark by itself."
            )
    return first.merge(others)


def run_summarise(flags: argparse.Namespace) -> None:
    """Merge evaluations of several shards or methods, and compare the methods."""
    options = parse_options(SummariseOptions, flags)
    outputs = prepare_outputs("summarise", options, flags)
    from graphkin.api.ranking.summary import summarise

    with open_results(outputs.directory, "summarise", options) as results:
        result = summarise(options)
        parts, summary_record = _merge_records(options.results), result.save(results)
        # A shard's error bound holds for that shard alone; the summary has the bound for all.
        error_codes = "certified_error", "tolerance_not_reached"
        diagnostics = [entry for entry in parts.diagnostics if entry.code not in error_codes]
        settings = parts.settings | summary_record.settings
        record = replace(
            summary_record,
            settings=settings,
            inputs=parts.inputs,
            diagnostics=diagnostics + summary_record.diagnostics,
        )
        record.write(results.get_directory())
    _print_summary(result)
