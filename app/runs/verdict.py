"""What became of a run, from its evidence and its surface alone.

A race, a map's cell and a recorded path are all judged here. Lengths are in views, and heights are
held against the surface's tolerance or against each other, so that no test depends on units.
"""

from enum import IntEnum
from typing import Literal, NamedTuple, get_args

import numpy as np

from ..engine.instructions import Floats, Integers
from ..engine.nearest import nearest
from ..engine.program import Rows
from ..surfaces.critical_points import (
    FLAT,
    MAXIMUM,
    MINIMUM,
    NONE,
    SADDLE,
    curvatures,
    kind_by_curvature,
)
from ..surfaces.surface import Surface
from ..surfaces.view import NEAR, Mask, Places, places_of
from .evidence import evidence_of

Outcome = Literal["minimum", "saddle", "stalled", "oscillating", "moving", "diverged", "undefined"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

AT_POINT = 0.01
"""How close the flat point of the local quadratic model must be for a run to be at it."""
LITTLE_WAY = 1 / 50
"""A last quarter that ends nearer than this to where it began has got nowhere."""
LITTLE_GAIN = 1 / 100
"""Nor has one that gains less than this share of the height left to descend."""
NO_WAY = 1e-9
"""Travel below this is rounding."""
FAR = 1e6
"""Views from home, at which a run is lost."""
TO_AND_FRO = 2
"""Travel over net movement, above which a run oscillates."""
DYING = 1 / 10
"""Swings die away if their late peak is below this share of their early one."""
BURST = 1e3
"""A peak this many times higher than an earlier rest is a burst."""
STOPPING = 1 / 50
"""A run has converged if it travels less than this share of what it did half the run earlier."""
EXPLODED = 1e4
"""A rise this many times the run's early range of heights is divergence."""
NARROW = 1e3
"""A valley is narrow where it curves this many times more across than along the slope."""


class Reason(IntEnum):
    """In the order in which they are tested."""

    OVERFLOW = 0
    BAD_UPDATE = 1
    OFF_SURFACE = 2
    BURSTING = 3
    MINIMUM = 4
    SADDLE = 5
    PEAK = 6
    GROWING = 7
    RUNAWAY = 8
    OSCILLATING = 9
    MOVING = 10
    UNMOVED = 11
    VALLEY = 12
    PLATEAU = 13
    CONVERGED = 14
    TINY_STEPS = 15


_REASONS: dict[Outcome, tuple[Reason, ...]] = {
    "minimum": (Reason.MINIMUM,),
    "saddle": (Reason.SADDLE, Reason.PEAK),
    "stalled": (Reason.UNMOVED, Reason.VALLEY, Reason.PLATEAU, Reason.CONVERGED, Reason.TINY_STEPS),
    "oscillating": (Reason.BURSTING, Reason.OSCILLATING),
    "moving": (Reason.MOVING,),
    "diverged": (Reason.OVERFLOW, Reason.GROWING, Reason.RUNAWAY),
    "undefined": (Reason.BAD_UPDATE, Reason.OFF_SURFACE),
}
OUTCOME_OF = np.array(
    [next(at for at, name in enumerate(OUTCOMES) if reason in _REASONS[name]) for reason in Reason]
)
"""For each reason, its index in `OUTCOMES`."""


class Verdict(NamedTuple):
    reason: Reason
    basin: int
    """The index among the surface's minima of the one that the run ends beside, or -1."""
    place: complex
    """The critical point that it rests at; if there is none, or a whole valley, its own end."""
    floor: float
    """That point's loss."""

    @property
    def outcome(self) -> Outcome:
        return OUTCOMES[int(OUTCOME_OF[self.reason])]


class Verdicts(NamedTuple):
    """The same, by lane."""

    reason: Integers
    basin: Integers
    place: Places
    floor: Floats

    def each(self) -> list[Verdict]:
        rows = zip(*(row.tolist() for row in self), strict=True)
        return [Verdict(Reason(reason), *rest) for reason, *rest in rows]


class _Resting(NamedTuple):
    """The critical point whose loss a run has, if any, and the minimum that it is beside."""

    kind: Integers
    loss: Floats
    place: Places
    basin: Integers


def _has_burst(evidence: Rows, floor: Floats) -> Mask:
    """Whether the last quarter's peak comes after a rest that was far deeper."""
    return evidence["deepest_rest"] - floor < (evidence["late_peak"] - floor) / BURST


def _leaves_again(evidence: Rows, level: Floats | float, floor: Floats) -> Mask:
    """Below `level` before the last quarter and above it within, but not by ringing down."""
    late, early = evidence["late_peak"], evidence["early_peak"]
    was_there = evidence["earlier_trough"] <= level
    persists = (late - floor > DYING * (early - floor)) | _has_burst(evidence, floor)
    return was_there & (late > level) & persists


@np.errstate(all="ignore")
def settled_at(evidence: Rows, steps: int, target: float | None) -> Floats:
    """The step from which a run stays at the target. One that keeps leaving it has none."""
    last_above = evidence["last_above"]
    stays = (evidence["last_step"] == steps) & (last_above < steps)
    if target is not None:
        floor = np.minimum(evidence["earlier_trough"], evidence["late_trough"])
        stays &= ~_leaves_again(evidence, target, floor)
    return np.where(stays, last_above + 1, np.nan)


def _by_shape(surface: Surface, ends: Places, at: Rows) -> _Resting:
    """By the slope and the curvature at the run's end: for the points that the survey missed."""
    gentle, steep = curvatures(at)
    close = (at["distance"] < AT_POINT) & (np.abs(at["drop"]) <= surface.tolerance)
    close &= steep > surface.tolerance
    # Beside the floor of a level valley that bends, the slope alone gives it this much curvature.
    level = gentle <= at["slope"] / NEAR + 1e-9 * steep
    # Rows such as timestamps give a canyon that only looks level. The survey can tell.
    may_be_level = not surface.rows or bool(surface.minima["valley"].any())
    on_floor = (at["high"] > gentle) & may_be_level
    kinds = np.where(level, np.where(on_floor, MINIMUM, NONE), kind_by_curvature(at))
    # Beside a cusp the curvature is negative, though the cusp may be a minimum.
    close &= (kinds == MINIMUM) | (not surface.derivatives.has_kinks)
    return _Resting(
        np.where(close, kinds, NONE), at["loss"] - at["drop"], ends, np.full(len(close), -1)
    )


def _resting_place(surface: Surface, ends: Places, at: Rows) -> _Resting:
    found, points, tolerance = (
        _by_shape(surface, ends, at),
        surface.survey.points,
        surface.tolerance,
    )
    if not len(points):
        return found
    view, is_minimum = surface.view, points["kind"] == MINIMUM
    # A point at the run's own height comes before a nearer one, so a ripple cannot hide it.
    closest, level = nearest(
        view.offsets(ends),
        at["loss"],
        view.offsets(points["place"]),
        points["loss"].copy(),
        tolerance,
    )
    distance = np.abs(view.offsets(ends, points["place"][level]))
    # Any place as low as a valley's floor is on it, if that is the lowest or the place is level.
    on_floor = (points["valley"] & is_minimum)[level] & (
        (found.kind == MINIMUM) | (points["loss"][level] <= points["loss"][0] + tolerance)
    )
    # Where the shape shows a point of its own, only the same point may overrule it. On x^n,
    # the quadratic model puts that point n - 1 times too near.
    reach = np.where(found.kind == NONE, NEAR, 12 * at["distance"] + 10 * FLAT)
    known = (level >= 0) & (on_floor | (distance < reach))
    beside = (found.kind == NONE) & (np.abs(view.offsets(ends, points["place"][closest])) < NEAR)
    index = np.where(known, level, closest)
    numbers = np.where(is_minimum, np.cumsum(is_minimum) - 1, -1)
    return _Resting(
        np.where(known, points["kind"][level], found.kind),
        np.where(known, points["loss"][level], found.loss),
        np.where(known & ~(points["valley"] & is_minimum)[level], points["place"][level], ends),
        np.where(known | beside, numbers[index], -1),
    )


def _ended_early(surface: Surface, e: Rows, ended: Mask) -> dict[Reason, Mask]:
    """`x`, `y` and `loss` are those of the step that failed."""
    failed, last = (
        surface.view.outside_by(places_of(e[f"{which}x"], e[f"{which}y"]))
        for which in ("", "final_")
    )
    lost = (last > FAR) | (np.abs(e["final_loss"] - e["first_loss"]) > 1e30 * surface.tolerance)
    no_place = ~np.isfinite(failed)
    outwards = (failed > FAR) | (np.isinf(e["loss"]) & (failed > np.maximum(last, 0)))
    return {
        Reason.OVERFLOW: ended & (lost | (outwards & ~no_place)),
        Reason.BAD_UPDATE: ended & no_place,
        Reason.OFF_SURFACE: ended,
    }


def _is_growing(surface: Surface, e: Rows, floor: Floats) -> Mask:
    first, loss, mark, early = e["first_loss"], e["final_loss"], e["mark_loss"], e["early_peak"]
    # The start's own height, and at least what the surface rises by around its minimum.
    height = first - floor + 1e3 * surface.tolerance
    exploded = e["tail_peak"] - first > EXPLODED * (height + np.abs(early - first))
    # Growth that never pauses and never slows. A bounded swing does one or the other.
    steady = (e["late_trough"] > mark) & (mark > early) & (loss == e["late_peak"])
    return exploded | (steady & (loss - mark > mark - early) & (loss > first + height / 10))  # type: ignore[no-any-return]


def _next_level_down(surface: Surface, loss: Floats) -> Floats:
    """The highest known floor below each loss, or NaN."""
    floors = np.append(surface.minima["loss"], np.nan)
    return floors[np.searchsorted(floors[:-1], loss) - 1]


@np.errstate(all="ignore")
def judge(surface: Surface, evidence: Rows, steps: int) -> Verdicts:
    """`evidence` holds the rows of `evidence.FOR_VERDICT`, and the kernel's own."""
    e, view, tolerance = evidence, surface.view, surface.tolerance
    loss, ends = e["final_loss"], places_of(e["final_x"], e["final_y"])
    at, ended = view.probe(ends), e["last_step"] < steps
    resting = _resting_place(surface, ends, at)

    way = view.offsets(ends, places_of(e["mark_x"], e["mark_y"]))
    net, travel, gain = np.abs(way.real) + np.abs(way.imag), e["travel"], e["mark_loss"] - loss
    # A run that swings is judged by its recent worst, and one that closes in by where it is.
    stays = np.where(travel > 1.05 * net, e["tail_peak"], loss) <= resting.loss + tolerance
    kind = np.where(stays, resting.kind, NONE)
    # The floor beside a run that is in mid-burst, or else the one that it is on.
    floor = np.append(surface.minima["loss"], np.nan)[resting.basin]
    floor = np.where(resting.kind == MINIMUM, resting.loss, floor)
    leaves = _leaves_again(e, floor + tolerance, floor)
    bursts = leaves & _has_burst(e, floor) & (e["late_trough"] <= floor + tolerance)
    bursts &= travel > TO_AND_FRO * net

    left = loss - _next_level_down(surface, loss)
    fallen = np.abs(e["first_loss"] - loss) + 1e3 * tolerance
    gets_on = (
        (net > LITTLE_WAY) & (resting.basin < 0) & (gain > 0) & (e["late_peak"] < e["early_peak"])
    )
    slow = np.where(np.isnan(left), net < LITTLE_WAY / 20, np.abs(gain) < LITTLE_GAIN * left)
    far = view.outside_by(ends) > FAR
    bottom = np.fmin(e["earlier_trough"], np.nan if surface.lowest is None else surface.lowest)
    tests = (_ended_early(surface, e, ended) if ended.any() else {}) | {
        Reason.BURSTING: bursts,
        Reason.MINIMUM: (kind == MINIMUM) & ~leaves,
        Reason.SADDLE: kind == SADDLE,
        Reason.PEAK: kind == MAXIMUM,
        Reason.GROWING: _is_growing(surface, e, bottom)
        | (far & (loss > e["first_loss"] + FAR * tolerance)),
        Reason.RUNAWAY: far & (loss < e["first_loss"] - 1e9 * tolerance) & (gain > 0),
        Reason.OSCILLATING: (kind == MINIMUM)
        | ((travel > TO_AND_FRO * net) & (travel > NO_WAY) & ~gets_on),
        Reason.MOVING: ~((net < LITTLE_WAY) & slow),
        Reason.UNMOVED: (e["final_x"] == e["first_x"]) & (e["final_y"] == e["first_y"]),
        Reason.VALLEY: (at["slope"] ** 2 < 2 * at["drop"] * at["high"] / NARROW) & (at["low"] > 0),
        Reason.PLATEAU: (at["slope"] < np.where(np.isnan(left), fallen, left) / 2)
        & (travel >= STOPPING * e["early_travel"]),
        Reason.CONVERGED: travel <= STOPPING * e["early_travel"] + NO_WAY**2,
    }
    reasons = np.full(len(loss), Reason.TINY_STEPS.value)
    for reason, holds in reversed(tests.items()):
        reasons[holds] = reason.value
    return Verdicts(reasons, np.where(ended, -1, resting.basin), resting.place, resting.loss)


def judge_path(surface: Surface, x: Floats, y: Floats) -> Verdict:
    """The verdict on a path that anything made. Index 0 is its start."""
    return judge(surface, evidence_of(surface, x, y), len(x) - 1).each()[0]
