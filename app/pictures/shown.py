"""A race as a view shows it: on which clock, at what time, and following which run."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..engine.instructions import Floats
from ..experiments import data_clock
from ..experiments.race import Race, race, race_by_data
from ..runs.plan import Plan
from ..scenario.inputs import ScenarioError
from ..scenario.job import Job
from ..scenario.models import Scenario
from .view import View


def is_by_data(plan: Plan, view: View) -> bool:
    return view.axis != "steps" and bool(plan.surface.rows)


@dataclass
class Shown:
    """The clock counts steps; against epochs, those of the run with the smallest batch."""

    race: Race
    view: View

    @property
    def plan(self) -> Plan:
        return self.race.plan

    @property
    def by_data(self) -> bool:
        return is_by_data(self.plan, self.view)

    @property
    def last(self) -> int:
        return self.plan.given.steps

    @property
    def now(self) -> int:
        """The clock in a still picture."""
        return self.last if self.view.step is None else min(self.view.step, self.last)

    @property
    def focus(self) -> int:
        return min(self.view.focus, len(self.race.runs) - 1)

    @property
    def noun(self) -> str:
        """The unit of the time axis."""
        return {"epochs": "epoch", "examples": "row"}[self.view.axis] if self.by_data else "step"

    def times(self, index: int, steps: Floats) -> Floats:
        """Where a run's whole steps lie on the time axis."""
        if not self.by_data:
            return steps
        optimizer, rows = self.plan.optimizers[index], self.plan.surface.rows
        epochs, batches = np.divmod(steps, optimizer.steps_per_epoch)
        examples: Floats = epochs * rows + batches * optimizer.batch_size
        return examples / rows if self.view.axis == "epochs" else examples

    def time_at(self, clock: int) -> float:
        runs = range(len(self.race.runs))
        return min(float(self.times(index, np.array(float(clock)))) for index in runs)

    def step_of(self, index: int, clock: int) -> int:
        """The steps that a run has taken by then."""
        if self.by_data:
            examples = data_clock.horizon(self.plan.cut_to(clock))
            clock = data_clock.steps_within(self.plan, self.plan.optimizers[index], examples)
        return min(clock, len(self.race.runs[index].x) - 1)

    @cached_property
    def _lengths(self) -> list[int]:
        return data_clock.lengths(self.plan) if self.by_data else [self.last] * len(self.race.runs)

    def solo(self, index: int) -> Scenario:
        """The scenario of one run, for as many steps as it takes here."""
        pinned, plan = self.plan.pinned(), self.plan
        own = {"label": plan.optimizers[index].label, "color": plan.colors[index]}
        spec = pinned.optimizers[index].model_copy(update=own)
        steps = max(self._lengths[index], 1)
        return pinned.model_copy(update={"optimizers": [spec], "steps": steps})


def shown(plan: Plan, view: View, job: Job) -> Shown:
    if view.panel == "data" and not plan.surface.rows:
        raise ScenarioError(("view", "panel"), "Only a surface with data has a data panel.")
    return Shown((race_by_data if is_by_data(plan, view) else race)(plan, job), view)
