"""What stands above the plots: the title, the conditions and the legend."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from matplotlib.lines import Line2D

from .lettering import wrapped
from .sheet import Sheet

_TITLE, _SMALL, _LEADING = 1.2, 0.85, 1.4
_USUAL_LINES = 3


@dataclass
class Entry:
    """Of the legend."""

    marker: dict[str, Any]
    name: str
    settings: str


class Header:
    """Laid out before it is drawn, since its height decides the sheet's."""

    def __init__(
        self,
        sheet: Sheet,
        left: float,
        width: float,
        words: tuple[str, str],
        entries: Sequence[Entry] = (),
        clock: str = "",
    ) -> None:
        """`words` are the title and a note. Room is kept at the top right for `clock`."""
        self._sheet, self._left, self._width = sheet, left, width
        self._strokes: list[Callable[[], object]] = []
        self.bottom = 0.7 * sheet.em
        self.clock_place = left + width, self.bottom + _TITLE * _LEADING * sheet.em / 2
        room = width - (sheet.width_of(clock, _SMALL) + sheet.em if clock else 0)
        for line in wrapped(sheet, words[0], room, _TITLE, True, most=3):
            self._line(line, _TITLE, True, "text")
        for line in wrapped(sheet, words[1], width, _SMALL, most=6):
            self._line(line, _SMALL, False, "soft")
        total = sum(self._entry_width(each, 1) for each in entries)
        self._legend(entries, 1 if total < _USUAL_LINES * width else 0.8)
        self.bottom += 0.5 * sheet.em

    def _put(self, x: float, y: float, text: str, scale: float, bold: bool, color: str) -> None:
        self._strokes.append(partial(self._sheet.text, x, y, text, scale, bold, color=color))

    def _line(self, text: str, scale: float, bold: bool, ink: str) -> None:
        height = scale * _LEADING * self._sheet.em
        self._put(self._left, self.bottom + height / 2, text, scale, bold, self._sheet.ink[ink])
        self.bottom += height

    def _entry_width(self, entry: Entry, scale: float) -> float:
        name = " ".join(wrapped(self._sheet, entry.name, 99))
        words = self._sheet.width_of(name, scale, True) if name else 0
        settings = " ".join(wrapped(self._sheet, entry.settings, 99, most=1))
        return words + self._sheet.width_of(settings, scale * _SMALL) + 1.7 * scale * self._sheet.em

    def _legend(self, entries: Sequence[Entry], scale: float) -> None:
        sheet, em = self._sheet, scale * self._sheet.em
        right, x, y = self._left + self._width, self._left, self.bottom + 0.9 * em
        for entry in entries:
            if x > self._left and x + self._entry_width(entry, scale) > right:
                x, y = self._left, y + _LEADING * em
            self._strokes.append(partial(self._mark, x + 0.45 * em, y, entry.marker))
            x = indent = x + 1.2 * em
            pieces = (
                (entry.name, scale, True, entry.marker["color"]),
                (entry.settings, scale * _SMALL, False, sheet.ink["soft"]),
            )
            for text, size, bold, color in pieces:
                for at, line in enumerate(wrapped(sheet, text, right - indent, size, bold)):
                    width = sheet.width_of(line, size, bold)
                    if at or x + width > right + 1e-6:
                        x, y = indent, y + _LEADING * em
                    self._put(x, y, line, size, bold, color)
                    x += width + 0.5 * em
            x += 0.8 * em
        if entries:
            self.bottom = y + 0.7 * em

    def _mark(self, x: float, y: float, look: dict[str, Any]) -> None:
        across, up = self._sheet.shares(x, y)
        self._sheet.figure.add_artist(Line2D([across], [up], **look))

    def draw(self) -> None:
        for stroke in self._strokes:
            stroke()
