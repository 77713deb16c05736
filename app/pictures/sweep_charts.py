"""One field of a sweep, as a curve over one setting or a map over two."""

import math

import numpy as np

from ..engine.instructions import Floats
from ..experiments.race import Race
from ..experiments.sweep import Axis, Sweep
from ..runs.verdict import FAILURES, OUTCOMES
from ..scenario import limits
from ..surfaces.view import Mask
from .numbers import brief, extent, padded
from .parts import Cells, Chart, Color, Dots, Line, Mark, Scale
from .race_panels import floor_under, loss_title

_VIRIDIS: list[Color] = [
    *("#fde725", "#addc30", "#5ec962", "#28ae80", "#21918c"),
    *("#2c728e", "#3b528b", "#472d7b", "#440154"),
]
_FAILED, _GREY = "#c9746b", "#998f84"
_OUTCOME_COLORS: list[Color] = [2, 5, 10, 4, 0, _FAILED, _GREY]
_TIMES = {"reached_at": "reach the target", "settled_at": "settle", "rested_at": "rest"}
_CATEGORIES = ("outcome", "basin")
_FEW_POINTS = 100


def _setting_scale(race: Race, axis: Axis) -> Scale:
    kind, _, name = axis.spec.over.partition(".")
    if kind.lower() == "start":
        labels = race.plan.surface.choice.definition.formula.labels
        name = f"start {labels['xy'.index(name.lower())]}"
    log = axis.spec.scale == "log"
    first, last = (math.log10(end) if log else float(end) for end in axis.values[[0, -1]])
    span = (first, last) if first != last else padded((first, last))
    title = name or ("learning rate" if axis.input == "lr" else axis.input)
    return Scale(title, span, log, whole=axis.input == "seed")


def _failed(found: Sweep) -> Mask:
    return np.isin(found.arrays["outcome"], [OUTCOMES.index(each) for each in FAILURES])


def _quantity(race: Race, found: Sweep, field: str) -> tuple[Scale, Floats]:
    """NaN where the run failed or has no such figure."""
    values = np.where(_failed(found), np.nan, found.arrays[field])
    if field in _TIMES:
        title, least = f"steps to {_TIMES[field]}", 1.0
    elif field == "final_loss":
        floor = floor_under(race.plan, [values])
        title = "final loss − lowest" if floor is None else loss_title(race, floor, "final loss")
        floor = extent([values])[0] if floor is None else floor
        values, least = values - floor, 1e-12 * race.loss_unit
    else:
        labels = race.plan.surface.choice.definition.formula.labels
        return Scale(f"final {labels[field == 'final_y']}", padded(extent([values]), 0)), values
    raised = np.maximum(values, least)
    span = padded(extent([np.log10(raised)]), 0)
    return Scale(title, span, log=True, floor=least if (values < least).any() else None), raised


def _lack(field: str) -> str:
    return f"does not {_TIMES[field]}" if field in _TIMES else "none"


def _categories(found: Sweep, field: str) -> list[tuple[str, Color, Mask]]:
    """Those that occur."""
    values = found.arrays[field]
    if field == "outcome":
        named = zip(OUTCOMES, _OUTCOME_COLORS, strict=True)
        kinds = [(str(name), color, values == at) for at, (name, color) in enumerate(named)]
    else:
        numbers, counts = np.unique(values[np.isfinite(values)], return_counts=True)
        # There are only so many colours, and the largest basins get them.
        largest = np.sort(numbers[np.argsort(-counts)[: limits.OPTIMIZERS]]).astype(int)
        points = [(at, found.minima[at]) for at in largest]
        kinds = [
            (f"({brief(round(point.x, 9))}, {brief(round(point.y, 9))})", color, values == at)
            for color, (at, point) in enumerate(points)
        ]
        kinds.append(("another minimum", _GREY, np.isfinite(values) & ~np.isin(values, largest)))
        kinds.append(("no minimum", "grid", np.isnan(values) & ~_failed(found)))
        kinds.append(("diverges", _FAILED, np.isnan(values) & _failed(found)))
    return [kind for kind in kinds if kind[2].any()]


def _patch(found: Sweep, label: str, color: Color, where: Mask) -> Cells:
    across, up = (axis.values for axis in found.axes)
    return Cells(across, up, np.where(where, 1.0, np.nan), [color], label=label)


def _backdrop(race: Race, found: Sweep, field: str, where: Mask) -> Cells:
    """Runs that never get there are grey, and greyer the higher they end."""
    patch = _patch(found, _lack(field), _GREY, where)
    if "final_loss" in found.arrays:
        losses = _quantity(race, found, "final_loss")[1]
        heights = np.log10(np.maximum(losses, 1e-3 * race.loss_unit))
        shares = Scale("", padded(extent([heights]), 0)).shares(heights)
        patch.shares, patch.ramp = patch.shares * shares, ["grid", _GREY]
        patch.label += " (fainter ends lower)"
    return patch


@np.errstate(all="ignore")
def map_chart(race: Race, found: Sweep, field: str) -> Chart:
    """`race` gives the surface's names and units, and needs no runs. `found` needs outcomes."""
    across, up = (_setting_scale(race, axis) for axis in found.axes)
    if field in _CATEGORIES:
        return Chart(across, up, [_patch(found, *kind) for kind in _categories(found, field)])
    (key, values), failed = _quantity(race, found, field), _failed(found)
    x, y = (axis.values for axis in found.axes)
    is_blank = np.isnan(values).all()
    marks: list[Mark] = [Cells(x, y, key.shares(values), _VIRIDIS, None if is_blank else key)]
    if (missing := np.isnan(values) & ~failed).any():
        marks.append(_backdrop(race, found, field, missing))
    if failed.any():
        marks.append(_patch(found, "diverges", _FAILED, failed))
    return Chart(across, up, marks)


@np.errstate(all="ignore")
def curve_chart(race: Race, found: Sweep, field: str) -> Chart:
    across, x = _setting_scale(race, found.axes[0]), found.axes[0].values
    across.range = padded((min(across.range), max(across.range)), 0.02)
    if field in _CATEGORIES:
        kinds = _categories(found, field)
        ticks = [(float(at), name) for at, (name, _, _) in enumerate(kinds)]
        dots: list[Mark] = [
            Dots(x[where], np.full(where.sum(), float(at)), "square", 5, color=color)
            for at, (_, color, where) in enumerate(kinds)
        ]
        return Chart(across, Scale(field, (-0.5, len(kinds) - 0.5), ticks=ticks), dots)
    up, values = _quantity(race, found, field)
    low, high = up.range = padded(up.range)
    if np.isnan(values).all():
        up.ticks = []
    marks: list[Mark] = [Line(x, values, dotted=len(x) <= _FEW_POINTS, color=race.plan.colors[0])]
    failed = _failed(found)
    absent = ("diverges", _FAILED, failed), (_lack(field), _GREY, np.isnan(values) & ~failed)
    # They have no value, so they go in a row above all that do.
    row = np.full(len(x), np.power(10.0, high) if up.log else high)
    for label, color, where in absent:
        if where.any():
            marks.append(Dots(x[where], row[where], "triangle-up", 6, color=color, label=label))
            up.range = low, padded((low, high))[1]
    return Chart(across, up, marks)
