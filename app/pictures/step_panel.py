"""Inside one run: a quantity over its steps, and what each line of its rule gives at one step."""

import numpy as np

from ..experiments.race import Run, race
from ..runs.details import Details, Pair
from ..runs.details import Line as LineValues
from ..runs.plan import prepare
from ..runs.workings import Both, Step, WorkingsRequest, workings
from ..scenario.inputs import ScenarioError
from ..scenario.job import Job
from .numbers import extent, padded, typical_decades
from .parts import Cell, Chart, Line, Panel, Scale, Table
from .plain_maths import plain
from .shown import Shown


def _chart(shown: Shown, details: Details) -> Chart:
    pairs = {f"state {name}": pair for name, pair in details.state.items()}
    quantity = shown.view.quantity
    if quantity not in (*pairs, "gradient norm"):
        quantity = "effective rate"
    steps, color = np.arange(len(details.rate), dtype=float), shown.plan.colors[shown.focus]
    if quantity == "gradient norm":
        lines = [Line(steps, details.gradient_norm, color=color)]
    else:
        pair = pairs.get(quantity, details.effective_rate)
        first, second = shown.plan.surface.choice.definition.formula.labels
        lines = [
            Line(steps, pair.x, color=color, label=f"along {first}"),
            Line(steps, pair.y, [4, 3], color="text", label=f"along {second}"),
        ]
    values = [line.y for line in lines]
    log = extent(values)[0] >= 0
    return Chart(
        Scale("step", (0, max(1, len(steps))), whole=True),
        Scale(quantity, typical_decades(values) if log else padded(extent(values)), log),
        [*lines],
        cursor=lambda clock: shown.step_of(shown.focus, clock),
    )


def _recorded(run: Run, step: int) -> Step:
    details = run.details
    assert details

    def both(pair: Pair | LineValues | Run, at: int = step) -> Both:
        x, y = (float(each) if np.isfinite(each) else None for each in (pair.x[at], pair.y[at]))
        return x, y

    return Step(
        t=step + 1,
        lr=float(details.rate[step]) if np.isfinite(details.rate[step]) else None,
        w=both(run),
        g=both(details.gradient),
        state={name: both(pair, step - 1) for name, pair in details.state.items() if step},
        lines=[both(line) for line in details.lines],
    )


def _table(shown: Shown, run: Run, job: Job) -> Table:
    """The sums of the step about to be taken, or else of the last."""
    plan, step = shown.plan, min(shown.step_of(shown.focus, shown.now), len(run.x) - 2)
    name = Cell(run.label, badge=plan.colors[shown.focus])
    if step < 0:
        return Table([name], [[Cell("This run ends before its first step.")]])
    spec = plan.scenario.optimizers[shown.focus]
    try:
        found = workings(WorkingsRequest(optimizer=spec, steps=[_recorded(run, step)]), job)
    except ScenarioError as error:
        return Table([name], [[Cell(error.message)]])
    rows = [
        [
            Cell(plain(line)),
            *(
                Cell(
                    f"{plain(cell.terms)} {'→' if cell.note else '='} {cell.result}",
                    cell.note or "",
                )
                for cell in cells
            ),
        ]
        for line, cells in zip(found.rule, found.steps[0], strict=True)
    ]
    weights = plan.surface.choice.definition.formula.labels
    return Table([name, *(Cell(f"Step t = {step + 1}, along {each}") for each in weights)], rows)


def step_panel(shown: Shown, job: Job) -> Panel:
    solo = shown.solo(shown.focus).model_copy(update={"details": True})
    (run,) = race(prepare(solo), job).runs
    assert run.details is not None
    parts: list[Chart | Table] = [
        _chart(shown, run.details),
        _table(shown, run, job),
    ]
    return Panel(f"Inside a step of {run.label}", "", parts)
