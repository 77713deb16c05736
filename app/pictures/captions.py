"""The words that let a picture of a race stand alone: its surface and its settings."""

from collections.abc import Mapping

import numpy as np

from ..catalog.parameters import Setting
from ..catalog.schedules import SCHEDULES
from ..experiments.ladders import exactly, written
from ..experiments.race import Run
from ..runs.plan import Optimizer, Plan
from ..surfaces.grid import SurfaceGrid
from .numbers import brief
from .shown import Shown


def _one_line(formula: str) -> str:
    return "; ".join(line.strip() for line in formula.strip().splitlines() if line.strip())


def _named(settings: Mapping[str, Setting], is_built_in: bool) -> list[str]:
    """A built-in's names are written as the page's controls have them."""
    return [each.replace("_", " ") if is_built_in else each for each in written(settings)]


def surface_title(plan: Plan) -> str:
    surface = plan.surface
    name = surface.entry.title if surface.entry else _one_line(plan.given.surface.formula or "")
    if plan.given.surface.data:
        return f"{name}, {surface.rows:,} rows"
    return ", ".join([name, *_named(surface.choice.settings, bool(surface.entry))])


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
    chance = f"Gradient noise of {exactly(plan.given.noise)}" if plan.given.noise else "Shuffled"
    is_random = any(map(plan.is_random, plan.optimizers))
    sentences = [f"{chance}, with seed {plan.given.seed}."] * is_random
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


def in_a_line(shown: Shown) -> list[str]:
    """The surface, and then every setting."""
    runs = zip(shown.plan.optimizers, shown.race.runs, strict=True)
    each = " ".join(f"{run.label}: {settings(optimizer, run)}." for optimizer, run in runs)
    return [surface_title(shown.plan), f"{each} {conditions(shown)}".strip()]


def time_text(shown: Shown, clock: int) -> str:
    now, end = (f"{round(shown.time_at(each), 2):,.12g}" for each in (clock, shown.last))
    return f"{shown.noun} {now} of {end}"
