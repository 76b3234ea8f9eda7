"""What start-up, compiling, drawing and size cost, through each interface."""

import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from clustering import SRBCT
from data import Data
from measure import GRAPHKIN, Cost, Row, time_call, time_process
from ranking import LARGE_QUERY

import graphkin
from graphkin.ranking.laplacian import kernels, solve


def _time_workflow(directory: Path, *options: object, **env: str) -> Cost:
    shutil.rmtree(directory / "results", ignore_errors=True)
    return time_process(*GRAPHKIN, "run", *options, cwd=directory, repeats=1, **env)


def time_interfaces(data: Data) -> Iterator[Row]:
    """From a file to all results, on two cores. Each pair of rows differs tenfold in size."""
    out = data.directory / "out"
    out.mkdir(exist_ok=True)

    def time_row(work: str, python: Cost, command: str, *options: object) -> Row:
        extra = ["--out", data.directory / command] if command != "rank" else []
        command_cost = time_process(*GRAPHKIN, command, *options, *extra, "--threads", 2, repeats=2)
        workflow_cost = _time_workflow(
            data.create_project(re.sub(r"\W", "", work), *options), "--cores", 2
        )
        return {
            "Work": work,
            "Python": str(python),
            "Command": str(command_cost),
            "Workflow": str(workflow_cost),
        }

    sets = data.directory / "modules.gmt"
    modules = ([f"ENSP{20 * module + i:011}" for i in range(10)] for module in range(30))
    sets.write_text("".join("\t".join([genes[0] + "s", "", *genes]) + "\n" for genes in modules))
    for proteins, rows in (6_000, 600_000), (20_000, 6_000_000):
        file = data.write_string_file(proteins, rows)
        python = time_call(lambda: graphkin.rank(file, LARGE_QUERY, threads=2), 2)
        yield time_row(
            f"Rank, {rows:,} rows", python, "rank", "--network", file, "--genes", *LARGE_QUERY
        )
        python = time_call(lambda: graphkin.evaluate(file, sets, threads=2), 2)
        work = f"Evaluate 300 queries, {rows:,} rows"
        yield time_row(work, python, "evaluate", "--network", file, "--sets", sets)
    for items, features in (100, 2000), (1000, 2000), (5000, 20), (50_000, 20):
        file = data.write_points_file(items, features)
        python = time_call(lambda: graphkin.cluster(file, threads=2).write(out), 1)
        yield time_row(f"Cluster {items:,} × {features:,}", python, "cluster", "--expression", file)


def time_first_run(data: Data) -> Iterator[Row]:
    network = data.fetch_public_file("krogan2006_extended.txt")
    rank = [*GRAPHKIN, "rank", "--network", network, "--genes", "YBR195C", "YML102W"]
    commands = {
        "`rank`": rank,
        "`rank` at p = 1.5": [*rank, "--method", "p-laplacian", "--p", 1.5],
        "`cluster`, SRBCT": [*GRAPHKIN, "cluster", "--expression", SRBCT, "--out", "srbct"],
    }
    for number, (name, command) in enumerate(commands.items()):
        line = shlex.join(map(str, command))
        together = ["sh", "-c", f"{line} & other=$!; mkdir -p b; cd b; {line} && wait $other"]
        caches = [{"NUMBA_CACHE_DIR": str(data.directory / f"cache{number}{i}")} for i in range(2)]
        yield {
            "Command": name,
            "First run": str(time_process(*command, cwd=data.directory, repeats=1, **caches[0])),
            "Two first runs at once": str(
                time_process(*together, cwd=data.directory, repeats=1, **caches[1])
            ),
            "Later runs": str(time_process(*command, cwd=data.directory, repeats=2, **caches[0])),
        }


def time_study(data: Data) -> Iterator[Row]:
    for name in "example", "study":
        directory = data.create_project(name, "--from", name)
        two = _time_workflow(directory, "--cores", 2)
        one = _time_workflow(directory, "--cores", 1, PYTHONPROFILEIMPORTTIME="1")
        logs = "".join(path.read_text() for path in directory.glob("results/logs/**/*.log"))
        imports = sum(map(int, re.findall(r"import time: +(\d+) \|", logs))) / 1e6
        idle = time_process(*GRAPHKIN, "run", cwd=directory)
        report = time_process(*GRAPHKIN, "run", "--forcerun", "report", cwd=directory, repeats=1)
        yield {
            "Workflow": name,
            "Two cores": str(two),
            "One core": str(Cost(one.seconds)),
            "Of that, imports": f"{(imports + idle.seconds) / one.seconds:.0%}",
            "The report": f"{(report.seconds - idle.seconds) / one.seconds:.0%}",
            "Nothing to do": str(Cost(idle.seconds)),
        }


def time_bandwidth(data: Data) -> Iterator[Row]:
    """One CG iteration, Hessian product and preconditioner, against summing as many bytes."""
    networks = {name: network for name, (network, _) in data.benchmarks.items()}
    networks["6 million rows"] = graphkin.read_network(data.write_string_file(20_000, 6_000_000))
    for name, network in networks.items():
        seen, original = [], kernels.solve_conjugate_gradients

        def time_iteration(*arguments: object) -> None:
            done: list[int] = []
            seen.append((time_call(lambda: done.append(original(*arguments)), 1).seconds, done[0]))

        kernels.solve_conjugate_gradients = time_iteration
        solve.PLaplacianSolver(network.weights).solve(np.eye(16, len(network.genes), 99), 1.5)
        kernels.solve_conjugate_gradients = original
        seconds, iterations = np.sum(seen[1:], axis=0)
        # An edge streams five 64-byte vectors and four indices; gathers of genes are not counted.
        edges = network.weights.nnz // 2
        ours = edges * (5 * 64 + 4 * 4) * iterations / seconds
        stream = np.ones(edges * 2 * 16, np.float32)
        plain = stream.nbytes / time_call(lambda: stream @ stream, 20).seconds
        yield {
            "Network": name,
            "Edge data in the solver": f"{ours / 1e9:.0f} GB/s",
            "A plain read of as much": f"{plain / 1e9:.0f} GB/s",
            "Share": f"{ours / plain:.0%}",
        }
