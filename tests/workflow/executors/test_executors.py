"""Each profile submits all real work, with its resources, and gives a local run's bytes."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from collections import Counter
from importlib.util import find_spec

import pytest

from graphkin.home import HOME, PACKAGE

PROFILES = ["kubernetes", "aws-batch", "google-batch"]
MEGABYTES = {"rank": 3072, "evaluate": 3072}  # else 2048
MINUTES = {"evaluate": 30, "cluster": 30, "stability": 30}  # else 10


def count_rules(jobs):
    return sum((job.rules for job in jobs), Counter())


def check_request(job, attempt=1):
    ((rule, count),) = job.rules.items()
    assert (job.cores, job.megabytes) == (1, attempt * MEGABYTES.get(rule, 2048))
    assert job.seconds is None or job.seconds >= 60 * attempt * count * MINUTES.get(rule, 10)


@pytest.mark.parametrize("cloud", PROFILES, indirect=True)
def test_a_cloud_runs_every_job(cloud, small, small_done):
    subprocess.run("git init -q && git add .", shell=True, cwd=small.directory, check=True)
    small.edit_config(lambda config: config["ranking"]["benchmarks"][0].update(shards=2))
    cloud.starve, cloud.outage_count = {"rank"}, 1
    output = cloud.launch(small).stdout
    assert not re.search("(?i)ignoring|warning|invalid|unable", output), output
    assert small.read_tables() == small_done.read_tables()
    assert small.read_results("results/queries") == small_done.read_results("results/queries")

    jobs = cloud.pop_submissions()
    later = dict.fromkeys(["cluster", "table", "report"], 1)
    assert count_rules(jobs) == {"rank": 2, "evaluate": 4, "summarise": 1} | later
    assert len(jobs) == 4 + len(later)  # the four shards went as one
    failed, retried = (job for job in jobs if "rank" in job.rules)
    assert failed.status and sum(bool(job.status) for job in jobs) == 1
    for job in jobs:
        check_request(job, attempt=2 if job is retried else 1)
        assert job.image == "graphkin:test" and "pip install" not in job.command
    assert not cloud.outage_count and not getattr(cloud, "definitions", None)
    # Nodes get the user's files from the bucket alone, and only those that they read.
    sent = {path.name for path in cloud.scratch.glob("*/*")}
    assert "config.yaml" in sent and not {"net.tsv", "classes.tsv"} & sent

    # Deleted and edited results come back from the bucket, without a job.
    expected = small.read_results() | {"clusterings/groups/clusters.edited-1.tsv": b"my remarks"}
    (small / "results/clusterings/groups/clusters.tsv").write_text("my remarks")
    shutil.rmtree(small / "results/figures")
    shutil.rmtree(small / ".snakemake")
    assert "Nothing to be done" in cloud.launch(small).stdout
    assert not cloud.pop_submissions() and small.read_results() == expected


@pytest.mark.parametrize("cloud", ["kubernetes"], indirect=True)
@pytest.mark.parametrize("failure", [None, "evicted", "deleted"])
def test_a_failed_pod_is_retried_with_more_memory(cloud, small, failure):
    cloud.starve, cloud.next_failure = {"rank"}, failure
    cloud.launch(small, "results/queries", before=["timeout", "--signal=KILL", "300"])
    failed, retried = cloud.pop_submissions()
    assert failed.status and retried.megabytes == 2 * failed.megabytes
    assert (small / "results/queries/hits/candidates.tsv").is_file() and not cloud.next_failure
    logs = [path.read_text() for path in small.directory.glob(".snakemake/**/kubernetes-logs/*")]
    expected = {None: [failed.log.read_text()], "evicted": ["log is unavailable"], "deleted": []}
    assert all(text in log for text, log in zip(expected[failure], logs, strict=True))


CHAINED = """
mirrors: [mirror]
networks: [{name: string, file: "string:4932"}]
datasets: [{name: points, file: built:triangle}]
ranking: {queries: [{name: hits, networks: string, genes: TPS1}]}
clustering:
  analyses: [{name: groups, dataset: points, k: 3, runs: 4, shards: 2}]
  assignments: [{name: again, analysis: groups, dataset: points}]
"""
USER_RULE = """
rule count_lines:
    input: "results/assignments/again/assigned.tsv"
    output: "lines.txt"
    resources: disk_mb=1000, mem_mb=500
    shell: "wc -l < {input} > {output}"
