"""The tuner's curves and evidence, and the league's table."""

import math
from collections import Counter

import numpy as np

from ..catalog.surfaces import SURFACES
from ..engine.instructions import Floats
from ..experiments.candidates import Criterion
from ..experiments.league import Fixture, League, LeagueRequest, league
from ..experiments.tuning import BestSetting, Nearby, TuneRequest, Tuning, tune
from ..runs.plan import prepare
from ..scenario.job import Job
from ..scenario.models import SurfaceSpec
from . import style
from .captions import surface_title
from .numbers import brief, extent, in_full, padded
from .parts import Cell, Chart, Dots, Line, Mark, Panel, Scale, Table
from .race_panels import floor_under, loss_title
from .shown import Shown

_DEPTH = 13
"""Final losses more than this many decades below the first are drawn at the foot of the chart."""
_AIMS = {"settled_at": "to settle soonest", "final_loss": "for the lowest final loss"}


def _settings(lr: float, params: dict[str, float]) -> str:
    named = (f"{name}\u00a0{in_full(value)}" for name, value in params.items())
    return ", ".join([in_full(lr), *named])


def _result(found: BestSetting | Nearby, criterion: Criterion, time: float, unit: str) -> str:
    if found.diverges:
        return "diverges"
    if criterion != "settled_at" or found.settled_at is None:
        return f"loss {brief(found.final_loss, 4)}"
    return f"{brief(time, 6)} {unit}{'s' * (time != 1)}"


def _times(shown: Shown, index: int, steps: Floats | list[float | None]) -> Floats:
    times = shown.times(index, np.array(steps, dtype=float))
    return np.array([float(f"{each:.4g}") for each in times]) if shown.by_data else times


def _has_curve(found: BestSetting, criterion: Criterion) -> bool:
    return bool(np.isfinite(getattr(found.curve, criterion)).any())


def _charted(tuning: Tuning) -> Criterion:
    """Where nothing settles, the final loss is what the tuner went by."""
    settles = any(_has_curve(found, "settled_at") for found in tuning.evidence)
    return tuning.criterion if settles else "final_loss"


def _measures(
    shown: Shown, found: BestSetting, field: Criterion, index: int
) -> tuple[Floats, Floats]:
    """A curve's rates and results, each followed by the best setting's."""
    assert found.curve is not None
    own, curve = (getattr(each, field) for each in (found, found.curve))
    values = np.append(curve, math.nan if own is None else own)
    by_time = field == "settled_at"
    return np.append(found.curve.lr, found.lr), _times(shown, index, values) if by_time else values


def _heights(shown: Shown, field: Criterion, results: list[Floats]) -> tuple[Scale, list[Floats]]:
    plan = shown.plan
    if field == "settled_at":
        heights = [np.where(each == 0, 1, each) for each in results]
        span = padded(extent(map(np.log10, heights)), 0.08)
        scale = Scale(f"settles at {shown.noun}", span, log=True)
        scale.floor = 1 if extent(results)[0] == 0 else None
        return scale, heights
    if (floor := floor_under(plan, results)) is None:
        return Scale("final loss", padded(extent(results))), results
    # Measured from the start's height, so that the chart is the same in any units.
    top = max(float(plan.surface.heights(*np.array([plan.start]).T)[0]) - floor, 0) or 1
    foot = round(math.log10(top)) - _DEPTH
    span, least = (foot - 0.5, math.log10(top) + 2), 10.0**foot
    scale = Scale(loss_title(shown.race, floor, "final loss"), span, log=True)
    scale.floor = least if extent(results)[0] - floor < least else None
    return scale, [np.maximum(each - floor, least) for each in results]


def _curves(shown: Shown, tuning: Tuning) -> Chart:
    field = _charted(tuning)
    measured = [_measures(shown, found, field, at) for at, found in enumerate(tuning.evidence)]
    up, heights = _heights(shown, field, [values for _, values in measured])
    what, digits = (shown.noun, 6) if field == "settled_at" else ("loss", 3)
    marks: list[Mark] = []
    for index, ((rates, values), y) in enumerate(zip(measured, heights, strict=True)):
        color, params = shown.plan.colors[index], tuning.evidence[index].params
        hover = [
            f"rate {_settings(rate, params)}: {what} {brief(value, digits)}"
            for rate, value in zip(rates.tolist(), values.tolist(), strict=True)
        ]
        line = Line(rates[:-1], y[:-1], style.dashes(color), dotted=True, color=color, run=index)
        line.label, line.hover = shown.plan.optimizers[index].label, hover[:-1]
        best = Dots(rates[-1:], y[-1:], "star", 12, color=color, run=index, hover=hover[-1:])
        marks += [line, best]
    # Rates with nothing to draw would squeeze the curves into a corner.
    drawn = [np.log10(rates[np.isfinite(values)]) for rates, values in measured]
    first, last = extent(drawn if any(map(len, drawn)) else [np.log10(x) for x, _ in measured])
    return Chart(Scale("learning rate", (first - 0.5, last + 0.5), log=True), up, marks)


