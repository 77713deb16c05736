"""Every kind of result: how it is asked for, made and written. All three interfaces read this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Generic, TypeVar

from ..experiments.ensemble import EnsembleRequest, ensemble
from ..experiments.league import LeagueRequest, league
from ..experiments.remedies import remedies
from ..experiments.sweep import SweepRequest, sweep
from ..experiments.tuning import TuneRequest, tune
from ..formula.errors import suggest
from ..labs.averages import AveragesRequest, averages
from ..labs.saddles import SaddlesRequest, saddles
from ..runs.plan import prepare
from ..scenario.inputs import Input, ScenarioError
from ..scenario.job import Job
from ..scenario.models import Scenario
from ..surfaces.grid import SurfaceRequest, surface_grid
from .encoding import sweep_json, to_json
from .formats import RACE_FORMATS, Format, still_formats
from .wishes import Wishes

Request = TypeVar("Request", bound=Input)
Subject = TypeVar("Subject")


@dataclass(frozen=True)
class Kind(Generic[Request, Subject]):
    noun: str
    route: str
    """What precedes `/exports` in the API."""
    request: type[Request]
    make: Callable[[Request, Job], Subject]
    formats: Mapping[str, Format[Subject]]

    def format_of(self, path: PurePath) -> str:
        """The name of the format that a file's suffix chooses."""
        names = {each.suffix: name for name, each in reversed([*self.formats.items()])}
        if path.suffix.lower() not in names:
            *others, last = dict.fromkeys(each.suffix for each in self.formats.values())
            raise ScenarioError(
                (),
                f"The {self.noun} cannot be saved as {path.name!r}. "
                f"End the name in {', '.join(others)} or {last}.",
            )
        return names[path.suffix.lower()]

    def writer(self, name: str, wishes: Wishes) -> Callable[[Subject, Job], bytes]:
        """Refuses at once what cannot be written, so that no work is wasted."""
        if name not in self.formats:
            raise ScenarioError(
                ("format",),
                f"The {self.noun} has no format {name[:40]!a}. {suggest(name[:40], self.formats)}",
            )
        if wishes.sliders and not self.formats[name].slides:
            raise ScenarioError(
                ("sliders",), "Only a race's replay has sliders. Its format is html."
            )

        def write(subject: Subject, job: Job) -> bytes:
            content = self.formats[name].write(subject, wishes, job)
            return content.encode() if isinstance(content, str) else content

        return write


# A race is written from its plan: code needs no run, and a view may put the runs on another clock.
RACE = Kind("race", "", Scenario, lambda scenario, _: prepare(scenario), RACE_FORMATS)
REMEDIES = Kind(
    "remedies",
    "/remedies",
    Scenario,
    remedies,
    still_formats(lambda advice: to_json(advice.reply())),
)
SURFACE = Kind("surface", "/surface", SurfaceRequest, surface_grid, still_formats())
SWEEP = Kind(
    "map", "/sweeps", SweepRequest, sweep, still_formats(lambda map: b"".join(sweep_json(map)))
)
TUNING = Kind("tuning", "/tune", TuneRequest, tune, still_formats())
LEAGUE = Kind("league", "/league", LeagueRequest, league, still_formats())
ENSEMBLE = Kind("ensemble", "/ensembles", EnsembleRequest, ensemble, still_formats())
AVERAGES = Kind("averages", "/labs/averages", AveragesRequest, averages, still_formats())
SADDLES = Kind("saddles", "/labs/saddles", SaddlesRequest, saddles, still_formats())

KINDS: Mapping[str, Kind[Any, Any]] = {
    "run": RACE,
    "remedies": REMEDIES,
    "surface": SURFACE,
    "sweep": SWEEP,
    "tune": TUNING,
    "league": LEAGUE,
    "ensemble": ENSEMBLE,
    "averages": AVERAGES,
    "saddles": SADDLES,
}
"""By the name of the library's function, which is also the command's."""
