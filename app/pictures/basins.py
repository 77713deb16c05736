"""Each start, coloured by the minimum that one optimizer reaches from it."""

import numpy as np
from numpy.typing import NDArray

from ..catalog.surfaces import Domain
from ..experiments.sweep import SweepRequest, sweep
from ..scenario.job import Job
from ..scenario.models import Scenario
from ..surfaces.surface import surface_of
from . import style

CELLS = 40_000
_MOST_ROW_STEPS = 1.2e9
_OPACITY = 150


def basin_image(
    solo: Scenario, domain: Domain, theme: style.Theme, job: Job, cells: int = CELLS
) -> NDArray[np.uint8]:
    """Red, green, blue and alpha, top row first. Darker takes longer, and stripes diverge."""
    # Data makes every step dearer, so its maps are coarser.
    cells = min(cells, int(_MOST_ROW_STEPS / (surface_of(solo.surface).rows or 1) / solo.steps))
    shape = float(np.clip(np.divide(*np.ptp(domain, axis=1)), 0.01, 100))
    axes = []
    for name, (low, high), ratio in zip("xy", domain, (shape, 1 / shape), strict=True):
        count = max(4, round((cells * ratio) ** 0.5))
        half = (high - low) / count / 2
        axes.append(
            {"over": f"start.{name}", "from": low + half, "to": high - half, "count": count}
        )
    asked = {"axes": axes, "fields": ["basin", "rested_at"], "start": None}
    found = sweep(SweepRequest.read(dict(solo) | asked), job)
    basin, time = found["basin"], found["rested_at"]
    light = 1.12 - 0.6 * np.sqrt(np.nan_to_num(time) / max(1, np.nan_to_num(time).max()))
    hues = np.array(style.BASINS)[np.nan_to_num(basin).astype(int) % len(style.BASINS)]
    image = np.empty((*basin.shape, 4), np.uint8)
    image[..., :3] = (hues * light[..., None] * (0.62 if theme == "dark" else 1)).clip(0, 255)
    image[..., 3] = np.where(np.isnan(basin), 0, _OPACITY)
    diverges, on_stripe = np.isnan(time), np.indices(basin.shape).sum(axis=0) % 4 < 2
    image[diverges] = 60, 60, 66, 70
    image[diverges & on_stripe, 3] = _OPACITY
    return image[::-1]
