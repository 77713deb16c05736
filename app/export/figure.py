"""A race as a Plotly figure, still or animated, and as one HTML file."""

from html import escape
from typing import Any

import numpy as np

from ..engine.instructions import Floats
from ..experiments.job import Job
from ..experiments.picture import Picture, sample
from ..experiments.race import Race, Run
from . import style

Json = dict[str, Any]
FRAMES = 80
_TAIL_POINTS = 120


def backdrop(race: Race, resolution: int, job: Job) -> tuple[Picture, Floats]:
    """The surface in the scenario's view, and its heights from 0 to 1."""
    terrain = race.plan.terrain
    picture = sample(terrain, race.scenario.surface.domain or terrain.domain, resolution, job)
    return picture, picture.levels()


def on_stage(run: Run, picture: Picture) -> tuple[Floats, Floats]:
    """The path, with far points pulled in along their direction so that they can be drawn."""
    x, y = run.x - picture.x.mean(), run.y - picture.y.mean()
    reach = 50 * max(np.ptp(picture.x), np.ptp(picture.y))
    shrink = reach / np.maximum(np.maximum(np.abs(x), np.abs(y)), reach)
    far = shrink < 1
    return np.where(far, x * shrink + picture.x.mean(), run.x), np.where(
        far, y * shrink + picture.y.mean(), run.y
    )


def frame_steps(race: Race, frames: int = FRAMES) -> list[int]:
    """Closer together at the start, where most happens."""
    last = max(len(run.x) for run in race.runs) - 1
    return sorted({round(last * (frame / (frames - 1)) ** 1.6) for frame in range(frames)})


def _ground(picture: Picture, levels: Floats) -> list[Json]:
    points = picture.critical_points
    contour = {
        "type": "contour",
        "x": picture.x.tolist(),
        "y": picture.y.tolist(),
        "z": np.where(np.isnan(levels), None, levels.round(4)).tolist(),  # type: ignore[call-overload]
        "colorscale": list(zip((0, 0.5, 1), style.GROUND["light"], strict=True)),
        "contours": {"start": 0.5 / style.LEVELS, "end": 1, "size": 1 / style.LEVELS},
        "line": {"width": 0.6, "color": "rgba(40,70,110,0.3)"},
        "showscale": False,
        "hoverinfo": "skip",
    }
    marks = {
        "type": "scatter",
        "mode": "markers",
        "x": [point.x for point in points],
        "y": [point.y for point in points],
        "text": [point.kind for point in points],
        "marker": {
            "symbol": [style.LANDMARKS[point.kind] for point in points],
            "color": "#444",
            "size": 9,
            "line": {"width": 1, "color": "#444"},
        },
        "showlegend": False,
        "hoverinfo": "text+x+y",
    }
    return [contour, marks]


def _player(steps: list[int]) -> Json:
    def go(frames: object, duration: int) -> list[object]:
        timing = {"frame": {"duration": duration, "redraw": False}, "transition": {"duration": 0}}
        return [frames, timing | {"mode": "immediate", "fromcurrent": True}]

    buttons = [
        {"label": "Play", "method": "animate", "args": go(None, 90)},
        {"label": "Pause", "method": "animate", "args": go([None], 0)},
    ]
    marks = [
        {"label": str(step), "method": "animate", "args": go([str(step)], 0)} for step in steps
    ]
    return {
        "updatemenus": [
            {
                "type": "buttons",
                "direction": "left",
                "x": 0,
                "y": -0.2,
                "xanchor": "left",
                "buttons": buttons,
            }
        ],
        "sliders": [
            {
                "x": 0.17,
                "len": 0.83,
                "y": -0.12,
                "currentvalue": {"prefix": "Step "},
                "steps": marks,
            }
        ],
    }


def _head(x: Floats, y: Floats, step: int, tail: int) -> Json:
    end = min(step, len(x) - 1)
    shown = np.unique(np.linspace(max(0, end - tail), end, _TAIL_POINTS).round().astype(int))
    sizes = [0] * (len(shown) - 1) + [11]
    return {
        "type": "scatter",
        "x": x[shown].tolist(),
        "y": y[shown].tolist(),
        "marker": {"size": sizes},
    }


