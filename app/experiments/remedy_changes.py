"""The single changes that might cure a run, in the order in which they are worth trying."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..catalog.optimizers import OPTIMIZERS
from ..catalog.parameters import Parameter
from ..catalog.schedules import SCHEDULES
from ..engine.instructions import Floats
from ..runs.plan import Plan, prepare
from ..runs.verdict import FAILURES
from ..scenario import limits
from ..scenario.choices import Choice, tidy
from ..scenario.models import Scenario, ScheduleSpec
from .race import Run
from .remedy_goal import Goal, is_held

_FINE = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
_COARSE = (1, 2, 5)
_MEMORIES = (0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.97, 0.98, 0.99, 0.995, 0.999, 0.9999)
_RATE_REACH = 1e5
"""Rates are tried this many times above and below the surface's default."""
_SAME_RATE = 10
"""Another optimizer is first tried at the run's rate, if that is within this factor of its own."""
_REACH = 1e3
"""The same for any other setting."""
_MOVES = (0.001, 0.003, 0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8)
"""How far a start is moved, as shares of the view."""
_FEW_EPOCHS = 10
"""A decay that changes fewer times than this is too coarse, and counts steps instead."""
_OTHERS = ("gd", "momentum", "adam", "nesterov", "amsgrad", "rmsprop", "adagrad")

Lanes = dict[str, Floats]


@dataclass(frozen=True)
class Dial:
    """One setting, with the values to try. Each value is a lane of the same program."""

    values: Floats
    sizes: Floats
    """How large a change each value is."""
    scenario: Callable[[Any], Scenario]
    """The whole race, with the setting at a value."""
    words: Callable[[Any], str]
    lanes: Callable[[Floats, Floats], Lanes]
    """The kernel's inputs for values, each put off by a factor near 1."""
    must_rest: bool = False
    """Whether a lower loss proves nothing, unless the run ends in a minimum."""


def written(value: float) -> str:
    """With all its digits, so that what is said is what is run."""
    if value and not 1e-4 <= abs(value) < 1e6:
        return np.format_float_scientific(value, trim="-", exp_digits=1).replace("+", "")
    return np.format_float_positional(value + 0.0, trim="-")


def round_numbers(low: float, high: float, digits: Iterable[float] = _FINE) -> list[float]:
    low, high = max(low, 1e-300), min(high, 1e300)
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(max(high, low))) + 1)
    numbers = (float(f"{digit}e{power}") for power in powers for digit in digits)
    return [number for number in numbers if low <= number <= high]


def _ratios(values: Floats, old: float) -> Floats:
    """The distance on a log scale, on which 0 is far from everything."""
    return np.asarray(np.abs(np.log(np.maximum(np.abs(values), 1e-300)) - math.log(old or 1e-300)))


def _scaled(name: str) -> Callable[[Floats, Floats], Lanes]:
    return lambda values, factors: {name: values * factors}


def _remembered(name: str) -> Callable[[Floats, Floats], Lanes]:
    return lambda values, factors: {name: np.maximum(1 - (1 - values) * factors, 0)}


def _verb(new: float, old: float) -> str:
    return "Raise" if new > old else "Lower"


