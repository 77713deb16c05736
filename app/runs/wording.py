"""A verdict in plain words. It says what happened; advice is tried first, by the remedies."""

import math
from typing import NamedTuple

import numpy as np

from ..engine.program import Rows
from ..surfaces.surface import Surface
from ..surfaces.view import places_of
from .plan import Optimizer, Plan
from .verdict import Reason, Verdict

_SPENT = 0.02
"""A rate below this share of its highest has decayed away."""


class Words(NamedTuple):
    summary: str
    """At most 28 characters and no full stop. It says nothing that the message does not."""
    message: str


NO_STEP = Words(
    "No step yet", "Has taken no step yet: one needs more examples than the race allows."
)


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


def _minimum(surface: Surface, verdict: Verdict) -> Words:
    _, basin, end, floor = verdict
    minima, lowest = surface.minima, surface.lowest
    valley = basin >= 0 and minima["valley"][basin]
    where = _place(surface, end)
    if valley:
        where += ", one of many that adjoin"
    if len(minima) and minima["loss"][0] < floor - surface.tolerance:
        which = "a local"
        where += f"; a deeper one lies at {_place(surface, complex(minima['place'][0]))}"
    elif basin < 0:
        which = "a"
        where += ", outside the home view" * (not surface.view.holds(places_of(end.real, end.imag)))
    elif lowest is None or lowest < floor - surface.tolerance:
        which = "a local"
        where += "; the loss falls lower elsewhere"
    elif valley or (len(minima) > 1 and minima["loss"][1] <= floor + surface.tolerance):
        which = "a lowest"
    else:
        which = "the lowest" if len(minima) > 1 else "the"
    return Words(
        f"{'In' if which == 'a local' else 'At'} {which} minimum",
        f"Reached {which} minimum at {where}.",
    )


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


def describe(surface: Surface, verdict: Verdict, path: Rows, is_noisy: bool = False) -> Words:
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
            sits = f"Sits on a {'saddle' if verdict.reason == Reason.SADDLE else 'maximum'}"
            return Words(sits, f"{sits} at {_place(surface, verdict.place)}.")
        case Reason.BURSTING | Reason.OSCILLATING if is_noisy:
            return Words(
                "Wanders with the noise", f"Wanders {beside}, with noise in its gradients."
            )
        case Reason.BURSTING:
            return Words(
                "Bursts out of a minimum", f"Reaches {minimum}, but bursts out of it again."
            )
        case Reason.OVERFLOW:
            return Words("Diverged", f"Diverged: its numbers overflowed at step {steps + 1}.")
        case Reason.GROWING:
            return Words(
                "Diverged", f"Diverged: by step {steps} the loss had grown past its start."
            )
        case Reason.RUNAWAY:
            return Words(
                "Diverged downhill",
                f"Diverged downhill: by step {steps} it was far away, with no bottom in sight.",
            )
        case Reason.OFF_SURFACE:
            return Words(
                "Left the surface", f"Step {steps + 1} lands where the surface is undefined."
            )
        case Reason.BAD_UPDATE:
            return Words(
                "A step is not finite",
                f"Step {steps + 1} is not a finite number, as after a division by zero or the "
                "root of a negative.",
            )
    # Each message goes on from its summary.
    summary, rest = {
        Reason.OSCILLATING: ("Oscillates", f" {beside}"),
        Reason.MOVING: ("Still moving", f" after {steps} step{'s' * (steps > 1)}"),
        Reason.UNMOVED: ("Ends exactly where it began", ""),
        Reason.VALLEY: ("Crawls along a narrow valley", ""),
        Reason.PLATEAU: ("Crawls on a plateau", ", where the slope is tiny"),
        Reason.CONVERGED: ("Has converged", f" at {here}, where the surface still slopes"),
        Reason.TINY_STEPS: ("Makes little headway", f" on a slope, at {here}"),
    }[verdict.reason]
    return Words(
        # Alone, "Has converged" would pass for success.
        "Has converged on a slope" if verdict.reason == Reason.CONVERGED else summary,
        "Ends higher than it began. " * is_uphill + f"{summary}{rest}.",
    )


def _cause(plan: Plan, optimizer: Optimizer, verdict: Verdict, trace: Rows) -> str:
    if verdict.outcome == "diverged" and trace["loss"][-1] >= trace["loss"][0]:
        return _past_the_limit(plan, optimizer)
    if verdict.outcome == "stalled":
        return _why_it_stopped(optimizer, verdict, trace)
    return ""


def wording(plan: Plan, optimizer: Optimizer, verdict: Verdict, trace: Rows) -> Words:
    """The description, with any cause that the optimizer's settings show."""
    summary, message = describe(plan.surface, verdict, trace, plan.is_random(optimizer))
    if verdict.outcome != "minimum" and optimizer.scheduled and (trace["rate"] < 0).any():
        cause = f"Its schedule makes the rate negative at step {(trace['rate'] < 0).argmax()}."
        is_bland = verdict.outcome == "moving"
        return Words("Its rate turns negative" if is_bland else summary, f"{message} {cause}")
    return Words(summary, message + _cause(plan, optimizer, verdict, trace))
