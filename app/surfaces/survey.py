"""The search of a view for its critical points and its lowest loss.

Every hollow of a fine grid is followed downhill, and the lowest end is looked around ever more
closely. Newton's method from a coarse grid adds the saddles and the maxima.
"""

from dataclasses import dataclass

import numpy as np

from ..engine.instructions import Floats
from ..scenario import limits
from . import programs, rings
from .critical_points import (
    FLAT,
    MINIMUM,
    POINT,
    SAME_LEVEL,
    Points,
    classify,
    distinct,
    is_flat,
    thinned,
)
from .loss import Loss
from .view import Mask, Places, View, places_of


@dataclass(frozen=True)
class _Effort:
    grid_side: int
    hollows: int
    newton_side: int
    long_descent: int
    """Steps more for the lowest few that have not yet arrived, as in a long curved valley."""


_ON_FORMULA = _Effort(192, 512, 27, 600)
# Data surfaces are costly to measure, and have few critical points.
_ON_DATA = _Effort(16, 4, 5, 100)
_NEWTON_STEPS, _DESCENT_STEPS, _POLISHING_STEPS = 48, 48, 4
_LONG_DESCENTS, _DIRECT_SEARCHES = 8, 64
_RUGGED = 8
"""With more hollows than this, the grid may have missed the deepest."""
_CLOSER_LOOKS, _CLOSER_SIDE, _CLOSER_HOLLOWS = 12, 64, 96
_FARTHEST_KINK = 1e6
_RELIEF_SHARE = 0.05


@dataclass(frozen=True)
class Survey:
    points: Points
    """Those in view; and if no minimum is in view, the lowest beyond it."""
    lowest: float | None
    """None where the surface falls without end, or has no minimum."""
    least: float
    """The least loss seen in view, be it at a minimum or not."""
    relief: float
    """How much the lowest twentieth of the view rises: a scale for the loss."""
    beyond: Points
    """The minima out of view that the way downhill led to."""
    enclosed: bool
    """Whether the lowest minimum is in view, and lower than all of the edge."""
    bottomless: bool

    @property
    def minima(self) -> Points:
        return self.points[self.points["kind"] == MINIMUM]  # type: ignore[no-any-return]


def _effort(loss: Loss) -> _Effort:
    return _ON_DATA if loss.rows else _ON_FORMULA


def survey_work(loss: Loss) -> int:
    effort = _effort(loss)
    lanes = effort.newton_side**2 + effort.hollows
    grid = programs.heights(loss.derivatives).work(effort.grid_side**2, 0, loss.rows)
    return grid + programs.newton(loss.derivatives).work(lanes, _NEWTON_STEPS, loss.rows)


def _hollows(places: Places, heights: Floats, most: int) -> Places:
    """The lowest places of a grid that have no lower neighbour. Level ground gives one."""
    padded = np.pad(np.fmin(heights, np.inf), 1, constant_values=np.inf)
    rows = np.minimum(np.minimum(padded[:-2], padded[2:]), padded[1:-1])
    # Ties with the row and the column before do not count.
    earlier = np.minimum(padded[:-2, 1:-1], padded[1:-1, :-2])
    around = np.minimum(np.minimum(rows[:, :-2], rows[:, 2:]), rows[:, 1:-1])
    found = np.flatnonzero((heights <= around) & (heights < earlier))
    return places.ravel()[found[np.argsort(heights.ravel()[found], kind="stable")[:most]]]


def _relief(heights: Floats) -> float:
    stride = 1 + len(heights) // 64
    rises = heights[::stride, ::stride] - np.fmin.reduce(heights, axis=None)
    rises = rises[rises > 0]
    share = int(_RELIEF_SHARE * len(rises))
    return float(np.partition(rises, share)[share]) if len(rises) else 0.0


def _unfinished(view: View, ends: Places) -> Mask:
    return ~is_flat(view, ends, view.probe(ends))


