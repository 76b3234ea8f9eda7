"""`graphkin fetch`."""

import argparse
from pathlib import Path

from graphkin.cli.common import Commands, add_command
from graphkin.cli.outputs import add_force_flag, create_policy
from graphkin.errors import GraphkinError

EXAMPLES = """
    graphkin fetch --list
    graphkin fetch Leukemia_hgu95av2.gct Leukemia.cls
    graphkin fetch khan2001.rda --out data/khan2001.rda --mirror /lab/downloads
    graphkin fetch string:9606 --out data      # links, names and aliases, into a directory
"""


def register(commands: Commands) -> None:
    parser = add_command(commands, "fetch", run_fetch, EXAMPLES)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="files of the catalogue, or string:TAXON"
    )
    parser.add_argument("--list", action="store_true", help="print the catalogue")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="PATH",
        help="a file, or a directory for several (default: here)",
    )
    parser.add_argument(
        "--mirror",
        type=Path,
        action="extend",
        nargs="*",
        default=[],
        metavar="DIR",
        help="directories to search before downloading, ahead of those in $GRAPHKIN_MIRROR",
    )
    add_force_flag(parser)


def run_fetch(options: argparse.Namespace) -> None:
    """Download a public data set and check it."""
    from graphkin.io.sources import (
        fetch_sources,
        list_string_files,
        load_catalogue,
        parse_string_taxon,
    )

    if options.list:
        print("name\tpublication\tlicence")
        for name, source in load_catalogue().items():
            print(name, source.publication, source.licence, sep="\t")
        return
    names: list[str] = []
    for name in options.names:
        taxon = parse_string_taxon(name)
        names += [name] if taxon is None else list_string_files(taxon)
    if not names:
        raise GraphkinError("Name the source to fetch. `graphkin fetch --list` names them.")
    output_path = options.out or Path()
    paths = {
        name: output_path / name if len(names) > 1 or output_path.is_dir() else output_path
        for name in names
    }
    fetch_sources(paths, options.mirror, create_policy(options))
