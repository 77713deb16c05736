"""A race: each optimizer's whole path, with its verdict."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..engine.program import Rows
from ..runs import verdict
from ..runs.details import Details, details_of, traced_values
from ..runs.plan import Plan
from ..runs.simulation import Simulation
from ..runs.wording import NO_STEP, wording
from ..scenario import limits
from ..scenario.arrays import Numbers, Series
from ..scenario.inputs import ScenarioError
from ..scenario.job import VALUE_WORK, Job
from ..scenario.models import Scenario
from ..surfaces.surface import BUILT_IN_TOLERANCE
from . import data_clock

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
    summary: str
    """The message in at most 28 characters, for a table's cell."""
    reached_at: int | None
    settled_at: int | None
    rate: Series | None = None
    """The rate of each step, where a schedule changes it."""
    details: Details | None = None

    def __repr__(self) -> str:
        end = f"({self.x[-1]:.5g}, {self.y[-1]:.5g}), loss {self.loss[-1]:.5g}"
        return f"<Run {self.label!r}: {self.outcome} after {len(self.x) - 1:,} steps, at {end}>"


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

    def examples_at(self, index: int, step: int) -> int:
        """The examples that a run has seen by the end of a step; 0 on a surface without rows."""
        return data_clock.examples_at(self.plan, self.plan.optimizers[index], step)

    @property
    def horizon(self) -> int:
        """The examples at which a race by data ends."""
        return data_clock.horizon(self.plan)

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


def _judged(
    plan: Plan, results: list[Rows], lengths: list[int]
) -> dict[int, tuple[verdict.Verdict, int | None]]:
    """By index, the verdict and `settled_at` of each run that has a step to judge."""
    # Rules differ in their workings, so only what all the runs have is put side by side.
    shared = set.intersection(*map(set, results))
    judged = {}
    for steps in set(lengths) - {0}:
        alike = [index for index, length in enumerate(lengths) if length == steps]
        evidence = {name: np.concatenate([results[at][name] for at in alike]) for name in shared}
        verdicts = verdict.judge(plan.surface, evidence, steps).each()
        settled = verdict.settled_at(evidence, steps, plan.target).tolist()
        for index, found, step in zip(alike, verdicts, settled, strict=True):
            judged[index] = found, _whole(step)
    return judged


def _race(plan: Plan, job: Job, lengths: list[int]) -> Race:
    """`lengths` holds the steps that each run may take."""
    scenario = plan.given
    tasks, values = [], 0
    for optimizer, steps in zip(plan.optimizers, lengths, strict=True):
        extra = ("workings",) if scenario.details else ("rate",) if optimizer.scheduled else ()
        simulation = Simulation(plan.cut_to(steps), optimizer, _FIELDS + extra)
        rows = simulation.program.output_names.index("final_loss")
        values += steps * (traced_values(optimizer) if scenario.details else rows)
        tasks.append((simulation.work(), partial(simulation.run, {}, scenario.seed, rows)))
    _check_reply_size(values, job)
    job.charge(
        sum(work for work, _ in tasks), "Use fewer steps, rows or optimizers.", VALUE_WORK * values
    )
    outputs = job.map(tasks)

    judged = _judged(plan, [results for results, _ in outputs], lengths)
    runs = []
    for index, (results, whole_trace) in enumerate(outputs):
        optimizer, last_step = plan.optimizers[index], int(results["last_step"][0])
        if last_step < 0:
            raise plan.undefined_start()
        trace = {name: row[: last_step + 1] for name, row in whole_trace.items()}
        found, settled_at = judged.get(index, (None, None))
        words = wording(plan, optimizer, found, trace) if found else NO_STEP
        runs.append(
            Run(
                optimizer.label,
                trace["x"],
                trace["y"],
                trace["loss"],
                found.outcome if found else "moving",
                words.message,
                words.summary,
                _whole(results["reached_at"][0]),
                settled_at,
                trace["rate"][1:] if optimizer.scheduled else None,
                details_of(plan, optimizer, trace) if scenario.details else None,
            )
        )
    return Race(plan, runs)


def race(plan: Plan, job: Job) -> Race:
    return _race(plan, job, [plan.given.steps] * len(plan.optimizers))


def race_by_data(plan: Plan, job: Job) -> Race:
    """Each run takes the steps that fit in the same examples, and is judged on those alone."""
    return _race(plan, job, data_clock.lengths(plan))
