"""The last remark: who settled first, and what became of the others, as the scoreboard has it."""

from ...runs.verdict import FAILURES
from .facts import Facts
from .phrases import Parts, Sentences, agree, everyone, fits, listed, names, say, spelled

_MOST_NAMES = 5
_FATES = {
    "Sits on a saddle": "ended on a saddle",
    "Sits on a maximum": "ended on a maximum",
    "Wanders with the noise": "{was} still wandering",
    "Bursts out of a minimum": "burst out of a minimum",
    "No step yet": "had no time for a step",
    "Ends exactly where it began": "ended at the start",
    "Has converged on a slope": "converged on a slope",
    "Diverged downhill": "diverged downhill",
    "Left the surface": "left the surface",
    # For every other summary, the outcome says enough.
    "minimum": "ended at a minimum",
    "saddle": "ended on a saddle",
    "oscillating": "{was} still oscillating",
    "moving": "{was} still moving",
    "stalled": "{was} making little headway",
    "diverged": "diverged",
    "undefined": "stopped at a non-finite step",
}


def _grouped(facts: Facts, runs: list[int]) -> list[tuple[list[int], str]]:
    """The runs that share each fate, with the words for it."""
    groups: dict[str, list[int]] = {}
    for index in runs:
        run = facts.runs[index]
        fate = _FATES.get(run.summary, _FATES[run.outcome])
        if facts.is_local(index):
            fate = "ended in {local}"
        elif run.outcome == "stalled" and facts.never_moves(index):
            fate = "never moved"
        groups.setdefault(fate, []).append(index)
    return [
        (group, fate.format(was=agree(group, "was", "were"), local=facts.local_minima(group)))
        for fate, group in groups.items()
    ]


def _by_name(fates: list[tuple[list[int], str]]) -> Parts:
    clauses = [say(listed(group), f" {fate}") for group, fate in fates]
    return say(" ", *[piece for clause in clauses for piece in ("; ", clause)][1:], ".")


def _by_count(fates: list[tuple[list[int], str]], lead: str) -> Sentences:
    """First with each run that is alone in its fate by name, then with none."""
    (group, fate), *others = sorted(fates, key=lambda each: -len(each[0]))
    count = spelled(len(group))
    head = f"{lead} {count if lead else count.capitalize()} {fate}"
    for is_named in (len(group) > 1, False):
        rest = [
            say(runs[0] if is_named and len(runs) == 1 else spelled(len(runs)), f" {fate}")
            for runs, fate in others
        ]
        yield say(listed([head, *rest]), ".")


def _lowest(facts: Facts) -> Parts:
    """Who ended clearly lowest, if that run went downhill and had a rival left to beat."""
    runs = facts.runs
    order = sorted(range(len(runs)), key=lambda index: runs[index].loss[-1])
    lasted = [index for index in order if runs[index].outcome not in FAILURES]
    if len(lasted) < 2 or lasted[0] != order[0]:
        return []
    to_beat = min(runs[order[1]].loss[-1], runs[0].loss[0]) - facts.surface.tolerance
    return say(" ", order[0], " ended lowest.") if runs[order[0]].loss[-1] < to_beat else []


def _without_a_winner(facts: Facts) -> Sentences:
    count, span = len(facts.runs), facts.clock.span(facts.clock.end)
    rests = any(run.outcome == "minimum" for run in facts.runs)
    goal = facts.goal or " at the lowest loss" * rests
    fates, lowest = _grouped(facts, list(range(count))), _lowest(facts)
    if facts.plan.target is None:
        head = say("No lowest loss is known here, so there is no target.")
    elif count == 1:
        yield say(0, f" did not settle{goal} in {span}: it {fates[0][1]}.")
        return
    else:
        head = say(
            f"At these rates, {'neither' if count == 2 else 'none'} settled{goal} in {span}."
        )
    most, fate = max(fates, key=lambda each: len(each[0]))
    if len(most) < count or count == 1:
        told = [_by_name(fates), *_by_count(fates, "")]
        told += [say(f" {spelled(len(most)).capitalize()} of them {fate}.")] * (len(most) > 1)
    elif fate == "never moved":
        told = [say(" Neither moved." if count == 2 else " None moved.")]
    else:
        told = [say(f" {everyone(count)} {fate}.")]
    yield from (say(head, each, end) for each in told for end in (lowest, []))
    yield say(head, lowest)


def _first(facts: Facts, first: list[int]) -> Parts:
    tick, goal, count = facts.settled[first[0]], facts.goal, len(facts.runs)
    when, is_all = facts.clock.when(tick), len(first) == count > 1
    if tick == 0:
        who = everyone(count) if is_all else names(first)
        return say(who, f" {agree(first, 'was', 'were')} settled{goal} from the start")
    if count == 1:
        return say(0, f" settled{goal} at {when}")
    if is_all:
        how = say(f"{everyone(count).lower()} settled{goal} together")
    elif len(first) == len(facts.settled):
        how = say("only ", names(first), f" settled{goal}")
    elif goal or len(first) > 1:
        how = say(names(first), f" {agree(first, 'was', 'were')} first to settle{goal}")
    else:
        how = say(first[0], " settled first")
    return say("At these rates, ", how, f", at {when}")


def _followers(facts: Facts, later: list[int]) -> Sentences:
    """Those that settled after the first, with ever fewer of them by name."""
    if not later:
        yield []
        return
    clock, ticks = facts.clock, [facts.settled[index] for index in later]
    # A count needs no unit once the sentence has given one.
    time = clock.count if min(facts.settled.values()) else clock.when
    if ticks[0] == ticks[-1]:
        yield say(", then ", listed(later), f" at {time(ticks[0])}")
    each = [say(index, f" at {time(tick)}") for index, tick in zip(later, ticks, strict=True)]
    yield say(", then ", listed(each))
    for named in range(len(later) - 2, -1, -1):
        more = f"{spelled(len(later) - named)} more by {time(ticks[-1])}"
        yield say(", then ", listed([*each[:named], more]))


def _with_a_winner(facts: Facts) -> Sentences:
    order = sorted(facts.settled, key=facts.settled.__getitem__)
    first = [index for index in order if facts.settled[index] == facts.settled[order[0]]]
    head = _first(facts, first)
    heads = [say(head, then, ".") for then in _followers(facts, order[len(first) :])]
    rest = [index for index in range(len(facts.runs)) if index not in facts.settled]
    ends: list[Parts] = [[]]
    if rest:
        fates, others = _grouped(facts, rest), f" The other {spelled(len(rest))}"
        ends = [_by_name(fates)]
        if len(rest) == 1:
            ends.append(say(" ", rest[0], " did not settle."))
        else:
            alike = [say(f"{others} {fates[0][1]}.")]
            ends += _by_count(fates, " Of the rest,") if len(fates) > 1 else alike
            ends.append(say(f"{others} did not settle."))
    yield from (say(head, end) for head in heads for end in ends)
    yield heads[-1]


def conclusion(facts: Facts) -> Parts:
    """The fullest telling that fits, or else the shortest."""
    for parts in (_with_a_winner if facts.settled else _without_a_winner)(facts):
        if fits(parts, _MOST_NAMES):
            break
    return parts
