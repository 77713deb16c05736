"""What suits a typed surface, or a user's own rows: the view, the start, the rates, the tolerance.

Each follows from the surface's shape alone, so none depends on the units of the loss.
"""

import numpy as np

from ..catalog.surfaces import Domain
from ..engine.instructions import Floats
from ..scenario.choices import tidy
from . import rings
from .critical_points import HAIR, SAME_LEVEL, Points, curvatures, is_well_curved
from .loss import Loss
from .programs import GOLDEN_ANGLE
from .survey import Survey, survey
from .view import NEAR, Places, View, places_of

_TOLERANCE = 1e-4
"""As a share of the height around the minimum."""
USUAL_DOMAIN = ((-3.0, 3.0), (-3.0, 3.0))
_USUAL_HALF = 3.0
_WIDER_HALVES = (30.0, 300.0, 3e3, 3e4)
_MOST_TWINS = 4
_ARRIVED = 0.01
"""In views. The tolerance is so small that no place farther from the minimum is within it."""
# Starts to try, as offsets from the view's centre.
_STARTS = np.array(
    [-0.35 + 0.3j, 0.35 + 0.3j, 0.35 - 0.25j, -0.35 - 0.25j, 0.1 + 0.1j, -0.05 - 0.08j]
)
# Evenly over a disc of radius 1, as a sunflower's seeds lie.
_DISC = np.sqrt((np.arange(101) + 0.5) / 101) * np.exp(1j * GOLDEN_ANGLE * np.arange(101))


def _around(places: Places, margin: float) -> Domain:
    """The smallest square that leaves a margin around the places, centred on whole numbers."""
    sides = [(float(axis.min()), float(axis.max())) for axis in (places.real, places.imag)]
    half = margin + round(max(high - low for low, high in sides) / 2)
    x, y = (round((low + high) / 2) for low, high in sides)
    return (x - half, x + half), (y - half, y + half)


def _twins(minima: Points, relief: float) -> Points:
    """Those that are as low as the lowest."""
    floor = minima["loss"][0]
    return minima[minima["loss"] <= floor + SAME_LEVEL * relief + 1e-14 * abs(floor)]  # type: ignore[no-any-return]


