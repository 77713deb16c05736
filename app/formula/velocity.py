"""Which of a rule's state is its velocity, found from what the rule computes."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from .formula import Formula
from .graph import constant

_Pairs = dict[str, tuple[float, ...]]
# A history with nothing special about it. The last step coasts, beyond any warm-up.
_WEIGHT = (0.83, 0.59)
_STEPS = ((1, (0.37, 0.71)), (2, (0.61, 0.29)), (10_000, (1e-30, 1e-30)))
_RATE = 0.01
# Each costs a pass over the rule.
_MOST_CANDIDATES = 4


class Velocity(NamedTuple):
    name: str
    holds_rate: bool
    """Whether it is in proportion to the rate, as in Keras's v = beta*v - lr*g."""


def _scaled(pair: tuple[float, ...], factor: float) -> tuple[float, ...]:
    return tuple(factor * value for value in pair)


def _alike(first: tuple[float, ...], second: tuple[float, ...]) -> bool:
    return all(math.isclose(a, b, rel_tol=1e-12) for a, b in zip(first, second, strict=True))


def _differ(first: tuple[float, ...], second: tuple[float, ...]) -> bool:
    return all(map(math.isfinite, (*first, *second))) and not _alike(first, second)


def velocity_of(rule: Formula, settings: Mapping[str, float]) -> Velocity | None:
    """The first state that turns round with the gradient, remembers it, and steers the step."""
    fixed = {name: (float(value),) * 2 for name, value in settings.items()}

    def step(
        state: _Pairs, at: int, side: float = 1, slope: float = 1, lr: float = _RATE
    ) -> _Pairs:
        t, g = _STEPS[at]
        given = {"w": _scaled(_WEIGHT, side), "g": _scaled(g, side * slope)}
        values = fixed | state | given | {"t": (t, t), "lr": (lr, lr)}
        scope = {name: tuple(map(constant, pair)) for name, pair in values.items()}
        list(rule.trace(scope))
        return {name: tuple(n.value or 0.0 for n in scope[name]) for name in (*rule.state, "w")}

    def history(side: float, slope: float, lr: float = _RATE) -> _Pairs:
        rest: _Pairs = dict.fromkeys(rule.state, (0.0, 0.0))
        return step(step(rest, 0, side, slope, lr), 1, side, slope, lr)

    if not rule.state:
        return None
    state, mirrored, uphill = history(1, 1), history(-1, 1), history(1, -1)
    # An average of squares ignores the mirror, and an average of the weights ignores the slope.
    candidates = [
        name
        for name in rule.state
        if _alike(mirrored[name], _scaled(state[name], -1))
        and not _alike(uphill[name], state[name])
    ]
    onward = step(state, 2)
    for name in candidates[:_MOST_CANDIDATES]:
        turned = step(state | {name: _scaled(state[name], -1)}, 2)
        if _differ(turned[name], onward[name]) and _differ(turned["w"], onward["w"]):
            doubled = history(1, 1, 2 * _RATE)[name]
            return Velocity(name, _alike(doubled, _scaled(state[name], 2)))
    return None
