"""Remarks on who has settled, failed or taken the lead."""

from collections.abc import Iterator

import numpy as np

from ...surfaces.view import places_of
from .causes import MOMENTUM, outrunners
from .facts import Moment
from .phrases import Observation, Parts, agree, everyone, listed, names, number, say
from .shape import shape_at


def _blown_up(now: Moment) -> list[int]:
    """Those that the verdict calls diverged, once they have climbed and overflowed or flown off."""
    facts = now.facts
    return [
        index
        for index, run in enumerate(facts.runs)
        if run.outcome == "diverged"
        and now.losses[index] > run.loss[0] < run.loss[-1]
        and (
            index in now.ended
            or facts.surface.view.outside_by(facts.place(index, now.steps[index])) > 1
        )
    ]


def _passed_limit(now: Moment, index: int) -> str | None:
    """2 over the curvature, if the first steps were plain, each back over the last and longer."""
    facts = now.facts
    run, rate = facts.runs[index], facts.plan.optimizers[index].lr
    limit = 2 / facts.at_start.high[0]
    # Shown to three digits, the limit must still be visibly below the rate.
    is_above = 0 < limit < rate and float(f"{limit:.3g}") < rate
    if not (is_above and now.steps[index] >= 3 and facts.is_exact(index)):
        return None
    places = places_of(run.x[:4], run.y[:4])
    steps, shape = np.diff(places), shape_at(facts.surface, places[:-1])
    is_plain = (np.abs(steps + rate * shape.gradient) <= 1e-9 * np.abs(steps)).all()
    across = (steps * shape.across[0].conj()).real
    return number(limit) if is_plain and (across[1:] / across[:-1] < -1).all() else None


def _blow_ups(now: Moment, said: set[str]) -> Iterator[Observation]:
    runs = [index for index in _blown_up(now) if f"failed {index}" not in said]
    for index in runs:
        if limit := _passed_limit(now, index):
            why = f"Its rate is above {limit}, which is 2 over the curvature at the start"
            parts = say(index, f" has blown up. {why}, so it overshot by more and more.")
            yield Observation(parts, (f"failed {index}",))
    if runs:
        has, its = agree(runs, "has", "have"), agree(runs, "its", "their")
        parts = say(names(runs), f" {has} blown up: {its} loss rose instead of falling.")
        yield Observation(parts, tuple(f"failed {index}" for index in runs))


def _arrival(now: Moment, runs: list[int]) -> Parts:
    clock, settled = now.facts.clock, now.settled
    first, last = settled[runs[0]], settled[runs[-1]]
    have, did = agree(runs, "has", "have"), f"settled{now.facts.goal}"
    who = say(everyone(len(runs))) if len(runs) == len(now.steps) > 1 else names(runs)
    if last == 0:
        return say(who, f" {have} been {did} from the start.")
    did += " too" * (len(runs) < len(settled))
    if first == last:
        return say(who, f" {have} {did}, at {clock.when(first)}.")
    if len(runs) > 3:
        return say(who, f" have {did}, between {clock.when(first)} and {clock.when(last)}.")
    rest = [say(index, f" at {clock.count(settled[index])}") for index in runs[1:]]
    joint = ", and " if len(rest) == 1 else ", "
    return say(runs[0], f" has {did}, at {clock.when(first)}{joint}", listed(rest), ".")


def _arrivals(now: Moment, said: set[str]) -> Iterator[Observation]:
    fresh = [index for index in now.settled if f"settled {index}" not in said]
    if runs := sorted(fresh, key=now.settled.__getitem__):
        head, topics = _arrival(now, runs), tuple(f"settled {index}" for index in runs)
        if "momentum" not in said and outrunners(now, runs) == runs:
            who = {1: "It has", 2: "Both have"}.get(len(runs), "All have")
            yield Observation(say(head, f" {who} momentum: {MOMENTUM}"), (*topics, "momentum"))
        yield Observation(head, topics)


def _stops(now: Moment, said: set[str]) -> Iterator[Observation]:
    facts, ended = now.facts, now.ended
    fresh = sorted((at for at in ended if f"failed {at}" not in said), key=ended.__getitem__)
    if not fresh:
        return
    run = facts.runs[fresh[0]]
    runs = [index for index in fresh if facts.runs[index].summary == run.summary]
    first, last = (facts.clock.when(ended[index]) for index in (runs[0], runs[-1]))
    if run.outcome == "diverged":
        why = f"{agree(runs, 'its', 'their')} numbers overflowed"
    elif "surface" in run.summary:
        why = f"{agree(runs, 'it', 'they')} landed where the surface is undefined"
    else:
        why = f"{agree(runs, 'it', 'each')} came to a step that is not a finite number"
    when = f"at {first}" if first == last else f"between {first} and {last}"
    parts = say(names(runs), f" stopped {when}: {why}.")
    yield Observation(parts, tuple(f"failed {index}" for index in runs))


def news(now: Moment, said: set[str]) -> Iterator[Observation]:
    """Runs that have settled or failed, and of which that has not been said."""
    for events in (_blow_ups, _arrivals, _stops):
        yield from events(now, said)


def standings(now: Moment) -> Parts:
    """What can always be said."""
    facts = now.facts
    alive = [index for index in range(len(now.steps)) if index not in now.ended]
    order = sorted(alive, key=now.losses.__getitem__)
    losses, tolerance = [now.losses[index] for index in order], facts.surface.tolerance
    if not alive:
        return say(f"By {now.when}, no run was left in the race.")
    if not any(now.steps):
        return say(f"This race lasts only {facts.clock.span(facts.clock.end)}.")
    if len(alive) == 1:
        first, last = number(facts.runs[alive[0]].loss[0]), number(losses[0])
        change = f"had gone from {first} to {last}" if first != last else f"was still about {last}"
        return say(f"By {now.when}, the loss of ", alive[0], f" {change}.")
    if losses[-1] - losses[0] <= tolerance:
        return say(f"At {now.when}, ", names(alive), " had almost the same loss.")
    level = [index for index in order if now.losses[index] <= losses[0] + tolerance]
    lead = agree(level, "had the lowest loss", "were level in the lead")
    head = say(f"At {now.when}, ", names(level), f" {lead}")
    if now.ended:
        return say(head, ", of those still running.")
    if len(level) == 1 and len(alive) > 2 and losses[-1] > losses[-2] + tolerance:
        return say(head, ", and ", order[-1], " the highest.")
    return say(head, ".")
