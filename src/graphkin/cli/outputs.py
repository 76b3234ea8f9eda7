"""From a command's output flags to outputs that have passed the overwrite policy."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from graphkin.api.outputs import list_protected_inputs
from graphkin.api.result_files import list_result_files
from graphkin.diagnostics import emit
from graphkin.io.results.manifests import read_result_manifest
from graphkin.io.results.output_directory import ResultDirectory, back_up_edits
from graphkin.io.results.output_file import OutputFile
from graphkin.io.results.policy import OverwritePolicy, check_outputs
from graphkin.io.results.record import RECORD
from graphkin.io.results.signatures import TABLE_SIGNATURES, Signature, is_report_page
from graphkin.options.declare import Options


def add_force_flag(parser: argparse._ActionsContainer) -> None:
    text = "replace an output file that graphkin does not recognise as its own"
    parser.add_argument("--force", action="store_true", help=text)


def add_digest_flag(parser: argparse._ActionsContainer) -> None:
    """The workflow stores each job's digest in its record, to tell later if it is up to date."""
    parser.add_argument("--digest", help=argparse.SUPPRESS)


@contextmanager
def save_edits_on_failure(flags: argparse.Namespace) -> Iterator[None]:
    """After a failed job Snakemake restores its outputs, and so would undo edits made meanwhile."""
    start_time = time.time()
    try:
        yield
    except BaseException:
        if getattr(flags, "digest", None):
            output = getattr(flags, "folder", None) or flags.out
            record = output / RECORD if output.is_dir() else Path(f"{output}.{RECORD}")
            paths = output.iterdir() if output.is_dir() else filter(Path.exists, [output])
            names = read_result_manifest(record.parent, record.name)[1]
            recent = (path for path in paths if path.stat().st_mtime > start_time)
            back_up_edits(record, [path for path in recent if path.name in names])
        raise


def create_policy(flags: argparse.Namespace, options: Options | None = None) -> OverwritePolicy:
    """The policy for a command. Its inputs are those in `options`, and the file of --options."""
    inputs = list_protected_inputs(options) if options else []
    if options and flags.options:
        inputs.append(flags.options)
    is_job = getattr(flags, "digest", None)  # Snakemake's --force has another meaning
    return OverwritePolicy(inputs, flags.force, None if is_job else "--force")


@dataclass(frozen=True)
class Outputs:
    directory: ResultDirectory | None
    table: OutputFile | None
    page: OutputFile | None


def prepare_outputs(command: str, options: Options, flags: argparse.Namespace) -> Outputs:
    """Build and check an analysis's outputs.

    --out is the main table, and --folder the directory, for a command that has a main table.
    For any other, --out is the directory.
    """
    policy = create_policy(flags, options)

    def create_file(flag: str, signature: Signature) -> OutputFile | None:
        path = getattr(flags, flag, None)
        return path and OutputFile(path, f"--{flag}", f"{command} {flag}", policy, signature)

    has_table = command in TABLE_SIGNATURES
    directory, directory_flag = None, "folder" if has_table else "out"
    if path := getattr(flags, directory_flag, None):
        names = list_result_files(command, options, getattr(flags, "figures", False))
        directory = ResultDirectory(
            path, f"--{directory_flag}", policy, names, command=command, digest=flags.digest
        )
    table = create_file("out", TABLE_SIGNATURES[command]) if has_table else None
    page = create_file("report", is_report_page)
    check_outputs(directory, table, page)
    return Outputs(directory, table, page)


def log_output_paths(*paths: Path | None) -> None:
    """Log the main outputs. Call it after the diagnostics are stored, which must hold no paths."""
    if written := [path for path in paths if path]:
        emit("outputs_written", paths=written)
