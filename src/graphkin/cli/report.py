"""`graphkin report`."""

import argparse
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from graphkin.cli.common import Commands, add_command
from graphkin.cli.outputs import add_force_flag, create_policy
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.io.results.manifests import EXPORT_MANIFEST
from graphkin.io.results.output_directory import ExportDirectory
from graphkin.io.results.output_file import OutputArchive, OutputFile
from graphkin.io.results.policy import OverwritePolicy, check_outputs
from graphkin.io.results.signatures import is_report_archive, is_report_page

if TYPE_CHECKING:
    from graphkin.report.results import ReportedResult

EXAMPLES = """
    graphkin report hits clusters --out report.html
    graphkin report hits --about "hits=STRING, physical links" --figures figures --out hits.html
"""


def register(commands: Commands) -> None:
    add = (parser := add_command(commands, "report", run_report, EXAMPLES)).add_argument
    add(
        "results", type=Path, nargs="+", metavar="DIR", help="directories that other commands wrote"
    )
    add("--out", type=Path, required=True, metavar="FILE", help="the page to write")
    add("--figures", type=Path, metavar="DIR", help="also write each figure as PDF and PNG")
    add("--tables", type=Path, metavar="DIR", help="and the main tables as TSV, Markdown and LaTeX")
    add("--title", metavar="TEXT", help="the page's title")
    add(
        "--about",
        nargs="+",
        action="extend",
        default=[],
        metavar="DIR=TEXT",
        help="what a directory's data is, shown wherever its results show; DIR is its NAME or "
        "PARENT/NAME",
    )
    add_force_flag(parser)


def _parse_descriptions(directories: list[Path], entries: list[str]) -> dict[Path, str]:
    """Names and texts may both hold `=`, so each entry is matched against the directories."""
    descriptions: dict[Path, str] = {}
    for entry in entries:
        matches = {
            directory: entry.removeprefix(key)
            for directory in directories
            for key in (f"{directory.name}=", f"{directory.parent.name}/{directory.name}=")
            if entry.startswith(key)
        }
        if not matches:
            raise GraphkinError(
                f"--about {entry!r} names none of the directories. Write NAME=TEXT or "
                f"PARENT/NAME=TEXT, such as '{directories[0].name}=what the data is'."
            )
        descriptions |= matches
    return descriptions


def _create_export(
    path: Path, flag: str, policy: OverwritePolicy
) -> ExportDirectory | OutputArchive:
    if path.suffix != ".zip":
        return ExportDirectory(path, f"--{flag}", policy, [EXPORT_MANIFEST])
    return OutputArchive(path, f"--{flag}", "report export", policy, is_report_archive)


def read_results(directories: list[Path], about: list[str]) -> list[ReportedResult]:
    """Read each result once, with its description from --about, and warn of edited files."""
    from graphkin.report.results import ReportedResult

    directories = list(dict.fromkeys(directory.resolve() for directory in directories))
    descriptions = _parse_descriptions(directories, about)
    results = [
        ReportedResult.read(directory, descriptions.get(directory, "")) for directory in directories
    ]
    for result in results:
        if result.modification_notice:
            emit("result_modified", directory=result.directory, notice=result.modification_notice)
    return results


def run_report(options: argparse.Namespace) -> None:
    """Build one offline page, with its figures and tables, from directories of results."""
    from graphkin.report.page import render_page

    policy = create_policy(options)
    page = OutputFile(options.out, "--out", "report out", policy, is_report_page)
    paths = {flag: path for flag in ("figures", "tables") if (path := getattr(options, flag))}
    # Keyed by resolved path, since both flags may name one directory or archive.
    exports = {path.resolve(): _create_export(path, flag, policy) for flag, path in paths.items()}
    check_outputs(page, *exports.values())

    results = read_results(options.results, options.about)
    with ExitStack() as stack:
        staged = {path: stack.enter_context(export.stage()) for path, export in exports.items()}
        targets = {flag: staged[path.resolve()] for flag, path in paths.items()}
        text = render_page(results, options.title, targets.get("figures"), targets.get("tables"))
        # The files' names are known only now. Nothing is published unless all of them may be.
        drawn_exports = (
            replace(export, names=[file.name for file in staged[path].iterdir()])
            for path, export in exports.items()
            if isinstance(export, ExportDirectory)
        )
        check_outputs(page, *drawn_exports)
    page.write_text(text)
