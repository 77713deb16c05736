"""The search for one run's remedy: screen a dial's values, test their neighbours, race the best."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..engine.instructions import Floats, Integers
from ..runs.details import traced_values
from ..runs.plan import Plan, prepare
from ..runs.simulation import Simulation
from ..runs.verdict import FAILURES
from ..scenario import limits
from ..scenario.inputs import ScenarioError
from ..scenario.job import VALUE_WORK, Job
from ..scenario.models import Scenario
from .race import Run, race
from .remedy_changes import Changes, Dial, round_numbers
from .remedy_goal import FIELDS, Goal, Scores, as_trial, needs_remedy, usual_loss

_NEIGHBOURS = np.array([1, 0.95, 1.05, 0.98, 1.02])
"""A value is dependable if it still does better when it is off by these factors."""
_SEARCH_SEEDS, _FRESH_SEEDS = 4, 8
"""The seeds that choose a value under noise, and the others that then check the choice."""
_MOST_SEEDS = 0.75
"""The share of random trials that must do better. Without noise, all must."""
_NEAR_EQUAL, _FEW_STEPS = 1.5, 10
"""Of the values within this factor of the best, and these steps, the smallest change is taken."""
_MUCH_CLOSER = 4
"""A less apt change is preferred only if it ends this many times closer."""
_RUNNERS_UP = 3
"""How many of a dial's values are raced before it is given up."""
_STAGE_WORK = 300_000_000
"""Some 10 ms. A dial whose values cost more is thinned, down to the fewest below."""
_FEWEST_SCREENED, _FEWEST_TESTED = 32, 3
_LONGEST, _LONGER, _SHORT_RACE = 50, 10, 40
"""More steps are at most 50 times as many, and 10 times if the run never arrives. A race of under
40 steps counts as one of 40."""
_SPARE_STEPS = 1.25
"""A longer race goes on after the run arrives, to show that it stays."""
_LATER = 3
"""A gain that may not last must still be there after this many times the steps."""
_PATH_VALUES = 4
"""The numbers in a race's reply for each step of a run, without details."""


@dataclass(frozen=True)
class Cure:
    words: str
    scenario: Scenario
    run: Run


@dataclass(frozen=True)
class _Choice:
    dial: Dial
    ranked: Floats
    """The values to race, best first."""
    arrives: bool
    slight: bool
    gap: float


class _SpentError(Exception):
    """The search cannot pay for this trial. A cheaper one may follow."""


def work_of(plan: Plan, index: int = 0) -> int:
    """The cost of one run of a race."""
    return Simulation(plan, plan.optimizers[index], FIELDS).work()


def _work_to_confirm(plan: Plan, index: int) -> int:
    fresh = 2 * _FRESH_SEEDS if plan.is_random(plan.optimizers[index]) else 0
    return (1 + _LATER + fresh) * work_of(plan, index)


def least_work(plan: Plan, index: int) -> int:
    """What a search needs to be worth starting: a few dozen trials, and to confirm one."""
    return 4 * _work_to_confirm(plan, index)


def _spread(indices: Integers, count: int) -> Integers:
    if len(indices) <= count:
        return indices
    return indices[np.linspace(0, len(indices) - 1, count).round().astype(np.int64)]


