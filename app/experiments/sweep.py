"""One optimizer run over a line or a grid of settings."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field

from ..catalog.parameters import RATE, Parameter
from ..engine.instructions import Floats, Integers
from ..formula.errors import suggest
from ..runs.plan import Plan, prepare
from ..runs.simulation import Simulation
from ..runs.verdict import OUTCOMES
from ..scenario import limits
from ..scenario.inputs import AnyCase, Input, Location, NotSwitch, Number, ScenarioError
from ..scenario.job import Job
from ..scenario.models import Name, OptimizerSpec, Scenario
from ..surfaces.critical_points import Points
from ..surfaces.grid import CriticalPoint, listed
from ..surfaces.survey import survey_work

FieldName = Literal[
    "final_x", "final_y", "final_loss", "reached_at", "settled_at", "rested_at", "outcome", "basin"
]
_COORDINATE = (-limits.COORDINATE, limits.COORDINATE)
_SETTINGS = {
    "start.x": Parameter("start.x", 0, "", allowed=_COORDINATE),
    "start.y": Parameter("start.y", 0, "", allowed=_COORDINATE),
    "lr": RATE,
    "seed": Parameter("seed", 0, "", allowed=(0, limits.SEED), kind="integer"),
}
_Reached = tuple[Integers, Points] | None
"""Some cells, and the minima that their basins index."""
_PLAN_WORK = 30_000_000
_CURE = "Use fewer cells, steps or rows."


class AxisSpec(Input):
    model_config = ConfigDict(serialize_by_alias=True)

    over: Name
    """`start.x`, `start.y`, `lr`, `seed` or `params.<name>`."""
    first: Annotated[Number, Field(alias="from")]
    to: Number
    count: Annotated[int, Field(ge=1, le=limits.AXIS_COUNT), NotSwitch] = 64
    scale: Annotated[Literal["linear", "log"], AnyCase] = "linear"
    rounded: bool = False
    """Round each value to the digits that set it apart from its neighbours."""


class SweepRequest(Scenario):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "optimizers": ["momentum"],
                    "axes": [
                        {"over": "lr", "from": 0.01, "to": 2, "count": 6, "scale": "log"},
                        {"over": "params.beta", "from": 0, "to": 0.9, "count": 4},
                    ],
                    "fields": ["settled_at", "outcome"],
                }
            ]
        }
    )

    optimizers: list[OptimizerSpec] = Field(
        default_factory=lambda: [OptimizerSpec(name="gd")], min_length=1, max_length=1
    )
    axes: Annotated[list[AxisSpec], Field(min_length=1, max_length=2)]
    fields: Annotated[list[Annotated[FieldName, AnyCase]], Field(min_length=1, max_length=16)] = [
        "final_loss",
        "settled_at",
        "outcome",
    ]


@dataclass
class Axis:
    spec: AxisSpec
    input: str
    """The kernel's name for it."""
    values: Floats

    @property
    def needs_own_plan(self) -> bool:
        """Whether it changes what all the lanes of a block share."""
        return self.input == "seed" or self.input.startswith("surface.")


@dataclass
class Sweep:
    """`result["final_loss"]` is indexed `[j, i]`: the second axis, then the first."""

    scenario: Scenario
    axes: list[Axis]
    arrays: dict[str, NDArray[Any]]
    """NaN stands for none, and `outcome` indexes `verdict.OUTCOMES`."""
    minima: list[CriticalPoint]
    """What `basin` indexes."""

    def __getitem__(self, field: str) -> NDArray[Any]:
        array = self.arrays[field]
        return np.array(OUTCOMES, dtype=object)[array] if field == "outcome" else array


def _setting(over: str, plan: Plan, at: Location) -> tuple[str, Parameter]:
    optimizer = plan.optimizers[0]
    known = {name: (name, parameter) for name, parameter in _SETTINGS.items()}
    # A name that several of them use means the optimizer's.
    for choice in (plan.surface.choice, optimizer.schedule, optimizer.rule):
        for name, parameter in choice.parameters.items():
            if not isinstance(choice.settings[name], bool):
                known[f"params.{name}"] = f"{choice.definition.prefix}.{name}", parameter
    if found := known.get(over) or known.get(over.lower()):
        return found
    raise ScenarioError((*at, "over"), f"'{over}' cannot be swept here. {suggest(over, known)}")


def _axis(spec: AxisSpec, plan: Plan, at: Location) -> Axis:
    name, parameter = _setting(spec.over, plan, at)
    for field, end in (("from", spec.first), ("to", spec.to)):
        if fault := parameter.fault(end):
            raise ScenarioError((*at, field), fault)
        if spec.scale == "log" and end <= 0:
            raise ScenarioError((*at, field), "A log scale needs both ends above zero.")
    values = (np.geomspace if spec.scale == "log" else np.linspace)(spec.first, spec.to, spec.count)
    if spec.rounded and spec.count > 2 and spec.first != spec.to:
        decimals = np.ceil(-np.log10(np.abs(np.gradient(values)).clip(1e-300) / 5)).astype(int)
        values[1:-1] = list(map(round, values.tolist(), decimals.tolist()))[1:-1]
    return Axis(spec, name, values.round() if parameter.kind == "integer" else values)


