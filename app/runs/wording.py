"""A verdict in plain words, with what to try."""

from ..engine.program import Rows
from ..surfaces.surface import TOLERANCE
from .plan import Optimizer, Plan
from .verdict import Reason

_UNFINISHED = (Reason.MOVING, Reason.TINY_STEPS, Reason.PLATEAU)


def _place(x: float, y: float) -> str:
    return f"({round(x, 3) + 0.0:.4g}, {round(y, 3) + 0.0:.4g})"


def _minimum(plan: Plan, basin: int, x: float, y: float) -> str:
    minima = plan.surface.minima
    if basin < 0:
        return f"Reached a minimum at {_place(x, y)}."
    x, y, loss, _ = minima[basin].tolist()
    if loss > minima[0, 2] + TOLERANCE:
        return (
            f"Reached a local minimum at {_place(x, y)}; a deeper one lies at "
            f"{_place(*minima[0, :2])}. Try another start, or more momentum."
        )
    return f"Reached {'the' if len(minima) == 1 else 'a lowest'} minimum at {_place(x, y)}."


def _lower_rate(plan: Plan, optimizer: Optimizer) -> str:
    if optimizer.entry and optimizer.entry.name == "gd":
        x, y = plan.start
        limit = plan.surface.stable_rate(x, y)
        if limit and limit <= optimizer.lr:
            return f"Try a rate below {limit:.2g}, which is 2 over the curvature at the start."
    return "Try a tenth of the rate, or clip the gradient."


def message(plan: Plan, optimizer: Optimizer, reason: int, basin: int, trace: Rows) -> str:
    loss, x, y = (float(trace[name][-1]) for name in ("loss", "x", "y"))
    last_step = len(trace["loss"]) - 1
    if reason == Reason.MINIMUM:
        return _minimum(plan, basin, x, y)
    if reason in _UNFINISHED and loss > trace["loss"][0] + TOLERANCE:
        return f"Ends higher than it began: a step threw it uphill. {_lower_rate(plan, optimizer)}"
    match reason:
        case Reason.SADDLE | Reason.PEAK:
            kind = "saddle" if reason == Reason.SADDLE else "maximum"
            return (
                f"Sits on a {kind} at {_place(x, y)}, where the slope is zero. "
                "Try more steps, a little noise or a nudged start."
            )
        case Reason.PLATEAU:
            return (
                "Crawls on a plateau, where the slope is tiny. "
                "Try a larger rate or an adaptive optimizer."
            )
        case Reason.TINY_STEPS:
            cure = "a slower decay" if optimizer.scheduled else "a larger rate"
            return f"Has all but stopped on a slope: its steps are too small. Try {cure}."
        case Reason.OSCILLATING:
            where = (
                f"around the minimum at {_place(*plan.surface.minima[basin, :2])}"
                if basin >= 0
                else f"near {_place(x, y)}"
            )
            if plan.is_random(optimizer):
                return (
                    f"Wanders {where}, kept moving by noise. "
                    f"Try a decaying rate{' or a larger batch' * (optimizer.batch_size > 0)}."
                )
            return f"Oscillates {where}. Try a smaller rate or a decaying one."
        case Reason.OVERFLOW:
            return (
                f"Diverged: its numbers overflowed at step {last_step + 1}. "
                f"{_lower_rate(plan, optimizer)}"
            )
        case Reason.GROWING:
            return (
                f"Diverged: by step {last_step} the loss had grown past its start. "
                f"{_lower_rate(plan, optimizer)}"
            )
        case Reason.RUNAWAY:
            return (
                f"Diverged downhill: by step {last_step} it was far away on a slope with no "
                "bottom. Try fewer steps."
            )
        case Reason.OFF_SURFACE:
            return (
                f"Step {last_step + 1} lands where the surface is undefined. "
                "Try a smaller rate or another start."
            )
        case Reason.BAD_UPDATE:
            return (
                f"Step {last_step + 1} is not a number. Look in the rule, the schedule or the "
                "gradient for a division by zero or the root of a negative."
            )
    return f"Still moving after {last_step} steps. Try more steps or a larger rate."
