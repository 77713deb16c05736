"""A finished race as a small picture without text."""

import io

import numpy as np
from PIL import Image

from ..catalog.surfaces import Domain
from ..engine.instructions import Floats
from ..experiments.race import Race
from ..pictures import style
from ..scenario.job import Job
from ..surfaces.grid import sample
from .pen import Pen
from .stage import backdrop, contour_image
from .trail import on_stage

SIZE = (480, 270)
_OVERSAMPLE = 3
_PADDING = 1.24
_DRAWING_WORK = 1_000_000_000
_INK = {"light": "#26211c", "dark": "#f0eae2"}


def framing(race: Race, job: Job) -> Domain:
    """A window of the picture's shape, around the minima and the paths in the race's own view."""
    home = backdrop(race, 2, job)
    minima = [(at.x, at.y) for at in home.critical_points if at.kind == "minimum"]
    points = np.vstack([*minima, *(np.column_stack([run.x, run.y]) for run in race.runs)])
    points = points[
        ((points >= (home.x[0], home.y[0])) & (points <= (home.x[-1], home.y[-1]))).all(axis=1)
    ]
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    half = np.multiply(SIZE, max(np.ptp(points, axis=0) / SIZE) * _PADDING / 2)
    (left, bottom), (right, top) = (middle - half).tolist(), (middle + half).tolist()
    return (left, right), (bottom, top)


def _until_gone(path: Floats, size: tuple[int, int]) -> Floats:
    """Up to where a run leaves for good. After that, a zigzag would only paint over the rest."""
    in_view = ((path >= 0) & (path <= size)).all(axis=1)
    return path[: np.flatnonzero(in_view).max(initial=0) + 2]


def _length(path: Floats) -> float:
    return float(np.nansum(np.hypot(*np.diff(path, axis=0).T)))


def to_thumbnail(race: Race, theme: style.Theme, job: Job) -> bytes:
    job.charge(_DRAWING_WORK, "Use fewer steps.")
    grid = sample(race.plan.surface, framing(race, job), 320, job)
    image = contour_image(grid, (SIZE[0] * _OVERSAMPLE, SIZE[1] * _OVERSAMPLE), theme)
    pen = Pen(image, grid, theme)
    pen.ring_minima(11, _INK[theme], 3)
    runs = dict(zip(race.plan.colors, race.runs, strict=True))
    paths = {
        color: _until_gone(pen.pixels(on_stage(run, grid).points), image.size)
        for color, run in runs.items()
    }
    # The longest first, so that a tangle hides nothing.
    for color in sorted(runs, key=lambda color: -_length(paths[color])):
        pen.path(paths[color], color, 8, rounded=True)
    pen.circle(pen.pixels(np.array(race.plan.start)).tolist(), 17, pen.paper, _INK[theme], 6)
    # Where several end together, the one on top looks like the winner.
    for color in sorted(runs, key=lambda color: -(runs[color].settled_at or np.inf)):
        pen.marker(paths[color][-1], color, 26)
    file = io.BytesIO()
    image.resize(SIZE, Image.Resampling.LANCZOS).save(file, "WEBP", quality=88)
    return file.getvalue()
