"""The library's results: what the experiments return, able to save and show themselves."""

import base64
import os
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from .experiments import ensemble, league, remedies, sweep, tuning
from .experiments.race import Race, Run
from .export import figure, formats, kinds
from .export.summaries import in_full, summary
from .export.wishes import Sliders, ViewSource, wishes
from .labs import averages, saddles
from .pictures.view import View
from .scenario.job import Job
from .surfaces import grid

if TYPE_CHECKING:
    import plotly.graph_objects


class Saveable:
    _kind: ClassVar[kinds.Kind[Any, Any]]

    @classmethod
    def _from(cls, plain: object) -> Self:
        result = cls.__new__(cls)
        vars(result).update(vars(plain))
        return result

    @property
    def _subject(self) -> object:
        return self

    def export(self, format: str, view: ViewSource = None, sliders: Sliders = None) -> bytes:
        """The bytes of a file, by its format's name."""
        return self._kind.writer(format, wishes(view, sliders))(self._subject, Job())

    def save(
        self, path: str | os.PathLike[str], view: ViewSource = None, sliders: Sliders = None
    ) -> None:
        """Write a file in the format that its suffix names.

        `view` is a link's view, such as `{"mode": "3d"}`, or the whole link. `sliders` names one
        or two settings for a race's `.html`, such as `["run2.lr"]`.
        """
        file = Path(path).expanduser()
        file.write_bytes(self.export(self._kind.format_of(file), view, sliders))

    def __repr__(self) -> str:
        return summary(self).text()

    def _repr_html_(self) -> str:
        # An image, since the ids of two inline SVGs would collide.
        png = base64.b64encode(self.export("png")).decode()
        described = escape(" ".join(repr(self).split()))
        return f'<img src="data:image/png;base64,{png}" width="800" alt="{described}">'


class Result(Saveable, Race):
    """`result.runs[0]` and `result["Adam"]` are runs, whose `x`, `y` and `loss` are arrays."""

    _kind = kinds.RACE

    @property
    def _subject(self) -> object:
        return self.plan

    def __getitem__(self, label: str) -> Run:
        return {run.label: run for run in self.runs}[label]

    def figure(self, animated: bool = True) -> "plotly.graph_objects.Figure":
        import plotly.graph_objects  # noqa: PLC0415 (slow to import, and seldom needed)

        return plotly.graph_objects.Figure(figure.figure(self, Job(), animated))

    def replay_size(self, view: ViewSource = None, sliders: Sliders = None) -> int:
        """About how many bytes `.html` would take."""
        return formats.replay_size(self.plan, wishes(view, sliders), Job())

    def _repr_html_(self) -> str:
        return formats.replay_frame(self.plan, View())


class Advice(Saveable, remedies.Advice):
    _kind = kinds.REMEDIES

    def _repr_html_(self) -> str:
        return summary(self).html()


class Sweep(Saveable, sweep.Sweep):
    _kind = kinds.SWEEP


# The rest are encoded as they are, and orjson knows a dataclass only by its own class.
@dataclass(repr=False)
class SurfaceGrid(Saveable, grid.SurfaceGrid):
    _kind = kinds.SURFACE


@dataclass(repr=False)
class Tuning(Saveable, tuning.Tuning):
    _kind = kinds.TUNING

    def _repr_html_(self) -> str:
        return super()._repr_html_() + summary(self).html()


@dataclass(repr=False)
class League(Saveable, league.League):
    _kind = kinds.LEAGUE

    def _repr_html_(self) -> str:
        return summary(self).html() + (
            f"<details><summary>Each surface</summary>{in_full(self).html()}</details>"
        )


@dataclass(repr=False)
class Ensemble(Saveable, ensemble.Ensemble):
    _kind = kinds.ENSEMBLE


@dataclass(repr=False)
class Averages(Saveable, averages.Averages):
    _kind = kinds.AVERAGES


@dataclass(repr=False)
class Saddles(Saveable, saddles.Saddles):
    _kind = kinds.SADDLES
