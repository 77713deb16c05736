"""What limits plain descent: its rate, against the surface's sharpest curvature."""

from ...surfaces.view import NEAR
from .moment import Moment
from .phrases import Sentences, number, say

_SWINGS = 5
"""Fewer reversals than this are not yet a zigzag."""
_SLOW_VALLEY = 10
"""In a valley this narrow, a stable plain step closes under a fifth of the way along it."""


def _limit(limits: tuple[float, float]) -> str | None:
    """2 over the curvature, where one number can stand for all of a stretch."""
    least, most = limits
    if not 0 < least <= most < 1.25 * least:
        return None
    return number(least) if most < 1.001 * least else f"about {number((least + most) / 2, 2)}"


def _zigzag_limit(now: Moment, index: int) -> str | None:
    """The limit that holds a run back, if it began by zigzagging just under it."""
    early, rate = now.early.get(index), now.facts.plan.optimizers[index].lr
    if not early or early.zigzags < _SWINGS or early.narrowness < _SLOW_VALLEY:
        return None
    return _limit(early.zigzag_limits) if rate < early.zigzag_limits[0] else None


def zigzags(now: Moment) -> Sentences:
    for index, early in now.early.items():
        if early.is_plain and early.zigzags >= _SWINGS and index not in now.blown_up:
            began = say(index, " began by zigzagging across the valley")
            if index in now.going and (limit := _zigzag_limit(now, index)):
                yield say(
                    began,
                    f". A rate above {limit} would make those swings grow, and one below it is "
                    "slow along the gentle floor.",
                )
            yield say(began, ": at its rate, a step down one side carried it up the other.")


def widening(now: Moment) -> Sentences:
    for index, last in now.recent.items():
        is_rising = last.setbacks == last.steps and last.growth > 1.1
        if last.is_plain and last.zigzags == last.steps - 1 and is_rising:
            yield say(
                f"At {now.when}, the swings of ",
                index,
                " were growing: each step landed higher on the far side of the valley than it "
                "had started.",
            )


def overshoots(now: Moment) -> Sentences:
    for index, early in now.early.items():
        rate, (least, most) = now.facts.plan.optimizers[index].lr, early.limits
        swings = early.reversals >= _SWINGS and not early.zigzags
        if early.is_plain and swings and 0 < least <= most < 2 * rate:
            yield say(
                index,
                " began by swinging to and fro: the surface curves so sharply there that, at its "
                "rate, its steps overshot.",
            )


def creeping(now: Moment) -> Sentences:
    for index, last in now.recent.items():
        is_slow = last.is_on_floor and last.narrowness >= _SLOW_VALLEY and last.travel < 2 * NEAR
        # Where the run zigzagged, the remark on that gives the limit.
        if not (last.is_plain and is_slow) or _zigzag_limit(now, index):
            continue
        rate, limit = now.facts.plan.optimizers[index].lr, _limit(last.limits)
        was = say(f"At {now.when}, ", index, " was creeping along a valley's gentle floor")
        if limit and last.limits[1] / 4 < rate < last.limits[0]:
            yield say(was, f". Between such steep sides, a rate above {limit} is unstable.")
        elif limit and rate < last.limits[0] / 10:
            yield say(was, f", though the steep sides there would allow a rate of up to {limit}.")