def _bottoms(view: View, starts: Places) -> tuple[Places, Mask]:
    """Where the way down from each start ends, and whether the surface is flat there."""
    ends = view.descend(starts, _DESCENT_STEPS)
    for most, follow in (
        (_LONG_DESCENTS, lambda at: view.descend(at, _effort(view.loss).long_descent)),
        (0 if view.loss.rows else _DIRECT_SEARCHES, view.search),
    ):
        open_ended = _unfinished(view, ends)
        within_limits = np.abs(ends) < limits.COORDINATE
        if len(going := np.flatnonzero(open_ended & within_limits)[:most]):
            ends[going] = follow(ends[going])
    flat = ~_unfinished(view, ends)
    # Comparing heights finds only half the digits of a place.
    polished = view.flatten(ends[flat], _POLISHING_STEPS)
    ends[flat] = np.where(np.abs(view.offsets(polished, ends[flat])) < 1e-4, polished, ends[flat])
    return ends, flat


def _lowest_in_view(view: View, places: Places) -> tuple[Places, float]:
    inside = places[view.holds(places)]
    heights = np.nan_to_num(view.heights(inside), nan=-np.inf)
    return inside[np.argsort(heights)[:1]], float(np.min(heights, initial=np.inf))


def _closer_looks(view: View, ends: Places, flat: Mask, relief: float) -> Places:
    """More ends, from finer grids around the lowest: for a field of pits, or a creased valley."""
    inside = view.holds(ends)
    rugged = len(distinct(view, ends[inside], 10 * FLAT)) > _RUGGED
    found, half = np.empty(0, dtype=np.complex128), 1 / 16 if rugged else 1 / 64
    best, height = _lowest_in_view(view, ends)
    for _ in range(_CLOSER_LOOKS if len(best) and not view.loss.rows else 0):
        places = view.grid(best, half, _CLOSER_SIDE)
        hollows = _hollows(places, view.heights(places), _CLOSER_HOLLOWS)
        if len(hollows) == 1 and flat[inside].all() and not len(found):
            break
        more = _bottoms(view, hollows)[0]
        found = np.concatenate([found, more[view.holds(more)]])
        # Ripples too fine for the first grid show only now.
        rugged |= len(distinct(view, more, 10 * FLAT)) > _RUGGED
        lower, new_height = _lowest_in_view(view, np.concatenate([best, found]))
        if not new_height < height - SAME_LEVEL * relief and (half < 1 / 512 or not rugged):
            break
        if abs(view.offsets(lower, best)[0]) < half / 2:
            half /= 8
        best, height = lower, new_height
    if len(best) and view.loss.derivatives.has_kinks:
        lowest = _lowest_in_view(view, np.concatenate([best, found]))[0]
        found = np.concatenate([found, rings.along_crease(view, lowest)])
    return found


def _lowest_on_edge(view: View, heights: Floats, to_beat: float) -> float:
    """Found exactly only where the grid's edge comes below `to_beat`."""
    sides = np.fmin([heights[0], heights[-1], heights[:, 0], heights[:, -1]], np.inf)
    if not sides.min() < to_beat:
        return float(sides.min())
    middles = np.array([-0.5j, 0.5j, -0.5, 0.5])[:, None, None]
    along = np.array([1, 1, 1j, 1j])[:, None, None]

    def on_sides(shares: Floats) -> Floats:
        return view.heights(view.moved(view.centre, middles + along * shares.clip(-0.5, 0.5)))

    spacing = 1 / (len(heights) - 1)
    lowest_few = np.argsort(sides)[:, : 1 if view.loss.rows else 8]
    return float(rings.least_along(on_sides, lowest_few * spacing - 0.5, spacing)[1].min())


def _has_a_far_side(view: View, starts: Places, ends: Places) -> Mask:
    """Whether these ends out of view may be bottoms, and not a tail like exp(-x)'s.

    A tail is as low a tenth of the way back as at the end.
    """
    way = (starts - ends) / 10
    # Along the main axis too, since the way there may also have crossed the tail's valley.
    main = np.where(np.abs(way.real) > np.abs(way.imag), way.real, 1j * way.imag)
    first, last, *backs = view.heights(np.array([starts, ends, ends + way, ends + main]))
    back = np.minimum(*backs)
    return (back - last > 1e-5 * (first - last)) & (np.abs(ends) < limits.COORDINATE)  # type: ignore[no-any-return]


