"""The chosen optimizers, each tuned on each surface, and ranked."""

import math
from dataclasses import dataclass
from typing import Annotated

from pydantic import ConfigDict, Field

from ..catalog.surfaces import SURFACES
from ..scenario.inputs import ScenarioError
from ..scenario.job import Job
from ..scenario.models import SurfaceSpec
from ..surfaces.surface import surface_of
from .tuning import (
    BestSetting,
    Criterion,
    Search,
    TuneRequest,
    affordable_budget,
    pay_for,
    search_all,
    searches_for,
)

_CHARACTER_WORK = 1_000_000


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


@dataclass
class Fixture:
    surface: str
    title: str
    budget: int
    results: list[BestSetting]
    ranks: list[int] | None
    """From 1; equal results share a rank. A surface with no minimum is not scored."""


@dataclass
class Standing:
    label: str
    mean_rank: float | None
    wins: int
    settled: int


@dataclass
class League:
    criterion: Criterion
    standings: list[Standing]
    """In the order of the optimizers."""
    fixtures: list[Fixture]


def _ranks(results: list[BestSetting], criterion: Criterion, lowest: float) -> list[int]:
    def score(result: BestSetting) -> tuple[float, float]:
        # Differences in the last digits of a loss decide nothing.
        loss = (
            math.inf
            if result.final_loss is None
            else float(f"{round(result.final_loss - lowest, 12):.3g}")
        )
        if criterion == "final_loss":
            return loss, 0
        return (math.inf, loss) if result.settled_at is None else (result.settled_at, 0)

    scores = [score(result) for result in results]
    return [1 + sum(other < own for other in scores) for own in scores]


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


def league(request: LeagueRequest, job: Job) -> League:
    for field in ("surface", "start", "target"):
        if field in request.model_fields_set and getattr(request, field) is not None:
            raise ScenarioError(
                (field,),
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
    heats, budgets = [], []
    for index, spec in enumerate(surfaces):
        job.check()
        heats.append(heat := _heat(request, spec, index))
        budgets.append(request.budget or affordable_budget(heat, 1024, 400_000_000))
        pay_for(heat, budgets[-1], job)
    search_all(
        [(search, budget) for heat, budget in zip(heats, budgets, strict=True) for search in heat],
        job,
    )

    fixtures = []
    for heat, budget in zip(heats, budgets, strict=True):
        surface, results = heat[0].plan.surface, [search.evidence() for search in heat]
        ranks = (
            None if surface.lowest is None else _ranks(results, request.criterion, surface.lowest)
        )
        name, title = (
            (surface.entry.name, surface.entry.title)
            if surface.entry
            else ("typed", surface.choice.definition.formula.text)
        )
        fixtures.append(Fixture(name, title, budget, results, ranks))
    standings = []
    for index, result in enumerate(fixtures[-1].results):
        places = [fixture.ranks[index] for fixture in fixtures if fixture.ranks]
        settled = sum(fixture.results[index].settled_at is not None for fixture in fixtures)
        standings.append(
            Standing(
                result.label,
                sum(places) / len(places) if places else None,
                places.count(1),
                settled,
            )
        )
    return League(request.criterion, standings, fixtures)
