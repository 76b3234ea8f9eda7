"""A SIMD value type for Numba, so that one kernel solves `WIDTH` queries at once.

Inside a kernel, `as_vectors(array)` views a C-contiguous array of shape (n, WIDTH) as n vectors
that add, multiply and compare like scalars; an array of shape (n,) gives vectors of one lane.
Numba's vectoriser cannot do this across the gathers of a graph. Every operation is strict IEEE
arithmetic within a lane, so a query's bits do not depend on the width or on the other lanes.

Numba's cache does not notice edits to this file: delete `__pycache__` here after one.
"""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 16  # float32 values in a cache line


class VectorType(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Vector({dtype}, {width})")


class VectorArrayType(types.Type):
    def __init__(self, item: VectorType) -> None:
        self.item = item
        super().__init__(f"Vectors({item})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.width))


@register_model(VectorArrayType)
class _VectorArrayModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vectors: VectorArrayType) -> None:
        pointer = manager.lookup(vectors.item).get_value_type().as_pointer()
        super().__init__(manager, vectors, pointer)


@intrinsic
def as_vectors(_: Any, array: Any) -> Any:
    """View an array as vectors. The view holds no reference: pass the array in as an argument."""
    view = VectorArrayType(VectorType(array.dtype, WIDTH if array.ndim == 2 else 1))

    def generate_code(context: Any, builder: Any, _: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return builder.bitcast(data, context.get_value_type(view))

    return view(array), generate_code


def _cast_to_vector(context: Any, builder: Any, value: Any, source: Any, target: VectorType) -> Any:
    """Change a vector's precision, or broadcast a scalar to every lane."""
    target_type = context.get_value_type(target)
    if not isinstance(source, VectorType):
        number = context.cast(builder, value, source, target.dtype)
        first = builder.insert_element(target_type(None), number, ir.IntType(32)(0))
        broadcast_mask = ir.VectorType(ir.IntType(32), target.width)(None)
        return builder.shuffle_vector(first, first, broadcast_mask)
    if source == target:
        return value
    return (builder.fpext if target.dtype == types.float64 else builder.fptrunc)(value, target_type)


def _get_widest_type(*operands: Any) -> VectorType | None:
    vectors = [operand for operand in operands if isinstance(operand, VectorType)]
    return max(vectors, key=lambda vector: vector.dtype.bitwidth, default=None)


def _register_lanewise(
    function: Callable[..., Any], typer: Any, build_instruction: Callable[..., Any]
) -> None:
    """Define `function` on vectors. Scalars broadcast, and the result has the widest precision."""

    def generate_code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(values, signature.args, strict=True)
        result = signature.return_type
        return build_instruction(
            builder, *(_cast_to_vector(context, builder, *operand, result) for operand in operands)
        )

    type_callable(function)(lambda _: typer)
    for operand_types in product((VectorType, types.Number), repeat=typer.__code__.co_argcount):
        if VectorType in operand_types:
            lower_builtin(function, *operand_types)(generate_code)


def sqrt(value: Any) -> Any:
    """The square root of each lane."""


def where(condition: Any, if_true: Any, if_false: Any) -> Any:
    """`if_true` in the lanes where `condition` is not zero, else `if_false`."""


def _emit_sqrt(builder: Any, value: Any) -> Any:
    name = f"llvm.sqrt.v{value.type.count}{value.type.element.intrinsic_name}"
    signature = ir.FunctionType(value.type, [value.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [value])


def _emit_where(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    mask = builder.fcmp_ordered("!=", condition, condition.type(None))
    return builder.select(mask, if_true, if_false)


def _emit_greater(builder: Any, left: Any, right: Any) -> Any:
    return builder.uitofp(builder.fcmp_ordered(">", left, right), left.type)


_register_lanewise(sqrt, lambda value: _get_widest_type(value), _emit_sqrt)
_register_lanewise(where, lambda condition, a, b: _get_widest_type(condition, a, b), _emit_where)
for _function, _emit in {
    operator.add: ir.IRBuilder.fadd,
    operator.iadd: ir.IRBuilder.fadd,
    operator.sub: ir.IRBuilder.fsub,
    operator.isub: ir.IRBuilder.fsub,
    operator.mul: ir.IRBuilder.fmul,
    operator.truediv: ir.IRBuilder.fdiv,
    operator.gt: _emit_greater,
}.items():
    _register_lanewise(_function, lambda left, right: _get_widest_type(left, right), _emit)


@type_callable(operator.getitem)
def _infer_load_type(_: Any) -> Any:
    return lambda view, index: view.item if isinstance(view, VectorArrayType) else None


@type_callable(operator.setitem)
def _infer_store_type(_: Any) -> Any:
    return lambda view, index, value: types.none if isinstance(view, VectorArrayType) else None


@lower_builtin(operator.getitem, VectorArrayType, types.Integer)
def _emit_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.load(builder.gep(values[0], [index]), align=4)


@lower_builtin(operator.setitem, VectorArrayType, types.Integer, types.Any)
def _emit_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    view, index_type, value_type = signature.args
    index = context.cast(builder, values[1], index_type, types.intp)
    value = _cast_to_vector(context, builder, values[2], value_type, view.item)
    builder.store(value, builder.gep(values[0], [index]), align=4)
    return context.get_dummy_value()


@intrinsic
def make_zero_vector(_: Any, view: Any) -> Any:
    """A vector of zeros, of the element type of `view`."""
    return view.item(view), lambda context, *_: context.get_value_type(view.item)(None)
