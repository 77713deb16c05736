"""A race in three dimensions, seen as the page's camera sees it."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from contourpy import contour_generator
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba

from ...engine.instructions import Floats
from ...experiments.race import Run
from ...pictures import style
from ...pictures.shown import Shown
from ...pictures.view import View
from ...scenario.inputs import ScenarioError
from ...scenario.job import Job
from ...surfaces.grid import SurfaceGrid, sample
from ..trail import Trail, drawn_steps, in_views
from .ground import EDGES, round_values, shades
from .lettering import shortened
from .sheet import Box, Look, Mover, Sheet
from .trails import DrawnTrail, start_look

_CORNERS = np.array(list(product((0.0, 1.0), repeat=3)))
_HOME_DISTANCE = 2.6
_MARGINS = (5.5, 2.6)
"""In ems, for the axes' numbers and names."""


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / np.linalg.norm(vector))


class Scene:
    """Places in it are shares of the box that holds the surface, from 0 to 1 along each side."""

    def __init__(self, sheet: Sheet, box: Box, grid: SurfaceGrid, view: View) -> None:
        self._sheet, self._grid, self._is_log = sheet, grid, view.log_height
        spans = np.array([np.ptp(grid.x), np.ptp(grid.y)])
        self._sides = np.append(style.SCENE["side"] * spans / spans.max(), style.SCENE["height"])
        self._aim(view)
        corners = self.project(_CORNERS)
        room = np.maximum(np.array(box[2:]) - 2 * sheet.em * np.array(_MARGINS), sheet.em)
        self._inch = float((np.ptp(corners, axis=0) / room).max())
        middle, half = (corners.min(0) + corners.max(0)) / 2, self._inch * np.array(box[2:]) / 2
        self.axes: Axes = sheet.axes(box)
        xlim, ylim = np.transpose([middle - half, middle + half])
        self.axes.set(xlim=xlim, ylim=ylim)
        self.axes.set_axis_off()
        self._written: list[tuple[Floats, Floats]] = []
        self._draw_frame()
        self._draw_surface()

    def _aim(self, view: View) -> None:
        turn, tilt = style.SCENE["turn"], style.SCENE["tilt"]
        home = [np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)]
        eye, centre, up = np.array([np.multiply(home, _HOME_DISTANCE), (0, 0, 0), (0, 0, 1)])
        if camera := view.camera:
            eye, centre, up = np.array(
                [(p.x, p.y, p.z) for p in (camera.eye, camera.center, camera.up)]
            )
        with np.errstate(all="ignore"):
            back = _unit(eye - centre)
            right = _unit(np.cross(up, back))
        if not np.isfinite(right).all() or not right.any():
            message = "The eye must lie apart from the center, and not straight along up from it."
            raise ScenarioError(("view", "camera"), message)
        # From inside the box there would be no whole picture.
        self._eye = back * np.clip(eye @ back, 1.4, 100)
        self._basis = np.array([right, np.cross(back, right), -back])

    def _seen(self, shares: Floats) -> Floats:
        """Rightwards, upwards and away from the eye."""
        return np.asarray(((shares - 0.5) * self._sides - self._eye) @ self._basis.T)

    def project(self, shares: Floats) -> Floats:
        seen = self._seen(shares)
        return seen[..., :2] / seen[..., 2:]

    def _height(self, levels: Floats) -> Floats:
        top = self._grid.relief.top
        return levels if self._is_log else np.expm1(levels * top) / np.expm1(top)

    def _level(self, losses: Floats) -> Floats:
        relief = self._grid.relief
        return np.log1p(np.maximum(losses - relief.base, 0) / relief.scale) / relief.top

    @np.errstate(all="ignore")
    def trail(self, run: Run, stops: Sequence[int]) -> Trail:
        places = in_views(run, self._grid)
        steps = drawn_steps(places, stops)
        heights = self._height(self._level(run.loss[steps])).clip(max=1.2)
        shares = np.column_stack([places[steps], heights])
        shares[(np.abs(shares[:, :2] - 0.5) > 0.5).any(axis=1)] = np.nan
        return Trail(self.project(shares), steps)

    def _draw_surface(self) -> None:
        """Far cells first, each with its pieces of the contours, so that nearer ones hide both."""
        levels, sheet = self._grid.levels(), self._sheet
        count = len(levels) - 1
        even = np.linspace(0, 1, count + 1)
        mesh = np.dstack([*np.meshgrid(even, even), self._height(levels)])
        cells = np.stack([mesh[:-1, :-1], mesh[:-1, 1:], mesh[1:, 1:], mesh[1:, :-1]], axis=2)
        cells = cells.reshape(-1, 4, 3)
        diagonals = (cells[:, 2:] - cells[:, :2]) * self._sides
        normals = np.cross(diagonals[:, 0], diagonals[:, 1])
        facing = np.abs(normals @ _unit(np.array([-0.4, -0.5, 1]))) / np.linalg.norm(
            normals, axis=1
        )
        fills = shades(sheet.theme, np.nan_to_num(levels[:-1, :-1].ravel() + 0.5) / 1.4)
        lowest, span = (0.8, 0.2) if sheet.theme == "light" else (0.9, 0.6)
        fills[:, :3] *= lowest + span * np.nan_to_num(facing)[:, None]
        # By where a cell stands, since its height would put a steep one before its own contours.
        depths = np.linalg.norm(
            (cells[:, :, :2].mean(1) - 0.5) * self._sides[:2] - self._eye[:2], axis=1
        )
        tracer = contour_generator(even, even, levels, line_type="Separate")
        rings = [
            np.column_stack([np.asarray(line), np.full(len(line), self._height(edge))])
            for edge in EDGES[1:-1]
            for line in tracer.lines(edge)
        ]
        pieces = np.vstack(
            [
                np.empty((0, 4, 3)),
                *(np.stack([r[:-1], r[1:], r[1:], r[:-1]], axis=1) for r in rings),
            ]
        )
        column, row = (pieces[:, :, :2].mean(1) * count).astype(int).clip(0, count - 1).T
        depths = np.append(depths, depths[row * count + column] - 1.5 / count)
        shapes = np.vstack([cells, pieces])
        inks = np.vstack(
            [fills.clip(0, 1), np.tile(to_rgba(sheet.ink["contour"]), (len(pieces), 1))]
        )
        order = np.argsort(-depths)
        order = order[np.isfinite(shapes[order]).all(axis=(1, 2))]
        look: Look = {
            "facecolors": inks[order],
            "edgecolors": inks[order],
            "linewidths": sheet.points / 22,
        }
        # As thousands of vector cells it would be slow to open, and show seams.
        surface = PolyCollection(
            list(self.project(shapes[order])), rasterized=True, zorder=1, **look
        )
        self.axes.add_collection(surface, autolim=False)

    def _ticks(self, axis: int) -> list[tuple[float, str]]:
        """Shares along a side, with their numbers."""
        grid, relief = self._grid, self._grid.relief
        if axis < 2:
            low, high = (grid.x, grid.y)[axis][[0, -1]]
            values, texts = round_values(low, high, 3.5 * self._sides[axis] + 1)
            return [
                ((at - low) / (high - low), text) for at, text in zip(values, texts, strict=True)
            ]
        heights = np.array([[0.15, 0.35], [0.45, 0.65], [0.8, 1]])
        above = np.expm1(heights * relief.top) if self._is_log else heights * np.expm1(relief.top)
        bands = (
            round_values(low, high, 2)
            for low, high in relief.base + relief.scale * above
            if low < high
        )
        return [
            (float(self._height(self._level(np.array(values[0])))), texts[0])
            for values, texts in bands
            if values
        ]

    def _outer_edges(self, axis: int) -> list[Floats]:
        """The box's edges along an axis, by their first corner: those on its outline, if any."""
        starts, corners = _CORNERS[_CORNERS[:, axis] == 0], self.project(_CORNERS)

        def is_outer(start: Floats) -> bool:
            first, last = self.project(np.array([start, start + np.eye(3)[axis]]))
            sides = (corners - first) @ ((last - first)[::-1] * (1, -1))
            return bool(sides.min() > -1e-9 or sides.max() < 1e-9)

        return list(filter(is_outer, starts)) or list(starts)

    def _numbered_edges(self) -> list[Floats]:
        """The lowest for x and y, and for the loss the one that is furthest from both."""

        def middle(start: Floats, axis: int) -> Floats:
            return self.project(start + np.eye(3)[axis] / 2)

        x, y = (min(self._outer_edges(at), key=lambda e: middle(e, at)[1]) for at in (0, 1))
        others = np.array([middle(x, 0), middle(y, 1)])
        return [
            x,
            y,
            max(self._outer_edges(2), key=lambda e: np.abs(others - middle(e, 2)).sum(1).min()),
        ]

    def _draw_frame(self) -> None:
        """A grid on the floor and the two far walls, numbered where the surface cannot be."""
        sheet, far = self._sheet, np.append(self._eye[:2] <= 0, 0)
        centre, lines = self.project(np.full(3, 0.5)), []
        names = (*self._grid.weights, "loss")
        for axis, (name, edge) in enumerate(zip(names, self._numbered_edges(), strict=True)):
            along, ticks = np.eye(3)[axis], self._ticks(axis)
            ends = self.project(np.array([edge, edge + along]))
            out = _unit(np.diff(ends, axis=0)[0, ::-1] * (1, -1) + 1e-12)
            out *= np.sign(out @ (ends.mean(0) - centre))
            reach = sheet.em * self._inch * np.abs(out)
            widest = max((len(text) for _, text in ticks), default=0) * 0.5
            gap = float(reach @ (0.6 + widest / 2, 1))
            further = float(reach @ (0.8 + widest / 2 + 0.3 * len(name), 1.2))
            self._write(ends.mean(0) + (gap + further) * out, name, 1, "text")
            for share, text in ticks:
                corner = far * (1 - along) + share * along
                lines += [
                    self.project(np.array([corner, corner + (1 - 2 * corner) * np.eye(3)[other]]))
                    for other in {0, 1, 2} - {axis}
                ]
                self._write(self.project(edge + share * along) + gap * out, text, 0.85, "soft")
            lines.append(ends)
        look: Look = {"colors": sheet.ink["contour"], "linewidths": sheet.points / 30, "alpha": 0.7}
        self.axes.add_collection(LineCollection(lines, zorder=0.5, **look), autolim=False)

    def _write(self, place: Floats, text: str, scale: float, ink: str) -> None:
        """Unless it would touch other text, with which it would read as one number."""
        sheet = self._sheet
        half = self._inch * np.array([sheet.width_of(text, scale) + sheet.em / 2, sheet.em]) / 2
        if any((np.abs(place - at) < half + size).all() for at, size in self._written):
            return
        self._written.append((place, half))
        look: Look = {"fontproperties": sheet.font(text, scale), "color": sheet.ink[ink]}
        self.axes.text(place[0], place[1], text, ha="center", va="center", **look)


