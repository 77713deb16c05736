"""Every format that a scenario can be exported in."""

import json
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ..experiments.race import race
from ..pictures import style
from ..pictures.shown import shown
from ..pictures.view import View
from ..runs.plan import Plan
from ..scenario.job import Job
from .code import script_parts, to_script
from .encoding import to_json
from .figure import figure, to_html
from .figures.files import race_file
from .table import to_csv

FormatName = Literal["json", "csv", "html", "gif", "figure", "numpy", "pytorch", "notebook", "curl"]
LOCAL_SERVER = "http://127.0.0.1:8000"
_PLOT = """import matplotlib.pyplot as plt

looks = {2!r}
for (label, path), (color, marker) in zip(paths, looks):
    name = " " + label.replace("$", "\\\\$")
    plt.plot(path[:, 0], path[:, 1], color=color, marker=marker, markersize=3, label=name)
plt.gca().set_aspect("equal", "datalim")
plt.xlabel({0!r})
plt.ylabel({1!r})
plt.legend()
plt.show()"""
_MATPLOTLIB_MARKERS = {
    "circle": "o",
    "square": "s",
    "diamond": "D",
    "triangle-up": "^",
    "triangle-down": "v",
}


@dataclass(frozen=True)
class Format:
    suffix: str
    media_type: str
    write: Callable[[Plan, Job], str | bytes]


def to_curl(plan: Plan, server: str = LOCAL_SERVER) -> str:
    body = json.dumps(plan.scenario.model_dump(exclude_none=True))
    address = shlex.quote(f"{server.rstrip('/')}/api/v1/trajectories")
    # On standard input, since a data set is too long for an argument. JSON has no raw line breaks.
    return (
        f"curl {address} -H 'Content-Type: application/json' --data-binary @- <<'END'\n{body}\n"
        "END\n"
    )


def to_notebook(plan: Plan) -> str:
    looks = [
        (style.color(color), _MATPLOTLIB_MARKERS[style.MARKERS[color]]) for color in plan.colors
    ]
    plot = _PLOT.format(*plan.surface.choice.definition.formula.labels, looks)
    sources = [part.strip() for part in (*script_parts(plan, "np"), plot)]
    cells: list[dict[str, object]] = [
        {
            "cell_type": "code",
            "id": f"cell-{index}",
            "metadata": {},
            "execution_count": None,
            "outputs": [],
            "source": source,
        }
        for index, source in enumerate(sources)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": cells},
        indent=1,
    )


FORMATS: dict[FormatName, Format] = {
    "json": Format(".json", "application/json", lambda plan, job: to_json(race(plan, job).reply())),
    "csv": Format(".csv", "text/csv", lambda plan, job: to_csv(race(plan, job))),
    "html": Format(".html", "text/html", lambda plan, job: to_html(race(plan, job), job)),
    "gif": Format(
        ".gif", "image/gif", lambda plan, job: race_file(shown(plan, View(), job), "gif", job)
    ),
    "figure": Format(
        ".plotly",
        "application/json",
        lambda plan, job: to_json(figure(race(plan, job), job, animated=False)),
    ),
    "numpy": Format(".py", "text/plain", lambda plan, _: to_script(plan, "np")),
    "pytorch": Format(".py", "text/plain", lambda plan, _: to_script(plan, "torch")),
    "notebook": Format(".ipynb", "application/x-ipynb+json", lambda plan, _: to_notebook(plan)),
    "curl": Format(".sh", "text/plain", lambda plan, _: to_curl(plan)),
}


def export(plan: Plan, name: FormatName, job: Job) -> bytes:
    content = FORMATS[name].write(plan, job)
    return content.encode() if isinstance(content, str) else content
