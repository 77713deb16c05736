"""The formats that results are written in. Those who draw are imported when first asked."""

# ruff: noqa: PLC0415

import json
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Literal, TypeVar

from ..experiments.race import race
from ..pictures.shown import shown
from ..pictures.view import View
from ..runs.plan import Plan
from ..scenario.job import Job
from ..surfaces.grid import SurfaceGrid
from .code import to_script
from .encoding import to_json
from .figure import figure
from .notebook import to_notebook
from .table import to_csv
from .wishes import Wishes

Subject = TypeVar("Subject")
Picture = Literal["png", "svg", "pdf", "gif"]
LOCAL_SERVER = "http://127.0.0.1:8000"
_STILLS: dict[Picture, str] = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="{theme}">
<title>Descent Lab</title>
<link rel="icon" href="data:,">
<style>body > svg {{ display: block; margin: auto; max-width: 100%; height: auto }}</style>
<body>
{svg}
</html>
"""


@dataclass(frozen=True)
class Format(Generic[Subject]):
    suffix: str
    media_type: str
    write: Callable[[Subject, Wishes, Job], str | bytes]
    slides: bool = False
    """Whether it can carry sliders."""


def to_curl(plan: Plan, server: str = LOCAL_SERVER) -> str:
    body = json.dumps(plan.scenario.model_dump(exclude_none=True))
    address = shlex.quote(f"{server.rstrip('/')}/api/v1/trajectories")
    # On standard input, since a data set is too long for an argument. JSON has no raw line breaks.
    return (
        f"curl {address} -H 'Content-Type: application/json' --data-binary @- <<'END'\n{body}\n"
        "END\n"
    )


def _picture(name: Picture, subject: Any, wishes: Wishes, job: Job) -> bytes:
    from .figures import files

    view = wishes.view
    if isinstance(subject, Plan):
        return files.race_file(shown(subject, view, job), name, job)
    if isinstance(subject, SurfaceGrid):
        return files.surface_file(subject, view, name, job)
    from ..pictures.results import panel_for

    return files.panel_file(panel_for(subject, view, job), view, name, job)


def _page(subject: object, wishes: Wishes, job: Job) -> str:
    svg = _picture("svg", subject, wishes, job).decode()
    return _PAGE.format(theme=wishes.view.theme, svg=svg[svg.index("<svg") :])


def _replay(plan: Plan, wishes: Wishes, job: Job) -> str:
    from .replay import page

    return page.replay_html(plan, wishes.view, wishes.sliders, job)


def replay_size(plan: Plan, wishes: Wishes, job: Job) -> int:
    from .replay import page

    return page.replay_size(plan, wishes.view, wishes.sliders, job)


def replay_frame(plan: Plan, view: View) -> str:
    from .replay import page

    return page.notebook_frame(plan, view, Job())


_PICTURES: dict[str, Format[Any]] = {
    name: Format(f".{name}", media_type, partial(_picture, name))
    for name, media_type in _STILLS.items()
}


def still_formats(
    encode: Callable[[Subject], bytes] = to_json,
) -> Mapping[str, Format[Subject]]:
    """For a result that does not move."""
    return {
        "json": Format(".json", "application/json", lambda result, *_: encode(result)),
        **_PICTURES,
        "html": Format(".html", "text/html", _page),
    }


# Of those that share a suffix, it chooses the first.
RACE_FORMATS: Mapping[str, Format[Plan]] = {
    "json": Format(
        ".json", "application/json", lambda plan, _, job: to_json(race(plan, job).reply())
    ),
    **_PICTURES,
    "gif": Format(".gif", "image/gif", partial(_picture, "gif")),
    "html": Format(".html", "text/html", _replay, slides=True),
    "csv": Format(".csv", "text/csv", lambda plan, _, job: to_csv(race(plan, job))),
    "numpy": Format(".py", "text/plain", lambda plan, *_: to_script(plan, "np")),
    "pytorch": Format(".py", "text/plain", lambda plan, *_: to_script(plan, "torch")),
    "notebook": Format(".ipynb", "application/x-ipynb+json", lambda plan, *_: to_notebook(plan)),
    "figure": Format(
        ".plotly",
        "application/json",
        lambda plan, _, job: to_json(figure(race(plan, job), job, animated=False)),
    ),
    "curl": Format(".sh", "text/plain", lambda plan, *_: to_curl(plan)),
}
