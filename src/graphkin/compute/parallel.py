"""Threads that leave the result unchanged."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _get_controller(module_count: int) -> ThreadpoolController:
    """Finding the BLAS libraries takes milliseconds; only an import can add one."""
    return ThreadpoolController()


def limit_blas_threads() -> AbstractContextManager[object]:
    """Hold BLAS to one thread, since its rounding depends on how many it uses."""
    return _get_controller(len(sys.modules)).limit(limits=1)


def map_in_order[Task, Result](
    work: Callable[[Task], Result], tasks: Sequence[Task], threads: int, label: str | None = None
) -> Iterator[Result]:
    """Yield `work(task)` in order. With a label, slow work shows a progress bar in a terminal."""
    pool = ThreadPoolExecutor(threads)
    try:
        with limit_blas_threads():
            # Each task runs in a copy of this context, so its diagnostics reach the collectors.
            context = copy_context()
            map_tasks = pool.map if threads > 1 else map
            results = map_tasks(lambda task: context.copy().run(work, task), tasks)
            if label and sys.stderr.isatty():
                from tqdm import tqdm

                results = iter(tqdm(results, label, total=len(tasks), delay=1, leave=False))
            yield from results
    finally:
        pool.shutdown(cancel_futures=True)