def draw_scene(sheet: Sheet, box: Box, shown: Shown, clocks: Sequence[int], job: Job) -> Mover:
    plan, view = shown.plan, shown.view
    domain = view.window or plan.home
    scene = Scene(sheet, box, sample(plan.surface, domain, 90, job), view)
    trails = []
    for index, (run, color) in enumerate(zip(shown.race.runs, plan.colors, strict=True)):
        stops = [shown.step_of(index, clock) for clock in clocks]
        trail = scene.trail(run, stops)
        trails.append(DrawnTrail(sheet, scene.axes, trail, color))
        trails[-1].show_future(stops[0])
    scene.axes.plot(*trail.points[0], **start_look(sheet), zorder=3)

    note = sheet.text(box.left, box.top + sheet.em / 2, "", 0.85, color=sheet.ink["soft"])

    def move(clock: int) -> list[Artist]:
        moved: list[Artist] = [note]
        gone = []
        for index, (run, drawn) in enumerate(zip(shown.race.runs, trails, strict=True)):
            moved += drawn.move(shown.step_of(index, clock))
            gone += [run.label] * bool(np.isnan(drawn.head.get_xydata()).any())
        words = shortened(sheet, f"Out of view: {', '.join(gone)}" * bool(gone), box.width, 0.85)
        note.set(text=words, fontproperties=sheet.font(words, 0.85))
        return moved

    return move
