"""What `graphkin run` shows: progress, warnings and failures. Snakemake's log file has the rest."""

import logging
import sys
from pathlib import Path

from graphkin.diagnostics import Severity
from graphkin.io.results.record import RECORD, Record
from graphkin.workflow.freshness import Job
from graphkin.workflow.layout import Layout

_BRIEF_PREFIXES = ("Nothing to be done", "Complete log", "Logfile ")
# Snakemake warns of these, but the rules intend them.
_EXPECTED_WARNINGS = (
    "Cannot restore",
    "Ignoring source file",
    "Restored previous",
    "--keep-incomplete",
    "Unable to retrieve add",
)


def filter_record(record: logging.LogRecord, is_brief: bool) -> bool:
    """Progress is one line that counts up in a terminal, and a line for each quarter elsewhere."""
    text = str(record.msg)
    if text.startswith(_EXPECTED_WARNINGS):
        return False
    if is_brief and getattr(record, "event", None) == "progress":
        done, total = vars(record)["done"], vars(record)["total"]
        if sys.stderr.isatty() or 4 * done // total > 4 * (done - 1) // total:
            end = "\r" if sys.stderr.isatty() and done < total else "\n"
            print(f"{done} of {total} steps done", end=end, file=sys.stderr, flush=True)
    return not is_brief or record.levelno >= logging.WARNING or text.startswith(_BRIEF_PREFIXES)


def filter_console(is_brief: bool) -> None:
    """Snakemake creates its console handler later, so its first message attaches the filter."""

    def attach_filter(_: logging.LogRecord) -> bool:
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(lambda record: filter_record(record, is_brief))
                logger.removeFilter(attach_filter)
        return True

    (logger := logging.getLogger("snakemake.logging")).addFilter(attach_filter)


def print_outcome(layout: Layout, jobs: list[Job], start_time: float) -> None:
    """Print the jobs' warnings, which would otherwise stay in their logs, and the report's path."""
    for job in jobs:
        if str(job.record.parent) in layout.files and job.record.is_file():
            for warning in Record.read(job.record.parent, RECORD).list_messages(
                Severity.WARNING, Severity.CAVEAT
            ):
                print(f"{job.record.parent}: warning: {warning}", file=sys.stderr)
    for log in Path(layout.resolve("results/logs")).rglob("*.log"):
        for line in log.read_text().splitlines() if log.stat().st_mtime > start_time else ():
            if "Your version is now" in line:
                print(line, file=sys.stderr)
    if (page := layout.resolve("results/report.html")) in (job.outputs[0] for job in jobs):
        print(f"The report is {page}.", file=sys.stderr)
