"""Elementary functions on a vector of lanes, within a few units in the last place.

The C library takes one number at a time, which would dominate a map's cost. Each function here
reduces its argument to a small interval and sums a Taylor series there.
"""

import math

from .jit import inline
from .simd import (
    Vec,
    absolute,
    any_lane,
    bits_or,
    exponent_to_mantissa,
    floor,
    mantissa_to_exponent,
    muladd,
    select,
    slow_cos,
    slow_log,
    slow_sin,
)

# Adding this rounds to a whole number and leaves it in the mantissa's low bits.
_ROUNDER = 1.5 * 2.0**52
# Leading parts end in zeros, so that a whole multiple of them is exact.
_LN2 = (0.6931471803691238, 1.9082149292705877e-10)
_HALF_PI = (1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21)
_LARGEST_REDUCED_ANGLE = 1e6

_EXP = tuple(1 / math.factorial(n) for n in range(13, 1, -1))
_SIN = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(7, 0, -1))
_COS = tuple((-1) ** n / math.factorial(2 * n) for n in range(8, 0, -1))
_ATANH = tuple(2 / (2 * n + 1) for n in range(10, 0, -1))


@inline
def _polynomial(x: Vec, coefficients: tuple[float, ...]) -> Vec:
    value = muladd(coefficients[0], x, coefficients[1])
    for index in range(2, len(coefficients)):
        value = muladd(value, x, coefficients[index])
    return value


@inline
def _two_to(whole: Vec) -> Vec:
    return mantissa_to_exponent(whole + (_ROUNDER + 1023.0))


@inline
def _split_exp(x: Vec) -> tuple[Vec, Vec]:
    """`k` and `p` with exp(x) = 2^k (1 + p)."""
    k = muladd(x, 1 / math.log(2), _ROUNDER) - _ROUNDER
    rest = muladd(k, -_LN2[1], muladd(k, -_LN2[0], x))
    return k, muladd(rest * rest, _polynomial(rest, _EXP), rest)


@inline
def exp(x: Vec) -> Vec:
    vanishes = x < -745.2
    k, p = _split_exp(select(vanishes, 0.0, select(x > 710.0, 710.0, x)))
    # Two factors reach the subnormal numbers and infinity, which one cannot hold.
    half = floor(k * 0.5)
    return select(vanishes, 0.0, (1.0 + p) * _two_to(half) * _two_to(k - half))


@inline
def expm1(x: Vec) -> Vec:
    k, p = _split_exp(select(x < -40.0, -40.0, select(x > 710.0, 710.0, x)))
    half_scale = _two_to(k - 1.0)
    return 2.0 * muladd(half_scale, p, half_scale - 0.5)


@inline
def log(x: Vec) -> Vec:
    k = bits_or(exponent_to_mantissa(x * math.sqrt(2)), 2.0**52) - (2.0**52 + 1023.0)
    f = x * _two_to(-k) - 1.0
    s = f / (2.0 + f)
    near_one = f - s * (f - s * s * _polynomial(s * s, _ATANH))
    value = muladd(k, _LN2[0], muladd(k, _LN2[1], near_one))
    extreme = (x < 1e-300) | (x > 1e300)
    if any_lane(extreme):
        value = select(extreme, slow_log(x), value)
    return value


@inline
def log1p(x: Vec) -> Vec:
    rounded = 1.0 + x
    lost = x - (rounded - 1.0)
    return log(rounded) + select(absolute(lost) > 0.0, lost / rounded, 0.0)


@inline
def sincos(x: Vec) -> tuple[Vec, Vec]:
    k = muladd(x, 2 / math.pi, _ROUNDER) - _ROUNDER
    r = muladd(k, -_HALF_PI[2], muladd(k, -_HALF_PI[1], muladd(k, -_HALF_PI[0], x)))
    square = r * r
    s = muladd(r * square, _polynomial(square, _SIN), r)
    c = muladd(square, _polynomial(square, _COS), 1.0)
    quadrant = muladd(floor(k * 0.25), -4.0, k)
    odd = absolute(quadrant - 2.0) == 1.0
    sine, cosine = select(odd, c, s), select(odd, s, c)
    sine = select(quadrant > 1.5, -sine, sine)
    cosine = select(absolute(quadrant - 1.5) < 1.0, -cosine, cosine)
    large = absolute(x) > _LARGEST_REDUCED_ANGLE
    if any_lane(large):
        return select(large, slow_sin(x), sine), select(large, slow_cos(x), cosine)
    return sine, cosine


@inline
def tanh(x: Vec) -> Vec:
    shrunk = expm1(-2.0 * absolute(x))
    ratio = shrunk / (shrunk + 2.0)
    return select(x > 0.0, -ratio, ratio)


@inline
def sigmoid(x: Vec) -> Vec:
    small = exp(-absolute(x))
    return select(x < 0.0, small, 1.0) / (1.0 + small)


@inline
def softplus(x: Vec) -> Vec:
    return select(x < 0.0, 0.0, x) + log1p(exp(-absolute(x)))
