"""A chart's marks, on axes that run from 0 to 1. No value is then too large for Matplotlib."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle

from ...engine.instructions import Floats
from ...pictures.parts import Band, Bars, Cells, Chart, Color, Dots, Level, Line, Mark
from .sheet import Sheet

_FAR = 50
"""In chart heights: a line to there is as good as upright."""
_COLUMNS = 1000
_BADGES = 3
_MOST_VECTOR_DOTS = 5000
_JAGGED = 12
"""In chart heights: a line that climbs and falls this far is only blurred by dashes."""
_SHAPES = {"square": "s", "triangle-up": "^", "triangle-down": "v", "star": "*"}


def paint(sheet: Sheet, color: Color) -> str:
    return sheet.color(color) if isinstance(color, int) else sheet.ink.get(color, color)


def ramp_of(sheet: Sheet, cells: Cells) -> LinearSegmentedColormap:
    colors = [paint(sheet, color) for color in cells.ramp]
    return LinearSegmentedColormap.from_list("", colors * 2 if len(colors) == 1 else colors)


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Where many points share a column, its highest and lowest stand for them."""
    size = len(x) // _COLUMNS
    if size < 3:
        return x, y
    blocks = np.pad(y, (0, -len(y) % size), mode="edge").reshape(-1, size)
    starts, gaps = np.arange(len(blocks)) * size, np.isnan(blocks)
    lowest = starts + np.where(gaps, np.inf, blocks).argmin(axis=1)
    highest = starts + np.where(gaps, -np.inf, blocks).argmax(axis=1)
    kept = np.unique(np.concatenate([[0, len(x) - 1], lowest, highest]).clip(max=len(x) - 1))
    return x[kept], y[kept]


def points_of(chart: Chart, mark: Line | Dots) -> tuple[Floats, Floats]:
    x, y = chart.x.shares(mark.x).clip(-_FAR, _FAR), chart.y.shares(mark.y).clip(-_FAR, _FAR)
    if isinstance(mark, Dots):
        return x, y
    shown = np.count_nonzero(x <= 1) + 1 if len(x) > _COLUMNS and x[0] < x[-1] else len(x)
    return _thinned(x[:shown], y[:shown])


def look_of(sheet: Sheet, mark: Line | Dots) -> dict[str, Any]:
    color, pixel = paint(sheet, mark.color), sheet.points / 12
    look: dict[str, Any] = {"color": color, "alpha": mark.opacity, "markeredgewidth": 0}
    if isinstance(mark, Line):
        dashes = [length / 2 for length in mark.dashes]
        look |= {"linewidth": mark.weight * sheet.points / 8, "solid_joinstyle": "round"}
        look |= {"marker": "o", "markersize": 2.4 * pixel} if mark.dotted else {}
        return look | {"linestyle": (0, dashes) if dashes else "solid"}
    look |= {"linestyle": "none", "marker": _SHAPES.get(mark.shape, "o")}
    look["markersize"] = mark.size * pixel
    if mark.shape == "ring":
        look |= {"markerfacecolor": "none", "markeredgewidth": mark.size * pixel / 7}
    if mark.shape == "star":
        look |= {"markeredgecolor": sheet.ink["paper"], "markeredgewidth": pixel / 2}
        look |= {"markersize": 1.25 * mark.size * pixel, "zorder": 2.1}
    return look


def draw_series(sheet: Sheet, axes: Axes, chart: Chart, mark: Line | Dots) -> Line2D:
    (x, y), look = points_of(chart, mark), look_of(sheet, mark)
    if isinstance(mark, Line) and np.nansum(np.abs(np.diff(y.clip(0, 1)))) > _JAGGED:
        look |= {"linestyle": "solid", "linewidth": look["linewidth"] / 2}
    # So many shapes would make a file of megabytes.
    is_crowd = isinstance(mark, Dots) and len(x) > _MOST_VECTOR_DOTS
    return axes.add_line(Line2D(x, y, label=mark.label, rasterized=is_crowd, **look))


def badge_of(sheet: Sheet, mark: Line | Dots) -> dict[str, Any]:
    """The marker of a run's line, so that it is not known by its colour alone."""
    if isinstance(mark, Dots) or mark.run is None or not isinstance(mark.color, int):
        return {}
    look = sheet.marker(mark.color)
    del look["linestyle"]
    return look | {"markersize": 0.8 * look["markersize"]}


