"""The lessons' pages, their live check, and the instructor's papers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from markupsafe import Markup

from ..export.sources import TEMPLATES
from ..lessons.checks import Report, report
from ..lessons.loader import load_course
from ..lessons.markup import render
from ..lessons.model import Lesson, Setup
from ..lessons.setups import challenge_setup, experiment_setup, setup_for
from ..runs.plan import prepare
from ..scenario.job import Job
from .api import respond
from .errors import RESPONSES, Refused, StrictRoute
from .pages import page

router = APIRouter(route_class=StrictRoute)
# The renderer escapes all of a lesson's own text.
TEMPLATES.filters["markdown"] = lambda content, figures=None: Markup(render(content, figures))


@dataclass
class Answers:
    experiments: list[Mapping[str, str]]
    solution: Mapping[str, str]


class Course:
    def __init__(self, extra: Path | None) -> None:
        self._extra = extra

    @cached_property
    def lessons(self) -> dict[str, Lesson]:
        return load_course(self._extra)

    @cached_property
    def answers(self) -> dict[str, Answers]:
        def figures(lesson: Lesson, setup: Setup) -> Mapping[str, str]:
            return report(lesson, setup, Job()).figures

        return {
            name: Answers(
                [
                    figures(lesson, experiment_setup(lesson, index))
                    for index in range(len(lesson.experiments))
                ],
                figures(lesson, challenge_setup(lesson, solved=True)),
            )
            for name, lesson in self.lessons.items()
        }


def _lessons(request: Request) -> dict[str, Lesson]:
    course: Course = request.app.state.course
    return course.lessons


def _for_script(lesson: Lesson) -> dict[str, Any]:
    def stage(setup: Setup, panel: str | None) -> dict[str, Any]:
        if setup.scenario:
            setup = setup.model_copy(update={"scenario": prepare(setup.scenario).pinned()})
        return {
            "setup": setup.model_dump(mode="json", exclude_none=True),
            "panel": panel or lesson.front.panel,
        }

    return {
        "name": lesson.name,
        "controls": lesson.front.controls,
        "axis": lesson.front.axis,
        "right": [option.right for option in lesson.options].index(True),
        "opening": stage(setup_for(lesson), None),
        "experiments": [
            stage(experiment_setup(lesson, at), each.panel)
            for at, each in enumerate(lesson.experiments)
        ],
        "challenge": stage(challenge_setup(lesson), lesson.challenge.panel),
    }


@router.get("/lessons", include_in_schema=False)
async def index(request: Request) -> Response:
    return page(request, "lessons.html", lessons=list(_lessons(request).values()), missing=None)


@router.get("/lessons/{name}", include_in_schema=False)
async def lesson_page(name: str, request: Request) -> Response:
    lessons = list(_lessons(request).values())
    lesson = _lessons(request).get(name)
    if lesson is None:
        return page(request, "lessons.html", depth=1, status=404, lessons=lessons, missing=name)
    number = list(_lessons(request)).index(name) + 1
    following = lessons[number] if number < len(lessons) else None
    return page(
        request,
        "lesson.html",
        depth=1,
        lesson=lesson,
        number=number,
        following=following,
        data=_for_script(lesson),
    )


@router.post(
    "/api/v1/lessons/{name}/check",
    response_model=Report,
    responses=RESPONSES | {404: {"model": Refused}},
)
async def check_lesson(name: str, setup: Setup, request: Request) -> Response:
    """A lesson's figures, claims and challenge, measured on the given set-up."""
    lesson = _lessons(request).get(name)
    if lesson is None:
        raise HTTPException(404, "There is no such lesson.")
    return await respond(request, lambda job: report(lesson, setup, job))


@router.get("/instructor", include_in_schema=False)
async def plan(request: Request) -> Response:
    return page(request, "instructor.html", lessons=list(_lessons(request).values()))


@router.get("/worksheet", include_in_schema=False)
async def worksheet(request: Request) -> Response:
    return page(request, "worksheet.html", lessons=list(_lessons(request).values()), answers=None)


@router.get("/answer-key", include_in_schema=False)
async def answer_key(request: Request) -> Response:
    state = request.app.state
    answers = await state.dispatcher.run(request, lambda _: state.course.answers, heavy=True)
    return page(
        request, "worksheet.html", lessons=list(_lessons(request).values()), answers=answers
    )
