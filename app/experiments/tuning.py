"""Each optimizer's best dependable settings, found on an equal budget of trial runs."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field

from ..catalog.parameters import Setting
from ..formula.errors import suggest
from ..runs.plan import Optimizer, Plan, prepare
from ..scenario import limits
from ..scenario.arrays import Series
from ..scenario.inputs import AnyCase, NotSwitch, ScenarioError
from ..scenario.job import Job
from ..scenario.models import OptimizerSpec, Positive, Scenario
from . import data_clock
from .candidates import Criterion, excess, slowest_without_luck
from .ladders import Betas, Range, fine_rates, setting_ladders
from .search import RATE_LIMITS, Found, Search
from .trials import UNNUDGED, Steps, Trials, nearby_starts, run_together

CURVE_POINTS = 161
_MOST_TRIALS, _FEWEST_TRIALS = 8192, 64
_MOST_FOR_THE_RATE = 2048
"""More find nothing better on the built-in surfaces."""
_FEWEST_WITH_BETAS = 192
"""Fewer often miss the best, so a default budget may cost up to `_STRETCH` times more for these."""
_STRETCH = 4
_USUAL_WORK = 24_000_000_000
"""What a default budget may cost: well under a second."""
_LUCKY_LOSS = 3
"""A final loss is luck if a neighbour ends this many times as far above the lowest."""


def _known_betas(value: object) -> object:
    if isinstance(value, str) and value not in ("first", "true", "false"):
        raise ValueError('Use false for the rate alone, "first" for one beta too, or true for two')
    return value


BetasField = Annotated[Betas, BeforeValidator(_known_betas), AnyCase]


class TuneRequest(Scenario):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"optimizers": ["gd", "momentum"], "steps": 500}]}
    )

    criterion: Annotated[Criterion, AnyCase] = "settled_at"
    """Settle soonest, or end with the lowest loss, in the worst of the nearby runs."""
    budget: Annotated[int, Field(ge=16, le=limits.TUNING_BUDGET), NotSwitch] | None = None
    """Trials for each optimizer. Default: 2,048, or 8,192 with betas; fewer if runs are costly."""
    betas: BetasField = False
    """Also tune the first two betas (true) or the first ("first"), and Adadelta's eps."""
    hold: Annotated[list[Annotated[str, Field(max_length=200)]], Field(max_length=64)] = Field(
        default_factory=list
    )
    """Settings that stay as given: `beta` in every optimizer, or `Momentum.beta` by label."""
    lr_range: tuple[Positive, Positive] | None = None
    """The rates to search. Default: a range that follows the surface, and widens as needed."""
    seeds: Annotated[int, Field(ge=1, le=32), NotSwitch] = 5
    """Runs that are averaged for each trial, under noise or mini-batches."""
    equal_data: bool = False
    """Tune each run for the steps that fit in the examples that the smallest batch sees."""


@dataclass
class Curve:
    """The result at each rate, with the other settings as tuned. NaN is never, or diverged."""

    lr: Series
    settled_at: Series
    final_loss: Series


@dataclass
class Nearby:
    """The worst of the trials with the rate within 5% and the start moved a little."""

    trials: int
    settled_at: float | None
    final_loss: float | None
    diverges: bool


@dataclass
class BestSetting:
    label: str
    lr: float
    params: dict[str, float]
    """The other settings that were tuned."""
    held: dict[str, Setting]
    """The settings that stayed as given."""
    settled_at: float | None
    """What a race gives. Under noise, the mean over the seeds, if it settles with every one."""
    final_loss: float | None
    diverges: bool
    """True only if every setting that was tried diverges or becomes undefined."""
    nearby: Nearby
    lr_range: Range
    at_edge: bool
    lucky: bool
    """Whether some nearby trial does much worse."""
    seeds: int
    message: str
    curve: Curve | None = field(repr=False)


@dataclass
class Tuning:
    scenario: Scenario
    criterion: Criterion
    budget: int
    evidence: list[BestSetting]


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


@np.errstate(over="ignore")
def _is_lucky(found: Found, search: Search) -> bool:
    own, worst, surface = found.own, found.worst, search.trials.plan.surface
    if own["diverged"] or worst["diverged"]:
        return not own["diverged"]
    if search.criterion == "settled_at" and own["settled_at"] < np.inf:
        return bool(worst["settled_at"] > slowest_without_luck(own["settled_at"]))
    here, there = excess(np.array([own["final_loss"], worst["final_loss"]]), surface)
    return surface.lowest is not None and bool(there > max(_LUCKY_LOSS * here, surface.tolerance))