def survey_of_fit(view: View, x: float, y: float) -> Survey:
    """For a convex loss whose one minimum is known."""
    place = places_of([x], [y])
    lowest = float(view.heights(place)[0])
    points = np.array([(place[0], lowest, MINIMUM, False)], POINT)
    relief = _relief(view.heights(view.grid(view.centre, 0.5, 4)))
    return Survey(
        points, lowest, lowest, relief, points[:0], bool(view.holds(place)[0]), bottomless=False
    )


@np.errstate(all="ignore")
def survey(view: View, saddles: bool = True) -> Survey:
    effort = _effort(view.loss)
    places = view.grid(view.centre, 0.5, effort.grid_side)
    heights = view.heights(places)
    relief = _relief(heights)
    starts = _hollows(places, heights, effort.hollows)
    if view.loss.rows:
        # Far from zero weights a sigmoid saturates, and shows no way down.
        starts = np.append(starts, 0)
    ends, flat = _bottoms(view, starts)
    far = ~view.holds(ends)
    # Very far out, too few digits are left to tell a kink from rounding.
    at_kink = view.loss.derivatives.has_kinks & (view.outside_by(ends) < _FARTHEST_KINK)
    usable = ~far | (_has_a_far_side(view, starts, ends) & (flat | at_kink))
    bottoms = np.concatenate([ends[usable], _closer_looks(view, ends, flat, relief)])
    if len(starts) and far.all():
        # The way down can slide out along a level valley. A ring crosses it where it was.
        offsets, lows = rings.least_on_rings(view, starts[:1], 2 / effort.grid_side)
        crossings = view.moved(starts[:1], offsets[0, np.argsort(lows[0])[:2]])
        bottoms = np.concatenate([bottoms, crossings[view.holds(crossings)]])
    # Off centre, so that no seed starts on a line of symmetry.
    side = effort.newton_side if saddles else 0
    seeds = view.grid(view.moved(view.centre, -0.0011 + 0.0015j), 0.48, side).ravel()
    flats = view.flatten(seeds, _NEWTON_STEPS)
    found = classify(view, bottoms, flats[view.holds(flats)], relief)

    inside = view.holds(found["place"])
    points, beyond = found[inside], found[~inside & (found["kind"] == MINIMUM)]
    best, depth = _lowest_in_view(view, bottoms)
    edge = _lowest_on_edge(view, heights, depth + relief)
    margin = SAME_LEVEL * relief + 1e-14 * float(np.nan_to_num(abs(edge), posinf=0))
    if view.loss.derivatives.has_kinks:
        margin += float(rings.rounding(view, best).sum())
    floor = np.min(points["loss"][points["kind"] == MINIMUM], initial=np.inf)
    pole = bool(depth < floor - margin and rings.is_pole(view, best)[0])
    if depth < min(floor, edge) - margin and not pole:
        # Lower than all of the edge, it is a minimum, though too sharp or too flat to show it.
        points = thinned(view, np.array([(best[0], depth, MINIMUM, False)], POINT), points, relief)
        floor = depth

    outer = np.min(beyond["loss"], initial=np.inf)
    escaped = np.nan_to_num(view.heights(ends[far & ~usable]), nan=-np.inf)
    lowest: float | None = None
    if pole:
        pass
    elif floor <= edge + margin:
        lowest = float(floor) if floor < np.inf else None
    elif outer <= edge + margin and floor < np.inf:
        lowest = edge
    elif outer <= np.min(escaped, initial=edge) + margin:
        lowest, points = float(outer), thinned(view, points, beyond[:1], relief)
    bottomless = pole or bool((escaped < edge - 1e9 * relief).any())
    enclosed = not pole and floor < edge - margin
    return Survey(points, lowest, min(depth, edge), relief, beyond, enclosed, bottomless)
