"""The `graphkin` command.

Each module here adds its subcommands in `register`, and imports numerical code only when it runs.
"""

import argparse
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from graphkin import __version__
from graphkin.cli.outputs import save_edits_on_failure
from graphkin.diagnostics import logger
from graphkin.errors import GraphkinError, uses_flags

COMMAND_MODULES = ("project", "rank", "evaluate", "cluster", "report", "fetch", "step")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="graphkin",
        description="Rank genes on a network and cluster samples, from a little prior knowledge.",
        epilog="`graphkin COMMAND --help` gives each command's options and examples.",
    )
    parser.add_argument("--version", action="version", version=f"graphkin {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMAND_MODULES:
        import_module(f"graphkin.cli.{name}").register(commands)
    return parser


def parse_arguments(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = build_parser()
    options, unknown = parser.parse_known_args(arguments)
    if "snakemake_arguments" in options:
        options.snakemake_arguments = unknown
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse_arguments(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # tables are UTF-8 in any locale
        sys.stdout.reconfigure(encoding="utf-8")
    console = logging.StreamHandler(sys.stderr)
    logger.addHandler(console)
    # A workflow job's options come from a config, whose keys are spelled as keywords are.
    token = uses_flags.set(
        not getattr(options, "digest", None) and "snakemake_arguments" not in options
    )
    try:
        with save_edits_on_failure(options):
            return options.run(options) or 0
    except BrokenPipeError:  # `graphkin rank ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (GraphkinError, OSError) as error:
        print(f"graphkin: error: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        advice = "Use fewer --threads or a smaller input, or a machine or job with more."
        print(f"graphkin: error: There is not enough memory. {advice}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        uses_flags.reset(token)
        logger.removeHandler(console)


def program() -> int:
    """`main` in a process of its own. Installed `graphkin` scripts import it by this name."""
    # Searching the libraries' many objects for cycles, as they load and again at the exit, would
    # take a fifth of a short command's time.
    gc.set_threshold(50_000)
    # Arrow's own allocator reserves a gigabyte at once, which counts against a limit on memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    code = main()
    gc.freeze()
    return code
