"""The chosen optimizers, each tuned on each surface, and ranked."""

import math
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
from pydantic import ConfigDict, Field

from ..catalog.parameters import Setting
from ..catalog.surfaces import SURFACES
from ..runs.plan import Optimizer
from ..scenario import limits
from ..scenario.choices import tidy
from ..scenario.inputs import ScenarioError
from ..scenario.job import Job
from ..scenario.models import Scenario, SurfaceSpec
from ..surfaces.surface import Surface, surface_of
from .candidates import Criterion, excess
from .ladders import exactly, written
from .search import Search
from .tuning import (
    BestSetting,
    BetasField,
    TuneRequest,
    affordable_budget,
    pay_for,
    search_all,
    searches_for,
    tuned_plan,
)

_CHARACTER_WORK = 1_000_000
_MOST_TRIALS = 4096
_MOST_WORK = 0.95 * limits.WORK
_CUTS = (64, 32, 16)
_SURFACE_WORK = 4_000_000_000
"""What a default budget may cost on one surface."""
_LOSS_DIGITS = 3
"""Losses that agree in this many digits above the lowest share a rank."""


class LeagueRequest(TuneRequest):
    """Each surface is run from its own start, to its own target."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"optimizers": ["gd", "adam"], "surfaces": ["bowl", "plateau"]}]
        }
    )

    surfaces: (
        Annotated[list[SurfaceSpec], Field(min_length=1, max_length=32, fail_fast=True)] | None
    ) = None
    """Default: every built-in surface."""
    betas: BetasField = "first"
    """Also tune the first beta ("first") or two (true), and Adadelta's eps; or only the rate."""
    equal_data: Literal[False] = False
    """A league counts steps, since most surfaces have no data."""


@dataclass
class Fixture:
    surface: str
    title: str
    budget: int
    results: list[BestSetting] = field(repr=False)
    ranks: list[int] | None
    """From 1; equal results share a rank. A surface with no known lowest is not scored."""
    scenario: Scenario = field(repr=False)
    """The race that gives these results."""


@dataclass
class Standing:
    label: str
    mean_rank: float | None
    wins: int
    settled: int
    tuned: list[str]
    """The settings that were tuned on every surface."""
    held: dict[str, Setting]
    terms: str
    """The same in words, with any schedule, batches and clipping."""


@dataclass
class League:
    criterion: Criterion
    terms: str
    """What was the same for every optimizer, in words."""
    standings: list[Standing]
    """In the order of the optimizers."""
    fixtures: list[Fixture]


def _ranks(results: list[BestSetting], criterion: Criterion, surface: Surface) -> list[int]:
    def score(result: BestSetting) -> tuple[bool, bool, int, float]:
        unsafe = result.diverges, result.nearby.diverges
        if criterion == "settled_at" and result.settled_at is not None:
            # Settling where a neighbour does not comes after settling dependably.
            return *unsafe, result.nearby.settled_at is None, result.settled_at
        loss = result.nearby.final_loss if result.lucky else result.final_loss
        above = excess(np.array(math.inf if loss is None else loss), surface) / surface.tolerance
        return *unsafe, 2, tidy(float(above), _LOSS_DIGITS)

    scores = [score(result) for result in results]
    return [1 + sum(other < own for other in scores) for own in scores]


def _own_terms(optimizer: Optimizer, tuned: list[str], held: dict[str, Setting]) -> str:
    spec, fixed = optimizer.spec, written(held)
    if optimizer.scheduled:
        fixed.append(f"the {optimizer.schedule_spec.name or 'typed'} schedule")
    extras = {name: getattr(spec, name) for name in ("batch_size", "clip_value", "clip_norm")}
    fixed += written({name: value for name, value in extras.items() if value})
    return f"Tuned: {', '.join(tuned)}." + f" Held: {', '.join(fixed)}." * bool(fixed)


def _standing(index: int, optimizer: Optimizer, fixtures: list[Fixture]) -> Standing:
    results = [fixture.results[index] for fixture in fixtures]
    places = [fixture.ranks[index] for fixture in fixtures if fixture.ranks]
    held = {name: value for result in results for name, value in result.held.items()}
    tuned = ["lr", *(name for name in optimizer.rule.settings if name not in held)]
    terms = _own_terms(optimizer, tuned, held)
    if any(result.held != held for result in results):
        terms += " Where the loss's units are tiny, eps is lowered to suit them."
    return Standing(
        optimizer.label,
        sum(places) / len(places) if places else None,
        places.count(1),
        sum(result.settled_at is not None for result in results),
        tuned,
        held,
        terms,
    )