class Search:
    def __init__(self, plan: Plan, index: int, goal: Goal, allowance: int, job: Job) -> None:
        self._plan, self._index, self._goal, self._job = plan, index, goal, job
        self._changes = Changes(plan, index, goal)
        self._usual = usual_loss(goal.run)
        self._unchanged: dict[int, Run] = {}
        self._left = allowance
        # Trials stop at this, so that what they found can still be raced.
        self._reserve = max(allowance // 8, _work_to_confirm(plan, index))

    def cure(self) -> Cure | None:
        """The first change that arrives, or else the closest. A slight gain is the last resort."""
        run, slight = self._goal.run, list[_Choice]()
        for dials in (self._changes.likely(run, self._longer), self._changes.last_resorts(run)):
            closer = list[_Choice]()
            for choice in self._choices(dials):
                if not choice.arrives:
                    (slight if choice.slight else closer).append(choice)
                elif cure := self._confirm(choice):
                    return cure
            if cure := self._closest(closer):
                return cure
        return self._closest(slight)

    def _choices(self, dials: Iterable[Dial]) -> Iterator[_Choice]:
        for dial in dials:
            with suppress(_SpentError):
                if choice := self._choose(dial):
                    yield choice

    def _closest(self, choices: list[_Choice]) -> Cure | None:
        while choices:
            enough = _MUCH_CLOSER * min(each.gap for each in choices) + self._plan.surface.tolerance
            first = next(at for at, each in enumerate(choices) if each.gap <= enough)
            if cure := self._confirm(choices.pop(first)):
                return cure
        return None

    def _pay(self, work: int, keeping: int = 0) -> None:
        self._job.check()
        if work > self._left - keeping:
            raise _SpentError
        self._left -= work

    def _alone(self, scenario: Scenario, **fields: int) -> Plan:
        """The run by itself, which takes the same path as in the race."""
        spec, old = scenario.optimizers[self._index], self._plan.optimizers[self._index]
        if spec.lr is None:
            spec = spec.model_copy(update={"lr": old.lr})
        return prepare(
            scenario.model_copy(update={"optimizers": [spec], "details": False} | fields)
        )

    def _race(self, scenario: Scenario, **fields: int) -> Run:
        plan = self._alone(scenario, **fields)
        self._pay(work_of(plan))
        return race(plan, Job(cores=1)).runs[0]

    def _try(
        self, simulation: Simulation, dial: Dial, values: Floats, factors: Floats, seed: int
    ) -> Scores:
        self._pay(simulation.work(len(values)), self._reserve)
        lanes, parts = dial.lanes(values, factors), []
        for part in simulation.slices(len(values)):
            self._job.check()
            parts.append(simulation.fields({k: v[part] for k, v in lanes.items()}, seed))
        trials = {name: np.concatenate([part[name] for part in parts]) for name in FIELDS}
        return self._goal.score(trials, simulation.steps, dial.must_rest, self._usual)

    def _affordable(self, simulation: Simulation, lanes_each: int, fewest: int) -> int:
        """How many values a stage may try."""
        each = lanes_each * simulation.work(_FEWEST_SCREENED) // _FEWEST_SCREENED
        within_means = (self._left - self._reserve) // (2 * each)
        return max(1, min(max(fewest, _STAGE_WORK // each), within_means))

    def _choose(self, dial: Dial) -> _Choice | None:
        if not len(dial.values):
            return None
        # The last value, since a schedule's first may be too short for its warm-up.
        try:
            plan = self._alone(dial.scenario(dial.values[-1].tolist()))
        except ScenarioError:
            plan = self._alone(self._plan.given)
        varying = frozenset(dial.lanes(dial.values[:1], np.ones(1)))
        simulation = Simulation(plan, plan.optimizers[0], FIELDS, varying)
        seeds = _SEARCH_SEEDS if plan.is_random(plan.optimizers[0]) else 1

        at = _spread(np.arange(len(dial.values)), self._affordable(simulation, 1, _FEWEST_SCREENED))
        first = self._try(
            simulation, dial, dial.values[at], np.ones(len(at)), self._plan.seed_after(0)
        )
        promising = np.lexsort((first.gap, first.arrival))[: (first.gap < np.inf).sum()]
        if not len(promising):
            return None
        # Of too many to test, half are the best, and half are spread in case those are luck.
        count = self._affordable(simulation, seeds * len(_NEIGHBOURS), _FEWEST_TESTED)
        best = -(-count // 2)
        rest = promising[best:]
        at = at[[*promising[:best], *_spread(rest[: max(count, len(rest) // 2)], count - best)]]

        values = dial.values[at].repeat(len(_NEIGHBOURS), axis=0)
        factors = np.tile(_NEIGHBOURS, len(at))
        tests = [
            self._try(simulation, dial, values, factors, self._plan.seed_after(n))
            for n in range(seeds)
        ]

        def worst(scores: list[Floats]) -> Floats:
            ordered = np.sort(np.hstack([each.reshape(len(at), -1) for each in scores]), axis=1)
            return ordered[:, -1 if seeds == 1 else int(_MOST_SEEDS * ordered.shape[1])]

        arrival, gap = worst([t.arrival for t in tests]), worst([t.gap for t in tests])
        arrives = bool(arrival.min() < np.inf)
        merit = arrival if arrives else gap
        if merit.min() == np.inf:
            return None
        # Any start that arrives will do: the quickest would be the minimum itself.
        slack = 0 if not arrives else 1 if "start.x" in varying else _FEW_STEPS / simulation.steps
        behind = np.where(merit <= _NEAR_EQUAL * merit.min() + slack, 0, merit)
        slight = worst([t.slight for t in tests])
        order = np.lexsort((dial.sizes[at], behind, slight))
        order = order[merit[order] < np.inf][:_RUNNERS_UP]
        top = order[0]
        return _Choice(dial, dial.values[at[order]], arrives, bool(slight[top]), float(gap[top]))

    def _confirm(self, choice: _Choice) -> Cure | None:
        for value in choice.ranked.tolist():
            scenario = choice.dial.scenario(value)
            # A lane runs values that a scenario refuses, such as a warm-up that never ends.
            with suppress(ScenarioError, _SpentError):
                run = self._race(scenario)
                if self._holds(scenario, run, choice.dial.must_rest):
                    return Cure(choice.dial.words(value), scenario, run)
        return None

    def _score(self, new: Run, loss: float, beside: float, must_rest: bool) -> Scores:
        return self._goal.score(as_trial(new, loss), len(new.loss) - 1, must_rest, beside)

    def _usually_better(self, new: Run, old: Run, must_rest: bool) -> bool:
        loss = usual_loss(new) if new.outcome == "oscillating" else float(new.loss[-1])
        return bool(self._score(new, loss, usual_loss(old), must_rest).gap[0] < np.inf)

    def _holds(self, scenario: Scenario, run: Run, must_rest: bool) -> bool:
        """Whether a real run does better, and not by the luck of its last step or of its seed."""
        old = self._goal.run
        last = np.inf if old.outcome in FAILURES else float(old.loss[-1])
        at_the_end = self._score(run, float(run.loss[-1]), last, must_rest)
        if at_the_end.gap[0] == np.inf or not self._usually_better(run, old, must_rest):
            return False
        # It may only be passing a low point, or putting off its failure.
        if self._goal.floor is not None and (self._changes.held or at_the_end.arrival[0] == np.inf):
            later = self._race(scenario, steps=min(_LATER * scenario.steps, limits.STEPS))
            if not self._usually_better(later, old, must_rest):
                return False
        return not self._goal.random or self._holds_for_other_seeds(scenario, must_rest)

    def _holds_for_other_seeds(self, scenario: Scenario, must_rest: bool) -> bool:
        wins = losses = 0
        for seed in map(self._plan.seed_after, range(_SEARCH_SEEDS, _SEARCH_SEEDS + _FRESH_SEEDS)):
            if seed not in self._unchanged:
                self._unchanged[seed] = self._race(self._plan.given, seed=seed)
            old, new = self._unchanged[seed], self._race(scenario, seed=seed)
            if needs_remedy(self._plan, old):
                better = self._usually_better(new, old, must_rest)
                wins, losses = wins + better, losses + (not better)
            else:
                # This seed was lucky without the change, so it can only count against it.
                losses += needs_remedy(self._alone(scenario), new)
            if losses > (1 - _MOST_SEEDS) * _FRESH_SEEDS:
                return False
        return wins >= _MOST_SEEDS * (wins + losses)

    def _most_steps(self) -> int:
        """No more than the server would run for the whole race, or this search could test."""
        plan, steps = self._plan, self._plan.given.steps
        values = sum(
            traced_values(each) if plan.given.details else _PATH_VALUES for each in plan.optimizers
        )
        whole = sum(work_of(plan, at) for at in range(len(plan.optimizers)))
        trials = len(_NEIGHBOURS) * (_SEARCH_SEEDS if self._goal.random else 1) + _FRESH_SEEDS
        return min(
            _LONGEST * max(steps, _SHORT_RACE),
            limits.STEPS,
            limits.REPLY_VALUES // values,
            limits.WORK * steps // (2 * (whole + VALUE_WORK * values * steps)),
            (self._left - self._reserve) * steps // (trials * work_of(plan, self._index)),
        )

    def _longer(self) -> Iterator[Dial]:
        """One long run tells how many steps are needed, since it begins with every shorter one."""
        steps, most = self._plan.given.steps, self._most_steps()
        if most <= steps:
            return
        try:
            arrived = self._race(self._plan.given, steps=most).reached_at
        except _SpentError:
            return
        needed = [] if arrived is None else [_SPARE_STEPS * max(arrived, steps)]
        wanted = [*needed, *(2 * count for count in needed), _LONGER * max(steps, _SHORT_RACE)]
        counts = {min(most, round(round_numbers(count, 2 * count)[0])) for count in wanted}
        for count in sorted(counts):
            if count > steps:
                yield self._changes.steps(count)
