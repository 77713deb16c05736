"""The search for one optimizer's best dependable setting: survey, scan, look closer, confirm."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..engine.instructions import Floats, Integers
from .candidates import Candidates, Criterion, excess
from .ladders import Range, coarse_rates, fine_rates
from .trials import MOST_NEIGHBOURS, UNNUDGED, Steps, Trials, spread

RATE_LIMITS = (1e-100, 1e100)
# In powers of ten.
_SURVEY_REACH = 3
_WIDENING = 8
_BELOW, _ABOVE = 4, 2
"""What is searched around the survey's best. That may be a fluke, and safety lies below."""
_MOST_WIDENINGS = 5
_EDGE = 1.1
"""A rate within this factor of an end of its range is at the edge."""

_GLANCE = UNNUDGED + 1
"""Runs for a first look: the setting, and its two most distant neighbours."""
_AMPLE = 1024
"""Below this budget, a first look is one run, and the scan keeps near the survey's best."""
_DEEPER = 4
"""Each further look at a candidate has this many times the runs."""
# Shares of the budget. The rest, and whatever these leave, confirms the leaders.
_SCAN, _ZOOMS, _CHECKS = 0.33, 0.28, 0.14
_OVERHANG = 0.08
"""The scan reaches this far past each end of the betas, and so tries the ends, which often win."""
_ZOOM_ROUNDS, _CONFIRM_ROUNDS = 3, 4
_TRIALS_PER_LEADER = 6
"""In a closer look, for each dimension."""
_RETREATS = (0.9, 0.7, 0.4, 0.1, 0.01, 1e-4)
"""Factors on the rate, tried in turn while the best confirmed setting has diverging neighbours."""


@dataclass
class Found:
    lr: float
    params: dict[str, float]
    own: np.void
    """A `RESULT`, as is `worst`."""
    worst: np.void
    runs_nearby: int
    any_settled: bool
    lr_range: Range

    @property
    def edge(self) -> int:
        """-1 at the range's low end, 1 at its high end, and otherwise 0."""
        low, high = self.lr_range
        margin = min(_EDGE, (high / low) ** 0.1)
        return int(self.lr * margin > high) - int(self.lr < low * margin)


def _neighbours(budget: int) -> int:
    """How many runs confirm a setting."""
    return MOST_NEIGHBOURS if budget >= 2 * _AMPLE else 48 if budget >= _AMPLE / 2 else 12


def _decades(first: int, last: int) -> Range:
    low, high = (round(math.log10(limit)) for limit in RATE_LIMITS)
    first, last = min(max(first, low), high - 1), max(min(last, high), low + 1)
    return float(f"1e{first}"), float(f"1e{last}")


def _power(rate: float) -> int:
    return round(math.log10(rate))


