"""The scenario: one JSON object that the API, the library, links, files and lessons all share."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, GetJsonSchemaHandler, SerializeAsAny, field_validator

from ..catalog.optimizers import RACE
from ..catalog.surfaces import MAX_ROWS
from . import limits
from .inputs import AnyCase, Input, NotSwitch, Number

FORMAT_VERSION = 1

Coordinate = Annotated[float, Field(ge=-limits.COORDINATE, le=limits.COORDINATE), NotSwitch]
Interval = tuple[Coordinate, Coordinate]
Positive = Annotated[float, Field(gt=0), NotSwitch]
Count = Annotated[int, Field(ge=1, le=10**9), NotSwitch]
Seed = Annotated[int, Field(ge=0, le=limits.SEED), NotSwitch]
Name = Annotated[str, Field(max_length=80)]
Params = Annotated[dict[Name, SerializeAsAny[float | bool]], Field(max_length=64)]
Column = Annotated[
    list[Annotated[float, Field(ge=-limits.COORDINATE, le=limits.COORDINATE)]],
    Field(min_length=1, max_length=MAX_ROWS, fail_fast=True),
]


def rising(ranges: tuple[Interval, Interval] | None) -> tuple[Interval, Interval] | None:
    if any(high - low < 1e-12 * max(1, abs(low)) for low, high in ranges or ()):
        raise ValueError("Each range goes from low to high, as in [[-3, 3], [-3, 3]]")
    return ranges


class Named(Input):
    """A choice from the catalogue, for which a bare name may stand."""

    name: Name | None = None
    """An entry of the catalogue, in any letter case."""
    params: Params = Field(default_factory=dict)

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        described = handler(schema)
        handler.resolve_ref_schema(described)["type"] = ["object", "string"]
        return described


class SurfaceSpec(Named):
    formula: str | None = None
    """A typed surface in x and y, in place of a name."""
    domain: tuple[Interval, Interval] | None = None
    """The view, as [[x from, x to], [y from, y to]]. Paths are never clamped to it."""
    data: Annotated[dict[Name, Column], Field(max_length=8)] | None = None
    """Your own rows for a data surface, by column."""

    @field_validator("domain")
    @classmethod
    def _rising(cls, domain: tuple[Interval, Interval] | None) -> tuple[Interval, Interval] | None:
        return rising(domain)


class ScheduleSpec(Named):
    formula: str | None = None
    """A typed schedule in lr and e, in place of a name."""
    unit: Annotated[Literal["epoch", "step"], AnyCase] = "epoch"
    """What e counts."""


class OptimizerSpec(Named):
    rule: str | None = None
    """A typed update rule, in place of a name."""
    lr: Annotated[float, Field(ge=0), NotSwitch] | None = None
    """The learning rate. The default suits the surface."""
    label: Annotated[str, Field(max_length=limits.LABEL_LENGTH)] | None = None
    color: Annotated[int, Field(ge=0, lt=limits.OPTIMIZERS), NotSwitch] | None = None
    """Which of the twelve colours and markers it is drawn in. Default: the first that is free."""
    schedule: ScheduleSpec | None = None
    batch_size: Count | None = None
    """Rows in each step, on a data surface. Overrides the scenario's."""
    clip_value: Positive | None = None
    """Limits each component of the gradient."""
    clip_norm: Positive | None = None
    """Limits the gradient's length, after clip_value."""

    @property
    def typed_length(self) -> int:
        """The characters of its rule and its schedule that have to be compiled."""
        return len(self.rule or "") + len((self.schedule and self.schedule.formula) or "")


class Scenario(Input):
    """An experiment. Every field has a default, so `{}` runs."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "surface": {"name": "bowl", "params": {"condition": 25}},
                    "start": [-4, 1],
                    "steps": 100,
                    "optimizers": ["gd", {"name": "momentum", "lr": 0.07, "params": {"beta": 0.8}}],
                }
            ]
        }
    )

    version: Annotated[int, NotSwitch] = FORMAT_VERSION
    surface: SurfaceSpec = Field(default_factory=lambda: SurfaceSpec(name="bowl"))
    start: tuple[Coordinate, Coordinate] | None = None
    steps: Annotated[int, Field(ge=1, le=limits.STEPS), NotSwitch] = 300
    optimizers: list[OptimizerSpec] = Field(
        default_factory=lambda: [OptimizerSpec(name=name) for name in RACE],
        min_length=1,
        max_length=limits.OPTIMIZERS,
        fail_fast=True,
    )
    noise: Annotated[float, Field(ge=0, le=limits.COORDINATE), NotSwitch] = 0
    """The standard deviation of Gaussian noise on each component of the gradient."""
    seed: Seed = 0
    """Decides the noise and the shuffles, which all optimizers share."""
    target: Number | None = None
    """The loss that counts as arrived. Default: the lowest known minimum plus 0.001."""
    batch_size: Count | None = None
    """Rows in each step, on a data surface. Default: all."""
    steps_per_epoch: Count = 10
    """The length of a schedule's epoch on a surface without data."""
    details: bool = False
    """Adds gradients, rates, updates, curvature and the rule's state at each step."""

    @field_validator("version")
    @classmethod
    def _readable(cls, version: int) -> int:
        if version != FORMAT_VERSION:
            raise ValueError(
                f"This release reads format version {FORMAT_VERSION}, not {version}. "
                "A later version needs a newer Descent Lab"
            )
        return version

    def core(self) -> "Scenario":
        """The scenario alone, without the fields that a request adds to it."""
        if type(self) is Scenario:
            return self
        return Scenario.model_construct(
            **{name: getattr(self, name) for name in Scenario.model_fields}
        )
