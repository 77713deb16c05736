"""A second survey, close around the lowest minimum, for a view whose walls dwarf its floor.

On (x^2 - 1)^2 + y^4 from -500 to 500, all that is of interest lies within one cell of the grid.
"""

from dataclasses import replace

import numpy as np

from . import rings
from .critical_points import thinned
from .survey import Survey, survey
from .view import Places, View, circle

_RADII = 2.0 ** (-np.arange(2, 61) / 2)
_STEEPER = 8
"""Walls and ripples rise this many times faster than the gentlest bowl that fits the surface."""
_PAST_WALLS, _PAST_RIPPLES = 2, 32
_MOST_SURVEYS = 3
_LEAST_ZOOM = 3


def _half_width(view: View, place: Places) -> float:
    """In views, how much around a minimum holds its detail. Infinite if it has no such scale."""
    floor = view.heights(place)
    rises = np.sort(view.heights(view.moved(place, _RADII[:, None] * circle(9))) - floor)[:, 4]
    clear = rises > 1e3 * rings.rounding(view, place)
    radii, curvatures = _RADII[clear], (rises / _RADII**2)[clear]
    # The bottom of x^4 looks the same however close one comes.
    if len(radii) < 5 or curvatures[-1] < curvatures[-5] / 2:
        return np.inf
    on_bowl = curvatures <= _STEEPER * curvatures.min()
    walls = radii[on_bowl].max()
    # Ripples and kinks are sharper than the bowl that they lie in.
    sharp = radii[~on_bowl & (radii < walls)]
    return float(min(_PAST_WALLS * walls, _PAST_RIPPLES * sharp[0] if len(sharp) else np.inf))


@np.errstate(all="ignore")
def focused_survey(view: View) -> tuple[Survey, View]:
    """The survey of a view, and the part of it that shows the lowest minimum's surroundings."""
    found = survey(view)
    for _ in range(0 if view.loss.rows else _MOST_SURVEYS):
        place = found.minima["place"][:1]
        half = _half_width(view, place) if len(place) else np.inf
        if 2 * half * _LEAST_ZOOM > 1:
            break
        (low,), (high,) = (view.moved(place, sign * half * (1 + 1j)).tolist() for sign in (-1, 1))
        close = View(view.loss, ((low.real, high.real), (low.imag, high.imag)))
        inner = survey(close)
        if not len(inner.minima):
            break
        outer = found.points[~close.holds(found.points["place"])]
        points = thinned(close, np.concatenate([inner.points, outer]), outer[:0], inner.relief)
        floor = float(inner.minima["loss"][0])
        lowest = None if found.lowest is None else min(found.lowest, floor)
        found, view = replace(found, points=points, lowest=lowest, relief=inner.relief), close
    return found, view
