"""A lesson held against a run: live for the student, and in full for its author."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Literal

from ..formula.errors import FormulaError, suggest
from ..runs.plan import prepare
from ..scenario.inputs import Location, ScenarioError
from ..scenario.job import Job
from .markup import FIGURE
from .measures import Measures
from .model import Claim, Lesson, LessonError, Setup
from .setups import challenge_setup, experiment_setup, is_challenge, setup_for

CONTROLS = (
    "lr",
    "start",
    "noise",
    "steps",
    "seed",
    "batch_size",
    "schedule",
    "rule",
    "tune",
    "axis",
)
_LAB_CONTROLS = ("betas", "bias_correction", "series", "dimension")


@dataclass
class Report:
    figures: dict[str, str]
    claims: list[list[bool]]
    """For each experiment, whether each of its claims holds on this set-up."""
    goals: list[bool]
    challenge: Literal["elsewhere", "open", "solved"]
    """`elsewhere` if the set-up differs from the challenge's in more than it may."""


def report(lesson: Lesson, setup: Setup, job: Job) -> Report:
    measures = Measures(setup, job)

    def holds(claim: Claim) -> bool:
        with suppress(FormulaError):
            return all(map(measures.holds, claim.check))
        return False

    figures = dict.fromkeys(lesson.figures, "–")
    for expression in figures:
        # Experiments may differ in what they put on screen.
        with suppress(FormulaError):
            figures[expression] = measures.text(expression)
    goals = [holds(goal) for goal in lesson.challenge.goals]
    state: Literal["open", "solved"] = "solved" if all(goals) else "open"
    claims = [[holds(claim) for claim in experiment.claims] for experiment in lesson.experiments]
    return Report(figures, claims, goals, state if is_challenge(lesson, setup) else "elsewhere")


@contextmanager
def _blaming(lesson: Lesson, at: Location) -> Iterator[None]:
    try:
        yield
    except (FormulaError, ScenarioError) as error:
        raise lesson.fault(at, str(error)) from None


def _measure(lesson: Lesson, setup: Setup, at: Location) -> Measures:
    with _blaming(lesson, at):
        return Measures(setup, Job())


def _failures(
    lesson: Lesson, claims: list[Claim], measures: Measures, at: Location
) -> Iterator[LessonError]:
    for index, claim in enumerate(claims):
        with _blaming(lesson, (*at, index, "say")):
            said = FIGURE.sub(lambda figure: measures.text(figure[1]), claim.say)
        with _blaming(lesson, (*at, index, "check")):
            failed = [check for check in claim.check if not measures.holds(check)]
        if failed:
            yield lesson.fault((*at, index, "check"), f"'{failed[0]}' does not hold: {said}")


def _unknown_controls(lesson: Lesson, setups: list[Setup]) -> Iterator[LessonError]:
    plans = [prepare(setup.scenario) for setup in setups if setup.scenario]
    choices = [
        choice
        for plan in plans
        for choice in (plan.surface.choice, *(optimizer.rule for optimizer in plan.optimizers))
    ]
    known = [
        *CONTROLS,
        *_LAB_CONTROLS,
        *dict.fromkeys(name for choice in choices for name in choice.settings),
    ]
    for name in lesson.front.controls:
        if name not in known:
            yield lesson.fault(
                ("front", "controls"), f"Unknown control '{name}'. {suggest(name, known)}"
            )


def _mistakes(lesson: Lesson) -> Iterator[LessonError]:
    setups = [experiment_setup(lesson, index) for index in range(len(lesson.experiments))]
    posed, solved = challenge_setup(lesson), challenge_setup(lesson, solved=True)
    yield from _unknown_controls(lesson, [*setups, posed])
    first = _measure(lesson, setup_for(lesson), ("front",))
    screens = [first]
    for index, (experiment, setup) in enumerate(zip(lesson.experiments, setups, strict=True)):
        screens.append(_measure(lesson, setup, (index,)))
        yield from _failures(lesson, experiment.claims, screens[-1], (index, "claims"))
    goals, at = lesson.challenge.goals, ("challenge", "goals")
    screens.append(_measure(lesson, posed, ("challenge", "set")))
    if not list(_failures(lesson, goals, screens[-1], at)):
        yield lesson.fault(at, "The challenge is solved before the student changes anything.")
    yield from _failures(lesson, goals, _measure(lesson, solved, ("challenge", "solution")), at)
    if not is_challenge(lesson, solved):
        yield lesson.fault(
            ("challenge", "solution"),
            "The solution changes something that may_change does not list.",
        )
    for expression, line in lesson.figures.items():
        faults = []
        for screen in screens:
            try:
                screen.value(expression)
            except FormulaError as error:
                faults.append(error.message)
        if len(faults) == len(screens):
            yield LessonError(lesson.path, line, faults[0])


def mistakes(lesson: Lesson) -> list[LessonError]:
    """Run every claim, and prove the challenge solvable and not yet solved."""
    try:
        return list(_mistakes(lesson))
    except LessonError as error:
        return [error]
