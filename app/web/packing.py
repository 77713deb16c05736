"""The compact replies that the page asks for: arrays as base64 of little-endian float32."""

from base64 import b64encode
from typing import Any

import numpy as np

from ..engine.instructions import Floats
from ..experiments.race import Race
from ..surfaces.grid import SurfaceGrid

_LARGEST = 3e38
_HOLE = 65535


@np.errstate(over="ignore")
def _packed(values: Floats, unit: float = 1) -> str:
    return b64encode((values / unit).clip(-_LARGEST, _LARGEST).astype("<f4").tobytes()).decode()


def packed_race(race: Race) -> dict[str, Any]:
    """Positions are measured from the start and losses from the floor, to keep small digits.

    Losses are in `loss_unit`, to keep them within float32's range.
    """
    floor, plan, scenario = race.floor, race.plan, race.plan.pinned()
    # The page already has its own rows.
    scenario = scenario.model_copy(
        update={"surface": scenario.surface.model_copy(update={"data": None})}
    )
    runs = [
        {
            "label": run.label,
            "x": _packed(run.x - plan.start[0]),
            "y": _packed(run.y - plan.start[1]),
            "excess": _packed(run.loss - (floor or 0), race.loss_unit),
            "rate": None if run.rate is None else _packed(run.rate),
            "final_loss": float(run.loss[-1]),
            "outcome": run.outcome,
            "message": run.message,
            "reached_at": run.reached_at,
            "settled_at": run.settled_at,
            "default_lr": optimizer.default_lr,
            "batch_size": optimizer.batch_size or plan.surface.rows,
            "steps_per_epoch": optimizer.steps_per_epoch,
        }
        for run, optimizer in zip(race.runs, plan.optimizers, strict=True)
    ]
    facts = {
        "floor": floor,
        "loss_unit": race.loss_unit,
        "target": plan.target,
        "home": race.scenario.surface.domain,
        "rows": plan.surface.rows,
        "weights": plan.surface.choice.definition.formula.labels,
    }
    return {"scenario": scenario, "runs": runs, **facts}


def packed_grid(grid: SurfaceGrid) -> dict[str, Any]:
    levels = np.nan_to_num(grid.levels() * (_HOLE - 1), nan=_HOLE).round().astype("<u2")
    return {
        "domain": [grid.x[[0, -1]], grid.y[[0, -1]]],
        "resolution": len(grid.x),
        "levels": b64encode(levels.tobytes()).decode(),
        "relief": grid.relief,
        "critical_points": grid.critical_points,
        "data": grid.data,
        "weights": grid.weights,
    }
