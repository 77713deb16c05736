"""The panels that follow every run through time: the loss with the scoreboard, and the rates."""

import math

import numpy as np

from ..engine.instructions import Floats
from ..experiments.ensemble import Ensemble, EnsembleRequest, ensemble
from ..experiments.ladders import exactly
from ..experiments.race import Race
from ..runs.plan import Optimizer, Plan
from ..runs.verdict import FAILURES
from ..scenario.job import Job
from . import style
from .numbers import Range, decades, extent, loss_text, padded, time_text
from .parts import Band, Cell, Chart, Level, Line, Mark, Panel, Scale, Table
from .shown import Shown

_TIME_TITLES = {"step": "step", "epoch": "epochs", "example": "examples seen"}


def floor_under(plan: Plan, losses: list[Floats]) -> float | None:
    """The lowest known minimum, unless these losses go well below it."""
    lowest = plan.surface.lowest
    return None if lowest is None or extent(losses)[0] < lowest - plan.surface.tolerance else lowest


def loss_title(race: Race, floor: float | None, what: str = "loss") -> str:
    return f"{what} − minimum" if abs(floor or 0) > 1e-12 * race.loss_unit else what


def _comes_back(heights: Floats, unit: float) -> bool:
    deep = heights < 1e-14 * unit
    return bool(deep.any() and (heights[deep.argmax() :] > 1e-6 * unit).any())


def _loss_decades(race: Race, floor: float, losses: list[Floats]) -> Range:
    """In coarse steps, so that the axis keeps still while a slider moves."""
    unit, target = race.loss_unit, race.plan.target
    shift = round(math.log10(unit))

    def decade(value: float) -> float:
        return math.log10(min(max(value, 1e-30 * unit, 5e-324), 1e308)) - shift

    heights = [each - floor for each in losses]
    start = math.ceil(max(decade(heights[0][0]), -6))
    least, most = map(decade, extent(heights, -unit))
    top = start + (4 if most > start + 1 else 1 if most > start else 0)
    aim = decade(target - floor) if target is not None and target > floor else 0
    bottom = min(-6 if least < -4 else -4, top - 4, math.floor(aim) - 1)
    if any(_comes_back(each, unit) for each in heights):
        bottom = -16 if floor else -24
    return bottom + shift, top + shift + 0.2


def _loss_scale(race: Race, floor: float | None, losses: list[Floats], calm: list[bool]) -> Scale:
    if floor is not None:
        return Scale(loss_title(race, floor), _loss_decades(race, floor, losses), log=True)
    kept = [each for each, is_calm in zip(losses, calm, strict=True) if is_calm]
    return Scale("loss", padded(extent(kept or [each[:10] for each in losses])))


def loss_scale(race: Race) -> Scale:
    calm = [run.outcome != "diverged" for run in race.runs]
    return _loss_scale(race, race.floor, [run.loss for run in race.runs], calm)


def _rates(race: Race) -> dict[int, Floats]:
    return {
        index: np.full(len(run.x), optimizer.lr) if run.rate is None else run.rate
        for index, (run, optimizer) in enumerate(zip(race.runs, race.plan.optimizers, strict=True))
        if run.rate is not None or optimizer.uses_rate
    }


def rate_scale(race: Race) -> Scale:
    spans = [extent([each]) for each in _rates(race).values()]
    ends = [np.array(span) for span in spans]
    # A log scale cannot show a rate below zero, or one that is always zero.
    if not spans or any(low < 0 or high <= 0 for low, high in spans):
        return Scale("learning rate", padded(extent(ends)))
    peaks = [math.log10(high) for _, high in spans]
    depth = math.ceil(max(peaks) - min(peaks)) + 5
    return Scale("learning rate", padded(decades(_rates(race).values(), depth), 0.03), log=True)


def _run_line(shown: Shown, index: int, values: Floats, steps: Floats | None = None) -> Line:
    color = shown.plan.colors[index]
    times = shown.times(index, np.arange(len(values), dtype=float) if steps is None else steps)
    label = shown.plan.optimizers[index].label
    return Line(times, values, style.dashes(color), color=color, label=label, run=index)


def _time_scale(shown: Shown, end: float) -> Scale:
    return Scale(_TIME_TITLES[shown.noun], (0, end), whole=shown.noun != "epoch")


