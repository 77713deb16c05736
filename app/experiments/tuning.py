"""Each optimizer's best settings, found on an equal budget of trial runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import ConfigDict, Field

from ..engine.instructions import Floats, Integers
from ..runs.plan import Optimizer, Plan, prepare
from ..runs.simulation import Simulation
from ..scenario import limits
from ..scenario.arrays import Series
from ..scenario.inputs import AnyCase, NotSwitch, ScenarioError
from ..scenario.job import Job
from ..scenario.models import Positive, Scenario

Criterion = Literal["settled_at", "final_loss"]
CURVE_POINTS = 161
_FIELDS = ("settled_at", "final_loss", "last_step")
# The share of the budget in each round: one over the whole range, then closer looks at the best.
_ROUNDS = (0.3125, 0.4375, 0.25)
_LARGEST_MEMORY = 3  # Betas go up to 1 - 10^-3.
_PLASTIC = {1: 1.6180339887498949, 2: 1.324717957244746, 3: 1.2207440846057596}


class TuneRequest(Scenario):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"optimizers": ["gd", "momentum"], "steps": 500}]}
    )

    criterion: Annotated[Criterion, AnyCase] = "settled_at"
    """Settle soonest, or end with the lowest loss."""
    budget: Annotated[int, Field(ge=16, le=limits.TUNING_BUDGET), NotSwitch] | None = None
    """Trial settings for each optimizer. Default: 8,192, or fewer where runs are costly."""
    betas: bool = False
    """Also tune the first two betas of each optimizer, within the same budget."""
    lr_range: tuple[Positive, Positive] = (1e-5, 1e3)
    seeds: Annotated[int, Field(ge=1, le=32), NotSwitch] = 5
    """Runs that are averaged for each trial, under noise or mini-batches."""


@dataclass
class Curve:
    """The result at each rate, with the other settings as tuned. NaN is never, or diverged."""

    lr: Series
    settled_at: Series
    final_loss: Series


@dataclass
class BestSetting:
    label: str
    lr: float
    params: dict[str, float]
    settled_at: float | None
    """The mean over the seeds, if it settles with every one."""
    final_loss: float | None
    at_edge: bool
    lucky: bool
    """Whether nearby settings do much worse."""
    seeds: int
    message: str
    curve: Curve | None


@dataclass
class Tuning:
    scenario: Scenario
    criterion: Criterion
    budget: int
    evidence: list[BestSetting]


def _spread(count: int, dimensions: int) -> Floats:
    """Points that cover the unit cube evenly: a grid in one dimension, a lattice in more."""
    steps = _PLASTIC[dimensions] ** -np.arange(1.0, dimensions)
    return np.column_stack(
        [np.linspace(0, 1, count), (np.arange(count)[:, None] * steps + 0.5) % 1]
    )


def _significant(values: Floats, digits: int) -> Floats:
    """Rounded before the trial, so that the settings shown are exactly those that ran."""
    exponent = digits - 1 - np.floor(np.log10(values))
    up, down = 10.0 ** np.maximum(exponent, 0), 10.0 ** np.maximum(-exponent, 0)
    return np.round(values * up / down) / up * down  # type: ignore[no-any-return]


class Search:
    """One optimizer's trials, as points in a unit cube: the rate, then any betas."""

    def __init__(self, plan: Plan, optimizer: Optimizer, request: TuneRequest) -> None:
        self.plan, self.optimizer, self._request = plan, optimizer, request
        memories = [name for name, p in optimizer.rule.parameters.items() if p.scale == "near_one"]
        self.betas = memories[:2] if request.betas else []
        self._inputs = ["lr", *(f"params.{name}" for name in self.betas)]
        self.simulation = Simulation(plan, optimizer, _FIELDS, frozenset(self._inputs))
        count = request.seeds if plan.is_random(optimizer) else 1
        self.seeds = [(request.seed + offset) % (limits.SEED + 1) for offset in range(count)]
        self.points = np.empty((0, len(self._inputs)))
        self.scores = np.empty((2, 0))

    def work(self, trials: int) -> int:
        return self.simulation.work(trials) * len(self.seeds)

    def settings(self, points: Floats) -> dict[str, Floats]:
        low, high = np.log(self._request.lr_range)
        rates = _significant(np.exp(low + points[:, 0] * (high - low)), 4)
        betas = (1 - 10.0 ** (-_LARGEST_MEMORY * points[:, 1:].T)).round(4)
        return dict(zip(self._inputs, [rates, *betas], strict=True))

    def measure(self, points: Floats) -> Floats:
        """Rows of the mean settling step and the mean final loss; infinite for never."""
        lanes, totals = self.settings(points), np.zeros((2, len(points)))
        for seed in self.seeds:
            found = self.simulation.fields(lanes, seed)
            totals[0] += np.where(np.isnan(found["settled_at"]), np.inf, found["settled_at"])
            finished = found["last_step"] == self.simulation.steps
            totals[1] += np.where(finished, found["final_loss"] / len(self.seeds), np.inf)
        totals[0] /= len(self.seeds)
        return totals

    def ranking(self) -> Integers:
        settled, loss = self.scores
        keys = (loss, settled) if self._request.criterion == "settled_at" else (settled, loss)
        return np.lexsort(keys)

    def _leaders(self) -> Floats:
        """The best trials. Along the rate alone, only those that beat both their neighbours.

        A smooth stretch then takes one closer look, and a chaotic one takes many.
        """
        ranking = self.ranking()
        if self.betas:
            return self.points[ranking]
        by_rate = np.argsort(self.points[:, 0])
        places = np.pad(np.argsort(ranking)[by_rate], 1, constant_values=len(ranking))
        peaks = places[1:-1][places[1:-1] < np.minimum(places[:-2], places[2:])]
        return self.points[ranking[np.sort(peaks)]]

    def propose(self, count: int, round_number: int, first_count: int) -> Floats:
        dimensions = len(self._inputs)
        if not round_number:
            return _spread(count, dimensions)
        leaders = self._leaders()[: max(1, count // (12 * dimensions * round_number**2))]
        # In spacings of the first round. Past the best rate there are often islands of better ones.
        reach = ((0.5, 0.7) if self.betas else (1, 4))[round_number - 1]
        radius = reach * first_count ** (-1 / dimensions)
        around = (2 * _spread(count // len(leaders), dimensions) - 1) * radius
        return np.clip(leaders[:, None] + around, 0, 1).reshape(-1, dimensions)  # type: ignore[no-any-return]

    def _is_lucky(self, point: Floats, settled: float) -> bool:
        distances = np.abs(self.points - point).max(axis=1)
        nearest = np.argsort(distances)[: max(5, len(distances) // 80)]
        return bool(np.sort(self.scores[0, nearest])[len(nearest) // 2] > 1.5 * settled + 5)

    def evidence(self, curve: Curve | None = None) -> BestSetting:
        best = self.ranking()[:1]
        point, (settled, loss) = self.points[best], self.scores[:, best].ravel().tolist()
        lr, *betas = (float(values[0]) for values in self.settings(point).values())
        at_edge = bool(min(point[0, 0], 1 - point[0, 0]) < 0.005)
        if loss == np.inf:
            message = "It diverges or becomes undefined at every rate tried."
        elif settled == np.inf:
            message = "No setting tried settles at the target; this one ends lowest."
        else:
            message = (
                f"Settles at step {settled:.4g}"
                + f", averaged over {len(self.seeds)} seeds" * (len(self.seeds) > 1)
                + "."
            )
        if lucky := settled < np.inf and self._is_lucky(point, settled):
            message += " Nearby settings do much worse, so this is partly luck."
        if at_edge:
            message += " This rate is at the edge of the range, so a better one may lie beyond."
        return BestSetting(
            self.optimizer.label,
            lr,
            dict(zip(self.betas, betas, strict=True)),
            settled if settled < np.inf else None,
            loss if loss < np.inf else None,
            at_edge,
            lucky,
            len(self.seeds),
            message,
            curve,
        )


def _measure_all(trials: Sequence[tuple[Search, Floats]], job: Job) -> list[Floats]:
    tasks: list[tuple[int, Callable[[], Floats]]] = []
    counts = []
    for search, points in trials:
        pieces = list(search.simulation.slices(len(points)))
        counts.append(len(pieces))
        tasks += [
            (search.work(len(points[piece])), partial(search.measure, points[piece]))
            for piece in pieces
        ]
    results = iter(job.map(tasks))
    return [np.hstack([next(results) for _ in range(count)]) for count in counts]


def affordable_budget(searches: Sequence[Search], most: int, work: int) -> int:
    affordable = most * work // sum(search.work(most) for search in searches)
    return min(most, max(64, affordable // 64 * 64))


def pay_for(searches: Sequence[Search], trials: int, job: Job) -> None:
    work = sum(search.work(trials) for search in searches)
    job.charge(work, "Use a smaller budget, or fewer steps, seeds or optimizers.")


def search_all(budgets: Sequence[tuple[Search, int]], job: Job) -> None:
    for number, share in enumerate(_ROUNDS):
        trials = [
            (search, search.propose(int(budget * share), number, int(budget * _ROUNDS[0])))
            for search, budget in budgets
        ]
        for (search, points), scores in zip(trials, _measure_all(trials, job), strict=True):
            search.points = np.vstack([search.points, points])
            search.scores = np.hstack([search.scores, scores])


def _curves(searches: Sequence[Search], job: Job) -> list[Curve]:
    trials = []
    for search in searches:
        points = np.repeat(search.points[search.ranking()[:1]], CURVE_POINTS, axis=0)
        points[:, 0] = np.linspace(0, 1, CURVE_POINTS)
        trials.append((search, points))
    return [
        Curve(search.settings(points)["lr"], *np.where(np.isfinite(scores), scores, np.nan))
        for (search, points), scores in zip(trials, _measure_all(trials, job), strict=True)
    ]


def searches_for(request: TuneRequest) -> list[Search]:
    if not 1e-100 <= request.lr_range[0] < request.lr_range[1] <= 1e100:
        raise ScenarioError(
            ("lr_range",), "The range goes from low to high, within 1e-100 and 1e100."
        )
    plan = prepare(request)
    if np.isnan(plan.surface.heights(*np.array([plan.start]).T)[0]):
        raise plan.undefined_start()
    return [Search(plan, optimizer, request) for optimizer in plan.optimizers]


def tune(request: TuneRequest, job: Job) -> Tuning:
    searches = searches_for(request)
    budget = request.budget or affordable_budget(searches, 8192, 24_000_000_000)
    pay_for(searches, budget + CURVE_POINTS, job)
    search_all([(search, budget) for search in searches], job)
    evidence = [
        search.evidence(curve)
        for search, curve in zip(searches, _curves(searches, job), strict=True)
    ]
    tuned = [
        spec.model_copy(
            update={"lr": found.lr, "params": search.optimizer.rule.settings | found.params}
        )
        for spec, search, found in zip(request.optimizers, searches, evidence, strict=True)
    ]
    # Labels made from the old rates would now mislead, so the plan is made again.
    plan = prepare(request.model_copy(update={"optimizers": tuned}))
    for found, optimizer in zip(evidence, plan.optimizers, strict=True):
        found.label = optimizer.label
    return Tuning(plan.scenario, request.criterion, budget, evidence)
