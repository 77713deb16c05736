"""The values that the tuner may try. All are short, so what is printed is what was run."""

import math
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Literal

import numpy as np

from ..catalog.parameters import Setting
from ..engine.instructions import Floats
from ..runs.plan import Optimizer
from ..scenario.choices import tidy
from ..surfaces.surface import BUILT_IN_TOLERANCE

Betas = bool | Literal["first"]
Range = tuple[float, float]

# Neighbouring rates differ by 1% to 2.5%, which is less than any nudge that they must survive.
_FINE = (*range(100, 200, 2), *range(200, 400, 5), *range(400, 1000, 10))
_COARSE = (100, 300)
_FEWEST_RATES = 16
_BETAS = np.array(
    [*(step / 20 for step in range(19)), 0.92, 0.95, 0.97, 0.98, 0.99, 0.995, 0.998, 0.999]
)
_FIRST_STEPS = (1e-12, 1.0)
"""The range of Adadelta's eps."""
_TINY_UNITS = -2
"""From this power of ten down, a loss's gradients come near eps."""


@lru_cache(maxsize=256)
def _decade(power: int, hundredths: tuple[int, ...]) -> Floats:
    # Read from text, since a product would be 0.07000000000000001.
    return np.array([float(f"{each}e{power - 2}") for each in hundredths])


def _within(span: Range, hundredths: tuple[int, ...]) -> Floats:
    first, last = (math.floor(math.log10(end)) for end in span)
    values = np.concatenate([_decade(power, hundredths) for power in range(first, last + 2)])
    return values[(span[0] <= values) & (values <= span[1])]


def coarse_rates(span: Range) -> Floats:
    return _within(span, _COARSE)


def fine_rates(span: Range) -> Floats:
    """Rates of two or three digits, or of as many as a narrow range needs."""
    values = _within(span, _FINE)
    for digits in range(3, 18):
        if len(values) >= _FEWEST_RATES:
            break
        spread = [tidy(rate, digits) for rate in np.geomspace(*span, 4 * _FEWEST_RATES)]
        values = np.unique([rate for rate in spread if span[0] <= rate <= span[1]])
    return values


def setting_ladders(
    optimizer: Optimizer, betas: Betas, held: Collection[str], tolerance: float
) -> dict[str, Floats]:
    """The settings to tune beside the rate, each with its values."""
    if not betas:
        return {}
    parameters = optimizer.rule.parameters
    memories = [name for name, each in parameters.items() if each.scale == "near_one"]
    # Adadelta's eps sets its first step, and matters far more than its memory.
    eps_is_a_rate = optimizer.entry is not None and optimizer.entry.name == "adadelta"
    count = 2 if betas is True else 0 if eps_is_a_rate else 1
    ladders = dict.fromkeys(memories[:count], _BETAS)
    # The default eps suits the units of the built-in surfaces.
    units = round(math.log10(tolerance / BUILT_IN_TOLERANCE))
    if eps_is_a_rate:
        ladders["eps"] = _within(_FIRST_STEPS, _COARSE)
    elif "eps" in parameters and units <= _TINY_UNITS:
        # Else eps swamps the divisor, and the units decide the result. Some rules add it to the
        # gradient's square, so it shrinks by the square.
        shrunk = optimizer.rule.settings["eps"] * 10.0 ** max(2 * units, -280)
        ladders["eps"] = np.array([tidy(shrunk)])
    return {name: values for name, values in ladders.items() if name not in held}


def exactly(value: float) -> str:
    """Short text that reads back as the same number."""
    short = f"{value:g}"
    return short if float(short) == value else repr(value)


def written(settings: Mapping[str, Setting]) -> list[str]:
    """Each name with its exact value."""
    return [
        f"{name} {('off', 'on')[value] if isinstance(value, bool) else exactly(value)}"
        for name, value in settings.items()
    ]
