"""Remarks on who has settled or failed."""

from collections.abc import Iterator

import numpy as np

from ...surfaces.view import places_of
from .moment import Moment
from .phrases import Observation, Parts, agree, change, listed, names, number, say
from .rules import PUSHES, cresters, outrunners, over_a_ridge
from .shape import shape_at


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
    runs = [index for index in now.blown_up if f"failed {index}" not in said]
    for index in runs:
        if limit := _passed_limit(now, index):
            why = f"Its rate is above {limit}, which is 2 over the curvature at the start"
            parts = say(index, f" has blown up. {why}, so it overshot by more and more.")
            yield Observation(parts, (f"failed {index}",))
    if len(runs) == 1:
        rise = change(now.facts.runs[runs[0]].loss[0], now.losses[runs[0]])
        parts = say(runs[0], f" has blown up: its loss rose {rise}.")
        yield Observation(parts, (f"failed {runs[0]}",))
    elif runs:
        parts = say(now.who(runs), " have blown up: their losses rose instead of falling.")
        yield Observation(parts, tuple(f"failed {index}" for index in runs))


def _arrival(now: Moment, runs: list[int]) -> Parts:
    clock, settled = now.facts.clock, now.settled
    first, last = settled[runs[0]], settled[runs[-1]]
    have, did = agree(runs, "has", "have"), f"settled{now.facts.goal}"
    who = now.who(runs)
    did += " too" * any(tick and index not in runs for index, tick in settled.items())
    if first == last:
        return say(who, f" {have} {did}, at {clock.when(first)}.")
    if len(runs) > 3:
        return say(who, f" have {did}, between {clock.when(first)} and {clock.when(last)}.")
    rest = [say(index, f" at {clock.count(settled[index])}") for index in runs[1:]]
    joint = ", and " if len(rest) == 1 else ", "
    return say(runs[0], f" has {did}, at {clock.when(first)}{joint}", listed(rest), ".")


def _arrivals(now: Moment, said: set[str]) -> Iterator[Observation]:
    # To be settled from the start is no news.
    fresh = [at for at, tick in now.settled.items() if tick and f"settled {at}" not in said]
    if runs := sorted(fresh, key=now.settled.__getitem__):
        head, topics = _arrival(now, runs), tuple(f"settled {index}" for index in runs)
        if "momentum" not in said and set(runs) <= set(outrunners(now)):
            who = {1: "It has", 2: "Both have"}.get(len(runs), "All have")
            yield Observation(say(head, f" {who} momentum: {PUSHES}"), (*topics, "momentum"))
        if "coasting" not in said and set(runs) <= set(cresters(now)):
            yield Observation(say(head, " ", over_a_ridge(runs)), (*topics, "coasting"))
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
        why = agree(runs, "its update was not a finite number", "their updates were not finite")
    when = f"at {first}" if first == last else f"between {first} and {last}"
    parts = say(names(runs), f" stopped {when}: {why}.")
    yield Observation(parts, tuple(f"failed {index}" for index in runs))


def news(now: Moment, said: set[str]) -> Iterator[Observation]:
    """Runs that have settled or failed, and of which that has not been said."""
    for events in (_blow_ups, _arrivals, _stops):
        yield from events(now, said)
