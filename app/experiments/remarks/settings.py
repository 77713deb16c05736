"""What a run's rate, schedule, batches and noise have done to it."""

from ...surfaces.view import NEAR
from .moment import Moment
from .phrases import Sentences, agree, names, say

_SPENT = 0.02
"""A rate below this share of its highest has decayed away."""
_RIVALS, _SWAMPS = 1 / 2, 2
"""The size of the noise, over that of the true gradient."""
_SHORT_STEP = 1 / 500
"""In views."""


def unmoved(now: Moment) -> Sentences:
    facts, optimizers = now.facts, now.facts.plan.optimizers
    still = [at for at, steps in enumerate(now.steps) if steps and facts.never_moves(at)]
    if not still:
        return
    stayed = say(now.who(still), f" {agree(still, 'has', 'have')} stayed at the start")
    fixed = [at for at in still if optimizers[at].uses_rate and not optimizers[at].scheduled]
    if facts.at_start.gradient[0] == 0 and not any(map(facts.is_random, still)):
        yield say(stayed, ": with a gradient of zero, there is no slope to follow.")
    if runs := [index for index in fixed if optimizers[index].lr == 0]:
        verb = agree(runs, "has not moved: its rate is", "have not moved: their rates are")
        yield say(names(runs), f" {verb} 0.")
    yield say(stayed, ".")


def steps_taken(now: Moment) -> Sentences:
    alive = [index for index in range(len(now.steps)) if index not in now.failed]
    if now.facts.clock.by_data and alive:
        most, least = (pick(alive, key=now.steps.__getitem__) for pick in (max, min))
        if now.steps[most] >= 2 * max(now.steps[least], 1):
            few = f"only {now.steps[least]:,}" if now.steps[least] else "none"
            yield say(
                f"By {now.when}, ",
                most,
                f" had taken {now.steps[most]:,} steps and ",
                least,
                f" {few}: from the same amount of data, smaller batches make more steps.",
            )


def negative_rate(now: Moment) -> Sentences:
    for index, rates in now.rates.items():
        if rates.min() < 0:
            when = now.facts.clock.when(
                now.facts.clock.tick_of(index, int((rates < 0).argmax()) + 1)
            )
            # A typed rule may use its rate in any way.
            effect = ", which pushes it uphill" * bool(now.facts.plan.optimizers[index].entry)
            yield say(f"At {when}, the schedule of ", index, f" made its rate negative{effect}.")


def _rate_left(now: Moment, index: int) -> float:
    """A run's latest rate, as a share of its highest so far."""
    rates = now.rates.get(index)
    return 1 if rates is None else float(rates[-1] / rates.max())


def decay(now: Moment) -> Sentences:
    if runs := [index for index in now.going if 0 <= _rate_left(now, index) < _SPENT]:
        yield say(
            f"At {now.when}, ",
            names(runs),
            f" had not settled, and {agree(runs, 'its schedule', 'their schedules')} had cut "
            f"{agree(runs, 'its rate', 'their rates')} by over {1 - _SPENT:.0%}.",
        )


def _jostled(now: Moment) -> list[int]:
    return [
        index
        for index, last in now.recent.items()
        if last.noise > _RIVALS
        and last.setbacks >= last.steps / 5
        and last.travel > max(2 * last.net, NEAR / 50)
    ]


def jostling(now: Moment) -> Sentences:
    if runs := _jostled(now):
        its = agree(runs, "its", "their")
        source = f"in {its} gradients" if now.facts.plan.given.noise else f"from {its} batches"
        did = "swamped" if all(now.recent[at].noise > _SWAMPS for at in runs) else "rivalled"
        yield say(
            f"At {now.when}, ",
            names(runs),
            f" {agree(runs, 'was', 'were')} being jostled about: the noise {source} {did} "
            "the true slope.",
        )


def calming(now: Moment) -> Sentences:
    """Only a twin that has no schedule can show what the schedule did."""
    optimizers, recent = now.facts.plan.optimizers, now.recent
    for twin in (index for index in _jostled(now) if not optimizers[index].scheduled):
        for index, last in recent.items():
            left = _rate_left(now, index)
            is_calmer = last.noise > _RIVALS and last.travel < recent[twin].travel / 2
            if _SPENT <= left < 1 / 4 and is_calmer and now.facts.are_twins(index, twin):
                yield say(
                    f"At {now.when}, the schedule of ",
                    index,
                    f" had cut its rate by {1 - left:.0%}. That shrank each random kick, so it "
                    "wandered less than ",
                    twin,
                    ".",
                )


def small_steps(now: Moment) -> Sentences:
    facts = now.facts
    runs = [
        index
        for index, last in now.recent.items()
        if last.net > 0.9 * last.travel > 0
        and last.travel / last.steps < _SHORT_STEP
        # At this pace, the whole race would not take it far.
        and last.travel / last.steps * facts.clock.step_of(index, facts.clock.end) < 1 / 4
        and last.growth < 1.25
        and not last.setbacks
        and now.losses[index] < facts.runs[index].loss[now.steps[index] - last.steps]
        and not now.is_beside_a_minimum(index)
    ]
    if runs:
        yield say(
            f"At {now.when}, ",
            names(runs),
            f" {agree(runs, 'was', 'were')} heading steadily downhill, but in very short steps.",
        )
