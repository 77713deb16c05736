"""How the losses compare, for when nothing has happened and no cause is clear."""

from .moment import Moment
from .phrases import Parts, Sentences, agree, change, everyone, names, say


def _share_a_path(now: Moment, runs: list[int]) -> bool:
    first, *others = (now.facts.runs[index] for index in runs)
    end = now.steps[runs[0]] + 1
    return all(now.steps[index] + 1 == end for index in runs) and all(
        (run.x[:end] == first.x[:end]).all() and (run.y[:end] == first.y[:end]).all()
        for run in others
    )


def _progress(now: Moment, index: int) -> Parts:
    first, last = now.facts.runs[index].loss[0], now.losses[index]
    did = f"{'fallen' if last < first else 'risen'} {change(first, last)}"
    if abs(last - first) <= now.facts.surface.tolerance:
        did = "hardly changed"
    return say(f"By {now.when}, the loss of ", index, f" had {did}.")


def _lead(now: Moment, order: list[int]) -> Parts:
    tolerance, losses = now.facts.surface.tolerance, [now.losses[index] for index in order]
    level = sorted(index for index in order if now.losses[index] <= losses[0] + tolerance)
    if len(level) == len(order):
        who = names(level) if now.failed or len(level) == 2 else everyone(len(level)).lower()
        if _share_a_path(now, level):
            return say(f"Up to {now.when}, ", who, " took exactly the same path.")
        return say(f"At {now.when}, ", who, " had almost the same loss.")
    head = say(f"At {now.when}, ", names(level))
    if len(order) == 2:
        return say(head, " had a lower loss than ", order[1], ".")
    lead = agree(level, " had the lowest loss", " were level in the lead")
    if now.failed:
        return say(head, lead, " among the runs that had not failed.")
    if len(level) == 1 and losses[-1] > losses[-2] + tolerance:
        return say(head, lead, ", and ", order[-1], " the highest.")
    return say(head, lead, ".")


def standings(now: Moment) -> Sentences:
    alive = [index for index in range(len(now.steps)) if index not in now.failed]
    if any(now.steps[index] and not now.facts.never_moves(index) for index in alive):
        order = sorted(alive, key=now.losses.__getitem__)
        yield _lead(now, order) if len(order) > 1 else _progress(now, order[0])
