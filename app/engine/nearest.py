"""The nearest of many points to each of many places, which in NumPy would need a large table."""

import numpy as np
from numpy.typing import NDArray

from .instructions import Floats, Integers
from .jit import entry

Places = NDArray[np.complex128]


@entry
def _fill(
    places: Places, heights: Floats, points: Places, levels: Floats, margin: float, found: Integers
) -> None:
    for lane in range(len(places)):
        closest = closest_level = np.inf
        for index in range(len(points)):
            way = places[lane] - points[index]
            square = way.real * way.real + way.imag * way.imag
            if square < closest:
                closest, found[0, lane] = square, index
            if square < closest_level and abs(heights[lane] - levels[index]) <= margin:
                closest_level, found[1, lane] = square, index


def nearest(
    places: Places, heights: Floats, points: Places, levels: Floats, margin: float
) -> tuple[Integers, Integers]:
    """For each place, the nearest point, and the nearest within `margin` of its height, or -1."""
    found = np.full((2, len(places)), -1)
    _fill(places, heights, points, levels, margin, found)
    return found[0], found[1]
