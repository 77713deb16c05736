"""Whole figures: a header, the surface and a panel, arranged on a sheet and saved."""

from collections.abc import Sequence
from typing import Literal

from matplotlib.artist import Artist

from ...pictures import captions
from ...pictures.panels import panel_of
from ...pictures.parts import Panel
from ...pictures.shown import Shown
from ...pictures.view import View
from ...scenario.inputs import ScenarioError
from ...scenario.job import Job
from ...surfaces.grid import SurfaceGrid, points_in
from ..trail import frame_clocks
from .flat import Plots, draw_flat, draw_grounds, plots_of
from .gif import to_gif
from .ground import marked_points, point_look
from .header import Entry, Header
from .panel import draw_panel, height_wanted
from .paper import PAPERS, Paper, blank, saved
from .scene import Scene, draw_scene
from .sheet import Box, Mover, Sheet
from .trails import start_look

Format = Literal["png", "svg", "pdf", "gif"]
_FRAMES = 56
_STILL_WORK, _FRAME_WORK = 4_000_000_000, 200_000_000
_SCENE_SHAPE = (0, 3), (0, 2)
_BESIDE = 0.4
"""The share of a slide's width that a panel takes beside the surface."""


def _refuse_gif(format: Format) -> None:
    if format == "gif":
        raise ScenarioError((), "Nothing moves in this picture. Save it as PNG, SVG or PDF.")


def _body(sheet: Sheet, paper: Paper, header: Header, wanted: float) -> Box:
    """Gives the sheet its height, draws the header, and returns the room below it."""
    height = paper.height or header.bottom + wanted + 0.7 * sheet.em
    # A legend of many long names may need more than a slide has.
    height = max(height, header.bottom + 12 * sheet.em)
    sheet.figure.set_size_inches(paper.width, height)
    header.draw()
    room = height - header.bottom - 0.7 * sheet.em
    return Box(sheet.em, header.bottom, paper.width - 2 * sheet.em, room)


def _divided(body: Box, below: float, plots: Plots, may_turn: bool) -> tuple[Box, Box]:
    """The surface's box and the panel's: one above the other, unless beside shows it larger."""
    left, top, width, height = body
    above = Box(left, top, width, height - below - plots.em / 2)
    beside = Box(left, top, (1 - _BESIDE) * width - plots.em, height)
    if may_turn and plots.fit(*beside[2:])[0] > 1.1 * plots.fit(*above[2:])[0]:
        return beside, Box(left + (1 - _BESIDE) * width, top, _BESIDE * width, height)
    return above, Box(left, top + height - below, width, below)


def _race_header(
    sheet: Sheet, width: float, shown: Shown, panel: Panel | None, clock: str
) -> Header:
    plan, view = shown.plan, shown.view
    if panel and view.panel == "league":
        return Header(sheet, sheet.em, width, (panel.title, panel.note))
    entries = [
        Entry(sheet.marker(color), optimizer.label, captions.settings(optimizer, run))
        for optimizer, run, color in zip(plan.optimizers, shown.race.runs, plan.colors, strict=True)
    ]
    if view.part != "panel":
        entries.append(Entry(start_look(sheet), "", captions.start(plan)))
    if view.part != "panel" and view.mode != "3d":
        kinds = marked_points(points_in(plan.surface, plots_of(shown, sheet.em).wanted))
        entries += [Entry(point_look(sheet, kind), "", kind) for kind in kinds]
    note = " ".join([captions.conditions(shown), *([panel.note] if panel else [])])
    return Header(sheet, sheet.em, width, (captions.surface_title(plan), note), entries, clock)


