"""The slope and the curvature at some places, in the units that an optimizer feels."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...engine.compiler import compile_loop
from ...engine.instructions import Floats
from ...engine.lowering import Loop
from ...engine.program import Program
from ...formula.graph import ZERO, Node
from ...surfaces.derivatives import BY_START, START, Derivatives
from ...surfaces.surface import Surface
from ...surfaces.view import Mask, Places, places_of

VALLEY = 5
"""A valley curves at least this many times more sharply across than along."""
_FLAT = 1 / 4
"""On flat ground, a whole view at this slope descends under this share of the height left."""


class Shape(NamedTuple):
    gradient: Places
    high: Floats
    """The Hessian's larger eigenvalue."""
    low: Floats
    across: Places
    """The direction of `high`, of length 1."""
    row_square: Floats
    """The mean squared length of one row's gradient, on a surface with rows."""

    @property
    def narrowness(self) -> Floats:
        return self.high / np.abs(self.low)


@lru_cache(maxsize=64)
def _program(derivatives: Derivatives) -> Program:
    # The surface's own probe gives the gradient's length, but not its direction.
    gx, gy = derivatives.row_gradient
    outputs = {
        "guard": ZERO,
        **dict(zip(("gx", "gy"), derivatives.gradient, strict=True)),
        **dict(zip(("xx", "xy", "yy"), derivatives.hessian, strict=True)),
        "row_square": Node("mean", (gx * gx + gy * gy,)) if derivatives.columns else ZERO,
    }
    return compile_loop(Loop(START, outputs, varying=BY_START, columns=derivatives.columns))


def shape_at(surface: Surface, places: Places) -> Shape:
    flat = places.ravel()
    found = surface.run(_program(surface.derivatives), flat.real, flat.imag, 0, {})
    at = {name: row.reshape(places.shape) for name, row in found.items()}
    middle, stretch = (at["xx"] + at["yy"]) / 2, places_of((at["xx"] - at["yy"]) / 2, at["xy"])
    radius = np.abs(stretch)
    across = np.sqrt(np.where(radius > 0, stretch / radius, 1))
    gradient = places_of(at["gx"], at["gy"])
    return Shape(gradient, middle + radius, middle - radius, across, at["row_square"])


def is_flat(surface: Surface, places: Places, shape: Shape, loss: Floats) -> Mask:
    """Level in every direction, and well above the lowest loss: not the bottom of a hollow."""
    view, left = surface.view, loss - (np.inf if surface.lowest is None else surface.lowest)
    fall = np.hypot(shape.gradient.real * view.width, shape.gradient.imag * view.height)
    bend = np.maximum(shape.high, -shape.low) * (max(view.width, view.height) / 10) ** 2
    flat: Mask = (np.maximum(fall, bend) < _FLAT * left) & (left > 100 * surface.tolerance)
    # Far from home, an ordinary slope is small beside the height left, too.
    return flat & (view.outside_by(places) < 1 / 4)
