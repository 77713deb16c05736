"""A surface sampled on a grid, with its flat points and, if it has them, its rows."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import ConfigDict, Field

from ..catalog.surfaces import Domain
from ..engine.instructions import Floats
from ..scenario import limits
from ..scenario.arrays import Grid, Numbers
from ..scenario.inputs import Input, NotSwitch
from ..scenario.job import SLICE_WORK, VALUE_WORK, Job
from ..scenario.models import SurfaceSpec
from . import programs
from .critical_points import KINDS, Kind, Points, thinned
from .surface import Surface, surface_of
from .survey import survey, survey_work
from .view import View


class SurfaceRequest(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"surface": "himmelblau", "resolution": 20}]}
    )

    surface: SurfaceSpec = Field(default_factory=lambda: SurfaceSpec(name="bowl"))
    resolution: Annotated[int, Field(ge=2, le=limits.RESOLUTION), NotSwitch] = 100
    """Points along each axis, both ends included."""


@dataclass(frozen=True)
class CriticalPoint:
    x: float
    y: float
    loss: float
    kind: Kind


@dataclass
class Relief:
    """Heights are drawn as `log(1 + (z - base)/scale)`, to show both valley and walls."""

    base: float
    scale: float
    top: float
    """The greatest such height."""


@dataclass
class SurfaceGrid:
    x: Numbers
    y: Numbers
    z: Grid
    """`z[j][i]` is the loss at `x[i]`, `y[j]`; NaN where it is undefined."""
    critical_points: list[CriticalPoint]
    relief: Relief
    data: dict[str, Numbers] | None
    weights: tuple[str, str]
    """What the formula's writer calls x and y."""

    def levels(self) -> Floats:
        """The heights as they are drawn, from 0 to 1."""
        with np.errstate(all="ignore"):
            heights = np.log1p((self.z - self.relief.base) / self.relief.scale)
        return np.clip(heights / self.relief.top, 0, 1)


def listed(points: Points) -> list[CriticalPoint]:
    rows = points[["place", "loss", "kind"]].tolist()
    return [CriticalPoint(at.real, at.imag, loss, KINDS[kind]) for at, loss, kind in rows]


def points_in(surface: Surface, domain: Domain) -> list[CriticalPoint]:
    view, points = View(surface, domain), surface.survey.points
    if domain != surface.domain and not surface.rows:
        # Zoomed far out, the search is too coarse to find again what is already known.
        found = survey(view)
        points = thinned(view, points[view.holds(points["place"])], found.points, found.relief)
    return listed(points[view.holds(points["place"])])


def _relief(z: Floats) -> Relief:
    heights = np.sort(z[np.abs(z) < 1e300])
    if not len(heights) or heights[0] == heights[-1]:
        return Relief(float(heights[0]) if len(heights) else 0.0, 1.0, 1.0)
    base = heights[0]
    low, middle, top = (heights[int(share * (len(heights) - 1))] - base for share in (0.04, 0.5, 1))
    # Where most of the surface is high ground, even levels show it best.
    scale = top if middle > top / 2.5 else max(low / 3, top * 1e-7, 1e-300)
    return Relief(float(base), float(scale), float(np.log1p(top / scale)))


def sample(surface: Surface, domain: Domain, resolution: int, job: Job) -> SurfaceGrid:
    x, y = (np.linspace(low, high, resolution) for low, high in domain)
    work = programs.heights(surface.derivatives).work(resolution**2, 0, surface.rows)
    job.charge(
        work,
        "Use a lower resolution or fewer rows.",
        survey_work(surface) + VALUE_WORK * resolution**2,
    )
    bands = np.array_split(y, min(resolution, 1 + work // SLICE_WORK))
    tasks = [
        (
            work // len(bands),
            partial(surface.heights, np.tile(x, len(band)), np.repeat(band, resolution)),
        )
        for band in bands
    ]
    z = np.concatenate(job.map(tasks)).reshape(resolution, resolution)
    data = (
        dict(zip(surface.derivatives.columns, surface.columns, strict=True))
        if surface.rows
        else None
    )
    weights = surface.choice.definition.formula.labels
    return SurfaceGrid(x, y, z, points_in(surface, domain), _relief(z), data, weights)


def surface_grid(request: SurfaceRequest, job: Job) -> SurfaceGrid:
    surface = surface_of(request.surface)
    return sample(surface, request.surface.domain or surface.domain, request.resolution, job)
