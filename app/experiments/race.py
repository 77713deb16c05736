"""A race: each optimizer's whole path, with its verdict."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..runs import verdict
from ..runs.details import Details, details_of, traced_values
from ..runs.plan import Plan
from ..runs.simulation import Simulation
from ..runs.wording import message
from ..scenario import limits
from ..scenario.arrays import Numbers, Series
from ..scenario.inputs import ScenarioError
from ..scenario.job import VALUE_WORK, Job
from ..scenario.models import Scenario
from ..surfaces.surface import BUILT_IN_TOLERANCE

_FIELDS = ("outcome", "reached_at", "settled_at")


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
    def loss_unit(self) -> float:
        """A power of ten that is to this surface what a loss of 1 is to a built-in one."""
        tolerance = self.plan.surface.tolerance or BUILT_IN_TOLERANCE
        return 10.0 ** round(math.log10(tolerance / BUILT_IN_TOLERANCE))

    @property
    def floor(self) -> float | None:
        """The lowest known minimum, unless a run has gone below it."""
        lowest = self.plan.surface.lowest
        # A little below is rounding.
        margin = self.plan.surface.tolerance / 1e6 + 1e-12 * abs(lowest or 0)
        if lowest is None or any(run.loss.min() < lowest - margin for run in self.runs):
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
    for optimizer in plan.optimizers:
        extra = ("workings",) if scenario.details else ("rate",) if optimizer.scheduled else ()
        simulation = Simulation(plan, optimizer, _FIELDS + extra)
        rows = simulation.program.output_names.index("final_loss")
        traced += traced_values(optimizer) if scenario.details else rows
        tasks.append((simulation.work(), partial(simulation.run, {}, scenario.seed, rows)))
    _check_reply_size(traced * scenario.steps, job)
    job.charge(
        sum(work for work, _ in tasks),
        "Use fewer steps, rows or optimizers.",
        VALUE_WORK * traced * scenario.steps,
    )
    outputs = job.map(tasks)

    # Rules differ in their workings, so only what all the runs have is put side by side.
    shared = set.intersection(*(set(results) for results, _ in outputs))
    evidence = {name: np.concatenate([results[name] for results, _ in outputs]) for name in shared}
    verdicts = verdict.judge(plan.surface, evidence, scenario.steps)
    settled = verdict.settled_at(evidence, scenario.steps, plan.target)
    runs = []
    for optimizer, (results, trace), settled_at, judged in zip(
        plan.optimizers, outputs, settled.tolist(), verdicts.each(), strict=True
    ):
        last_step = int(results["last_step"][0])
        if last_step < 0:
            raise plan.undefined_start()
        trace = {name: row[: last_step + 1] for name, row in trace.items()}  # noqa: PLW2901
        loss, x, y = trace["loss"], trace["x"], trace["y"]
        runs.append(
            Run(
                optimizer.label,
                x,
                y,
                loss,
                judged.outcome,
                message(plan, optimizer, judged, trace),
                _whole(results["reached_at"][0]),
                _whole(settled_at),
                trace["rate"][1:] if optimizer.scheduled else None,
                details_of(plan, optimizer, trace) if scenario.details else None,
            )
        )
    return Race(plan, runs)
