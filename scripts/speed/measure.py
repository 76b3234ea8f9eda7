"""Clocks, and the rows that they fill."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Row = dict[str, str]
GRAPHKIN = (sys.executable, "-m", "graphkin")

# A child starts with its parent's peak memory, so a small parent stands in between.
WATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float | None = None

    def __truediv__(self, count: int) -> Cost:
        return Cost(self.seconds / count, self.megabytes)

    def __str__(self) -> str:
        time = f"{self.seconds:.3g} s" if self.seconds >= 1 else f"{self.seconds * 1e3:.3g} ms"
        return f"{time}, {self.megabytes:,.0f} MB" if self.megabytes else time


def time_call(work: Callable[[], object], repeats: int = 3) -> Cost:
    """The best of several calls."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return Cost(min(seconds))


def time_process(*command: object, repeats: int = 3, cwd: Path | None = None, **env: str) -> Cost:
    """The best of several whole processes, with the peak memory of the largest among them."""
    costs = []
    for _ in range(repeats):
        words = [sys.executable, "-c", WATCH, *map(str, command)]
        done = subprocess.run(words, cwd=cwd, env=os.environ | env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        seconds, kilobytes = map(float, done.stdout.split())
        costs.append(Cost(seconds, kilobytes / 1024))
    return min(costs)


def compare_costs(work: str, ours: Cost, peer_name: str, peer: Cost, target: float) -> Row:
    ratio = peer.seconds / ours.seconds
    return {
        "Work": work,
        "graphkin": str(ours),
        "Peer": f"{peer_name}: {peer}",
        "Peer ÷ ours": f"{ratio:.3g}",
        "Target": f"{target:.3g}" * bool(target) + ("" if ratio >= target else ", missed"),
    }
