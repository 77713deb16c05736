"""A race from above: overlaid on one plot, or side by side."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ...catalog.surfaces import Domain
from ...experiments.ensemble import EnsembleRequest, ensemble
from ...experiments.race import race
from ...pictures.basins import basin_image
from ...pictures.shown import Shown
from ...runs.plan import prepare
from ...scenario.job import Job
from ...surfaces.grid import SurfaceGrid, sample
from ..trail import on_stage
from .forces import Forces
from .ground import Ground, round_values
from .lettering import shortened
from .sheet import Box, Look, Mover, Sheet
from .trails import DrawnTrail, start_look

_BELOW, _GAP, _CAPTION = 3.0, 0.7, 1.6
"""In ems: for the ticks and the name of x, between plots, and for a plot's name."""


@dataclass
class Plots:
    """A grid of plots that all show `wanted`, at one scale on both axes."""

    count: int
    wanted: Domain
    is_exact: bool
    """Whether they show no more than that, even where there is room."""
    em: float

    @property
    def _beside(self) -> float:
        digits = max(map(len, round_values(*self.wanted[1], 6)[1]), default=1)
        return (2.3 + 0.56 * digits) * self.em

    @property
    def _above(self) -> float:
        return _CAPTION * self.em * (self.count > 1)

    def _cell(self, width: float, height: float, columns: int) -> tuple[float, float]:
        rows, gap = math.ceil(self.count / columns), _GAP * self.em
        across = (width - self._beside - self.em / 2 + gap) / columns - gap
        return across, (height - _BELOW * self.em + gap) / rows - gap - self._above

    def fit(self, width: float, height: float) -> tuple[float, int]:
        """The largest scale, in inches for a unit, and the columns that give it."""

        def scale(columns: int) -> float:
            return float(min(self._cell(width, height, columns) / np.ptp(self.wanted, axis=1)))

        def merit(columns: int) -> float:
            return scale(columns) * (1.15 if self.count % columns == 0 else 1)

        columns = max(range(1, self.count + 1), key=merit)
        return max(scale(columns), 1e-3 / float(np.ptp(self.wanted, axis=1).max())), columns

    def height_wanted(self, width: float) -> float:
        """As tall as fills the width, within reason."""
        scale, columns = self.fit(width, width * (0.62 if self.count < 3 else 0.75))
        each = max(scale * float(np.ptp(self.wanted[1])), 5 * self.em) + self._above
        return math.ceil(self.count / columns) * (each + _GAP * self.em) + (_BELOW - _GAP) * self.em

    def place(self, box: Box) -> tuple[list[Box], int, Domain]:
        scale, columns = self.fit(box.width, box.height)
        rows, room = math.ceil(self.count / columns), self._cell(box.width, box.height, columns)
        least = scale * np.ptp(self.wanted, axis=1)
        # A sliver would have no room for its numbers.
        extended = np.minimum(room, 5 * self.em) if self.is_exact else room
        width, height = np.maximum(extended, least)
        left = box.left + self._beside + columns * (room[0] - width) / 2
        top = box.top + self._above + rows * (room[1] - height) / 2
        strides = width + _GAP * self.em, height + _GAP * self.em + self._above
        boxes = [
            Box(left + at % columns * strides[0], top + at // columns * strides[1], width, height)
            for at in range(self.count)
        ]
        spare = (np.array([width, height]) - least) / scale / 2
        x, y = (
            (low - by, high + by)
            for (low, high), by in zip(self.wanted, spare.tolist(), strict=True)
        )
        return boxes, columns, (x, y)


def plots_of(shown: Shown, em: float) -> Plots:
    view = shown.view
    count = len(shown.race.runs) if view.mode == "panels" else 1
    return Plots(count, view.window or shown.plan.home, view.window is not None, em)


def draw_grounds(sheet: Sheet, grid: SurfaceGrid, boxes: Sequence[Box], columns: int) -> list[Axes]:
    ground = Ground(grid)
    plots = [ground.draw(sheet, box) for box in boxes]
    for at, (axes, box) in enumerate(zip(plots, boxes, strict=True)):
        if at + columns >= len(plots):
            ground.label(sheet, axes, 0, box.width)
        if at % columns == 0:
            ground.label(sheet, axes, 1, box.height)
    return plots


def _name(sheet: Sheet, box: Box, label: str, color: int) -> None:
    text = shortened(sheet, label, box.width, 0.92, bold=True)
    sheet.text(box.left, box.top - 0.75 * sheet.em, text, 0.92, True, color=sheet.color(color))


def _seeds(sheet: Sheet, shown: Shown, homes: Sequence[Axes], job: Job) -> None:
    """Where each run ends under other seeds."""
    plan = shown.plan
    spreads = ensemble(EnsembleRequest.read(dict(plan.pinned())), job).runs
    for index, (axes, spread) in enumerate(zip(homes, spreads, strict=True)):
        # Against epochs, a run stops short of where its seeds end.
        if not shown.by_data or len(shown.race.runs[index].x) > shown.last:
            look: Look = {
                "color": sheet.color(plan.colors[index]),
                "alpha": 0.5,
                "markeredgewidth": 0,
            }
            ends = np.clip([spread.final_x, spread.final_y], -1e30, 1e30)
            axes.plot(*ends, "o", markersize=sheet.points / 2.6, zorder=1.7, **look)


def draw_flat(sheet: Sheet, box: Box, shown: Shown, clocks: Sequence[int], job: Job) -> Mover:
    """`clocks` are the times that it will be moved to."""
    plan, view, runs = shown.plan, shown.view, shown.race.runs
    boxes, columns, domain = plots_of(shown, sheet.em).place(box)
    grid = sample(plan.surface, domain, 160 if len(boxes) == 1 else 110, job)
    plots = draw_grounds(sheet, grid, boxes, columns)
    homes = plots * (len(runs) // len(plots))
    for at, axes in enumerate(plots):
        axes.plot(*plan.start, **start_look(sheet), zorder=3)
        if len(plots) > 1:
            _name(sheet, boxes[at], runs[at].label, plan.colors[at])
        if view.basins:
            solo = shown.solo(at if len(plots) > 1 else shown.focus)
            image = basin_image(solo, domain, sheet.theme, job)
            extent = (*domain[0], *domain[1])
            axes.imshow(image, extent=extent, aspect="auto", interpolation="bilinear", zorder=1)
    if view.seeds and any(map(plan.is_random, plan.optimizers)):
        _seeds(sheet, shown, homes, job)
    trails = []
    for index, (run, axes, color) in enumerate(zip(runs, homes, plan.colors, strict=True)):
        stops = [shown.step_of(index, clock) for clock in clocks]
        trails.append(DrawnTrail(sheet, axes, on_stage(run, grid, stops), color))
        trails[-1].show_future(stops[0])
    forces = None
    if view.panel == "step":
        detailed = shown.solo(shown.focus).model_copy(update={"details": True})
        (inspected,) = race(prepare(detailed), job).runs
        forces = Forces(sheet, homes[shown.focus], inspected, plan.colors[shown.focus])

    def move(clock: int) -> list[Artist]:
        moved = forces.move(shown.step_of(shown.focus, clock)) if forces else []
        for index, (run, trail) in enumerate(zip(runs, trails, strict=True)):
            step = shown.step_of(index, clock)
            moved += trail.move(step, np.array([run.x[step], run.y[step]]))
        return moved

    return move
