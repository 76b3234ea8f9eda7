"""What all subcommands share."""

import argparse
import json
import os
from collections.abc import Callable, Collection
from pathlib import Path
from textwrap import dedent
from typing import Any

from graphkin.errors import GraphkinError
from graphkin.options.declare import REQUIRED, Option, Options, is_unset
from graphkin.options.methods import format_default

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]
CommandHandler = Callable[[argparse.Namespace], int | None]


class _Once(argparse.Action):
    """Two files may be meant to be combined, and argparse would drop the first in silence."""

    def __call__(self, parser: Any, namespace: Any, value: Any, flag: str | None = None) -> None:
        if getattr(namespace, self.dest, None) not in (None, value):
            parser.error(f"{flag} is given twice, but takes one file")
        setattr(namespace, self.dest, value)


def add_command(
    commands: Commands, name: str, run: CommandHandler, examples: str = ""
) -> argparse.ArgumentParser:
    """Add a subcommand. The docstring of `run` is its help."""
    summary = (run.__doc__ or "").partition("\n")[0]
    parser = commands.add_parser(
        name,
        help=summary,
        description=summary,
        epilog=f"examples:{dedent(examples)}" if examples else None,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(run=run)
    return parser


def build_flag_settings(option: Option) -> dict[str, Any]:
    """argparse only gathers the words. The declaration converts and checks them."""
    text = option.help.replace("%", "%%")
    if option.choices:
        text += f": {option.allowed}"
    if option.default is REQUIRED:
        text += " (required)"
    elif not (is_unset(option.default) or option.default is False):
        text += f" (default: {format_default(option.default)})"
    if option.type is bool:
        return {"help": text, "action": argparse.BooleanOptionalAction}
    flag: dict[str, Any] = {"help": text, "metavar": option.metavar}
    if option.several or option.default == {}:
        flag |= {"nargs": "+", "action": "extend"}
    return ({"type": Path, "action": _Once} if option.file else {}) | flag


def add_options(
    parser: argparse.ArgumentParser, option_class: type[Options], without: Collection[str] = ()
) -> None:
    """Give each declared option its flag."""
    groups: dict[str, Any] = {"options": parser}
    for name, option in option_class.get_declarations().items():
        if name not in without and not option.internal:
            if option.heading not in groups:
                groups[option.heading] = parser.add_argument_group(option.heading)
            groups[option.heading].add_argument(option.flag, **build_flag_settings(option))
    text = 'further options as JSON, such as {"top": 5}'
    parser.add_argument("--options", type=Path, metavar="FILE", help=text)


def count_available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _reject_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise GraphkinError("The file of --options has a key twice. Remove one.")
    return mapping


def parse_options[OptionsType: Options](
    option_class: type[OptionsType], flags: argparse.Namespace
) -> OptionsType:
    declarations = option_class.get_declarations()
    values = {
        key: value
        for key, value in vars(flags).items()
        if key in declarations and value is not None
    }
    if flags.options:
        try:
            from_file = dict(
                json.loads(flags.options.read_bytes(), object_pairs_hook=_reject_repeated_keys)
            )
        except ValueError, TypeError:
            raise GraphkinError(f"{flags.options} is no JSON object of options.") from None
        for name, value in from_file.items():
            if name in values:
                raise GraphkinError(f"{name} is both a flag and in {flags.options}. Give it once.")
            values[name] = value
    if "threads" in declarations:
        values.setdefault("threads", count_available_cores())
    return option_class(**values)
