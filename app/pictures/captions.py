"""The words that let a picture of a race stand alone: its surface and its settings."""

import numpy as np

from ..catalog.schedules import SCHEDULES
from ..experiments.ladders import exactly, written
from ..experiments.race import Run
from ..runs.plan import Optimizer, Plan
from ..surfaces.grid import SurfaceGrid
from .numbers import brief
from .shown import Shown


def _one_line(formula: str) -> str:
    return "; ".join(line.strip() for line in formula.strip().splitlines() if line.strip())


def surface_title(plan: Plan) -> str:
    surface = plan.surface
    name = surface.entry.title if surface.entry else _one_line(plan.given.surface.formula or "")
    if plan.given.surface.data:
        return f"{name}, {surface.rows:,} rows"
    return ", ".join([name, *written(surface.choice.settings)])


def heights(grid: SurfaceGrid) -> str:
    defined = grid.z[np.isfinite(grid.z)]
    if not defined.size:
        return "It is undefined here."
    span = f"It runs from {brief(defined.min())} to {brief(defined.max())}"
    hatched = " Where no ground is drawn, it is undefined." * (defined.size < grid.z.size)
    return f"{span}, with contours on a log scale.{hatched}"


def start(plan: Plan) -> str:
    return f"start ({', '.join(exactly(each) for each in plan.start)})".replace("-", "−")


def conditions(shown: Shown) -> str:
    plan, view = shown.plan, shown.view
    noise = [f"Noise {exactly(plan.given.noise)}."] * bool(plan.given.noise)
    sentences = noise + [f"Seed {plan.given.seed}."] * any(map(plan.is_random, plan.optimizers))
    if view.basins and view.mode != "3d":
        owner = shown.race.runs[shown.focus].label
        sentences.append(
            f"Basins of {owner if view.mode == 'overlay' else 'each optimizer'}: a colour for each "
            "minimum reached, darker takes longer, and stripes diverge."
        )
    return " ".join(sentences)


def settings(optimizer: Optimizer, run: Run) -> str:
    """Its rate, its betas and whatever else is not the default, and why its path breaks off."""
    spec, rule = optimizer.spec, optimizer.rule
    told = {
        name: value
        for name, value in rule.settings.items()
        if not optimizer.entry
        or value != rule.parameters[name].default
        or rule.parameters[name].scale == "near_one"
    }
    extras = {"batch": optimizer.batch_size, "clip value": spec.clip_value}
    extras |= {"clip norm": spec.clip_norm}
    words = [f"rate {exactly(optimizer.lr)}"] * optimizer.uses_rate + written(told)
    words += written({name: value for name, value in extras.items() if value})
    if optimizer.scheduled:
        timing = optimizer.schedule_spec
        name = (
            SCHEDULES[timing.name].title.lower() if timing.name else _one_line(timing.formula or "")
        )
        words += [f"schedule {name} by {timing.unit}", *written(optimizer.schedule.settings)]
    told_once = ", ".join(each for each in words if each not in optimizer.label.split(", "))
    has_failed = run.outcome in ("diverged", "undefined")
    return f"{told_once} ({run.summary.lower()})".lstrip() if has_failed else told_once


def time_text(shown: Shown, clock: int) -> str:
    now, end = (f"{round(shown.time_at(each), 2):,.12g}" for each in (clock, shown.last))
    return f"{shown.noun} {now} of {end}"
