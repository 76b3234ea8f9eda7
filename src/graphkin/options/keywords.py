"""From a function of `Options` to the public function, which takes each as a keyword."""

import re
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, cleandoc, signature
from typing import Any

from graphkin.diagnostics import collect_diagnostics
from graphkin.options.declare import REQUIRED, Option, Options


class _UnquotedText(str):
    """An annotation that shows without quotes, and names a type that is not imported."""

    __repr__ = str.__str__


def _format_annotation(option: Option) -> str:
    item_type = {dict[str, Any]: "Layout", tuple[float, float]: "ResamplingCondition"}.get(
        option.type
    )
    item_type = item_type or option.type.__name__
    if option.choices and option.name != "method":
        item_type = f"Literal{list(option.choices())}"
    text = option.python_type or (
        f"{item_type} | Sequence[{item_type}]" if option.several else item_type
    )
    return _UnquotedText(f"{text} | None" if option.default in (None, {}) else text)


def _build_parameters(options: type[Options]) -> list[Parameter]:
    declarations, parameters = options.get_declarations(), []
    for name in dict.fromkeys([*options.positional, *declarations]):
        if (option := declarations[name]).internal:
            continue
        is_positional = name in options.positional
        kind = Parameter.POSITIONAL_OR_KEYWORD if is_positional else Parameter.KEYWORD_ONLY
        default = None if option.default == {} else option.default
        default = Parameter.empty if default is REQUIRED else default
        annotation = _format_annotation(option)
        parameters.append(Parameter(name, kind, default=default, annotation=annotation))
    return parameters


def with_keywords(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` takes `options`, whose annotation says which."""
    options, private_signature = function.__annotations__["options"], signature(function)
    public = Signature(
        _build_parameters(options), return_annotation=private_signature.return_annotation
    )
    leading = Signature(list(public.parameters.values())[: len(options.positional)])

    @wraps(function, assigned=("__name__", "__qualname__"))
    def call(*arguments: Any, **keywords: Any) -> Any:
        validated = options(**leading.bind_partial(*arguments).arguments, **keywords)
        if not hasattr(private_signature.return_annotation, "set_provenance"):
            return function(validated)
        with collect_diagnostics() as diagnostics:
            result = function(validated)
        result.set_provenance(validated, diagnostics)
        return result

    # NumPy's format puts Parameters before Returns and Examples.
    summary, *sections = re.split(
        r"\n\n(?=\w+\n-+\n|>>> )", cleandoc(function.__doc__ or ""), maxsplit=1
    )
    entries = (
        f"{name} : {parameter.annotation}\n    {options.get_declarations()[name].help}"
        for name, parameter in public.parameters.items()
    )
    call.__doc__ = "\n\n".join([summary, "\n".join(["Parameters", "-" * 10, *entries]), *sections])
    call.__module__, call.__signature__ = "graphkin", public  # type: ignore[attr-defined]
    call.__annotations__ = {
        name: parameter.annotation for name, parameter in public.parameters.items()
    }
    return call
