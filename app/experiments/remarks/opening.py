"""The first remark: what is so at the start, before any run has moved."""

from collections.abc import Iterator

import numpy as np

from ...surfaces.critical_points import KINDS, MINIMUM
from ...surfaces.view import NEAR, places_of
from .facts import Facts
from .phrases import Parts, everyone, say, times
from .shape import VALLEY, is_flat, shape_at

_FEW = 16
"""Among more critical points, every start is close to one."""


def _batches(facts: Facts) -> Iterator[Parts]:
    rows = facts.surface.rows
    sizes = [optimizer.batch_size or rows for optimizer in facts.plan.optimizers]
    least, most = min(sizes), max(sizes)
    if least < most:
        whole = f"all {rows:,} rows" if most == rows else f"{most:,} of the {rows:,} rows"
        yield say(
            "Each step of ",
            sizes.index(most),
            f" reads {whole}; each step of ",
            sizes.index(least),
            f" reads {least:,}. A smaller batch costs less, but only estimates the gradient.",
        )
    elif least < rows:
        yield say(
            f"Each step reads only {least:,} of the {rows:,} rows, "
            "so its gradient is only an estimate of the true one."
        )


def _is_on_a_valleys_side(facts: Facts) -> bool:
    """Curvature alone could be a wall. A valley has a floor, and rises again beyond it."""
    here, start = facts.at_start, places_of(*facts.plan.start)
    pull = (here.gradient * here.across.conj())[0]
    if not (here.narrowness[0] >= VALLEY and abs(pull.real) > 2 * abs(pull.imag)):
        return False
    beyond = start - here.across * pull.real / here.high * np.array([1, 2])
    there = shape_at(facts.surface, beyond)
    rises = (there.gradient * here.across.conj())[1].real * pull.real < 0
    aligned = np.abs((there.across * here.across.conj()).real) > 0.9
    return bool(rises and (aligned & (there.narrowness >= VALLEY)).all())


def _grounds(facts: Facts) -> Iterator[str]:
    """What follows "All four start", the most telling first."""
    surface, here, loss = facts.surface, facts.at_start, facts.runs[0].loss[:1]
    points, one = surface.survey.points, len(facts.runs) == 1
    away = np.abs(surface.view.offsets(points["place"], places_of(*facts.plan.start)))
    kind, near = (points["kind"][away.argmin()], away.min()) if len(points) else (None, np.inf)
    if kind is not None and near < 1e-9:
        yield f"{'at' if kind == MINIMUM else 'on'} a {KINDS[kind]}" + (
            ", where the gradient is zero." if here.gradient[0] == 0 else "."
        )
    if here.gradient[0] == 0:
        yield "at a point where the gradient is exactly zero, so it shows no way down."
    if facts.plan.given.noise:
        yield f"{'' if one else 'from the same point, '}with random noise added to every gradient."
    is_distinct = len(points) <= _FEW and not points["valley"].any()
    if kind is not None and kind != MINIMUM and near < NEAR and is_distinct:
        yield f"close to a {KINDS[kind]}, " + (
            "from which the surface falls away on every side."
            if KINDS[kind] == "maximum"
            else "from which the surface rises in some directions and falls in others."
        )
    if is_flat(surface, facts.place(0, 0), here, loss)[0]:
        yield "on nearly flat ground. The loss is lower elsewhere, but the gradient here is tiny."
    sees = f"{'It' if one else 'Each'} feels only the slope where it stands"
    if (count := len(surface.minima)) > 1 and not surface.minima["valley"].any():
        # The survey may miss some, and knows only the home view.
        several = "many" if count > 12 else "several" if count > 2 else "more than one"
        minima = f"{several} minim{'a' if count > 2 else 'um'}"
        yield f"on a surface with {minima}. {sees}, and cannot see where they lie."
    if _is_on_a_valleys_side(facts):
        much = times(here.narrowness[0]) if here.narrowness[0] < 1e5 else "far"
        yield (
            f"on the side of a valley, where the ground curves {much} more sharply across than "
            "along. The gradient points mostly across."
        )
    if one:
        yield "with no map: it feels only the slope where it stands, never the whole surface."
    yield f"from the same point. {sees}, never the shape of the whole surface."


def opening(facts: Facts) -> Parts:
    if batches := next(_batches(facts), None):
        return batches
    count = len(facts.runs)
    subject = say(0, " starts ") if count == 1 else say(f"{everyone(count)} start ")
    return say(subject, next(_grounds(facts)))
