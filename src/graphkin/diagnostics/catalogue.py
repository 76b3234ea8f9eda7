"""Finds the wording of a diagnostic in `diagnostics/messages`, and fills in its values."""

import math
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum, auto
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path
from pkgutil import iter_modules
from string import Formatter
from typing import Any

from graphkin.formatting import format_count, format_list

MAX_STORED_ITEMS = 50


class Severity(StrEnum):
    INFO = auto()
    METHOD = auto()  # a step that the report's methods paragraph repeats
    DROPPED = auto()  # input that was left out, which the report lists among its findings
    WARNING = auto()
    CAVEAT = auto()  # a warning that the report also shows among its findings

    @property
    def is_warning(self) -> bool:
        return self in (Severity.WARNING, Severity.CAVEAT)


# By code: the severity, and a template or a function of the values.
type Messages = Mapping[str, tuple[Severity, str | Callable[..., str]]]


class _MessageFormatter(Formatter):
    """`str.format` with three further specifications.

    >>> template = "{n:count gene} {n:plural is/are} {names:list 2 or}; {n:count query/queries}"
    >>> _MessageFormatter().format(template, n=3, names="ABC")
    '3 genes are A, B or 1 more; 3 queries'
    """

    def format_field(self, value: Any, format_spec: str) -> str:
        match format_spec.partition(" "):
            case "count", _, nouns:
                return format_count(_get_length(value), *nouns.split("/"))
            case "plural", _, forms:
                return forms.split("/")[_get_length(value) != 1]
            case "list", _, arguments:
                limit, _, conjunction = arguments.partition(" ")
                return format_list(value, int(limit or 5), conjunction or "and")
        return format(value, format_spec)


def _get_length(value: Any) -> int:
    """A number, or the length of a collection."""
    return len(value) if hasattr(value, "__len__") else value


def list_message_tables() -> list[Messages]:
    package = import_module("graphkin.diagnostics.messages")
    names = (f"{package.__name__}.{module.name}" for module in iter_modules(package.__path__))
    return [import_module(name).MESSAGES for name in names]


@cache
def load_messages() -> Messages:
    return {code: entry for table in list_message_tables() for code, entry in table.items()}


def format_message(code: str, values: Mapping[str, Any]) -> tuple[Severity, str]:
    severity, wording = load_messages()[code]
    if callable(wording):
        return severity, wording(**values)
    return severity, _MessageFormatter().format(wording, **values)


def to_json_value(value: Any) -> Any:
    """Convert for `run.json`, which holds no directory, no NaN and no long list."""
    if isinstance(value, Path):
        return value.name
    if isinstance(value, Mapping):
        return {str(k): to_json_value(v) for k, v in islice(value.items(), MAX_STORED_ITEMS)}
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, set | frozenset):
        value = sorted(value)
    if isinstance(value, Iterable):
        return list(map(to_json_value, islice(value, MAX_STORED_ITEMS)))
    return str(value)