@dataclass
class Search:
    trials: Trials
    ladders: Mapping[str, Floats]
    criterion: Criterion
    lr_range: Range | None

    def work(self, budget: int) -> int:
        """What `best` costs, unless it has to widen its range."""
        survey = 0 if self.lr_range else _GLANCE * len(coarse_rates(self._first_range()))
        rounds = 2 + 2 * _ZOOM_ROUNDS + _CONFIRM_ROUNDS
        runs = survey + budget + _neighbours(budget)
        return rounds * self.trials.work(-(-runs // rounds))

    def best(self, budget: int) -> Steps[Found]:
        if self.lr_range:
            span, usual = self.lr_range, self.trials.optimizer.default_lr
            return (yield from self._within(span, span, usual, budget))
        rough = yield from self._survey()
        for _ in range(2):
            centre = _power(rough)
            span = _decades(centre - _BELOW, centre + _ABOVE)
            scanned = span if budget >= _AMPLE else _decades(centre - _ABOVE, centre + _ABOVE)
            found = yield from self._within(span, scanned, rough, budget)
            if not found.edge or self._runs_away(found.own) or found.own["diverged"]:
                break
            rough = found.lr
        return found

    def _first_range(self) -> Range:
        optimizer = self.trials.optimizer
        # A typed rule's step may grow with the gradient or not, so either default may suit it.
        rates = (optimizer.default_lr,) if optimizer.entry else self.trials.plan.surface.rates
        return _decades(_power(min(rates)) - _SURVEY_REACH, _power(max(rates)) + _SURVEY_REACH)

    def _runs_away(self, result: np.void) -> bool:
        """With no lowest loss, a run that has left the view may gain from any larger rate."""
        return self.trials.plan.surface.lowest is None and bool(result["left_view"])

    def _usual_rungs(self) -> list[int]:
        settings = self.trials.optimizer.rule.settings
        return [int(np.abs(each - settings[name]).argmin()) for name, each in self.ladders.items()]

    def _survey(self) -> Steps[float]:
        """Roughly the best rate, from a range that widens until that is well inside it."""
        tried = Candidates(self.trials, coarse_rates(RATE_LIMITS), self.ladders, self.criterion)
        every, (low, high) = coarse_rates(RATE_LIMITS), self._first_range()
        line = tried.ids_at(np.array([[*self._usual_rungs(), 0]]))
        for _ in range(_MOST_WIDENINGS + 1):
            yield from tried.run(line + np.flatnonzero((low <= every) & (every <= high)), _GLANCE)
            best = tried.ranking[0]
            rate, worst = float(tried.settings(tried.ranking[:1])[0][0]), tried.worst[best]
            # If the highest rate does just as well, all may be too small to move at all.
            here, top = excess(tried.worst["final_loss"][[best, -1]], self.trials.plan.surface)
            too_small_to_tell = here == top and worst["settled_at"] == np.inf
            if worst["diverged"] or rate < 10 * low:
                low, high = _decades(_power(low) - _WIDENING, _power(high))
            elif (rate > high / 10 or too_small_to_tell) and not self._runs_away(tried.own[best]):
                low, high = _decades(_power(low), _power(high) + _WIDENING)
            else:
                break
        return rate

    def _within(self, span: Range, scanned: Range, rough: float, budget: int) -> Steps[Found]:
        """The best in `span`. The first round covers `scanned`, and the rate `rough`."""
        rates, full = fine_rates(span), _neighbours(budget)
        tried = Candidates(self.trials, rates, self.ladders, self.criterion)
        glance = _GLANCE if budget >= _AMPLE else 1
        corner, sides = np.zeros(len(tried.shape)), np.array(tried.shape) - 1.0
        corner[-1] = np.searchsorted(rates, scanned[0])
        sides -= corner

        count = int(_SCAN * budget / glance)
        points = _cube(count, sides)
        points[:, :-1] += _OVERHANG * (2 * points[:, :-1] - 1)
        known = np.append(self._usual_rungs(), np.searchsorted(rates, rough))
        yield from tried.run(tried.ids_at(np.vstack([corner + points * sides, known])), glance)
        dimensions = _dimensions(sides)
        widest = np.maximum(sides * count ** (-1 / dimensions), 1) * (sides > 0)
        trials = max(2, int(_ZOOMS * budget / glance / _ZOOM_ROUNDS))
        # A closer look ends within a few rungs, unless its trials are too few to shrink so fast.
        shrink = np.maximum(
            (2 / np.maximum(widest, 2)) ** (1 / _ZOOM_ROUNDS), 2 / trials ** (1 / dimensions)
        ).clip(max=1)
        for number in range(_ZOOM_ROUNDS):
            # Along the rate alone, trials lie so close that they already check each other.
            if dimensions > 1 or glance == 1:
                allowed = _CHECKS * budget / _ZOOM_ROUNDS
                yield from tried.run(*_deeper(tried, max(_GLANCE, full // _DEEPER**2), allowed))
            yield from tried.run(_around_leaders(tried, trials, widest * shrink**number), glance)

        for left in range(_CONFIRM_ROUNDS, 0, -1):
            allowed = (budget - tried.spent) / left
            ids, depths = _deeper(tried, full, allowed, at_once=left == 1)
            yield from tried.run(ids, depths)
        yield from tried.run(tried.ids[tried.ranking[:1]], full)
        for factor in _RETREATS:
            best = _confirmed(tried, full)
            if not tried.worst["diverged"][best[0]]:
                break
            rungs = tried.rungs(best)
            rungs[:, -1] = np.searchsorted(rates, factor * rates[rungs[:, -1]])
            yield from tried.run(tried.ids_at(rungs), full)

        best = _confirmed(tried, full)
        rate, params = tried.settings(best)
        return Found(
            float(rate[0]),
            {name: float(values[0]) for name, values in params.items()},
            tried.own[best[0]],
            tried.worst[best[0]],
            int(tried.runs_nearby[best[0]]),
            tried.any_settled(),
            span,
        )


def _dimensions(sides: Floats) -> int:
    return max(1, int(np.count_nonzero(sides)))


def _cube(count: int, sides: Floats) -> Floats:
    """Even points in the unit cube, spent only on the sides that have a length."""
    free = np.flatnonzero(sides)[::-1]
    points = np.zeros((count, len(sides)))
    if len(free):
        points[:, free] = spread(count, len(free))
    return points


def _confirmed(tried: Candidates, full: int) -> Integers:
    """The best candidate whose whole neighbourhood has been run, as an array of one."""
    return tried.ranking[tried.depth[tried.ranking] >= full][:1]


def _deeper(
    tried: Candidates, full: int, allowed: float, at_once: bool = False
) -> tuple[Integers, Integers]:
    """The next look at those that lead every candidate with `full` runs, as far as `allowed`."""
    depths = tried.depth[tried.ranking]
    done = np.flatnonzero(depths >= full)
    depths = depths[: done[0] if len(done) else None]
    wanted = np.where(depths < _GLANCE, _GLANCE, np.minimum(depths * _DEEPER, full))
    if at_once:
        wanted[:] = full
    count = np.searchsorted(np.cumsum(wanted - depths), allowed, side="right")
    return tried.ids[tried.ranking[:count]], wanted[:count]


def _around_leaders(tried: Candidates, trials: int, radius: Floats) -> Integers:
    """New candidates around the best, of which no two are taken from one small region."""
    most = max(1, trials // (_TRIALS_PER_LEADER * _dimensions(radius) ** 2))
    rungs = tried.rungs(tried.ranking[: 16 * most])
    regions = tried.ids_at(rungs // np.maximum(radius, 1))
    leaders = rungs[np.sort(np.unique(regions, return_index=True)[1])[:most]]
    count = trials // len(leaders)
    # Short of the radius, where the round before has already looked.
    offsets = (2 * _cube(count, radius) - 1) * radius * count / (count + 1)
    return tried.ids_at((leaders[:, None] + offsets).reshape(-1, len(radius)))
