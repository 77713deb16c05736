"""The inside of each step. Index k belongs to the step from point k to point k + 1."""

from dataclasses import dataclass

import numpy as np

from ..engine.program import Rows
from ..formula.velocity import velocity_of
from ..scenario.arrays import Series
from .plan import Optimizer, Plan


@dataclass
class Pair:
    x: Series
    y: Series


@dataclass
class Line:
    name: str
    x: Series
    y: Series


@dataclass
class Curvature:
    """The Hessian's eigenvalues at each point, and the direction of `high` in radians."""

    low: Series
    high: Series
    angle: Series


@dataclass
class Details:
    gradient: Pair
    """As the rule saw it: after batching, noise and clipping."""
    gradient_norm: Series
    rate: Series
    update: Pair
    effective_rate: Pair
    """The size of the update over that of the velocity, or of the gradient if there is none."""
    state: dict[str, Pair]
    velocity: str | None
    """Which of `state` averages the gradient."""
    lines: list[Line]
    """The value that each line of the rule assigns."""
    curvature: Curvature


def traced_values(optimizer: Optimizer) -> int:
    """How many numbers each step adds to a run with details."""
    formula = optimizer.rule.definition.formula
    return 14 + 2 * (len(formula.lines) + len(formula.state))


@np.errstate(all="ignore")
def details_of(plan: Plan, optimizer: Optimizer, trace: Rows) -> Details:
    formula = optimizer.rule.definition.formula
    x, y = trace["x"], trace["y"]
    rate, gx, gy = (trace[name][1:] for name in ("rate", "gradient.x", "gradient.y"))
    lines = [
        Line(line.target, trace[f"line.{at}.x"][1:], trace[f"line.{at}.y"][1:])
        for at, line in enumerate(formula.lines)
    ]
    state = {line.name: Pair(line.x, line.y) for line in lines if line.name in formula.state}
    velocity = velocity_of(formula, optimizer.rule.settings)
    direction = state[velocity.name] if velocity else Pair(gx, gy)
    if velocity and velocity.holds_rate:
        direction = Pair(direction.x / rate, direction.y / rate)
    update = Pair(np.diff(x), np.diff(y))
    # A step that is lost in the position's last digits says nothing about the rate.
    effective = [
        np.where(np.abs(step) < 100 * np.spacing(np.abs(at[1:])), np.nan, np.abs(step / along))
        for at, step, along in ((x, update.x, direction.x), (y, update.y, direction.y))
    ]
    shape = plan.surface.probe(x, y)
    curvature = Curvature(
        shape["low"], shape["high"], np.arctan2(shape["twist"], shape["stretch"]) / 2
    )
    return Details(
        Pair(gx, gy),
        np.hypot(gx, gy),
        rate,
        update,
        Pair(*effective),
        state,
        velocity.name if velocity else None,
        lines,
        curvature,
    )
