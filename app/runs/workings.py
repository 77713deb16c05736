"""The inspector's table: a rule's lines, and each as a sum with one step's numbers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from pydantic import Field

from ..catalog.optimizers import OPTIMIZERS
from ..formula.formula import MAX_LINES, RULE
from ..formula.functions import CONSTANTS
from ..formula.mathml import Terms, line_in_terms, sum_in_terms
from ..formula.numerals import numeral, setting
from ..formula.sums import Obstacle, Operand, Scope, worked, written_size
from ..formula.syntax import Expr, Line
from ..scenario import limits
from ..scenario.choices import look_up, typed_in
from ..scenario.inputs import Input, ScenarioError
from ..scenario.job import Job
from ..scenario.models import OptimizerSpec

MOST_STEPS = 8
MOST_PARTS = 1000
"""In a rule that has been written out: far more than can be read."""
_PART_WORK = 300_000
_NOTES: dict[Obstacle, str] = {
    "rounding": "The computer's own rounding gave this.",
    "overflow": "The computer overflows above 1.8e308.",
    "not finite": "Part of this is infinite or undefined.",
}

Both = tuple[float | None, float | None]
"""Along x and along y, with null for what is not finite."""


class Step(Input):
    """What a run with `details` recorded of one step."""

    t: Annotated[int, Field(ge=1, le=limits.STEPS)]
    lr: float | None
    w: Both
    g: Both
    state: Annotated[dict[str, Both], Field(max_length=MAX_LINES)]
    """As the step before left it. Empty at the first step."""
    lines: Annotated[list[Both], Field(max_length=MAX_LINES)]


class WorkingsRequest(Input):
    optimizer: OptimizerSpec
    """With its defaults filled in, as a race gives it back."""
    steps: Annotated[list[Step], Field(min_length=1, max_length=MOST_STEPS, fail_fast=True)]


@dataclass
class Cell:
    terms: Terms
    result: str
    note: str | None
    """Why the terms do not equal the result, if they do not."""


@dataclass
class Workings:
    rule: list[Terms]
    steps: list[list[list[Cell]]]
    """By step, line and axis."""


def _number(value: float | None) -> float:
    return math.nan if value is None else value


def _measured(both: Both) -> tuple[Operand, Operand]:
    return partial(numeral, _number(both[0])), partial(numeral, _number(both[1]))


def _shared(value: float | None, typed: bool) -> tuple[Operand, Operand]:
    operand = partial(setting if typed else numeral, float(_number(value)))
    return operand, operand


def _cell(line: Expr, axis: int, scope: Scope, value: float | None) -> Cell:
    written, result, obstacle = worked(line, axis, scope, _number(value))
    return Cell(sum_in_terms(written), result.text.replace("-", "−"), obstacle and _NOTES[obstacle])


def _rows(
    lines: list[Line], state: tuple[str, ...], spec: OptimizerSpec, step: Step
) -> Iterator[list[Cell]]:
    scope = {
        **{name: _shared(value, typed=False) for name, value in CONSTANTS.items()},
        **{name: _shared(value, typed=True) for name, value in spec.params.items()},
        **{name: _measured(step.state.get(name, (0, 0))) for name in state},
        "t": _shared(step.t, typed=True),
        "lr": _shared(step.lr, typed=step.lr == spec.lr),
        "w": _measured(step.w),
        "g": _measured(step.g),
    }
    for line, values in zip(lines, step.lines, strict=True):
        yield [_cell(line.value, axis, scope, value) for axis, value in enumerate(values)]
        scope[line.target] = _measured(values)


def workings(request: WorkingsRequest, job: Job) -> Workings:
    spec, at = request.optimizer, ("optimizer",)
    text = spec.rule or look_up(spec.name or "", OPTIMIZERS, "optimizer", at).rule
    rule = typed_in(text, RULE, spec.params, "params", at).definition
    formula, switches = rule.formula, dict(rule.switches)
    lines = [line._replace(value=line.value.with_switches(switches)) for line in formula.lines]
    parts = sum(written_size(line.value) for line in lines)
    if parts > MOST_PARTS:
        raise ScenarioError((), "This rule is too long to write out with its numbers.")
    if any(len(step.lines) != len(lines) for step in request.steps):
        raise ScenarioError(("steps",), "Give a value for each line of the rule.")
    job.charge(_PART_WORK * parts * len(request.steps), "Ask for fewer steps.")
    steps: list[list[list[Cell]]] = []
    for step in request.steps:
        steps.append([])
        for row in _rows(lines, formula.state, spec, step):
            job.check()
            steps[-1].append(row)
    return Workings([line_in_terms(formula, line) for line in lines], steps)
