"""Paths and markers on a Pillow image of the ground."""

import numpy as np
from PIL import Image, ImageDraw

from ..engine.instructions import Floats
from ..pictures import style
from ..surfaces.grid import SurfaceGrid

# Sides, turn, and a radius that makes them look equally large.
_POLYGONS = {
    "circle": (24, 0, 0.85),
    "square": (4, 0, 1.05),
    "diamond": (4, 45, 1.05),
    "triangle-up": (3, 0, 1.25),
    "triangle-down": (3, 60, 1.25),
}


class Pen(ImageDraw.ImageDraw):
    """`color` is a place in the palette, and sizes are in pixels."""

    def __init__(self, image: Image.Image, grid: SurfaceGrid, theme: style.Theme = "light") -> None:
        super().__init__(image)
        self._corner = np.array([grid.x[0], grid.y[-1]])
        self._scale = np.array(image.size) / [np.ptp(grid.x), -np.ptp(grid.y)]
        self._colors, self.paper = style.COLORS[theme], style.GROUND[theme][0]
        self._minima = [(at.x, at.y) for at in grid.critical_points if at.kind == "minimum"]

    def pixels(self, points: Floats) -> Floats:
        return np.asarray((points - self._corner) * self._scale)

    def ring_minima(self, radius: int, outline: str, width: int) -> None:
        for centre in self.pixels(np.reshape(self._minima, (-1, 2))):
            self.circle(centre.tolist(), radius, outline=outline, width=width)

    def path(self, pixels: Floats, color: int, width: int, rounded: bool = False) -> None:
        """A row of NaN lifts the pen."""
        lifts = np.diff(np.isnan(pixels[:, 0]), prepend=True, append=True)
        for start, end in np.flatnonzero(lifts).reshape(-1, 2):
            self.line(pixels[start:end].ravel().tolist(), self._colors[color], width)
            for corner in pixels[start:end].tolist() if rounded else ():
                self.circle(corner, (width - 1) / 2, self._colors[color])

    def marker(self, centre: Floats, color: int, radius: int) -> None:
        if not np.isnan(centre).any():
            (x, y), (sides, turn, size) = centre, _POLYGONS[style.MARKERS[color]]
            fill = self._colors[color]
            self.regular_polygon((x, y, size * radius), sides, turn, fill, self.paper, radius // 6)
