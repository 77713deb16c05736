"""What the heights around a point say of it, where its curvature says nothing.

That is at a kink, at the bottom of x^4, and on the floor of a level valley.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..engine.instructions import Floats
from .view import Mask, Places, View, circle, places_of

SMALL_RING = 1e-3
_QUARTERS = circle(4)
_BEND = 0.2
"""A valley is followed within this many radians of straight on."""
_SAMPLES = np.linspace(-1, 1, 33)
_ROUNDS = 11
"""Each looks 16 times closer, so together they find a canyon as narrow as rounding allows."""
_RINGS_AWAY = np.array([1.0, 4, 16, 64, 256])
_NEGLIGIBLE = 1e-12
"""Of a ring's range of heights: what an error in the centre's place can cause."""
_STRIDES, _STRIDE_RADII = 16, np.geomspace(1 / 8, 1e-7, 18)
_CLOSING_IN = np.array([1e-4, 1e-7, 1e-10])


class Surroundings(NamedTuple):
    lower: Mask
    """Whether the surface falls in some direction."""
    higher: Mask
    level: Mask
    """Whether it fails to rise in some direction."""
    spread: Floats
    """The range of heights on a small ring."""


def least_along(
    heights: Callable[[Floats], Floats], middles: Floats, half: float
) -> tuple[Floats, Floats]:
    """On a curve, the lowest position within about `half` of each middle, and its height."""
    for _ in range(_ROUNDS):
        trials = middles[..., None] + half * _SAMPLES
        found = np.fmin(heights(trials), np.inf)
        middles = middles + half * _SAMPLES[found.argmin(axis=-1)]
        half /= len(_SAMPLES) // 2
    return middles, found.min(axis=-1)


def least_on_rings(
    view: View,
    centres: Places,
    radii: Floats | float,
    sign: float = 1,
    towards: Places = _QUARTERS,
    half_angle: float = np.pi / 4,
) -> tuple[Places, Floats]:
    """For four arcs of each ring, the offset and the height of the lowest point.

    With a `sign` of -1, of the highest.
    """
    radii = np.broadcast_to(radii, centres.shape)[:, None]

    def heights(angles: Floats) -> Floats:
        offsets = radii[..., None] * np.exp(1j * angles)
        return sign * view.heights(view.moved(centres[:, None, None], offsets))

    middles = np.broadcast_to(np.angle(towards), (len(centres), len(_QUARTERS)))
    angles, least = least_along(heights, middles, half_angle)
    return radii * np.exp(1j * angles), sign * least


def along_crease(view: View, place: Places) -> Places:
    """The bottom of the crease that a place is on, too sharp for any step to stay in.

    A ring around the place crosses the crease, so its lowest point is on the crease again.
    """
    height = view.heights(place)[0]
    for _ in range(_STRIDES):
        offsets, heights = least_on_rings(view, np.repeat(place, len(_STRIDE_RADII)), _STRIDE_RADII)
        places = view.moved(place, offsets.ravel())
        heights = np.where(view.holds(places), heights.ravel(), np.inf)
        if not heights.min() < height - rounding(view, place)[0] / 8:
            break
        place, height = places[[heights.argmin()]], heights.min()
    return place


def rounding(view: View, places: Places) -> Floats:
    """How far heights at these places can be trusted: their scatter as the last digits change."""
    jitter = circle(8) * np.linspace(1, 2, 8)
    own = places[..., None]
    nearby = own + 1e-15 * places_of(own.real * jitter.real, own.imag * jitter.imag)
    heights = view.heights(view.moved(nearby, 1e-14 * jitter))
    top, bottom = np.fmax.reduce(heights, axis=-1), np.fmin.reduce(heights, axis=-1)
    return np.nan_to_num(4 * (top - bottom) + 2e-15 * np.abs(top))  # type: ignore[no-any-return]


def _falls(view: View, centres: Places, sign: float) -> tuple[Floats, Floats, Places]:
    """How far `sign` times the loss falls along the best line through each quarter of a ring.

    Indexed by centre, quarter and `_RINGS_AWAY`. With it come each quarter's rounding and line.
    """
    offsets, _ = least_on_rings(view, centres, SMALL_RING, sign)
    lines = view.moved(centres[:, None, None], offsets[..., None] * _RINGS_AWAY)
    noise = rounding(view, centres)[:, None] + rounding(view, lines[..., 0])
    return sign * (view.heights(centres)[:, None, None] - view.heights(lines)), noise, offsets


def surroundings(view: View, centres: Places) -> Surroundings:
    (falls, low_noise, ways), (rises, high_noise, _) = (
        _falls(view, centres, sign) for sign in (1, -1)
    )
    spread = np.nan_to_num(np.fmax.reduce(falls[..., 0], 1) + np.fmax.reduce(rises[..., 0], 1))

    def somewhere(changes: Floats, noise: Floats) -> Mask:
        # Along each line the first clear change decides, so a basin beyond a ridge does not.
        unclear = noise[..., None] * _RINGS_AWAY**2 + _NEGLIGIBLE * spread[:, None, None]
        clear = np.abs(changes) > unclear
        first = np.take_along_axis(changes * clear, clear.argmax(axis=-1)[..., None], -1)
        return np.asarray((first > 0).any(axis=(1, 2)))

    lower, level = somewhere(falls, low_noise), falls[..., 0] >= -low_noise
    # A valley that bends leaves a straight line, and may fall too slowly for a small ring.
    for wide in SMALL_RING * _RINGS_AWAY[1:3]:
        if not (unsure := level.any(axis=1) & ~lower).any():
            break
        own = centres[unsure]
        offsets, heights = least_on_rings(view, own, wide, 1, ways[unsure], _BEND)
        noise = rounding(view, own)[:, None] + rounding(view, view.moved(own[:, None], offsets))
        falls_on = view.heights(own)[:, None] - heights > noise + _NEGLIGIBLE * spread[unsure, None]
        lower[unsure] = (level[unsure] & falls_on).any(axis=1)
    return Surroundings(lower, somewhere(rises, high_noise), np.asarray(level.any(axis=1)), spread)


def is_pole(view: View, centres: Places) -> Mask:
    """Whether the heights keep changing as much on ever smaller rings, as those of log(x) do."""
    offsets = _CLOSING_IN[:, None] * circle(8)
    heights = np.fmax.reduce(view.heights(view.moved(centres[:, None, None], offsets)), axis=-1)
    outer, inner = np.abs(np.diff(heights)).T
    endless: Mask = inner > 0.8 * outer + 1e-9 * np.abs(heights[:, -1])
    return endless | ~np.isfinite(view.heights(centres))
