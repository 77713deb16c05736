"""The race's clock, and when in playback the sentence may change."""

import math

from .. import data_clock
from ..race import Race
from .phrases import number

_PLAYBACK, _READING = 12, 2.5
"""In seconds: the whole race, and the least for which a remark shows."""
_TOGETHER = 0.5
"""Events within this many seconds are told as one."""
_SPEED_UP = 1.6 / 0.35
"""The page's pace is in proportion to 1 + this times the share played."""


class Clock:
    """A tick is a step, or in a race by data an example."""

    def __init__(self, race: Race, by_data: bool) -> None:
        self._race, self._rows = race, race.plan.surface.rows
        self.by_data = by_data and self._rows > 0
        self.end = race.horizon if self.by_data else race.plan.given.steps

    def tick_at(self, share: float) -> int:
        # The margin undoes the rounding of tick / end.
        return math.floor(share * self.end * (1 + 1e-14))

    def tick_of(self, index: int, step: int) -> int:
        return self._race.examples_at(index, step) if self.by_data else step

    def step_of(self, index: int, tick: int) -> int:
        """The steps that a run has had time for, whether or not it lasted."""
        plan = self._race.plan
        return data_clock.steps_within(plan, plan.optimizers[index], tick) if self.by_data else tick

    def count(self, tick: int) -> str:
        return number(tick / self._rows, 4) if self.by_data else f"{tick:,}"

    def when(self, tick: int) -> str:
        return f"{'epoch' if self.by_data else 'step'} {self.count(tick)}"

    def span(self, ticks: int) -> str:
        count = self.count(ticks)
        return f"{count} {'epoch' if self.by_data else 'step'}{'s' * (count != '1')}"


def _seconds(share: float) -> float:
    return _PLAYBACK * math.log1p(_SPEED_UP * share) / math.log1p(_SPEED_UP)


def _evenly(begin: float, end: float) -> list[float]:
    """The shares that divide a time into as many readable parts as it holds."""
    parts = int((end - begin) / _READING)
    times = (begin + (end - begin) * part / parts for part in range(1, parts))
    return [math.expm1(time / _PLAYBACK * math.log1p(_SPEED_UP)) / _SPEED_UP for time in times]


def cuts(clock: Clock, events: list[int]) -> list[float]:
    """The shares at which remarks begin. One falls on the first event that leaves time to read."""
    timed = sorted((_seconds(tick / clock.end), tick / clock.end) for tick in events)
    timed = [event for event in timed if _READING <= event[0] <= _PLAYBACK - _READING]
    if not timed:
        return _evenly(0, _PLAYBACK)
    time, share = max(event for event in timed if event[0] <= timed[0][0] + _TOGETHER)
    return [*_evenly(0, time), share, *_evenly(time, _PLAYBACK)]
