"""A race as CSV, and any table as text or HTML."""

import csv
import io
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from ..experiments.race import Race


def _as_text(label: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return (
        f"'{label}"
        if label.lstrip().startswith(("=", "+", "-", "@")) or label[:1] in ("\t", "\r")
        else label
    )


def to_csv(race: Race) -> bytes:
    file = io.BytesIO()
    # The byte-order mark tells Excel that this is UTF-8.
    with io.TextIOWrapper(file, "utf-8-sig", newline="", write_through=True) as text:
        writer = csv.writer(text)
        writer.writerow(["label", "step", "x", "y", "loss"])
        for run in race.runs:
            label = _as_text(run.label)
            points = zip(run.x.tolist(), run.y.tolist(), run.loss.tolist(), strict=True)
            # A generator, so that other threads get their turn between rows.
            writer.writerows((label, step, *point) for step, point in enumerate(points))
        return file.getvalue()


def _cell(value: object) -> str:
    text = "-" if value is None else f"{value:.5g}" if isinstance(value, float) else str(value)
    return "".join(character if character.isprintable() else " " for character in text)


def _aligned(rows: Sequence[Sequence[object]]) -> str:
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _tagged(tag: str, values: Sequence[object], more: str = "") -> str:
    return "".join(f"<{tag}{more}>{escape(_cell(value))}</{tag}>" for value in values)


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    notes: Sequence[str] = ()

    def text(self) -> str:
        rows = [self.headings, *self.rows] if self.headings else self.rows
        return "\n\n".join(filter(None, [_aligned(rows), "\n".join(map(_cell, self.notes))]))

    def html(self) -> str:
        left = ' style="text-align: left"'
        head = f"<thead><tr>{_tagged('th', self.headings, left)}</tr></thead>" * bool(self.headings)
        body = "".join(f"<tr>{_tagged('td', row, left)}</tr>" for row in self.rows)
        # The classes keep MathJax from reading a label's dollars.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<table>{head}<tbody>{body}</tbody></table>{_tagged('p', self.notes)}</div>"
        )
