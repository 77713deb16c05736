"""A Numba type for a vector of float64 lanes, so that kernel code is vectorised by construction.

LLVM splits a vector into whatever registers the processor has. Code written on it compiles once
for each width, with the same rounding in both. All of this exists only in compiled functions.
"""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 32
Vec: TypeAlias = Any
Width: TypeAlias = Any

_DOUBLE, _INDEX = ir.DoubleType(), ir.IntType(32)


class _LanesType(types.Type):
    """Lanes of numbers, or the mask that comparing them gives."""

    def __init__(self, lanes: int, is_mask: bool = False) -> None:
        super().__init__(f"{'Mask' if is_mask else 'Vec'}{lanes}")
        self.lanes, self.is_mask = lanes, is_mask


class _WidthType(types.Dummy):
    """Carries a number of lanes in its type alone."""

    def __init__(self, lanes: int) -> None:
        super().__init__(f"Width{lanes}")
        self.lanes = lanes


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        element = ir.IntType(1) if kind.is_mask else _DOUBLE
        super().__init__(manager, kind, ir.VectorType(element, kind.lanes))


register_model(_WidthType)(models.OpaqueModel)


def _widen(builder: Any, value: Any, lanes: int) -> Any:
    """A float as equal lanes; anything else as it is."""
    if value.type != _DOUBLE:
        return value
    first = builder.insert_element(ir.VectorType(_DOUBLE, lanes)(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, lanes)(None))


def _lanes_of(kinds: Any) -> int:
    return next((kind.lanes for kind in kinds if isinstance(kind, _LanesType)), 0)


def _mask(lanes: int) -> _LanesType:
    return _LanesType(lanes, is_mask=True)


def _define(function: Any, arity: int, emit: Callable[..., Any], result: Any = _LanesType) -> None:
    """Teach Numba `function` on lanes. `emit` takes the IR builder and the arguments."""

    def lower(_context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = _lanes_of(signature.args)
        return emit(builder, *(_widen(builder, argument, lanes) for argument in args))

    def typed(*kinds: Any) -> Any:
        return result(_lanes_of(kinds)) if _lanes_of(kinds) else None

    # Numba reads the typer's parameter list, so it cannot take *args.
    typers = (lambda a: typed(a), lambda a, b: typed(a, b), lambda a, b, c: typed(a, b, c))  # noqa: PLW0108
    type_callable(function)(lambda _: typers[arity - 1])
    for kinds in product((_LanesType, types.Float), repeat=arity):
        if _LanesType in kinds:
            lower_builtin(function, *kinds)(lower)


def _primitive(
    arity: int, emit: Callable[..., Any], result: Any = _LanesType
) -> Callable[..., Vec]:
    def function(*_: Vec) -> Vec:
        raise TypeError("Lanes exist only in compiled code.")

    _define(function, arity, emit, result)
    return function


def _llvm(name: str, arity: int = 1) -> Callable[..., Vec]:
    def emit(builder: Any, *args: Any) -> Any:
        vector = args[0].type
        kind, full_name = (
            ir.FunctionType(vector, [vector] * arity),
            f"llvm.{name}.v{vector.count}f64",
        )
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), args)

    return _primitive(arity, emit)


def _comparison(sign: str) -> Callable[..., Any]:
    compare = ir.IRBuilder.fcmp_unordered if sign == "!=" else ir.IRBuilder.fcmp_ordered
    return lambda builder, a, b: compare(builder, sign, a, b)


_define(operator.add, 2, ir.IRBuilder.fadd)
_define(operator.sub, 2, ir.IRBuilder.fsub)
_define(operator.mul, 2, ir.IRBuilder.fmul)
_define(operator.truediv, 2, ir.IRBuilder.fdiv)
_define(operator.neg, 1, ir.IRBuilder.fneg)
_define(operator.or_, 2, ir.IRBuilder.or_, _mask)
_define(operator.and_, 2, ir.IRBuilder.and_, _mask)
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "eq": "==", "ne": "!="}.items():
    _define(getattr(operator, _name), 2, _comparison(_sign), _mask)


def _on_bits(method: Callable[..., Any], shift: int = 0) -> Callable[..., Vec]:
    def emit(builder: Any, *args: Any) -> Any:
        integers = ir.VectorType(ir.IntType(64), args[0].type.count)
        bits = [builder.bitcast(argument, integers) for argument in args]
        second = integers([shift] * integers.count) if shift else bits[1]
        return builder.bitcast(method(builder, bits[0], second), args[0].type)

    return _primitive(1 if shift else 2, emit)


def _any(builder: Any, mask: Any) -> Any:
    packed = ir.IntType(mask.type.count)
    return builder.icmp_unsigned("!=", builder.bitcast(mask, packed), packed(0))


def _first(builder: Any, a: Any) -> Any:
    return builder.extract_element(a, _INDEX(0))


def _total(builder: Any, a: Any) -> Any:
    while half := a.type.count // 2:
        picks = (ir.VectorType(_INDEX, half)(list(range(at, at + half))) for at in (0, half))
        a = builder.fadd(*[builder.shuffle_vector(a, a, pick) for pick in picks])
    return _first(builder, a)


select = _primitive(3, ir.IRBuilder.select)
any_lane = _primitive(1, _any, lambda _: types.boolean)
total = _primitive(1, _total, lambda _: types.float64)
first_lane = _primitive(1, _first, lambda _: types.float64)
bits_or = _on_bits(ir.IRBuilder.or_)
mantissa_to_exponent = _on_bits(ir.IRBuilder.shl, 52)
exponent_to_mantissa = _on_bits(ir.IRBuilder.lshr, 52)
absolute, floor, sqrt = _llvm("fabs"), _llvm("floor"), _llvm("sqrt")
muladd = _llvm("fmuladd", 3)
# These call the C library once for each lane.
slow_sin, slow_cos, slow_log = _llvm("sin"), _llvm("cos"), _llvm("log")


def _width(lanes: int) -> Callable[[], Width]:
    def typed(_: Any) -> Any:
        return _WidthType(lanes)(), lambda context, *_: context.get_dummy_value()

    typed.__name__ = f"width_{lanes}"
    return intrinsic(typed)  # type: ignore[no-any-return]


one_lane, many_lanes = _width(1), _width(LANES)


def _pointer(builder: Any, register: Any, offset: Any, pointee: Any) -> Any:
    address = builder.extract_value(register, 0)
    return builder.inttoptr(builder.add(address, offset), pointee.as_pointer())


@intrinsic
def read(_: Any, register: Any, offset: Any) -> Any:
    """The vector at a byte offset of `(address, wide, width)`.

    A register that is not wide holds one number, which every lane reads.
    """
    vector = ir.VectorType(_DOUBLE, register[2].lanes)

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        source, at = args
        if vector.count == 1:
            return builder.load(_pointer(builder, source, at, vector), align=8)
        slot = cgutils.alloca_once(builder, vector)
        is_wide = cgutils.is_true(builder, builder.extract_value(source, 1))
        with builder.if_else(is_wide) as (wide, shared):
            with wide:
                builder.store(builder.load(_pointer(builder, source, at, vector), align=8), slot)
            with shared:
                number = builder.load(_pointer(builder, source, at.type(0), _DOUBLE))
                builder.store(_widen(builder, number, vector.count), slot)
        return builder.load(slot)

    return _LanesType(vector.count)(register, types.int64), emit


@intrinsic
def write(_: Any, register: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        vector = _widen(builder, args[2], register[2].lanes)
        builder.store(vector, _pointer(builder, args[0], args[1], vector.type), align=8)
        return context.get_dummy_value()

    return types.void(register, types.int64, value), emit
