"""A race: each optimizer's whole path, with its verdict."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from . import limits, verdict
from .arrays import Numbers, Series
from .descent import EVIDENCE
from .details import Details, details_of, traced_values
from .inputs import ScenarioError
from .job import VALUE_WORK, Job
from .plan import Plan
from .scenario import Scenario
from .simulation import Simulation, settled_at
from .wording import message

_FIELDS = ("outcome", "reached_at", "settled_at")
# A race's results end with the watched values, in this order.
_TAIL = (*EVIDENCE[3:6], "reached_at", "last_above", *EVIDENCE[6:])
_EVIDENCE_ROWS = np.array([0, 1, 2, *(_TAIL.index(name) - len(_TAIL) for name in EVIDENCE[3:])])
_REACHED, _LAST_ABOVE = (_TAIL.index(name) - len(_TAIL) for name in ("reached_at", "last_above"))


@dataclass
class Run:
    """Index 0 of `x`, `y` and `loss` is the start."""

    label: str
    x: Numbers
    y: Numbers
    loss: Numbers
    outcome: verdict.Outcome
    message: str
    reached_at: int | None
    settled_at: int | None
    rate: Series | None = None
    """The rate of each step, where a schedule changes it."""
    details: Details | None = None


@dataclass
class Trajectories:
    scenario: Scenario
    """With every default filled in. Posting it gives the same runs."""
    runs: list[Run]


@dataclass
class Race:
    plan: Plan
    runs: list[Run]

    def reply(self) -> Trajectories:
        return Trajectories(self.scenario, self.runs)

    @property
    def scenario(self) -> Scenario:
        return self.plan.scenario

    @property
    def floor(self) -> float | None:
        """The lowest known minimum, unless a run has gone below it."""
        lowest = self.plan.terrain.lowest
        if lowest is None or any(
            run.loss.min() < lowest - 1e-9 * (1 + abs(lowest)) for run in self.runs
        ):
            return None
        return lowest


def _check_reply_size(values: int, job: Job) -> None:
    if job.limit is not None and values > limits.REPLY_VALUES:
        raise ScenarioError(
            ("steps",),
            f"The result would hold {values:,} numbers; the limit is {limits.REPLY_VALUES:,}. "
            "Use fewer steps, or fewer optimizers at a time.",
        )


def _whole(value: float) -> int | None:
    return int(value) if math.isfinite(value) else None


def race(plan: Plan, job: Job) -> Race:
    scenario = plan.given
    tasks, traced = [], 0
    for runner in plan.runners:
        extra = ("workings",) if scenario.details else ("rate",) if runner.scheduled else ()
        simulation = Simulation(plan, runner, _FIELDS + extra)
        rows = len(simulation.program.output_names) - len(_TAIL)
        traced += traced_values(runner) if scenario.details else rows
        tasks.append((simulation.work(), partial(simulation.run, {}, scenario.seed, rows)))
    _check_reply_size(traced * scenario.steps, job)
    job.charge(
        sum(work for work, _ in tasks),
        "Use fewer steps, rows or optimizers.",
        VALUE_WORK * traced * scenario.steps,
    )
    outputs = job.map(tasks)

    evidence = np.concatenate([results[_EVIDENCE_ROWS] for results, _ in outputs], axis=1)
    random = np.array([plan.is_random(runner) for runner in plan.runners])
    reasons, basins = verdict.judge(plan.terrain, evidence, scenario.steps, random)
    runs = []
    for runner, (results, trace), reason, basin in zip(
        plan.runners, outputs, reasons.tolist(), basins.tolist(), strict=True
    ):
        last_step = int(results[-1, 0])
        if last_step < 0:
            raise plan.undefined_start()
        trace = trace[:, : last_step + 1]  # noqa: PLW2901
        loss, x, y = trace[0], trace[1], trace[2]
        runs.append(
            Run(
                runner.label,
                x,
                y,
                loss,
                verdict.OUTCOMES[verdict.OUTCOME_OF[reason]],
                message(plan, runner, reason, basin, trace),
                _whole(results[_REACHED, 0]),
                _whole(settled_at(results[_LAST_ABOVE], results[-1], scenario.steps)[0]),
                trace[3, 1:] if runner.scheduled else None,
                details_of(plan, runner, trace) if scenario.details else None,
            )
        )
    return Race(plan, runs)
