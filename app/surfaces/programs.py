"""The programs that measure a surface and search it.

Lengths are in units that the inputs `unit.x` and `unit.y` give, so that no axis counts for more
because its numbers are larger. A search's first output is a constant, because a lane ends where
that output is not finite, and a trial off the surface should end nothing.
"""

import math
from functools import lru_cache

from ..engine.compiler import compile_loop
from ..engine.lowering import Loop
from ..engine.program import Program
from ..formula.functions import hypot
from ..formula.graph import ZERO, Node, apply, constant, symbol
from .derivatives import BY_START, START, Derivatives, X, Y

_UNIT_X, _UNIT_Y, _REACH, _DOWNHILL = map(symbol, ("unit.x", "unit.y", "reach", "downhill"))
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_SINGULAR = 1e-13
"""A determinant this small beside its own terms is rounding."""
_DAMPING = 1e-7
"""Added to a singular Hessian of size 1: it leaves the step across a level valley as it is."""
_FIRST_TRIAL = {
    "best_x": START["x"],
    "best_y": START["y"],
    "best": constant(math.inf),
    "radius": symbol("first_radius"),
}


def _size(value: Node) -> Node:
    return apply("abs", value)


def _ratio(top: Node, bottom: Node) -> Node:
    """Zero where the top is, whatever the bottom."""
    return apply("chain", top, 1 / bottom)


def _keep_best(better: Node, loss: Node) -> dict[str, Node]:
    trial = {"best_x": X, "best_y": Y, "best": loss}
    return {name: apply("if", better, now, symbol(name)) for name, now in trial.items()}


@lru_cache(maxsize=64)
def heights(derivatives: Derivatives) -> Program:
    loop = Loop(START, {"loss": derivatives.loss}, varying=BY_START, columns=derivatives.columns)
    return compile_loop(loop)


def _quadratic_model(derivatives: Derivatives) -> dict[str, Node]:
    """The surface's shape at a point, and Newton's step from there."""
    gx, gy = derivatives.gradient[0] * _UNIT_X, derivatives.gradient[1] * _UNIT_Y
    xx, xy, yy = derivatives.hessian
    xx, xy, yy = xx * (_UNIT_X * _UNIT_X), xy * (_UNIT_X * _UNIT_Y), yy * (_UNIT_Y * _UNIT_Y)
    # Dividing by its size keeps the Hessian's products in range, whatever the loss's units.
    size = _size(xx) + _size(xy) + _size(yy) + 1e-30 * (_size(gx) + _size(gy)) + 1e-300
    a, b, c, px, py = (each * (1 / size) for each in (xx, xy, yy, gx, gy))
    determinant = a * c - b * b
    # The smaller eigenvalue as a quotient: as a difference, a canyon's would be lost.
    middle, radius = (a + c) / 2, hypot((a - c) / 2, b)
    larger = middle + apply("if", apply("less", middle, 0), -radius, radius)
    smaller = _ratio(determinant, larger)
    invertible = apply("less", _SINGULAR * (_size(a * c) + b * b), _size(determinant))
    damping = apply("if", invertible, 0, _DAMPING)

    # With its eigenvalues made positive, the Hessian leads downhill and away from saddles.
    area, spread = _size(determinant), _size(larger) + _size(smaller)
    positive = (a * a + b * b + area, b * (a + c), c * c + b * b + area)
    a, b, c = (
        apply("if", _DOWNHILL, _ratio(turned, spread), plain)
        for turned, plain in zip(positive, (a, b, c), strict=True)
    )
    divisor = apply("if", _DOWNHILL, area, determinant) + damping * (a + c + damping)
    dx = _ratio((c + damping) * px - b * py, divisor)
    dy = _ratio((a + damping) * py - b * px, divisor)
    return {
        "loss": derivatives.loss,
        "slope": size * hypot(px, py),
        "low": size * apply("min", larger, smaller),
        "high": size * apply("max", larger, smaller),
        "distance": hypot(dx, dy),
        "step_x": dx,
        "step_y": dy,
        "drop": (gx * dx + gy * dy) / 2,
        "twist": xy,
        "stretch": (xx - yy) / 2,
    }


@lru_cache(maxsize=64)
def newton(derivatives: Derivatives) -> Program:
    """Newton's method, which heads for any flat point; with `downhill`, for a minimum.

    With no steps it is a probe. `low` and `high` are the Hessian's eigenvalues; the flat point of
    the quadratic model lies one `step` back, `distance` away and `drop` lower.
    """
    shape = _quadratic_model(derivatives)
    better = apply("if", _DOWNHILL, apply("at_most", derivatives.loss, symbol("best")), 1)
    best = _keep_best(better, derivatives.loss)
    step = {
        name: apply("if", better, shape[name], symbol(name))
        for name in ("step_x", "step_y", "distance")
    }
    taken = apply("min", symbol("radius"), symbol("distance"))
    widened = apply("min", _REACH, apply("max", symbol("radius"), 3 * taken))
    radius = apply("if", better, widened, taken / 4)
    shrink = apply("min", 1, radius / step["distance"])
    trial = {
        "x": best["best_x"] - shrink * step["step_x"] * _UNIT_X,
        "y": best["best_y"] - shrink * step["step_y"] * _UNIT_Y,
    }
    outputs = {"guard": ZERO, "x": symbol("best_x"), "y": symbol("best_y")} | shape
    initial = START | _FIRST_TRIAL | dict.fromkeys(step, ZERO)
    advance = best | step | trial | {"radius": radius}
    return compile_loop(
        Loop(initial, outputs, advance, varying=BY_START, columns=derivatives.columns)
    )


@lru_cache(maxsize=64)
def direct_search(derivatives: Derivatives) -> Program:
    """A search that compares heights alone, and so finds the minima at kinks."""
    better = apply("less", derivatives.loss, symbol("best"))
    best = _keep_best(better, derivatives.loss)
    radius = apply("min", _REACH, symbol("radius") * apply("if", better, 2.0, 0.965))
    angle = symbol("angle") + apply("if", better, 0, GOLDEN_ANGLE)
    trial = {
        "x": best["best_x"] + radius * apply("cos", angle) * _UNIT_X,
        "y": best["best_y"] + radius * apply("sin", angle) * _UNIT_Y,
    }
    outputs = {"guard": ZERO, "x": symbol("best_x"), "y": symbol("best_y")}
    initial = START | _FIRST_TRIAL | {"angle": ZERO}
    advance = best | trial | {"radius": radius, "angle": angle}
    return compile_loop(Loop(initial, outputs, advance, varying=BY_START))
