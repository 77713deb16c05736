"""The loop that an optimizer runs on a surface."""

from functools import lru_cache
from typing import NamedTuple

from ..engine.program import Program
from ..formula.functions import hypot
from ..formula.graph import Node, apply, symbol
from ..scenario.choices import Definition
from ..surfaces.derivatives import X, Y, derivatives_of
from ..surfaces.surface import WITHIN_REACH
from .evidence import watched_loop

_STEP = symbol("step")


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
    guard = WITHIN_REACH if options.skips_loss else derivatives.loss
    outputs = {"loss": guard, "x": X, "y": Y} | {name: symbol(name) for name in workings}
    return watched_loop(derivatives, advance | workings, outputs, options.watched, options.varying)
