import os
import random
import shutil
import signal
import subprocess
import time

import pytest
from filelock import FileLock

KILLS = int(os.environ.get("GRAPHKIN_KILLS", 2))


def kill_run(project, jobs, delay, kill):
    """Kill the run, `delay` seconds after it has started that many jobs."""
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        project.build_command("--cores", 2), cwd=project.directory, start_new_session=True, **silent
    ) as run:
        while len(list(project.directory.glob("results/logs/**/*.log"))) < jobs:
            assert run.poll() is None
            time.sleep(0.01)
        time.sleep(delay)
        kill(run.pid, signal.SIGKILL)


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_killed_run_finishes_with_the_same_bytes(small, small_done, seed):
    small = small.use_snakemake() if seed % 4 in (1, 2) else small
    moment = random.Random(seed)
    kill = os.kill if seed % 2 else os.killpg  # Snakemake alone, or with its jobs
    kill_run(small, moment.randint(0, 6), moment.uniform(0, 1), kill)
    finished = {
        path: path.stat().st_mtime_ns for path in small.directory.glob("results/**/run.json")
    }
    if seed % 3 == 0:
        shutil.rmtree(small / ".snakemake", ignore_errors=True)
    small.run("--cores", 2)
    assert small.read_results() == small_done.read_results()
    assert not list(small.directory.rglob("*partial-*"))
    redone = [path for path in finished if path.stat().st_mtime_ns != finished[path]]
    assert len(redone) <= 2  # at most the jobs that were being signed off


def test_a_kill_during_the_report_keeps_the_previous_one(finished):
    before = finished.read_results()
    finished.edit_config(lambda config: config.update(title="Second"))
    shutil.rmtree(finished / "results/logs")
    kill_run(finished, 1, 1, os.killpg)
    assert finished.read_results() == before
    finished.run()
    assert "<h1>Second" in (finished / "results/report.html").read_text()


def test_a_users_files_stay(small, small_done):
    mine = {
        "figures/fig1.ai": b"drawn by hand",
        "tables/papers/mine.tsv": b"sample\tlabel\nS0\tA\n",
        "tables/cluster_accuracy.tsv": b"mine",
        "clusterings/groups/known.tsv": (small / "known.tsv").read_bytes(),
        "clusterings/groups/graph.tsv": b"mine",
        "queries/hits/.partial-notes": b"mine",
    }
    for name, data in mine.items():
        (small / "results" / name).parent.mkdir(parents=True, exist_ok=True)
        (small / "results" / name).write_bytes(data)
    analyses = lambda config: config["clustering"]["analyses"][0]  # noqa: E731
    small.edit_config(
        lambda config: analyses(config).update(labels="results/clusterings/groups/known.tsv")
    )
    small.run()
    assert small.read_results() == small_done.read_results() | mine
    small.edit_config(
        lambda config: analyses(config).update(labels="results/tables/papers/mine.tsv", runs=0)
    )
    small.run()
    assert small.read_results().items() >= mine.items()
    assert not (small / "results/clusterings/groups/consensus.tsv").exists()


@pytest.mark.parametrize("name", ["names.tsv", "subnetwork.graphml"])
def test_a_users_file_in_a_results_place_stops_that_result(small, name):
    (small / "results/queries/hits").mkdir(parents=True)
    (small / "results/queries/hits" / name).write_text("mine")
    output = small.run("results/queries/hits", check=False).stdout
    assert f"would replace results/queries/hits/{name}" in output and "--force" not in output
    assert small.read_results() == {f"queries/hits/{name}": b"mine"}


def test_a_full_disk_costs_no_finished_work(small, small_done):
    """Files may not grow past 100 kB, so writing the report fails as it would on a full disk."""
    limited = ["bash", "-c", 'ulimit -f 100; exec "$@"', "-"]
    assert small.run(before=limited, check=False).returncode != 0
    assert not (small / "results/report.html").exists()
    assert "rule evaluate" not in small.run().stdout
    assert small.read_results() == small_done.read_results()


def test_a_dry_run_works_in_a_read_only_directory(small):
    # Root ignores permissions, so it gets a read-only mount.
    mount = 'mount --bind -o ro "$PWD" "$PWD" && cd "$PWD" && exec "$@"'
    before = ["unshare", "--mount", "sh", "-c", mount, "-"] if os.geteuid() == 0 else []
    small.directory.chmod(0o555)
    assert "rule rank" in small.run("--dry-run", before=before).stdout
    refused = small.run(before=before, check=False)
    assert refused.returncode and "Traceback" not in refused.stdout
    assert not (small / ".snakemake").exists()


def test_a_second_run_is_refused(small):
    with FileLock(small / ".graphkin/lock"):
        second = small.run(check=False)
    assert second.returncode != 0
    assert "Another run is working in" in second.stdout
    assert not (small / "results").exists()


def test_bad_input_shows_its_cause_and_keeps_the_earlier_result(finished):
    before = finished.read_results()
    (finished / "known.tsv").write_text("sample\tlabel\nS0\tA\nnobody\tB\n")
    failed = finished.run(check=False)
    assert failed.returncode != 0
    assert "nobody" in failed.stdout
    assert finished.read_results() == before


def test_a_bad_config_stops_before_any_job(small):
    small.edit_config(lambda config: config["ranking"].update(p=[0.5]))
    failed = small.run(check=False)
    assert failed.returncode != 0
    assert "ranking.p[1] = 0.5" in failed.stdout
    assert "Traceback" not in failed.stdout
    assert not (small / "results").exists()


def test_names_stay_text_in_commands(small):
    names = ["--out", "$(touch hacked)", "{x}", "it's"]
    with (small / "net.tsv").open("a") as network:
        network.writelines(f"{name}\tG0\t0.9\n" for name in names)
    small.edit_config(lambda config: config["ranking"]["queries"][0].update(genes=names))
    small.run("results/queries/hits")
    assert "\tG0\t" in (small / "results/queries/hits/candidates.tsv").read_text().split("\n")[1]
    assert len((small / "results/queries/hits/members.tsv").read_text().splitlines()) == 5
    assert not (small / "hacked").exists()
