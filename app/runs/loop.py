"""The loop that an optimizer runs on a surface, with the watches that each result needs."""

import math
from functools import lru_cache
from typing import NamedTuple

from ..engine.compiler import compile_loop
from ..engine.lowering import Loop
from ..engine.program import Program
from ..formula.functions import hypot
from ..formula.graph import ZERO, Node, apply, constant, symbol
from ..scenario.choices import Definition
from ..surfaces.derivatives import START, WITHIN_REACH, X, Y, derivatives_of

_STEP, _INFINITY, _NAN = symbol("step"), constant(math.inf), constant(math.nan)
FIRST, EARLY, MARK, LATE, TAIL, ALWAYS = range(6)
# What a verdict reads, in the order in which it reads it.
EVIDENCE = (
    *("loss", "x", "y", "final_loss", "final_x", "final_y", "first_loss", "early_peak"),
    *(
        "mark_x",
        "mark_y",
        "mark_loss",
        "late_peak",
        "late_trough",
        "travel",
        "tail_peak",
        "last_step",
    ),
)


class LoopOptions(NamedTuple):
    """All that decides a descent's program."""

    surface: Definition
    rule: Definition
    schedule: Definition
    noisy: bool
    batched: bool
    clips_value: bool
    clips_norm: bool
    varying: frozenset[str]
    watched: frozenset[str]
    skips_loss: bool = False
    """Skips the loss on the way, and so ends any lane that leaves `SAFE_REACH`."""


def windows(steps: int) -> list[tuple[int, int]]:
    """The steps at which each watch looks. ALWAYS runs last, so the others see the old point."""
    mark = steps - max(1, steps // 4)
    tail = steps + 1 - min(max(1, steps // 10), 20)
    return [
        (0, 0),
        (steps // 4, steps // 2),
        (mark, mark),
        (mark + 1, steps),
        (tail, steps),
        (0, steps),
    ]


def _watches(loss: Node) -> dict[str, tuple[int, Node, Node]]:
    """Each watched value's window, its first value and its update."""
    target, old = symbol("target"), symbol
    arrived = apply("at_most", loss, target)
    moved = apply("abs", X - old("final_x")) + apply("abs", Y - old("final_y"))
    away_x, away_y = X - old("rest_x"), Y - old("rest_y")
    resting = apply("at_most", away_x * away_x + away_y * away_y, symbol("rest_radius") ** 2)
    return {
        "final_loss": (ALWAYS, _NAN, loss),
        "final_x": (ALWAYS, _NAN, X),
        "final_y": (ALWAYS, _NAN, Y),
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
        "early_peak": (EARLY, -_INFINITY, apply("max", old("early_peak"), loss)),
        "mark_x": (MARK, _NAN, X),
        "mark_y": (MARK, _NAN, Y),
        "mark_loss": (MARK, _NAN, loss),
        "late_peak": (LATE, -_INFINITY, apply("max", old("late_peak"), loss)),
        "late_trough": (LATE, _INFINITY, apply("min", old("late_trough"), loss)),
        "travel": (LATE, ZERO, old("travel") + moved),
        "tail_peak": (TAIL, -_INFINITY, apply("max", old("tail_peak"), loss)),
    }


def _seen_gradient(options: LoopOptions) -> tuple[Node, ...]:
    derivatives = derivatives_of(options.surface)
    gradient = derivatives.batch_gradient if options.batched else derivatives.gradient
    if options.noisy:
        gradient = tuple(
            g + symbol("noise") * symbol(f"noise.{axis}")
            for g, axis in zip(gradient, "xy", strict=True)
        )
    if options.clips_value:
        bound = symbol("clip_value")
        gradient = tuple(apply("min", apply("max", g, -bound), bound) for g in gradient)
    if options.clips_norm:
        shrink = apply("min", 1, symbol("clip_norm") / hypot(*gradient))
        gradient = tuple(g * shrink for g in gradient)
    return gradient


def _step(options: LoopOptions) -> tuple[dict[str, Node], dict[str, Node]]:
    """The next state, and the step's workings."""
    t = _STEP + 1
    clock = {"lr": symbol("lr"), "t": t, "e": apply("floor", _STEP / symbol("steps_per_unit"))}
    rate = options.schedule.formula.graph(clock | options.schedule.names())
    rule, gradient = options.rule.formula, _seen_gradient(options)
    scope = {
        name: (node, node) for name, node in (options.rule.names() | {"t": t, "lr": rate}).items()
    }
    state = {name: (symbol(f"state.{name}.x"), symbol(f"state.{name}.y")) for name in rule.state}
    values: dict[str, tuple[Node, ...]] = {**scope, **state, "w": (X, Y), "g": gradient}
    lines = {f"line.{number}": value for number, value in enumerate(rule.trace(values))}
    advance = dict(zip("xy", values["w"], strict=True))
    for name, pair in state.items():
        advance |= {old.name: new for old, new in zip(pair, values[name], strict=True)}
    workings = {"rate": rate}
    for name, (on_x, on_y) in {"gradient": gradient, **lines}.items():
        workings |= {f"{name}.x": on_x, f"{name}.y": on_y}
    return advance, workings


@lru_cache(maxsize=256)
def program_for(options: LoopOptions) -> Program:
    """Outputs: the loss, x, y, any workings that are watched, then the other watched values."""
    derivatives = derivatives_of(options.surface)
    advance, workings = _step(options)
    if "workings" not in options.watched:
        workings = {name: node for name, node in workings.items() if name in options.watched}
    initial = dict.fromkeys([*advance, *workings], ZERO) | START
    guard = WITHIN_REACH if options.skips_loss else derivatives.loss
    outputs = {"loss": guard, "x": X, "y": Y} | {name: symbol(name) for name in workings}
    watches: list[dict[str, Node]] = [{} for _ in range(ALWAYS + 1)]
    for name, (window, first, update) in _watches(derivatives.loss).items():
        if name in options.watched:
            initial[name], watches[window][name], outputs[name] = first, update, symbol(name)
    return compile_loop(
        Loop(initial, outputs, advance | workings, watches, options.varying, derivatives.columns)
    )
