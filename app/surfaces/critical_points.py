"""Minima, saddles and maxima, found numerically."""

from typing import Literal, Protocol, get_args

import numpy as np

from ..catalog.surfaces import Domain
from ..engine.instructions import Floats, Integers
from .derivatives import Derivatives

Kind = Literal["minimum", "saddle", "maximum"]
KINDS: tuple[Kind, ...] = get_args(Kind)
MINIMUM, SADDLE, MAXIMUM, NONE = range(4)
NEWTON_STEPS, SEARCH_STEPS = 48, 1500
_RING = np.exp(2j * np.pi * (np.arange(24) + 0.3) / 24)


class Measurable(Protocol):
    @property
    def derivatives(self) -> Derivatives: ...
    def heights(self, x: Floats, y: Floats) -> Floats: ...
    def probe(
        self, x: Floats, y: Floats, steps: int = 0, reach: float = 0
    ) -> dict[str, Floats]: ...
    def search(self, x: Floats, y: Floats, reach: float) -> tuple[Floats, Floats]: ...


def span_of(domain: Domain) -> float:
    return max(high - low for low, high in domain)


def seeds_per_side(derivatives: Derivatives) -> int:
    # Data surfaces are costly to measure, and have few flat points.
    return 5 if derivatives.columns else 27


def _grid(domain: Domain, side: int) -> tuple[Floats, Floats]:
    # Off centre, so that no seed starts on a line of symmetry.
    x, y = (
        low + (high - low) * (np.arange(side) + shift) / side
        for (low, high), shift in zip(domain, (0.47, 0.54), strict=True)
    )
    return np.tile(x, side), np.repeat(y, side)


def _hollows(heights: Floats, side: int) -> Integers:
    """The indices of the lowest seeds that have no lower neighbour."""
    grid = np.pad(np.nan_to_num(heights, nan=np.inf).reshape(side, side), 1, constant_values=np.inf)
    around = np.lib.stride_tricks.sliding_window_view(grid, (3, 3)).min(axis=(2, 3)).ravel()
    found = np.flatnonzero(heights <= around)
    return found[np.argsort(heights[found])[:64]]


def _by_ring(surface: Measurable, at: dict[str, Floats], radius: float, lowest: float) -> Floats:
    """Where curvature cannot tell, look at the heights all around."""
    ring = (at["x"] + 1j * at["y"])[:, None] + radius * _RING
    rise = (
        surface.heights(ring.real.ravel(), ring.imag.ravel()).reshape(ring.shape)
        - at["loss"][:, None]
    )
    noise = 1e-13 * np.abs(at["loss"])[:, None]
    up, down = (rise > noise).any(axis=1), (rise < -noise).any(axis=1)
    level_floor = (at["loss"] <= lowest) & surface.derivatives.has_kinks
    return np.select(
        [up & down, up | (~down & level_floor), down], [SADDLE, MINIMUM, MAXIMUM], NONE
    )


def _thinned(points: Floats, radii: Floats) -> Floats:
    """Keep the lowest of each cluster."""
    order = np.argsort(points[:, 2], kind="stable")
    points, radii = points[order], radii[order]
    places = points[:, 0] + 1j * points[:, 1]
    kept = np.ones(len(points), dtype=bool)
    for index in range(len(points) - 1):
        if kept[index]:
            kept[index + 1 :] &= np.abs(places[index + 1 :] - places[index]) > radii[index]
    return points[kept]


@np.errstate(all="ignore")
def find(surface: Measurable, domain: Domain) -> Floats:
    """Rows of (x, y, loss, kind), lowest first.

    They lie in the domain, except that the lowest minimum found beyond it is kept if the domain
    has none.
    """
    span, side = span_of(domain), seeds_per_side(surface.derivatives)
    x, y = _grid(domain, side)
    ends = surface.probe(x, y, NEWTON_STEPS, span / 4)
    flat = (ends["distance"] < 1e-6 * span) & (
        ends["residual"] <= 1e-9 * span * (np.abs(ends["low"]) + np.abs(ends["high"]))
    )
    places = (ends["x"] + 1j * ends["y"])[flat]
    lowest, searched = -np.inf, np.empty(0, dtype=complex)
    if surface.derivatives.has_kinks:
        heights = surface.heights(x, y)
        hollows = _hollows(heights, side)
        lowest = np.min(heights[hollows], initial=np.inf)
        found_x, found_y = surface.search(x[hollows], y[hollows], span / side)
        searched = found_x + 1j * found_y
    digits = 10 - int(np.ceil(np.log10(span)))
    places = places[np.unique((places / span).round(5), return_index=True)[1]]
    is_flat = np.arange(len(places) + len(searched)) < len(places)
    places = np.concatenate([places, searched]).round(digits) + 0.0
    at = surface.probe(places.real, places.imag)

    low, high = at["low"], at["high"]
    steep, gentle = np.maximum(np.abs(low), np.abs(high)), np.minimum(np.abs(low), np.abs(high))
    curved = is_flat & (gentle > 1e-10 * steep)
    # Newton's method closes in slowly on a point with no curvature, and so is not yet exact.
    curved &= at["distance"] < 1e-9 * span
    kinds = np.where(low > 0, MINIMUM, np.where(high < 0, MAXIMUM, SADDLE)).astype(np.float64)
    if not curved.all():
        kinds = np.where(curved, kinds, _by_ring(surface, at, span / 300, lowest))
    points = np.column_stack([at["x"], at["y"], at["loss"], kinds])
    valid = np.isfinite(at["loss"]) & (kinds != NONE) & (is_flat | (kinds == MINIMUM))
    inside = within(points, domain)
    minima = np.flatnonzero(valid & (kinds == MINIMUM) & curved)
    chosen = valid & inside
    if len(minima):
        best = minima[np.argmin(at["loss"][minima])]
        known = np.min(at["loss"][chosen & (kinds == MINIMUM)], initial=np.inf)
        chosen[best] |= known == np.inf
    radii = np.where(is_flat & ~curved, span / 10, span / 500)
    return _thinned(points[chosen], radii[chosen])


def merged(first: Floats, second: Floats, span: float) -> Floats:
    points = np.vstack([first, second])
    return _thinned(points, np.full(len(points), span / 500))


def within(points: Floats, domain: Domain) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
    (left, right), (bottom, top) = domain
    x, y = points[:, 0], points[:, 1]
    return (left <= x) & (x <= right) & (bottom <= y) & (y <= top)
