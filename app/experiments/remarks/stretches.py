"""What a few successive steps of a run show, beside the surface's shape under them."""

from typing import NamedTuple

import numpy as np

from ...engine.instructions import Floats
from ...runs.plan import Optimizer, Plan
from ...surfaces.view import Places, places_of
from ..race import Race
from .shape import VALLEY, is_flat, shape_at

_SHORTEST = 8
_SQUARE = 0.05
"""A turn whose cosine is within this of 0 goes neither on nor back."""
_VISIBLE = 1e-4
"""In views: shorter steps are too small to speak of."""


Span = tuple[int, range]
"""A run's index, and some of its steps."""


class Stretch(NamedTuple):
    steps: int
    is_plain: bool
    """Every step is the rate times the true gradient."""
    reversals: int
    """Steps that the next one turns back on."""
    zigzags: int
    """Those of them that cross a valley."""
    zigzag_limits: tuple[float, float]
    """The least and the most of 2 over the curvature, where it zigzags."""
    limits: tuple[float, float]
    """The same over all its steps."""
    narrowness: float
    """The least, over all its steps."""
    is_on_floor: bool
    """The gradient points along a valley, and the steps follow it."""
    outruns: bool
    """Gradients cancel across a valley and agree along it, where it beats any stable plain rate."""
    coasts: bool
    """It went downhill, then on the same way against the gradient, and the loss rose."""
    crests: bool
    """It coasted, and a step that began uphill ended downhill."""
    is_flat: bool
    noise: float
    """The typical error of its gradients, over their typical true size."""
    setbacks: int
    """Steps after which the loss is higher."""
    net: float
    """From its first point to its last, in views."""
    travel: float
    growth: float
    """The travel of its second half over that of its first."""


def is_exact(plan: Plan, optimizer: Optimizer) -> bool:
    """Whether its rule sees the true gradient."""
    return not (plan.is_random(optimizer) or optimizer.spec.clip_norm or optimizer.spec.clip_value)


def longest(rows: int) -> int:
    """The most steps in a stretch. Measuring each costs a pass over the rows."""
    return 32 if rows <= 2000 else 16 if rows <= 10_000 else _SHORTEST


def _dot(first: Places, second: Places) -> Floats:
    return (first * second.conj()).real


def _steadiness(pushes: Floats) -> Floats:
    """1 where all have one sign, and 0 where they cancel."""
    steadiness: Floats = np.abs(pushes.sum(1)) / np.abs(pushes).sum(1)
    return steadiness


def _batch_variance(rows: int, batch: int) -> float:
    """Of the mean of a batch drawn without replacement, over that of one row."""
    return (rows - batch) / (rows - 1) / batch if batch else 0


def _measure(race: Race, alike: list[Span], steps: int) -> list[Stretch]:
    """All spans at once, a row each, since the time goes on calls and not on their sizes."""
    plan, surface = race.plan, race.plan.surface
    spans = [(race.runs[index], slice(at.start, at.stop + 1)) for index, at in alike]
    optimizers = [plan.optimizers[index] for index, _ in alike]
    places = places_of([run.x[at] for run, at in spans], [run.y[at] for run, at in spans])
    loss = np.array([run.loss[at] for run, at in spans])
    here, step = places[:, :-1], places[:, 1:] - places[:, :-1]
    shape = shape_at(surface, here)
    gradient, narrowness, limit = shape.gradient, shape.narrowness, 2 / shape.high
    in_views = surface.view.offsets(places)
    lengths = np.abs(in_views[:, 1:] - in_views[:, :-1])

    # In this frame the real part lies across the valley, and the imaginary part along it.
    frame = (shape.across * np.copysign(1, _dot(shape.across, shape.across[:, :1]))).conj()
    pull, move = gradient * frame, step * frame
    in_valley, crosses = narrowness >= VALLEY, np.abs(move.real) > np.abs(move.imag)
    heading = step / np.abs(step)
    turn, climb = _dot(heading[:, 1:], heading[:, :-1]), _dot(step, gradient)
    reverses = (turn < -_SQUARE) & (lengths[:, :-1] > _VISIBLE)
    # Over the floor and back: the slope across changes its sign too.
    zigzags = reverses & (in_valley & crosses)[:, :-1] & (pull.real[:, 1:] * pull.real[:, :-1] < 0)
    coasts = (turn > _SQUARE) & (climb[:, :-1] < 0) & (climb[:, 1:] > 0)
    coasts &= loss[:, 2:] > loss[:, 1:-1] + surface.tolerance
    tops = (climb[:, :-1] > 0) & (_dot(step[:, :-1], gradient[:, 1:]) < 0)
    outruns = (_steadiness(pull.real) < 1 / 2) & (_steadiness(pull.imag) > 2 / 3)
    outruns &= -move.imag.sum(1) / pull.imag.sum(1) > limit.max(1)
    outruns &= in_valley.all(1) & ((pull.real * move.real > 0).sum(1) > 1)
    on_floor = in_valley & ~crosses & (np.abs(pull.imag) > 2 * np.abs(pull.real)) & (climb < 0)

    rates = np.array([[optimizer.lr] for optimizer in optimizers])
    plain = np.abs(step + rates * gradient) <= 1e-9 * np.abs(step) + 1e-15 * np.abs(here)
    # A clip that has not yet bitten would still change what a higher rate does.
    plain &= np.array([[is_exact(plan, each)] for each in optimizers])
    square = (np.abs(gradient) ** 2).sum(1)
    variance = np.array([_batch_variance(surface.rows, each.batch_size) for each in optimizers])
    error = 2 * steps * plan.given.noise**2 + variance * (shape.row_square.sum(1) - square)
    half, at_zigzags = steps // 2, np.where(zigzags, limit[:, :-1], np.nan)
    columns = (
        plain.all(1) & (lengths.max(1) > 1e-9),
        reverses.sum(1),
        zigzags.sum(1),
        np.array([np.fmin.reduce(at_zigzags, 1), np.fmax.reduce(at_zigzags, 1)]).T,
        np.array([limit.min(1), limit.max(1)]).T,
        narrowness.min(1),
        on_floor.all(1),
        outruns,
        coasts.any(1),
        (np.logical_or.accumulate(coasts, 1)[:, :-1] & tops[:, 1:]).any(1),
        is_flat(surface, here, shape, loss[:, :-1]).all(1),
        np.sqrt(error / square),
        (loss[:, 1:] > loss[:, :-1]).sum(1),
        np.abs(in_views[:, -1] - in_views[:, 0]),
        lengths.sum(1),
        lengths[:, -half:].sum(1) / lengths[:, :half].sum(1),
    )
    return [Stretch(steps, *row) for row in zip(*(each.tolist() for each in columns), strict=True)]


def stretches(race: Race, spans: set[Span]) -> dict[Span, Stretch]:
    """The measures of each span, unless it is too short to tell anything."""
    found: dict[Span, Stretch] = {}
    for steps in {len(span) for _, span in spans if len(span) >= _SHORTEST}:
        alike = [span for span in spans if len(span[1]) == steps]
        found.update(zip(alike, _measure(race, alike, steps), strict=True))
    return found
