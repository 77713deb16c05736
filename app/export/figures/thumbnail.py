"""Pictures without text: a finished race for the gallery, and the ground alone."""

import numpy as np

from ...catalog.surfaces import Domain
from ...experiments.race import Race
from ...pictures import style
from ...scenario.job import Job
from ...surfaces.grid import SurfaceGrid, sample
from ..trail import Trail, on_stage
from .ground import Ground
from .paper import Paper, blank, saved
from .sheet import Box
from .trails import DrawnTrail, start_look

SIZE = (480, 270)
_DPI = 100
_PADDING = 1.24
_DRAWING_WORK = 1_000_000_000


def framing(race: Race, job: Job) -> Domain:
    """A window of the picture's shape, around the minima and the paths in the race's own view."""
    home = sample(race.plan.surface, race.plan.home, 2, job)
    minima = [(at.x, at.y) for at in home.critical_points if at.kind == "minimum"]
    points = np.vstack([*minima, *(np.column_stack([run.x, run.y]) for run in race.runs)])
    points = points[
        ((points >= (home.x[0], home.y[0])) & (points <= (home.x[-1], home.y[-1]))).all(axis=1)
    ]
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    half = np.multiply(SIZE, max(np.ptp(points, axis=0) / SIZE) * _PADDING / 2)
    (left, bottom), (right, top) = (middle - half).tolist(), (middle + half).tolist()
    return (left, right), (bottom, top)


def _until_gone(trail: Trail, domain: Domain) -> Trail:
    """Up to where a run leaves for good. After that, a zigzag would only paint over the rest."""
    low, high = np.transpose(domain)
    in_view = ((trail.points >= low) & (trail.points <= high)).all(axis=1)
    count = np.flatnonzero(in_view).max(initial=0) + 2
    return Trail(trail.points[:count], trail.steps[:count])


def _length(trail: Trail) -> float:
    return float(np.nansum(np.hypot(*np.diff(trail.points, axis=0).T)))


def to_thumbnail(race: Race, theme: style.Theme, job: Job) -> bytes:
    job.charge(0, "Use fewer steps.", _DRAWING_WORK)
    domain, (width, height) = framing(race, job), np.divide(SIZE, _DPI)
    grid = sample(race.plan.surface, domain, 200, job)
    runs = dict(zip(race.plan.colors, race.runs, strict=True))
    trails = {color: _until_gone(on_stage(run, grid), domain) for color, run in runs.items()}
    with blank(Paper(width, height, 16, _DPI, _DPI), theme, _DPI) as sheet:
        axes = Ground(grid).draw(sheet, Box(0, 0, width, height))
        axes.spines[:].set_visible(False)
        axes.plot(*race.plan.start, **start_look(sheet), zorder=3)
        # The longest first, so that a tangle hides nothing.
        for color in sorted(runs, key=lambda color: -_length(trails[color])):
            drawn = DrawnTrail(sheet, axes, trails[color], color)
            drawn.move(len(runs[color].x))
            # Where several end together, the one on top looks like the winner.
            drawn.head.set_zorder(4 + 1 / (runs[color].settled_at or np.inf))
        return saved(sheet, "webp", quality=82)


def bare_ground(grid: SurfaceGrid) -> bytes:
    with blank(Paper(8, 6, 13, 120, 120), "light", 120) as sheet:
        Ground(grid).draw(sheet, Box(0, 0, 8, 6))
        return saved(sheet, "png")
