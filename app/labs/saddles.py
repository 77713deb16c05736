"""The lab on flat points in many dimensions: a toy model with random symmetric Hessians."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

import numpy as np
from pydantic import ConfigDict, Field

from ..engine.instructions import Floats
from ..scenario.arrays import Counts, Grid, Numbers
from ..scenario.inputs import Input, NotSwitch
from ..scenario.job import Job
from ..scenario.models import Seed

MOST_DIMENSIONS = 100
EXAMPLES = 40


class SaddlesRequest(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"dimension": 3}]})

    dimension: Annotated[int, Field(ge=1, le=MOST_DIMENSIONS), NotSwitch] = 2
    samples: Annotated[int, Field(ge=100, le=1_000_000), NotSwitch] = 100_000
    seed: Seed = 0


@dataclass
class Saddles:
    dimensions: Counts
    share_of_minima: Numbers
    """For each dimension, the share of Hessians whose eigenvalues are all positive."""
    samples: int
    eigenvalues: Grid
    """The sorted eigenvalues of some Hessians in the chosen dimension."""


@lru_cache(maxsize=32)
def _shares(samples: int, seed: int) -> Floats:
    """Grow each Hessian by a row at a time: one that is not a minimum never becomes one."""
    random, shares = np.random.RandomState(seed), np.zeros(MOST_DIMENSIONS)
    survivors = np.empty((samples, 0, 0))
    for size in range(1, MOST_DIMENSIONS + 1):
        grown = np.pad(survivors, ((0, 0), (0, 1), (0, 1)))
        edge = random.standard_normal((len(grown), size))
        edge[:, :-1] *= np.sqrt(0.5)
        grown[:, -1, :] = grown[:, :, -1] = edge
        survivors = grown[np.linalg.det(grown) > 0]
        shares[size - 1] = len(survivors) / samples
        if not len(survivors):
            break
    return shares


def saddles(request: SaddlesRequest, job: Job) -> Saddles:
    job.charge(0, "Use fewer samples.", 4000 * request.samples)
    size, shown = request.dimension, max(request.dimension, 8)
    entries = np.random.RandomState(request.seed).standard_normal((EXAMPLES, size, size))
    eigenvalues = np.linalg.eigvalsh((entries + entries.transpose(0, 2, 1)) / 2)
    shares = _shares(request.samples, request.seed)[:shown].copy()
    return Saddles(np.arange(1, shown + 1), shares, request.samples, eigenvalues)  # type: ignore[arg-type]
