"""What is noted of a path as it goes by, from which its verdict follows.

The kernel keeps these figures for each lane, so that a map needs no paths. A path that was
recorded elsewhere is played through the same watches.
"""

import math
from collections.abc import Collection, Mapping
from functools import lru_cache

import numpy as np

from ..engine.compiler import compile_loop
from ..engine.instructions import Floats
from ..engine.lowering import Loop
from ..engine.program import Feed, Program, Rows
from ..formula.graph import ZERO, Node, apply, constant, symbol
from ..surfaces.derivatives import START, Derivatives, X, Y
from ..surfaces.surface import Surface
from ..surfaces.view import NEAR

_STEP, _INFINITY, _NAN = symbol("step"), constant(math.inf), constant(math.nan)
# When a watch looks: at the start, in the second quarter, up to the mark at three quarters, at the
# mark, in the last quarter, in the last few steps, and at every step.
FIRST, EARLY, BEFORE, MARK, LATE, TAIL, ALWAYS = range(7)

FOR_SETTLING = (
    *("last_above", "earlier_trough", "recent_loss", "deepest_rest"),
    *("early_peak", "late_peak", "late_trough", "tail_peak", "tail_rise", "final_loss"),
)
FOR_VERDICT = (
    *("final_x", "final_y", "first_loss", "first_x", "first_y"),
    *("mark_loss", "mark_x", "mark_y", "early_travel", "travel", "tail_travel"),
    *FOR_SETTLING[1:],
)


def windows(steps: int) -> list[tuple[int, int]]:
    """The steps at which each watch looks. ALWAYS runs last, so the others see the old point."""
    mark = steps - max(1, steps // 4)
    tail = steps + 1 - min(max(1, steps // 10), 20)
    early = (steps // 4, steps // 2)
    return [(0, 0), early, (0, mark), (mark, mark), (mark + 1, steps), (tail, steps), (0, steps)]


def watch_inputs(surface: Surface, target: float | None) -> dict[str, float]:
    return {
        "target": -math.inf if target is None else target,
        "per_x": 1 / surface.view.width,
        "per_y": 1 / surface.view.height,
    }


def _watches(loss: Node) -> dict[str, tuple[int, Node, Node]]:
    """Each watched value's window, its first value and its update. Lengths are in views."""
    old, per_x, per_y = symbol, symbol("per_x"), symbol("per_y")
    arrived = apply("at_most", loss, symbol("target"))
    moved = apply("abs", X - old("final_x")) * per_x + apply("abs", Y - old("final_y")) * per_y
    away_x, away_y = (X - old("rest_x")) * per_x, (Y - old("rest_y")) * per_y
    resting = apply("at_most", away_x * away_x + away_y * away_y, (NEAR / 2) ** 2)
    recent = apply("if", _STEP, 0.5 * old("recent_loss") + 0.5 * loss, loss)
    return {
        "final_loss": (ALWAYS, _NAN, loss),
        "final_x": (ALWAYS, START["x"], X),
        "final_y": (ALWAYS, START["y"], Y),
        "reached_at": (
            ALWAYS,
            _INFINITY,
            apply("min", old("reached_at"), apply("if", arrived, _STEP, _INFINITY)),
        ),
        "last_above": (ALWAYS, constant(-1), apply("if", arrived, old("last_above"), _STEP)),
        "rested_at": (ALWAYS, ZERO, apply("if", resting, old("rested_at"), _STEP)),
        "rest_x": (ALWAYS, START["x"], apply("if", resting, old("rest_x"), X)),
        "rest_y": (ALWAYS, START["y"], apply("if", resting, old("rest_y"), Y)),
        "first_loss": (FIRST, _NAN, loss),
        "first_x": (FIRST, _NAN, X),
        "first_y": (FIRST, _NAN, Y),
        "early_peak": (EARLY, -_INFINITY, apply("max", old("early_peak"), loss)),
        "early_travel": (EARLY, ZERO, old("early_travel") + moved),
        "earlier_trough": (BEFORE, _INFINITY, apply("min", old("earlier_trough"), loss)),
        # An average over a few steps is low only at rest, not in swinging through a minimum.
        "recent_loss": (BEFORE, _NAN, recent),
        "deepest_rest": (BEFORE, _INFINITY, apply("min", old("deepest_rest"), recent)),
        "mark_x": (MARK, _NAN, X),
        "mark_y": (MARK, _NAN, Y),
        "mark_loss": (MARK, _NAN, loss),
        "late_peak": (LATE, -_INFINITY, apply("max", old("late_peak"), loss)),
        "late_trough": (LATE, _INFINITY, apply("min", old("late_trough"), loss)),
        "travel": (LATE, ZERO, old("travel") + moved),
        "tail_travel": (TAIL, ZERO, old("tail_travel") + moved),
        "tail_peak": (TAIL, -_INFINITY, apply("max", old("tail_peak"), loss)),
        "tail_rise": (TAIL, ZERO, apply("max", old("tail_rise"), loss - old("final_loss"))),
    }


def watched_loop(
    derivatives: Derivatives,
    advance: Mapping[str, Node],
    outputs: Mapping[str, Node],
    watched: Collection[str],
    varying: frozenset[str] = frozenset(),
) -> Program:
    """A loop from the start, with other state from zero. What is watched follows `outputs`."""
    initial, outputs = dict.fromkeys(advance, ZERO) | START, dict(outputs)
    watches: list[dict[str, Node]] = [{} for _ in range(ALWAYS + 1)]
    for name, (window, first, update) in _watches(derivatives.loss).items():
        if name in watched:
            initial[name], watches[window][name], outputs[name] = first, update, symbol(name)
    return compile_loop(Loop(initial, outputs, advance, watches, varying, derivatives.columns))


@lru_cache(maxsize=16)
def _replay(derivatives: Derivatives) -> Program:
    # The kernel reads one pair of numbers a step, which elsewhere is noise.
    advance = {"x": symbol("noise.x"), "y": symbol("noise.y")}
    outputs = {"loss": derivatives.loss, "x": X, "y": Y}
    return watched_loop(derivatives, advance, outputs, {*FOR_VERDICT, *FOR_SETTLING, "reached_at"})


def evidence_of(surface: Surface, x: Floats, y: Floats, target: float | None = None) -> Rows:
    """The evidence of a recorded path, which ends at its first point that is not finite."""
    steps = len(x) - 1
    values = surface.inputs | watch_inputs(surface, target) | {"start.x": x[0], "start.y": y[0]}
    feed = Feed(np.column_stack([x[1:], y[1:]]).astype(np.float64), surface.columns)
    return _replay(surface.derivatives).run(values, {}, steps, feed, windows(steps))[0]
