"""A scenario as a notebook to read and to change: maths beside plain NumPy."""

import json
import re
from collections.abc import Iterator
from itertools import count

from ..formula.tex import to_latex
from ..runs.plan import Plan
from ..scenario.choices import Choice
from .notebook_code import Function, Listing

Cell = tuple[str, str]
"""A cell's type and its source."""


def _text(words: str) -> str:
    """Anyone's words, so that neither Markdown nor MathJax reads anything into them."""

    def escaped(found: re.Match[str]) -> str:
        entity = f"&#{ord(found[0])};"
        # MathJax looks for its marks in the finished page, but never across elements.
        return f"<span>{entity}</span>" if found[0] in "$\\" else entity

    line = "".join(letter if letter.isprintable() else " " for letter in words)
    return re.sub(r"[!#$&*:<>@\[\\\]_`|~]|(?<=www)\.", escaped, line)


def _maths(choice: Choice) -> str:
    lines = to_latex(choice.definition.formula, dict(choice.definition.switches))
    if len(lines) == 1:
        return f"$${lines[0]}$$"
    aligned = (re.sub(r" (=|\\leftarrow) ", r" &\1 ", line, count=1) for line in lines)
    return "$$\\begin{aligned}\n" + " \\\\\n".join(aligned) + "\n\\end{aligned}$$"


def _opening(plan: Plan) -> str:
    *others, last = (_text(optimizer.label) for optimizer in plan.optimizers)
    names = f"{', '.join(others)} and {last}" if others else last
    title = plan.surface.entry.title if plan.surface.entry else "A surface of your own"
    x, y = plan.start
    return (
        f"# {title}: a race of optimizers\n\n"
        f"This notebook runs {names} for {plan.given.steps:,} steps from ({x:g}, {y:g}). "
        "It retraces a race from Descent Lab, and needs only NumPy and Matplotlib."
    )


def _described(function: Function) -> Iterator[Cell]:
    parts = [f"### {_text(function.title)}", _text(function.idea), _maths(function.choice)]
    yield "markdown", "\n\n".join(filter(None, parts))
    yield "code", function.source


def _cells(plan: Plan) -> Iterator[Cell]:
    listing, rows = Listing(plan), plan.surface.rows
    yield "markdown", _opening(plan)
    yield "code", listing.imports()
    about = f"The loss is the mean of this over {rows:,} rows of data.\n\n" if rows else ""
    yield "markdown", f"## The surface\n\n{about}{_maths(plan.surface.choice)}"
    if rows:
        yield "code", listing.data()
    yield "code", listing.surface()
    yield (
        "markdown",
        "## The rules\n\nEach takes the weights `w`, their gradient `g`, the step `t` (from 1) and "
        "the rate `lr`, and returns the next weights. What it keeps in `state` starts at zero.",
    )
    for rule in listing.rules.values():
        yield from _described(rule)
    if listing.schedules:
        yield "markdown", "## The schedules\n\nEach gives the rate in epoch `e` (from 0)."
    for schedule in listing.schedules.values():
        yield from _described(schedule)
    yield (
        "markdown",
        ("## The race\n\nA run ends early if it overflows, or where the loss is undefined."),
    )
    yield "code", listing.loop()
    yield "code", listing.race()
    yield "markdown", "## The paths and the losses"
    yield "code", listing.plot()
    yield (
        "markdown",
        f"## Something to change\n\nHere is {_text(plan.optimizers[0].label)} at three rates. "
        "How large a rate can it take? Does that depend on the start?",
    )
    yield "code", listing.experiment()


def to_notebook(plan: Plan) -> str:
    cells: list[dict[str, object]] = [
        {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": source}
        | ({"execution_count": None, "outputs": []} if kind == "code" else {})
        for number, (kind, source) in zip(count(1), _cells(plan))
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}, indent=1
    )
