"""The surface from above: its contours, its flat points and its axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from ...engine.instructions import Floats
from ...pictures import style
from ...pictures.numbers import brief
from ...surfaces.grid import CriticalPoint, SurfaceGrid
from .sheet import Box, Look, Sheet

EDGES = (np.arange(style.LEVELS + 2) - 0.5) / style.LEVELS
"""Of the bands, in levels."""
_SHAPES = {"minimum": ("*", 1.0), "saddle": ("X", 0.62), "maximum": ("^", 0.6)}
_MOST_POINTS = 30


def shades(theme: style.Theme, levels: Floats) -> Floats:
    scale = LinearSegmentedColormap.from_list("ground", style.GROUND[theme], 1024)
    return np.asarray(scale(levels))


def round_values(low: float, high: float, count: float) -> tuple[list[float], list[str]]:
    """About `count` of them, written with the digits that tell them apart."""
    found = MaxNLocator(max(2, round(count)), steps=[1, 2, 5, 10]).tick_values(low, high)
    step = found[1] - found[0]
    digits = int(np.clip(np.ceil(np.log10(max(-low, high) / step)) + 1, 1, 17))
    values = [round(each / step) * step for each in found if low <= each <= high]
    return values, [brief(each, digits) for each in values]


def point_look(sheet: Sheet, kind: str) -> Look:
    shape, size = _SHAPES[kind]
    look: Look = {"marker": shape, "markersize": size * sheet.points, "markeredgewidth": 0}
    if kind == "maximum":
        look |= {"markerfacecolor": "none", "markeredgewidth": sheet.points / 14}
    return look | {"color": sheet.ink["soft"], "linestyle": "none"}


def marked_points(points: Sequence[CriticalPoint]) -> dict[str, Floats]:
    """By kind. Where there are many, only the minima."""
    kinds = ["minimum"] if len(points) > _MOST_POINTS else list(_SHAPES)
    found = {kind: [(at.x, at.y) for at in points if at.kind == kind] for kind in kinds}
    return {kind: np.array(places) for kind, places in found.items() if places}


class Ground:
    """Traced once, however many plots show it."""

    def __init__(self, grid: SurfaceGrid) -> None:
        self.grid = grid
        tracer = contour_generator(grid.x, grid.y, grid.levels(), fill_type="ChunkCombinedCode")
        bands: list[Any] = tracer.multi_filled(EDGES)
        self._bands = [
            Path(np.empty((0, 2))) if points is None else Path(points, codes)
            for (points,), (codes,) in bands
        ]

    def draw(self, sheet: Sheet, box: Box) -> Axes:
        grid, axes = self.grid, sheet.axes(box)
        axes.set(xlim=grid.x[[0, -1]], ylim=grid.y[[0, -1]], xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color=sheet.ink["contour"])
        if np.isnan(grid.z).any():
            axes.patch.set(hatch="///", edgecolor=sheet.ink["contour"], linewidth=0)
        fills = shades(sheet.theme, np.linspace(0, 1, style.LEVELS + 1))
        look: Look = {"edgecolors": sheet.ink["contour"], "linewidths": sheet.points / 30}
        bands = PathCollection(self._bands, facecolors=fills, zorder=0.5, **look)
        bands.set_transform(axes.transData)
        axes.add_collection(bands, autolim=False)
        for kind, places in marked_points(grid.critical_points).items():
            axes.plot(*places.T, **point_look(sheet, kind), zorder=1.5)
        return axes

    def _ticks(
        self, sheet: Sheet, axis: int, length: float
    ) -> tuple[dict[float, str], dict[float, Any]]:
        """Each number, and the side that any must be aligned by."""
        low, high = (self.grid.x, self.grid.y)[axis][[0, -1]]
        widest = max(map(len, round_values(low, high, 5)[1]), default=1)
        apart = max(5, 0.7 * widest + 2) if axis == 0 else 3.5
        ticks = dict(zip(*round_values(low, high, length / (apart * sheet.em)), strict=True))
        # A number at the very side would run into the next plot's, so it is moved in or left out.
        letter = 0.25 * sheet.em / length * (high - low) * (axis == 0)
        inner = {
            at: text
            for at, text in ticks.items()
            if min(at - low, high - at) >= letter * (len(text) - 1)
        }
        outer = {at: "left" if at - low < high - at else "right" for at in ticks.keys() - inner}
        has_room = np.diff(list(ticks)).min(initial=np.inf) > (3.3 * widest + 2) * letter
        return (ticks, outer) if len(inner) < 2 and has_room else (inner, {})

    def label(self, sheet: Sheet, axes: Axes, axis: int, length: float) -> None:
        side, name = (axes.xaxis, axes.yaxis)[axis], self.grid.weights[axis]
        ticks, sides = self._ticks(sheet, axis, length)
        side.set_ticks(list(ticks), list(ticks.values()))
        for at, text in zip(ticks, side.get_ticklabels(), strict=True):
            if at in sides:
                text.set_horizontalalignment(sides[at])
        upright: Look = (
            {"rotation": 0, "va": "center", "ha": "right"} if axis and len(name) < 3 else {}
        )
        side.set_label_text(name, fontproperties=sheet.font(name), **upright)
