"""A surface's graphs, and the programs that measure it."""

import math
import sys
from functools import cached_property, lru_cache

from ..engine.compiler import compile_loop
from ..engine.lowering import Loop
from ..engine.program import Program
from ..formula.derivatives import differentiate
from ..formula.functions import hypot
from ..formula.graph import Node, apply, constant, symbol, walk
from ..scenario.choices import Definition

X, Y = symbol("x"), symbol("y")
START = {"x": symbol("start.x"), "y": symbol("start.y")}
SAFE_REACH = 1e6
WITHIN_REACH = X * (sys.float_info.max / SAFE_REACH) + Y * (sys.float_info.max / SAFE_REACH)
"""Overflows once x or y is beyond `SAFE_REACH`."""
_BY_START = frozenset(node.name for node in START.values())
_KINKED = {"abs", "min", "max", "if", "sqrt", "pow", "sign", "floor", "less", "at_most"}
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class Derivatives:
    def __init__(self, definition: Definition) -> None:
        self.columns = definition.formula.dialect.given[2:]
        names = {name: symbol(name) for name in definition.formula.dialect.given}
        self.each_row = definition.formula.graph(names | definition.names())
        self.loss = Node("mean", (self.each_row,)) if self.columns else self.each_row

    @cached_property
    def row_gradient(self) -> tuple[Node, ...]:
        return tuple(differentiate([self.each_row], axis)[0] for axis in "xy")

    def _over(self, rows: str) -> tuple[Node, ...]:
        return tuple(Node(rows, (slope,)) for slope in self.row_gradient)

    @cached_property
    def gradient(self) -> tuple[Node, ...]:
        return self._over("mean") if self.columns else self.row_gradient

    @cached_property
    def batch_gradient(self) -> tuple[Node, ...]:
        return self._over("batch_mean")

    @cached_property
    def has_kinks(self) -> bool:
        return any(node.op in _KINKED for node in walk([self.loss]))

    @cached_property
    def heights(self) -> Program:
        return compile_loop(
            Loop(START, {"loss": self.loss}, varying=_BY_START, columns=self.columns)
        )

    @cached_property
    def newton(self) -> Program:
        """Newton's method, which heads for any flat point. With no steps it is a probe."""
        gx, gy = self.gradient
        xx, xy = differentiate([gx, gy], "x")
        (yy,) = differentiate([gy], "y")
        middle, radius = (xx + yy) / 2, hypot((xx - yy) / 2, xy)
        determinant, size = xx * yy - xy * xy, xx * xx + 2 * (xy * xy) + yy * yy
        # Along a level valley the Hessian has rank one, and its pseudo-inverse is H/|H|².
        invertible = apply("less", 1e-13 * size, apply("abs", determinant))
        dx, dy = (
            apply(
                "chain",
                apply("if", invertible, full, flat),
                1 / apply("if", invertible, determinant, size),
            )
            for full, flat in (
                (yy * gx - xy * gy, xx * gx + xy * gy),
                (xx * gy - xy * gx, xy * gx + yy * gy),
            )
        )
        distance = hypot(dx, dy)
        outputs = {
            "loss": self.loss,
            "x": X,
            "y": Y,
            "slope": hypot(gx, gy),
            "low": middle - radius,
            "high": middle + radius,
            "distance": distance,
            "gap": apply("abs", gx * dx + gy * dy) / 2,
            "residual": hypot(gx - (xx * dx + xy * dy), gy - (xy * dx + yy * dy)),
            "twist": xy,
            "stretch": (xx - yy) / 2,
        }
        shrink = apply("min", 1, symbol("reach") / distance)
        advance = {"x": X - shrink * dx, "y": Y - shrink * dy}
        return compile_loop(Loop(START, outputs, advance, varying=_BY_START, columns=self.columns))

    @cached_property
    def search(self) -> Program:
        """A search that compares heights alone, and so finds the minima at kinks."""
        best = {name: symbol(name) for name in ("best_x", "best_y", "best", "radius", "angle")}
        better = apply("less", self.loss, best["best"])
        found = {
            name: apply("if", better, now, best[name])
            for name, now in (("best_x", X), ("best_y", Y), ("best", self.loss))
        }
        radius = apply("min", symbol("reach"), best["radius"] * apply("if", better, 2.0, 0.965))
        angle = best["angle"] + apply("if", better, 0, _GOLDEN_ANGLE)
        trial = {
            "x": found["best_x"] + radius * apply("cos", angle),
            "y": found["best_y"] + radius * apply("sin", angle),
        }
        initial = {
            "best_x": START["x"],
            "best_y": START["y"],
            "best": constant(math.inf),
            "radius": symbol("reach"),
            "angle": constant(0),
        }
        # The first output is a constant, so that a trial outside the surface ends nothing.
        outputs = {"guard": constant(0), "x": best["best_x"], "y": best["best_y"]}
        loop = Loop(
            START | initial,
            outputs,
            found | trial | {"radius": radius, "angle": angle},
            varying=_BY_START,
        )
        return compile_loop(loop)


derivatives_of = lru_cache(maxsize=64)(Derivatives)
