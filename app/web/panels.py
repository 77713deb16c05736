"""The routes behind the page's panels. Each reply holds their parts, and what a click needs."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from fastapi import APIRouter, Request, Response

from ..experiments.league import LeagueRequest, league
from ..experiments.sweep import Sweep, SweepRequest, sweep
from ..experiments.tuning import TuneRequest, tune
from ..labs.averages import AveragesRequest, averages
from ..labs.saddles import SaddlesRequest, saddles
from ..pictures.lab_panels import averages_panel, saddles_panel
from ..pictures.map_panel import MAP_FIELDS, MOST_CELLS, ring
from ..pictures.numbers import brief
from ..pictures.parts import Cells, Chart, Scale
from ..pictures.results import unraced
from ..pictures.sweep_charts import map_chart
from ..pictures.tuning_panels import league_table, tuning_parts
from ..pictures.view import MapField, View
from ..scenario.inputs import ScenarioError
from ..scenario.job import Job
from .api import respond
from .errors import StrictRoute

router = APIRouter(prefix="/page", route_class=StrictRoute, include_in_schema=False)
_TICKS = 6


class TunePanelRequest(TuneRequest):
    axis: Literal["steps", "epochs", "examples"] = "steps"


class MapPanelRequest(SweepRequest):
    field: MapField = "settled_at"


def _marked(scale: Scale) -> Scale:
    """Plotly's own ticks on a log scale are hard to read."""
    return replace(scale, ticks=scale.marked(_TICKS)) if scale.log else scale


def _for_plotly(chart: Chart) -> Chart:
    marks = [
        replace(mark, shares=mark.shares.round(3), key=mark.key and _marked(mark.key))
        if isinstance(mark, Cells)
        else mark
        for mark in chart.marks
    ]
    return Chart(_marked(chart.x), _marked(chart.y), marks)


def _readings(found: Sweep, field: MapField) -> Cells:
    """What each cell says under the pointer."""

    def reading(outcome: str, value: float) -> str:
        if field == "final_loss":
            return f"{outcome}, loss {brief(value)}"
        return f"{outcome}, settles: {int(value) if value >= 0 else 'never'}"

    rows = zip(found["outcome"].tolist(), found[field].tolist(), strict=True)
    hover = [list(map(reading, *row)) for row in rows]
    x, y = (axis.values for axis in found.axes)
    return Cells(x, y, np.zeros(found[field].shape), ["paper"], hover=hover)


@router.post("/tune")
async def tune_for_page(body: TunePanelRequest, request: Request) -> Response:
    def work(job: Job) -> dict[str, Any]:
        found = tune(body, job)
        chart, table = tuning_parts(unraced(found.scenario, View(axis=body.axis)), found)
        best = [{"lr": each.lr, "params": each.params} for each in found.evidence]
        return {"budget": found.budget, "best": best, "chart": _for_plotly(chart), "table": table}

    return await respond(request, work, heavy=True)


@router.post("/league")
async def league_for_page(body: LeagueRequest, request: Request) -> Response:
    def work(job: Job) -> dict[str, Any]:
        found = league(body, job)
        scenarios = [fixture.scenario for fixture in found.fixtures]
        return {"terms": found.terms, "scenarios": scenarios, "table": league_table(found)}

    return await respond(request, work, heavy=True)


@router.post("/map")
async def map_for_page(body: MapPanelRequest, request: Request) -> Response:
    """The page moves the ring, so that a new setting needs no new map."""
    if len(body.axes) != 2 or any(axis.count > MOST_CELLS for axis in body.axes):
        raise ScenarioError(("axes",), f"A map has two axes, of at most {MOST_CELLS} cells each.")

    def work(job: Job) -> Chart:
        found = sweep(body.model_copy(update={"fields": MAP_FIELDS}), job)
        chart = map_chart(unraced(found.scenario, View()).race, found, body.field)
        chart.marks += [_readings(found, body.field), *ring(np.nan, np.nan)]
        return _for_plotly(chart)

    return await respond(request, work, heavy=True)


@router.post("/averages")
async def averages_for_page(body: AveragesRequest, request: Request) -> Response:
    return await respond(request, lambda job: averages_panel(averages(body, job)), small=True)


@router.post("/saddles")
async def saddles_for_page(body: SaddlesRequest, request: Request) -> Response:
    return await respond(request, lambda job: saddles_panel(saddles(body, job)))
