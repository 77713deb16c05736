"""A race as CSV, and as a scoreboard for the terminal."""

import csv
import io
from collections.abc import Sequence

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
