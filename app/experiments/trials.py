"""Trial runs of one optimizer at many settings, each nudged as a user might nudge it."""

from collections.abc import Callable, Generator, Mapping, Sequence
from functools import lru_cache, partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..engine.instructions import Floats, Integers
from ..runs.plan import Optimizer, Plan
from ..runs.simulation import Simulation
from ..runs.verdict import FAILURES, OUTCOMES
from ..scenario.job import Job

T = TypeVar("T")
Lanes = dict[str, Floats]
Results = NDArray[np.void]
Steps = Generator[Lanes, Results, T]
"""Work that asks for runs, is sent their `RESULT` records, and ends with a T."""

RESULT = np.dtype(
    [("diverged", float), ("settled_at", float), ("final_loss", float), ("left_view", bool)],
    align=True,
)
"""Means over the seeds; infinite for never and for overflow. `left_view`: moved by a whole view."""

RATE_NUDGE = 0.05
START_NUDGE = 0.01
"""A share of the view's width and of its height."""
_SHARE_OF_THE_WAY = 0.05
"""Nor is a start moved by more than this share of its distance from a minimum."""
_SHARE_OF_THE_DROP = 0.2
"""Nor so far that its loss changes by this share of its height above the lowest."""
_HALVINGS = 0.5 ** np.arange(40)
MOST_NEIGHBOURS = 192
UNNUDGED = 2
"""The place of the setting itself among its neighbours."""

_FIELDS = ("settled_at", "final_loss", "last_step", "outcome", "final_x", "final_y")
_DIVERGES = np.array([outcome in FAILURES for outcome in OUTCOMES])
# The root of x^(d+1) = x + 1, whose powers spread points most evenly in d dimensions.
_PLASTIC = {1: 1.618033989, 2: 1.324717957, 3: 1.220744085, 4: 1.167303978}


@lru_cache(maxsize=256)
def spread(count: int, dimensions: int) -> Floats:
    """Points that cover the unit cube evenly: a grid along the first side, a lattice across it."""
    steps = _PLASTIC[dimensions] ** -np.arange(1.0, dimensions)
    across = (np.arange(count)[:, None] * steps + 0.5) % 1
    return np.column_stack([np.linspace(0, 1, count), across])


def _nudges() -> Floats:
    """Rows of (rate, x, y) from -1 to 1. The likeliest to fail come first."""
    extremes = [
        *((1, 1, 1), (-1, -1, -1), (0, 0, 0), (1, -1, -1), (-1, 1, 1), (1, 1, -1), (1, -1, 1)),
        *((-1, 1, -1), (-1, -1, 1), (1, 0, 0), (-1, 0, 0), (0.5, 0, 0)),
    ]
    inside = 2 * spread(MOST_NEIGHBOURS - len(extremes), 4)[:, 1:] - 1
    # The commonest nudge is of the rate alone.
    inside[::3, 1:] = 0
    return np.vstack([extremes, inside])


_NUDGES = _nudges()


def _reach(plan: Plan) -> Floats:
    """How far the start is moved along each axis: a little, by every measure at hand."""
    surface, start = plan.surface, np.array(plan.start)
    view = np.ptp(surface.domain, axis=1)
    apart = surface.minima["place"] - complex(*plan.start)
    way = np.hypot(apart.real / view[0], apart.imag / view[1])
    most = view * min(START_NUDGE, _SHARE_OF_THE_WAY * way[way > 0].min(initial=np.inf))
    moves = _HALVINGS[:, None, None, None] * np.array([-1, 1])[:, None, None] * np.diag(most)
    places = np.vstack([start, (start + moves).reshape(-1, 2)])
    heights = surface.heights(places[:, 0], places[:, 1])
    drop = np.inf if surface.lowest is None else max(heights[0] - surface.lowest, surface.tolerance)
    changes = np.abs(heights[1:] - heights[0]).reshape(len(_HALVINGS), 2, 2)
    # NaN fails this too, so the start keeps clear of the surface's edge.
    small = (changes <= _SHARE_OF_THE_DROP * drop).all(axis=1)
    reach: Floats = most * _HALVINGS[small.argmax(axis=0)]
    return reach


