"""A race as an animated GIF."""

import io
from functools import partial

import numpy as np
from PIL import Image, ImageFont

from ..experiments.race import Race
from ..pictures import style
from ..scenario.job import Job
from .pen import Pen
from .stage import backdrop, contour_image, frame_steps, shades
from .trail import on_stage

_SIZE = (640, 480)
_OVERSAMPLE = 2
_FRAMES = 60
_FRAME_WORK = 150_000_000
_INK = "#26211c"


def to_gif(race: Race, job: Job) -> bytes:
    steps = frame_steps(race, _FRAMES)
    job.charge(len(steps) * _FRAME_WORK, "Use fewer steps.")
    grid = backdrop(race, 160, job)
    ground = contour_image(grid, (_SIZE[0] * _OVERSAMPLE, _SIZE[1] * _OVERSAMPLE))
    marks = Pen(ground, grid)
    marks.ring_minima(7, _INK, 3)
    # Spelled out, since Pillow's own font has no Greek.
    across, up = race.plan.surface.choice.definition.formula.weights
    font, (width, height) = ImageFont.load_default(13 * _OVERSAMPLE), ground.size
    for name, place, anchor in (
        (across, (width / 2, height - 12), "md"),
        (up, (16, height / 2), "lm"),
    ):
        marks.text(place, name, _INK, font, anchor, stroke_width=3, stroke_fill="white")
    trails = [on_stage(run, grid, steps) for run in race.runs]

    def draw(step: int) -> Image.Image:
        image = ground.copy()
        pen = Pen(image, grid)
        for row, (run, color) in enumerate(zip(race.runs, race.plan.colors, strict=True)):
            so_far = pen.pixels(trails[row].until(step))
            pen.path(so_far, color, 4)
            for centre in (so_far[-1], np.array([28.0, 66 + 32 * row])):
                pen.marker(centre, color, 12)
            pen.text(
                (48, 66 + 32 * row),
                " ".join(run.label.split()),
                style.color(color),
                font,
                "lm",
                stroke_width=3,
                stroke_fill="white",
            )
        pen.text((16, 28), f"Step {step}", _INK, font, "lm", stroke_width=3, stroke_fill="white")
        return image.reduce(_OVERSAMPLE)

    palette = draw(steps[-1]).quantize(112, Image.Quantize.MAXCOVERAGE)
    # The bands are too alike to earn places of their own, and would turn pink and green.
    palette.putpalette([*shades("light").ravel().tolist(), *(palette.getpalette() or ())])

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
