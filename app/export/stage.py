"""What the figure and the GIF share: the ground, the paths on it, and the frames' steps."""

import numpy as np
from PIL import Image, ImageColor

from ..engine.instructions import Floats, Integers
from ..experiments.race import Race, Run
from ..scenario.job import Job
from ..surfaces.grid import SurfaceGrid, sample
from . import style

_MOST_POINTS = 2000
_HOLE_COLOR, _EDGE_COLOR = (200, 200, 200), (140, 162, 188)


def backdrop(race: Race, resolution: int, job: Job) -> SurfaceGrid:
    surface = race.plan.surface
    return sample(surface, race.scenario.surface.domain or surface.domain, resolution, job)


def contour_image(grid: SurfaceGrid, size: tuple[int, int]) -> Image.Image:
    """The surface at equal aspect within `size`, unless that would make it a sliver."""
    spans = np.array([np.ptp(grid.x), np.ptp(grid.y)])
    width, height = np.maximum(spans * min(np.array(size) / spans), 400).astype(int).tolist()
    levels = Image.fromarray(grid.levels()[::-1].astype(np.float32))
    smooth = np.asarray(levels.resize((width, height), Image.Resampling.BILINEAR))
    bands = np.floor(np.nan_to_num(smooth, nan=-1) * style.LEVELS + 0.5).clip(-1, style.LEVELS)
    stops = np.array([ImageColor.getrgb(color) for color in style.GROUND["light"]]).T
    heights = np.linspace(0, 1, style.LEVELS + 1)
    shades = np.array([np.interp(heights, (0, 0.5, 1), channel) for channel in stops]).T
    pixels = np.vstack([shades, _HOLE_COLOR]).astype(np.uint8)[bands.astype(int)]
    pixels[1:][bands[1:] != bands[:-1]] = _EDGE_COLOR
    pixels[:, 1:][bands[:, 1:] != bands[:, :-1]] = _EDGE_COLOR
    return Image.fromarray(pixels)


def on_stage(run: Run, grid: SurfaceGrid) -> tuple[Floats, Floats]:
    """The path, with far points pulled in along their direction so that they can be drawn."""
    middle = np.array([[grid.x.mean()], [grid.y.mean()]])
    path = np.array([run.x, run.y])
    reach = 50 * max(np.ptp(grid.x), np.ptp(grid.y))
    shrink = reach / np.maximum(np.abs(path - middle).max(axis=0), reach)
    x, y = np.where(shrink < 1, (path - middle) * shrink + middle, path)
    return x, y


def drawn_steps(count: int) -> Integers:
    """All the early steps of a path, then few enough to draw. An odd stride keeps a zigzag."""
    later = np.arange(_MOST_POINTS, count, count // _MOST_POINTS | 1)
    return np.unique(np.concatenate([np.arange(min(count, _MOST_POINTS)), later, [count - 1]]))


def frame_steps(race: Race, frames: int) -> list[int]:
    """Closer together at the start, where most happens."""
    last = max(len(run.x) for run in race.runs) - 1
    return sorted({round(last * (frame / (frames - 1)) ** 1.6) for frame in range(frames)})