def _evidence(shown: Shown, tuning: Tuning) -> Table:
    criterion, unit, rows = tuning.criterion, shown.noun, []
    for index, found in enumerate(tuning.evidence):
        own, worst = _times(shown, index, [found.settled_at, found.nearby.settled_at]).tolist()
        summary = f"Worst nearby: {_result(found.nearby, criterion, worst, unit)}"
        summary += f". Means of {found.seeds} seeds" * (found.seeds > 1)
        is_odd = found.lucky or found.at_edge or found.diverges or getattr(found, criterion) is None
        rows.append(
            [
                Cell(shown.plan.optimizers[index].label, badge=shown.plan.colors[index]),
                Cell("none" if found.diverges else _settings(found.lr, found.params)),
                Cell(_result(found, criterion, own, unit)),
                Cell(found.message if is_odd else summary, hover=found.message),
            ]
        )
    return Table([*map(Cell, ("Optimizer", "Best rate", "Result", "Is it dependable?"))], rows)


def tuning_parts(shown: Shown, tuning: Tuning) -> tuple[Chart, Table]:
    """`shown` gives the names, the colours and the clock, and needs no runs."""
    return _curves(shown, tuning), _evidence(shown, tuning)


def tuning_panel(shown: Shown, tuning: Tuning) -> Panel:
    note = f"Tuned {_AIMS[tuning.criterion]}, with {tuning.budget:,} trials each."
    note += " Stars mark the best dependable settings."
    if (field := _charted(tuning)) != tuning.criterion:
        note += " Nothing settles, so the chart shows the final loss."
    if absent := [found.label for found in tuning.evidence if not _has_curve(found, field)]:
        why = "no rate settles" if field == "settled_at" else "every rate diverges"
        note += f" No curve, since {why}: {'; '.join(absent)}."
    return Panel("Best rates", note, [*tuning_parts(shown, tuning)])


def _terms(shown: Shown) -> dict[str, object]:
    """The race without its rates, and what it is judged by."""
    pinned, view = shown.plan.pinned(), shown.view
    optimizers = [spec.model_copy(update={"lr": None}) for spec in pinned.optimizers]
    terms = {"optimizers": optimizers, "criterion": view.criterion, "budget": view.budget}
    return dict(pinned) | terms


def tune_panel(shown: Shown, job: Job) -> Panel:
    request = _terms(shown) | {"betas": shown.view.betas, "equal_data": shown.by_data}
    return tuning_panel(shown, tune(TuneRequest.read(request), job))


def _row_names(fixtures: list[Fixture], on_page: bool) -> list[str]:
    """No longer than it takes to tell them apart."""
    counts = Counter(fixture.surface for fixture in fixtures)

    def name(fixture: Fixture) -> str:
        is_alone = counts[fixture.surface] == 1
        if is_alone and fixture.surface != "typed":
            return fixture.title
        return "Your surface" if is_alone and on_page else surface_title(prepare(fixture.scenario))

    names = list(map(name, fixtures))
    # Some differ only in their data or their domain.
    return [
        f"{each} ({names[: at + 1].count(each)})" if names.count(each) > 1 else each
        for at, each in enumerate(names)
    ]


def _fixture_row(name: str, fixture: Fixture, criterion: Criterion) -> list[Cell]:
    cells = [Cell(name)]
    for index, found in enumerate(fixture.results):
        cell = Cell(_result(found, criterion, found.settled_at or 0, "step"), hover=found.message)
        if not found.diverges:
            cell.detail = f"at {_settings(found.lr, found.params)}{', by luck' * found.lucky}"
        if fixture.ranks:
            cell.best = fixture.ranks[index] == 1
        else:
            cell.text = "not ranked"
            cell.hover += " With no known minimum, this surface is not ranked."
        cells.append(cell)
    return cells


def league_table(found: League, on_page: bool = True) -> Table:
    """The page shows a typed surface's formula elsewhere, and a file does not."""
    colors, standings = prepare(found.fixtures[0].scenario).colors, found.standings
    names = [Cell(each.label, badge=color) for each, color in zip(standings, colors, strict=True)]
    fixtures = zip(_row_names(found.fixtures, on_page), found.fixtures, strict=True)
    rows = [
        [Cell("Mean rank"), *(Cell(brief(each.mean_rank)) for each in standings)],
        [Cell("Wins"), *(Cell(str(each.wins)) for each in standings)],
        [Cell("Settings"), *(Cell("", each.terms) for each in standings)],
        *(_fixture_row(name, fixture, found.criterion) for name, fixture in fixtures),
    ]
    return Table([Cell("Surface"), *names], rows)


def standings_panel(found: League) -> Panel:
    note = f"Tuned {_AIMS[found.criterion]}. {found.terms}"
    return Panel("League", note, [league_table(found, on_page=False)])


def league_panel(shown: Shown, job: Job) -> Panel:
    terms = _terms(shown)
    own = [terms["surface"]] if shown.plan.given.surface.formula else []
    request = {name: terms[name] for name in terms.keys() - {"surface", "start", "target"}}
    request["surfaces"] = [*own, *(SurfaceSpec(name=name) for name in SURFACES)]
    request["betas"] = shown.view.league_betas
    return standings_panel(league(LeagueRequest.read(request), job))
