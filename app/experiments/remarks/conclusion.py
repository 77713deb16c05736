"""The last remark: who settled first, and what became of the others, as the scoreboard has it."""

from collections.abc import Iterator

import numpy as np

from ...runs.verdict import FAILURES
from .facts import Facts
from .phrases import MOST_NAMES, Parts, agree, everyone, fits, listed, names, say, spelled


def _fate(facts: Facts, index: int) -> str:
    """{was} agrees with the subject."""
    run = facts.runs[index]
    match run.outcome:
        case "minimum":
            return "ended in a local minimum" if facts.is_local(index) else "ended at a minimum"
        case "saddle":
            return f"ended on a {'maximum' if 'maximum' in run.summary else 'saddle'}"
        case "oscillating":
            is_random = facts.plan.is_random(facts.plan.optimizers[index])
            return "{was} still wandering" if is_random else "{was} still oscillating"
        case "moving":
            return "{was} still moving" if len(run.x) > 1 else "had no time for a step"
        case "stalled":
            return "stalled" if np.ptp(run.x) or np.ptp(run.y) else "never moved"
        case "undefined":
            return "stopped at an undefined step"
    return "diverged"


def _fates(facts: Facts, runs: list[int], room: int, whole: str) -> Iterator[Parts]:
    """What became of some runs, with at most `room` names. `whole` refers to them all."""
    groups: dict[str, list[int]] = {}
    for index in runs:
        groups.setdefault(_fate(facts, index), []).append(index)
    told = [(group, fate.format(was=agree(group, "was", "were"))) for fate, group in groups.items()]
    if len(runs) <= room:
        clauses = [say(names(group), f" {fate}") for group, fate in told]
        yield say(" ", *[piece for clause in clauses for piece in ("; ", clause)][1:], ".")
    if len(told) == 1:
        yield say(f" {whole} {told[0][1]}.".replace("Both never", "Neither"))
    else:
        counts = str(listed([f"{spelled(len(group))} {fate}" for group, fate in told])[0])
        yield say(f" Of the rest, {counts}." if facts.settled else f" {counts.capitalize()}.")


def _lowest(facts: Facts) -> int | None:
    """The run that ends clearly lower than all others, of which none has failed below it."""
    order = sorted(range(len(facts.runs)), key=lambda index: facts.runs[index].loss[-1])
    if len(order) < 2 or facts.runs[order[0]].outcome in FAILURES:
        return None
    best, second = (facts.runs[index].loss[-1] for index in order[:2])
    return order[0] if best < second - facts.surface.tolerance else None


def _without_a_winner(facts: Facts) -> Iterator[Parts]:
    runs, span = list(range(len(facts.runs))), facts.clock.span(facts.clock.end)
    rests = any(run.outcome == "minimum" for run in facts.runs)
    goal = facts.goal or " at the lowest loss" * rests
    if facts.plan.target is None:
        head = say("No lowest loss is known here, so there is no target to settle at.")
    elif len(runs) == 1:
        head = say("At this rate ", 0, f" did not settle{goal} in {span}.")
    else:
        nobody = "neither" if len(runs) == 2 else "none"
        head = say(f"At these rates {nobody} settled{goal} in {span}.")
    if len(runs) == 1:
        named = facts.plan.target is None
        yield from (say(head, fate) for fate in _fates(facts, runs, int(named), "It"))
    else:
        lowest = _lowest(facts)
        lead = [] if lowest is None else say(" ", lowest, " ended lowest.")
        whole = everyone(len(runs))
        fates = list(_fates(facts, runs, MOST_NAMES, whole))
        # One fate for all is shorter without the names.
        fates.sort(key=lambda fate: not str(fate[0]).startswith((f" {whole} ", " Neither ")))
        yield from (say(head, fate, lead) for fate in fates)
        yield from (say(head, fate) for fate in fates)
        yield say(head, lead)
    yield head


def _winners(facts: Facts) -> Iterator[tuple[Parts, int]]:
    """Who settled, most fully told first, each with the names that it uses."""
    clock, goal, settled = facts.clock, facts.goal, facts.settled
    order = sorted(settled, key=settled.__getitem__)
    tick = settled[order[0]]
    first, later = [i for i in order if settled[i] == tick], [i for i in order if settled[i] > tick]
    alone = len(facts.runs) == 1
    who = (
        say(everyone(len(first)).lower()) if len(first) == len(facts.runs) > 1 else names(first, 2)
    )
    if tick == 0:
        how = f" {agree(first, 'was', 'were')} settled{goal} from the start"
    elif len(first) > 1:
        how = f" settled{goal} {'joint first' if later else 'together'}, at {clock.when(tick)}"
    else:
        how = f" settled{goal}{' first' * bool(later)}{',' * (not alone)} at {clock.when(tick)}"
        who = say("only " * (not later and not alone), who)
    head = say("At this rate " if alone else "At these rates ", who, how)
    used = sum(isinstance(part, int) for part in who)
    for count in range(min(len(later), MOST_NAMES - used), -1, -1):
        then = [say(index, f" at {clock.count(settled[index])}") for index in later[:count]]
        if rest := len(later) - count:
            more = f"{spelled(rest)} more {'by' if rest > 1 else 'at'} "
            then.append(say(more, clock.count(settled[later[-1]])))
        yield say(head, say(", then ", listed(then)) if then else "", "."), used + count


def _with_a_winner(facts: Facts) -> Iterator[Parts]:
    rest = [index for index in range(len(facts.runs)) if index not in facts.settled]
    others = "The other" if len(rest) == 1 else f"The other {spelled(len(rest))}"
    for head, used in _winners(facts):
        if not rest:
            yield head
            continue
        yield from (say(head, fate) for fate in _fates(facts, rest, MOST_NAMES - used, others))
        yield say(head, f" {others} did not settle.")
    yield head


def conclusion(facts: Facts) -> Parts:
    return next(filter(fits, (_with_a_winner if facts.settled else _without_a_winner)(facts)))
