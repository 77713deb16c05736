"""Minima, saddles and maxima: telling which a place is, and listing each once."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from ..engine.instructions import Floats, Integers
from ..engine.program import Rows
from . import rings
from .view import Mask, Places, View, places_of

Kind = Literal["minimum", "saddle", "maximum"]
KINDS: tuple[Kind, ...] = get_args(Kind)
MINIMUM, SADDLE, MAXIMUM, NONE = range(4)

Points = NDArray[Any]
"""Records of `POINT`, lowest first."""
POINT = np.dtype(
    [("place", np.complex128), ("loss", np.float64), ("kind", np.int64), ("valley", np.bool_)]
)
"""`valley` marks one of a whole line or patch of minima."""

FLAT = 1e-6
"""A place is flat when Newton's step from it is shorter than this, in views."""
HAIR = FLAT * (0.8 + 0.6j)
"""An offset over which a smooth surface's curvature stays the same."""
SAME_LEVEL = 1e-9
"""Of a view's relief: heights this close are taken as equal."""
_WELL_CURVED = 1e-7
"""The least ratio of the Hessian's eigenvalues at which their signs are believed."""
_VISIBLE_CURVATURE, _VISIBLE_SPREAD = 1e-3, 1e-12
"""Of the relief. Fainter ripples are plain ground."""
_ALMOST_ZERO = 1e-5
_SAME_POINT, _VALLEY_SPACING = 1 / 500, 1 / 10
_MOST_RINGS, _MOST_RINGS_ON_DATA = 160, 3


def kind_by_curvature(at: Rows) -> Integers:
    return np.where(at["low"] > 0, MINIMUM, np.where(at["high"] < 0, MAXIMUM, SADDLE))


def curvatures(at: Rows) -> tuple[Floats, Floats]:
    """The gentler and the steeper, without their signs."""
    low, high = np.abs(at["low"]), np.abs(at["high"])
    return np.minimum(low, high), np.maximum(low, high)


def is_flat(view: View, places: Places, at: Rows) -> Mask:
    """Far out of view, a place has fewer digits to spare."""
    return at["distance"] < FLAT * np.maximum(1, 100 * view.outside_by(places))


def is_well_curved(view: View, places: Places, at: Rows) -> Mask:
    """Whether these are flat points whose curvature tells their kind."""
    gentle, steep = curvatures(at)
    # Near the centre of x^3 or of a cone the curvature looks sound, but changes within a hair.
    beside = view.probe(view.moved(places, HAIR))
    change = np.abs(beside["low"] - at["low"]) + np.abs(beside["high"] - at["high"])
    sound = (gentle > _WELL_CURVED * steep) & (change < gentle / 2)
    return sound & is_flat(view, places, at)


def distinct(view: View, places: Places, spacing: float, levels: Floats | None = None) -> Integers:
    """The index of the first place in each cell of a grid, and at each of `levels` if given."""
    # Shifted, so that no cell's border lies on a line of symmetry.
    cells = (view.offsets(places) / spacing + (0.23 + 0.37j)).round()
    if levels is not None:
        cells = np.unique(cells, return_inverse=True)[1] + 1j * levels
    return np.sort(np.unique(cells, return_index=True)[1])


def _with_round_places(view: View, places: Places, relief: float) -> Places:
    """So that a minimum at (1, 0) is reported there. In a canyon the last digits stay."""
    digits = [10 - int(np.ceil(np.log10(side))) for side in (view.width, view.height)]
    rounded = places_of(places.real.round(digits[0]), places.imag.round(digits[1])) + 0.0
    # A flat bottom is found less exactly, which would show most beside a zero.
    small = np.abs([places.real / view.width, places.imag / view.height]) < _ALMOST_ZERO
    zeroed = places_of(*np.where(small, 0, [rounded.real, rounded.imag]))
    before, *after = view.heights(np.array([places, zeroed, rounded]))
    harmless = after <= before + 1e-14 * np.abs(before) + 1e-30 * relief
    return np.select(harmless, [zeroed, rounded], places)


