"""What the pictures share: the ground, and the frames' steps."""

import numpy as np
from PIL import Image, ImageColor

from ..engine.instructions import Integers
from ..experiments.race import Race
from ..pictures import style
from ..scenario.job import Job
from ..surfaces.grid import SurfaceGrid, sample

_HOLE_COLOR = (200, 200, 200)
EDGE_COLORS = {"light": "#c4a87c", "dark": "#6e5c48"}


def backdrop(race: Race, resolution: int, job: Job) -> SurfaceGrid:
    surface = race.plan.surface
    return sample(surface, race.scenario.surface.domain or surface.domain, resolution, job)


def shades(theme: style.Theme) -> Integers:
    """Each band's red, green and blue."""
    stops = np.array([ImageColor.getrgb(color) for color in style.GROUND[theme]]).T
    heights = np.linspace(0, 1, style.LEVELS + 1)
    return np.array([np.interp(heights, (0, 0.5, 1), channel) for channel in stops], dtype=int).T


def contour_image(
    grid: SurfaceGrid, size: tuple[int, int], theme: style.Theme = "light"
) -> Image.Image:
    """The surface at equal aspect within `size`, unless that would make it a sliver."""
    spans = np.array([np.ptp(grid.x), np.ptp(grid.y)])
    width, height = (max(round(side), 400) for side in spans * min(np.array(size) / spans))
    levels = Image.fromarray(grid.levels()[::-1].astype(np.float32))
    # The outermost samples lie on the picture's edges, not half a cell inside them.
    box = (0.5, 0.5, levels.width - 0.5, levels.height - 0.5)
    smooth = np.asarray(levels.resize((width, height), Image.Resampling.BILINEAR, box))
    bands = np.floor(np.nan_to_num(smooth, nan=-1) * style.LEVELS + 0.5).clip(-1, style.LEVELS)
    pixels = np.vstack([shades(theme), _HOLE_COLOR]).astype(np.uint8)[bands.astype(int)]
    edge = ImageColor.getrgb(EDGE_COLORS[theme])
    pixels[1:][bands[1:] != bands[:-1]] = edge
    pixels[:, 1:][bands[:, 1:] != bands[:, :-1]] = edge
    return Image.fromarray(pixels)


def frame_steps(race: Race, frames: int) -> list[int]:
    """Closer together at the start, where most happens."""
    last = max(len(run.x) for run in race.runs) - 1
    return sorted({round(last * (frame / (frames - 1)) ** 1.6) for frame in range(frames)})
