"""How options are declared. Flags, config keys, keywords, checks, docs and records follow."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from inspect import get_annotations
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Union, get_args, get_origin

from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list, format_suggestions

REQUIRED: Any = object()
_BOOLEANS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}


def to_list(value: Any) -> list[Any]:
    """One value or several."""
    several = isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) == 1
    return list(value) if several else [value]


def is_unset(value: Any) -> bool:
    return value is None or (isinstance(value, list | tuple | dict) and not value)


@dataclass(frozen=True)
class Option:
    """One option. Its name and type come from the attribute that it is assigned to."""

    default: Any
    help: str
    metavar: str | None = None
    minimum: float | None = None
    above: float | None = None
    below: float | None = None
    choices: Callable[[], Iterable[str]] | None = None  # where a Literal cannot list them
    parse: Callable[[Any], Any] | None = None  # checks a value of any other type
    needs: tuple[str, ...] = ()  # it has no effect without one of these
    file: bool = False
    python_type: str = ""  # its type in `graphkin.api.types`, where Python takes more than text
    affects_result: bool = True  # false if it changes only how the work is done, as threads does
    internal: bool = False  # only the workflow sets it
    grid: tuple[float, ...] = ()  # the values that tuning tries, for a method's setting
    symbol: str = ""  # what a methods paragraph calls it
    several: bool = False
    may_be_empty: bool = False
    name: str = ""
    type: Any = Any
    heading: str = ""

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        if self.choices:
            return format_list(self.choices(), 20, "or")
        kinds = {int: "a whole number", float: "a number", bool: "yes or no", str: "text"}
        bounds = {"from {:g} up": self.minimum, "above {:g}": self.above, "below {:g}": self.below}
        words = [text.format(bound) for text, bound in bounds.items() if bound is not None]
        return f"{kinds.get(self.type, '')} {format_list(words).replace(' up and', ' to')}".strip()

    def check(self, value: Any) -> Any:
        """The value in its declared type. Text will do, as flags and configs give it."""
        if self.python_type:
            if self.file and isinstance(value, int | float):
                raise GraphkinError(f"{format_option(self.name)} must be a file, not {value!r}.")
            return value
        if not self.several:
            return self.check_one(value)
        if not to_list(value) and self.default != () and not self.may_be_empty:
            raise GraphkinError(
                f"{format_option(self.name)} is an empty list. Give at least one value."
            )
        return tuple(dict.fromkeys(map(self.check_one, to_list(value))))

    def check_one(self, value: Any) -> Any:
        if self.parse or self.type is Any:
            try:
                return self.parse(value) if self.parse else value
            except TypeError:
                raise GraphkinError(f"{format_option(self.name)} cannot be {value!r}.") from None
        if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
            raise GraphkinError(f"{format_option(self.name)} takes one value here, not {value!r}.")
        try:
            return self._convert(value)
        except ValueError, TypeError, KeyError, OverflowError:
            raise GraphkinError(
                f"{format_option(self.name)} must be {self.allowed}, not {value!r}."
            ) from None

    def _convert(self, value: Any) -> Any:
        word = str(value).lower()
        if self.type is bool:
            return _BOOLEANS[{"1": "yes", "0": "no"}.get(word, word)]
        if self.choices:
            words = {choice: choice for choice in self.choices()}
            return words[("no", "yes")[_BOOLEANS[word]] if word in _BOOLEANS else value]
        if self.type is str and (isinstance(value, str) or word.isdecimal()):
            return str(value)
        number = float(value)
        if not (
            self.type is not str
            and word not in _BOOLEANS
            and math.isfinite(number)
            and (self.type is float or number.is_integer())
            and (self.minimum is None or number >= self.minimum)
            and (self.above is None or number > self.above)
            and (self.below is None or number < self.below)
        ):
            raise ValueError
        return self.type(word if word.isdecimal() else number)  # a long seed keeps its digits


def declare_option(default: Any, help: str, metavar: str | None = None, **attributes: Any) -> Any:
    """Declare an `Option`, in the body of a class of `Options`."""
    return Option(default, help, metavar, **attributes)


def _apply_annotation(option: Option, annotation: Any) -> Option:
    if get_origin(annotation) in (UnionType, Union):
        (annotation,) = set(get_args(annotation)) - {NoneType}
    if get_origin(annotation) is tuple:
        option, annotation = replace(option, several=True), get_args(annotation)[0]
    if get_origin(annotation) is Literal:
        return replace(option, type=str, choices=lambda: get_args(annotation))
    return replace(option, type=annotation)


class Options:
    """Checked values of the options that a subclass and its bases declare.

    `explicit` holds those that differ from their defaults, and `supplied` the names of all that the
    caller set, even to the default. None stands for the default.

    >>> class Greeting(Options):
    ...     times: int = declare_option(1, "how often", minimum=1)
    >>> Greeting(times="3").times, Greeting(times=None).times
    (3, 1)
    """

    heading: ClassVar[str] = "options"  # of the options that this class itself declares
    positional: ClassVar[tuple[str, ...]] = ()  # in Python

    @classmethod
    @cache
    def get_declarations(cls) -> dict[str, Option]:
        """A class's own options come first. It may declare one of a base's anew."""
        declarations: dict[str, Option] = {}
        for base in cls.__mro__:
            for name, annotation in get_annotations(base).items():
                if isinstance(option := vars(base).get(name), Option) and name not in declarations:
                    named = replace(option, name=name, heading=getattr(base, "heading", ""))
                    declarations[name] = _apply_annotation(named, annotation)
        return declarations

    def __init__(self, **values: Any) -> None:
        declarations = self.get_declarations()
        if unknown := values.keys() - declarations.keys():
            name = min(unknown)
            raise GraphkinError(
                f"There is no option {name!r}.{format_suggestions(name, declarations)}"
            )
        self.supplied = {name for name, value in values.items() if value is not None}
        self.explicit: dict[str, Any] = {}
        for name, option in declarations.items():
            value = values.get(name)
            if value is None and option.default is REQUIRED:
                raise GraphkinError(f"{format_option(name)} is required.")
            value = option.default if value is None else option.check(value)
            setattr(self, name, value)
            if not is_unset(value) and (option.python_type or value != option.default):
                self.explicit[name] = value
        for name in self.explicit:
            if (needs := declarations[name].needs) and self.explicit.keys().isdisjoint(needs):
                others = format_list(
                    (format_option(other) for other in needs if other in declarations), last="or"
                )
                raise GraphkinError(
                    f"{format_option(name)} has no effect without {others}. "
                    "Give both, or leave it out."
                )
        self.check()

    def check(self) -> None:
        """Resolve defaults that depend on other options, and refuse unusable combinations."""

    def get_values(self) -> dict[str, Any]:
        """Every option that can change a result."""
        declared = self.get_declarations()
        return {name: getattr(self, name) for name in declared if declared[name].affects_result}

    def list_files(self) -> list[Any]:
        """The explicit values of the file options, which in Python may also be objects."""
        named = (
            value for name, value in self.explicit.items() if self.get_declarations()[name].file
        )
        return [file for value in named for file in to_list(value)]
