"""Inside one run: a quantity over its steps, and what each line of its rule gives at one step."""

import re
from itertools import pairwise

import numpy as np

from ..engine.instructions import Floats
from ..experiments.race import race
from ..runs.details import Details, Pair
from ..runs.plan import prepare
from ..scenario.job import Job
from .numbers import brief, extent, padded, typical_decades
from .parts import Cell, Chart, Line, Panel, Scale, Table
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


def _table(shown: Shown, details: Details, position: Pair) -> Table:
    def step_at(clock: int) -> int:
        """The step about to be taken, or else the last."""
        return min(shown.step_of(shown.focus, clock), len(details.rate) - 1)

    def number(values: Floats, digits: int = 4) -> Cell:
        def text(clock: int) -> str:
            return brief(float(values[step_at(clock)]), digits) if len(details.rate) else "–"

        return Cell(text(shown.now), live=text)

    formula = shown.plan.optimizers[shown.focus].rule.definition.formula
    counts = np.arange(1.0, len(details.rate) + 1)
    given = {
        "t, the step": (counts, counts),
        "w, before it": (position.x, position.y),
        "g, the gradient": (details.gradient.x, details.gradient.y),
    }
    rows = [
        [Cell(name, ink="soft"), *(number(each, 6 if each is counts else 4) for each in both)]
        for name, both in given.items()
    ]
    starts = [*(line.span[0] for line in formula.lines), len(formula.text)]
    for (start, end), values in zip(pairwise(starts), details.lines, strict=True):
        text = re.sub("#.*", "", formula.text[start:end]).strip("; \n")
        rows.append([Cell(text), number(values.x), number(values.y)])
    weights = shown.plan.surface.choice.definition.formula.labels
    name = Cell(shown.race.runs[shown.focus].label, badge=shown.plan.colors[shown.focus])
    return Table([name, *(Cell(f"Along {each}") for each in weights)], rows, numeric=(1, 2))


def step_panel(shown: Shown, job: Job) -> Panel:
    solo = shown.solo(shown.focus).model_copy(update={"details": True})
    (run,) = race(prepare(solo), job).runs
    assert run.details is not None
    parts: list[Chart | Table] = [
        _chart(shown, run.details),
        _table(shown, run.details, Pair(run.x, run.y)),
    ]
    return Panel(f"Inside a step of {run.label}", "", parts)
