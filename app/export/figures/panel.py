"""A panel's parts, side by side in a wide box and stacked in a narrow one."""

import math
from collections.abc import Sequence
from dataclasses import replace

from matplotlib.artist import Artist

from ...pictures.parts import Chart, Panel, Table
from ...pictures.shown import Shown
from .chart import draw_chart, gutter_wanted, legend_height
from .panel_text import Ruler
from .sheet import Box, Mover, Sheet
from .table import draw_table, table_height, table_width

# These are in ems.
_WIDE, _BESIDE, _BETWEEN = 50, 1.8, 0.8
_LOWEST_CHART, _TALLEST_CHART = 15, 21
_NARROWEST_CHART = 22
_TABLE_SHARE = 0.56
"""The most of a row that a table takes from a chart."""


def _height(sheet: Sheet, ruler: Ruler, part: Chart | Table, width: float) -> float:
    if isinstance(part, Table):
        return table_height(sheet, ruler, part, width)
    plot = min(max(0.55 * width, _LOWEST_CHART * sheet.em), _TALLEST_CHART * sheet.em)
    return plot + legend_height(sheet, ruler, part, width, runs=False)


def _widths(sheet: Sheet, ruler: Ruler, panel: Panel, width: float) -> list[float]:
    """Side by side."""
    room = width - _BESIDE * sheet.em * (len(panel.parts) - 1)
    tables = {
        index: min(1.1 * table_width(sheet, ruler, part), _TABLE_SHARE * room)
        for index, part in enumerate(panel.parts)
        if isinstance(part, Table)
    }
    if not (charts := len(panel.parts) - len(tables)):
        return [room / len(tables)] * len(tables)
    rest = (room - sum(tables.values())) / charts
    return [tables.get(index, rest) for index in range(len(panel.parts))]


def _stacked_height(sheet: Sheet, ruler: Ruler, panel: Panel, width: float) -> float:
    heights = [_height(sheet, ruler, part, width) for part in panel.parts]
    return sum(heights) + _BETWEEN * sheet.em * (len(heights) - 1)


def _suits_a_row(sheet: Sheet, ruler: Ruler, panel: Panel, width: float) -> bool:
    tables = (part for part in panel.parts if isinstance(part, Table))
    return width >= _WIDE * sheet.em and all(
        table_width(sheet, ruler, each) <= _TABLE_SHARE * width for each in tables
    )


def _grid(sheet: Sheet, panel: Panel, width: float) -> list[Panel]:
    """Its rows, where it has more charts than fit side by side in a wide box."""
    most, parts = int(width / sheet.em / _NARROWEST_CHART), panel.parts
    if width < _WIDE * sheet.em or len(parts) <= most:
        return []
    across = math.ceil(len(parts) / math.ceil(len(parts) / most))
    return [replace(panel, parts=parts[at : at + across]) for at in range(0, len(parts), across)]


def height_wanted(sheet: Sheet, panel: Panel, width: float) -> float:
    """In inches."""
    if rows := _grid(sheet, panel, width):
        return len(rows) * (height_wanted(sheet, rows[0], width) + _BETWEEN * sheet.em)
    ruler = Ruler(sheet)
    if not _suits_a_row(sheet, ruler, panel, width):
        return _stacked_height(sheet, ruler, panel, width)
    placed = zip(panel.parts, _widths(sheet, ruler, panel, width), strict=True)
    return max(_height(sheet, ruler, *each) for each in placed)


def _row(sheet: Sheet, ruler: Ruler, box: Box, panel: Panel) -> list[Box]:
    boxes, left = [], box.left
    for width in _widths(sheet, ruler, panel, box.width):
        boxes.append(box._replace(left=left, width=width))
        left += width + _BESIDE * sheet.em
    return boxes


def _stack(sheet: Sheet, ruler: Ruler, box: Box, panel: Panel) -> list[Box]:
    """Charts take any height to spare, and all parts share a shortage."""
    heights = [_height(sheet, ruler, part, box.width) for part in panel.parts]
    spare = box.height - _BETWEEN * sheet.em * (len(heights) - 1) - sum(heights)
    gives = [
        height * (spare < 0 or isinstance(part, Chart))
        for part, height in zip(panel.parts, heights, strict=True)
    ]
    boxes, top = [], box.top
    for height, give in zip(heights, gives, strict=True):
        boxes.append(box._replace(top=top, height=height + spare * give / (sum(gives) or 1)))
        top += boxes[-1].height + _BETWEEN * sheet.em
    return boxes


def _boxes(sheet: Sheet, ruler: Ruler, box: Box, panel: Panel) -> list[Box]:
    if rows := _grid(sheet, panel, box.width):
        pitch = (box.height + _BETWEEN * sheet.em) / len(rows)
        first = _row(sheet, ruler, box._replace(height=pitch - _BETWEEN * sheet.em), rows[0])
        boxes = [
            each._replace(top=box.top + at * pitch) for at in range(len(rows)) for each in first
        ]
        return boxes[: len(panel.parts)]
    has_table = any(isinstance(part, Table) for part in panel.parts)
    is_row = box.width >= _WIDE * sheet.em and (
        not has_table or box.height < 0.95 * _stacked_height(sheet, ruler, panel, box.width)
    )
    return (_row if is_row else _stack)(sheet, ruler, box, panel)


def draw_panel(
    sheet: Sheet, box: Box, panel: Panel, shown: Shown | None, with_legend: bool
) -> Mover | None:
    """`with_legend` is false where the sheet already names the runs."""
    ruler = Ruler(sheet)
    found: list[Mover | None] = []
    placed = list(zip(panel.parts, _boxes(sheet, ruler, box, panel), strict=True))
    for part, own in placed:
        if isinstance(part, Table):
            draw_table(sheet, ruler, own, part)
        else:
            # Charts that stand one above the other line up.
            gutter = max(
                gutter_wanted(sheet, ruler, its, other, with_legend)
                for other, its in placed
                if isinstance(other, Chart) and its.left == own.left
            )
            found += draw_chart(sheet, ruler, own, part, with_legend, gutter)
    movers = list(filter(None, found))

    def move(clock: int) -> Sequence[Artist]:
        return [artist for each in movers for artist in each(clock)]

    if shown:
        move(shown.now)
    return move if movers else None