def nearby_starts(plan: Plan) -> Floats:
    """A start for each neighbour. One that would be off the surface stays where it was."""
    starts: Floats = plan.start + _reach(plan) * _NUDGES[:, 1:]
    starts[np.isnan(plan.surface.heights(starts[:, 0], starts[:, 1]))] = plan.start
    return starts


class Trials:
    def __init__(
        self, plan: Plan, optimizer: Optimizer, tuned: Sequence[str], seeds: int, starts: Floats
    ) -> None:
        self.plan, self.optimizer, self._starts = plan, optimizer, starts
        varying = frozenset(["lr", "start.x", "start.y", *(f"params.{name}" for name in tuned)])
        self.simulation = Simulation(plan, optimizer, _FIELDS, varying)
        count = seeds if plan.is_random(optimizer) else 1
        self.seeds = [plan.seed_after(offset) for offset in range(count)]

    def work(self, runs: int) -> int:
        return self.simulation.work(runs) * len(self.seeds)

    def lanes(self, rates: Floats, params: Mapping[str, Floats], neighbours: Integers) -> Lanes:
        return {
            "lr": rates * (1 + RATE_NUDGE * _NUDGES[neighbours, 0]),
            "start.x": self._starts[neighbours, 0],
            "start.y": self._starts[neighbours, 1],
            **{f"params.{name}": values for name, values in params.items()},
        }

    def measure(self, lanes: Lanes, piece: slice) -> Results:
        lanes = {name: values[piece] for name, values in lanes.items()}
        results, count = np.zeros(len(lanes["lr"]), RESULT), len(self.seeds)
        for seed in self.seeds:
            found = self.simulation.fields(lanes, seed)
            finished = found["last_step"] == self.simulation.steps
            results["diverged"] += _DIVERGES[found["outcome"].astype(int)] / count
            results["settled_at"] += np.fmin(found["settled_at"], np.inf)
            results["final_loss"] += np.where(finished, found["final_loss"] / count, np.inf)
        results["settled_at"] /= count
        for axis, (low, high) in zip("xy", self.plan.surface.domain, strict=True):
            results["left_view"] |= (
                np.abs(found[f"final_{axis}"] - lanes[f"start.{axis}"]) > high - low
            )
        return results


def run_together(work: Sequence[tuple[Trials, Steps[T]]], paid: int, job: Job) -> list[T]:
    """Take every piece of work to its end, a round at a time, so that they share the cores."""
    ended: dict[int, T] = {}
    asked = {index: next(steps) for index, (_, steps) in enumerate(work)}
    while asked:
        tasks: list[tuple[int, Callable[[], Results]]] = []
        counts = {}
        for index, lanes in asked.items():
            trials = work[index][0]
            pieces = list(trials.simulation.slices(len(lanes["lr"])))
            counts[index] = len(pieces)
            tasks += [
                (trials.work(piece.stop - piece.start), partial(trials.measure, lanes, piece))
                for piece in pieces
            ]
        paid -= sum(cost for cost, _ in tasks)
        if paid < 0:
            # A range that had to widen. As overhead, so that the progress shown never falls.
            job.charge(0, "Give an lr_range, or use fewer steps, seeds or optimizers.", -paid)
            paid = 0
        results = iter(job.map(tasks))
        for index, count in counts.items():
            try:
                asked[index] = work[index][1].send(
                    np.concatenate([next(results) for _ in range(count)])
                )
            except StopIteration as end:
                ended[index] = end.value
                del asked[index]
    # A search that proves its best early leaves work undone, which completes the progress.
    job.map([(paid, lambda: None)])
    return [ended[index] for index in range(len(work))]