def _variant(plan: Plan, settings: dict[str, float]) -> Plan:
    """The plan on a surface with other parameters. The rate and the start stay as they were."""
    if not settings:
        return plan
    surface = plan.given.surface.model_copy(
        update={"params": plan.surface.choice.settings | settings}
    )
    return prepare(
        plan.scenario.model_copy(update={"surface": surface, "target": plan.given.target})
    )


def _renumber(basins: Floats, reached: list[_Reached]) -> list[CriticalPoint]:
    """Each value of a surface's parameter has minima of its own. List those that were reached."""
    numbers: dict[CriticalPoint, int] = {}
    for cells, minima in filter(None, reached):
        found = cells[np.isfinite(basins[cells])]
        used, which = np.unique(basins[found].astype(np.int64), return_inverse=True)
        new = [numbers.setdefault(point, len(numbers)) for point in listed(minima[used])]
        basins[found] = np.array(new)[which]
    return list(numbers)


def sweep(request: SweepRequest, job: Job) -> Sweep:
    plan = prepare(request)
    axes = [_axis(spec, plan, ("axes", index)) for index, spec in enumerate(request.axes)]
    if len({axis.input for axis in axes}) < len(axes):
        raise ScenarioError(("axes", 1, "over"), "The two axes must sweep different settings.")
    shape = tuple(len(axis.values) for axis in reversed(axes))
    if math.prod(shape) > limits.CELLS:
        raise ScenarioError(
            ("axes",), f"That is {math.prod(shape):,} cells; the limit is {limits.CELLS:,}."
        )
    fields = tuple(dict.fromkeys(request.fields))
    # Each axis with the distance between its neighbouring cells.
    strided = list(zip(axes, (1, len(axes[0].values)), strict=False))
    outer = [(axis, stride) for axis, stride in strided if axis.needs_own_plan]
    inner = [(axis, stride) for axis, stride in strided if not axis.needs_own_plan]
    varying = frozenset(axis.input for axis, _ in inner)
    lanes, plans = (math.prod(len(axis.values) for axis, _ in part) for part in (inner, outer))
    model = Simulation(plan, plan.optimizers[0], fields, varying)

    def simulate(own: Plan) -> Simulation:
        return model if own is plan else Simulation(own, own.optimizers[0], fields, varying)

    rows = [float(axis.values.max()) for axis in axes if axis.input == "surface.rows"]
    costliest = simulate(_variant(plan, {"rows": rows[0]} if rows else {}))
    pieces = list(costliest.slices(lanes))
    costs = [costliest.work(piece.stop - piece.start) for piece in pieces]
    resurveys = any(axis.input != "seed" for axis, _ in outer)
    survey = survey_work(costliest.plan.surface) + _PLAN_WORK if resurveys else 0
    job.charge(plans * (sum(costs) + len(pieces) * survey), _CURE)
    arrays: dict[str, NDArray[Any]] = {
        name: np.empty(math.prod(shape), np.int8 if name == "outcome" else np.float64)
        for name in fields
    }

    renumbers = resurveys and "basin" in fields

    def fill(picks: tuple[int, ...], piece: slice) -> _Reached:
        chosen = {
            axis.input: float(axis.values[pick])
            for (axis, _), pick in zip(outer, picks, strict=True)
        }
        seed = int(chosen.pop("seed", request.seed))
        own = _variant(
            plan, {name.removeprefix("surface."): value for name, value in chosen.items()}
        )
        step = inner[0][1] if len(inner) == 1 else 1
        cells = np.arange(piece.start, piece.stop) * step + sum(
            pick * stride for (_, stride), pick in zip(outer, picks, strict=True)
        )
        values = {
            axis.input: axis.values[cells // stride % len(axis.values)] for axis, stride in inner
        }
        for name, found in simulate(own).fields(values, seed).items():
            arrays[name][cells] = found
        return (cells, own.surface.minima) if renumbers else None

    tasks: list[tuple[int, Callable[[], _Reached]]] = [
        (cost, partial(fill, picks, piece))
        for picks in product(*(range(len(axis.values)) for axis, _ in outer))
        for cost, piece in zip(costs, pieces, strict=True)
    ]
    reached = job.map(tasks)
    minima = _renumber(arrays["basin"], reached) if renumbers else listed(plan.surface.minima)
    shaped = {name: array.reshape(shape) for name, array in arrays.items()}
    return Sweep(plan.scenario, axes, shaped, minima)
