"""Remarks on why runs have moved as they have.

Each speaks of steps already shown, in a past tense, so that it stays true while it is left up.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ...surfaces.view import NEAR, places_of
from .facts import LEAP, Moment
from .phrases import Observation, Parts, agree, names, number, say, times
from .shape import shape_at
from .stretches import SHORTEST, Stretch

_SWINGS = 5
"""Fewer reversals than this are not yet a zigzag."""
_SLOW_VALLEY = 10
"""In a valley this narrow, a stable plain step closes under a fifth of the way along it."""
_SPENT = 0.02
"""A rate below this share of its highest has decayed away."""
MOMENTUM = "the pushes across the valley cancelled, and those along it added up."

Sentences = Iterator[Parts]
"""Ways to tell one thing, of which the first that fits is used."""


def _limit(limits: tuple[float, float]) -> str | None:
    """2 over the curvature, where one number can stand for all of a stretch."""
    least, most = limits
    if not 0 < least <= most < 1.25 * least:
        return None
    return number(least) if most < 1.001 * least else f"about {number((least + most) / 2, 2)}"


def _is_plain(now: Moment, index: int, stretch: Stretch) -> bool:
    return stretch.is_plain and now.facts.is_exact(index)


def outrunners(now: Moment, runs: list[int]) -> list[int]:
    early = now.early
    return [at for at in runs if at in early and early[at].outruns and now.facts.has_momentum(at)]


def _unmoved(now: Moment) -> Sentences:
    facts = now.facts
    still = [
        index
        for index, run in enumerate(facts.runs)
        if now.steps[index]
        and (run.x[-1], run.y[-1]) == facts.plan.start
        and not (np.ptp(run.x) or np.ptp(run.y))
    ]
    if rateless := [
        at
        for at in still
        if not facts.plan.optimizers[at].lr
        and facts.plan.optimizers[at].uses_rate
        and facts.runs[at].rate is None
    ]:
        verb = agree(rateless, "has not moved: its rate is", "have not moved: their rates are")
        yield say(names(rateless), f" {verb} 0.")
    elif still:
        why = ": the gradient there is zero" * bool(facts.at_start.gradient[0] == 0)
        yield say(names(still), f" {agree(still, 'has', 'have')} not moved from the start{why}.")


def _steps_taken(now: Moment) -> Sentences:
    alive = [index for index in range(len(now.steps)) if index not in now.ended]
    if now.facts.clock.by_data and alive:
        most, least = (pick(alive, key=now.steps.__getitem__) for pick in (max, min))
        if now.steps[most] >= 2 * max(now.steps[least], 1):
            few = f"only {now.steps[least]:,}" if now.steps[least] else "none"
            yield say(
                f"By {now.when}, on the same amount of data, the small batches of ",
                most,
                f" had bought it {now.steps[most]:,} steps. ",
                least,
                f" had taken {few}.",
            )


def _leaps(now: Moment) -> Sentences:
    facts = now.facts
    for index, at in facts.leaps.items():
        if at < now.steps[index] and facts.is_exact(index):
            run = facts.runs[index]
            places = places_of(run.x[at - 1 : at + 2], run.y[at - 1 : at + 2])
            before, after = np.abs(shape_at(facts.surface, places[:2]).gradient)
            short, long = np.abs(np.diff(places))
            # The slope must account for the leap, and not a change of rate.
            if short and before and LEAP / 2 < after / before > long / short / 2 > 1:
                when = facts.clock.when(facts.clock.tick_of(index, at + 1))
                yield say(
                    f"At {when}, ",
                    index,
                    f" met a slope {times(after / before)} steeper than the last, and its step was "
                    f"{times(long / short)} as long.",
                )


def _hollows(now: Moment) -> Sentences:
    facts = now.facts
    if local := [index for index in now.rested if facts.is_local(index)]:
        ends = np.array([facts.place(index, -1) for index in local])
        one = np.abs(facts.surface.view.offsets(ends, ends[:1])).max() < NEAR / 5
        where = "a local minimum" if one else "local minima"
        yield say(
            names(local),
            f" {agree(local, 'has', 'have')} come to rest in {where}. There is a deeper one, "
            "but no way towards it starts downhill.",
        )


def _partings(now: Moment) -> Sentences:
    facts, rested = now.facts, now.rested
    if len(rested) > 1 and len(facts.surface.minima) > 1:
        minima, view = facts.surface.minima, facts.surface.view
        ends = np.array([facts.place(index, now.steps[index]) for index in rested])
        away = np.abs(view.offsets(minima["place"], ends[:, None]))
        nearest = away.argmin(1)
        sure = (away.min(1) < NEAR / 5) & ~minima["valley"][nearest]
        basins = dict(zip(nearest[sure].tolist(), np.array(rested)[sure].tolist(), strict=True))
        if len(basins) > 1:
            yield say(
                names(sorted(basins.values())[:3]),
                " set out from the same point, yet have come to rest in different minima.",
            )


def _zigzags(now: Moment) -> Sentences:
    facts = now.facts
    for index, early in now.early.items():
        if early.zigzags < _SWINGS or not _is_plain(now, index, early):
            continue
        rate, limit = facts.plan.optimizers[index].lr, _limit(early.zigzag_limits)
        began = say(index, " began by zigzagging across the valley")
        is_held_back = index in now.going and early.narrowness >= _SLOW_VALLEY
        if limit and is_held_back and rate < early.zigzag_limits[0]:
            yield say(
                began,
                f". A rate above {limit} would make those swings grow, and one below it is slow "
                "along the gentle floor.",
            )
        yield say(began, ": at its rate, a step down one side carried it up the other.")


def _overshoots(now: Moment) -> Sentences:
    for index, early in now.early.items():
        rate = now.facts.plan.optimizers[index].lr
        swings = early.reversals >= _SWINGS and not early.zigzags
        if (
            swings
            and _is_plain(now, index, early)
            and 0 < early.limits[0] <= early.limits[1] < 2 * rate
        ):
            yield say(
                index,
                " began by swinging to and fro: the surface curves so sharply there that, at its "
                "rate, its steps overshot.",
            )


def _plateaus(now: Moment) -> Sentences:
    recent = now.recent
    if slow := [
        index for index, last in recent.items() if last.is_flat and 0 < last.travel < NEAR / 2
    ]:
        plain = [index for index in slow if _is_plain(now, index, recent[index])]
        why = (
            f". {agree(plain, 'Its', 'Their')} step is the rate times the slope, and the slope "
            "there is tiny."
        )
        yield say(
            f"At {now.when}, ",
            names(plain or slow),
            f" {agree(plain or slow, 'was', 'were')} crawling on nearly flat ground",
            why if plain else ", where the gradient is tiny.",
        )


def _saddles(now: Moment) -> Sentences:
    facts, clock = now.facts, now.facts.clock
    visits = {at: visit for at, visit in facts.visits.items() if visit.arrives <= now.steps[at]}
    stays = {at: min(visit.leaves, now.steps[at]) - visit.arrives for at, visit in visits.items()}
    ticks = {
        at: clock.tick_of(at, visits[at].arrives + stay) - clock.tick_of(at, visits[at].arrives)
        for at, stay in stays.items()
        if stay >= 2 * SHORTEST and now.losses[at] != facts.runs[at].loss[0]
    }
    if not ticks:
        return
    slow = max(ticks, key=ticks.__getitem__)
    has_left = visits[slow].leaves <= now.steps[slow]
    fades = ", where the slope fades to nothing" * (not facts.surface.derivatives.has_kinks)
    head = (
        say(slow, f" lingered for {clock.span(ticks[slow])} near a saddle{fades}.")
        if has_left
        else say(
            f"By {now.when}, ", slow, f" had spent {clock.span(ticks[slow])} near a saddle{fades}."
        )
    )
    quick = [
        at
        for at, visit in visits.items()
        if visit.saddle == visits[slow].saddle
        and visit.leaves <= now.steps[at]
        and 2 * stays[at] <= stays[slow]
    ]
    if quick and not clock.by_data:
        fastest = min(quick, key=stays.__getitem__)
        yield say(head, " ", fastest, f" came and went in {stays[fastest]:,}.")
    yield head


def _outrunning(now: Moment) -> Sentences:
    if runs := outrunners(now, [at for at in range(len(now.steps)) if at not in now.ended]):
        yield say(names(runs), f" built up speed by momentum: {MOMENTUM}")


def _rescaling(now: Moment) -> Sentences:
    facts, gradient = now.facts, now.facts.at_start.gradient[0]
    gentle, steep = sorted((abs(gradient.real), abs(gradient.imag)))
    if not 0 < 3 * gentle <= steep:
        return
    even = []
    for index, run in enumerate(facts.runs):
        if now.steps[index] and facts.is_exact(index):
            x, y = run.x[0] - run.x[1], run.y[0] - run.y[1]
            if x * gradient.real > 0 < y * gradient.imag and 0.98 < abs(x / y) < 1.02:
                even.append(index)
    if even:
        yield say(
            names(even, 2),
            f" {agree(even, 'sizes', 'size')} each weight's step separately: at the start both "
            f"weights moved equally far, though one slope was {times(steep / gentle)} the other.",
        )


def _coasting(now: Moment) -> Sentences:
    coasted = {at for each in (now.early, now.recent) for at, part in each.items() if part.coasts}
    if runs := [index for index in sorted(coasted) if now.facts.has_momentum(index)]:
        yield say(
            names(runs),
            f" {agree(runs, 'has', 'have')} overshot: {agree(runs, 'its', 'their')} momentum "
            f"carried {agree(runs, 'it', 'them')} on uphill, against the gradient.",
        )


def _is_beside_a_minimum(now: Moment, index: int) -> bool:
    surface, place = now.facts.surface, now.facts.place(index, now.steps[index])
    return bool((np.abs(surface.view.offsets(surface.minima["place"], place)) < NEAR).any())


def _hopping(now: Moment) -> Sentences:
    facts = now.facts
    runs = [
        index
        for index, last in now.recent.items()
        if last.reversals > 0.9 * (last.steps - 1)
        and last.growth > 0.95
        and last.net < last.travel / last.steps * 1.5
        and not facts.plan.is_random(facts.plan.optimizers[index])
        and facts.runs[index].outcome == "oscillating"
    ]
    beside = [index for index in runs if _is_beside_a_minimum(now, index)]
    if runs := beside or runs:
        yield say(
            f"At {now.when}, ",
            names(runs, 2),
            f" {agree(runs, 'was', 'were')} hopping to and fro{' near a minimum' * bool(beside)}: "
            f"{agree(runs, 'its', 'their')} steps were not shrinking, "
            f"so {agree(runs, 'it', 'they')} could not come to rest.",
        )


def _jostling(now: Moment) -> Sentences:
    runs = [
        index
        for index, last in now.recent.items()
        if last.noise > 1 / 3
        and last.setbacks >= last.steps / 5
        and last.travel > max(2 * last.net, NEAR / 50)
    ]
    if runs:
        its = agree(runs, "its", "their")
        source = f"in {its} gradients" if now.facts.plan.given.noise else f"of {its} batches"
        yield say(
            f"At {now.when}, ",
            names(runs),
            f" {agree(runs, 'was', 'were')} being jostled about: the noise {source} "
            "rivalled the true slope.",
        )


def _decay(now: Moment) -> Sentences:
    runs = []
    for index in now.going:
        rates, step = now.facts.runs[index].rate, now.steps[index]
        if rates is not None and step and 0 <= rates[step - 1] < _SPENT * rates[:step].max():
            runs.append(index)
    if runs:
        yield say(
            f"By {now.when}, ",
            names(runs),
            f" had lost over 98% of {agree(runs, 'its', 'their')} rate to "
            f"{agree(runs, 'its schedule', 'their schedules')}, without having settled.",
        )


def _creeping(now: Moment) -> Sentences:
    for index, last in now.recent.items():
        narrow = last.is_on_floor and last.narrowness >= _SLOW_VALLEY
        if not (narrow and last.travel < 2 * NEAR and _is_plain(now, index, last)):
            continue
        rate, limit = now.facts.plan.optimizers[index].lr, _limit(last.limits)
        was = say(f"At {now.when}, ", index, " was creeping along a valley's gentle floor")
        if limit and last.limits[1] / 4 < rate < last.limits[0]:
            yield say(was, f". The steep sides hold it back: they allow no rate above {limit}.")
        elif limit and rate < last.limits[0] / 10:
            yield say(was, f", though the steep sides there would allow a rate up to {limit}.")


def _small_steps(now: Moment) -> Sentences:
    facts = now.facts
    runs = [
        index
        for index, last in now.recent.items()
        if last.net > 0.9 * last.travel > 0
        and last.travel / last.steps * facts.clock.step_of(index, facts.clock.end) < 1 / 4
        and now.losses[index] < facts.runs[index].loss[now.steps[index] - last.steps]
        and not _is_beside_a_minimum(now, index)
    ]
    if runs:
        yield say(
            f"At {now.when}, ",
            names(runs),
            f" {agree(runs, 'was', 'were')} heading steadily downhill, but in very short steps.",
        )


_CAUSES: dict[str, Callable[[Moment], Sentences]] = {
    "unmoved": _unmoved,
    "steps taken": _steps_taken,
    "hollows": _hollows,
    "partings": _partings,
    "zigzags": _zigzags,
    "decay": _decay,
    "plateaus": _plateaus,
    "saddles": _saddles,
    "leaps": _leaps,
    "jostling": _jostling,
    "momentum": _outrunning,
    "hopping": _hopping,
    "overshoots": _overshoots,
    "rescaling": _rescaling,
    "coasting": _coasting,
    "creeping": _creeping,
    "small steps": _small_steps,
}
"""The most telling first."""


def causes(now: Moment, said: set[str]) -> Iterator[Observation]:
    for topic, sentences in _CAUSES.items():
        if topic not in said:
            yield from (Observation(parts, (topic,)) for parts in sentences(now))
