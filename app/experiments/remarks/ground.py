"""What the ground has done to a run: minima, plateaus, saddles and cliffs."""

import numpy as np

from ...surfaces.view import NEAR, places_of
from .facts import LEAP
from .moment import Moment
from .phrases import Sentences, agree, names, say, times
from .shape import shape_at

_LINGERING = 12
"""The fewest steps beside a saddle that are worth a remark."""


def hollows(now: Moment) -> Sentences:
    facts = now.facts
    if local := [index for index in now.rested if facts.is_local(index)]:
        yield say(
            names(local),
            f" {agree(local, 'has', 'have')} come to rest in {facts.local_minima(local)}. "
            "There is lower ground elsewhere, but no path to it starts downhill.",
        )


def partings(now: Moment) -> Sentences:
    facts = now.facts
    # The first run into each minimum stands for all that end there.
    firsts = {facts.finds[index].minimum: index for index in reversed(now.found)}
    is_complete = len(firsts) >= min(3, len({find.minimum for find in facts.finds.values()}))
    if len(firsts) > 1 and is_complete:
        is_level = np.ptp(facts.surface.minima["loss"][list(firsts)]) <= facts.surface.tolerance
        yield say(
            names(sorted(firsts.values())[:3]),
            " set out from the same point, yet have found different minima",
            ", which are equally deep." if is_level else ".",
        )


def plateaus(now: Moment) -> Sentences:
    recent = now.recent
    slow = [at for at, last in recent.items() if last.is_flat and 0 < last.travel < NEAR / 2]
    plain = [index for index in slow if recent[index].is_plain]
    if runs := plain or slow:
        yield say(
            f"At {now.when}, ",
            names(runs),
            f" {agree(runs, 'was', 'were')} crawling on nearly flat ground",
            ". Each step is the rate times the slope, and the slope there is tiny."
            if plain
            else ".",
        )


def saddles(now: Moment) -> Sentences:
    facts, clock = now.facts, now.facts.clock
    visits = {at: visit for at, visit in facts.visits.items() if visit.arrives <= now.steps[at]}
    stays = {at: min(visit.leaves, now.steps[at]) - visit.arrives for at, visit in visits.items()}
    ticks = {
        at: clock.tick_of(at, visits[at].arrives + stay) - clock.tick_of(at, visits[at].arrives)
        for at, stay in stays.items()
        if stay >= _LINGERING and now.losses[at] != facts.runs[at].loss[0]
    }
    if not ticks:
        return
    slow = max(ticks, key=ticks.__getitem__)
    left = [index for index, visit in visits.items() if visit.leaves <= now.steps[index]]
    fades = ", where the slope fades to nothing" * (not facts.surface.derivatives.has_kinks)
    stay = f"{clock.span(ticks[slow])} near a saddle{fades}."
    if slow in left:
        head = say(slow, f" lingered for {stay}")
    else:
        head = say(f"By {now.when}, ", slow, f" had spent {stay}")
    passers = [index for index in left if visits[index].saddle == visits[slow].saddle]
    quick = min(passers, key=stays.__getitem__, default=slow)
    if 2 * stays[quick] <= stays[slow] and not clock.by_data:
        yield say(head, " ", quick, f" came and went in {clock.span(stays[quick])}.")
    yield head


def _held_by_clipping(now: Moment, leaper: int, at: int, slope: complex, leap: float) -> list[int]:
    """Those that stood where another leapt from, had that slope clipped, and took a short step."""
    facts, held = now.facts, []
    for index, optimizer in enumerate(facts.plan.optimizers):
        norm, value = optimizer.spec.clip_norm or np.inf, optimizer.spec.clip_value or np.inf
        is_clipped = abs(slope) > 3 * norm or max(abs(slope.real), abs(slope.imag)) > 3 * value
        if is_clipped and at < now.steps[index] and not facts.is_random(index):
            here, there = facts.place(index, at), facts.place(index, at + 1)
            if here == facts.place(leaper, at) and 3 * abs(there - here) < leap:
                held.append(index)
    return held


def leaps(now: Moment) -> Sentences:
    facts = now.facts
    for index, at in facts.leaps.items():
        if at >= now.steps[index] or not facts.is_exact(index):
            continue
        run = facts.runs[index]
        places = places_of(run.x[at - 1 : at + 2], run.y[at - 1 : at + 2])
        before, after = shape_at(facts.surface, places[:2]).gradient
        short, long = np.abs(np.diff(places))
        steeper, longer = abs(after) / abs(before), long / short
        # The slope must account for the leap, and not a change of rate.
        if LEAP / 2 < steeper < np.inf and 1 < longer / 2 < steeper:
            when = facts.clock.when(facts.clock.tick_of(index, at + 1))
            met = say(f"At {when}, ", index, f" met a slope {times(steeper)} steeper than the last")
            if held := _held_by_clipping(now, index, at, after, long):
                yield say(met, ", and leapt. ", held[0], " met it too, but clipping held it back.")
            yield say(met, f", and its step was {times(longer)} as long.")
