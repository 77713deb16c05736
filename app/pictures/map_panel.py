"""The setting map: the followed run over two of its settings, with a ring at their values."""

import math
from typing import Any

import numpy as np

from ..experiments.sweep import SweepRequest, sweep
from ..runs.plan import Optimizer, Plan
from ..scenario.job import Job
from .parts import Dots, Panel
from .shown import Shown
from .sweep_charts import map_chart

MAP_FIELDS = ["settled_at", "final_loss", "outcome"]
MOST_CELLS, _CELLS_ON_DATA = 128, 40


def _axis(over: str, span: tuple[float, float], log: bool = False) -> dict[str, Any]:
    return {"over": over, "from": span[0], "to": span[1], "scale": "log" if log else "linear"}


def sweepable(plan: Plan, optimizer: Optimizer) -> list[dict[str, Any]]:
    """Every setting of a run that the map offers, with a range to start from."""
    usual = round(math.log10(optimizer.default_lr))
    axes = [_axis("lr", (float(f"1e{usual - 2}"), float(f"1e{usual + 2}")), log=True)]
    for name, value in optimizer.rule.settings.items():
        if isinstance(value, bool):
            continue
        known = optimizer.rule.parameters[name] if optimizer.entry else None
        is_memory = known.scale == "near_one" if known else 0.1 < value < 1
        span = (0, 0.99) if is_memory else known.range if known else (0, 2 * value or 1)
        axes.append(_axis(f"params.{name}", span, log=bool(known and known.scale == "log")))
    home = plan.home
    return axes + [_axis(f"start.{name}", span) for name, span in zip("xy", home, strict=True)]


def ring(x: float, y: float) -> list[Dots]:
    """Dark on a light one, so that it shows on any cell."""
    at = np.array([x]), np.array([y])
    return [Dots(*at, size=12, color="paper"), Dots(*at, "ring", 10, color="text")]


def map_panel(shown: Shown, job: Job) -> Panel:
    plan, optimizer = shown.plan, shown.plan.optimizers[shown.focus]
    offered = sweepable(plan, optimizer)
    axes = [axis.model_dump(by_alias=True) for axis in shown.view.map_axes or ()]
    # As on the page, axes that were chosen for another rule give way.
    if not axes or not {axis["over"] for axis in axes} <= {axis["over"] for axis in offered}:
        axes = offered[:2]
    fine = {"count": _CELLS_ON_DATA if plan.surface.rows else MOST_CELLS, "rounded": True}
    grid = {"axes": [axis | fine for axis in axes], "fields": MAP_FIELDS}
    found = sweep(SweepRequest.read(dict(shown.solo(shown.focus)) | grid), job)
    chart = map_chart(shown.race, found, shown.view.map_field)
    present = {f"params.{name}": value for name, value in optimizer.rule.settings.items()}
    present |= {"lr": optimizer.lr, "start.x": plan.start[0], "start.y": plan.start[1]}
    chart.marks += ring(*(present[axis["over"]] for axis in axes))
    note = f"The map is of {optimizer.label}, and its ring marks the race's settings."
    return Panel("Setting map", note, [chart])