def _draw_badges(sheet: Sheet, axes: Axes, chart: Chart, line: Line) -> None:
    """Staggered, since lines often run together."""
    x, y = points_of(chart, line)
    is_inside = (x >= 0) & (x <= 1) & (y >= 0) & (y <= 1)
    if not (look := badge_of(sheet, line)) or not is_inside.any():
        return
    x, y = x[is_inside], y[is_inside]
    runs = [mark.run for mark in chart.marks if isinstance(mark, Line)]
    shares = (np.arange(_BADGES) + (runs.index(line.run) + 0.5) / len(runs)) / _BADGES
    nearest = np.unique([np.abs(x - x.min() - share * np.ptp(x)).argmin() for share in shares])
    axes.add_line(Line2D(x[nearest], y[nearest], linestyle="none", zorder=2.05, **look))


def _draw_band(sheet: Sheet, axes: Axes, chart: Chart, band: Band) -> None:
    x = chart.x.shares(np.concatenate([band.x, band.x[::-1]]))
    y = np.nan_to_num(chart.y.shares(np.concatenate([band.low, band.high[::-1]])), nan=_FAR)
    corners = np.column_stack([x, y.clip(-_FAR, _FAR)])
    axes.add_artist(Polygon(corners, color=paint(sheet, band.color), alpha=0.17, linewidth=0))


def _draw_bars(sheet: Sheet, axes: Axes, chart: Chart, bars: Bars) -> None:
    width = 0.8 / (chart.x.range[1] - chart.x.range[0])
    color = paint(sheet, bars.color)
    for x, y, text in zip(chart.x.shares(bars.x), chart.y.shares(bars.y), bars.texts, strict=True):
        if y:
            bar = Rectangle((x - width / 2, 0), width, y, color=color, alpha=bars.opacity, lw=0)
            axes.add_artist(bar)
        if text:
            look = {"color": sheet.ink["text"], "fontproperties": sheet.font(text, 0.8)}
            is_crowded = sheet.width_of(text, 0.8) > width * axes.bbox.width / sheet.figure.dpi
            turn = 90 if is_crowded and y < 0.5 else 0
            axes.text(x, y + 0.015, text, fontdict=look, ha="center", va="bottom", rotation=turn)


def _draw_level(sheet: Sheet, axes: Axes, chart: Chart, level: Level) -> None:
    y, ink = float(chart.y.shares([level.y])[0]), sheet.ink["soft"]
    if not 0 <= y <= 1:
        return
    rule = Line2D([0, 1], [y, y], color=ink, linewidth=sheet.points / 16, zorder=1.5)
    rule.set_linestyle((0, (4, 4)) if level.label else "solid")
    axes.add_line(rule)
    if level.label:
        look = {"color": ink, "fontproperties": sheet.font(level.label, 0.8)}
        side = "bottom" if y < 0.85 else "top"
        # At the right, which curves have usually left, and above the clock's veil.
        text = axes.text(
            0.99, y + 0.005, level.label, fontdict=look, ha="right", va=side, zorder=3.5
        )
        text.set_bbox({"facecolor": sheet.ink["paper"], "alpha": 0.75, "linewidth": 0, "pad": 0})


def _draw_cells(sheet: Sheet, axes: Axes, cells: Cells) -> None:
    half_x, half_y = (0.5 / max(len(each) - 1, 1) for each in (cells.x, cells.y))
    axes.imshow(
        ramp_of(sheet, cells)(cells.shares, bytes=True),
        extent=(-half_x, 1 + half_x, -half_y, 1 + half_y),
        origin="lower",
        aspect="auto",
        interpolation="none",
    )


def draw_mark(sheet: Sheet, axes: Axes, chart: Chart, mark: Mark) -> None:
    match mark:
        case Line(optional=False):
            draw_series(sheet, axes, chart, mark)
            _draw_badges(sheet, axes, chart, mark)
        case Dots():
            draw_series(sheet, axes, chart, mark)
        case Band():
            _draw_band(sheet, axes, chart, mark)
        case Bars():
            _draw_bars(sheet, axes, chart, mark)
        case Level():
            _draw_level(sheet, axes, chart, mark)
        case Cells():
            _draw_cells(sheet, axes, mark)
