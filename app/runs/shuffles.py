"""The order in which each epoch visits the rows."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import ConfigDict, Field

from ..catalog.surfaces import MAX_ROWS
from ..scenario import limits
from ..scenario.arrays import Counts
from ..scenario.inputs import Input, NotSwitch
from ..scenario.job import VALUE_WORK, Job
from ..scenario.models import Seed

_MOST_VALUES = 60_000


class ShufflesRequest(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"rows": 8}]})

    rows: Annotated[int, Field(ge=1, le=MAX_ROWS), NotSwitch] = 200
    seed: Seed = 0
    first_epoch: Annotated[int, Field(ge=0, le=limits.STEPS), NotSwitch] = 0


@dataclass
class Shuffles:
    first_epoch: int
    orders: list[Counts]
    """Up to 50 epochs. Batches are consecutive slices of an epoch's order."""


def shuffles(request: ShufflesRequest, job: Job) -> Shuffles:
    count = min(50, _MOST_VALUES // request.rows)
    skipping = (200 * request.rows + 50_000) * request.first_epoch
    job.charge(0, "Ask for an earlier epoch.", skipping + VALUE_WORK * count * request.rows)
    random = np.random.RandomState(request.seed)
    for _ in range(request.first_epoch):
        job.check()
        random.permutation(request.rows)
    return Shuffles(request.first_epoch, [random.permutation(request.rows) for _ in range(count)])
