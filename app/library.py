"""The Python interface. Each function takes what its route takes, as a dict or as keywords."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from . import results
from .experiments.race import race
from .results import Result
from .runs.plan import prepare
from .scenario.inputs import Input, ScenarioError, read_json
from .scenario.job import Job
from .scenario.models import Scenario
from .scenario.reference import catalog as describe

__all__ = [
    "Result",
    "Scenario",
    "ScenarioError",
    "averages",
    "describe",
    "ensemble",
    "league",
    "remedies",
    "run",
    "saddles",
    "surface",
    "sweep",
    "tune",
]

Source = Mapping[str, Any] | Input | str | os.PathLike[str] | None
"""A dict, a scenario from an earlier result, or the path of a JSON file."""
Progress = Callable[[float], None] | None
Request = TypeVar("Request", bound=Input)
Made = TypeVar("Made", bound=results.Saveable)


def read(model: type[Request], source: Source, fields: Mapping[str, Any]) -> Request:
    data: Any = {} if source is None else source
    if isinstance(source, str | os.PathLike):
        data = read_json(Path(source).read_bytes())
    elif isinstance(source, Input):
        data = source.model_dump(exclude_none=True)
    return model.read({**data, **fields} if fields and isinstance(data, Mapping) else data)


def _made(
    result: type[Made], source: Source, fields: Mapping[str, Any], progress: Progress = None
) -> Made:
    kind = result._kind
    return result._from(kind.make(read(kind.request, source, fields), Job(progress=progress)))


def run(scenario: Source = None, /, *, progress: Progress = None, **fields: Any) -> Result:
    """Race the scenario's optimizers."""
    return Result._from(race(prepare(read(Scenario, scenario, fields)), Job(progress=progress)))


def remedies(scenario: Source = None, /, **fields: Any) -> results.Advice:
    """For each run that fell short, one change that has been run and does better."""
    return _made(results.Advice, scenario, fields)


def surface(request: Source = None, /, **fields: Any) -> results.SurfaceGrid:
    """Sample a surface and find its flat points."""
    return _made(results.SurfaceGrid, request, fields)


def sweep(request: Source = None, /, *, progress: Progress = None, **fields: Any) -> results.Sweep:
    """Run one optimizer over one or two axes of settings."""
    return _made(results.Sweep, request, fields, progress)


def tune(request: Source = None, /, *, progress: Progress = None, **fields: Any) -> results.Tuning:
    """Find each optimizer's best rate, with its sensitivity curve."""
    return _made(results.Tuning, request, fields, progress)


def league(
    request: Source = None, /, *, progress: Progress = None, **fields: Any
) -> results.League:
    """Tune the optimizers on many surfaces and rank them."""
    return _made(results.League, request, fields, progress)


def ensemble(
    request: Source = None, /, *, progress: Progress = None, **fields: Any
) -> results.Ensemble:
    """Repeat a noisy race over many seeds."""
    return _made(results.Ensemble, request, fields, progress)


def averages(request: Source = None, /, **fields: Any) -> results.Averages:
    """Exponentially weighted averages of a series."""
    return _made(results.Averages, request, fields)


def saddles(request: Source = None, /, **fields: Any) -> results.Saddles:
    """The share of random flat points that are minima, by dimension."""
    return _made(results.Saddles, request, fields)
