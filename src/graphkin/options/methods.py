"""Methods, found by listing a package: the file `edge_sum.py` holds the method `edge-sum`."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import import_module
from itertools import product
from pkgutil import iter_modules
from typing import Any, ClassVar, NamedTuple

from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list
from graphkin.options.declare import Option, Options, to_list


class Reference(NamedTuple):
    short: str  # as a sentence cites it
    entry: str


class Method(Options):
    """A method at one choice of its settings, which are its options.

    Commands and configs read every method's file, so one imports numerical code only in `prepare`.
    """

    phrase: ClassVar[str] = ""  # how a methods paragraph explains it
    citation: ClassVar[Reference | None] = None

    @property
    def name(self) -> str:
        return _get_method_name(type(self))

    @property
    def label(self) -> str:
        """Its name, and the settings that tuning may vary."""
        tuned = (name for name, setting in self.get_declarations().items() if setting.grid)
        return " ".join([self.name, *(f"{name}={getattr(self, name):.12g}" for name in tuned)])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Method)
            and other.name == self.name
            and other.get_values() == self.get_values()
        )

    def __hash__(self) -> int:
        return hash(self.label)


def _get_method_name(method: type[Method]) -> str:
    return method.__module__.rpartition(".")[2].replace("_", "-")


@dataclass(frozen=True)
class Registry[MethodType: Method]:
    package: str
    base: type[MethodType]

    @cached_property
    def methods(self) -> dict[str, type[MethodType]]:
        methods = {}
        for info in iter_modules(import_module(self.package).__path__):
            module = import_module(f"{self.package}.{info.name}")
            for member in vars(module).values():
                is_method = isinstance(member, type) and issubclass(member, self.base)
                if is_method and member.__module__ == module.__name__:
                    methods[_get_method_name(member)] = member
        return dict(sorted(methods.items()))

    def list_names(self) -> list[str]:
        return list(self.methods)

    def list_methods_with(self, setting: str) -> list[str]:
        return [
            name for name, method in self.methods.items() if setting in method.get_declarations()
        ]

    @cached_property
    def settings(self) -> dict[str, Option]:
        """Every method's settings, as options that leave each method its own default."""
        settings = {}
        for method in self.methods.values():
            for name, setting in method.get_declarations().items():
                owners, shared = self.list_methods_with(name), name in self.base.get_declarations()
                text = setting.help if shared else f"{', '.join(owners)}: {setting.help}"
                if len(owners) > 1 and not shared:  # each has its own bounds and default
                    setting = replace(setting, parse=lambda value: value, default=None)
                if setting.default is not None:
                    text += f" (default: {format_default(setting.default)})"
                settings[name] = replace(
                    setting, default=None, help=text, heading="method settings"
                )
        return settings

    @cached_property
    def tuned(self) -> list[str]:
        """The settings that have a grid."""
        return [name for name, setting in self.settings.items() if setting.grid]


def format_default(value: Any) -> str:
    """A default, as it would be typed."""
    if isinstance(value, tuple):
        return " ".join(":".join(map(format_default, to_list(item))) for item in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else str(value)


class WithMethods[MethodType: Method](Options):
    """Options that choose methods by `method`, and so take those methods' settings as well."""

    registry: ClassVar[Registry[Any]]
    compares_settings: ClassVar[bool] = False  # then a setting with a grid takes several values
    method: Any

    @classmethod
    @cache
    def get_declarations(cls) -> dict[str, Option]:
        if clashes := super().get_declarations().keys() & cls.registry.settings.keys():
            raise TypeError(
                f"A method's setting has the name of an option: {format_list(clashes)}."
            )
        return super().get_declarations() | {
            name: replace(setting, several=cls.compares_settings and bool(setting.grid))
            for name, setting in cls.registry.settings.items()
        }

    @classmethod
    def list_selected(cls, method: Any) -> list[str]:
        """The methods that run for a value of `method`."""
        names = to_list(cls.get_declarations()["method"].default if method is None else method)
        return [name for name in names if name in cls.registry.methods]

    def check(self) -> None:
        for name in self.explicit.keys() & self.registry.settings.keys():
            owners = self.registry.list_methods_with(name)
            if set(owners).isdisjoint(self.list_selected(self.method)):
                raise GraphkinError(
                    f"{format_option(name)} is a setting of the method "
                    f"{format_list(owners, last='or')}. Choose that method, or leave it out."
                )
        self.methods: list[MethodType] = []  # one for each combination of a method's settings
        for method in map(self.registry.methods.__getitem__, self.list_selected(self.method)):
            grid = {
                name: self.list_setting_values(setting)
                for name, setting in method.get_declarations().items()
            }
            for point in product(*grid.values()):
                self.methods.append(method(**dict(zip(grid, point, strict=True))))

    def list_setting_values(self, setting: Option) -> list[Any]:
        return to_list(self.explicit.get(setting.name))

    def get_values(self) -> dict[str, Any]:
        """With the settings of the chosen methods alone."""
        values = {k: v for k, v in super().get_values().items() if k not in self.registry.settings}
        for name in self.registry.settings:
            used = (
                getattr(method, name)
                for method in self.methods
                if name in method.get_declarations()
            )
            if distinct := list(dict.fromkeys(used)):
                values[name] = distinct if distinct[1:] else distinct[0]
        return values
