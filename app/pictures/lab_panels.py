"""The charts of the two labs."""

import math

import numpy as np

from ..labs.averages import Averages
from ..labs.saddles import Saddles
from . import style
from .numbers import brief, extent, padded
from .parts import Band, Bars, Chart, Dots, Level, Line, Mark, Panel, Scale


def _series(lab: Averages) -> Chart:
    days, count = np.arange(1.0, len(lab.values) + 1), len(lab.averages)
    name = "synthetic temperatures" if lab.synthetic else "values"
    marks: list[Line | Dots] = [Dots(days, lab.values, color="soft", opacity=0.5, label=name)]
    if lab.trend is not None:
        marks.append(Line(days, lab.trend, weight=0.5, color="text", label="true trend"))
    for at, each in enumerate(lab.averages):
        marks.append(Line(days, each.average, style.dashes(at), color=at, label=f"β {each.beta:g}"))
    for at, each in enumerate(lab.averages):
        window = Line(days, each.moving_window, [3, 3], 0.75, color=count + at)
        window.label = f"{each.window}-{'day' if lab.synthetic else 'value'} window"
        window.optional = count > 1 or lab.trend is None
        marks.append(window)
    up = Scale("°C (synthetic)" if lab.synthetic else "value", padded(extent(m.y for m in marks)))
    across = Scale("day" if lab.synthetic else "position", padded((1, len(days)), 0.02), whole=True)
    return Chart(across, up, [*marks])


def _weights(lab: Averages) -> Chart:
    reach = min(len(lab.values), max(12, 2 * max(each.window for each in lab.averages)))
    days, weights = np.arange(float(reach)), [each.weights[:reach] for each in lab.averages]
    marks: list[Mark] = [Band(days, 0 * each, each, at) for at, each in enumerate(weights)]
    marks += [Line(days, each, style.dashes(at), color=at) for at, each in enumerate(weights)]
    title = f"{'days' if lab.synthetic else 'values'} before the last"
    across = Scale(title, (0, max(reach - 1, 1)), whole=True)
    return Chart(across, Scale("weight in the last average", (0, 1.06 * extent(weights)[1])), marks)


def averages_panel(lab: Averages) -> Panel:
    note = f"{'With' if lab.bias_correction else 'Without'} bias correction."
    return Panel("Exponentially weighted averages", note, [_series(lab), _weights(lab)])


def _shares(lab: Saddles) -> Chart:
    sizes, shares = lab.dimensions.astype(float), lab.share_of_minima
    is_chosen = sizes == len(lab.eigenvalues[0])
    texts = np.array([f"{brief(100 * share, 2)}%" if share else "none" for share in shares])
    # Among many bars, there is room to label only the chosen one.
    texts[~is_chosen & (len(sizes) >= 12)] = ""
    others, chosen = (
        (sizes[each], shares[each], texts[each].tolist()) for each in (~is_chosen, is_chosen)
    )
    stride = math.ceil(len(sizes) / 12)
    across = Scale(
        f"dimensions (toy model: {lab.samples:,} random Hessians each)",
        (0.4, len(sizes) + 0.6),
        ticks=[(size, brief(size)) for size in sizes[stride - 1 :: stride].tolist()],
    )
    percents = [(tenths / 10, f"{10 * tenths}%") for tenths in range(6)]
    up = Scale("share that are minima", (0, max(0.58, 1.12 * float(shares[0]))), ticks=percents)
    return Chart(across, up, [Bars(*others, color="soft", opacity=0.5), Bars(*chosen, color=0)])


def _eigenvalues(lab: Saddles) -> Chart:
    values = np.asarray(lab.eigenvalues)
    count, dimension = values.shape
    columns, rises = np.indices(values.shape)[0] + 1.0, values > 0
    size = 4 if dimension > 20 else 7
    marks: list[Mark] = [
        Level(0),
        Dots(columns[rises], values[rises], "triangle-up", size, color=0, label="curves up"),
        Dots(columns[~rises], values[~rises], "triangle-down", size, color=1, label="curves down"),
    ]
    title = "one flat point in each column: a minimum only if all curve up"
    up = Scale("eigenvalues", padded(extent([values])))
    return Chart(Scale(title, (0, count + 1), ticks=[]), up, marks)


def saddles_panel(lab: Saddles) -> Panel:
    note = f"The eigenvalues are of Hessians in dimension {len(lab.eigenvalues[0])}."
    return Panel("Flat points in many dimensions", note, [_shares(lab), _eigenvalues(lab)])
