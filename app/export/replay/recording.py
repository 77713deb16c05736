"""What the server would have answered at each stop of a replay's sliders."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np

from ...experiments.ensemble import EnsembleRequest, ensemble
from ...experiments.race import Race
from ...pictures import captions
from ...pictures.shown import Shown, shown
from ...pictures.view import View
from ...runs.plan import Plan
from ...scenario.inputs import ScenarioError
from ...scenario.job import Job, TooMuchWorkError
from ..packing import packed_race
from . import ground
from .sliders import plan_at, sliders_for
from .store import Store, unpacked

Values = tuple[float, ...]
"""One for each slider."""
_STOP_WORK = 150_000_000
"""What Python takes to prepare a race and to write its sentences."""
_PANELS = ("race", "rates")
_NEAR = 8
"""In windows from the origin. Further out, six digits would not place a point within a pixel."""


class Recording:
    def __init__(self, plan: Plan, view: View, paths: Sequence[str], job: Job) -> None:
        self._plan, self._job = plan, job
        self.view = view if view.panel in _PANELS else view.model_copy(update={"panel": "race"})
        self.sliders = sliders_for(plan, paths)
        self.own: Values = tuple(slider.own for slider in self.sliders)
        self._window = view.window or plan.home
        self._store = Store()
        self._stops: dict[Values, dict[str, Any]] = {}
        self._shared: dict[str, int] = {}
        self._grids: list[list[dict[str, Any]]] = []
        self.add(self.own)

    def add(self, values: Values) -> None:
        """Values that the server would refuse are left out, unless they are the scenario's own."""
        if values in self._stops:
            return
        self._job.check()
        self._job.charge(0, "Use fewer sliders.", _STOP_WORK)
        try:
            seen = shown(plan_at(self._plan, self.sliders, values), self.view, self._job)
            self._stops[values] = {"values": values, **self._replies(seen)}
        except ScenarioError as error:
            if values == self.own or isinstance(error, TooMuchWorkError):
                raise

    def complete(self) -> None:
        for values in product(*(slider.stops for slider in self.sliders)):
            self.add(values)

    def _once(self, key: str, record: Callable[[], list[dict[str, Any]]]) -> int:
        """Most stops share their surface, and all but one of their runs."""
        if key not in self._shared:
            self._grids.append(record())
            self._shared[key] = len(self._grids) - 1
        return self._shared[key]

    def _replies(self, seen: Shown) -> dict[str, Any]:
        race, plan, view = seen.race, seen.plan, self.view
        where = self._window, self._store, self._job
        head, _ = unpacked(packed_race(race, seen.by_data))

        def basins(index: int) -> int:
            solo = seen.solo(index)
            return self._once(
                solo.model_dump_json(), lambda: ground.basins(solo, plan.surface.rows, *where)
            )

        has_seeds = view.seeds and any(map(plan.is_random, plan.optimizers))
        return {
            # Resetting the view brings back the one that the replay opened on.
            "head": head | {"home": self._window, "byData": seen.by_data},
            "caption": captions.in_a_line(seen),
            "arrays": self._paths(race),
            "ground": self._once(
                repr(plan.surface.choice.settings), lambda: ground.grids(race, *where)
            ),
            "basins": [basins(index) for index in range(len(race.runs)) if view.basins],
            "ensemble": self._ensemble(plan) if has_seeds else None,
        }

    def _paths(self, race: Race) -> list[int]:
        """In the order of a packed race."""
        near, floats = _NEAR * ground.side_of(self._window), self._store.floats
        numbers = []
        for run in race.runs:
            numbers += [floats(each, np.abs(each) > near) for each in (run.x, run.y)]
            # The chart shows the loss above its floor, which may lie in the last digits.
            numbers.append(floats(run.loss, race.floor != 0))
            numbers += [] if run.rate is None else [floats(run.rate)]
        return numbers

    def _ensemble(self, plan: Plan) -> dict[str, Any]:
        found = ensemble(
            EnsembleRequest.read(plan.pinned().model_dump(exclude_none=True)), self._job
        )
        runs = [
            {
                name: self._store.floats(series, plan.surface.lowest != 0)
                for name, series in vars(spread).items()
                if isinstance(series, np.ndarray)
            }
            for spread in found.runs
        ]
        return {"steps": self._store.floats(found.steps.astype(float)), "runs": runs}

    def packed(self) -> bytes:
        view = self.view.model_dump(by_alias=True) | {"window": None}
        sliders = [{"name": each.name, "run": each.run} for each in self.sliders]
        # The first stop is the scenario's own.
        stops = list(self._stops.values())
        return self._store.packed(
            {"view": view, "sliders": sliders, "stops": stops, "grids": self._grids}
        )
