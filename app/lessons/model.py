"""What a lesson file holds."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from markdown_it.token import Token
from pydantic import BeforeValidator, Field

from ..labs.averages import AveragesRequest
from ..labs.saddles import SaddlesRequest
from ..scenario.inputs import Input
from ..scenario.models import Scenario

SECTIONS = ("predict", "run", "explain", "challenge")

Texts = Annotated[
    list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]
Changes = dict[str, Any]
"""New values by path, such as `run1.lr` or `surface.params.angle`."""
Panel = Literal["race", "step", "rates", "data", "tune", "averages", "saddles"]


class LessonError(ValueError):
    def __init__(self, path: Path, line: int, message: str) -> None:
        super().__init__(f"{path}:{line}: {message}")


class Setup(Input):
    """All that is on screen in a lesson."""

    scenario: Scenario | None = None
    averages: AveragesRequest | None = None
    saddles: SaddlesRequest | None = None


class Front(Setup):
    version: Literal["1"] = "1"
    title: Annotated[str, Field(min_length=1, max_length=120)]
    summary: str = ""
    minutes: Annotated[int, Field(ge=1, le=240)] = 6
    core: bool = True
    """Whether it is part of the workshop plan."""
    controls: Texts = ["lr"]
    panel: Panel = "race"
    axis: Literal["steps", "epochs", "examples"] = "steps"


class Claim(Input):
    say: str
    check: Annotated[Texts, Field(min_length=1)]


class Experiment(Input):
    name: str
    set: Changes = {}
    panel: Panel | None = None
    claims: list[Claim] = []


class Challenge(Input):
    set: Changes = {}
    panel: Panel | None = None
    may_change: Annotated[Texts, Field(min_length=1)]
    goals: Annotated[list[Claim], Field(min_length=1)]
    solution: Changes


@dataclass
class Option:
    text: str
    right: bool


@dataclass
class Lesson:
    name: str
    path: Path
    front: Front
    sections: dict[str, list[Token]]
    options: list[Option]
    experiments: list[Experiment]
    challenge: Challenge
    figures: dict[str, int]
    """Each `{{expression}}`, with its line."""
    lines: dict[tuple[str | int, ...], int]
    """The line of each YAML field, under `front`, `challenge` or an experiment's index."""

    def fault(self, location: tuple[str | int, ...], message: str) -> LessonError:
        while location not in self.lines:
            location = location[:-1]
        return LessonError(self.path, self.lines[location], message)
