"""What became of a run, from its evidence and its surface alone.

A race, a map's cell and a recorded path are all judged here. Lengths are in views, and heights are
held against the surface's tolerance or against each other, so that no test depends on units.
"""

from collections.abc import Iterator
from enum import IntEnum
from itertools import chain
from operator import itemgetter
from typing import Literal, NamedTuple, get_args

import numpy as np

from ..engine.instructions import Floats, Integers
from ..engine.program import Rows
from ..surfaces.critical_points import (
    MAXIMUM,
    MINIMUM,
    NONE,
    SADDLE,
)
from ..surfaces.surface import Surface
from ..surfaces.view import Mask, Places, places_of
from .evidence import LATE, TAIL, evidence_of, windows
from .resting import Resting, resting_places

Outcome = Literal["minimum", "saddle", "stalled", "oscillating", "moving", "diverged", "undefined"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
FAILURES: tuple[Outcome, ...] = ("diverged", "undefined")

LITTLE_WAY = 1 / 50
"""A last quarter that ends nearer than this to where it began has got nowhere."""
LITTLE_GAIN = 1 / 100
"""Nor has one that gains less than this share of the height left to descend."""
NO_WAY = 1e-9
"""Travel below this is rounding."""
FAR = 1e6
"""Views from home, at which a run is lost."""
HUGE = 1e30
"""In tolerances: a change in the loss after which a failed step is an overflow."""
TO_AND_FRO = 2
"""Travel over net movement, above which a run oscillates."""
DYING = 1 / 10
"""Swings die away if their late peak is below this share of their early one."""
BURST = 1e3
"""A peak this many times higher than an earlier rest is a burst."""
HOVERING = 30
"""Around a minimum, late peaks are more than this many times as high above it as late troughs."""
SCALE = 1e3
"""In tolerances: a height that is of some size on the surface, wherever the run began."""
STOPPING = 1 / 50
"""A run has converged if it travels less than this share of what it did half the run earlier."""
EXPLODED = 1e4
"""A rise this many times the run's early range of heights is divergence."""
NARROW = 1e3
"""A valley is narrow where it curves this many times more across than along."""


class Reason(IntEnum):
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


Tests = Iterator[tuple[Reason, Mask]]
"""Reasons, each with the lanes for which it holds. The first that holds is the verdict."""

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


def _recent_worst(evidence: Rows) -> Floats:
    """A run that swings is judged by its last few steps, and one that only falls by where it is."""
    return np.where(evidence["tail_rise"] > 0, evidence["tail_peak"], evidence["final_loss"])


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
        stays &= (_recent_worst(evidence) <= target) & ~_leaves_again(evidence, target, floor)
    return np.where(stays, last_above + 1, np.nan)


def _if_ended(surface: Surface, e: Rows, ended: Mask) -> Tests:
    """`x`, `y` and `loss` are those of the step that failed."""
    failed = surface.view.outside_by(places_of(e["x"], e["y"]))
    last = surface.view.outside_by(places_of(e["final_x"], e["final_y"]))
    lost = (last > FAR) | (np.abs(e["final_loss"] - e["first_loss"]) > HUGE * surface.tolerance)
    no_place = ~np.isfinite(failed)
    outwards = (failed > FAR) | (np.isinf(e["loss"]) & (failed > np.maximum(last, 0)))
    yield Reason.OVERFLOW, ended & (lost | (outwards & ~no_place))
    yield Reason.BAD_UPDATE, ended & no_place
    yield Reason.OFF_SURFACE, ended


def _if_at_a_point(surface: Surface, e: Rows, resting: Resting, net: Floats) -> Tests:
    tolerance = surface.tolerance
    kind = np.where(_recent_worst(e) <= resting.loss + tolerance, resting.kind, NONE)
    # The floor that it is on, or else the one beside a run that is in mid-burst.
    floor = np.where(resting.kind == MINIMUM, resting.loss, _floors(surface)[resting.basin])
    leaves = _leaves_again(e, floor + tolerance, floor)
    yield Reason.MINIMUM, (kind == MINIMUM) & ~leaves
    if leaves.any():
        comes_back = (e["late_trough"] <= floor + tolerance) & (e["travel"] > TO_AND_FRO * net)
        yield Reason.BURSTING, leaves & comes_back & _has_burst(e, floor)
        yield Reason.OSCILLATING, kind == MINIMUM
    # A run that hurries past a saddle has its height too, for a moment.
    still = net < LITTLE_WAY
    yield Reason.SADDLE, still & (kind == SADDLE)
    yield Reason.PEAK, still & (kind == MAXIMUM)


def _if_diverging(surface: Surface, e: Rows, ends: Places) -> Tests:
    first, loss, mark, early = e["first_loss"], e["final_loss"], e["mark_loss"], e["early_peak"]
    far, scale = surface.view.outside_by(ends) > FAR, SCALE * surface.tolerance
    if not (far | (e["tail_peak"] > first)).any():
        return
    bottom = np.fmin(e["earlier_trough"], np.nan if surface.lowest is None else surface.lowest)
    height = first - bottom + scale
    exploded = e["tail_peak"] - first > EXPLODED * (height + np.abs(early - first))
    exploded |= far & (loss > first + EXPLODED * scale)
    # A decaying rate can bring a run back from far away.
    exploded &= loss - first > DYING * (mark - first)
    # Growth that never pauses and never slows. A bounded swing does one or the other.
    steady = (e["late_trough"] > mark) & (mark > early) & (loss == e["late_peak"])
    steady &= (loss - mark > mark - early) & (loss > first + height / 10)
    yield Reason.GROWING, exploded | steady
    yield Reason.RUNAWAY, far & (loss < first - EXPLODED * scale) & (loss < mark)


def _has_converged(e: Rows, come: Floats, steps: int) -> Mask:
    """Much slower than it was, and slowing still, unlike a run that has dropped to a crawl."""
    late, tail = (last + 1 - first for first, last in itemgetter(LATE, TAIL)(windows(steps)))
    slowing: Mask = e["tail_travel"] / tail < e["travel"] / late / 2
    slowing &= e["travel"] <= STOPPING * e["early_travel"]
    # A run that was always this slow has not converged.
    slowing |= e["travel"] < np.minimum(NO_WAY / 1e3, STOPPING * come)
    return slowing


def _if_unfinished(
    surface: Surface, e: Rows, at: Rows, basin: Integers, net: Floats, steps: int
) -> Tests:
    loss, travel, gain = e["final_loss"], e["travel"], e["mark_loss"] - e["final_loss"]
    # The height above the next minimum down, where there is one.
    floors = _floors(surface)
    left = loss - floors[floors[:-1].searchsorted(loss) - 1]
    # Zigzags and noise lengthen the way of a run that is still getting somewhere.
    gets_on = (net > LITTLE_WAY) & (basin < 0) & (e["late_peak"] < e["early_peak"])
    gets_on &= gain > np.nan_to_num(left) * LITTLE_GAIN / 10
    # Noise can hide a slow descent from all but the troughs, which are still well above the floor.
    trough, floor = e["late_trough"], floors[floors[:-1].searchsorted(e["late_trough"]) - 1]
    descends = e["earlier_trough"] - trough > LITTLE_GAIN * (trough - floor)
    descends &= e["late_peak"] - floor < HOVERING * (trough - floor)
    yield Reason.MOVING, descends & (basin < 0) & (net > LITTLE_WAY / 4)
    # Nor is a tremor on a valley's floor what keeps a run from the minimum.
    on_floor = at["slope"] * (at["slope"] / at["high"]) + e["late_peak"] - e["late_trough"]
    in_valley = (at["high"] > NARROW * np.abs(at["low"])) & (on_floor < LITTLE_GAIN * left)
    swings = (travel > TO_AND_FRO * net) & (travel > NO_WAY)
    yield Reason.OSCILLATING, swings & ~gets_on & ~in_valley
    slow = np.where(np.isnan(left), net < LITTLE_WAY / 20, np.abs(gain) < LITTLE_GAIN * left)
    yield Reason.MOVING, ~(slow & (net < LITTLE_WAY))
    yield Reason.UNMOVED, (e["final_x"] == e["first_x"]) & (e["final_y"] == e["first_y"])
    first, last = (places_of(e[f"{end}_x"], e[f"{end}_y"]) for end in ("first", "final"))
    converged = _has_converged(e, np.abs(surface.view.offsets(last, first)), steps)
    # Along the narrowest valleys, the crawl is too slow to tell from convergence.
    yield Reason.VALLEY, in_valley & (~converged | (at["high"] > NARROW**2 * np.abs(at["low"])))
    # At this slope, the way back into view and across it would not descend half of the height.
    drop = at["slope"] * (1 + np.maximum(surface.view.outside_by(last), 0))
    fallen = np.abs(e["first_loss"] - loss) + SCALE * surface.tolerance
    yield Reason.PLATEAU, drop < np.where(np.isnan(left), fallen, left) / 2
    yield Reason.CONVERGED, converged


def _floors(surface: Surface) -> Floats:
    """The loss of each minimum, then NaN for the index -1."""
    return np.concatenate([surface.minima["loss"], [np.nan]])


@np.errstate(all="ignore")
def judge(surface: Surface, evidence: Rows, steps: int) -> Verdicts:
    """`evidence` holds the rows of `evidence.FOR_VERDICT`, and the kernel's own."""
    e, view = evidence, surface.view
    ends, ended = places_of(e["final_x"], e["final_y"]), e["last_step"] < steps
    at = view.probe(ends)
    resting = resting_places(surface, ends, at)
    # How far the last quarter has come, measured as its travel is.
    net = np.abs(e["final_x"] - e["mark_x"]) / view.width
    net += np.abs(e["final_y"] - e["mark_y"]) / view.height
    tests = chain(
        _if_ended(surface, e, ended) if ended.any() else (),
        _if_at_a_point(surface, e, resting, net),
        _if_diverging(surface, e, ends),
        _if_unfinished(surface, e, at, resting.basin, net, steps),
    )
    reasons, undecided = np.full(len(ends), Reason.TINY_STEPS.value), np.ones(len(ends), dtype=bool)
    for reason, holds in tests:
        reasons[undecided & holds] = reason.value
        undecided &= ~holds
        if not np.count_nonzero(undecided):
            break
    nowhere = ended | (reasons == Reason.UNMOVED) | (reasons == Reason.PLATEAU)
    return Verdicts(reasons, np.where(nowhere, -1, resting.basin), resting.place, resting.loss)


def judge_path(surface: Surface, x: Floats, y: Floats) -> Verdict:
    """The verdict on a path that anything made. Index 0 is its start."""
    return judge(surface, evidence_of(surface, x, y), len(x) - 1).each()[0]
