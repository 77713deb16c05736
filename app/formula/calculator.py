"""What a calculator makes of a written sum: decimal arithmetic, with digits to spare.

The kernel's binary floats cannot answer that, since 0.3 - 0.1*3 is not 0 in them. Whatever a
calculator would call an error is NaN here.
"""

import math
import operator
from collections.abc import Callable, Mapping
from decimal import ROUND_FLOOR, Context, Decimal, localcontext
from functools import lru_cache
from typing import NamedTuple

from .syntax import Expr

CONTEXT = Context(prec=44, Emin=-9999, Emax=9999, traps=[])
_NAN, _ZERO, _ONE = Decimal("NaN"), Decimal(0), Decimal(1)
_PI = Decimal("3.14159265358979323846264338327950288419716939937510")
_NOISE = Decimal("1e-38")
"""A smaller share of a value is this calculator's own rounding: 3*(1/3) is 1."""
_MOST_TURNS = Decimal("1e22")
"""Beyond so many periods, too few digits are left to give a remainder."""


def _add(a: Decimal, b: Decimal) -> Decimal:
    total = a + b
    return _ZERO if abs(total) < abs(a) * _NOISE else total


def _sign(a: Decimal) -> Decimal:
    return a.compare(0)


def _comparison(holds: Callable[[Decimal, int], bool]) -> Callable[[Decimal, Decimal], Decimal]:
    return lambda a, b: Decimal(holds(_add(a, -b), 0))


def _floor(a: Decimal) -> Decimal:
    nearest = a.to_integral_value()
    return a.to_integral_value(ROUND_FLOOR) if _add(a, -nearest) else nearest


def _mod(a: Decimal, b: Decimal) -> Decimal:
    return _add(a, -b * _floor(a / b)) if abs(a / b) < _MOST_TURNS else _NAN


@lru_cache(maxsize=256)
def _power(base: Decimal, exponent: Decimal) -> Decimal:
    return base**exponent if exponent else _ONE


def _near_zero(function: Callable[[Decimal], Decimal]) -> Callable[[Decimal], Decimal]:
    """For a function that leaves 0 with slope 1, and whose formula cancels there."""
    return lambda a: a if a.adjusted() < -22 else function(a)


def _sin(a: Decimal) -> Decimal:
    if not abs(a) < _MOST_TURNS:
        return _NAN
    total = term = angle = a.remainder_near(2 * _PI)
    for n in range(2, 56, 2):
        term *= -angle * angle / (n * (n + 1))
        total += term
    return total


def _cos(a: Decimal) -> Decimal:
    return _sin(a + _PI / 2)


def _atan2(y: Decimal, x: Decimal) -> Decimal:
    size = max(abs(x), abs(y))
    if not size:
        return _ZERO
    # One step of Newton's method triples the digits of the float's answer.
    angle = Decimal(math.atan2(y / size + 0, x / size))
    sin, cos = _sin(angle), _cos(angle)
    return angle + (y * cos - x * sin) / (x * cos + y * sin)


_log1p = _near_zero(lambda a: (1 + a).ln())

OPERATIONS: dict[str, Callable[..., Decimal]] = {
    "+": _add,
    "-": lambda a, b: _add(a, -b),
    "*": operator.mul,
    "/": operator.truediv,
    "//": lambda a, b: _floor(a / b),
    "%": _mod,
    "^": _power,
    "negative": operator.neg,
    "<": _comparison(operator.lt),
    ">": _comparison(operator.gt),
    "<=": _comparison(operator.le),
    ">=": _comparison(operator.ge),
    "==": _comparison(operator.eq),
    "!=": _comparison(operator.ne),
    "abs": abs,
    "sign": _sign,
    "floor": _floor,
    "ceil": lambda a: -_floor(-a),
    "mod": _mod,
    "min": min,
    "max": max,
    "clip": lambda a, low, high: min(max(a, low), high),
    "relu": lambda a: max(a, _ZERO),
    "pow": _power,
    "sqrt": Decimal.sqrt,
    "square": lambda a: a * a,
    "hypot": lambda a, b: (a * a + b * b).sqrt(),
    "exp": Decimal.exp,
    "expm1": _near_zero(lambda a: a.exp() - 1),
    "log": Decimal.ln,
    "log1p": _log1p,
    "log2": lambda a: a.ln() / Decimal(2).ln(),
    "log10": Decimal.log10,
    "sigmoid": lambda a: 1 / (1 + (-a).exp()),
    "softplus": lambda a: max(a, _ZERO) + _log1p((-abs(a)).exp()),
    "sin": _sin,
    "cos": _cos,
    "tan": lambda a: _sin(a) / _cos(a),
    "asin": lambda a: _atan2(a, (1 - a * a).sqrt()),
    "acos": lambda a: _atan2((1 - a * a).sqrt(), a),
    "atan": lambda a: _atan2(a, _ONE),
    "atan2": _atan2,
    "sinh": _near_zero(lambda a: (a.exp() - (-a).exp()) / 2),
    "cosh": lambda a: (a.exp() + (-a).exp()) / 2,
    "tanh": _near_zero(lambda a: 1 - 2 / ((2 * a).exp() + 1)),
}


class Answer(NamedTuple):
    value: Decimal
    largest: Decimal
    """The size of the largest result on the way."""


def calculate(expr: Expr, names: Mapping[str, Decimal]) -> Answer:
    """Works out one coordinate, so any `norm` must have been written out."""
    results = [_ZERO]

    def value(part: Expr) -> Decimal:
        if part.kind == "name":
            return names[part.text]
        if part.kind == "number":
            return Decimal(part.text)
        operation = part.text if part.kind == "call" else part.kind
        if operation == "if":
            test = value(part.args[0])
            return value(part.args[1 if test else 2]) if test.is_finite() else _NAN
        args = [*map(value, part.args)]
        if not all(map(Decimal.is_finite, args)):
            return _NAN
        result = OPERATIONS[operation](*args)
        if not result.is_finite():
            return _NAN
        results.append(result)
        return result

    with localcontext(CONTEXT):
        return Answer(value(expr), max(map(Decimal.copy_abs, results)))
