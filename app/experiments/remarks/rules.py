"""What an update rule does that plain descent does not: it keeps a velocity, or rescales."""

from .moment import Moment
from .phrases import Sentences, agree, names, say, times
from .shape import is_flat
from .traits import traits_of

PUSHES = "the pushes across the valley cancelled, and those along it added up."


def outrunners(now: Moment) -> list[int]:
    runs = [at for at, early in now.early.items() if early.outruns and at not in now.failed]
    return [index for index in runs if now.facts.has_momentum(index)]


def outrunning(now: Moment) -> Sentences:
    if runs := outrunners(now):
        yield say(names(runs), f" built up speed by momentum: {PUSHES}")


def cresters(now: Moment) -> list[int]:
    """Those that coasted over a ridge, and have found a deeper minimum than another run has."""
    if not any(map(now.facts.is_local, now.found)):
        return []
    runs = [at for at in now.found if at in now.early and now.early[at].crests]
    return [at for at in runs if now.facts.has_momentum(at) and not now.facts.is_local(at)]


def over_a_ridge(runs: list[int]) -> str:
    return f"On the way, momentum carried {agree(runs, 'it', 'them')} uphill and over a ridge."


def cresting(now: Moment) -> Sentences:
    if runs := cresters(now):
        yield say(
            names(runs, 2),
            f" {agree(runs, 'has', 'have')} found a deeper minimum than ",
            next(filter(now.facts.is_local, now.found)),
            f". {over_a_ridge(runs)}",
        )


def coasting(now: Moment) -> Sentences:
    coasted = {at for each in (now.early, now.recent) for at, part in each.items() if part.coasts}
    if runs := [at for at in sorted(coasted - now.failed) if now.facts.has_momentum(at)]:
        yield say(
            names(runs),
            f" overshot along the way: the speed that {agree(runs, 'it', 'they')} had built up "
            f"carried {agree(runs, 'it', 'them')} on uphill.",
        )


def _slope_ratio(now: Moment) -> float:
    """The steeper of the two weights' slopes at the start, over the gentler. 0 if one is level."""
    gradient = now.facts.at_start.gradient[0]
    gentle, steep = sorted((abs(gradient.real), abs(gradient.imag)))
    return float(steep / gentle) if gentle > 0 else 0


def _even_steppers(now: Moment) -> list[int]:
    """Those whose first step moved both weights equally far downhill."""
    facts, gradient, even = now.facts, now.facts.at_start.gradient[0], []
    for index, run in enumerate(facts.runs):
        if now.steps[index] and index not in now.failed and facts.is_exact(index):
            x, y = run.x[0] - run.x[1], run.y[0] - run.y[1]
            is_downhill = x * gradient.real > 0 and y * gradient.imag > 0
            # A typed pull on the weights could even them out by chance.
            optimizer = facts.plan.optimizers[index]
            is_by_slope = optimizer.entry or traits_of(optimizer).ignores_weights
            if is_downhill and is_by_slope and 0.98 < abs(x / y) < 1.02:
                even.append(index)
    return even


def rescaling(now: Moment) -> Sentences:
    ratio = _slope_ratio(now)
    if ratio >= 3 and (runs := _even_steppers(now)):
        yield say(
            names(runs, 2),
            f" {agree(runs, 'scales', 'scale')} each weight's step separately: at the start both "
            f"weights moved equally far, though one slope was {times(ratio)} the other.",
        )


def crossing(now: Moment) -> Sentences:
    facts, start = now.facts, now.facts.runs[0].loss[:1]
    lowest = facts.surface.lowest
    if lowest is None or _slope_ratio(now) < 1.2:
        return
    below = [at for at, loss in enumerate(now.losses) if loss < (start[0] + lowest) / 2]
    is_across = below and is_flat(facts.surface, facts.place(0, 0), facts.at_start, start)[0]
    if is_across and (runs := [index for index in _even_steppers(now) if index in below]):
        has, rescales = agree(runs, "has", "have"), agree(runs, "it rescales", "they rescale")
        yield say(
            names(runs),
            f" {has} crossed the flat ground: {rescales} each slope, so even a tiny one gives "
            "a useful step.",
        )


def hopping(now: Moment) -> Sentences:
    facts = now.facts
    runs = [
        index
        for index, last in now.recent.items()
        if last.reversals > 0.9 * (last.steps - 1)
        and 0.95 < last.growth < 1.1
        and last.net < last.travel / last.steps * 1.5
        and not facts.is_random(index)
        and facts.runs[index].outcome == "oscillating"
    ]
    beside = [index for index in runs if now.is_beside_a_minimum(index)]
    if runs := beside or runs:
        yield say(
            f"At {now.when}, ",
            names(runs, 2),
            f" {agree(runs, 'was', 'were')} hopping to and fro{' near a minimum' * bool(beside)}: "
            f"{agree(runs, 'its', 'their')} steps were not shrinking, "
            f"so {agree(runs, 'it', 'they')} could not come to rest.",
        )
