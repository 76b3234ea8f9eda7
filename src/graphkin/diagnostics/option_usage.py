"""An option either takes effect or is an error, also where only the input files can tell."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError

# By option, for each file: why it had no effect, or None if it had one.
_usage: ContextVar[dict[str, list[str | None]]] = ContextVar("usage")


def record_option_usage(option: str, unless: str | None = None) -> None:
    """Record that an explicit option took effect on a file, or in `unless` why it did not."""
    with require_option_usage():
        _usage.get().setdefault(option, []).append(unless)


@contextmanager
def require_option_usage() -> Iterator[None]:
    """Refuse options that took effect on none of the files read in the outermost such block."""
    if _usage.get(None) is not None:
        yield
        return
    usage: dict[str, list[str | None]] = {}
    token = _usage.set(usage)
    try:
        yield
    finally:
        _usage.reset(token)
    for option, reasons in usage.items():
        if None not in reasons:
            raise GraphkinError(f"{option} has no effect: {reasons[0]}. Leave it out.")
        for reason in filter(None, reasons):
            emit("option_partly_unused", option=option, reason=reason)
