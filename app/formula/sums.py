"""A line of a rule with numbers for its names, and just enough digits for the sum to work out."""

import sys
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Literal, NamedTuple

from .calculator import CONTEXT, calculate
from .numerals import FEWEST, MOST, NOT_FINITE, Numeral, numeral, rounded
from .syntax import Expr

Operand = Callable[[int], Numeral]
"""A value, written to at least so many digits."""
Scope = Mapping[str, tuple[Operand, Operand]]
"""Each name along x and along y."""
Obstacle = Literal["rounding", "overflow", "not finite"]

_LARGEST_FLOAT = Decimal(sys.float_info.max)
_TWO = Expr("number", "2")
_SPARE_DIGITS = 5
"""A sum keeps this far from a tie, which one calculator would round up and another down."""
_LONGEST_RESULT = FEWEST + 2


class Sum(NamedTuple):
    written: Expr
    result: Numeral
    obstacle: Obstacle | None
    """Why no digits make the sum equal its result, if none do."""


def _is_norm(expr: Expr) -> bool:
    return (expr.kind, expr.text) == ("call", "norm")


def written_size(expr: Expr) -> int:
    """How many parts it has once written out. Each `norm` doubles what it holds."""
    return 1 + (1 + _is_norm(expr)) * sum(map(written_size, expr.args))


def _along(expr: Expr, axis: int, scope: Scope, operands: dict[str, Operand]) -> Expr:
    """One coordinate's expression. Its names are keys, which are added to `operands`."""
    if expr.kind == "name":
        pair = scope[expr.text]
        key = f"{expr.text} {pair.index(pair[axis])}"
        operands[key] = pair[axis]
        return Expr("name", key)
    if _is_norm(expr):
        both = (_along(expr.args[0], each, scope, operands) for each in (0, 1))
        squares = tuple(Expr("^", args=(part, _TWO)) for part in both)
        return Expr("call", "sqrt", (Expr("+", args=squares),))
    return Expr(expr.kind, expr.text, tuple(_along(a, axis, scope, operands) for a in expr.args))


def _filled(expr: Expr, numerals: Mapping[str, Numeral]) -> Expr:
    if expr.kind == "name":
        return numerals[expr.text].expr()
    return Expr(expr.kind, expr.text, tuple(_filled(part, numerals) for part in expr.args))


def _values(numerals: Mapping[str, Numeral]) -> dict[str, Decimal]:
    return {key: each.value for key, each in numerals.items()}


def _shortest(
    expr: Expr, operands: Mapping[str, Operand], result: Numeral
) -> dict[str, Numeral] | None:
    """All operands gain digits until the sum works, then each gives back what it can."""

    def works(numerals: Mapping[str, Numeral]) -> bool:
        value = calculate(expr, _values(numerals)).value
        margin = CONTEXT.scaleb(value, -result.digits - _SPARE_DIGITS)
        below, above = CONTEXT.subtract(value, margin), CONTEXT.add(value, margin)
        return rounded(below, result.digits) == result.value == rounded(above, result.digits)

    for enough in range(FEWEST, MOST + 1):
        numerals = {key: operand(enough) for key, operand in operands.items()}
        if works(numerals):
            break
    else:
        return None
    for key, operand in operands.items():
        for digits in range(FEWEST, enough):
            shorter = operand(digits)
            if shorter.value == numerals[key].value or works(numerals | {key: shorter}):
                numerals[key] = shorter
                break
    return numerals


def _obstacle(expr: Expr, operands: Mapping[str, Operand], result: Numeral) -> Obstacle:
    answer = calculate(expr, {key: operand(MOST).value for key, operand in operands.items()})
    if answer.largest > _LARGEST_FLOAT:
        return "overflow"
    return "not finite" if answer.value.is_nan() or result is NOT_FINITE else "rounding"


def worked(line: Expr, axis: int, scope: Scope, value: float) -> Sum:
    """`line` along one axis, where the run gave it `value`."""
    operands: dict[str, Operand] = {}
    expr = _along(line, axis, scope, operands)
    usual = numeral(value, FEWEST)
    if usual is not NOT_FINITE:
        # A result that lies on a tie needs more digits.
        for result in dict.fromkeys(numeral(value, n) for n in (FEWEST, _LONGEST_RESULT)):
            if (numerals := _shortest(expr, operands, result)) is not None:
                return Sum(_filled(expr, numerals), result, None)
    numerals = {key: operand(FEWEST) for key, operand in operands.items()}
    return Sum(_filled(expr, numerals), usual, _obstacle(expr, operands, usual))
