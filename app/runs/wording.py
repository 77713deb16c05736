"""A verdict in plain words. It says what happened; advice is tried first, by the remedies."""

import math

import numpy as np

from ..engine.program import Rows
from ..surfaces.surface import Surface
from ..surfaces.view import places_of
from .plan import Optimizer, Plan
from .verdict import Reason, Verdict

_SPENT = 0.02
"""A rate below this share of its highest has decayed away."""


def _number(value: float, decimals: int) -> str:
    return f"{value:.4g}" if abs(value) >= 1e15 else f"{round(value, decimals) + 0.0:.15g}"


def _place(surface: Surface, place: complex) -> str:
    """Each coordinate to four digits. For a run's own end, only as far as shows in the view."""
    is_fit = surface.rows and not surface.is_catalogued
    exact = is_fit or place in surface.survey.points["place"]
    parts = []
    for value, side in ((place.real, surface.view.width), (place.imag, surface.view.height)):
        four_digits = 3 - math.floor(math.log10(max(abs(value), 1e-300)))
        in_view = 4 - math.ceil(math.log10(side))
        if exact and abs(value) > 1e-12 * abs(place):
            parts.append(_number(value, max(four_digits, 0 if is_fit else in_view, 0)))
        else:
            parts.append(_number(value, max(in_view, min(four_digits, 3), 0)))
    return f"({', '.join(parts)})"


def _minimum(surface: Surface, verdict: Verdict) -> str:
    _, basin, end, floor = verdict
    minima, lowest = surface.minima, surface.lowest
    valley = basin >= 0 and minima["valley"][basin]
    where = _place(surface, end)
    if valley:
        where += ", one of many that adjoin"
    if len(minima) and minima["loss"][0] < floor - surface.tolerance:
        deeper = _place(surface, complex(minima["place"][0]))
        return f"Reached a local minimum at {where}; a deeper one lies at {deeper}."
    if basin < 0:
        outside = not surface.view.holds(places_of(end.real, end.imag))
        return f"Reached a minimum at {where}{', outside the home view' * outside}."
    if lowest is None or lowest < floor - surface.tolerance:
        return f"Reached a local minimum at {where}; the loss falls lower elsewhere."
    if valley or (len(minima) > 1 and minima["loss"][1] <= floor + surface.tolerance):
        return f"Reached a lowest minimum at {where}."
    return f"Reached the {'lowest ' * (len(minima) > 1)}minimum at {where}."


def _past_the_limit(plan: Plan, optimizer: Optimizer) -> str:
    spec = optimizer.spec
    changed = optimizer.scheduled or optimizer.batch_size or spec.clip_norm or spec.clip_value
    if optimizer.entry and optimizer.entry.name == "gd" and not changed:
        limit = plan.surface.stable_rate(*plan.start)
        # Shown to three digits, the limit must still be visibly below the rate.
        if limit and limit <= optimizer.lr and float(f"{limit:.3g}") < optimizer.lr:
            return f" Its rate is above {limit:.3g}, which is 2 over the curvature at the start."
    return ""


def _why_it_stopped(optimizer: Optimizer, verdict: Verdict, trace: Rows) -> str:
    if optimizer.scheduled:
        rates = np.abs(trace["rate"][1:])
        if rates[-1] < _SPENT * rates.max():
            return " Its rate has decayed away."
    if verdict.reason != Reason.CONVERGED:
        return ""
    if optimizer.entry:
        return " Weight decay balances the slope." * bool(
            optimizer.rule.settings.get("weight_decay")
        )
    lines = optimizer.rule.definition.formula.lines
    uses = sum(use.text == "w" for line in lines for use in line.value.names())
    return " Its rule depends on the weights too, as weight decay does." * (uses > 1)


def describe(surface: Surface, verdict: Verdict, path: Rows, is_noisy: bool = False) -> str:
    """What the path shows. `path` has `x`, `y` and `loss` up to the last finite step."""
    steps, basin = len(path["loss"]) - 1, verdict.basin
    if verdict.reason == Reason.MINIMUM:
        return _minimum(surface, verdict)
    here = _place(surface, complex(path["x"][-1], path["y"][-1]))
    minimum, beside = f"a minimum near {here}", f"near {here}"
    is_uphill = bool(path["loss"][-1] > path["loss"][0] + surface.tolerance)
    if basin >= 0 and not surface.minima["valley"][basin] and not is_uphill:
        minimum = f"the minimum at {_place(surface, complex(surface.minima['place'][basin]))}"
        beside = f"around {minimum}"
    match verdict.reason:
        case Reason.SADDLE | Reason.PEAK:
            kind = "saddle" if verdict.reason == Reason.SADDLE else "maximum"
            return f"Sits on a {kind} at {_place(surface, verdict.place)}."
        case Reason.BURSTING | Reason.OSCILLATING if is_noisy:
            return f"Wanders {beside}, with noise in its gradients."
        case Reason.BURSTING:
            return f"Reaches {minimum}, but bursts out of it again."
        case Reason.OVERFLOW:
            return f"Diverged: its numbers overflowed at step {steps + 1}."
        case Reason.GROWING:
            return f"Diverged: by step {steps} the loss had grown past its start."
        case Reason.RUNAWAY:
            return f"Diverged downhill: by step {steps} it was far away, with no bottom in sight."
        case Reason.OFF_SURFACE:
            return f"Step {steps + 1} lands where the surface is undefined."
        case Reason.BAD_UPDATE:
            return (
                f"Step {steps + 1} is not a finite number, as after a division by zero or the "
                "root of a negative."
            )
    unfinished = {
        Reason.OSCILLATING: f"Oscillates {beside}.",
        Reason.MOVING: f"Still moving after {steps} step{'s' * (steps > 1)}.",
        Reason.UNMOVED: "Ends exactly where it began.",
        Reason.VALLEY: "Crawls along a narrow valley.",
        Reason.PLATEAU: "Crawls on a plateau, where the slope is tiny.",
        Reason.CONVERGED: f"Has converged at {here}, where the surface still slopes.",
        Reason.TINY_STEPS: f"Makes little headway on a slope, at {here}.",
    }
    return "Ends higher than it began. " * is_uphill + unfinished[verdict.reason]


def message(plan: Plan, optimizer: Optimizer, verdict: Verdict, trace: Rows) -> str:
    """The description, with any cause that the optimizer's settings show."""
    said = describe(plan.surface, verdict, trace, plan.is_random(optimizer))
    if verdict.outcome != "minimum" and optimizer.scheduled and (trace["rate"] < 0).any():
        return (
            f"{said} Its schedule makes the rate negative at step {(trace['rate'] < 0).argmax()}."
        )
    if verdict.outcome == "diverged" and trace["loss"][-1] >= trace["loss"][0]:
        return said + _past_the_limit(plan, optimizer)
    if verdict.outcome == "stalled":
        return said + _why_it_stopped(optimizer, verdict, trace)
    return said
