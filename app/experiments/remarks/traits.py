"""What kind of rule an optimizer has, found from what it computes and not from its name."""

import math
from functools import lru_cache
from typing import NamedTuple

from ...catalog.parameters import Setting
from ...formula.formula import Formula
from ...formula.graph import Node, constant
from ...formula.velocity import velocity_of
from ...runs.plan import Optimizer


class Traits(NamedTuple):
    ignores_weights: bool
    """It has no pull on the weights, such as weight decay."""
    has_velocity: bool


def _way(rule: Formula, settings: dict[str, Setting], start: float) -> float:
    """How far a few steps go, under a steady gradient."""
    values = dict.fromkeys(rule.state, 0.0) | settings | {"w": start}
    scope: dict[str, tuple[Node, ...]] = {
        name: (constant(float(value)),) * 2 for name, value in values.items()
    }
    # The last is beyond any warm-up.
    for step in (1, 2, 10_000):
        given = {"g": 0.37, "lr": 0.01, "t": float(step)}
        scope |= {name: (constant(value),) * 2 for name, value in given.items()}
        list(rule.trace(scope))
    end = scope["w"][0].value
    return math.nan if end is None else end - start


@lru_cache(maxsize=256)
def _traits(rule: Formula, items: tuple[tuple[str, Setting], ...]) -> Traits:
    settings = dict(items)
    ignores_weights = math.isclose(_way(rule, settings, 0.83), _way(rule, settings, -0.59))
    return Traits(ignores_weights, velocity_of(rule, settings) is not None)


def traits_of(optimizer: Optimizer) -> Traits:
    return _traits(optimizer.rule.definition.formula, tuple(optimizer.rule.settings.items()))