"""


@pytest.mark.parametrize("cloud", ["kubernetes"], indirect=True)
def test_downloads_built_data_and_own_rules_run_in_a_cloud(cloud, empty, write_mirror, tmp_path):
    empty.use_snakemake()
    (empty / "config.yaml").write_text(CHAINED)
    write_mirror(empty / "mirror")
    with (empty / "Snakefile").open("a") as snakefile:
        snakefile.write(USER_RULE)
    local, env = empty.copy(tmp_path / "local"), {"GRAPHKIN_STRING_URL": "nowhere"}
    local.run("all", "lines.txt", env=env)
    cloud.launch(empty, "all", "lines.txt", env=env)
    assert empty.read_results() == local.read_results()
    assert (
        cloud.bucket.Object("run/lines.txt").get()["Body"].read()
        == (local / "lines.txt").read_bytes()
    )
    assert count_rules(cloud.pop_submissions()).keys() >= {
        "prepare_dataset",
        "resample",
        "assign",
        "count_lines",
    }
    assert "Nothing to be done" in cloud.launch(empty, "all", "lines.txt", env=env).stdout


@pytest.mark.parametrize("cloud", ["kubernetes"], indirect=True)
def test_the_bucket_survives_a_failed_first_run(cloud, small):
    small.edit_config(lambda config: config["networks"][0].update(file="string:7227"))
    with socket.socket() as closed_port:  # bound and not listening, so the download is refused
        closed_port.bind(("127.0.0.1", 0))
        url = "http://{}:{}".format(*closed_port.getsockname())
        env = {"GRAPHKIN_STRING_URL": url}
        failed = cloud.launch(small, "results/queries", "--retries=0", env=env, check=False)
    assert failed.returncode and "Could not download" in failed.stdout
    assert "Uploading source archive" in failed.stdout
    assert [stored.key for stored in cloud.bucket.objects.all()] == ["run/.graphkin"]


@pytest.mark.parametrize("cloud", ["kubernetes"], indirect=True)
def test_edits_reach_the_cloud_and_a_failure_comes_back(cloud, small):
    table = "results/queries/hits/members.tsv"
    for genes in ["G0", "G1"], ["G7", "G8"]:
        small.edit_config(
            lambda config, genes=genes: config["ranking"]["queries"][0].update(genes=genes)
        )
        cloud.launch(small, table)
        assert re.findall(r"G\d+", (small / table).read_text()) == genes
        assert count_rules(cloud.pop_submissions()) == {"rank": 1}
    (small / "net.tsv").write_text("A\tB\nB\tC\n")
    failed = cloud.launch(small, table, "--retries=0", check=False)
    assert failed.returncode and "No query gene is in the network" in failed.stdout
    assert "G7" in (small / table).read_text()


@pytest.mark.parametrize(
    ("cloud", "cores", "megabytes"),
    [("aws-batch", 4, 10240), ("google-batch", 6, 9472)],
    indirect=["cloud"],
)
def test_a_large_job_asks_for_more_and_an_outdated_image_is_refused(
    cloud, small, package_copy, cores, megabytes
):
    with (small / "big.zip").open("wb") as file:
        file.truncate(160 * 10**6)  # about 800 MB of text
    small.edit_config(lambda config: config["networks"][0].update(file="big.zip"))
    with (package_copy / "src/graphkin/home.py").open("a") as source:
        source.write("# newer than the image\n")
    assert cloud.launch(
        small, "results/queries/hits", "--cores=6", "--retries=0", check=False
    ).returncode
    (job,) = cloud.pop_submissions()
    assert (job.cores, job.megabytes, job.seconds) == (cores, megabytes, 170 * 60)
    assert "Build the image anew" in (cloud.scratch / "0.log").read_text()


@pytest.mark.parametrize("cloud", ["aws-batch"], indirect=True)
def test_what_is_missing_is_named_before_any_work(cloud, small, image):
    assert (
        "--container-image" in cloud.launch(small, image=None, check=False).stdout.splitlines()[-1]
    )
    assert "--default-storage-prefix s3://" in small.run("--profile=aws-batch", check=False).stdout
    bare = [image / "graphkin", "run", "--profile", "aws-batch"]
    output = subprocess.run(bare, cwd=small.directory, capture_output=True, text=True).stderr
    assert "needs snakemake-executor-plugin-aws-batch" in output and "'.[aws]'" in output
    assert (
        not cloud.pop_submissions()
        and not small.read_results()
        and not list(cloud.bucket.objects.all())
    )


def test_the_image_runs_under_a_path_with_a_space(
    image, path_without_compiler, example_done, empty
):
    bare = {
        "cwd": empty.directory,
        "env": os.environ | {"PATH": path_without_compiler},
        "check": True,
    }
    subprocess.run([image / "graphkin", "init", "."], **bare)
    subprocess.run([image / "graphkin", "run", "--cores", "1", "results/queries"], **bare)
    # The cloud's nodes cluster and report from this same wheel.
    assert (
        empty.read_results("results/queries") == example_done.read_results("results/queries") != {}
    )


@pytest.fixture
def require_slurm(need):
    present = shutil.which("slurmctld") and find_spec("snakemake_executor_plugin_slurm")
    need(present and os.geteuid() == 0, "root, Slurm and the slurm extra")


RECORDER = """#!{python}
import json, os, sys
with open({log!r}, "a") as log:
    print(json.dumps(sys.argv[1:]), file=log)
