"""The settings that a search has tried, each judged by the worst run in its neighbourhood."""

import math
from collections.abc import Mapping
from typing import Literal

import numpy as np

from ..engine.instructions import Floats, Integers
from ..surfaces.surface import Surface
from .trials import RATE_NUDGE, RESULT, UNNUDGED, Results, Steps, Trials

Criterion = Literal["settled_at", "final_loss"]

_NEGLIGIBLE = 1e-9
"""A loss within this share of the surface's tolerance from the lowest is at the lowest."""
_ROUNDING = 1e-13
"""So is one within this share of the lowest itself."""
_BITS = 36
"""Runs that rest in one local minimum agree in at least these, about 11 digits."""
_LUCKY_FACTOR, _LUCKY_STEPS = 1.5, 5
"""Settling is luck if a neighbour takes more than this many times the steps, and these more."""
_LUCK_PENALTY = 1.3
"""A setting this much slower, whose neighbours are like it, is preferred to a lucky one."""
_LINE_GAP = 1000
"""Wider than the logarithms of all rates, so that runs with other betas are never neighbours."""
_WINDOW = np.log([1 - RATE_NUDGE, 1 + RATE_NUDGE]) + np.array([-1e-8, 1e-8])


def excess(losses: Floats, surface: Surface) -> Floats:
    """Losses above the lowest known, without the differences that rounding alone can make."""
    above = losses
    if surface.lowest is not None:
        noise = max(_NEGLIGIBLE * surface.tolerance, _ROUNDING * abs(surface.lowest))
        above = np.where(np.abs(losses - surface.lowest) <= noise, 0, losses - surface.lowest)
    fraction, exponent = np.frexp(above)
    return np.asarray(np.ldexp(np.trunc(np.ldexp(fraction, _BITS)), exponent - _BITS))


def _union(first: Integers, second: Integers) -> Integers:
    # np.union1d hashes, which is several times slower.
    both = np.sort(np.concatenate([first, second]))
    return both[np.diff(both, prepend=-1) > 0]


def slowest_without_luck(settled_at: Floats) -> Floats:
    # A start that is already at the target owes nothing to the setting.
    return np.where(settled_at > 0, _LUCKY_FACTOR * settled_at + _LUCKY_STEPS, np.inf)


class Candidates:
    """A candidate is a rung on each ladder: that of each tuned setting, then that of the rate.

    Any run counts against every candidate whose neighbourhood it lies in. More runs can only make
    a candidate look worse, so one that already trails need never be run again.
    """

    def __init__(
        self, trials: Trials, rates: Floats, ladders: Mapping[str, Floats], criterion: Criterion
    ) -> None:
        self._trials, self._criterion = trials, criterion
        self._rates, self._ladders = rates, ladders
        self.shape = (*map(len, ladders.values()), len(rates))
        self.ids: Integers = np.empty(0, np.int64)
        """In rising order. The arrays below are in step with it."""
        self.depth: Integers = np.empty(0, np.int64)
        """How many of its own neighbours each has run."""
        self.own: Results = np.empty(0, RESULT)
        self.worst: Results = np.empty(0, RESULT)
        self.runs_nearby: Integers = np.empty(0, np.int64)
        self.ranking: Integers = np.empty(0, np.int64)
        # Every run, in the order of `_place`.
        self._places: Floats = np.empty(0)
        self._results: Results = np.empty(0, RESULT)

    @property
    def spent(self) -> int:
        return len(self._places)

    def rungs(self, which: Integers) -> Integers:
        return np.column_stack(np.unravel_index(self.ids[which], self.shape))

    def settings(self, which: Integers) -> tuple[Floats, dict[str, Floats]]:
        *others, rate = np.unravel_index(self.ids[which], self.shape)
        ladders = zip(self._ladders.items(), others, strict=True)
        return self._rates[rate], {name: values[rung] for (name, values), rung in ladders}

    def ids_at(self, rungs: Floats | Integers) -> Integers:
        """The candidates nearest to rows of fractional rungs."""
        whole = tuple(np.rint(rungs).astype(np.int64).T)
        return np.asarray(np.ravel_multi_index(whole, self.shape, mode="clip"))

    def run(self, ids: Integers, depths: Integers | int) -> Steps[None]:
        """Run each candidate, new or not, until it has that many neighbours."""
        every = _union(self.ids, ids)
        if len(every) > len(self.ids):
            known, depth, own = np.searchsorted(every, self.ids), self.depth, self.own
            self.depth, self.own = np.zeros(len(every), np.int64), np.zeros(len(every), RESULT)
            self.ids, self.depth[known], self.own[known] = every, depth, own
        wanted = self.depth.copy()
        np.maximum.at(wanted, np.searchsorted(self.ids, ids), depths)
        counts = wanted - self.depth
        owners = np.repeat(np.arange(len(counts)), counts)
        if not len(owners):
            return
        neighbours = np.arange(len(owners)) + (wanted - np.cumsum(counts))[owners]
        lanes = self._trials.lanes(*self.settings(owners), neighbours)
        results = yield lanes
        self.depth, unnudged = wanted, neighbours == UNNUDGED
        self.own[owners[unnudged]] = results[unnudged]
        places = np.concatenate([self._places, self._place(self.ids[owners], lanes["lr"])])
        order = np.argsort(places, kind="stable")
        self._places = places[order]
        self._results = np.concatenate([self._results, results]).take(order)
        self._rank()

    def _place(self, ids: Integers, rates: Floats) -> Floats:
        """Runs that differ only in rate and start lie on one line, in order of rate."""
        places: Floats = np.log(rates) + ids // len(self._rates) * _LINE_GAP
        return places

    def _rank(self) -> None:
        rates = self._rates[self.ids % len(self._rates)]
        edges = np.searchsorted(self._places, self._place(self.ids, rates)[:, None] + _WINDOW)
        self.runs_nearby = edges[:, 1] - edges[:, 0]

        def over_each(combine: np.ufunc, values: Floats) -> Floats:
            return np.asarray(combine.reduceat(np.append(values, 0), edges.ravel())[::2], float)

        self.worst = np.zeros(len(rates), RESULT)
        for name in ("diverged", "settled_at", "final_loss"):
            self.worst[name] = over_each(np.maximum, self._results[name])
        usual = over_each(np.add, self._results["settled_at"]) / self.runs_nearby
        slowest = self.worst["settled_at"]
        lucky = (self.depth > UNNUDGED) & (slowest > slowest_without_luck(self.own["settled_at"]))
        steps = (np.where(lucky, _LUCK_PENALTY * slowest, slowest), usual)
        loss = excess(self.worst["final_loss"], self._trials.plan.surface)
        keys = (
            (self.own["diverged"] > 0).astype(np.int8) + (self.worst["diverged"] > 0),
            *((*steps, loss) if self._criterion == "settled_at" else (loss, *steps)),
            np.abs(np.log(rates) - math.log(self._trials.optimizer.default_lr)),
        )
        self.ranking = np.lexsort(keys[::-1])

    def any_settled(self) -> bool:
        return bool(np.isfinite(self._results["settled_at"]).any())
