"""How a result is looked at: a link's view, and how a file frames it. It never changes a result."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from ..catalog.surfaces import Domain
from ..experiments.candidates import Criterion
from ..experiments.tuning import BetasField
from ..scenario.inputs import AnyCase, Input, NotSwitch, Number
from ..scenario.models import Interval, Name, rising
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
    projection: dict[Literal["type"], Literal["perspective"]] | None = None
    """Plotly adds this to a camera that has been turned."""


class MapAxis(Input):
    over: Name
    """`lr`, `params.<name>`, `start.x` or `start.y`."""
    first: Annotated[Number, Field(alias="from")]
    to: Number
    scale: Annotated[Literal["linear", "log"], AnyCase] = "linear"


MapField = Literal["settled_at", "final_loss"]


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

    quantity: Annotated[
        str, Field(max_length=200, pattern="^(effective rate|gradient norm|state .+)$")
    ] = "effective rate"
    """What the step panel charts: `effective rate`, `gradient norm` or `state <name>`."""
    map_axes: Annotated[tuple[MapAxis, MapAxis] | None, Field(alias="mapAxes")] = None
    """The map's settings, across and up. Default: the rate and the rule's first setting."""
    map_field: Annotated[MapField, Field(alias="mapField"), AnyCase] = "settled_at"
    """What the map is coloured by."""
    criterion: Annotated[Criterion, AnyCase] = "settled_at"
    """What the tuner and the league judge by."""
    budget: Number | None = None
    """Their trials for each optimizer. It is checked only where they are shown."""
    betas: bool = False
    """Whether the tuner tunes betas too."""
    league_betas: Annotated[BetasField, Field(alias="leagueBetas")] = "first"
    """The betas that the league tunes: none (false), the "first", or two (true)."""

    part: Annotated[Literal["both", "surface", "panel"], AnyCase] = "both"
    """What a file shows: the surface, the panel, or both."""
    size: Annotated[Size, AnyCase] = "slide"
    theme: Annotated[Theme, AnyCase] = "light"

    @field_validator("window")
    @classmethod
    def _rising(cls, window: Domain | None) -> Domain | None:
        return rising(window)
