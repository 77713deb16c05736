"""A float written to a chosen number of digits, so that no two of its forms disagree."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from .calculator import CONTEXT
from .syntax import Expr

FEWEST, MOST = 4, 17
_TRUSTED = 13
"""Later digits are taken for the float's noise, so that 0.30000000000000004 is written 0.3."""
_LONGEST_SETTING = 10
_LARGEST_DENOMINATOR = 1000
_PLAIN_EXPONENTS = range(-3, 5)


class Numeral(NamedTuple):
    text: str
    value: Decimal
    """What the text says, to the letter."""
    digits: int
    """How many of the float's digits it stands for, with any zeros that are left off."""

    def expr(self) -> Expr:
        top, _, bottom = self.text.removeprefix("-").partition("/")
        size = Expr("number", top)
        size = Expr("/", args=(size, Expr("number", bottom))) if bottom else size
        return Expr("negative", args=(size,)) if self.text[0] == "-" else size


NOT_FINITE = Numeral("not finite", Decimal("NaN"), MOST)


@cache
def _context(digits: int) -> Context:
    return Context(prec=digits, rounding=ROUND_HALF_UP, traps=[])


def rounded(value: Decimal, digits: int) -> Decimal:
    """To significant digits as at school: a half goes away from zero."""
    return _context(digits).plus(value)


def _figures(value: Decimal) -> tuple[int, ...]:
    return CONTEXT.normalize(value).as_tuple().digits


def _text(value: Decimal) -> str:
    plain = value.adjusted() in _PLAIN_EXPONENTS
    return f"{value:f}" if plain else f"{value:e}".replace("e+", "e")


def _rounds_two_ways(exact: Decimal, meant: Decimal, digits: int) -> bool:
    """Whether a reader who met this form and another could think that one was wrongly rounded."""
    short = rounded(exact, digits)
    if short == meant:
        return False
    # 0.12345 is not cut to four digits, and 0.123449, which is 0.1234, is never written 0.12345.
    whole, cut = _figures(meant), _figures(short)
    return (len(whole) == digits + 1 and whole[-1] == 5) or (
        len(cut) > FEWEST and cut[-1] == 5 and short.copy_abs() > exact.copy_abs()
    )


@lru_cache(maxsize=1024)
def numeral(value: float, digits: int) -> Numeral:
    """`value` correctly rounded, to `digits` or as few more as are needed."""
    if not math.isfinite(value):
        return NOT_FINITE
    exact = Decimal(value or 0)
    meant = rounded(exact, _TRUSTED)
    if exact.adjusted() in _PLAIN_EXPONENTS:
        # A zero that only held a place, as in 12350, would pass for a digit.
        digits = max(digits, exact.adjusted() + 1)
    while digits < MOST and _rounds_two_ways(exact, meant, digits):
        digits += 1
    short = rounded(exact, digits)
    # Closing zeros stay where they show that the value was rounded: 1.000 is not 1.
    return Numeral(_text(CONTEXT.normalize(short) if short == meant else short), short, digits)


@lru_cache(maxsize=1024)
def setting(value: float, digits: int) -> Numeral:
    """As it was typed, if that was short: 0.99999, or 2/11. Only the float's last digits differ."""
    if digits <= _TRUSTED and math.isfinite(value):
        typed = Decimal(repr(value or 0))
        if len(_figures(typed)) <= _LONGEST_SETTING:
            return Numeral(_text(CONTEXT.normalize(typed)), typed, _TRUSTED)
        ratio = Fraction(value).limit_denominator(_LARGEST_DENOMINATOR)
        if float(ratio) == value and abs(ratio.numerator) <= _LARGEST_DENOMINATOR:
            return Numeral(str(ratio), CONTEXT.divide(*ratio.as_integer_ratio()), _TRUSTED)
    return numeral(value, digits)