def draw_race(
    sheet: Sheet, shown: Shown, panel: Panel | None, clocks: Sequence[int], job: Job
) -> Mover:
    view, paper = shown.view, PAPERS[shown.view.size]
    width, plots = paper.width - 2 * sheet.em, plots_of(shown, sheet.em)
    # The league is about other surfaces, and needs the whole sheet.
    has_surface = panel is None or not (view.part == "panel" or view.panel == "league")
    is_timed = has_surface or bool(panel and panel.moves)
    longest = max((captions.time_text(shown, clock) for clock in clocks), key=len)
    header = _race_header(sheet, width, shown, panel, longest * is_timed)
    below = height_wanted(sheet, panel, width) if panel else 0
    above = (0.62 * width if view.mode == "3d" else plots.height_wanted(width)) * has_surface
    surface_box = panel_box = body = _body(sheet, paper, header, above + below + sheet.em / 2)
    if panel and has_surface:
        if paper.height:
            below = min(below, 0.38 * body.height)
        shape = Plots(1, _SCENE_SHAPE, True, sheet.em) if view.mode == "3d" else plots
        surface_box, panel_box = _divided(body, below, shape, bool(paper.height))
    draw_surface = draw_scene if view.mode == "3d" else draw_flat
    movers = [
        draw_surface(sheet, surface_box, shown, clocks, job) if has_surface else None,
        draw_panel(sheet, panel_box, panel, shown, False) if panel else None,
    ]
    time = sheet.text(*header.clock_place, "", 0.85, ha="right", color=sheet.ink["soft"])

    def move(clock: int) -> list[Artist]:
        time.set_text(captions.time_text(shown, clock) * is_timed)
        return [time, *(artist for mover in movers if mover for artist in mover(clock))]

    return move


def race_file(shown: Shown, format: Format, job: Job) -> bytes:
    view, paper = shown.view, PAPERS[shown.view.size]
    clocks = frame_clocks(shown.last, _FRAMES) if format == "gif" else [shown.now]
    job.charge(0, "Use fewer steps.", _STILL_WORK + len(clocks) * _FRAME_WORK)
    panel = None if view.part == "surface" else panel_of(shown, job)
    if panel and not panel.moves and (view.part == "panel" or view.panel == "league"):
        _refuse_gif(format)
    with blank(paper, view.theme, paper.gif_dpi if format == "gif" else paper.dpi) as sheet:
        move = draw_race(sheet, shown, panel, clocks, job)
        if format == "gif":
            return to_gif(sheet, move, clocks, view.speed, job)
        move(shown.now)
        return saved(sheet, format)


def panel_file(panel: Panel, view: View, format: Format, job: Job) -> bytes:
    _refuse_gif(format)
    job.charge(0, "Ask for less.", _STILL_WORK)
    paper = PAPERS[view.size]
    with blank(paper, view.theme, paper.dpi) as sheet:
        width = paper.width - 2 * sheet.em
        header = Header(sheet, sheet.em, width, (panel.title, panel.note))
        body = _body(sheet, paper, header, height_wanted(sheet, panel, width))
        draw_panel(sheet, body, panel, None, True)
        return saved(sheet, format)


def surface_file(grid: SurfaceGrid, view: View, format: Format, job: Job) -> bytes:
    _refuse_gif(format)
    if view.window:
        message = (
            "A sampled surface shows all that was sampled. Give its `domain` in place of this."
        )
        raise ScenarioError(("view", "window"), message)
    job.charge(0, "Use a lower resolution.", _STILL_WORK)
    paper, is_flat = PAPERS[view.size], view.mode != "3d"
    with blank(paper, view.theme, paper.dpi) as sheet:
        x, y = ((float(side[0]), float(side[-1])) for side in (grid.x, grid.y))
        width, plots = paper.width - 2 * sheet.em, Plots(1, (x, y), True, sheet.em)
        kinds = marked_points(grid.critical_points) if is_flat else {}
        entries = [Entry(point_look(sheet, kind), "", kind) for kind in kinds]
        title = f"The loss over {' and '.join(grid.weights)}"
        header = Header(sheet, sheet.em, width, (title, captions.heights(grid)), entries)
        body = _body(sheet, paper, header, plots.height_wanted(width) if is_flat else 0.62 * width)
        if is_flat:
            draw_grounds(sheet, grid, *plots.place(body)[:2])
        else:
            Scene(sheet, body, grid, view)
        return saved(sheet, format)