def _result(found: Found, search: Search) -> str:
    plan, seeds = search.trials.plan, len(search.trials.seeds)
    steps, slowest = found.own["settled_at"], found.worst["settled_at"]
    if steps == 0:
        return "The start is already at the target."
    if steps < np.inf:
        nearby = f"settle by step {slowest:g}" if slowest < np.inf else "do not all settle"
        averaged = f", averaged over {seeds} seeds" * (seeds > 1)
        return f"Settles at step {steps:g}{averaged}. Nearby runs {nearby}."
    if found.own["final_loss"] >= plan.surface.heights(*np.array([plan.start]).T)[0]:
        return "No setting tried lowers the loss dependably."
    if plan.target is None:
        return "There is no target to settle at; this setting ends lowest."
    if search.criterion == "final_loss":
        return "It ends dependably lowest, but does not settle at the target."
    how = f" with all {seeds} seeds" if seeds > 1 else " dependably" * found.any_settled
    return f"No setting tried settles{how}; this one ends lowest."


def _message(found: Found, search: Search) -> str:
    if not search.trials.optimizer.uses_rate:
        return "Its rule or its schedule never reads lr, so every rate gives the same run."
    if found.own["diverged"]:
        return "It diverges or becomes undefined at every rate tried."
    sentences = [_result(found, search)]
    if found.worst["diverged"]:
        sentences.append("No rate tried is safe: some nearby runs diverge.")
    elif _is_lucky(found, search):
        told = search.criterion == "settled_at" and found.own["settled_at"] < np.inf
        sentences.append(
            "So it is partly luck."
            if told
            else "Some nearby runs end much higher, so it is partly luck."
        )
    if found.edge:
        sentences.append("This rate is at the edge of the range searched.")
    return " ".join(sentences)


def _curve(found: Found, trials: Trials) -> Steps[Curve]:
    ladder = fine_rates(found.lr_range)
    places = np.searchsorted(ladder, np.geomspace(ladder[0], ladder[-1], CURVE_POINTS - 1))
    rates = np.union1d(ladder[places.clip(max=len(ladder) - 1)], found.lr)
    params = {name: np.full(len(rates), value) for name, value in found.params.items()}
    results = yield trials.lanes(rates, params, np.full(len(rates), UNNUDGED))
    steps, loss = (
        np.where(np.isfinite(results[name]) & (results["diverged"] == 0), results[name], np.nan)
        for name in ("settled_at", "final_loss")
    )
    return Curve(rates, steps, loss)


def _evidence(search: Search, budget: int, with_curve: bool) -> Steps[BestSetting]:
    found = yield from search.best(budget)
    optimizer, own, worst = search.trials.optimizer, found.own, found.worst
    settings = optimizer.rule.settings
    return BestSetting(
        label=optimizer.label,
        lr=found.lr,
        params=found.params,
        held={name: value for name, value in settings.items() if name not in found.params},
        settled_at=_finite(float(own["settled_at"])),
        final_loss=_finite(float(own["final_loss"])),
        diverges=bool(own["diverged"]),
        nearby=Nearby(
            found.runs_nearby,
            _finite(float(worst["settled_at"])),
            _finite(float(worst["final_loss"])),
            bool(worst["diverged"]),
        ),
        lr_range=found.lr_range,
        at_edge=bool(found.edge),
        lucky=_is_lucky(found, search),
        seeds=len(search.trials.seeds),
        message=_message(found, search),
        curve=(yield from _curve(found, search.trials)) if with_curve else None,
    )


def _only_difference(optimizer: Optimizer, others: Sequence[Optimizer]) -> set[str]:
    """The settings in which it differs from a twin. Tuning them would make the two one."""

    def frame(each: Optimizer) -> object:
        ignored: dict[str, object] = {"params": {}, "lr": None, "label": None, "color": None}
        return each.filled().model_copy(update=ignored), each.rule.definition

    return {
        name
        for other in others
        if other is not optimizer and other.entry is optimizer.entry
        if frame(other) == frame(optimizer)
        for name, value in optimizer.rule.settings.items()
        if other.rule.settings[name] != value
    }