os.execv({sbatch!r}, sys.argv)
"""


def test_a_small_slurm_node_runs_every_job(small, small_done, require_slurm, submission, tmp_path):
    recorder, log = tmp_path / "sbatch", tmp_path / "submitted"
    recorder.write_text(
        RECORDER.format(python=sys.executable, log=str(log), sbatch=shutil.which("sbatch"))
    )
    recorder.chmod(0o755)
    quick = ["--slurm-init-seconds-before-status-checks=1", "--seconds-between-status-checks=1"]
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    small.run("--profile", "slurm", "--retries=0", *quick, before=[HOME / ".ci/slurm"], env=path)
    assert small.read_results() == small_done.read_results()
    jobs = []
    for line in (" ".join(json.loads(line)) for line in log.read_text().splitlines()):
        cores, megabytes, minutes = (
            int(re.search(rf" {flag}[ =](\d+)", line)[1])
            for flag in ("--cpus-per-task", "--mem", "-t")
        )
        jobs.append(submission(line, cores, megabytes, 60 * minutes))
        check_request(jobs[-1])
    build_once = "rank", "summarise", "cluster", "table", "report"
    assert count_rules(jobs) == {"evaluate": 2} | dict.fromkeys(build_once, 1)
    assert {"evaluate": 2} in [job.rules for job in jobs]


# squeue as it answers once finished jobs are purged. Its first call fails, as in an outage.
PURGING_SQUEUE = """#!/bin/sh
echo >>"$0.calls"
[ "$(wc -l <"$0.calls")" -gt 1 ] || exit 1
{squeue} "$@" | sed -E '/COMPLETED|FAILED/d'
"""
# graphkin as a job runs it, except that its first attempt at ranking fails.
FAILING_ONCE = """
import os, sys
if sys.argv[1:2] == ["rank"] and not os.path.exists("failed-once"):
    open("failed-once", "w").close()
    os._exit(1)
"""


def test_slurm_jobs_that_squeue_has_forgotten_are_judged_by_their_outputs(
    small, small_done, require_slurm, package_copy, tmp_path
):
    (tmp_path / "squeue").write_text(PURGING_SQUEUE.format(squeue=shutil.which("squeue")))
    (tmp_path / "squeue").chmod(0o755)
    with (package_copy / "src/graphkin/home.py").open("a") as source:
        source.write(FAILING_ONCE)
    quick = ["--slurm-init-seconds-before-status-checks=1", "--latency-wait=1"]
    quick.append("--slurm-status-attempts=1")
    before = ["timeout", "--signal=KILL", "300", HOME / ".ci/slurm"]
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    small.run("--profile", "slurm", *quick, "results/queries", before=before, env=path)
    assert (small / "failed-once").exists()
    assert small.read_tables("results/queries") == small_done.read_tables("results/queries")


FAILING_RULE = """
rule fail:
    output: "partial.txt"
    localrule: True
    shell: "echo half > {output}; false"
"""


def test_a_failed_slurm_job_leaves_the_earlier_result(finished, require_slurm):
    finished.use_snakemake()
    with (finished / "Snakefile").open("a") as snakefile:
        snakefile.write(FAILING_RULE)
    (finished / "results/clusterings/groups/clusters.tsv").write_text("my remarks")
    before = finished.read_results()
    (finished / "known.tsv").write_text("sample\tlabel\nS0\tA\nnobody\tB\n")
    options = ["--profile=slurm", "--slurm-init-seconds-before-status-checks=1", "--retries=1"]
    targets = ["results/clusterings", "fail", "--keep-going"]
    failed = finished.run(*targets, *options, before=[HOME / ".ci/slurm"], check=False)
    assert failed.returncode and "nobody" in failed.stdout
    assert finished.read_results() == before and not (finished / "partial.txt").exists()


def test_apptainer_is_refused_at_once(small):
    assert "apptainer is not supported" in small.run("--sdm", "apptainer", check=False).stdout
    assert not (small / "results").exists()


def test_a_conda_environment_runs_the_graphkin_that_launched(tmp_path, package_copy):
    (tmp_path / "bin").mkdir()
    script = HOME / "workflow/envs/graphkin.post-deploy.sh"
    subprocess.run([script], env=os.environ | {"CONDA_PREFIX": str(tmp_path)}, check=True)
    package = package_copy / PACKAGE.relative_to(HOME)
    with (package / "__init__.py").open("a") as source:
        source.write("__version__ = 'of the launcher'\n")
    alone = [sys.executable, "-I", "-S", tmp_path / "bin/graphkin", "--version"]
    output = subprocess.check_output(alone, env={"GRAPHKIN_PACKAGE": str(package)}, text=True)
    assert output == "graphkin of the launcher\n"