def figure(race: Race, job: Job, animated: bool = True) -> Json:
    picture, levels = backdrop(race, 90, job)
    data, floor = _ground(picture, levels), race.floor
    steps, tail = frame_steps(race), max(1, race.scenario.steps // 8)
    movers: list[tuple[int, Floats, Floats]] = []
    for index, run in enumerate(race.runs):
        dash = (
            ",".join(f"{length}px" for length in style.DASHES[index % len(style.DASHES)]) or "solid"
        )
        line = {"color": style.color(index), "width": 2}
        common = {
            "type": "scatter",
            "name": escape(run.label, quote=False),
            "legendgroup": str(index),
            "showlegend": False,
        }
        marker = {
            "symbol": style.MARKERS[index % len(style.MARKERS)],
            "color": line["color"],
            "opacity": 1,
            "line": {"width": 0},
        }
        excess = run.loss if floor is None else np.maximum(run.loss - floor, 1e-16)
        chart = {"xaxis": "x2", "yaxis": "y2"}
        for axes, (x, y) in (
            ({}, on_stage(run, picture)),
            (chart, (np.arange(len(excess), dtype=np.float64), excess)),
        ):
            whole = {
                "mode": "lines",
                "x": x.tolist(),
                "y": y.tolist(),
                "line": line | ({"dash": dash} if axes else {}),
            }
            data.append(
                common
                | axes
                | whole
                | {"showlegend": bool(axes), "opacity": 0.3 if animated and not axes else 1}
            )
            movers.append((len(data), x, y))
            head = _head(x, y, 0 if animated else len(x), 0)
            data.append(
                common
                | axes
                | head
                | {"mode": "lines+markers", "line": line, "marker": marker | head["marker"]}
            )
    top = max(float(run.loss[0]) for run in race.runs) - (floor or 0)
    bottom = min(float(run.loss.min()) for run in race.runs) - (floor or 0)
    loss_axis: Json = {
        "anchor": "x2",
        "title": {"text": "Loss" if floor is None else "Loss above the minimum"},
        "gridcolor": "#e5e9ef",
    }
    if floor is not None:
        loss_axis |= {
            "type": "log",
            "exponentformat": "power",
            "range": [
                float(np.log10(max(bottom, 1e-12))) - 0.5,
                float(np.log10(max(top, 1e-9))) + 1,
            ],
        }
    plain = {"showgrid": False, "zeroline": False, "constrain": "domain"}
    layout = {
        "xaxis": plain
        | {"domain": [0, 0.58], "range": picture.x[[0, -1]].tolist(), "title": {"text": "x"}},
        "yaxis": plain
        | {"scaleanchor": "x", "range": picture.y[[0, -1]].tolist(), "title": {"text": "y"}},
        "xaxis2": {
            "domain": [0.68, 1],
            "anchor": "y2",
            "range": [0, race.scenario.steps],
            "title": {"text": "Step"},
        },
        "yaxis2": loss_axis,
        "plot_bgcolor": "#ffffff",
        "legend": {"orientation": "h", "y": 1.1},
        "margin": {"t": 60, "r": 20},
        "height": 560,
    }
    if not animated:
        return {"data": data, "layout": layout}
    traces = [trace for trace, _, _ in movers]
    frames = [
        {
            "name": str(step),
            "traces": traces,
            "data": [
                _head(x, y, step, 0 if at % 2 else tail) for at, (_, x, y) in enumerate(movers)
            ],
        }
        for step in steps
    ]
    return {"data": data, "layout": layout | _player(steps), "frames": frames}


def to_html(race: Race, job: Job) -> str:
    import plotly.io  # noqa: PLC0415 (slow to import, and seldom needed)

    page: str = plotly.io.to_html(
        figure(race, job),
        config={"showSendToCloud": False, "displaylogo": False},
        animation_opts={"frame": {"duration": 90, "redraw": False}, "transition": {"duration": 0}},
        validate=False,
    )
    return page
