"""What a job asks for, in the form that each executor understands."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

LARGE_MB = 20  # of input as text. A smaller job gets one core, and shares a submission.
MAX_SHARDS = 32
_GOOGLE_CORES, _GOOGLE_MIB_A_CORE = (2, 4, 8, 16), 7168  # e2-highmem, less the system's share


def get_shard_count(megabytes: float) -> int:
    return min(max(1, math.ceil(megabytes / LARGE_MB)), MAX_SHARDS)


@dataclass(frozen=True)
class ResourceRequests:
    workflow: Any
    sum_megabytes: Callable[[Iterable[str]], float]  # of a job's inputs

    def _is_executor(self, executor: str) -> bool:
        return getattr(self.workflow.executor_plugin, "name", None) == executor

    def get_large_mb(self, input: Iterable[str]) -> float:
        """0 for all small jobs, since those of a group must ask alike."""
        return size if (size := self.sum_megabytes(input)) > LARGE_MB else 0

    def get_threads(self, wildcards: Any, input: Any) -> int:
        """Small jobs gain more from running side by side than from threads."""
        cores = self.workflow.resource_settings.cores or 8
        thread_count = min(8, cores) if self.get_large_mb(input) else 1
        return 2 ** int(math.log2(thread_count)) if self._is_executor("aws-batch") else thread_count

    def get_resources(self, mem_mb: int = 2048, minutes: int = 10) -> dict[str, Any]:
        """A rule's resources. They grow with the job's input, and with each attempt."""

        def get_memory(wildcards: Any, input: Any, threads: int, attempt: int) -> int:
            needed = int(attempt * (mem_mb + 8 * self.get_large_mb(input)))
            if not self._is_executor("aws-batch"):
                return needed
            # The plugin would replace any other size by its smallest.
            from snakemake_executor_plugin_aws_batch.constant import VALID_RESOURCES_MAPPING

            sizes = [size for size, cores in VALID_RESOURCES_MAPPING.items() if threads in cores]
            return next((size for size in sizes if size >= needed), max(sizes, default=needed))

        def get_minutes(input: Any, attempt: int, is_for_group: bool = False) -> int:
            groups, size = self.workflow.group_settings.group_components, self.get_large_mb(input)
            job_count = max(groups.values(), default=1) if is_for_group and not size else 1
            return job_count * int(attempt * minutes * (1 + size / 50))

        def get_runtime(wildcards: Any, input: Any, attempt: int) -> int:
            if self._is_executor("aws-batch"):  # the plugin has one timeout, for all jobs
                settings = self.workflow.executor_settings
                seconds = 60 * get_minutes(input, attempt, is_for_group=True)
                settings.task_timeout = max(settings.task_timeout, seconds)
            return get_minutes(input, attempt)

        def get_machine(wildcards: Any, input: Any, threads: int, attempt: int) -> str:
            min_cores = max(threads, get_memory(None, input, threads, attempt) / _GOOGLE_MIB_A_CORE)
            sizes = (cores for cores in _GOOGLE_CORES if cores >= min_cores)
            return f"e2-highmem-{next(sizes, _GOOGLE_CORES[-1])}"

        def restrict_to_google(function: Callable[[Any, Any, int, int], Any]) -> Any:
            return lambda wildcards, input, threads, attempt: (
                function(wildcards, input, threads, attempt)
                if self._is_executor("googlebatch")
                else None
            )

        return {
            "mem_mb": get_memory,
            "runtime": get_runtime,
            "disk_mb": lambda wildcards, input: int(1000 + 2 * self.get_large_mb(input)),
            "turns": 1,  # profiles allow one to a submission, so a group's jobs run in turn
            "googlebatch_cpu_milli": restrict_to_google(lambda _, __, threads, ___: 1000 * threads),
            "googlebatch_memory": restrict_to_google(get_memory),
            "googlebatch_machine_type": restrict_to_google(get_machine),
            # Snakemake cannot add up text, so each small job asks for a whole group's time.
            "googlebatch_max_run_duration": restrict_to_google(
                lambda _, input, __, attempt: f"{60 * get_minutes(input, attempt, True)}s"
            ),
        }
