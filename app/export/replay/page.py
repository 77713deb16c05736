"""The replay's file, its size, and its frame in a notebook."""

import base64
import math
import zlib
from collections.abc import Sequence
from functools import cache
from html import escape
from itertools import combinations

from ...pictures.view import View
from ...runs.plan import Plan
from ...scenario.inputs import ScenarioError
from ...scenario.job import Job
from ..sources import PLOTLY, TEMPLATES
from . import bundle
from .recording import Recording

MOST_BYTES = 20_000_000
_SAMPLES = (0.15, 0.5, 0.85)
"""Where along a slider the size of a race is tried."""


def _squeezed(content: bytes) -> str:
    """As base64, in which no text of a user's can close a tag."""
    return base64.b64encode(zlib.compress(content)).decode()


@cache
def _plotly() -> str:
    return _squeezed(PLOTLY.read_bytes())


@cache
def _page_code() -> dict[str, str]:
    return {
        "styles": _squeezed(bundle.styles().encode()),
        "script": _squeezed(bundle.script().encode()),
    }


def _page(recording: Recording, recorded: str) -> str:
    view = recording.view
    return TEMPLATES.get_template("replay.html").render(
        **_page_code(),
        plotly=_plotly() if view.mode == "3d" else "",
        recording=recorded,
        has_sliders=bool(recording.sliders),
        # Where none was asked for, the reader's own applies.
        theme=view.theme if "theme" in view.model_fields_set else "",
    )


def _within_limit(size: float) -> int:
    if size > MOST_BYTES:
        raise ScenarioError(
            (),
            f"This replay would take at least {math.ceil(size / 1e6)} MB; the limit is "
            f"{MOST_BYTES // 10**6} MB. Use fewer sliders, steps or optimizers.",
        )
    return round(size)


def _estimate(recording: Recording) -> int:
    """From what a few stops add: along each slider, and then off both."""
    sliders, known = recording.sliders, len(_squeezed(recording.packed()))
    total = _within_limit(len(_page(recording, "")) + known)
    others = [[stop for stop in slider.stops if stop != slider.own] for slider in sliders]
    movable = [index for index, stops in enumerate(others) if stops]
    for moved in [*combinations(movable, 1), *combinations(movable, 2)]:
        tried = {
            tuple(
                stops[int(share * len(stops))] if index in moved else sliders[index].own
                for index, stops in enumerate(others)
            )
            for share in _SAMPLES
        }
        for values in sorted(tried):
            recording.add(values)
        before, known = known, len(_squeezed(recording.packed()))
        count = math.prod(len(others[index]) for index in moved)
        total = _within_limit(total + (known - before) * count / len(tried))
    return total


def replay_size(plan: Plan, view: View, sliders: Sequence[str], job: Job) -> int:
    """In bytes, within about a quarter, without making the file."""
    return _estimate(Recording(plan, view, sliders, job))


def replay_html(plan: Plan, view: View, sliders: Sequence[str], job: Job) -> str:
    """`sliders` holds at most two paths, such as `run2.lr` and `surface.params.angle`."""
    recording = Recording(plan, view, sliders, job)
    if sliders:
        _estimate(recording)
        recording.complete()
    page = _page(recording, _squeezed(recording.packed()))
    _within_limit(len(page))
    return page


def notebook_frame(plan: Plan, view: View, job: Job) -> str:
    """The replay in a frame of its own, so that two in one notebook share nothing."""
    page = escape(replay_html(plan, view, (), job))
    return (
        f'<iframe sandbox="allow-scripts" title="Descent Lab" width="100%" height="600" '
        f'style="border: 0" srcdoc="{page}"></iframe>'
    )
