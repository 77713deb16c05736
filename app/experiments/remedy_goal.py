"""Whether a run needs a remedy, and the test of doing better. No threshold has a unit."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..engine.instructions import Floats
from ..runs.plan import Plan
from ..runs.verdict import FAILURES, OUTCOMES
from ..surfaces.surface import Surface
from .race import Run

FIELDS = ("outcome", "final_loss", "settled_at")
"""What the test reads of each trial."""
_GAP_LEFT, _MOST_GAP_LEFT = 0.5, 0.8
"""A run is closer when no more than the first share of its height above the floor is left. The
second is a slight gain, which counts only without noise, and when nothing else helps."""
_TAIL = 0.1
"""The last share of a run. A loss that dips under the target only there has not shown that it
stays, and a loss that swings is averaged over it."""
_AT_REST = 1e-5
"""A run has converged when its tail holds no more than this share of its travel."""
# Where a floor is looked for: rings that double in radius, from inside the view to far outside it.
_RADII = 2.0 ** np.arange(-6, 34)
_ANGLES = np.arange(32) * np.pi / 16
FLOOR_SAMPLES = len(_RADII) * len(_ANGLES)
_FAILED = [float(OUTCOMES.index(outcome)) for outcome in FAILURES]

Trials = Mapping[str, Floats]


def needs_remedy(plan: Plan, run: Run) -> bool:
    if run.outcome in FAILURES:
        return True
    return run.outcome != "minimum" if plan.target is None else run.settled_at is None


def _tail(values: Floats) -> Floats:
    return values[-max(1, int(_TAIL * len(values))) :]


def usual_loss(run: Run) -> float:
    """The loss about which a run ends, whatever the luck of its last step."""
    return np.inf if run.outcome in FAILURES else float(_tail(run.loss).mean())


def as_trial(run: Run, loss: float) -> Trials:
    settled = np.nan if run.settled_at is None else run.settled_at
    values = (OUTCOMES.index(run.outcome), loss, settled)
    return {name: np.array([value], float) for name, value in zip(FIELDS, values, strict=True)}


def is_held(run: Run) -> bool:
    """Whether it has converged, or is being drawn uphill, as by weight decay.

    Slowing such a run only stops it on the way, where the loss may happen to be lower.
    """
    if run.outcome in (*FAILURES, "oscillating"):
        return False
    moves = np.abs(np.diff(run.x)) + np.abs(np.diff(run.y))
    return bool(_tail(moves).sum() < _AT_REST * moves.sum() or _tail(np.diff(run.loss)).min() > 0)


def floor_of(surface: Surface) -> float | None:
    """The lowest minimum, or else the level that the loss tends to. None if it falls for ever."""
    if surface.lowest is not None:
        return surface.lowest
    (left, right), (bottom, top) = surface.domain
    x = (left + right) / 2 + (right - left) * np.outer(_RADII, np.cos(_ANGLES).round(15))
    y = (bottom + top) / 2 + (top - bottom) * np.outer(_RADII, np.sin(_ANGLES).round(15))
    rings = np.fmin.reduce(surface.heights(x.ravel(), y.ravel()).reshape(x.shape), axis=1)
    rings = rings[np.isfinite(rings)]
    if not len(rings):
        return None
    # Towards a floor the falls from ring to ring die away, outwards and inwards alike.
    for ordered in (rings, rings[::-1]):
        falls = -np.diff(np.minimum.accumulate(ordered))
        falls = falls[falls > 0]
        if len(falls) > 2 and falls[-1] > max(np.median(falls) / 2, surface.tolerance):
            return None
    return float(rings.min())


@dataclass(frozen=True)
class Scores:
    """By trial, and lower is better. `arrival` and `gap` are infinite for one that is no gain."""

    arrival: Floats
    """The share of the steps that it took to arrive, and infinite if it only came closer."""
    gap: Floats
    """Its height above the floor."""
    slight: Floats
    """0 for a clear gain, and 1 for a slight one."""


@dataclass(frozen=True)
class Goal:
    """What a change has to beat."""

    plan: Plan
    run: Run
    floor: float | None
    random: bool

    @property
    def height(self) -> float:
        """The size of the whole descent."""
        start = float(self.run.loss[0])
        return max(abs(start - (self.floor or 0)), self.plan.surface.tolerance)

    def score(self, trials: Trials, steps: int, must_rest: bool, beside: float) -> Scores:
        """`beside` is the unchanged run's loss. `must_rest` accepts only an end in a minimum."""
        loss, tolerance = trials["final_loss"], self.plan.surface.tolerance
        sound = ~np.isin(trials["outcome"], _FAILED)
        rests = trials["outcome"] == OUTCOMES.index("minimum")
        # Standing still beats a run that went uphill, and is no remedy.
        bar = min(beside, float(self.run.loss[0]))
        lower = loss < bar - tolerance

        if self.floor is None:
            blew_up = self.run.outcome == "diverged" and self.run.loss[-1] > self.run.loss[0]
            gap = np.full(len(loss), self.height)
            closer = nearer = np.full(len(loss), blew_up)
        else:
            gap = np.maximum(loss - self.floor, 0)
            closer = gap <= _GAP_LEFT * (bar - self.floor)
            nearer = closer if self.random else gap <= _MOST_GAP_LEFT * (bar - self.floor)
        if self.plan.surface.lowest is not None and self.plan.given.target is None:
            # Below every minimum, and not at rest: it is falling off the surface's open side.
            sound &= rests | (loss >= self.plan.surface.lowest - tolerance)

        if self.plan.target is None:
            arrival = np.where(rests & lower & (closer | (self.floor is None)), 0, np.inf)
        else:
            share = trials["settled_at"] / steps
            arrival = np.where(share <= 1 - _TAIL, share, np.inf)
        clear = (arrival < np.inf) | (lower & (rests | (closer & (not must_rest))))
        better = sound & (clear | (lower & nearer & (not must_rest)))
        return Scores(np.where(better, arrival, np.inf), np.where(better, gap, np.inf), 1.0 - clear)
