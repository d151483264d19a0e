"""Machine instructions that numba does not reach by itself, for use inside kernels.

A vector is `LANES` consecutive entries of a flat int16 array. numba leaves loops as short as that scalar.
A kernel that uses them is always compiled.
"""

from typing import Any

from lloc_opt.runtime import clock
from lloc_opt.runtime.jit import Instruction

with clock.paused():
    from llvmlite import ir
    from numba import types

LANES = 32

_LANE = ir.IntType(16)
_VECTOR = ir.VectorType(_LANE, LANES)


def _vector_at(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


def _in_every_lane(builder: Any, number: Any) -> Any:
    zeros = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
    first = builder.insert_element(_VECTOR(None), builder.trunc(number, _LANE), ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, zeros)


def _fill(_: Any, target: Any, at: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, given: Any) -> None:
        builder.store(_in_every_lane(builder, given[2]), _vector_at(context, builder, target, *given[:2]), 2)

    return types.void(target, types.int64, types.int64), build


def _add_multiple(_: Any, target: Any, at: Any, source: Any, start: Any, factor: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, given: Any) -> None:
        sums = _vector_at(context, builder, target, *given[:2])
        terms = builder.load(_vector_at(context, builder, source, *given[2:4]), align=2)
        product = builder.mul(terms, _in_every_lane(builder, given[4]))
        builder.store(builder.add(builder.load(sums, align=2), product), sums, 2)

    return types.void(target, types.int64, source, types.int64, types.int64), build


def _lanes_under(_: Any, source: Any, start: Any, limit: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, given: Any) -> Any:
        vector = builder.load(_vector_at(context, builder, source, *given[:2]), align=2)
        is_under = builder.icmp_signed("<", vector, _in_every_lane(builder, given[2]))
        return builder.zext(builder.bitcast(is_under, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(source, types.int64, types.int64), build


fill: Any = Instruction(_fill)
add_multiple: Any = Instruction(_add_multiple)
lanes_under: Any = Instruction(_lanes_under)  # Returns a mask with one bit for each lane.
