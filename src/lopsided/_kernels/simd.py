"""SIMD vectors of sixteen float32 values, for use inside kernels.

numba vectorises simple loops, but will not hold a tile of sums in registers across one. These
operations let a kernel do so. LLVM maps them to whatever vector unit the machine has.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.typing import Signature
from numba.extending import intrinsic, models, register_model

SIMD_WIDTH = 16
RUNNING_SUMS = 8
_VECTOR = ir.VectorType(ir.FloatType(), SIMD_WIDTH)
_INT = ir.IntType(32)
_WHOLE = ir.VectorType(_INT, SIMD_WIDTH)

Emit = Callable[..., ir.Value]  # Writes LLVM code, given the builder and the operands.
Lowering = tuple[Signature, Callable[..., object]]  # What numba asks of an intrinsic.
Operation = Callable[..., Any]  # Only kernels call one, and numba checks the types.


class Vector(types.Type):
    def __init__(self) -> None:
        super().__init__(name="SimdVector")


@register_model(Vector)
class _SimdModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, numba_type: Vector) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_SIMD = Vector()


def _on_values(emit: Emit, signature: Signature) -> Lowering:
    return signature, lambda context, builder, _, values: emit(builder, *values)


def _on_address(emit: Emit, signature: Signature) -> Lowering:
    """The first two arguments, a float32 array and a flat offset, reach `emit` as one address."""

    def lower(
        context: BaseContext, builder: ir.IRBuilder, _: Signature, values: Sequence[ir.Value]
    ) -> ir.Value:
        array = context.make_array(signature.args[0])(context, builder, values[0])
        return emit(builder, builder.gep(array.data, [values[1]]), *values[2:])

    return signature, lower


def _of_one(emit: Emit, result: types.Type, operand: types.Type) -> Operation:
    return intrinsic(lambda typing, a: _on_values(emit, result(operand)))


def _of_two(emit: Emit, result: types.Type = _SIMD) -> Operation:
    return intrinsic(lambda typing, a, b: _on_values(emit, result(_SIMD, _SIMD)))


def _of_three(emit: Emit) -> Operation:
    return intrinsic(lambda typing, a, b, c: _on_values(emit, _SIMD(_SIMD, _SIMD, _SIMD)))


def _reading(emit: Emit) -> Operation:
    return intrinsic(lambda typing, array, at: _on_address(emit, _SIMD(array, types.intp)))


def _writing(emit: Emit) -> Operation:
    return intrinsic(
        lambda typing, array, at, vector: _on_address(emit, types.void(array, types.intp, _SIMD))
    )


def _load(builder: ir.IRBuilder, address: ir.Value) -> ir.Value:
    return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)


def _store(builder: ir.IRBuilder, address: ir.Value, vector: ir.Value) -> None:
    builder.store(vector, builder.bitcast(address, _VECTOR.as_pointer()), align=4)


def _repeat(builder: ir.IRBuilder, scalar: ir.Value) -> ir.Value:
    first = builder.insert_element(_VECTOR(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), SIMD_WIDTH)(None))


def _multiply_add(builder: ir.IRBuilder, a: ir.Value, b: ir.Value, total: ir.Value) -> ir.Value:
    signature, name = ir.FunctionType(_VECTOR, [_VECTOR] * 3), f"llvm.fmuladd.v{SIMD_WIDTH}f32"
    fused = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(fused, [a, b, total])


def _add_pair_products(
    builder: ir.IRBuilder, a: ir.Value, b: ir.Value, total: ir.Value
) -> ir.Value:
    """LLVM knows this pattern as one instruction, such as x86's `pmaddwd`."""
    halves = (
        builder.bitcast(each, ir.VectorType(ir.IntType(16), 2 * SIMD_WIDTH)) for each in (a, b)
    )
    products = builder.mul(
        *(builder.sext(each, ir.VectorType(_INT, 2 * SIMD_WIDTH)) for each in halves)
    )
    even, odd = (
        builder.shuffle_vector(products, products, _WHOLE(list(range(first, 2 * SIMD_WIDTH, 2))))
        for first in (0, 1)
    )
    sums = builder.add(builder.bitcast(total, _WHOLE), builder.add(even, odd))
    return builder.bitcast(sums, _VECTOR)


def _minimum(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _clamp(builder: ir.IRBuilder, value: ir.Value, low: ir.Value, high: ir.Value) -> ir.Value:
    raised = builder.select(builder.fcmp_ordered(">", value, low), value, low)
    return _minimum(builder, raised, high)


def _at_most(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    bits = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(SIMD_WIDTH))
    return builder.zext(bits, ir.IntType(64))


def _where_unequal(builder: ir.IRBuilder, a: ir.Value, b: ir.Value, value: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_unordered("!=", a, b), value, _VECTOR(None))


def _lower_squared_gaps(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]
) -> ir.Value:
    eight = ir.VectorType(ir.DoubleType(), RUNNING_SUMS)
    starts = [
        builder.bitcast(context.make_array(kind)(context, builder, each).data, eight.as_pointer())
        for kind, each in zip(signature.args[:2], values, strict=False)
    ]
    total = cgutils.alloca_once_value(builder, eight(None))
    builder.store(eight(None), total)
    with cgutils.for_range(builder, values[2]) as loop:
        gaps = builder.fsub(*(builder.load(builder.gep(x, [loop.index]), align=8) for x in starts))
        builder.store(builder.fadd(builder.load(total), builder.fmul(gaps, gaps)), total)
    sums = [builder.extract_element(builder.load(total), _INT(at)) for at in range(RUNNING_SUMS)]
    while sums[1:]:
        sums = list(map(builder.fadd, sums[::2], sums[1::2], strict=True))
    return sums[0]


# The squared distance of two float64 rows over their first `eights` times 8 cells. Each of the 8
# has a running sum, as in NumPy's `sum`. numba would not put those in one vector.
squared_gaps: Operation = intrinsic(
    lambda typing, a, b, eights: (types.float64(a, b, types.intp), _lower_squared_gaps)
)
load = _reading(_load)  # The sixteen values of a float32 array from a flat offset on.
store = _writing(_store)
# One value of a float32 array, at a flat offset, in every element.
broadcast = _reading(lambda builder, address: _repeat(builder, builder.load(address)))
constant = _of_one(_repeat, _SIMD, types.float32)
add = _of_two(ir.IRBuilder.fadd)
subtract = _of_two(ir.IRBuilder.fsub)
multiply = _of_two(ir.IRBuilder.fmul)
minimum = _of_two(_minimum)  # The second, where the first is NaN.
at_most = _of_two(_at_most, types.int64)  # One bit for each element; NaN gives 0.
multiply_add = _of_three(_multiply_add)
clamp = _of_three(_clamp)
where_unequal = _of_three(_where_unequal)
# These two read a vector's bits as whole numbers: factors as pairs of int16, and sums as int32.
add_pair_products = _of_three(_add_pair_products)
whole_to_float = _of_one(
    lambda builder, a: builder.sitofp(builder.bitcast(a, _WHOLE), _VECTOR), _SIMD, _SIMD
)
# The position of the lowest set bit.
lowest_bit = _of_one(lambda builder, a: builder.cttz(a, ir.IntType(1)(0)), types.int64, types.int64)
count_bits = _of_one(ir.IRBuilder.ctpop, types.int64, types.int64)
