"""A chart with its ticks, titles, legend and colour bar, all inside one box."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from ...pictures.numbers import Tick
from ...pictures.parts import Cells, Chart, Dots, Line, Scale
from .chart_marks import badge_of, draw_mark, draw_series, look_of, paint, points_of, ramp_of
from .panel_text import Ruler
from .sheet import Box, Mover, Sheet

_SMALL = 0.85
"""The print of ticks and legends."""
# These are in ems.
_TITLE, _BELOW, _ROW, _SAMPLE, _BAR = 1.45, 2.9, 1.3, 2.1, 0.8
_LONGEST_NAME = 24


class _Entry(NamedTuple):
    row: int
    left: float
    label: str
    look: dict[str, Any]


def _legend(sheet: Sheet, ruler: Ruler, chart: Chart, room: float, runs: bool) -> list[_Entry]:
    """`room` is in ems of the legend's print."""
    entries: list[_Entry] = []
    row, left = 0, 0.0
    for mark in [*chart.marks, *(chart.live(0) if chart.live else [])]:
        if isinstance(mark, Cells) and mark.label:
            look: dict[str, Any] = {"color": paint(sheet, mark.ramp[-1]), "linestyle": "none"}
            look |= {"marker": "s", "markersize": 0.7 * sheet.points}
        elif isinstance(mark, Line | Dots) and mark.label and (runs or mark.run is None):
            if isinstance(mark, Line) and mark.optional:
                continue
            look = look_of(sheet, mark) | badge_of(sheet, mark)
        else:
            continue
        label = ruler.shortened(mark.label, min(_LONGEST_NAME, room - _SAMPLE))
        width = _SAMPLE + ruler.width(label)
        if left and left + width > room:
            row, left = row + 1, 0
        entries.append(_Entry(row, left, label, look))
        left += width + 1.1
    return entries


def legend_height(sheet: Sheet, ruler: Ruler, chart: Chart, width: float, runs: bool) -> float:
    entries = _legend(sheet, ruler, chart, width / sheet.em / _SMALL, runs)
    return (entries[-1].row + 1) * _ROW * _SMALL * sheet.em if entries else 0


def _draw_legend(sheet: Sheet, ruler: Ruler, box: Box, chart: Chart, runs: bool) -> float:
    """Returns its height, which leaves most of the box to the chart."""
    scale = _SMALL
    while entries := _legend(sheet, ruler, chart, box.width / sheet.em / scale, runs):
        em = scale * sheet.em
        height = (entries[-1].row + 1) * _ROW * em
        if height > 0.35 * box.height:
            scale *= 0.9
            continue
        for row, left, label, look in entries:
            x, y = box.left + left * em, box.top + (row + 0.5) * _ROW * em
            places = [sheet.shares(x + along * em, y) for along in (0.1, 0.9, 1.7)]
            sheet.figure.add_artist(Line2D(*zip(*places, strict=True), markevery=[1], **look))
            sheet.text(x + _SAMPLE * em, y, label, scale)
        return height
    return 0


def _ticks(scale: Scale, count: float) -> list[Tick]:
    """Each with its share of the way along, in place of its value."""
    ticks = scale.marked(count)
    shares = scale.shares([value for value, _ in ticks]).tolist()
    placed = zip(shares, (text for _, text in ticks), strict=True)
    return [(share, text) for share, text in placed if -1e-6 <= share <= 1 + 1e-6]


def _widest(ruler: Ruler, ticks: list[Tick]) -> float:
    return _SMALL * max((ruler.width(text) for _, text in ticks), default=0)


def _title(sheet: Sheet, ruler: Ruler, at: tuple[float, float], text: str, room: Box) -> None:
    """Centred on `at`, and upright if its room is taller than wide."""
    length = max(room.width, room.height) / sheet.em
    scale = min(0.92, max(0.65, length / max(ruler.width(text), 1)))
    turn, short = 90 if room.height > room.width else 0, ruler.shortened(text, length / scale)
    sheet.text(*at, short, scale, ha="center", rotation=turn, rotation_mode="anchor")


def _strokes(axes: Axes, ends: list[tuple[float, float, float, float]], **look: Any) -> None:
    x = [value for x0, _, x1, _ in ends for value in (x0, x1, np.nan)]
    y = [value for _, y0, _, y1 in ends for value in (y0, y1, np.nan)]
    axes.add_line(Line2D(x, y, clip_on=False, **look))


def _bare_axes(sheet: Sheet, box: Box) -> Axes:
    """Matplotlib's own ticks would take longer than all the rest."""
    axes = sheet.axes(box)
    axes.set_axis_off()
    axes.set(xlim=(0, 1), ylim=(0, 1), autoscale_on=False)
    return axes


def _draw_key(sheet: Sheet, bar: Box, cells: Cells, ticks: list[Tick]) -> None:
    colors = ramp_of(sheet, cells)(np.linspace(0, 1, 256)[:, None], bytes=True)
    _bare_axes(sheet, bar).imshow(
        colors, extent=(0, 1, 0, 1), origin="lower", aspect="auto", interpolation="none"
    )
    for share, text in ticks:
        x, y = bar.left + bar.width + 0.3 * sheet.em, bar.top + (1 - share) * bar.height
        sheet.text(x, y, text, _SMALL, color=sheet.ink["soft"])


