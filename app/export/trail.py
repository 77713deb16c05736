"""The part of a path that is drawn, cut off exactly where it leaves the stage."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..engine.instructions import Floats, Integers
from ..experiments.race import Run
from ..surfaces.grid import SurfaceGrid

MARGIN = 2
"""How far the stage reaches beyond the view, in views."""
_EARLY_STEPS, _MOST_LATER = 2000, 8000
_CELLS = 1500
"""Across the view: finer than a line is wide."""


@dataclass
class Trail:
    points: Floats
    """Rows of x and y. A step that ends off the stage ends in NaN, which lifts the pen."""
    steps: Integers
    """The step that draws each point."""

    def until(self, step: int, tail: int | None = None) -> Floats:
        """The points so far, or those of the last `tail` steps. The last is where the run is."""
        step = min(step, int(self.steps[-1]))
        first = 0 if tail is None else max(0, step - tail)
        start, end = np.searchsorted(self.steps, [first, step], "right")
        return self.points[start - 1 : end]


@np.errstate(all="ignore")
def drawn_steps(shares: Floats, also: Sequence[int] = ()) -> Integers:
    """All the early steps of a path, given in views, and then those that visibly move.

    Only where even those are too many are some passed over. An odd stride keeps a zigzag.
    """
    count, cells = len(shares), np.floor(shares * _CELLS)
    moves = (cells[1:] != cells[:-1]).any(axis=1)
    later = np.flatnonzero(np.append(moves, False) | np.append(False, moves))
    later = later[later >= _EARLY_STEPS]
    later = later[:: -(-len(later) // _MOST_LATER) | 1]
    steps = np.concatenate([np.arange(min(count, _EARLY_STEPS)), later, [*also, count - 1]])
    return np.unique(steps[steps < count])


def in_views(run: Run, grid: SurfaceGrid) -> Floats:
    """A path as shares of the view's width and height, from its lower left corner."""
    with np.errstate(all="ignore"):
        corner, sides = (grid.x[0], grid.y[0]), (np.ptp(grid.x), np.ptp(grid.y))
        return np.asarray((np.column_stack([run.x, run.y]) - corner) / sides)


def frame_clocks(last: int, frames: int) -> list[int]:
    """Closer together at the start, where most happens."""
    return sorted({round(last * (frame / (frames - 1)) ** 1.6) for frame in range(frames)})


def _crossing(start: Floats, end: Floats, low: Floats, high: Floats) -> list[list[float]]:
    """Where a segment enters and leaves a box whose range it overlaps on both axes, if it does."""
    # In floats, a line between two far points can be out by far more than the whole view.
    origin = [Fraction(value) for value in start]
    move = [Fraction(value) - at for value, at in zip(end, origin, strict=True)]
    enters, leaves = Fraction(0), Fraction(1)
    for at, by, *walls in zip(origin, move, low, high, strict=True):
        if by:
            near, far = ((Fraction(wall) - at) / by for wall in walls[:: 1 if by > 0 else -1])
            enters, leaves = max(enters, near), min(leaves, far)
    return [
        [float(at + share * by) for at, by in zip(origin, move, strict=True)]
        for share in ((enters, leaves) if enters <= leaves else ())
    ]


def on_stage(run: Run, grid: SurfaceGrid, stops: Sequence[int] = ()) -> Trail:
    """`stops` are steps to keep even where a long path is thinned."""
    steps = drawn_steps(in_views(run, grid), stops)
    path = np.column_stack([run.x[steps], run.y[steps]])
    first, last = np.column_stack([grid.x[[0, -1]], grid.y[[0, -1]]])
    low, high = first - MARGIN * (last - first), last + MARGIN * (last - first)
    sides = np.hstack([path < low, path > high])
    outside = np.asarray(sides.any(axis=1))
    may_cross = (outside[:-1] | outside[1:]) & ~(sides[:-1] & sides[1:]).any(axis=1)
    cuts = [
        (index + 1, point)
        for index in np.flatnonzero(may_cross)
        for point in _crossing(path[index], path[index + 1], low, high)
    ]
    before = np.array([index for index, _ in cuts], dtype=int)
    path[outside] = np.nan
    return Trail(
        np.insert(path, before, np.reshape([point for _, point in cuts], (-1, 2)), axis=0),
        np.insert(steps, before, steps[before]),
    )