def _over_time(shown: Shown, up: Scale, marks: list[Mark]) -> Chart:
    end = shown.time_at(shown.last)
    return Chart(_time_scale(shown, end), up, marks, cursor=shown.time_at)


def _target(plan: Plan, floor: float) -> list[Mark]:
    return [] if plan.target is None else [Level(plan.target - floor, "target")]


def _spreads(shown: Shown, found: Ensemble, floor: float) -> list[Mark]:
    bands: list[Mark] = []
    lines: list[Mark] = []
    for index, spread in enumerate(found.runs):
        line = _run_line(shown, index, spread.median - floor, found.steps.astype(float))
        bands.append(Band(line.x, spread.low - floor, spread.high - floor, line.color))
        lines.append(line)
    return bands + lines


def _spread_note(found: Ensemble) -> str:
    seeds = len(found.runs[0].final_x)
    return f"Lines are medians of {seeds} seeds; bands span the 10th to 90th percentile."


def _scoreboard(shown: Shown) -> Table:
    race, target = shown.race, shown.plan.target

    def time(index: int, step: int | None) -> float:
        return math.inf if step is None else float(shown.times(index, np.array(float(step))))

    def text(time: float) -> str:
        return "–" if target is None else "no" if time == math.inf else time_text(time)

    settled = [time(index, run.settled_at) for index, run in enumerate(race.runs)]
    first = min(settled) if len(settled) > 1 else math.inf
    floor, unit = race.floor, f"at {shown.noun}"
    rows = [
        [
            Cell(run.label, badge=shown.plan.colors[index]),
            Cell(text(time(index, run.reached_at))),
            Cell(text(settled[index]), best=settled[index] == first < math.inf),
            Cell(loss_text(float(run.loss[-1]), floor, target)),
            Cell(run.summary, ink="bad" if run.outcome in FAILURES else "text"),
        ]
        for index, run in enumerate(race.runs)
    ]
    headings = [Cell("Optimizer"), Cell("Reached", unit), Cell("Settled", unit), Cell("Final loss")]
    return Table([*headings, Cell("Verdict")], rows, numeric=(1, 2, 3))


def race_panel(shown: Shown, job: Job) -> Panel:
    race, plan, note = shown.race, shown.plan, ""
    floor = race.floor or 0
    marks = _target(plan, floor)
    is_random = plan.given.noise > 0 or any(each.batch_size for each in plan.optimizers)
    if shown.view.seeds and is_random:
        found = ensemble(EnsembleRequest.model_construct(**dict(plan.pinned())), job)
        marks += _spreads(shown, found, floor)
        note = _spread_note(found)
    else:
        marks += [_run_line(shown, index, run.loss - floor) for index, run in enumerate(race.runs)]
    return Panel("Loss", note, [_over_time(shown, loss_scale(race), marks), _scoreboard(shown)])


def rates_panel(shown: Shown, _: Job) -> Panel:
    lines: list[Mark] = [_run_line(shown, *each) for each in _rates(shown.race).items()]
    return Panel("Learning rates", "", [_over_time(shown, rate_scale(shown.race), lines)])


def _with_rate(optimizer: Optimizer) -> str:
    words = [f"rate {exactly(optimizer.lr)}"] * optimizer.uses_rate
    words += [f"batch {optimizer.batch_size}"] * bool(optimizer.batch_size)
    told = optimizer.label.split(", ")
    return ", ".join([*told, *(each for each in words if each not in told)])


def ensemble_panel(shown: Shown, found: Ensemble) -> Panel:
    """`shown` needs no runs."""
    medians = [spread.median for spread in found.runs]
    floor = floor_under(shown.plan, [spread.low for spread in found.runs])
    up = _loss_scale(shown.race, floor, medians, [not each.ended_early for each in found.runs])
    marks = _target(shown.plan, floor or 0) + _spreads(shown, found, floor or 0)
    lines = [mark for mark in marks if isinstance(mark, Line)]
    for line, optimizer in zip(lines, shown.plan.optimizers, strict=True):
        line.label = _with_rate(optimizer)
    across = _time_scale(shown, min(float(line.x[-1]) for line in lines))
    return Panel("Loss over many seeds", _spread_note(found), [Chart(across, up, marks)])
