"""How a result is looked at: a link's view, and how a file frames it. It never changes a result."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from ..catalog.surfaces import Domain
from ..scenario.inputs import AnyCase, Input, NotSwitch, Number
from ..scenario.models import Interval, rising
from .style import Theme

Size = Literal["slide", "page", "column"]


class Point(Input):
    x: Number
    y: Number
    z: Number


class Camera(Input):
    eye: Point
    center: Point
    up: Point


class View(Input):
    mode: Annotated[Literal["panels", "overlay", "3d"], AnyCase] = "panels"
    """The runs side by side, on one plot, or in three dimensions."""
    panel: Annotated[Literal["race", "step", "rates", "data", "tune", "map", "league"], AnyCase] = (
        "race"
    )
    """What is shown below the surface."""
    axis: Annotated[Literal["steps", "epochs", "examples"], AnyCase] = "steps"
    focus: Annotated[int, Field(ge=0), NotSwitch] = 0
    """The index of the run that basins, the inspector and the map follow."""
    window: tuple[Interval, Interval] | None = None
    """The part of the plane that is shown, as [[x from, x to], [y from, y to]]."""
    camera: Camera | None = None
    log_height: Annotated[bool, Field(alias="logHeight")] = True
    basins: bool = False
    seeds: bool = False
    speed: Annotated[float, Field(ge=0.25, le=4), NotSwitch] = 1
    step: Annotated[int, Field(ge=0), NotSwitch] | None = None
    """Where the clock stands. Default: at the end."""

    part: Annotated[Literal["both", "surface", "panel"], AnyCase] = "both"
    """What a file shows: the surface, the panel, or both."""
    size: Annotated[Size, AnyCase] = "slide"
    theme: Annotated[Theme, AnyCase] = "light"

    @field_validator("window")
    @classmethod
    def _rising(cls, window: Domain | None) -> Domain | None:
        return rising(window)
