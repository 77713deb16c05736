"""What a panel is made of. `static/js/dock/described.js` and `export/figures` both draw these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..engine.instructions import Floats
from .numbers import Range, Tick, brief, even_ticks, log_ticks

Color = int | str
"""A place in the palette, or the name of an ink."""
Shape = Literal["circle", "square", "triangle-up", "triangle-down", "star", "ring"]


@dataclass
class Scale:
    title: str
    range: Range
    """On a log scale, the exponents of its ends."""
    log: bool = False
    ticks: list[Tick] | None = None
    """Default: round values, as many as there is room for."""
    whole: bool = False
    """Whether only whole numbers make sense on it."""
    floor: float | None = None
    """Where lower values are drawn, if there are any. Its tick says so."""

    def marked(self, count: float) -> list[Tick]:
        """Its ticks, where there is room for about `count`."""
        if self.ticks is not None:
            return self.ticks
        count = max(count, 2.5)
        ticks = (log_ticks if self.log else even_ticks)(self.range, count)
        if self.floor is not None:
            clear = self.shares([self.floor])[0] + 0.7 / count
            above = [tick for tick in ticks if self.shares([tick[0]])[0] > clear]
            ticks = [(self.floor, f"≤ {brief(self.floor)}"), *above]
        return [(value, text) for value, text in ticks if not self.whole or value % 1 == 0]

    @np.errstate(all="ignore")
    def shares(self, values: Floats | Sequence[float]) -> Floats:
        """How far along it each value lies: from 0 to 1, if it is in range."""
        places = np.asarray(values, dtype=float)
        if self.log:
            places = np.log10(np.maximum(places, 0))
        low, high = self.range
        # Halved, since the range itself may overflow.
        shares: Floats = (places / 2 - low / 2) / (high / 2 - low / 2)
        return shares


@dataclass(kw_only=True)
class Series:
    color: Color
    label: str = ""
    """Its name in the legend, if it has a place there."""
    run: int | None = None
    """The index of the run that it belongs to."""
    opacity: float = 1
    hover: list[str] | None = None


@dataclass
class Line(Series):
    """NaN leaves a gap."""

    x: Floats
    y: Floats
    dashes: list[int] = field(default_factory=list)
    weight: float = 1
    dotted: bool = False
    """Whether each point is marked too."""
    optional: bool = False
    """Drawn only on the page, once its name in the legend is clicked."""
    kind: Literal["line"] = "line"


@dataclass
class Dots(Series):
    x: Floats
    y: Floats
    shape: Shape = "circle"
    size: float = 4
    """In pixels, beside text of 12."""
    kind: Literal["dots"] = "dots"


@dataclass
class Band:
    x: Floats
    low: Floats
    high: Floats
    color: Color
    kind: Literal["band"] = "band"


@dataclass
class Bars(Series):
    x: Floats
    y: Floats
    texts: list[str]
    kind: Literal["bars"] = "bars"


@dataclass
class Level:
    """A rule across the chart."""

    y: float
    label: str = ""
    kind: Literal["level"] = "level"


@dataclass
class Cells:
    """A grid that fills the chart, with its outer cells centred on the edges."""

    x: Floats
    y: Floats
    shares: Floats
    """By row and column, a place along `ramp` from 0 to 1. NaN is clear."""
    ramp: list[Color]
    """These may also be written out, as #rrggbb, where both themes share them."""
    key: Scale | None = None
    """The colour bar."""
    label: str = ""
    hover: list[list[str]] | None = None
    kind: Literal["cells"] = "cells"


Mark = Line | Dots | Band | Bars | Level | Cells


@dataclass
class Chart:
    x: Scale
    y: Scale
    marks: list[Mark]
    cursor: Callable[[int], float] | None = None
    """Where a time on the clock lies along x. What comes after it is dimmed."""
    live: Callable[[int], list[Line | Dots]] | None = None
    """More marks, at a time on the clock. Only their points differ from one time to the next."""


@dataclass
class Cell:
    text: str
    detail: str = ""
    """Follows in smaller print."""
    badge: int | None = None
    """The place in the palette of the run that it names."""
    ink: str = "text"
    best: bool = False
    hover: str = ""


@dataclass
class Table:
    headings: list[Cell]
    rows: list[list[Cell]]
    numeric: tuple[int, ...] = ()
    """The columns that are set to the right."""


@dataclass
class Panel:
    title: str
    note: str
    """Its settings or terms, in a line."""
    parts: list[Chart | Table]

    @property
    def moves(self) -> bool:
        return any(isinstance(part, Chart) and (part.cursor or part.live) for part in self.parts)
