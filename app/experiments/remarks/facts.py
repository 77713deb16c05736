"""What is known of a whole race. Each fact is measured on first use."""

from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ...runs.verdict import FAILURES
from ...surfaces.critical_points import SADDLE
from ...surfaces.view import NEAR, Mask, Places, places_of
from ..race import Race
from .clock import Clock
from .shape import Shape, shape_at
from .stretches import Span, Stretch, is_exact, stretches
from .traits import traits_of

LEAP = 10
"""A step this many times longer than the one before is a leap."""
_MOST_SADDLES = 8
"""Among more, every path is near one."""
_BESIDES_SCHEDULE = attrgetter(
    "rule.definition.formula",
    "rule.settings",
    "lr",
    "batch_size",
    "spec.clip_norm",
    "spec.clip_value",
)


class Visit(NamedTuple):
    """A run's first stay beside a saddle, from its first step there to its first step away."""

    saddle: int
    arrives: int
    leaves: int


class Find(NamedTuple):
    """The minimum that a run ends at, and the step from which it stays beside it."""

    minimum: int
    step: int


class Facts:
    def __init__(self, race: Race, clock: Clock) -> None:
        self.race, self.clock = race, clock
        self.plan, self.runs, self.surface = race.plan, race.runs, race.plan.surface
        self.settled = {
            index: clock.tick_of(index, run.settled_at)
            for index, run in enumerate(self.runs)
            if run.settled_at is not None
        }
        """The tick from which each run stays at the target."""
        self.ended = {
            index: clock.tick_of(index, len(run.x))
            for index, run in enumerate(self.runs)
            if run.outcome in FAILURES and len(run.x) <= clock.step_of(index, clock.end)
        }
        """The tick of the step that failed."""
        self.spans: set[Span] = set()
        """What the moments may ask about. It is measured in one go, when one first does."""

    @property
    def events(self) -> list[int]:
        lost = (tick for at, tick in self.ended.items() if self.runs[at].outcome == "undefined")
        return [*self.settled.values(), *lost]

    @property
    def goal(self) -> str:
        """What to add to "settled", where alone it would wrongly suggest a minimum."""
        elsewhere = any(self.runs[index].outcome != "minimum" for index in self.settled)
        return " within the target" * (elsewhere or self.plan.given.target is not None)

    @cached_property
    def at_start(self) -> Shape:
        return shape_at(self.surface, places_of(*([value] for value in self.plan.start)))

    def place(self, index: int, step: int) -> Places:
        return places_of(self.runs[index].x[step], self.runs[index].y[step])

    def is_random(self, index: int) -> bool:
        return self.plan.is_random(self.plan.optimizers[index])

    def is_exact(self, index: int) -> bool:
        return is_exact(self.plan, self.plan.optimizers[index])

    def has_momentum(self, index: int) -> bool:
        """Whether a step against the gradient can only be the work of a velocity."""
        rate = self.runs[index].rate
        if self.is_random(index) or (rate is not None and (rate < 0).any()):
            return False
        traits = traits_of(self.plan.optimizers[index])
        return traits.has_velocity and traits.ignores_weights

    def are_twins(self, first: int, second: int) -> bool:
        """Whether they differ in nothing but their schedules."""
        one, other = self.plan.optimizers[first], self.plan.optimizers[second]
        return bool(_BESIDES_SCHEDULE(one) == _BESIDES_SCHEDULE(other))

    def never_moves(self, index: int) -> bool:
        run = self.runs[index]
        return (run.x[-1], run.y[-1]) == self.plan.start and not (np.ptp(run.x) or np.ptp(run.y))

    def is_local(self, index: int) -> bool:
        return self.runs[index].summary == "In a local minimum"

    def local_minima(self, runs: list[int]) -> str:
        """The singular only where they all end at one place."""
        view, ends = self.surface.view, [(self.runs[at].x[-1], self.runs[at].y[-1]) for at in runs]
        (x, y), reach = ends[0], NEAR / 5
        one = all(abs(a - x) / view.width + abs(b - y) / view.height < reach for a, b in ends)
        return "a local minimum" if one else "local minima"

    def _is_near(self, index: int, place: complex, reach: float) -> Mask:
        run, view = self.runs[index], self.surface.view
        x, y = (run.x - place.real) / view.width, (run.y - place.imag) / view.height
        near: Mask = x * x + y * y < reach**2
        return near

    def _reach(self, place: complex) -> float:
        """How near counts as beside a critical point, in views, and so beside no other."""
        apart = np.abs(
            self.surface.view.offsets(self.surface.survey.points["place"], np.array(place))
        )
        return float(np.min(apart[apart > 0] / 3, initial=NEAR))

    @cached_property
    def rested(self) -> dict[int, int]:
        """For each run that ends at a minimum, the step from which it stays at that height."""
        found = {}
        for index, run in enumerate(self.runs):
            if run.outcome == "minimum":
                away = np.flatnonzero(np.abs(run.loss - run.loss[-1]) > self.surface.tolerance)
                found[index] = int(away[-1]) + 1 if len(away) else 0
        return found

    @cached_property
    def finds(self) -> dict[int, Find]:
        minima, found = self.surface.minima, dict[int, Find]()
        if len(minima) < 2 or minima["valley"].any():
            return found
        for index in self.rested:
            away = np.abs(self.surface.view.offsets(minima["place"], self.place(index, -1)))
            place = complex(minima["place"][away.argmin()])
            near = self._is_near(index, place, self._reach(place))[::-1]
            if near[0]:
                found[index] = Find(int(away.argmin()), -int(near.argmin()) % len(near))
        return found

    @cached_property
    def visits(self) -> dict[int, Visit]:
        points, found = self.surface.survey.points, dict[int, Visit]()
        saddles = points["place"][points["kind"] == SADDLE].tolist()
        for saddle, place in enumerate(saddles if len(saddles) <= _MOST_SADDLES else ()):
            reach = self._reach(place)
            for index in range(len(self.runs)):
                near = self._is_near(index, place, reach)
                arrives = int(near.argmax())
                if near[arrives] and (index not in found or arrives < found[index].arrives):
                    stay = int(near[arrives:].argmin()) or len(near) - arrives
                    found[index] = Visit(saddle, arrives, arrives + stay)
        return dict(sorted(found.items()))

    @cached_property
    def leaps(self) -> dict[int, int]:
        """The point from which a run first crosses a tenth of the view, if that is a leap."""
        view, found = self.surface.view, {}
        for index, run in enumerate(self.runs):
            x, y = run.x, run.y
            lengths = np.abs(x[1:] - x[:-1]) / view.width + np.abs(y[1:] - y[:-1]) / view.height
            at = int((lengths > 1 / 10).argmax()) if len(lengths) else 0
            if at and lengths[at] > LEAP * lengths[at - 1]:
                found[index] = at
        return found

    @cached_property
    def _stretches(self) -> dict[Span, Stretch]:
        return stretches(self.race, self.spans)

    def measured(self, spans: list[Span]) -> dict[int, Stretch]:
        return {span[0]: self._stretches[span] for span in spans if span in self._stretches}
