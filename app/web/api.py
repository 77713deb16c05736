"""The REST routes: thin calls into the experiments."""

from collections.abc import AsyncIterator, Callable

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from ..experiments.ensemble import Ensemble, EnsembleRequest, ensemble
from ..experiments.league import League, LeagueRequest, league
from ..experiments.race import Trajectories, race
from ..experiments.remedies import Remedies, remedies
from ..experiments.sweep import AxisSpec, SweepRequest, sweep
from ..experiments.tuning import TuneRequest, Tuning, tune
from ..export.encoding import sweep_json, to_json
from ..labs.averages import Averages, AveragesRequest, averages
from ..labs.saddles import Saddles, SaddlesRequest, saddles
from ..runs.plan import prepare
from ..runs.shuffles import Shuffles, ShufflesRequest, shuffles
from ..runs.verdict import Outcome
from ..scenario import reference
from ..scenario.job import Job
from ..scenario.models import Scenario, SurfaceSpec
from ..surfaces.grid import CriticalPoint, SurfaceGrid, SurfaceRequest, surface_grid
from .dispatch import Dispatcher
from .errors import RESPONSES, StrictRoute

router = APIRouter(prefix="/api/v1", route_class=StrictRoute, responses=RESPONSES)
_SHORT_TEXT = 400
_FEW_ROWS = 1000


class SweptAxis(AxisSpec):
    values: list[float]


Cells = list[list[float | None]] | list[float | None] | None


class SweepReply(BaseModel):
    """One array for each field that was asked for, indexed `[j][i]`, or `[i]` for one axis."""

    scenario: Scenario
    axes: list[SweptAxis]
    minima: list[CriticalPoint]
    final_x: Cells = None
    final_y: Cells = None
    final_loss: Cells = None
    reached_at: Cells = None
    settled_at: Cells = None
    rested_at: Cells = None
    basin: Cells = None
    outcome: list[list[Outcome]] | list[Outcome] | None = None


def is_small(surface: SurfaceSpec, scenario: Scenario | None = None) -> bool:
    """Whether compiling and surveying it takes no more than a few milliseconds."""
    optimizers = scenario.optimizers if scenario else []
    return (
        sum(each.typed_length for each in optimizers) < _SHORT_TEXT
        and surface.formula is None
        and not surface.data
        and surface.params.get("rows", 0) <= _FEW_ROWS
        and all(name.islower() for name in surface.params)
    )


async def respond(
    request: Request, work: Callable[[Job], object], small: bool = False, heavy: bool = False
) -> Response:
    dispatcher: Dispatcher = request.app.state.dispatcher
    content = await dispatcher.run(request, lambda job: to_json(work(job)), small, heavy)
    return Response(content, media_type="application/json")


@router.post("/trajectories", response_model=Trajectories)
async def trajectories(scenario: Scenario, request: Request) -> Response:
    """Race the optimizers. A run that diverges is a result, and the others go on."""
    return await respond(
        request,
        lambda job: race(prepare(scenario), job).reply(),
        is_small(scenario.surface, scenario),
    )


@router.post("/remedies", response_model=Remedies)
async def tried_remedies(scenario: Scenario, request: Request) -> Response:
    """For each run that fell short, one change that has been run and does better."""
    return await respond(request, lambda job: remedies(scenario, job).reply(), heavy=True)


@router.get("/catalog", response_model=reference.Catalog)
async def catalog() -> Response:
    """Every surface, optimizer and schedule, and the limits."""
    return Response(to_json(reference.catalog()), media_type="application/json")


@router.post("/surface", response_model=SurfaceGrid)
async def surface(body: SurfaceRequest, request: Request) -> Response:
    """Sample a surface on a grid, and find its minima, saddles and maxima."""
    return await respond(request, lambda job: surface_grid(body, job), is_small(body.surface))


@router.post("/sweeps", response_model=SweepReply)
async def sweeps(body: SweepRequest, request: Request) -> Response:
    """Run one optimizer from every start, or with every setting, of a line or a grid."""
    dispatcher: Dispatcher = request.app.state.dispatcher
    pieces = await dispatcher.run(
        request, lambda job: list(sweep_json(sweep(body, job))), heavy=True
    )
    length = sum(map(len, pieces))

    async def handed_over() -> AsyncIterator[bytes]:
        while pieces:
            yield pieces.pop(0)

    return StreamingResponse(
        handed_over(), headers={"Content-Length": str(length)}, media_type="application/json"
    )


@router.post("/tune", response_model=Tuning)
async def tune_all(body: TuneRequest, request: Request) -> Response:
    """Give each optimizer its best rate on an equal budget, with the sensitivity curves."""
    return await respond(request, lambda job: tune(body, job), heavy=True)


@router.post("/league", response_model=League)
async def league_table(body: LeagueRequest, request: Request) -> Response:
    """Tune the optimizers on every surface, and rank them."""
    return await respond(request, lambda job: league(body, job), heavy=True)


@router.post("/ensembles", response_model=Ensemble)
async def many_seeds(body: EnsembleRequest, request: Request) -> Response:
    """Repeat a noisy race over many seeds."""
    return await respond(request, lambda job: ensemble(body, job), heavy=True)


@router.post("/formula", response_model=reference.Reading)
async def formula(body: reference.FormulaRequest, request: Request) -> Response:
    """Show how a formula is read, and list its parameters."""
    return await respond(
        request, lambda job: reference.reading(body, job), len(body.formula) < _SHORT_TEXT
    )


@router.post("/shuffles", response_model=Shuffles)
async def row_orders(body: ShufflesRequest, request: Request) -> Response:
    """The order in which each epoch visits the rows."""
    return await respond(request, lambda job: shuffles(body, job), small=True)


@router.post("/labs/averages", response_model=Averages)
async def averages_lab(body: AveragesRequest, request: Request) -> Response:
    """Exponentially weighted averages of a series."""
    return await respond(request, lambda job: averages(body, job), small=True)


@router.post("/labs/saddles", response_model=Saddles)
async def saddles_lab(body: SaddlesRequest, request: Request) -> Response:
    """The share of random flat points that are minima, by dimension."""
    return await respond(request, lambda job: saddles(body, job))
