"""A table with rules above and below, as in a paper. It shrinks or splits until it fits."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from ...pictures.parts import Cell, Table
from .panel_text import Ruler
from .sheet import Box, Sheet

_PRINT, _DETAIL = 0.92, 0.82
# These are in ems of the table's own print.
_GAP, _BADGE, _LEADING, _PADDING = 1.1, 1.2, 1.22, 0.5
_NARROWEST, _WIDEST_LABEL = 9, 22
_SPACE = 0.4
_MOST_LINES = 6
_READABLE = 5
"""In points."""
_BETWEEN_BLOCKS = 1.2


class _Printed(NamedTuple):
    text: str
    scale: float
    indent: float = 0
    """Above zero, it goes on with the line before."""


@dataclass
class _Layout:
    table: Table
    scale: float
    widths: list[float]
    lines: list[list[list[_Printed]]]
    """By row and column, with the headings first."""

    @property
    def heights(self) -> list[float]:
        return [
            _PADDING
            + _LEADING * max(1, *(sum(x.scale for x in cell if not x.indent) for cell in row))
            for row in self.lines
        ]


def _natural_widths(ruler: Ruler, table: Table) -> list[float]:
    def width(cell: Cell, is_heading: bool) -> float:
        text = ruler.width(cell.text, is_heading or cell.best)
        if cell.badge is not None:
            text = min(text, _WIDEST_LABEL) + _BADGE
        detail = _DETAIL * ruler.width(cell.detail)
        if detail and not is_heading:
            text += _SPACE + detail
        return max(text, detail)

    return [
        max(width(cell, row == 0) for row, cell in enumerate(column))
        for column in zip(table.headings, *table.rows, strict=True)
    ]


def _widest_allowed(widths: list[float], room: float) -> float:
    """The widest columns give way first."""
    for index, width in enumerate(sorted(widths)):
        if width > (share := room / (len(widths) - index)):
            return share
        room -= width
    return float("inf")


def _lines(ruler: Ruler, cell: Cell, width: float, is_heading: bool) -> list[_Printed]:
    is_label = cell.badge is not None
    most = 3 if is_label else _MOST_LINES
    text = ruler.wrapped(cell.text, width - _BADGE * is_label, most, is_heading or cell.best)
    detail = ruler.wrapped(cell.detail, width / _DETAIL, _MOST_LINES)
    indent = ruler.width(cell.text, cell.best) + _SPACE
    is_beside = len(text) == 1 and indent + _DETAIL * ruler.width(cell.detail) <= width + 1e-6
    details = [_Printed(line, _DETAIL, indent * (is_beside and not is_heading)) for line in detail]
    return [_Printed(line, 1) for line in text] + details or [_Printed("", 1)]


def _largest_scale(sheet: Sheet, natural: list[float], width: float) -> float:
    """At which columns of these widths fit, once the wide ones are wrapped."""
    return min(_PRINT, width / sheet.em / sum(min(each, _NARROWEST) + _GAP for each in natural))


def _layout(sheet: Sheet, ruler: Ruler, table: Table, width: float, scale: float) -> _Layout:
    natural = _natural_widths(ruler, table)
    room = width / (scale * sheet.em) - _GAP * len(natural)
    widest = _widest_allowed(natural, room)
    widths = [min(each, widest) for each in natural]
    lines = [
        [_lines(ruler, *each, at == 0) for each in zip(row, widths, strict=True)]
        for at, row in enumerate([table.headings, *table.rows])
    ]
    spare = (room - sum(widths)) / len(widths)
    return _Layout(table, scale, [each + spare for each in widths], lines)


def _height(sheet: Sheet, blocks: list[_Layout]) -> float:
    ems = sum(sum(block.heights) + _BETWEEN_BLOCKS for block in blocks) - _BETWEEN_BLOCKS
    return ems * blocks[0].scale * sheet.em


def _fitted(
    sheet: Sheet, ruler: Ruler, tables: list[Table], width: float, height: float
) -> list[_Layout]:
    """One below the other, in the same print."""
    scale = min(_largest_scale(sheet, _natural_widths(ruler, each), width) for each in tables)
    while True:
        blocks = [_layout(sheet, ruler, each, width, scale) for each in tables]
        if _height(sheet, blocks) <= height or scale < 0.1:
            return blocks
        scale *= 0.94


def _of_columns(table: Table, columns: list[int]) -> Table:
    headings, *rows = ([row[at] for at in columns] for row in [table.headings, *table.rows])
    numeric = tuple(place for place, at in enumerate(columns) if at in table.numeric)
    return Table(headings, rows, numeric)


def _split(sheet: Sheet, ruler: Ruler, table: Table, width: float) -> list[Table]:
    """The fewest blocks of columns that can be read. Each repeats the first column."""
    natural = _natural_widths(ruler, table)
    has_details = any(cell.detail for row in [table.headings, *table.rows] for cell in row)
    least = _READABLE / sheet.points / (_DETAIL if has_details else 1)
    others = range(1, len(natural))
    for count in others:
        size = math.ceil(len(others) / count)
        groups = [[0, *others[at : at + size]] for at in range(0, len(others), size)]
        if all(
            _largest_scale(sheet, [natural[at] for at in each], width) >= least for each in groups
        ):
            return [_of_columns(table, each) for each in groups]
    return [table]


def _blocks(sheet: Sheet, ruler: Ruler, table: Table, width: float, height: float) -> list[_Layout]:
    tables = _split(sheet, ruler, table, width)
    # Where the height is fixed, blocks may need smaller print than the whole does.
    choices = [[table], tables] if len(tables) > 1 else [tables]
    fitted = (_fitted(sheet, ruler, each, width, height) for each in choices)
    return max(fitted, key=lambda blocks: blocks[0].scale)


def table_width(sheet: Sheet, ruler: Ruler, table: Table) -> float:
    """In inches, with nothing wrapped or shrunk."""
    return sum(each + _GAP for each in _natural_widths(ruler, table)) * _PRINT * sheet.em


def table_height(sheet: Sheet, ruler: Ruler, table: Table, width: float) -> float:
    return _height(sheet, _blocks(sheet, ruler, table, width, math.inf)) + 1e-6


def _rule(sheet: Sheet, box: Box, y: float, ink: str, weight: float) -> None:
    ends = zip(sheet.shares(box.left, y), sheet.shares(box.left + box.width, y), strict=True)
    look = Line2D(*ends, color=sheet.ink[ink], linewidth=weight * sheet.points)
    look.set_solid_capstyle("butt")
    sheet.figure.add_artist(look)


def _wash(sheet: Sheet, box: Box) -> None:
    left, top = sheet.shares(box.left, box.top)
    right, bottom = sheet.shares(box.left + box.width, box.top + box.height)
    wash = Rectangle((left, bottom), right - left, top - bottom, linewidth=0, zorder=0.5)
    wash.set_facecolor(sheet.ink["good-wash"])
    sheet.figure.add_artist(wash)


def _draw_cell(
    sheet: Sheet, box: Box, cell: Cell, lines: list[_Printed], scale: float, look: tuple[bool, bool]
) -> None:
    (is_heading, is_numeric), em = look, scale * sheet.em
    x = box.left + (box.width - _GAP * em / 2 if is_numeric else _GAP * em / 2)
    y = box.top + _PADDING * em / 2
    if cell.best:
        _wash(sheet, box)
    if cell.badge is not None:
        across, up = sheet.shares(x + 0.4 * em, y + _LEADING * em / 2)
        marker = sheet.marker(cell.badge)
        marker["markersize"] *= scale
        sheet.figure.add_artist(Line2D([across], [up], **marker))
        x += _BADGE * em
    for text, size, indent in lines:
        if not indent:
            baseline, y = y + 0.95 * size * em, y + _LEADING * size * em
        ink = "soft" if size < 1 else "good" if cell.best else cell.ink
        bold = size == 1 and (is_heading or cell.best)
        place = {"ha": "right" if is_numeric else "left", "va": "baseline", "color": sheet.ink[ink]}
        sheet.text(x + indent * em, baseline, text, scale * size, bold, **place)


def _draw_block(sheet: Sheet, box: Box, layout: _Layout) -> None:
    table, em, top = layout.table, layout.scale * sheet.em, box.top
    rows = zip([table.headings, *table.rows], layout.lines, layout.heights, strict=True)
    for at, (row, lines, height) in enumerate(rows):
        _rule(sheet, box, top, *(("soft", 0.08), ("soft", 0.04), ("grid", 0.05))[min(at, 2)])
        left = box.left
        for column, cell in enumerate(row):
            own = Box(left, top, (layout.widths[column] + _GAP) * em, height * em)
            look = at == 0, column in table.numeric
            _draw_cell(sheet, own, cell, lines[column], layout.scale, look)
            left += own.width
        top += height * em
    _rule(sheet, box, top, "soft", 0.08)


def draw_table(sheet: Sheet, ruler: Ruler, box: Box, table: Table) -> None:
    top = box.top
    for block in _blocks(sheet, ruler, table, box.width, box.height):
        _draw_block(sheet, box._replace(top=top), block)
        top += _height(sheet, [block]) + _BETWEEN_BLOCKS * block.scale * sheet.em
