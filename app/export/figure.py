"""A race as a Plotly figure, still or animated."""

from base64 import b64encode
from html import escape
from typing import Any

import numpy as np

from ..engine.instructions import Floats
from ..experiments.race import Race
from ..pictures import style
from ..scenario.job import Job
from ..surfaces.grid import SurfaceGrid, sample
from .trail import Trail, drawn_steps, frame_clocks, on_stage

Json = dict[str, Any]
_FRAMES = 80
_TAIL_POINTS = 120
_ON_CHART = {"xaxis": "x2", "yaxis": "y2"}


def _contours(grid: SurfaceGrid) -> Json:
    levels = grid.levels()
    return {
        "type": "contour",
        "x": grid.x.tolist(),
        "y": grid.y.tolist(),
        "z": np.where(np.isnan(levels), None, levels.round(4)).tolist(),  # type: ignore[call-overload]
        "colorscale": list(zip((0, 0.5, 1), style.GROUND["light"], strict=True)),
        "contours": {"start": 0.5 / style.LEVELS, "end": 1, "size": 1 / style.LEVELS},
        "line": {"width": 0.6, "color": style.INKS["light"]["contour"]},
        "showscale": False,
        "hoverinfo": "skip",
    }


def _background(grid: SurfaceGrid) -> Json:
    """For animations: Plotly hides a contour trace in every frame that it does not redraw."""
    from .figures.thumbnail import bare_ground  # noqa: PLC0415 (Matplotlib is slow to import)

    source = f"data:image/png;base64,{b64encode(bare_ground(grid)).decode()}"
    place = {"xref": "x", "yref": "y", "x": float(grid.x[0]), "y": float(grid.y[-1])}
    size = {"sizex": float(np.ptp(grid.x)), "sizey": float(np.ptp(grid.y))}
    return {"source": source, **place, **size, "sizing": "stretch", "layer": "below"}


def _critical_points(grid: SurfaceGrid) -> Json:
    points = grid.critical_points
    symbols = [style.CRITICAL_POINTS[point.kind] for point in points]
    outline = {"width": 1, "color": "#444"}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [point.x for point in points],
        "y": [point.y for point in points],
        "text": [point.kind for point in points],
        "marker": {"symbol": symbols, "color": "#444", "size": 9, "line": outline},
        "showlegend": False,
        "hoverinfo": "text+x+y",
    }


def _timing(duration: int = 90) -> Json:
    return {"frame": {"duration": duration, "redraw": False}, "transition": {"duration": 0}}


def _player(steps: list[int]) -> Json:
    def control(label: str, frames: object, duration: int = 0) -> Json:
        options = _timing(duration) | {"mode": "immediate", "fromcurrent": True}
        return {"label": label, "method": "animate", "args": [frames, options]}

    buttons = [control("Play", None, 90), control("Pause", [None])]
    menu = {"type": "buttons", "direction": "left", "x": 0, "y": -0.2, "xanchor": "left"}
    slider = {"x": 0.17, "len": 0.83, "y": -0.12, "currentvalue": {"prefix": "Step "}}
    marks = [control(str(step), [str(step)]) for step in steps]
    return {"updatemenus": [menu | {"buttons": buttons}], "sliders": [slider | {"steps": marks}]}


def _coordinates(points: Floats) -> Json:
    """None is a gap in the line."""
    x, y = np.where(np.isnan(points), None, points).T.tolist()  # type: ignore[call-overload]
    return {"x": x, "y": y}


def _head(trail: Trail, step: int, tail: int) -> Json:
    shown = trail.until(step, tail)[-_TAIL_POINTS:]
    marker = {"size": [0] * (len(shown) - 1) + [11]}
    return {"type": "scatter", **_coordinates(shown), "marker": marker}


