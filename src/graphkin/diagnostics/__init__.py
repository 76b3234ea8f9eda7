"""What a run read, merged, dropped or assumed, as data: a code, a severity and values.

`emit` hands a diagnostic to every enclosing `collect_diagnostics`, and logs it to the `graphkin`
logger. Results store what was collected, so the logger's level changes no result.
"""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from graphkin.diagnostics.catalogue import Severity, format_message, to_json_value

__all__ = ["Diagnostic", "Severity", "collect_diagnostics", "emit", "logger", "replay_diagnostics"]

logger = logging.getLogger("graphkin")
if not logger.level:
    logger.setLevel(logging.INFO)

# The open collectors, innermost first. None ends the chain, and then nothing is logged.
_collectors: ContextVar[tuple[list[Diagnostic] | None, ...]] = ContextVar("collectors", default=())


@dataclass(frozen=True)
class Diagnostic:
    """One finding of a run.

    Attributes
    ----------
    code : str
        Names the finding. Empty in results from before release 0.2.1.
    severity : Severity
    message : str
        The sentence that users read.
    values : dict
        The JSON values behind the message. A list holds its first 50 items.
    """

    code: str
    severity: Severity
    message: str
    values: dict[str, Any] = field(default_factory=dict, hash=False)


def emit(code: str, /, **values: Any) -> None:
    """Report the finding that `diagnostics/messages` words under `code`."""
    values = {name: list(v) if isinstance(v, Iterator) else v for name, v in values.items()}
    severity, message = format_message(code, values)
    replay_diagnostics([Diagnostic(code, severity, message, to_json_value(values))])


def replay_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    """Report diagnostics that were collected earlier, as for a cached step."""
    for diagnostic in diagnostics:
        for collector in _collectors.get():
            if collector is None:
                break
            collector.append(diagnostic)
        else:
            level = logging.WARNING if diagnostic.severity.is_warning else logging.INFO
            logger.log(level, diagnostic.message, extra={"diagnostic": diagnostic})


@contextmanager
def collect_diagnostics(propagate: bool = True) -> Iterator[list[Diagnostic]]:
    """Yield the list of the diagnostics that the block emits.

    Without `propagate`, they reach neither outer collectors nor the log, as for a simulated
    control, whose findings are not about the user's data.

    >>> with collect_diagnostics(propagate=False) as diagnostics:
    ...     emit("outputs_written", paths=["a.tsv", "b.html"])
    >>> diagnostics[0].code, diagnostics[0].message
    ('outputs_written', 'See a.tsv and b.html.')
    """
    diagnostics: list[Diagnostic] = []
    token = _collectors.set((diagnostics, *(_collectors.get() if propagate else [None])))
    try:
        yield diagnostics
    finally:
        _collectors.reset(token)
