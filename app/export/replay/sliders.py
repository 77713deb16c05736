"""The settings that a replay can carry as sliders, and the values that each stops at."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...catalog.parameters import NOT_NEGATIVE, RATE, Parameter
from ...runs.plan import Plan, prepare
from ...scenario.choices import Choice, tidy
from ...scenario.inputs import Location, ScenarioError
from ...scenario.models import Scenario

STOPS = (21, 9)
"""Of one slider, and of each of two."""
_RATE_REACH = 10
_NOISE = Parameter("noise", 0, "", (0, 2), allowed=NOT_NEGATIVE)


@dataclass(frozen=True)
class Slider:
    at: Location
    """Its place in the scenario."""
    parameter: Parameter
    own: float
    """The scenario's own value, which is one of the stops."""
    stops: tuple[float, ...] = ()

    @property
    def run(self) -> int | None:
        return int(self.at[1]) if self.at[0] == "optimizers" else None

    @property
    def name(self) -> str:
        name = {"lr": "rate", "batch_size": "batch"}.get(self.parameter.name, self.parameter.name)
        return ("schedule " if "schedule" in self.at else "") + name.replace("_", " ")


def _of_choice(choice: Choice, *at: str | int) -> list[Slider]:
    return [
        Slider((*at, "params", name), parameter, choice.settings[name])
        for name, parameter in choice.parameters.items()
        if not isinstance(choice.settings[name], bool)
    ]


def _offered(plan: Plan) -> dict[str, Slider]:
    """By path, as lessons write it."""
    found = []
    for index, optimizer in enumerate(plan.optimizers):
        at, lr, rows = ("optimizers", index), optimizer.lr, plan.surface.rows
        if optimizer.uses_rate:
            around = (lr / _RATE_REACH, lr * _RATE_REACH) if 1e-300 < lr < 1e300 else RATE.range
            found.append(Slider((*at, "lr"), replace(RATE, range=around), lr))
        found += _of_choice(optimizer.rule, *at) + _of_choice(optimizer.schedule, *at, "schedule")
        if rows:
            batch = Parameter("batch_size", rows, "", (1, rows), "log", kind="integer")
            found.append(Slider((*at, "batch_size"), batch, optimizer.batch_size or rows))
    found += _of_choice(plan.surface.choice, "surface")
    found.append(Slider(("noise",), _NOISE, plan.given.noise))

    def path(slider: Slider) -> str:
        parts = slider.at if slider.run is None else (f"run{slider.run + 1}", *slider.at[2:])
        return ".".join(map(str, parts))

    return {path(slider): slider for slider in found}


def _spread(slider: Slider, count: int) -> list[float]:
    """Round values over the page's own range, with the scenario's in place of the nearest."""
    parameter, own = slider.parameter, slider.own
    low, high = parameter.range
    if parameter.scale == "log":
        values = [tidy(value, 2) for value in np.geomspace(low, high, count)]
    elif parameter.scale == "near_one":
        # Beyond 0.999, a short race looks the same.
        gaps = np.geomspace(1 - low, max(1 - high, 1e-3), count)
        values = [tidy(1 - tidy(gap, 2), 15) for gap in gaps]
    else:
        low, high = min(low, own), max(high, own)
        values = [tidy(value, 3) for value in np.linspace(low, high, count)]
    if parameter.kind == "integer":
        values = [round(value) for value in values]
    nearest = min(values, key=lambda value: abs(value - own))
    return sorted({own, *(value for value in values if value != nearest)})


def plan_at(plan: Plan, sliders: Sequence[Slider], values: Sequence[float]) -> Plan:
    """The other settings stay as they were, default rates included."""
    if all(slider.own == value for slider, value in zip(sliders, values, strict=True)):
        return plan
    data = plan.pinned().model_dump(exclude_none=True)
    for slider, value in zip(sliders, values, strict=True):
        owner: Any = data
        for part in slider.at[:-1]:
            owner = owner[part]
        owner[slider.at[-1]] = value
    return prepare(Scenario.read(data))


def sliders_for(plan: Plan, paths: Sequence[str]) -> list[Slider]:
    if len(paths) > len(STOPS):
        raise ScenarioError(("sliders",), f"A replay has at most two sliders, not {len(paths)}.")
    offered = _offered(plan)
    for index, path in enumerate(paths):
        if path not in offered:
            raise ScenarioError(
                ("sliders", index),
                f"'{path[:80]}' is not a number that this race can slide. "
                f"Choose from: {', '.join(offered)}.",
            )
        if path in paths[:index]:
            raise ScenarioError(("sliders", index), f"'{path}' is given twice. Choose another.")
    return [
        replace(offered[path], stops=tuple(_spread(offered[path], STOPS[len(paths) - 1])))
        for path in paths
    ]
