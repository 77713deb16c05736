"""A noisy race repeated over many seeds."""

from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import ConfigDict, Field

from ..engine.instructions import Floats
from ..runs.plan import prepare
from ..runs.simulation import Simulation
from ..scenario import limits
from ..scenario.arrays import Counts, Series
from ..scenario.inputs import NotSwitch
from ..scenario.job import Job
from ..scenario.models import Scenario

MOST_POINTS = 1001


class EnsembleRequest(Scenario):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"optimizers": ["gd"], "noise": 1, "steps": 50, "seeds": 8}]
        }
    )

    seeds: Annotated[int, Field(ge=2, le=limits.SEEDS), NotSwitch] = 32
    """How many seeds to run, counting up from `seed`."""


@dataclass
class Spread:
    """The loss's 10th, 50th and 90th percentiles. A run that has ended counts as infinite."""

    label: str
    low: Series = field(repr=False)
    median: Series = field(repr=False)
    high: Series = field(repr=False)
    final_x: Series = field(repr=False)
    final_y: Series = field(repr=False)
    ended_early: int


@dataclass
class Ensemble:
    scenario: Scenario
    steps: Counts
    """The steps at which the percentiles are given: all of them, up to 1,000."""
    runs: list[Spread]


def ensemble(request: EnsembleRequest, job: Job) -> Ensemble:
    plan = prepare(request)
    steps = (
        np.linspace(0, request.steps, min(MOST_POINTS, request.steps + 1)).round().astype(np.int64)
    )

    def follow(simulation: Simulation, seed: int) -> Floats:
        results, trace = simulation.run({}, seed, traced=3)
        last = int(results["last_step"][0])
        if last < 0:
            raise plan.undefined_start()
        return np.concatenate(
            [
                [trace["x"][last], trace["y"][last], last],
                np.where(steps <= last, trace["loss"][steps], np.inf),
            ]
        )

    simulations = [Simulation(plan, optimizer, ()) for optimizer in plan.optimizers]
    job.charge(
        request.seeds * sum(each.work() for each in simulations),
        "Use fewer seeds, steps or optimizers.",
    )
    # By seed first, so that the optimizers share each seed's noise while it is cached.
    tasks = [
        (each.work(), partial(follow, each, plan.seed_after(offset)))
        for offset in range(request.seeds)
        for each in simulations
    ]
    table = np.array(job.map(tasks)).reshape(request.seeds, len(simulations), -1)
    spreads = []
    for optimizer, rows in zip(plan.optimizers, table.transpose(1, 0, 2), strict=True):
        low, median, high = np.quantile(rows[:, 3:], (0.1, 0.5, 0.9), axis=0, method="inverted_cdf")
        ended = int((rows[:, 2] < request.steps).sum())
        spreads.append(
            Spread(optimizer.label, low, median, high, rows[:, 0].copy(), rows[:, 1].copy(), ended)
        )
    return Ensemble(plan.scenario, steps, spreads)