def _line_and_head(
    color: int, label: str, trail: Trail, on_chart: bool, animated: bool
) -> list[Json]:
    line = {"color": style.color(color), "width": 2}
    common: Json = {"type": "scatter", "name": escape(label, quote=False), "line": line}
    common |= {"legendgroup": str(color), "showlegend": False} | (_ON_CHART if on_chart else {})
    whole = common | {"mode": "lines"} | _coordinates(trail.points)
    if on_chart:
        dash = ",".join(f"{length}px" for length in style.dashes(color))
        whole |= {"showlegend": True, "line": line | {"dash": dash or "solid"}}
    elif animated:
        whole["opacity"] = 0.35
    step = 0 if animated else int(trail.steps[-1])
    head: Json = common | _head(trail, step, 0) | {"mode": "lines+markers"}
    symbol = style.MARKERS[color]
    head["marker"] |= {"symbol": symbol, "color": line["color"], "opacity": 1, "line": {"width": 0}}
    return [whole, head]


def _loss_axis(race: Race) -> Json:
    axis: Json = {"anchor": "x2", "title": {"text": "Loss"}, "gridcolor": "#eee7dc"}
    if (floor := race.floor) is None:
        return axis
    top = max(float(race.runs[0].loss[0]) - floor, 1e-9 * race.loss_unit)
    bottom = max(min(float(run.loss.min()) for run in race.runs) - floor, 1e-12 * race.loss_unit)
    decades = (np.log10([bottom, top]) + np.array([-0.5, 1])).tolist()
    title = {"text": "Loss above the minimum"}
    return axis | {"title": title, "type": "log", "exponentformat": "power", "range": decades}


def _layout(race: Race, grid: SurfaceGrid) -> Json:
    plain = {"showgrid": False, "zeroline": False, "constrain": "domain"}
    across, up = ({"text": escape(name)} for name in grid.weights)
    x_axis = {"domain": [0, 0.58], "range": grid.x[[0, -1]].tolist(), "title": across}
    y_axis = {"scaleanchor": "x", "range": grid.y[[0, -1]].tolist(), "title": up}
    steps = {"range": [0, race.scenario.steps], "title": {"text": "Step"}}
    return {
        "xaxis": plain | x_axis,
        "yaxis": plain | y_axis,
        "xaxis2": {"domain": [0.68, 1], "anchor": "y2"} | steps,
        "yaxis2": _loss_axis(race),
        "plot_bgcolor": "#ffffff",
        "legend": {"orientation": "h", "y": 1.1},
        "margin": {"t": 60, "r": 20},
        "height": 560,
    }


def figure(race: Race, job: Job, animated: bool = True) -> Json:
    grid = sample(race.plan.surface, race.plan.home, 160 if animated else 90, job)
    floor = race.floor
    data, layout = [_critical_points(grid)], _layout(race, grid)
    # Each moving trace's index, its points, and how many steps it trails behind it.
    movers: dict[int, tuple[Trail, int]] = {}
    steps = frame_clocks(max(len(run.x) for run in race.runs) - 1, _FRAMES) if animated else []
    for run, color in zip(race.runs, race.plan.colors, strict=True):
        excess = run.loss if floor is None else np.maximum(run.loss - floor, 1e-16 * race.loss_unit)
        drawn = drawn_steps(np.linspace(0, 1, len(excess))[:, None], steps)
        curve = Trail(np.column_stack([drawn, excess[drawn]]), drawn)
        for on_chart, trail in ((False, on_stage(run, grid, steps)), (True, curve)):
            data += _line_and_head(color, run.label, trail, on_chart, animated)
            movers[len(data) - 1] = trail, 0 if on_chart else max(1, race.scenario.steps // 8)
    if not animated:
        return {"data": [_contours(grid), *data], "layout": layout}
    frames = [
        {
            "name": str(step),
            "traces": list(movers),
            "data": [_head(trail, step, tail) for trail, tail in movers.values()],
        }
        for step in steps
    ]
    layout |= _player(steps) | {"images": [_background(grid)]}
    return {"data": data, "layout": layout, "frames": frames}
