"""Time graphkin beside the fastest other tools. docs/speed.md quotes the main rows.

    python scripts/speed [PART ...]

Needs the speed extra, R with ConsensusClusterPlus and sva, and the public data. The newest pandas,
scanpy and GSEApy are installed apart, under $PEERS if that is set.
"""

import logging
import os
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

# Before NumPy loads: everything has one thread unless a row says otherwise.
os.environ |= dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode

import clustering
import overheads
import ranking
import waits
from data import Data

PARTS = {
    name: getattr(module, f"time_{name}")
    for module, names in {
        waits: "long_query string_file tables small_cohort functions",
        ranking: "grid linear large small_command",
        clustering: "stability_row consensus large_tree",
        overheads: "interfaces first_run study bandwidth",
    }.items()
    for name in names.split()
}


def main(selected: list[str]) -> None:
    if set(selected) - set(PARTS):
        sys.exit(f"{__doc__}\nParts: {' '.join(PARTS)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    logging.getLogger("graphkin").addHandler(logging.NullHandler())
    heading = None
    with TemporaryDirectory() as directory:
        os.environ["GRAPHKIN_CACHE"] = f"{directory}/cache"
        data = Data(Path(directory))
        for name in selected or PARTS:
            for row in PARTS[name](data):
                if list(row) != heading:
                    heading = list(row)
                    print(f"\n| {' | '.join(heading)} |\n|{'---|' * len(heading)}")
                print(f"| {' | '.join(row.values())} |", flush=True)


main(sys.argv[1:])
