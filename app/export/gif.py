"""A race as an animated GIF."""

import io
from functools import partial

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..engine.instructions import Floats
from ..experiments.race import Race
from ..scenario.job import Job
from . import style
from .stage import backdrop, contour_image, drawn_steps, frame_steps, on_stage

_SIZE = (640, 480)
_OVERSAMPLE = 2
_FRAMES = 60
_FRAME_WORK = 150_000_000
_SIDES = {
    "circle": (24, 0),
    "square": (4, 0),
    "diamond": (4, 45),
    "triangle-up": (3, 0),
    "triangle-down": (3, 60),
}


def to_gif(race: Race, job: Job) -> bytes:
    steps = frame_steps(race, _FRAMES)
    job.charge(len(steps) * _FRAME_WORK, "Use fewer steps.")
    grid = backdrop(race, 160, job)
    ground = contour_image(grid, (_SIZE[0] * _OVERSAMPLE, _SIZE[1] * _OVERSAMPLE))
    scale = np.array(ground.size) / [np.ptp(grid.x), np.ptp(grid.y)]

    def pixels(x: Floats, y: Floats) -> Floats:
        return np.column_stack([x - grid.x[0], grid.y[-1] - y]) * scale  # type: ignore[no-any-return]

    marks = ImageDraw.Draw(ground)
    for point in grid.critical_points:
        if point.kind == "minimum":
            marks.circle(
                pixels(np.array([point.x]), np.array([point.y]))[0].tolist(),
                7,
                outline="#333333",
                width=3,
            )
    # Spelled out, since Pillow's own font has no Greek.
    across, up = race.plan.surface.choice.definition.formula.weights
    font, (width, height) = ImageFont.load_default(13 * _OVERSAMPLE), ground.size
    for name, place, anchor in (
        (across, (width / 2, height - 12), "md"),
        (up, (16, height / 2), "lm"),
    ):
        marks.text(place, name, "#1b1f27", font, anchor, stroke_width=3, stroke_fill="white")
    paths = [pixels(*on_stage(run, grid)) for run in race.runs]

    def draw(step: int) -> Image.Image:
        image = ground.copy()
        pen = ImageDraw.Draw(image)
        for index, (run, path) in enumerate(zip(race.runs, paths, strict=True)):
            so_far, color = path[: step + 1], style.color(index)
            pen.line([*so_far[drawn_steps(len(so_far))].ravel().tolist(), *so_far[-1]], color, 4)
            sides, turn = _SIDES[style.MARKERS[index % len(style.MARKERS)]]
            for centre in (so_far[-1].tolist(), (28, 66 + 32 * index)):
                pen.regular_polygon((*centre, 12), sides, turn, color, "white", 2)
            pen.text(
                (48, 66 + 32 * index),
                " ".join(run.label.split()),
                color,
                font,
                "lm",
                stroke_width=3,
                stroke_fill="white",
            )
        pen.text(
            (16, 28), f"Step {step}", "#1b1f27", font, "lm", stroke_width=3, stroke_fill="white"
        )
        return image.reduce(_OVERSAMPLE)

    palette = draw(steps[-1]).quantize(128, Image.Quantize.MAXCOVERAGE)

    def frame(step: int) -> Image.Image:
        return draw(step).quantize(palette=palette, dither=Image.Dither.NONE)

    first, *rest = job.map([(_FRAME_WORK, partial(frame, step)) for step in steps])
    file = io.BytesIO()
    first.save(
        file,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=[90] * len(rest) + [1500],
        loop=0,
        optimize=False,
    )
    return file.getvalue()
