"""The sheet that a figure is drawn on. Places are in inches from its top left corner."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text

from ...pictures import style
from .fonts import families_for

Look = dict[str, Any]
"""Keywords for one of Matplotlib's artists."""
Mover = Callable[[int], Sequence[Artist]]
"""Sets what moves to a time on the clock, and returns those artists, the same each time."""

_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "triangle-up": "^", "triangle-down": "v"}


def one_line(text: str) -> str:
    """Also without the control characters that SVG cannot hold."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text).split())


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


@dataclass
class Sheet:
    figure: Figure
    theme: style.Theme
    points: float
    """The size of ordinary text."""

    @property
    def em(self) -> float:
        return self.points / 72

    @property
    def ink(self) -> dict[str, str]:
        return style.INKS[self.theme]

    def color(self, color: int) -> str:
        return style.COLORS[self.theme][color]

    def line(self, color: int, dashed: bool = True) -> Look:
        """How a run's line is drawn, by its place in the palette."""
        dashes = [length / 2 for length in style.dashes(color)] if dashed else []
        look = {"color": self.color(color), "linewidth": self.points / 8}
        return look | {"linestyle": (0, dashes) if dashes else "solid"}

    def marker(self, color: int) -> Look:
        shape = _MARKERS[style.MARKERS[color]]
        size = self.points * {"s": 0.68, "D": 0.64, "o": 0.76}.get(shape, 0.85)
        look = {"marker": shape, "markersize": size, "color": self.color(color)}
        edge = {"markeredgecolor": self.ink["paper"], "markeredgewidth": self.points / 14}
        return look | edge | {"linestyle": "none"}

    def font(self, text: str, scale: float = 1, bold: bool = False) -> FontProperties:
        """For any text that a user may have written."""
        weight = "bold" if bold else "normal"
        return FontProperties(
            family=families_for(text, bold), weight=weight, size=scale * self.points
        )

    def width_of(self, text: str, scale: float = 1, bold: bool = False) -> float:
        canvas = self.figure.canvas
        assert isinstance(canvas, FigureCanvasAgg)
        measure = canvas.get_renderer().get_text_width_height_descent  # type: ignore[no-untyped-call]
        return float(
            measure(one_line(text), self.font(text, scale, bold), False)[0] / self.figure.dpi
        )

    def shares(self, x: float, y: float) -> tuple[float, float]:
        width, height = self.figure.get_size_inches()
        return x / width, 1 - y / height

    def text(
        self, x: float, y: float, text: str, scale: float = 1, bold: bool = False, **more: Any
    ) -> Text:
        """One line, centred on `y` unless `more` says otherwise."""
        look: Look = {"color": self.ink["text"], "va": "center_baseline"} | more
        font = self.font(text, scale, bold)
        return self.figure.text(*self.shares(x, y), one_line(text), fontproperties=font, **look)

    def axes(self, box: Box) -> Axes:
        """Exactly the plotting area: ticks and titles lie outside it."""
        left, bottom = self.shares(box.left, box.top + box.height)
        right, top = self.shares(box.left + box.width, box.top)
        return self.figure.add_axes((left, bottom, right - left, top - bottom))
