"""The Python interface. Each function takes what its route takes, as a dict or as keywords."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from .experiments import ensemble as ensembles
from .experiments import league as leagues
from .experiments import remedies as advice
from .experiments import sweep as sweeps
from .experiments import tuning
from .experiments.race import Race, race
from .export import figure, formats, table
from .labs import averages as averages_lab
from .labs import saddles as saddles_lab
from .runs.plan import prepare
from .scenario.inputs import Input, ScenarioError, read_json
from .scenario.job import Job
from .scenario.models import Scenario
from .scenario.reference import catalog as describe
from .surfaces import grid

if TYPE_CHECKING:
    import plotly.graph_objects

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


def read(model: type[Request], source: Source, fields: Mapping[str, Any]) -> Request:
    data: Any = {} if source is None else source
    if isinstance(source, str | os.PathLike):
        data = read_json(Path(source).read_bytes())
    elif isinstance(source, Input):
        data = source.model_dump(exclude_none=True)
    return model.read({**data, **fields} if fields and isinstance(data, Mapping) else data)


class Result(Race):
    """`result.runs[0]` and `result["Adam"]` are runs, whose `x`, `y` and `loss` are arrays."""

    def __getitem__(self, label: str) -> Any:
        return {run.label: run for run in self.runs}[label]

    def __repr__(self) -> str:
        return table.scoreboard(self)

    def figure(self, animated: bool = True) -> "plotly.graph_objects.Figure":
        import plotly.graph_objects  # noqa: PLC0415 (slow to import, and seldom needed)

        return plotly.graph_objects.Figure(figure.figure(self, Job(), animated))

    def export(self, format: formats.FormatName) -> bytes:
        return formats.export(self.plan, format, Job())


def run(scenario: Source = None, /, *, progress: Progress = None, **fields: Any) -> Result:
    """Race the scenario's optimizers."""
    done = race(prepare(read(Scenario, scenario, fields)), Job(progress=progress))
    return Result(done.plan, done.runs)


def remedies(scenario: Source = None, /, **fields: Any) -> advice.Advice:
    """For each run that fell short, one change that has been run and does better."""
    return advice.remedies(read(Scenario, scenario, fields), Job())


def surface(request: Source = None, /, **fields: Any) -> grid.SurfaceGrid:
    """Sample a surface and find its flat points."""
    return grid.surface_grid(read(grid.SurfaceRequest, request, fields), Job())


def sweep(request: Source = None, /, *, progress: Progress = None, **fields: Any) -> sweeps.Sweep:
    """Run one optimizer over one or two axes of settings."""
    return sweeps.sweep(read(sweeps.SweepRequest, request, fields), Job(progress=progress))


def tune(request: Source = None, /, *, progress: Progress = None, **fields: Any) -> tuning.Tuning:
    """Find each optimizer's best rate, with its sensitivity curve."""
    return tuning.tune(read(tuning.TuneRequest, request, fields), Job(progress=progress))


def league(
    request: Source = None, /, *, progress: Progress = None, **fields: Any
) -> leagues.League:
    """Tune the optimizers on many surfaces and rank them."""
    return leagues.league(read(leagues.LeagueRequest, request, fields), Job(progress=progress))


def ensemble(
    request: Source = None, /, *, progress: Progress = None, **fields: Any
) -> ensembles.Ensemble:
    """Repeat a noisy race over many seeds."""
    return ensembles.ensemble(
        read(ensembles.EnsembleRequest, request, fields), Job(progress=progress)
    )


def averages(request: Source = None, /, **fields: Any) -> averages_lab.Averages:
    """Exponentially weighted averages of a series."""
    return averages_lab.averages(read(averages_lab.AveragesRequest, request, fields), Job())


def saddles(request: Source = None, /, **fields: Any) -> saddles_lab.Saddles:
    """The share of random flat points that are minima, by dimension."""
    return saddles_lab.saddles(read(saddles_lab.SaddlesRequest, request, fields), Job())
