"""`graphkin step`: the parts of the workflow that are not commands in their own right."""

import argparse
import shutil
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from graphkin.api.outputs import list_protected_inputs, open_results
from graphkin.cli.common import CommandHandler, Commands, add_command, add_options, parse_options
from graphkin.cli.outputs import add_digest_flag
from graphkin.cli.report import read_results
from graphkin.errors import GraphkinError
from graphkin.io.results.output_directory import ResultDirectory
from graphkin.io.results.policy import OverwritePolicy
from graphkin.io.results.record import RECORD, Record, compute_sha256
from graphkin.io.results.staging import write_atomically
from graphkin.io.results.write import read_result_table, write_table, write_text
from graphkin.options.declare import Options
from graphkin.options.study import STEPS


def register(commands: Commands) -> None:
    parent = commands.add_parser("step", help="Run one of the workflow's own small steps.")
    steps = parent.add_subparsers(title="steps", metavar="STEP", required=True)

    def add(name: str, run: CommandHandler, sources: str | None = None) -> Callable[..., Any]:
        parser = add_command(steps, name, run)
        parser.add_argument("--out", type=Path, required=True)
        add_digest_flag(parser)
        if sources:
            parser.add_argument("sources", type=Path, nargs=sources)
        else:
            add_options(parser, STEPS[name])
        return parser.add_argument

    for name, option_class in STEPS.items():
        add(name, _create_study_handler(name, option_class))
    add("copy", copy_input, "+")("--sha256", required=True)
    add("stack", stack_results, "+")
    add_argument = add("table", write_stacked_table, "+")
    add_argument("--names", nargs="+", required=True, help="a name for each source")
    add_argument("--column", required=True, help="the column for those names")
    add_argument = add("report", write_report, "+")
    add_argument("--about", nargs="+", default=[], help="as for `graphkin report`")
    add_argument("--title")
    add_argument("--archive", type=Path, required=True, help="a tar file of the figures and tables")


def _create_study_handler(name: str, option_class: type[Options]) -> CommandHandler:
    def run(flags: argparse.Namespace) -> None:
        from graphkin.study import steps

        options = parse_options(option_class, flags)
        policy = OverwritePolicy(list_protected_inputs(options))
        output = ResultDirectory(flags.out, "--out", policy, command=name, digest=flags.digest)
        with open_results(output, name, options) as results:
            results.write(getattr(steps, f"build_{name}")(options))

    return run


def copy_input(flags: argparse.Namespace) -> None:
    """Copy an input, unless it changed since the run began."""
    (source,) = flags.sources
    with write_atomically(flags.out) as partial_path:
        shutil.copyfile(source, partial_path)
        if flags.sha256 not in ("", compute_sha256(partial_path)):
            raise GraphkinError(f"{source} changed as the run began. Run again.")


def stack_results(flags: argparse.Namespace) -> None:
    """Join the directories that `graphkin stability` wrote for single methods."""
    first, *others = map(Record.read, flags.sources)
    policy = OverwritePolicy([source / RECORD for source in flags.sources])
    output = ResultDirectory(flags.out, "--out", policy, command=first.command, digest=flags.digest)
    with output.stage() as directory:
        for name in first.files:
            top, *texts = ((source / name).read_text("utf-8") for source in flags.sources)
            write_text(top + "".join(text.partition("\n")[2] for text in texts), directory / name)
        replace(first.merge(others), digest=flags.digest).write(directory)


@contextmanager
def _stage_with_record(command: str, flags: argparse.Namespace) -> Iterator[Path]:
    """Yield a directory to publish around the file --out, with the record FILE.run.json."""
    name, policy = f"{flags.out.name}.{RECORD}", OverwritePolicy(flags.sources)
    output = ResultDirectory(
        flags.out.parent, "--out", policy, [flags.out.name, name], name, command=command
    )
    output.check()
    with output.stage() as directory:
        yield directory
        replace(Record.from_run(command, {}, [], []), digest=flags.digest).write(directory, name)


def write_stacked_table(flags: argparse.Namespace) -> None:
    """Stack the same table of several results."""
    import pandas as pd

    parts = {
        name: read_result_table(source).drop(columns=flags.column, errors="ignore")
        for name, source in zip(flags.names, flags.sources, strict=True)
    }
    with _stage_with_record("table", flags) as directory:
        table = pd.concat(parts, names=[flags.column, None]).reset_index(level=0)
        write_table(table, directory / flags.out.name)


def write_report(flags: argparse.Namespace) -> None:
    """Write the page with `figures` and `tables/papers` beside it, as one result."""
    from graphkin.report.page import render_page

    results = read_results(flags.sources, flags.about)
    with _stage_with_record("report", flags) as directory:
        (figures := directory / "figures").mkdir()
        (tables := directory / "tables/papers").mkdir(parents=True)
        write_text(render_page(results, flags.title, figures, tables), directory / flags.out.name)
        with write_atomically(flags.archive) as path, tarfile.open(path, "w") as archive:
            for member in figures, tables:
                archive.add(member, member.relative_to(directory))
