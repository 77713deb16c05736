"""Which critical point a run's end is at, if any."""

from typing import NamedTuple

import numpy as np

from ..engine.instructions import Floats, Integers
from ..engine.nearest import nearest
from ..engine.program import Rows
from ..surfaces.critical_points import FLAT, MINIMUM, NONE, curvatures, kind_by_curvature
from ..surfaces.surface import Surface
from ..surfaces.view import NEAR, Places, places_of

AT_POINT = 0.01
"""In views: how close the flat point of the local quadratic model must be."""
OVERSHOOT = 12
"""On x^n the true flat point is n - 1 times as far as the model's, so look this much further."""


class Resting(NamedTuple):
    """By lane: the critical point whose loss a place has, within the surface's tolerance."""

    kind: Integers
    loss: Floats
    place: Places
    """The place itself, where the point is not listed or is one of a valley."""
    basin: Integers
    """The index among the minima of that point, or else of one that it is beside, or -1."""


def _kind_by_shape(surface: Surface, at: Rows) -> Integers:
    """By the slope and the curvature at each end: for the points that the survey missed."""
    close = (at["distance"] < AT_POINT) & (np.abs(at["drop"]) <= surface.tolerance)
    gentle, steep = curvatures(at)
    close &= steep > surface.tolerance
    # Beside the floor of a level valley that bends, the slope alone gives it this much curvature.
    level = gentle <= at["slope"] / NEAR + 1e-9 * steep
    # A canyon or a shelf only looks level. The survey can tell whether there are such valleys.
    on_floor = (at["high"] > gentle) & surface.minima["valley"].any()
    kinds = np.where(level, np.where(on_floor, MINIMUM, NONE), kind_by_curvature(at))
    if surface.derivatives.has_kinks:
        # Beside a cusp the curvature is negative, though the cusp may be a minimum.
        close &= kinds == MINIMUM
    return np.where(close, kinds, NONE)


def _confirmed(surface: Surface, ends: Places, at: Rows, kinds: Integers) -> Integers:
    """On x^3 or exp(-x) the model shows a flat point too, but it recedes as one nears."""
    if np.count_nonzero(open_ := kinds != NONE):
        view, steps = surface.view, places_of(at["step_x"], at["step_y"])
        left = view.probe(view.moved(ends, -steps)[open_])["distance"]
        kinds[open_] = np.where(left <= at["distance"][open_] / 3 + FLAT / 1e3, kinds[open_], NONE)
    return kinds


def resting_places(surface: Surface, ends: Places, at: Rows) -> Resting:
    """`at` is the probe of the surface's view at `ends`."""
    view, points, tolerance = surface.view, surface.survey.points, surface.tolerance
    kinds, floors = _kind_by_shape(surface, at), at["loss"] - at["drop"]
    if not len(points):
        return Resting(_confirmed(surface, ends, at, kinds), floors, ends, np.full(len(ends), -1))
    is_minimum, heights = points["kind"] == MINIMUM, points["loss"].copy()
    here, there = view.offsets(ends), view.offsets(points["place"])
    # A point at the run's own height comes before a nearer one, so a ripple cannot hide it.
    closest, level = nearest(here, at["loss"], there, heights, tolerance)
    at_bottom = heights[level] <= heights[0] + tolerance
    # Any place as low as a valley's floor is on it, if that is the lowest or the place is level.
    in_valley = (points["valley"] & is_minimum)[level]
    on_floor = in_valley & ((kinds == MINIMUM) | at_bottom)
    # The shape says how near a point must be to be the run's own, unless a kink hides the shape.
    near = NEAR * surface.focus.width / view.width
    is_lowest = is_minimum[level] & at_bottom
    by_height = (kinds == NONE) & (is_lowest | surface.derivatives.has_kinks)
    reach = np.where(by_height, near, np.minimum(NEAR, OVERSHOOT * at["distance"] + 10 * FLAT))
    listed = (level >= 0) & (on_floor | (np.abs(here - there[level]) < reach))
    kinds = _confirmed(surface, ends, at, np.where(listed, NONE, kinds))
    if not surface.is_catalogued and surface.lowest in surface.minima["loss"][:1].tolist():
        # This tolerance is chosen so that only a minimum in view can be as low, listed or not.
        floor = surface.minima["loss"][0]
        as_low = (at["loss"] <= floor + tolerance) & view.holds(ends)
        kinds[as_low], floors[as_low] = MINIMUM, floor
    beside = (kinds == NONE) & (np.abs(here - there[closest]) < near)
    numbers = np.where(is_minimum, is_minimum.cumsum() - 1, -1)
    return Resting(
        np.where(listed, points["kind"][level], kinds),
        np.where(listed, heights[level], floors),
        np.where(listed & ~in_valley, points["place"][level], ends),
        np.where(listed, numbers[level], np.where(beside, numbers[closest], -1)),
    )
