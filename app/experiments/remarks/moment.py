"""The race as far as the clock has shown it."""

from functools import cached_property

import numpy as np

from ...engine.instructions import Floats
from ...surfaces.view import NEAR
from .facts import Facts
from .phrases import Parts, everyone, names, say
from .stretches import Stretch, longest


class Moment:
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
        self.blown_up = [index for index in range(len(self.steps)) if self._has_blown_up(index)]
        self.failed = {*self.ended, *self.blown_up}
        done = {*self.settled, *self.rested, *self.failed}
        self.going = [index for index in range(len(self.steps)) if index not in done]
        """The runs that have neither arrived anywhere nor failed."""
        most, taken = longest(facts.surface.rows), list(enumerate(self.steps))
        # Under noise, the first steps show nothing of the rule.
        self._early = [
            (at, range(min(step, most))) for at, step in taken if not facts.is_random(at)
        ]
        self._recent = [
            (at, range(step - min(most, step // 2), step)) for at, step in taken if at not in done
        ]
        facts.spans.update(self._early, self._recent)

    def _has_blown_up(self, index: int) -> bool:
        """The verdict calls it diverged, and it has climbed and then overflowed or flown off."""
        run, view = self.facts.runs[index], self.facts.surface.view
        if run.outcome != "diverged" or min(self.losses[index], run.loss[-1]) <= run.loss[0]:
            return False
        place = self.facts.place(index, self.steps[index])
        return index in self.ended or bool(view.outside_by(place) > 1)

    @cached_property
    def early(self) -> dict[int, Stretch]:
        """The first steps of each run that is free of noise."""
        return self.facts.measured(self._early)

    @cached_property
    def recent(self) -> dict[int, Stretch]:
        """The latest steps of each run that is going: at most the second half of its way."""
        return self.facts.measured(self._recent)

    @cached_property
    def found(self) -> list[int]:
        """The runs that are beside a minimum for good, on a surface with more than one."""
        return [at for at, find in self.facts.finds.items() if find.step <= self.steps[at]]

    @cached_property
    def rates(self) -> dict[int, Floats]:
        """The rates so far of each run that a schedule steers."""
        runs, optimizers = self.facts.runs, self.facts.plan.optimizers
        return {
            index: rates[:steps]
            for index, steps in enumerate(self.steps)
            if steps and (rates := runs[index].rate) is not None and optimizers[index].uses_rate
        }

    def is_beside_a_minimum(self, index: int) -> bool:
        surface, place = self.facts.surface, self.facts.place(index, self.steps[index])
        return bool((np.abs(surface.view.offsets(surface.minima["place"], place)) < NEAR).any())

    def who(self, runs: list[int]) -> Parts:
        """The subject that opens a sentence."""
        return say(everyone(len(runs))) if len(runs) == len(self.steps) > 1 else names(runs)