def _held(request: TuneRequest, optimizers: Sequence[Optimizer]) -> list[set[str]]:
    held = [
        _only_difference(each, optimizers) if request.betas == "first" else set()
        for each in optimizers
    ]
    spellings = [
        (spelling, name, own)
        for optimizer, own in zip(optimizers, held, strict=True)
        for name in optimizer.rule.settings
        for spelling in (name, f"{optimizer.label}.{name}")
    ]
    for index, wanted in enumerate(request.hold):
        meant = [(name, own) for text, name, own in spellings if text.lower() == wanted.lower()]
        if not meant:
            hint = suggest(wanted, dict.fromkeys(text for text, _, _ in spellings))
            if wanted.lower().rpartition(".")[2] == "lr":
                hint = "The rate is always tuned; lr_range limits it."
            raise ScenarioError(("hold", index), f"There is no setting '{wanted}' to hold. {hint}")
        for name, own in meant:
            own.add(name)
    return held


def _forgetting(optimizer: Optimizer, tuned: Collection[str]) -> OptimizerSpec:
    """Without the given values of what is tuned, which must steer no search and name no row."""
    rule = optimizer.rule
    params = rule.settings | {name: rule.parameters[name].default for name in tuned}
    return optimizer.spec.model_copy(update={"lr": None, "params": params})


def searches_for(request: TuneRequest) -> list[Search]:
    span = request.lr_range
    if span and not RATE_LIMITS[0] <= span[0] < span[1] <= RATE_LIMITS[1]:
        raise ScenarioError(
            ("lr_range",), "The range goes from low to high, within 1e-100 and 1e100."
        )
    given = prepare(request)
    if np.isnan(given.surface.heights(*np.array([given.start]).T)[0]):
        raise given.undefined_start()
    ladders = [
        setting_ladders(optimizer, request.betas, held, given.surface.tolerance)
        for optimizer, held in zip(given.optimizers, _held(request, given.optimizers), strict=True)
    ]
    specs = list(map(_forgetting, given.optimizers, ladders))
    plan = prepare(request.model_copy(update={"optimizers": specs}))
    starts = nearby_starts(plan)
    lengths = data_clock.lengths(plan) if request.equal_data else [request.steps] * len(specs)
    trials = [
        Trials(plan.cut_to(max(steps, 1)), each, list(own), request.seeds, starts)
        for each, own, steps in zip(plan.optimizers, ladders, lengths, strict=True)
    ]
    return [
        Search(each, own, request.criterion, span)
        for each, own in zip(trials, ladders, strict=True)
    ]


def affordable_budget(searches: Sequence[Search], most: int, work: int) -> int:
    """`most` trials, or as many as `work` pays for. The rate alone needs fewer."""
    affordable = most * work // sum(search.trials.work(most) for search in searches)
    if any(search.ladders for search in searches):
        affordable = max(affordable, min(_FEWEST_WITH_BETAS, _STRETCH * affordable))
    else:
        most, affordable = _MOST_FOR_THE_RATE, affordable // 2
    return min(most, max(1, affordable // _FEWEST_TRIALS) * _FEWEST_TRIALS)


def pay_for(searches: Sequence[Search], budget: int, job: Job, curves: bool = False) -> int:
    work = sum(each.work(budget) + curves * each.trials.work(CURVE_POINTS) for each in searches)
    job.charge(work, "Use a smaller budget, or fewer steps, seeds or optimizers.")
    return work


def search_all(
    budgets: Sequence[tuple[Search, int]], paid: int, job: Job, curves: bool = False
) -> list[BestSetting]:
    work = [(search.trials, _evidence(search, budget, curves)) for search, budget in budgets]
    return run_together(work, paid, job)


def tuned_plan(searches: Sequence[Search], results: Sequence[BestSetting]) -> Plan:
    """The plan that races the results."""
    given = max((search.trials.plan.given for search in searches), key=lambda each: each.steps)
    specs = [
        spec.model_copy(update={"lr": found.lr, "params": found.held | found.params})
        for spec, found in zip(given.optimizers, results, strict=True)
    ]
    return prepare(given.model_copy(update={"optimizers": specs}))


def tune(request: TuneRequest, job: Job) -> Tuning:
    searches = searches_for(request)
    budget = request.budget or affordable_budget(searches, _MOST_TRIALS, _USUAL_WORK)
    paid = pay_for(searches, budget, job, curves=True)
    evidence = search_all([(search, budget) for search in searches], paid, job, curves=True)
    plan = tuned_plan(searches, evidence)
    # A default label may name a setting that has now changed.
    for found, optimizer in zip(evidence, plan.optimizers, strict=True):
        found.label = optimizer.label
    return Tuning(plan.scenario, request.criterion, budget, evidence)
