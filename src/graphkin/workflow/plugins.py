"""Corrections to two of Snakemake's executor plugins, at the versions in pyproject.toml."""

import sys
from collections.abc import AsyncIterator
from functools import cache
from http import HTTPStatus
from typing import Any


def _retry_kubernetes_jobs() -> None:
    """Let a failed or deleted job reach Snakemake's retry.

    The plugin asks for the log of a pod's previous container, which never exists, and aborts the
    run on the error. If it cannot read a job's status, it stops tracking the job and never ends.
    """
    from kubernetes.client import ApiException, BatchV1Api, CoreV1Api, V1Job, V1JobStatus

    read_log = CoreV1Api.read_namespaced_pod_log
    read_status = BatchV1Api.read_namespaced_job_status

    def read_current_log(api: Any, *arguments: Any, **keywords: Any) -> Any:
        try:
            return read_log(api, *arguments, **keywords | {"previous": False})
        except ApiException as error:  # as for an evicted pod
            return f"The pod's log is unavailable: {error.status} {error.reason}"

    def read_status_or_default(api: Any, name: str, *arguments: Any, **keywords: Any) -> Any:
        try:
            return read_status(api, name, *arguments, **keywords)
        except ApiException as error:
            if error.status == HTTPStatus.UNAUTHORIZED:
                raise  # the plugin logs in again
            if error.status == HTTPStatus.NOT_FOUND:
                return None  # the plugin reports the job as failed
            if error.status == HTTPStatus.TOO_MANY_REQUESTS or error.status >= 500:
                return V1Job(status=V1JobStatus())  # still active, until the next poll
            raise RuntimeError(f"Cannot read the status of job {name}: {error.body}") from None

    CoreV1Api.read_namespaced_pod_log = read_current_log
    BatchV1Api.read_namespaced_job_status = read_status_or_default


def _finish_purged_slurm_jobs() -> None:
    """A job that `squeue` no longer lists has ended, and its outputs show whether it succeeded.

    Slurm purges a job MinJobAge seconds after its end, which may fall between two polls. The plugin
    then waits for it without end, as it does after a failed query, or after it falls back on
    `sacct` where there is no accounting database.
    """
    import snakemake_executor_plugin_slurm as plugin

    check_jobs, query_status = plugin.Executor.check_active_jobs, plugin.query_job_status

    async def check_jobs_by_queue(executor: Any, jobs: list[Any]) -> AsyncIterator[Any]:
        async def query_queue(_: str, logger: Any) -> tuple[dict[str, str], float]:
            # --all includes hidden partitions, and --array lists each task of a pending array.
            command = f"{plugin.query_job_status_squeue(executor.run_uuid)} --all --array"
            statuses, seconds = await query_status(command, logger)
            if statuses is None:
                return {}, 0.0  # every job stays active, until the next poll
            # For this status the plugin has Snakemake check the job's outputs.
            return {job.external_jobid: "UNKNOWN" for job in jobs} | statuses, seconds

        uses_queue = executor.get_status_command() == "squeue"
        plugin.query_job_status = query_queue if uses_queue else query_status
        async for job in check_jobs(executor, jobs):
            yield job

    plugin.Executor.check_active_jobs = check_jobs_by_queue


@cache
def patch_plugins() -> None:
    """Correct each plugin that Snakemake has loaded, which it does before it reads a Snakefile."""
    if "snakemake_executor_plugin_kubernetes" in sys.modules:
        _retry_kubernetes_jobs()
    if "snakemake_executor_plugin_slurm" in sys.modules:
        _finish_purged_slurm_jobs()
