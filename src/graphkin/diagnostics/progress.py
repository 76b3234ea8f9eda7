"""A clock in the terminal, for slow work that has no steps to count."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread

from graphkin.diagnostics import logger

DELAY_SECONDS = 2.0
_display_lock = Lock()


@contextmanager
def show_elapsed_time(label: str) -> Iterator[None]:
    """Show how long this block or function has taken, unless an outer one is showing that."""
    if not (sys.stderr and sys.stderr.isatty() and _display_lock.acquire(blocking=False)):
        yield
        return
    from tqdm import tqdm

    clock = tqdm(desc=label, bar_format="{desc}: {elapsed}", delay=DELAY_SECONDS, leave=False)
    done = Event()

    def update_clock() -> None:
        while not done.wait(DELAY_SECONDS / 4):
            clock.update(0)

    def clear_clock(_: object) -> bool:
        if clock.format_dict["elapsed"] >= DELAY_SECONDS:
            clock.clear()
        return True

    (ticker := Thread(target=update_clock, daemon=True)).start()
    logger.addFilter(clear_clock)
    try:
        yield
    finally:
        done.set()
        ticker.join()
        logger.removeFilter(clear_clock)
        clock.close()
        _display_lock.release()
