"""Numbers as the page writes them, and the ranges and ticks of axes."""

import math
import sys
from collections.abc import Iterable

import numpy as np

from ..engine.instructions import Floats

Range = tuple[float, float]
Tick = tuple[float, str]
_LARGEST = sys.float_info.max
_MOST_DECADES = 8


def _with_exponent(value: float) -> str:
    return np.format_float_scientific(value, trim="-", exp_digits=1).replace("e+", "e")


def brief(value: float | None, digits: int = 3) -> str:
    if value is None or not math.isfinite(value):
        return "–"
    # A tie goes away from zero, as in JavaScript.
    nudged = math.nextafter(value, value * 2) if value and digits < 15 else value
    short = float(f"{nudged:.{digits}g}") + 0.0
    if value == 0 or 1e-3 <= abs(value) < 1e5:
        return repr(short).removesuffix(".0").replace("-", "−")
    return _with_exponent(short if math.isfinite(short) else value).replace("-", "−")


def in_full(value: float) -> str:
    """A setting with all its digits, so that typing it in gives the same run."""
    is_plain = value == 0 or 1e-4 <= value < 1e5
    return repr(float(value)).removesuffix(".0") if is_plain else _with_exponent(value)


def loss_text(loss: float, floor: float | None, target: float | None) -> str:
    """With the digits that tell the target from the minimum."""
    least, margin = abs(floor or 0), (target or 0) - (floor or 0)
    if margin <= 0 or not abs(loss) < 2 * least:
        return brief(loss)
    return brief(loss, min(max(math.ceil(math.log10(least) - math.log10(margin)) + 1, 3), 7))


def time_text(time: float) -> str:
    return str(int(time)) if time == int(time) else brief(time, 3 if time < 100 else 5)


def extent(arrays: Iterable[Floats], above: float = -math.inf) -> Range:
    """The least and greatest finite values. With none, the first is the greater."""
    kept = [each[(each > above) & (each < math.inf)] for each in arrays]
    return (
        min((float(each.min()) for each in kept if each.size), default=math.inf),
        max((float(each.max()) for each in kept if each.size), default=-math.inf),
    )


def padded(span: Range, share: float = 0.06) -> Range:
    low, high = span
    if not low <= high:
        return 0, 1
    # Differences in the last digits are rounding, and would be drawn as wild swings.
    is_level = high / 2 - low / 2 <= 1e-13 * abs(high)
    margin = (abs(high) / 10 or 1) if is_level else high * share - low * share
    return max(low - margin, -_LARGEST), min(high + margin, _LARGEST)


def decades(arrays: Iterable[Floats], most: int) -> Range:
    """The exponents of whole decades that hold the values."""
    low, high = extent(arrays, 0)
    if low > high:
        return 0, 1
    top = math.floor(math.log10(high)) + 1
    return max(math.ceil(math.log10(low)) - 1, top - most), top


def typical_decades(arrays: list[Floats]) -> Range:
    """As `static/js/dock/decades.js`: all the values, or if they span too much, not the spikes."""
    bottom, top = decades(arrays, sys.maxsize)
    if top - bottom <= _MOST_DECADES:
        return bottom, top
    typical = []
    for each in arrays:
        if len(kept := each[(each > 0) & (each < math.inf)]):
            tenth = len(kept) // 10
            # A quick descent is over within a tenth of the steps, and its start is no spike.
            typical += [kept[:1], np.sort(kept)[[tenth, -1 - tenth]]]
    low, high = decades(typical, sys.maxsize)
    return max(low - 1, bottom), min(high + 1, top)


def even_ticks(span: Range, count: float) -> list[Tick]:
    """At most about `count` round values, with the digits that tell them apart."""
    low, high = sorted(span)
    gap = max(high / count - low / count, 1e-15 * max(-low, high), 1e-300)
    decade = 10.0 ** math.floor(math.log10(gap))
    step = decade * next(each for each in (1, 2, 5, 10) if each * decade >= gap * (1 - 1e-9))
    digits = min(math.ceil(math.log10(max(-low, high, decade) / decade)) + 1, 15)
    places = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [(at * step, brief(at * step, digits)) for at in places[:40]]


def log_ticks(exponents: Range, count: float) -> list[Tick]:
    """Powers of ten, with values between them where there are few."""
    low, high = sorted(exponents)
    if high - low < 1:
        return even_ticks((10.0 ** min(low, 308), 10.0 ** min(high, 308)), count + 1)
    room = count / (high - low)
    stride = math.ceil(1 / room)
    leads = (1,) if high - low > 3 or room < 2 else (1, 3) if room < 3.3 else (1, 2, 5)
    values = [
        float(f"{lead}e{power * stride}")
        for power in range(math.floor(low / stride), math.floor(high / stride) + 1)
        for lead in leads
        if low - 1e-9 <= power * stride + math.log10(lead) <= high + 1e-9
    ]
    return [(value, brief(value)) for value in values if 0 < value < math.inf]
