"""SIMD vectors of sixteen float32 values, for use inside kernels.

numba vectorises simple loops, but will not hold a tile of sums in registers across one. These
operations let a kernel do so. LLVM maps them to whatever vector unit the machine has.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic
from numba.extending import models, register_model

intrinsic: Any = _intrinsic  # Its declared type keeps the first parameter, which callers omit.

SIMD_WIDTH = 16
_VECTOR = ir.VectorType(ir.FloatType(), SIMD_WIDTH)


class _SimdType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="SimdVector")


@register_model(_SimdType)
class _SimdModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_SIMD = _SimdType()


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(array.data, [values[1]])


def _repeat(builder: Any, scalar: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), SIMD_WIDTH)(None))


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    """The sixteen values of a float32 array from a flat offset on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return _SIMD(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, offset: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values)
        builder.store(values[2], builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return types.void(array, types.intp, _SIMD), emit


@intrinsic
def broadcast(typing: Any, array: Any, offset: Any) -> Any:
    """One value of a float32 array, at a flat offset, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _repeat(builder, builder.load(_address(context, builder, signature, values)))

    return _SIMD(array, types.intp), emit


@intrinsic
def constant(typing: Any, value: Any) -> Any:
    return _SIMD(types.float32), lambda context, builder, _, values: _repeat(builder, values[0])


def _of_two(emit: Callable[..., Any], result: Any = _SIMD) -> Any:
    def typed(typing: Any, a: Any, b: Any) -> Any:
        return result(_SIMD, _SIMD), lambda context, builder, _, values: emit(builder, *values)

    return intrinsic(typed)


def _of_three(emit: Callable[..., Any]) -> Any:
    def typed(typing: Any, a: Any, b: Any, c: Any) -> Any:
        signature = _SIMD(_SIMD, _SIMD, _SIMD)
        return signature, lambda context, builder, _, values: emit(builder, *values)

    return intrinsic(typed)


def _multiply_add(builder: Any, a: Any, b: Any, total: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
    fused = cgutils.get_or_insert_function(
        builder.module, signature, f"llvm.fmuladd.v{SIMD_WIDTH}f32"
    )
    return builder.call(fused, [a, b, total])


def _minimum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _clamp(builder: Any, value: Any, low: Any, high: Any) -> Any:
    raised = builder.select(builder.fcmp_ordered(">", value, low), value, low)
    return _minimum(builder, raised, high)


def _at_most(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(SIMD_WIDTH))
    return builder.zext(bits, ir.IntType(64))


def _where_unequal(builder: Any, a: Any, b: Any, value: Any) -> Any:
    return builder.select(builder.fcmp_unordered("!=", a, b), value, _VECTOR(None))


add = _of_two(lambda builder, a, b: builder.fadd(a, b))
subtract = _of_two(lambda builder, a, b: builder.fsub(a, b))
minimum = _of_two(_minimum)  # The second, where the first is NaN.
at_most = _of_two(_at_most, types.int64)  # One bit for each lane; NaN gives 0.
multiply_add = _of_three(_multiply_add)
clamp = _of_three(_clamp)
where_unequal = _of_three(_where_unequal)


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest set bit."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit


@intrinsic
def count_bits(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, values: builder.ctpop(values[0])
