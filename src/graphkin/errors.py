"""The one exception that users meet, and how its messages spell an option."""

from contextvars import ContextVar
from typing import Any

uses_flags = ContextVar("uses_flags", default=False)  # true while a user's command runs


class GraphkinError(ValueError):
    """Input or options that cannot be used. The message names the location and the remedy."""


def format_option(name: str, value: Any = None) -> str:
    """Spell an option as the user did: a flag in a command, else a keyword or config key.

    >>> format_option("min_size", 80), format_option("min_size")
    ('min_size=80', 'min_size')
    """
    spelling = f"--{name.replace('_', '-')}" if uses_flags.get() else name
    return spelling if value is None else f"{spelling}={value}"
