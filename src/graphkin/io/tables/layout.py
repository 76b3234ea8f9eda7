"""The `--*-layout` options: parser settings that override what would be inferred from a file."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list

type LayoutSettings = Mapping[str, Any] | None

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
_CHOICES: dict[str, dict[str, Any]] = {
    "separator": SEPARATORS,
    "decimal": {"point": ".", "comma": ","},
    "header": {"yes": True, "no": False, "true": True, "false": False},
    "surer": {"smaller": "smaller", "larger": "larger"},
}
_TABLE_KEYS = ("separator", "decimal", "header", "skip", "sheet", "columns")
LAYOUT_KEYS = {
    "network": ("format", *_TABLE_KEYS, "object", "surer", "divide"),
    "sets": ("format", *_TABLE_KEYS),
    "expression": (*_TABLE_KEYS, "samples", "layer", "object"),
    "labels": (*_TABLE_KEYS, "object"),
}


@dataclass(frozen=True)
class TableLayout:
    """Parsed overrides. The fields after `input_type` are the keys of docs/formats.md."""

    input_type: str | None = None  # a key of LAYOUT_KEYS; None if the input has no layout option
    format: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip: int | None = None
    sheet: str | None = None
    columns: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()  # glob patterns for the columns of values
    layer: str | None = None
    object: str | None = None
    surer: str | None = None  # whether smaller or larger scores mean stronger edges
    divide: int | None = None

    def format_hint(self, *settings: str) -> str:
        """Return the last sentence of an error, which offers `settings` as alternatives."""
        if not self.input_type:
            return "Save the table alone, as tab-separated text with a header and decimal points."
        option = format_option(f"{self.input_type}_layout")
        return f"Set {option} {format_list(settings, 9, 'or')}."


def parse_layout(
    settings: LayoutSettings, input_type: str, formats: Collection[str] = ()
) -> TableLayout:
    """Validate the value of a layout option.

    Parameters
    ----------
    settings : mapping or None
        The user's keys and values.
    input_type : {"network", "sets", "expression", "labels"}
        Determines the valid keys, and the option that errors name.
    formats : collection of str
        The valid values of the key `format`.

    Returns
    -------
    TableLayout

    Examples
    --------
    >>> parse_layout({"separator": "comma", "header": "no"}, "network").separator
    ','
    """
    option = format_option(f"{input_type}_layout")
    fields: dict[str, Any] = {}
    for key, value in (settings or {}).items():
        choices = {name: name for name in formats} if key == "format" else _CHOICES.get(key)
        if key not in LAYOUT_KEYS[input_type]:
            valid_keys = format_list(LAYOUT_KEYS[input_type], 12, "or")
            raise GraphkinError(f"{option} has no {key!r}. Use {valid_keys}.")
        if choices:
            fields[key] = choices.get(str(value).lower(), value)
            if fields[key] not in choices.values():
                valid_values = format_list(choices, 12, "or")
                raise GraphkinError(f"{option}: {key} must be {valid_values}, not {value!r}.")
        elif key in ("skip", "divide"):
            if not str(value).isdecimal():
                raise GraphkinError(
                    f"{option}: {key} must be a non-negative integer, not {value!r}."
                )
            fields[key] = int(value)
        elif key in ("columns", "samples"):
            fields[key] = tuple(map(str, value.split(",") if isinstance(value, str) else value))
        else:
            fields[key] = str(value)
    return TableLayout(input_type, **fields)
