"""What became of a run. A race and a map's cell are judged by this one function."""

import math
from enum import IntEnum
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from ..engine.instructions import Floats, Integers
from ..engine.jit import entry, inline
from ..engine.program import Rows
from ..surfaces.critical_points import MAXIMUM, MINIMUM, NONE, SADDLE
from ..surfaces.surface import TOLERANCE, Surface
from .loop import EVIDENCE

Outcome = Literal["minimum", "saddle", "stalled", "oscillating", "moving", "diverged", "undefined"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
NEAR = 0.05
"""How close counts as at a minimum, as a share of the home view's longer side."""
_HUGE = 1e30


class Reason(IntEnum):
    MINIMUM = 0
    SADDLE = 1
    PEAK = 2
    PLATEAU = 3
    TINY_STEPS = 4
    OSCILLATING = 5
    MOVING = 6
    OVERFLOW = 7
    GROWING = 8
    RUNAWAY = 9
    OFF_SURFACE = 10
    BAD_UPDATE = 11


OUTCOME_OF = np.array([0, 1, 1, 2, 2, 3, 4, 5, 5, 5, 6, 6], dtype=np.int8)


@inline
def _why_it_ended(
    loss: float, x: float, y: float, last_loss: float, last_x: float, last_y: float
) -> Reason:
    size, last_size = abs(x) + abs(y), abs(last_x) + abs(last_y)
    if abs(last_loss) > _HUGE or last_size > _HUGE:
        return Reason.OVERFLOW
    if not math.isfinite(size):
        return Reason.BAD_UPDATE
    if size > _HUGE or (math.isinf(loss) and size > last_size):
        return Reason.OVERFLOW
    return Reason.OFF_SURFACE


@inline
def _kind_by_curvature(probe: Floats, lane: int, span: float, unrest: float) -> int:
    """The kind of flat point that the run is at, by the surface's shape there."""
    low, high, distance = probe[4, lane], probe[5, lane], probe[6, lane]
    gap, residual = probe[7, lane], probe[8, lane]
    steepest = max(abs(low), abs(high))
    at_rest = gap + unrest <= TOLERANCE and residual * span <= TOLERANCE
    if not (at_rest and distance < NEAR * span / 5 and steepest * span * span > TOLERANCE):
        return NONE
    if low >= -1e-9 * steepest:
        return MINIMUM
    return MAXIMUM if high < 0 else SADDLE


@entry
def _judge(
    evidence: Floats,
    probe: Floats,
    points: Floats,
    steps: int,
    span: float,
    lowest: float,
    random: NDArray[np.bool_],
    reasons: Integers,
    basins: Integers,
) -> None:
    for lane in range(evidence.shape[1]):
        e = evidence[:, lane]
        loss, x, y, first_loss, early_peak = e[3], e[4], e[5], e[6], e[7]
        late_peak, late_trough, travel, tail_peak = e[11], e[12], e[13], e[14]
        net, drop = abs(x - e[8]) + abs(y - e[9]), e[10] - loss
        # A run that swings is judged by its recent worst, and one that closes in by where it is.
        tail_peak = tail_peak if travel > 1.05 * net else loss
        basins[lane] = -1
        if e[15] < steps:
            reasons[lane] = _why_it_ended(e[0], e[1], e[2], loss, x, y).value
            continue

        kind, closest, below, minima = NONE, NEAR * span, -np.inf, 0
        for mark in range(len(points)):
            height, is_minimum = points[mark, 2], points[mark, 3] == MINIMUM
            distance = math.sqrt((x - points[mark, 0]) ** 2 + (y - points[mark, 1]) ** 2)
            if is_minimum and height < loss:
                below = max(below, height)
            if distance < closest:
                closest, basins[lane] = distance, minima if is_minimum else -1
                level = max(tail_peak - height, height - loss) <= TOLERANCE
                kind = int(points[mark, 3]) if level else NONE
            minima += is_minimum
        if kind == NONE and basins[lane] < 0:
            kind = _kind_by_curvature(probe, lane, span, tail_peak - loss)
            # Beside a curved valley of minima, the curvature along it can be slightly negative.
            if kind == SADDLE and tail_peak - lowest <= TOLERANCE:
                kind = MINIMUM

        scale = abs(first_loss) + abs(early_peak) + TOLERANCE
        # Growth that never pauses and never slows. A bounded swing does one or the other.
        rising = (
            late_trough > e[10] > early_peak and loss == late_peak and -drop > e[10] - early_peak
        )
        rising &= loss > first_loss + abs(first_loss) / 10 and not random[lane]
        if kind == MINIMUM:
            reason = Reason.MINIMUM
        elif kind != NONE:
            reason = Reason.SADDLE if kind == SADDLE else Reason.PEAK
        elif tail_peak > 1e4 * scale or rising:
            reason = Reason.GROWING
        elif abs(x) + abs(y) > 1e6 * span and abs(loss) > 1e6 * (abs(first_loss) + 1):
            reason = Reason.GROWING if loss > first_loss else Reason.RUNAWAY
        elif (
            random[lane]
            and basins[lane] < 0
            and net > span / 50
            and late_peak < early_peak
            and drop > 0
        ):
            # Noise lengthens the way, but the run is still getting somewhere.
            reason = Reason.MOVING
        elif travel > 2 * net and travel > 1e-9 * span:
            reason = Reason.OSCILLATING
        elif net < span / 50 and (
            drop < (loss - below) / 100 if below > -np.inf else net < span / 1000
        ):
            level = (
                probe[3, lane] * span
                < (loss - below if below > -np.inf else abs(loss) + TOLERANCE) / 2
            )
            reason = Reason.PLATEAU if level else Reason.TINY_STEPS
        else:
            reason = Reason.MOVING
        reasons[lane] = reason.value


def judge(
    surface: Surface, evidence: Rows, steps: int, random: NDArray[np.bool_]
) -> tuple[Integers, Integers]:
    """By lane: the reason, and the index of the minimum that it is near, or -1."""
    probe = np.array([*surface.probe(evidence["final_x"], evidence["final_y"]).values()])
    reasons, basins = np.empty((2, probe.shape[1]), dtype=np.int64)
    lowest = -np.inf if surface.lowest is None else surface.lowest
    _judge(
        np.array([evidence[name] for name in EVIDENCE]),
        probe,
        surface.critical_points,
        steps,
        float(surface.span),
        lowest,
        random,
        reasons,
        basins,
    )
    return reasons, basins