def _median(values: Floats) -> float:
    return float(np.sort(values)[len(values) // 2]) if len(values) else 0.0


def _typical_rise(view: View, place: Places) -> float:
    """The median change in height within a quarter of a view of a place, level ground aside."""
    changes = np.abs(view.heights(view.moved(place, _DISC / 4)) - view.heights(place))
    return _median(changes[changes > 0])


def _view_of_minima(loss: Loss, minima: Points, relief: float) -> Domain:
    twins = _twins(minima, relief)
    places = twins["place"][np.argsort(np.abs(twins["place"]))]
    few = len(twins) <= _MOST_TWINS and not twins["valley"].any()
    places, half = places if few else places[:1], _USUAL_HALF
    # A very wide bowl needs a wider view, for its rise to stand out from rounding.
    while half < 1e9:
        rise = _typical_rise(View(loss, _around(places, half)), places[:1])
        if rise > 1e-9 * abs(twins["loss"][0]):
            break
        half *= 10
    return _around(places, max(half, round(float(np.abs(places - places[0]).max()) / 4)))


def typed_domain(loss: Loss, usual: Survey) -> Domain:
    """The usual view, unless the lowest minimum lies elsewhere."""
    view = View(loss, USUAL_DOMAIN)
    in_view = usual.minima[view.holds(usual.minima["place"])]
    if usual.bottomless or (len(in_view) and in_view["loss"][0] == usual.lowest):
        return USUAL_DOMAIN
    held: Survey | None = None
    for half in _WIDER_HALVES:
        wider = survey(View(loss, ((-half, half), (-half, half))), saddles=False)
        # A minimum stands once a yet wider view shows nothing lower.
        if (
            held
            and held.lowest is not None
            and wider.least >= held.lowest - SAME_LEVEL * held.relief
        ):
            return _view_of_minima(loss, held.minima, held.relief)
        if wider.bottomless:
            break
        held = wider if wider.enclosed else None
    if usual.lowest is not None and not len(in_view):
        return _view_of_minima(
            loss, usual.beyond if len(usual.beyond) else usual.minima, usual.relief
        )
    return USUAL_DOMAIN


def domain_with(domain: Domain, x: float, y: float) -> Domain:
    """The view, grown to take in a place with room around it."""
    (left, right), (bottom, top) = (
        (min(low, at), max(high, at)) for (low, high), at in zip(domain, (x, y), strict=True)
    )
    margin = max(right - left, top - bottom) / 4
    return (left - margin, right + margin), (bottom - margin, top + margin)


def start(view: View, found: Survey) -> tuple[float, float]:
    """Towards a corner of the view; where that is dead level, as much nearer as has a slope."""
    # The disc is for a formula that has a value in only a small part of the view.
    places = view.moved(view.centre, np.concatenate([_STARTS, _DISC[::-1] / 2]))
    places = np.concatenate([places, found.minima["place"][:1]])
    place = places[np.argmax(np.isfinite(view.heights(places)))]
    if len(found.minima):
        goal = found.minima[0]
        line = goal["place"] + (place - goal["place"]) * 0.9 ** np.arange(100)
        at = view.probe(line)
        # The drop that the slope promises on the way, as a share of the drop that there is.
        promise = (
            at["slope"] * np.abs(view.offsets(line, goal["place"])) / (at["loss"] - goal["loss"])
        )
        if 0 <= promise[0] < 1e-6:
            place = line[np.argmax(promise > 0.1)]
    return tidy(place.real, 12), tidy(place.imag, 12)


def rates(view: View, found: Survey, begin: tuple[float, float]) -> tuple[float, float]:
    """The default rates of plain and of adaptive optimizers."""
    span = max(view.width, view.height)
    places = np.append(places_of(*begin), found.minima["place"][:1])
    at = view.loss.probe(places.real, places.imag)
    # Half the stable rate, and no first step beyond a tenth of the view.
    stiffness = np.nan_to_num(curvatures(at)[1], posinf=0)
    stiffness[0] = max(stiffness[0], np.nan_to_num(10 * at["slope"][0] / span, posinf=0))
    if view.loss.derivatives.has_kinks:
        # At a kink the curvature has no limit, and says nothing of the way there.
        here, beside = (curvatures(view.probe(view.moved(places, way)))[1] for way in (0, HAIR))
        smooth = np.abs(beside - here) < here / 2
        stiffness = stiffness[smooth | (stiffness <= 100 * stiffness[0])]
    stiffest = float(stiffness.max()) or found.relief / span**2
    return 1 / stiffest if stiffest > 1e-290 else 0.1, span / 100


def _least_rise(view: View, place: Places) -> float:
    """The least that the loss rises by `_ARRIVED` from a minimum; infinite in a level valley."""
    at = view.probe(place)
    if is_well_curved(view, place, at)[0]:
        return float(at["low"][0]) * _ARRIVED**2 / 2
    centres, radii = np.repeat(place, 2), np.array([_ARRIVED, NEAR])
    offsets, heights = rings.least_on_rings(view, centres, radii)
    lowest = view.moved(place, offsets[np.arange(len(radii)), heights.argmin(axis=1)])
    noise = rings.rounding(view, place) + rings.rounding(view, lowest)
    rises = heights.min(axis=1) - view.heights(place)
    # On a bowl the two agree. The wider ring allows for a bottom as flat as that of x^4.
    clear = (rises * (_ARRIVED / radii) ** 2)[rises > noise]
    return float(clear.max()) if len(clear) else np.inf


def tolerance(view: View, found: Survey) -> float:
    """How far above a minimum's loss still counts as at it."""
    minima = found.minima
    if not len(minima):
        return _TOLERANCE * (_typical_rise(view, view.centre[None]) or found.relief)
    floor, twins = float(minima["loss"][0]), _twins(minima, found.relief)
    # A crease that rises very slowly looks level on a small ring, but not on a wider one.
    valleys = twins["place"][twins["valley"]][:1]
    if len(valleys) and not view.loss.rows and _least_rise(view, valleys) == np.inf:
        # No one place stands for a valley, so its height is taken from the middle of the view.
        rises = view.heights(view.moved(view.centre, _DISC / 4)) - floor
        height = _median(rises[rises > SAME_LEVEL * found.relief]) or found.relief
        return max(_TOLERANCE * height, 1e-13 * abs(floor))
    # Of equal minima, one that rounding does not choose.
    place = twins["place"][np.argsort(view.offsets(twins["place"]).round(6))[:1]]
    height = _typical_rise(view, place) or found.relief
    if view.loss.rows:
        # A fit has scales of its own: its weights, and the loss of predicting the mean.
        size, spread = abs(place[0]) or view.width, float(view.loss.columns[-1].var()) / 2
        view = View(view.loss, ((0, size), (0, size)))
        height = spread or _typical_rise(view, place) or height
    # The next minimum up must not pass for the lowest.
    gap = np.min(minima["loss"][len(twins) :], initial=np.inf) - floor
    least = min(_TOLERANCE * height, _least_rise(view, place), float(gap) / 2)
    # Rounding sets a limit below, as at the cusp of sqrt(abs(x)).
    noise = 0 if view.loss.rows else float(rings.rounding(view, place)[0])
    return max(least, noise, 1e-13 * abs(floor))
