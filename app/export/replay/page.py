"""The replay's file, its size, and its frame in a notebook."""

from collections.abc import Sequence
from html import escape

from ...pictures.shown import shown
from ...pictures.view import View
from ...runs.plan import Plan
from ...scenario.job import Job
from ..packing import packed_race


def replay_html(plan: Plan, view: View, sliders: Sequence[str], job: Job) -> str:
    labels = ", ".join(run.label for run in shown(plan, view, job).race.runs)
    return f"<!doctype html><title>Descent Lab</title>{escape(labels)}"


def replay_size(plan: Plan, view: View, sliders: Sequence[str], job: Job) -> int:
    """In bytes, roughly, without making the file."""
    return len(packed_race(shown(plan, view, job).race, False))


def notebook_frame(plan: Plan, view: View, job: Job) -> str:
    """The replay in a frame of its own, so that two in one notebook share nothing."""
    page = escape(replay_html(plan, view, (), job))
    return (
        f'<iframe sandbox="allow-scripts" title="Descent Lab" width="100%" height="600" '
        f'style="border: 0" srcdoc="{page}"></iframe>'
    )
