"""The lab on exponentially weighted averages."""

from dataclasses import dataclass, field
from itertools import accumulate
from typing import Annotated

import numpy as np
from pydantic import ConfigDict, Field

from ..engine.instructions import Floats
from ..scenario import limits
from ..scenario.arrays import Numbers
from ..scenario.inputs import Input, NotSwitch, ScenarioError
from ..scenario.job import VALUE_WORK, Job
from ..scenario.models import Coordinate, Seed
from ..scenario.pasted import read_column

DAYS = 365


class AveragesRequest(Input):
    """With neither `values` nor `text`, the series is a synthetic year of temperatures."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"values": [40, 40, 40], "betas": [0.98]}]}
    )

    values: (
        Annotated[
            list[Coordinate], Field(min_length=1, max_length=limits.SERIES_LENGTH, fail_fast=True)
        ]
        | None
    ) = None
    text: Annotated[str, Field(max_length=30 * limits.SERIES_LENGTH)] | None = None
    """A column of numbers, as pasted from a spreadsheet."""
    seed: Seed = 0
    betas: Annotated[
        list[Annotated[float, Field(ge=0, lt=1), NotSwitch]], Field(min_length=1, max_length=6)
    ] = [0.5, 0.9, 0.98]
    bias_correction: bool = True


@dataclass
class Average:
    beta: float
    window: int
    """1/(1 - beta), rounded: the length of the true moving window beside it."""
    average: Numbers = field(repr=False)
    """Corrected for bias if the request says so."""
    moving_window: Numbers = field(repr=False)
    weights: Numbers = field(repr=False)
    """The weight in the last average of the value k days before it."""
    error: float | None
    """The root mean square distance from the trend, which only the synthetic series has."""
    window_error: float | None


@dataclass
class Averages:
    synthetic: bool
    values: Numbers
    trend: Numbers | None
    averages: list[Average]
    bias_correction: bool


def _series(request: AveragesRequest) -> tuple[Floats, Floats | None]:
    if request.text is not None and request.values is not None:
        raise ScenarioError(("text",), "Give values or text, not both.")
    if request.text is None and request.values is None:
        trend = 14 - 9 * np.cos(2 * np.pi * (np.arange(DAYS) - 20) / DAYS)
        return trend + 2.5 * np.random.RandomState(request.seed).standard_normal(DAYS), trend
    values = np.array(request.values or read_column(request.text or ""))
    if len(values) > limits.SERIES_LENGTH or np.abs(values).max() > limits.COORDINATE:
        raise ScenarioError(
            ("text",),
            f"The limit is {limits.SERIES_LENGTH:,} numbers, each within ±{limits.COORDINATE:g}.",
        )
    return values, None


def _average(values: Floats, trend: Floats | None, beta: float, corrected: bool) -> Average:
    days = np.arange(1, len(values) + 1)
    running = accumulate(
        values.tolist(), lambda v, value: beta * v + (1 - beta) * value, initial=0.0
    )
    share = 1 - beta**days if corrected else np.ones(len(days))
    average = np.array(list(running)[1:]) / share
    window = round(1 / (1 - beta))
    sums = np.concatenate([[0], np.cumsum(values)])
    moving = (sums[days] - sums[np.maximum(days - window, 0)]) / np.minimum(days, window)
    errors = [
        None if trend is None else float(np.sqrt(np.mean((each - trend) ** 2)))
        for each in (average, moving)
    ]
    return Average(
        beta, window, average, moving, (1 - beta) * beta ** (days - 1) / share[-1], *errors
    )


def averages(request: AveragesRequest, job: Job) -> Averages:
    size = len(request.values or ()) + len(request.text or "") // 2 + DAYS
    job.charge(0, "Use fewer values.", 8 * VALUE_WORK * size * len(request.betas))
    values, trend = _series(request)
    found = [_average(values, trend, beta, request.bias_correction) for beta in request.betas]
    return Averages(trend is not None, values, trend, found, request.bias_correction)