def _plot_height(sheet: Sheet, height: float) -> float:
    return max(height - (0.6 + _BELOW) * sheet.em, sheet.em)


def _ticks_up(sheet: Sheet, chart: Chart, height: float) -> list[Tick]:
    return _ticks(chart.y, _plot_height(sheet, height) / sheet.em / 1.6)


def gutter_wanted(sheet: Sheet, ruler: Ruler, box: Box, chart: Chart, names_runs: bool) -> float:
    """The width of the ticks on its left, in ems."""
    height = box.height - legend_height(sheet, ruler, chart, box.width, names_runs)
    return _widest(ruler, _ticks_up(sheet, chart, height))


def _draw_frame(sheet: Sheet, ruler: Ruler, box: Box, chart: Chart, gutter: float) -> Axes:
    em, soft = sheet.em, sheet.ink["soft"]
    top, height = box.top + 0.6 * em, _plot_height(sheet, box.height)
    up = _ticks_up(sheet, chart, box.height)
    left = box.left + (_TITLE + max(_widest(ruler, up), gutter) + 0.5) * em
    right, middle = box.left + box.width, top + height / 2
    upright = Box(0, 0, 0, height + 1.2 * em)
    cells = [mark for mark in chart.marks if isinstance(mark, Cells)]
    for each in cells:
        if each.key:
            ticks = _ticks(each.key, height / em / 2.2)
            _title(sheet, ruler, (right - 0.6 * em, middle), each.key.title, upright)
            right -= (_TITLE + _widest(ruler, ticks) + 0.3 + _BAR) * em
            _draw_key(sheet, Box(right, top, _BAR * em, height), each, ticks)
    count = (right - left) / em / 5
    across = _ticks(chart.x, count)
    across = _ticks(chart.x, min(count, (right - left) / em / (_widest(ruler, across) + 1.5)))
    width = max(right - left - max(_widest(ruler, across[-1:]) / 2, 0.8) * em, em)

    axes = _bare_axes(sheet, Box(left, top, width, height))
    for share, text in up:
        sheet.text(
            left - 0.5 * em, top + (1 - share) * height, text, _SMALL, ha="right", color=soft
        )
    for share, text in across:
        x = left + share * width
        sheet.text(x, top + height + 0.95 * em, text, _SMALL, ha="center", color=soft)
    _title(sheet, ruler, (box.left + 0.55 * em, middle), chart.y.title, upright)
    below = left + width / 2, top + height + 2.2 * em
    _title(sheet, ruler, below, chart.x.title, Box(0, 0, width + 1.6 * em, 0))
    thin = sheet.points / 16
    if not cells:
        grid = [(0.0, share, 1.0, share) for share, _ in up]
        _strokes(axes, grid, color=sheet.ink["grid"], linewidth=thin, zorder=0.5)
    edges = [(0.0, 0.0, 1.0, 0.0), (0.0, 0.0, 0.0, 1.0)]
    edges += [(share, 0, share, -0.25 * em / height) for share, _ in across]
    edges += [(0, share, -0.25 * em / width, share) for share, _ in up]
    _strokes(axes, edges, color=soft, linewidth=thin, zorder=4)
    return axes


def _future(sheet: Sheet, axes: Axes, chart: Chart) -> Mover | None:
    if (time_at := chart.cursor) is None:
        return None
    veil = Rectangle((0, 0.004), 1, 1, color=sheet.ink["paper"], alpha=0.7, linewidth=0, zorder=3)
    cursor = Line2D([0, 0], [0, 1], color=sheet.ink["soft"], linewidth=sheet.points / 14, zorder=3)
    axes.add_artist(veil)
    axes.add_line(cursor)

    def move(clock: int) -> Sequence[Artist]:
        share = float(chart.x.shares([time_at(clock)])[0])
        veil.set_x(share)
        cursor.set_xdata([share, share])
        for each in (veil, cursor):
            each.set_visible(share < 1)
        return veil, cursor

    return move


def _live(sheet: Sheet, axes: Axes, chart: Chart) -> Mover | None:
    if (marks_at := chart.live) is None:
        return None
    lines = [draw_series(sheet, axes, chart, mark) for mark in marks_at(0)]

    def move(clock: int) -> Sequence[Artist]:
        for line, mark in zip(lines, marks_at(clock), strict=True):
            line.set_data(*points_of(chart, mark))
        return lines

    return move


def draw_chart(
    sheet: Sheet, ruler: Ruler, box: Box, chart: Chart, names_runs: bool, gutter: float
) -> list[Mover | None]:
    taken = _draw_legend(sheet, ruler, box, chart, names_runs)
    below = box._replace(top=box.top + taken, height=box.height - taken)
    axes = _draw_frame(sheet, ruler, below, chart, gutter)
    for mark in chart.marks:
        draw_mark(sheet, axes, chart, mark)
    return [_future(sheet, axes, chart), _live(sheet, axes, chart)]