class Changes:
    """The dials of one run. Each method gives those of one kind, or none where none applies."""

    def __init__(self, plan: Plan, index: int, goal: Goal) -> None:
        self._plan, self._index, self._goal = plan, index, goal
        self._given, self._optimizer = plan.given.core(), plan.optimizers[index]
        self._spec = self._optimizer.spec
        self.held = is_held(goal.run) and not self._optimizer.scheduled

    def likely(self, run: Run, longer: Callable[[], Iterable[Dial]]) -> Iterator[Dial]:
        """What keeps the optimizer, most apt first. `longer` gives the dial of more steps."""
        brakes, speed = [self.schedule, self.unclipped], [self.rate, self.params]
        calm = [self.decay, self.batch, self.clipped]
        kinds: list[Callable[[], Iterable[Dial]]]
        if run.outcome == "saddle":
            kinds = [self.start, *brakes, *speed, longer]
        elif run.outcome == "minimum":
            kinds = [*brakes, *speed, longer, self.start]
        elif run.outcome == "oscillating" and self._plan.is_random(self._optimizer):
            kinds = [self.decay, self.batch, *speed, *brakes, self.clipped, longer]
        elif run.outcome == "oscillating":
            kinds = [self.rate, self.schedule, self.decay, self.params, self.clipped, longer]
        elif run.outcome in FAILURES:
            kinds = [*speed, self.schedule, *calm]
        else:
            kinds = [*brakes, *speed, *calm, longer]
        return (dial for kind in (*kinds, self.zero_start) for dial in kind())

    def last_resorts(self, run: Run) -> Iterator[Dial]:
        yield from self.other_optimizers()
        if run.outcome not in ("saddle", "minimum"):
            yield from self.start()

    def _with(self, **fields: Any) -> Scenario:
        specs = list(self._given.optimizers)
        specs[self._index] = self._spec.model_copy(update=fields)
        return self._given.model_copy(update={"optimizers": specs})

    def _switch(self, scenario: Scenario, words: str, rate: float | None = None) -> Dial:
        """A change with one value. Its neighbours are at nearby rates."""
        values = np.array([self._optimizer.lr if rate is None else rate])
        return Dial(values, np.zeros(1), lambda _: scenario, lambda _: words, _scaled("lr"))

    def rate(self) -> Iterator[Dial]:
        old, usual = self._optimizer.lr, self._optimizer.default_lr
        rates = round_numbers(usual / _RATE_REACH, usual * _RATE_REACH)
        values = np.array(sorted({*rates, *round_numbers(old / 100, old * 100)} - {old}))
        yield Dial(
            values,
            _ratios(values, old),
            lambda lr: self._with(lr=lr),
            lambda lr: f"{_verb(lr, old)} the rate to {written(lr)}",
            _scaled("lr"),
            self.held,
        )

    def _parameters(
        self, choice: Choice, change: Callable[[str, Any], Scenario], owner: str = ""
    ) -> Iterator[Dial]:
        # What pulls a run away from the minimum is the first suspect.
        for name in sorted(choice.settings, key=lambda name: name != "weight_decay"):
            old, lane = choice.settings[name], f"{choice.definition.prefix}.{name}"
            if isinstance(old, bool):
                yield self._switch(change(name, not old), f"Turn {name} {'off' if old else 'on'}")
            else:
                yield from _settings(
                    choice.parameters[name], old, lane, partial(change, name), owner
                )

    def params(self) -> Iterator[Dial]:
        def change(name: str, value: Any) -> Scenario:
            return self._with(params=_set(self._spec.params, self._optimizer.rule, name, value))

        return self._parameters(self._optimizer.rule, change)

    def schedule(self) -> Iterator[Dial]:
        spec, choice = self._spec.schedule, self._optimizer.schedule
        if spec is None or not self._optimizer.scheduled:
            return

        def change(name: str, value: Any) -> Scenario:
            params = _set(spec.params, choice, name, value)
            return self._with(schedule=spec.model_copy(update={"params": params}))

        yield self._switch(self._with(schedule=None), "Keep the rate constant")
        yield from self._parameters(choice, change, "the schedule's ")

    def _decay(self, name: str, parameter: str, values: Floats, sizes: Floats, unit: Any) -> Dial:
        def change(value: float) -> Scenario:
            return self._with(
                schedule=ScheduleSpec(name=name, params={parameter: value}, unit=unit)
            )

        title, counted = SCHEDULES[name].title.lower(), ", by the step" if unit == "step" else ""
        return Dial(
            values,
            sizes,
            change,
            lambda value: f"Use {title} decay, {parameter} {written(value)}{counted}",
            (_remembered if parameter == "gamma" else _scaled)(f"schedule.{parameter}"),
        )

    def decay(self) -> Iterator[Dial]:
        if self.held:
            return
        steps, per_epoch = self._given.steps, self._optimizer.steps_per_epoch
        by_epoch = steps >= _FEW_EPOCHS * per_epoch
        unit, length = ("epoch", -(-steps // per_epoch)) if by_epoch else ("step", steps)
        gammas = np.array([gamma for gamma in _MEMORIES if gamma])
        lengths = np.unique(np.ceil([*round_numbers(length / 4, length), length]))
        paces = np.array(round_numbers(1 / length, _REACH / length, _COARSE))
        # A schedule of the same kind has had its own parameters tried.
        for name, parameter, values, sizes in (
            ("exponential", "gamma", gammas, -gammas),
            ("cosine", "length", lengths, -lengths),
            ("inverse_time", "decay_rate", paces, paces),
        ):
            if name != self._optimizer.schedule_spec.name:
                yield self._decay(name, parameter, values, sizes, unit)

    def unclipped(self) -> Iterator[Dial]:
        for name in ("clip_norm", "clip_value"):
            if getattr(self._spec, name) is not None:
                yield self._switch(self._with(**{name: None}), f"Turn {name.replace('_', ' ')} off")

    def clipped(self) -> Iterator[Dial]:
        (left, right), _ = self._plan.surface.domain
        slope = self._goal.height / (right - left)
        values = np.array(round_numbers(slope / _REACH, slope * _REACH, _COARSE))
        yield Dial(
            values,
            -values,
            lambda bound: self._with(clip_norm=bound),
            lambda bound: f"Clip the gradient's norm at {written(bound)}",
            _scaled("clip_norm"),
            self.held,
        )

    def batch(self) -> Iterator[Dial]:
        old, rows = self._optimizer.batch_size, self._plan.surface.rows
        if old:
            for size in sorted({min(old * factor, rows) for factor in (4, 16, rows)}):
                yield self._switch(self._with(batch_size=size), f"Raise the batch size to {size}")

    def steps(self, count: int) -> Dial:
        return self._switch(self._given.model_copy(update={"steps": count}), f"Run {count} steps")

    def _started_at(self, start: list[float]) -> Scenario:
        moved, view = (
            self._given.model_copy(update={"start": tuple(start)}),
            self._plan.surface.domain,
        )
        if prepare(moved).surface.domain == view:
            return moved
        # The view would follow the start, and the target and the default rates would follow it.
        surface = moved.surface.model_copy(update={"domain": view})
        return moved.model_copy(update={"surface": surface})

    def zero_start(self) -> Iterator[Dial]:
        """Zero weights favour no fit, so a lower loss from there is a fair gain."""
        if self._plan.surface.rows and any(self._plan.start):
            yield self._switch(self._started_at([0.0, 0.0]), "Start at (0, 0)")

    def start(self) -> Iterator[Dial]:
        old, (low, high) = np.array(self._plan.start), np.array(self._plan.surface.domain).T
        low, high = np.minimum(low, old), np.maximum(high, old)
        # Along one axis where that will do, since it is the smaller change.
        for ways in ([(1, 0), (0, 1)], [(1, 1), (1, -1), (2, 1), (1, 2), (2, -1), (1, -2)]):
            moves = [
                sign * share * (high - low) * way / math.hypot(*way)
                for share in _MOVES
                for way in ways
                for sign in (1, -1)
            ]
            starts = np.array([[*map(_moved, old.tolist(), move.tolist())] for move in moves])
            allowed = (low <= starts) & (starts <= high) & (np.abs(starts) <= limits.COORDINATE)
            starts = starts[allowed.all(axis=1)]
            yield Dial(
                starts,
                np.hypot(*((starts - old) / (high - low)).T),
                self._started_at,
                lambda start: f"Start at ({written(start[0])}, {written(start[1])})",
                lambda starts, factors: {
                    f"start.{name}": old[axis] + (starts[:, axis] - old[axis]) * factors
                    for axis, name in enumerate("xy")
                },
                # A start beside the minimum would lower any run's loss.
                must_rest=True,
            )

    def _replaced(self, name: str, lr: float | None) -> Scenario:
        return self._with(name=name, rule=None, params={}, lr=lr)

    def other_optimizers(self) -> Iterator[Dial]:
        """A rate means something else to each optimizer, so a new one brings its own."""
        own, usual = self._optimizer.entry, {}

        def words(name: str, lr: float) -> str:
            return f"Switch to {OPTIMIZERS[name].title} at rate {written(lr)}"

        for name in _OTHERS:
            if not own or name != own.name:
                lr = prepare(self._replaced(name, None)).optimizers[self._index].default_lr
                usual[name] = lr
                if 1 / _SAME_RATE < self._optimizer.lr / lr < _SAME_RATE:
                    # The smaller change, where the run's own rate may serve.
                    same = self._optimizer.lr
                    yield self._switch(self._replaced(name, same), words(name, same), same)
                yield self._switch(self._replaced(name, lr), words(name, lr), lr)
        for name, lr in usual.items():
            values = np.array(round_numbers(lr / _REACH, lr * _REACH))
            change = partial(self._replaced, name)
            yield Dial(values, _ratios(values, lr), change, partial(words, name), _scaled("lr"))


def _moved(old: float, move: float) -> float:
    """Rounded to a tenth of the move or so, which keeps it short."""
    return round(old + move, -math.floor(math.log10(abs(move) / 3))) if move else old


def _set(given: dict[str, Any], choice: Choice, name: str, value: Any) -> dict[str, Any]:
    # A built-in's parameter may have been given in another letter case.
    same = {key for key in given if key not in choice.settings and key.lower() == name}
    return {key: old for key, old in given.items() if key not in same} | {name: value}


def _settings(
    parameter: Parameter, old: float, lane: str, change: Callable[[Any], Scenario], owner: str
) -> Iterator[Dial]:
    def dial(tried: Iterable[float], near_one: bool = False) -> Dial:
        values = np.array([v for v in sorted({*tried} - {old}) if not parameter.fault(v)], float)
        return Dial(
            values,
            _ratios(1 - values, abs(1 - old)) if near_one else _ratios(values, abs(old)),
            change,
            lambda value: f"{_verb(value, old)} {owner}{parameter.name} to {written(value)}",
            (_remembered if near_one else _scaled)(lane),
        )

    if parameter.scale == "near_one" or parameter.name == "gamma":
        yield dial(_MEMORIES, near_one=True)
        return
    if parameter.scale != "log":
        yield dial([0])
    if parameter.name != "weight_decay":
        sizes = [size for size in (abs(old), tidy(parameter.default)) if size] or [1]
        tried = round_numbers(min(sizes) / _REACH, max(sizes) * _REACH, _COARSE)
        yield dial([*tried, *([-value for value in tried] if old < 0 else [])])