def _by_rings(view: View, points: Points, relief: float, floor: float) -> Points:
    around = rings.surroundings(view, points["place"])
    on_floor = points["loss"] <= floor + SAME_LEVEL * relief
    # On a smooth surface, ground that is level all round is a tail that has underflowed.
    rises = around.higher | (on_floor & view.loss.derivatives.has_kinks & (relief > 0))
    kinds = np.select([around.lower & rises, rises, around.lower], [SADDLE, MINIMUM, MAXIMUM], NONE)
    visible = (around.spread > _VISIBLE_SPREAD * relief) | (on_floor & (kinds == MINIMUM))
    at = view.probe(points["place"])
    flat = at["slope"] * rings.SMALL_RING <= around.spread / 100
    # The treads of a staircase are flat too, but hold no saddles.
    flat &= (curvatures(at)[1] != 0) | (not view.loss.derivatives.has_kinks)
    real = visible & (flat | (kinds == MINIMUM)) & ~rings.is_pole(view, points["place"])
    points["kind"], points["valley"] = (
        np.where(real, kinds, NONE),
        around.level | (kinds != MINIMUM),
    )
    return points


def thinned(view: View, sure: Points, others: Points, relief: float) -> Points:
    """`sure`, with those of `others` that repeat no point before them."""
    points = np.concatenate([sure, others])
    offsets, kept = view.offsets(points["place"]), np.ones(len(points), dtype=bool)
    for index in range(len(sure), len(points)):
        own, earlier = points[index], points[:index]
        alike = np.abs(earlier["loss"] - own["loss"]) <= SAME_LEVEL * relief
        radii = np.where(alike & earlier["valley"] & own["valley"], _VALLEY_SPACING, _SAME_POINT)
        kept[index] = not (kept[:index] & (np.abs(offsets[:index] - offsets[index]) < radii)).any()
    points = points[kept]
    return points[np.argsort(points["loss"], kind="stable")]


def classify(view: View, bottoms: Places, others: Places, relief: float) -> Points:
    """The critical points among `bottoms`, where searches downhill ended, and `others`."""
    places = np.concatenate([bottoms, others])
    at = view.probe(places)
    flat = at["distance"] < FLAT
    wanted = np.flatnonzero(
        np.isfinite(at["loss"]) & (flat | (np.arange(len(places)) < len(bottoms)))
    )
    # Of those at one place, the flattest is the most exact.
    wanted = wanted[np.argsort(at["distance"][wanted], kind="stable")]
    places = _with_round_places(
        view, places[wanted[distinct(view, places[wanted], 10 * FLAT)]], relief
    )
    at = view.probe(places)
    points = np.zeros(len(places), POINT)
    points["place"], points["loss"], points["kind"] = places, at["loss"], kind_by_curvature(at)
    curved, inside = is_well_curved(view, places, at), view.holds(places)
    floor = np.min(at["loss"][inside], initial=np.inf)
    # The relief is the view's, and says nothing of what lies beyond it.
    visible = (curvatures(at)[1] > _VISIBLE_CURVATURE * relief) | ~inside | (at["loss"] <= floor)
    sure, unsure = curved & visible, np.flatnonzero(~curved)
    unsure = unsure[np.argsort(at["loss"][unsure], kind="stable")]
    unsure = unsure[distinct(view, places[unsure], _SAME_POINT)]
    most = _MOST_RINGS_ON_DATA if view.loss.rows else _MOST_RINGS
    if len(unsure) > most:
        levels = (at["loss"][unsure] / (SAME_LEVEL * relief)).round()
        spaced = distinct(view, places[unsure], 2 * _VALLEY_SPACING, levels)
        # The lowest all stay, since they may be equal minima that lie apart.
        unsure = unsure[np.union1d(np.arange(most // 8), spaced)[:most]]
    judged = points[unsure]
    if len(unsure):
        judged = _by_rings(view, judged, relief, floor)
    return thinned(view, points[sure], judged[judged["kind"] != NONE], relief)
