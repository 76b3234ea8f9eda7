"""Temporary paths for unfinished output, which neither an exception nor SIGTERM leaves behind."""

import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import gettempdir
from typing import Any

PARTIAL = ".graphkin-partial-"  # the prefix of every such path
_TERMINATION_SIGNALS = signal.SIGTERM, signal.SIGHUP
_partial_paths: set[Path] = set()


def remove_path(path: Path) -> None:
    """Remove a file or a directory tree, if it exists."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _clean_up_and_terminate(number: int, _: object) -> None:
    try:
        for path in list(_partial_paths):
            remove_path(path)
    finally:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        os._exit(128 + number)  # a container's PID 1 is immune to the default action


@contextmanager
def _handle_signals(numbers: Iterable[int], handler: Callable[[int, Any], None]) -> Iterator[None]:
    """Install `handler` for the block. Python allows that in the main thread only."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, handler) for number in numbers if is_main_thread}
    try:
        yield
    finally:
        for number, previous_handler in previous.items():
            signal.signal(number, previous_handler)


@contextmanager
def defer_signals() -> Iterator[None]:
    """Deliver interrupts and termination signals after the block, so that it completes."""
    received: list[int] = []
    numbers = filter(
        lambda n: callable(signal.getsignal(n)), [*_TERMINATION_SIGNALS, signal.SIGINT]
    )
    try:
        with _handle_signals(numbers, lambda number, _: received.append(number)):
            yield
    finally:
        for number in received:
            signal.raise_signal(number)


@contextmanager
def reserve_partial_path(parent: Path) -> Iterator[Path]:
    """Yield an unused path in `parent`, and remove whatever is there at the end.

    The signal handler is installed only meanwhile, as a Python handler would delay termination
    until a compiled kernel returns. A host program's own handlers stay in place.
    """
    parent.mkdir(parents=True, exist_ok=True)
    path = parent.absolute() / f"{PARTIAL}{os.urandom(6).hex()}"
    unhandled = [n for n in _TERMINATION_SIGNALS if signal.getsignal(n) is signal.SIG_DFL]
    with _handle_signals(unhandled, _clean_up_and_terminate):
        _partial_paths.add(path)
        try:
            yield path
        finally:
            remove_path(path)
            _partial_paths.remove(path)


@contextmanager
def create_staging_directory(parent: Path | None = None) -> Iterator[Path]:
    """Yield an empty directory below `parent`, or else below the system's temporary directory."""
    with reserve_partial_path(parent or Path(gettempdir())) as private_directory:
        private_directory.mkdir(0o700)
        # The inner directory may be renamed into place, so it takes the default permissions.
        (staging_directory := private_directory / "results").mkdir()
        yield staging_directory


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` once the block succeeds.

    This is for graphkin's internal files. A path that a user names goes through `OutputFile`.
    """
    with reserve_partial_path(path.parent) as partial_path:
        yield partial_path
        partial_path.replace(path)
