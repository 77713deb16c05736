"""The flat program's instructions, and the interpreter that applies each across the lanes."""

import math
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import elementary
from .jit import helper, inline
from .simd import (
    LANES,
    Width,
    absolute,
    first_lane,
    floor,
    many_lanes,
    one_lane,
    read,
    select,
    sqrt,
    write,
)

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Register = tuple[Any, Any, Width]

# An instruction is its code, then (register, mask) for the result and for each operand. A mask
# is WIDE where the register differs between lanes, and 0 where one number serves them all.
OPERANDS = 7
WIDE = -1
VECTOR_BYTES = 8 * LANES


class Op(IntEnum):
    """The graph's primitives, and some fused forms that round exactly as their parts would."""

    COPY = 0
    ADD = 1
    SUB = 2
    MUL = 3
    DIV = 4
    NEG = 5
    POW = 6
    ABS = 7
    SIGN = 8
    FLOOR = 9
    SQRT = 10
    EXP = 11
    EXPM1 = 12
    LOG = 13
    LOG1P = 14
    SINCOS = 15
    TANH = 16
    SIGMOID = 17
    SOFTPLUS = 18
    ATAN2 = 19
    MIN = 20
    MAX = 21
    LESS = 22
    AT_MOST = 23
    EQUAL = 24
    IF = 25
    CHAIN = 26
    MUL_ADD = 27
    MUL_SUB = 28
    SUB_MUL = 29
    MUL_MUL = 30
    TWO_MUL_ADD = 31
    DIV_ROOT = 32
    IF_AT_MOST = 33
    ADAPTIVE_STEP = 34
    AVERAGE_SQUARE = 35
    AVERAGES_AND_STEP = 36
    """TWO_MUL_ADD, AVERAGE_SQUARE and ADAPTIVE_STEP in one pass, the first two marked WAIT."""
    WAIT = 37
    MOD = 38


# The work of one lane, in additions. Any other instruction counts 1.
WORK: dict[int, int] = {
    **dict.fromkeys((Op.DIV, Op.SQRT), 10),
    **dict.fromkeys((Op.EXP, Op.EXPM1), 14),
    **dict.fromkeys(
        (
            Op.DIV_ROOT,
            Op.ADAPTIVE_STEP,
            Op.AVERAGES_AND_STEP,
            Op.SINCOS,
            Op.LOG,
            Op.TANH,
            Op.SIGMOID,
        ),
        22,
    ),
    **dict.fromkeys((Op.LOG1P, Op.SOFTPLUS), 45),
    **dict.fromkeys((Op.POW, Op.ATAN2, Op.MOD), 250),
}


@inline
def execute(code: Integers, first: int, last: int, lanes: int) -> None:
    """Run instructions whose registers have been replaced by addresses."""
    if lanes == 1:
        _execute(code, first, last, lanes, one_lane())
    else:
        _execute(code, first, last, lanes, many_lanes())


@inline
def _operand(code: Integers, index: int, number: int, width: Width) -> Register:
    return code[index, 3 + 2 * number], code[index, 4 + 2 * number], width


@inline
def _registers(code: Integers, index: Any, width: Width) -> tuple[Register, ...]:
    """The result and the first four operands."""
    a, b = _operand(code, index, 0, width), _operand(code, index, 1, width)
    c, d = _operand(code, index, 2, width), _operand(code, index, 3, width)
    return (code[index, 1], np.int64(WIDE), width), a, b, c, d


@inline
def _two_mul_add(out: Register, a: Register, b: Register, c: Register, d: Register, v: int) -> None:
    write(out, v, read(a, v) * read(b, v) + read(c, v) * read(d, v))


@inline
def _average_square(
    out: Register, a: Register, b: Register, c: Register, d: Register, v: int
) -> None:
    x = read(d, v)
    write(out, v, read(a, v) * read(b, v) + read(c, v) * (x * x))


