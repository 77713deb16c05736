"""The compact replies that the page asks for.

Each is the length of a JSON head in four bytes, the head, and then arrays, all little-endian. The
head is padded so that the arrays can be read in place.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..experiments.commentary import commentary
from ..experiments.race import Race
from ..pictures.map_panel import sweepable
from ..pictures.race_panels import loss_scale, rate_scale
from ..surfaces.grid import SurfaceGrid
from .encoding import to_json

_HOLE = 65535


def _packed(head: dict[str, Any], arrays: Iterable[NDArray[Any]], kind: str) -> bytes:
    text = to_json(head)
    text += b" " * (-(4 + len(text)) % 8)
    body = (array.astype(kind, copy=False).tobytes() for array in arrays)
    return b"".join([len(text).to_bytes(4, "little"), text, *body])


def packed_race(race: Race, by_data: bool) -> bytes:
    """Each run's x, y, loss and any scheduled rate, with every digit that the API gives."""
    plan, scenario = race.plan, race.plan.pinned()
    # The page already has its own rows.
    surface = scenario.surface.model_copy(update={"data": None})
    runs = [
        {
            "label": run.label,
            "length": len(run.x),
            "scheduled": run.rate is not None,
            "outcome": run.outcome,
            "summary": run.summary,
            "message": run.message,
            "reached_at": run.reached_at,
            "settled_at": run.settled_at,
            "default_lr": optimizer.default_lr,
            "uses_rate": optimizer.uses_rate,
            "batch_size": optimizer.batch_size or plan.surface.rows,
            "steps_per_epoch": optimizer.steps_per_epoch,
            "sweepable": sweepable(plan, optimizer),
        }
        for run, optimizer in zip(race.runs, plan.optimizers, strict=True)
    ]
    head = {
        "scenario": scenario.model_copy(update={"surface": surface}),
        "runs": runs,
        "remarks": commentary(race, by_data),
        "scales": {"loss": loss_scale(race), "rate": rate_scale(race)},
        "floor": race.floor,
        "loss_unit": race.loss_unit,
        "target": plan.target,
        "home": race.scenario.surface.domain,
        "rows": plan.surface.rows,
        "weights": plan.surface.choice.definition.formula.labels,
    }
    arrays = [each for run in race.runs for each in (run.x, run.y, run.loss, run.rate)]
    return _packed(head, (each for each in arrays if each is not None), "<f8")


def packed_grid(grid: SurfaceGrid) -> bytes:
    """The heights as they are drawn, in sixteen bits."""
    head = {
        "domain": [grid.x[[0, -1]], grid.y[[0, -1]]],
        "resolution": len(grid.x),
        "relief": grid.relief,
        "critical_points": grid.critical_points,
        "data": grid.data,
        "weights": grid.weights,
    }
    return _packed(head, [np.nan_to_num(grid.levels() * (_HOLE - 1), nan=_HOLE).round()], "<u2")
