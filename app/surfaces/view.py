"""A loss seen through a rectangle, whose sides are the units of length.

A place is a complex number, x + iy. Offsets and distances are in views: 1 is a side's length.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..catalog.surfaces import Domain
from ..engine.instructions import Floats
from ..engine.program import Program, Rows
from . import programs
from .loss import Loss

Places = NDArray[np.complex128]
Mask = NDArray[np.bool_]
NEAR = 0.05
"""How close counts as beside a point, in views."""
_SEARCH_STEPS = 1500
_FIRST_STEP = 1 / 256


def places_of(x: Any, y: Any) -> Places:
    # Not x + 1j*y, in which an infinite y would spoil x.
    places = np.array(x, dtype=np.complex128)
    places.imag = y
    return places


def circle(count: int) -> Places:
    """Directions that avoid the axes and the diagonals, where symmetric surfaces are special."""
    return np.exp(2j * np.pi * (np.arange(count) + 0.3) / count)


class View:
    def __init__(self, loss: Loss, domain: Domain) -> None:
        self.loss, self.domain = loss, domain
        (left, right), (bottom, top) = domain
        self.width, self.height = right - left, top - bottom
        self.centre = places_of((left + right) / 2, (bottom + top) / 2)
        self._units = {"unit.x": self.width, "unit.y": self.height}

    def moved(self, places: Places, offsets: Any) -> Places:
        return places + places_of(np.real(offsets) * self.width, np.imag(offsets) * self.height)

    def offsets(self, places: Places, origin: Places | None = None) -> Places:
        """The way to each place from `origin`, or else from the centre."""
        way = places - (self.centre if origin is None else origin)
        return places_of(way.real / self.width, way.imag / self.height)

    def outside_by(self, places: Places) -> Floats:
        """How far beyond the edge each place lies; negative within it."""
        offsets = self.offsets(places)
        return np.maximum(np.abs(offsets.real), np.abs(offsets.imag)) - 0.5

    def holds(self, places: Places) -> Mask:
        # The margin keeps a point on the edge inside, however it was rounded.
        return self.outside_by(places) <= 1e-9

    def grid(self, centre: Places, half: float, side: int) -> Places:
        """`side` by `side` places, up to `half` from `centre` along each axis."""
        steps = np.linspace(-half, half, side)
        return centre + steps * self.width + 1j * self.height * steps[:, None]

    def heights(self, places: Places) -> Floats:
        flat = places.ravel()
        return self.loss.heights(flat.real, flat.imag).reshape(places.shape)

    def _run(self, program: Program, places: Places, steps: int, **settings: float) -> Rows:
        return self.loss.run(program, places.real, places.imag, steps, self._units | settings)

    def probe(self, places: Places) -> Rows:
        return self._run(programs.newton(self.loss.derivatives), places, 0)

    def _ends(self, program: Program, places: Places, steps: int, **settings: float) -> Places:
        found = self._run(program, places, steps, **settings)
        return places_of(found["x"], found["y"])

    def flatten(self, places: Places, steps: int) -> Places:
        """Where Newton's method leads, be it a minimum, a saddle or a maximum."""
        program = programs.newton(self.loss.derivatives)
        return self._ends(program, places, steps, first_radius=0.25, reach=0.25)

    def descend(self, places: Places, steps: int) -> Places:
        """Where going downhill leads, however far. It starts slowly, to stay in its basin."""
        program = programs.newton(self.loss.derivatives)
        return self._ends(program, places, steps, first_radius=_FIRST_STEP, reach=1e30, downhill=1)

    def search(self, places: Places) -> Places:
        """The same by heights alone, for where slopes mislead."""
        program = programs.direct_search(self.loss.derivatives)
        return self._ends(program, places, _SEARCH_STEPS, first_radius=_FIRST_STEP, reach=1e30)
