"""What is known of a race, and of it up to one moment. Each fact is measured on first use."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ...catalog.parameters import Setting
from ...formula.formula import Formula
from ...formula.velocity import velocity_of
from ...runs.verdict import FAILURES
from ...surfaces.critical_points import SADDLE
from ...surfaces.view import NEAR, Places, places_of
from ..race import Race
from .clock import Clock
from .shape import Shape, shape_at
from .stretches import LONGEST, Span, Stretch, stretches

LEAP = 10
"""A step this many times longer than the one before is a leap."""
_MOST_SADDLES = 8
"""Among more, every path is near one."""


class Visit(NamedTuple):
    """A run's first stay beside a saddle, from its first step there to its first step away."""

    saddle: int
    arrives: int
    leaves: int


@lru_cache(maxsize=256)
def _only_coasts(rule: Formula, settings: tuple[tuple[str, Setting], ...]) -> bool:
    """Whether a rule has a velocity, and no pull on the weights that could pass for one."""
    values = dict(settings)
    uses = sum(use.text == "w" for line in rule.lines for use in line.value.names())
    return (uses == 1 or values.get("weight_decay") == 0) and bool(velocity_of(rule, values))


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

    def is_exact(self, index: int) -> bool:
        """Whether its rule sees the true gradient."""
        optimizer = self.plan.optimizers[index]
        spec = optimizer.spec
        return not (self.plan.is_random(optimizer) or spec.clip_norm or spec.clip_value)

    def has_momentum(self, index: int) -> bool:
        """Whether a step against the gradient can only be the work of a velocity."""
        optimizer, rate = self.plan.optimizers[index], self.runs[index].rate
        if self.plan.is_random(optimizer) or (rate is not None and (rate < 0).any()):
            return False
        rule = optimizer.rule
        return _only_coasts(rule.definition.formula, tuple(rule.settings.items()))

    def is_local(self, index: int) -> bool:
        """Whether it ends in a minimum that is clearly above another."""
        run, minima = self.runs[index], self.surface.minima
        if run.outcome != "minimum" or not len(minima):
            return False
        return bool(run.loss[-1] > minima["loss"][0] + 2 * self.surface.tolerance)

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
    def reaches(self) -> list[tuple[complex, float]]:
        """Each saddle, with how near counts as beside it, in views."""
        points, view = self.surface.survey.points, self.surface.view
        saddles = points["place"][points["kind"] == SADDLE]
        if not 0 < len(saddles) <= _MOST_SADDLES:
            return []
        apart = np.abs(view.offsets(points["place"], saddles[:, None]))
        reach = np.where(apart > 0, apart / 3, NEAR).min(1).clip(max=NEAR)
        return list(zip(saddles.tolist(), reach.tolist(), strict=True))

    @cached_property
    def visits(self) -> dict[int, Visit]:
        view, found = self.surface.view, dict[int, Visit]()
        for saddle, (place, reach) in enumerate(self.reaches):
            for index, run in enumerate(self.runs):
                x, y = (run.x - place.real) / view.width, (run.y - place.imag) / view.height
                near = x * x + y * y < reach**2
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


class Moment:
    """The race as far as the clock has shown it."""

    def __init__(self, facts: Facts, tick: int) -> None:
        self.facts, self.tick, self.when = facts, tick, facts.clock.when(tick)
        self.steps = [
            min(facts.clock.step_of(index, tick), len(run.x) - 1)
            for index, run in enumerate(facts.runs)
        ]
        self.losses = [
            float(run.loss[step]) for run, step in zip(facts.runs, self.steps, strict=True)
        ]
        self.settled = {index: at for index, at in facts.settled.items() if at <= tick}
        self.ended = {index: at for index, at in facts.ended.items() if at <= tick}
        self.rested = [index for index, step in facts.rested.items() if step <= self.steps[index]]
        done = {*self.settled, *self.ended, *self.rested}
        self.going = [index for index in range(len(self.steps)) if index not in done]
        """The runs that have neither arrived anywhere nor failed."""
        taken = list(enumerate(self.steps))
        self._early = [(index, range(min(step, LONGEST))) for index, step in taken]
        self._recent = [
            (index, range(step - min(LONGEST, step // 2), step))
            for index, step in taken
            if index not in done
        ]
        facts.spans.update(self._early, self._recent)

    @cached_property
    def early(self) -> dict[int, Stretch]:
        """The first steps of each run."""
        return self.facts.measured(self._early)

    @cached_property
    def recent(self) -> dict[int, Stretch]:
        """The latest steps of each run that is going: at most the second half of its way."""
        return self.facts.measured(self._recent)
