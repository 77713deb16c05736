"""One run on a plot: its path so far, the rest of it faintly, and its head."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from ...engine.instructions import Floats
from ..trail import Trail
from .sheet import Look, Sheet

_DOTTED_STEPS = 400
_ARROW = [(1, 0), (-0.8, 0.75), (-0.35, 0), (-0.8, -0.75), (1, 0)]


def start_look(sheet: Sheet) -> Look:
    ring = {"marker": "o", "markersize": 0.85 * sheet.points, "markerfacecolor": "none"}
    edge = {"markeredgewidth": sheet.points / 9, "color": sheet.ink["text"]}
    return ring | edge | {"linestyle": "none"}


class DrawnTrail:
    """`trail` is in the coordinates of `axes`."""

    def __init__(self, sheet: Sheet, axes: Axes, trail: Trail, color: int) -> None:
        self._sheet, self._axes, self._trail = sheet, axes, trail
        look: Look = sheet.line(color, dashed=False)
        thin: Look = {"linewidth": look["linewidth"] / 2, "alpha": 0.32}
        (self.future,) = axes.plot([], [], **look | thin, zorder=1.8)
        (self.path,) = axes.plot([], [], **look, solid_joinstyle="round", gid=f"path-{color}")
        dot: Look = {"marker": "o", "markersize": sheet.points / 3.6, "markeredgewidth": 0}
        dot["linestyle"] = "none"
        (self._dots,) = axes.plot([], [], **look | dot)
        head: Look = sheet.marker(color) | {"markeredgewidth": sheet.points / 10}
        head["markersize"] *= 1.2
        (self.head,) = axes.plot([], [], **head, zorder=4, gid=f"head-{color}")
        arrow: Look = sheet.marker(color) | {"markersize": 1.1 * sheet.points}
        (self._arrow,) = axes.plot([], [], **arrow, zorder=4, transform=axes.transAxes)
        pixels = axes.transData.transform(trail.points)
        lengths = np.hypot(*np.diff(pixels, axis=0, prepend=pixels[:1]).T) / sheet.figure.dpi
        self._is_dotted = (lengths > sheet.em / 2) & (trail.steps <= _DOTTED_STEPS)

    def show_future(self, step: int) -> None:
        self.future.set_data(*self._trail.points[len(self._trail.until(step)) - 1 :].T)

    def move(self, step: int, place: Floats | None = None) -> list[Artist]:
        """With `place`, a run that is out of view leaves an arrow at the edge, pointing to it."""
        so_far = self._trail.until(step)
        self.path.set_data(*so_far.T)
        self._dots.set_data(*so_far[self._is_dotted[: len(so_far)]].T)
        self.head.set_data(*so_far[-1:].T)
        self._arrow.set_data([], [])
        if place is not None:
            self._point_to(place)
        return [self.path, self._dots, self.head, self._arrow]

    def _point_to(self, place: Floats) -> None:
        low, high = np.transpose([self._axes.get_xlim(), self._axes.get_ylim()])
        beyond = place / 2 - place.clip(low, high) / 2
        if beyond.any():
            margin = self._sheet.em * self._sheet.figure.dpi / np.array(self._axes.bbox.size)
            shares = ((place.clip(low, high) - low) / (high - low)).clip(margin, 1 - margin)
            turned = Affine2D().rotate(np.arctan2(beyond[1], beyond[0]))
            self._arrow.set(data=shares[:, None], marker=MarkerStyle(_ARROW, transform=turned))