def _shared_terms(request: LeagueRequest, fixtures: list[Fixture]) -> str:
    fixed = [
        f"{request.steps:,} step{'s' * (request.steps > 1)}",
        "each surface's own start and target",
        f"noise {exactly(request.noise)}" if request.noise else "no noise",
    ]
    if request.batch_size:
        but = " unless stated" * any(spec.batch_size for spec in request.optimizers)
        fixed.append(f"batches of {request.batch_size:,} on data{but}")
    if request.lr_range:
        fixed.append("rates from {} to {}".format(*map(exactly, request.lr_range)))
    seeds = max(result.seeds for fixture in fixtures for result in fixture.results)
    averaged = f" Random runs are averaged over {seeds} seeds, from {request.seed}."
    return f"Held for all: {', '.join(fixed)}." + averaged * (seeds > 1)


def _fixture(heat: list[Search], budget: int, results: list[BestSetting]) -> Fixture:
    plan = tuned_plan(heat, results)
    surface = plan.surface
    name, title = (
        (surface.entry.name, surface.entry.title)
        if surface.entry
        else ("typed", surface.choice.definition.formula.text)
    )
    ranks = None if surface.lowest is None else _ranks(results, heat[0].criterion, surface)
    return Fixture(name, title, budget, results, ranks, plan.pinned())


def _heat(request: LeagueRequest, surface: SurfaceSpec, index: int) -> list[Search]:
    update: dict[str, object] = {"surface": surface}
    try:
        if not surface_of(surface).rows:
            optimizers = [
                spec.model_copy(update={"batch_size": None}) for spec in request.optimizers
            ]
            update |= {"batch_size": None, "optimizers": optimizers}
        return searches_for(request.model_copy(update=update))
    except ScenarioError as error:
        if error.location[:1] not in (("surface",), ("start",)):
            raise
        raise ScenarioError(
            ("surfaces", index, *error.location[1:]), error.message, error.span
        ) from None


def _work(heat: list[Search], budget: int) -> int:
    return sum(search.work(budget) for search in heat)


def _default_budgets(heats: list[list[Search]]) -> list[int]:
    """Cut on the costliest surfaces as far as the server needs; in the library too, to agree."""
    budgets = usual = [affordable_budget(heat, _MOST_TRIALS, _SURFACE_WORK) for heat in heats]
    for cut in _CUTS:
        if sum(map(_work, heats, budgets)) < _MOST_WORK:
            break
        budgets = [
            min(budget, cut) if _work(heat, budget) > _SURFACE_WORK else budget
            for heat, budget in zip(heats, usual, strict=True)
        ]
    return budgets


def league(request: LeagueRequest, job: Job) -> League:
    for name in ("surface", "start", "target"):
        if name in request.model_fields_set and getattr(request, name) is not None:
            raise ScenarioError(
                (name,),
                "A league runs each of its `surfaces` from that surface's own start to its "
                "own target. Leave this out.",
            )
    surfaces = request.surfaces or [SurfaceSpec(name=name) for name in SURFACES]
    # Every pairing is compiled. That and each heat are paid for at once, so a refusal is quick.
    typed = sum(
        len(surface.formula or "") + spec.typed_length
        for surface in surfaces
        for spec in request.optimizers
    )
    job.charge(0, "Use fewer or shorter formulas.", typed * _CHARACTER_WORK)
    searches, paid = [], 0
    for index, spec in enumerate(surfaces):
        job.check()
        searches.append(_heat(request, spec, index))
        paid += pay_for(searches[-1], request.budget or _CUTS[-1], job)
    budgets = [request.budget] * len(searches) if request.budget else _default_budgets(searches)
    heats = list(zip(searches, budgets, strict=True))
    whole = sum(_work(heat, budget) for heat, budget in heats)
    job.charge(whole - paid, "Use fewer steps or optimizers.")
    results = iter(
        search_all([(each, budget) for heat, budget in heats for each in heat], whole, job)
    )
    fixtures = [_fixture(heat, budget, [next(results) for _ in heat]) for heat, budget in heats]
    # Batches apply only on data, so such a heat has each optimizer as it was given.
    fullest = max((heat for heat, _ in heats), key=lambda heat: heat[0].trials.plan.surface.rows)
    standings = [
        _standing(index, search.trials.optimizer, fixtures) for index, search in enumerate(fullest)
    ]
    return League(request.criterion, _shared_terms(request, fixtures), standings, fixtures)
