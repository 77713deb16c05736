"""What acts on the inspected run at one step: its arrows, and the curvature's ellipse."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse
from matplotlib.patheffects import withStroke

from ...experiments.race import Run
from ...pictures.numbers import brief
from .sheet import Look, Sheet

_LENGTH = 4.5
"""Of the longer of the gradient and the velocity, in ems."""


class Forces:
    """`run` has its details."""

    def __init__(self, sheet: Sheet, axes: Axes, run: Run, color: int) -> None:
        self._run, self._axes = run, axes
        self._em = np.ptp(axes.get_xlim()) / axes.bbox.width * sheet.figure.dpi * sheet.em
        self._ellipse = Ellipse((0, 0), 0, 0, ec=sheet.ink["soft"], fc=f"{sheet.ink['soft']}22")
        self._ellipse.set_linewidth(sheet.points / 16)
        axes.add_artist(self._ellipse)
        halo = [withStroke(linewidth=sheet.points / 5, foreground=sheet.ink["paper"])]
        self._arrows, self._names = [], []
        for ink in (sheet.ink["text"], sheet.ink["soft"], sheet.color(color)):
            look: Look = {"arrowstyle": "-|>", "color": ink, "shrinkA": 0, "shrinkB": 0}
            look |= {"linewidth": sheet.points / 9}
            self._arrows.append(axes.annotate("", (0, 0), (0, 0), arrowprops=look, zorder=5))
            font: Look = {
                "fontproperties": sheet.font("", 0.85, True),
                "color": ink,
                "va": "center",
            }
            self._names.append(axes.text(0, 0, "", zorder=5, path_effects=halo, **font))

    def _vectors(self, step: int) -> list[tuple[complex, str]]:
        details = self._run.details
        assert details
        state = details.state.get(details.velocity or "")
        gradient, velocity, update = (
            complex(each.x[step], each.y[step]) if each else 0j
            for each in (details.gradient, state, details.update)
        )
        downhill = -_LENGTH * self._em / (max(abs(gradient), abs(velocity)) or 1)
        is_short = 0 < abs(update) < 1.5 * self._em
        times = float(f"{3 * self._em / abs(update):.0e}") if is_short else 1
        name = f"step ×{brief(times)}" if is_short else "step"
        return [
            (gradient * downhill, "−gradient"),
            (velocity * downhill, "−velocity"),
            (update * times, name),
        ]

    def move(self, step: int) -> list[Artist]:
        run, artists = self._run, [self._ellipse, *self._arrows, *self._names]
        step = min(step, len(run.x) - 2)
        here = complex(run.x[step], run.y[step])
        (left, right), (bottom, top) = self._axes.get_xlim(), self._axes.get_ylim()
        moved = abs(complex(run.x[step + 1], run.y[step + 1]) - here) if step >= 0 else 0
        # Magnified, the last digits' rounding would pass for a direction.
        is_drawn = moved > 100 * np.spacing(abs(here))
        is_drawn &= left <= here.real <= right and bottom <= here.imag <= top
        for artist in artists:
            artist.set_visible(bool(is_drawn))
        if is_drawn:
            self._place_ellipse(here, step)
            self._place_arrows(here, step)
        return artists

    def _place_ellipse(self, here: complex, step: int) -> None:
        assert self._run.details
        curvature = self._run.details.curvature
        sizes = np.abs(np.nan_to_num([curvature.high[step], curvature.low[step]]))
        shares = np.sqrt(np.divide(sizes.min(), sizes, out=np.ones(2), where=sizes > 0))
        width, height = np.maximum(1.6 * _LENGTH * shares, 0.4) * self._em
        self._ellipse.set(center=(here.real, here.imag), width=width, height=height)
        self._ellipse.set(angle=np.degrees(curvature.angle[step]), visible=bool(sizes.any()))
        self._ellipse.set_linestyle("dashed" if curvature.low[step] < 0 else "solid")

    def _place_arrows(self, here: complex, step: int) -> None:
        (left, right), (bottom, top) = self._axes.get_xlim(), self._axes.get_ylim()
        em, taken = self._em, list[complex]()
        for arrow, name, (vector, words) in zip(
            self._arrows, self._names, self._vectors(step), strict=True
        ):
            if not em / 20 < abs(vector) < np.inf:
                arrow.set_visible(False)
                name.set_visible(False)
                continue
            # A step that ends out of view is shown by its path, and its arrow stops short.
            tip = here + vector * min(1, 3 * _LENGTH * em / abs(vector))
            tip = here + (tip - here) * _share_within(here, tip, (left, right), (bottom, top))
            arrow.xy, arrow.xyann = (tip.real, tip.imag), (here.real, here.imag)
            is_left = tip.real > right - 6 * em or (vector.real < 0 and tip.real > left + 6 * em)
            place = tip + (-em if is_left else em) / 3
            place = complex(place.real, np.clip(place.imag, bottom + em, top - em))
            while any(abs(place.imag - at.imag) < em and abs(place - at) < 7 * em for at in taken):
                place += 1.05j * em * (1 if tip.imag < (bottom + top) / 2 else -1)
            taken.append(place)
            name.set(
                text=words, position=(place.real, place.imag), ha="right" if is_left else "left"
            )


def _share_within(start: complex, end: complex, *ranges: tuple[float, float]) -> float:
    ends = ((start.real, end.real), (start.imag, end.imag))
    return min(
        (min(max(b, low), high) - a) / (b - a) if b != a else 1
        for (a, b), (low, high) in zip(ends, ranges, strict=True)
    )
