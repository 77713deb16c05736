"""A surface's rows, with each run's fit and the batch that the followed run uses next."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..engine.instructions import Floats, Integers
from ..formula.formula import SURFACE, read
from ..formula.syntax import Expr
from ..runs.shuffles import Shuffles, ShufflesRequest, shuffles
from ..scenario.job import Job
from . import style
from .numbers import extent, padded
from .parts import Chart, Dots, Line, Mark, Panel, Scale
from .shown import Shown

_MANY_ROWS = 2000
_FIT_POINTS = 120
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "*": np.multiply,
    "tanh": np.tanh,
    "sigmoid": lambda value: 1 / (1 + np.exp(-value)),
}


@np.errstate(all="ignore")
def _predicted(model: Expr, names: Mapping[str, Floats | float]) -> Any:
    if not model.args:
        return names[model.text]
    return _OPERATIONS[model.text or model.kind](*(_predicted(each, names) for each in model.args))


class _Batches:
    """The rows that the followed run's next step uses, unless it uses all."""

    def __init__(self, shown: Shown, job: Job) -> None:
        self._shown, self._job, self._held = shown, job, Shuffles(0, [])

    def at(self, clock: int) -> Integers:
        shown, plan = self._shown, self._shown.plan
        optimizer = plan.optimizers[shown.focus]
        if not optimizer.batch_size:
            return np.empty(0, np.int64)
        last = len(shown.race.runs[shown.focus].x) - 2
        step = max(0, min(shown.step_of(shown.focus, clock), last))
        epoch, batch = divmod(step, optimizer.steps_per_epoch)
        if not 0 <= epoch - self._held.first_epoch < len(self._held.orders):
            asked = ShufflesRequest(rows=plan.surface.rows, seed=plan.given.seed, first_epoch=epoch)
            self._held = shuffles(asked, self._job)
        order = self._held.orders[epoch - self._held.first_epoch]
        return order[batch * optimizer.batch_size :][: min(optimizer.batch_size, _MANY_ROWS)]


def data_panel(shown: Shown, job: Job) -> Panel:
    plan, surface = shown.plan, shown.plan.surface
    assert surface.entry is not None
    assert surface.entry.dataset is not None
    dataset = surface.entry.dataset
    columns = dict(zip(dataset.columns, surface.columns, strict=True))
    inputs, targets = columns["input"], columns["target"]
    across = Scale("input", padded(extent([inputs]), 0.1))
    grid = np.linspace(*across.range, _FIT_POINTS)
    model, batches = read(dataset.prediction, SURFACE).lines[0].value, _Batches(shown, job)

    def fit(index: int, clock: int, rare: bool) -> Line:
        run, step, color = shown.race.runs[index], shown.step_of(index, clock), plan.colors[index]
        names = {"x": run.x[step], "y": run.y[step], "input": grid, "rare": float(rare)}
        label, opacity = ("", 0.5) if rare else (run.label, 1)
        heights, dashes = _predicted(model, names), style.dashes(color)
        return Line(grid, heights, dashes, color=color, label=label, run=index, opacity=opacity)

    def live(clock: int) -> list[Line | Dots]:
        rows = batches.at(clock)
        rings = Dots(inputs[rows], targets[rows], "ring", 8, color=plan.colors[shown.focus])
        cases = (False, True) if "rare" in columns else (False,)
        runs = range(len(shown.race.runs))
        return [rings, *(fit(index, clock, rare) for index in runs for rare in cases)]

    is_rare = columns.get("rare", np.zeros(surface.rows)) != 0
    size = 2 if surface.rows > _MANY_ROWS else 4
    marks: list[Mark] = [
        Dots(inputs[~is_rare], targets[~is_rare], size=size, color="soft", opacity=0.5)
    ]
    note = f"{surface.rows:,} row{'s' * (surface.rows > 1)}."
    if plan.optimizers[shown.focus].batch_size:
        note += f" Rings mark the batch that {shown.race.runs[shown.focus].label} uses."
    if "rare" in columns:
        marks.append(Dots(inputs[is_rare], targets[is_rare], "square", 1.5 * size, color="text"))
        note += " Squares have the rare feature, and faint lines fit them."
    up = Scale("target", padded(extent([targets]), 0.15))
    return Panel("Data and fits", note, [Chart(across, up, marks, live=live)])