@helper
def _execute(code: Integers, first: int, last: int, lanes: int, width: Width) -> None:
    for index in range(np.uint64(first), np.uint64(last)):
        op = code[index, 0]
        out, a, b, c, d = _registers(code, index, width)
        count = lanes if code[index, 2] else 1
        vectors = range(0, 8 * count, VECTOR_BYTES)
        if op == Op.COPY:
            for v in vectors:
                write(out, v, read(a, v))
        elif op == Op.ADD:
            for v in vectors:
                write(out, v, read(a, v) + read(b, v))
        elif op == Op.SUB:
            for v in vectors:
                write(out, v, read(a, v) - read(b, v))
        elif op == Op.MUL:
            for v in vectors:
                write(out, v, read(a, v) * read(b, v))
        elif op == Op.DIV:
            for v in vectors:
                write(out, v, read(a, v) / read(b, v))
        elif op == Op.MUL_ADD:
            for v in vectors:
                write(out, v, read(a, v) * read(b, v) + read(c, v))
        elif op == Op.MUL_SUB:
            for v in vectors:
                write(out, v, read(a, v) * read(b, v) - read(c, v))
        elif op == Op.SUB_MUL:
            for v in vectors:
                write(out, v, read(a, v) - read(b, v) * read(c, v))
        elif op == Op.MUL_MUL:
            for v in vectors:
                write(out, v, read(a, v) * read(b, v) * read(c, v))
        elif op == Op.TWO_MUL_ADD:
            for v in vectors:
                _two_mul_add(out, a, b, c, d, v)
        elif op == Op.DIV_ROOT:
            for v in vectors:
                write(out, v, read(a, v) / (sqrt(read(b, v)) + read(c, v)))
        elif op == Op.AVERAGE_SQUARE:
            for v in vectors:
                _average_square(out, a, b, c, d, v)
        elif op == Op.WAIT:
            continue
        elif op in (Op.ADAPTIVE_STEP, Op.AVERAGES_AND_STEP):
            # The divider sets the pace here, so the products around it come free.
            e, f = _operand(code, index, 4, width), _operand(code, index, 5, width)
            g = _operand(code, index, 6, width)
            averages = op == Op.AVERAGES_AND_STEP
            mean = _registers(code, np.int64(index) - 2 * averages, width)
            square = _registers(code, np.int64(index) - averages, width)
            for v in vectors:
                if averages:
                    _two_mul_add(mean[0], mean[1], mean[2], mean[3], mean[4], v)
                    _average_square(square[0], square[1], square[2], square[3], square[4], v)
                scale = sqrt(read(e, v) * read(f, v)) + read(g, v)
                write(out, v, read(a, v) - read(b, v) * read(c, v) * read(d, v) / scale)
        elif op == Op.NEG:
            for v in vectors:
                write(out, v, -read(a, v))
        elif op == Op.ABS:
            for v in vectors:
                write(out, v, absolute(read(a, v)))
        elif op == Op.SIGN:
            for v in vectors:
                x = read(a, v)
                write(out, v, select(x > 0.0, 1.0, select(x < 0.0, -1.0, x)))
        elif op == Op.FLOOR:
            for v in vectors:
                write(out, v, floor(read(a, v)))
        elif op == Op.SQRT:
            for v in vectors:
                write(out, v, sqrt(read(a, v)))
        elif op == Op.MIN:
            for v in vectors:
                x, y = read(a, v), read(b, v)
                write(out, v, select((x < y) | (x != x), x, y))
        elif op == Op.MAX:
            for v in vectors:
                x, y = read(a, v), read(b, v)
                write(out, v, select((x > y) | (x != x), x, y))
        elif op == Op.LESS:
            for v in vectors:
                write(out, v, select(read(a, v) < read(b, v), 1.0, 0.0))
        elif op == Op.AT_MOST:
            for v in vectors:
                write(out, v, select(read(a, v) <= read(b, v), 1.0, 0.0))
        elif op == Op.EQUAL:
            for v in vectors:
                write(out, v, select(read(a, v) == read(b, v), 1.0, 0.0))
        elif op == Op.IF:
            for v in vectors:
                write(out, v, select(read(a, v) != 0.0, read(b, v), read(c, v)))
        elif op == Op.IF_AT_MOST:
            for v in vectors:
                write(out, v, select(read(a, v) <= read(b, v), read(c, v), read(d, v)))
        elif op == Op.CHAIN:
            for v in vectors:
                x = read(a, v)
                write(out, v, select(x == 0.0, 0.0, x * read(b, v)))
        else:
            _execute_elementary(op, out, a, b, count)


@helper
def _execute_elementary(op: int, out: Register, a: Register, b: Register, count: int) -> None:
    vectors = range(0, 8 * count, VECTOR_BYTES)
    if op == Op.EXP:
        for v in vectors:
            write(out, v, elementary.exp(read(a, v)))
    elif op == Op.EXPM1:
        for v in vectors:
            write(out, v, elementary.expm1(read(a, v)))
    elif op == Op.LOG:
        for v in vectors:
            write(out, v, elementary.log(read(a, v)))
    elif op == Op.LOG1P:
        for v in vectors:
            write(out, v, elementary.log1p(read(a, v)))
    elif op == Op.TANH:
        for v in vectors:
            write(out, v, elementary.tanh(read(a, v)))
    elif op == Op.SIGMOID:
        for v in vectors:
            write(out, v, elementary.sigmoid(read(a, v)))
    elif op == Op.SOFTPLUS:
        for v in vectors:
            write(out, v, elementary.softplus(read(a, v)))
    elif op == Op.SINCOS:
        # A gradient needs the other of the pair, so both are made: the cosine goes to `b`.
        for v in vectors:
            sine, cosine = elementary.sincos(read(a, v))
            write(out, v, sine)
            write(b, v, cosine)
    else:
        # One lane at a time. Each write also fills the lanes after it, the padding among them.
        for offset in range(0, 8 * count, 8):
            x, y = first_lane(read(a, offset)), first_lane(read(b, offset))
            if op == Op.MOD:
                write(out, offset, np.mod(x, y))
            else:
                write(out, offset, x**y if op == Op.POW else math.atan2(x, y))
