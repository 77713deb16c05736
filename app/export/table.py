"""A race as CSV, and as a scoreboard for the terminal."""

import csv
import io
from collections.abc import Sequence
from itertools import repeat

from ..experiments.race import Race


def _as_text(label: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return (
        f"'{label}"
        if label.lstrip().startswith(("=", "+", "-", "@")) or label[:1] in ("\t", "\r")
        else label
    )


def to_csv(race: Race) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["label", "step", "x", "y", "loss"])
    for run in race.runs:
        columns = (run.x.tolist(), run.y.tolist(), run.loss.tolist())
        writer.writerows(
            zip(repeat(_as_text(run.label)), range(len(run.x)), *columns, strict=False)
        )
    return text.getvalue()


def _cell(value: object) -> str:
    text = "-" if value is None else f"{value:.5g}" if isinstance(value, float) else str(value)
    return "".join(character if character.isprintable() else " " for character in text)


def aligned(rows: Sequence[Sequence[object]]) -> str:
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def scoreboard(race: Race) -> str:
    rows = [
        (run.label, float(run.loss[-1]), run.reached_at, run.settled_at, run.message)
        for run in race.runs
    ]
    return aligned([("Optimizer", "Final loss", "Reached at", "Settled at", "Verdict"), *rows])
