"""A lesson's set-ups: its own, changed by path for each experiment and for the challenge."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..runs.plan import prepare
from ..scenario.inputs import Location, ScenarioError
from .model import Changes, Lesson, Setup

Path = tuple[str | int, ...]


def resolve(path: str) -> Path:
    """`run2.lr` is the second optimizer's rate. A path outside the labs is in the scenario."""
    first, *rest = path.split(".")
    if run := re.fullmatch(r"run([1-9]\d?)", first):
        return ("scenario", "optimizers", int(run[1]) - 1, *rest)
    return (first, *rest) if first in Setup.model_fields else ("scenario", first, *rest)


def _assign(data: Any, path: Path, value: Any) -> None:
    for part in path[:-1]:
        data = data[part] if isinstance(part, int) else data.setdefault(part, {})
    data[path[-1]] = value


def setup_for(lesson: Lesson, *changes: tuple[Location, Changes]) -> Setup:
    """The lesson's set-up with each group of changes, which come with their place in the file."""
    data = lesson.front.model_dump(include=set(Setup.model_fields), exclude_none=True)
    setup = Setup()
    for at, group in ((("front",), {}), *changes):
        for path, value in group.items():
            try:
                _assign(data, resolve(path), value)
            except (LookupError, TypeError, AttributeError):
                raise lesson.fault(
                    (*at, path), f"'{path}' is not a part of this lesson's set-up."
                ) from None
        try:
            setup = Setup.read(data)
            if setup.scenario:
                try:
                    prepare(setup.scenario)
                except ScenarioError as error:
                    raise ScenarioError(
                        ("scenario", *error.location), error.message, error.span
                    ) from None
        except ScenarioError as error:
            blamed = [
                path for path in group if error.location[: len(resolve(path))] == resolve(path)
            ]
            raise lesson.fault(
                (*at, *(blamed[:1] if group else error.location)), str(error)
            ) from None
        data = setup.model_dump(exclude_none=True)
    return setup


def experiment_setup(lesson: Lesson, index: int) -> Setup:
    return setup_for(lesson, ((index, "set"), lesson.experiments[index].set))


def challenge_setup(lesson: Lesson, solved: bool = False) -> Setup:
    solution = lesson.challenge.solution if solved else {}
    return setup_for(
        lesson, (("challenge", "set"), lesson.challenge.set), (("challenge", "solution"), solution)
    )


def _leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, (*path, key))
    else:
        yield path, value


def _essentials(setup: Setup, free: Sequence[Path]) -> dict[Path, Any]:
    data = setup.model_dump(exclude_none=True)
    if setup.scenario:
        # The default target follows the surface, and looks and the view change no result.
        filled = prepare(setup.scenario).scenario.model_copy(
            update={"target": setup.scenario.target}
        )
        looks = {"__all__": {"label", "color"}}
        cosmetic = {"details": True, "surface": {"domain"}, "optimizers": looks}
        data["scenario"] = filled.model_dump(exclude_none=True, exclude=cosmetic)  # type: ignore[arg-type]
    return {
        path: value
        for path, value in _leaves(data)
        if all(path[: len(each)] != each for each in free)
    }


def is_challenge(lesson: Lesson, setup: Setup) -> bool:
    """Whether `setup` differs from the challenge's only where it may."""
    free = [resolve(path) for path in lesson.challenge.may_change]
    return _essentials(setup, free) == _essentials(challenge_setup(lesson), free)
