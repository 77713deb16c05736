"""A sheet that moves, as a GIF. What stands still is drawn once."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.typing import NDArray
from PIL import Image

from ...pictures import style
from ...scenario.job import Job
from .sheet import Mover, Sheet

Packed = NDArray[np.uint32]
"""Colours, each with its red, green and blue in one number."""
_UNCHANGED = 255
_COMMONEST = 150
_FRAME_MS, _LAST_MS = 120, 2000


def _channels(colors: Packed) -> NDArray[np.uint8]:
    return colors.view(np.uint8).reshape(-1, 4)[:, :3]


class Palette:
    """The runs' colours and the commonest are exact. Pillow's matching would merge pale ones."""

    def __init__(self, frames: Sequence[Packed], theme: style.Theme) -> None:
        seen, counts = np.unique([frame[::2, ::2] for frame in frames], return_counts=True)
        ranked = _channels(seen[np.argsort(-counts)])
        rest = Image.fromarray(ranked[None, -max(len(ranked) - _COMMONEST, 1) :])
        runs = [list(bytes.fromhex(color[1:])) for color in style.COLORS[theme]]
        blends = rest.quantize(_UNCHANGED - _COMMONEST - len(runs)).getpalette() or []
        self.colors = np.vstack([runs, ranked[:_COMMONEST], np.reshape(blends, (-1, 3))])
        self._known = np.full(2**24, _UNCHANGED, np.uint8)

    def indices(self, pixels: Packed) -> NDArray[np.uint8]:
        new = np.unique(pixels[self._known[pixels] == _UNCHANGED])
        colors = self.colors.astype(np.float32)
        distances = (colors**2).sum(1) - 2 * _channels(new).astype(np.float32) @ colors.T
        self._known[new] = distances.argmin(1)
        return self._known[pixels]


def to_gif(sheet: Sheet, move: Mover, clocks: Sequence[int], speed: float, job: Job) -> bytes:
    figure, canvas = sheet.figure, sheet.figure.canvas
    assert isinstance(canvas, FigureCanvasAgg)
    for artist in move(clocks[0]):
        artist.set_animated(True)
    canvas.draw()  # type: ignore[no-untyped-call]
    still = canvas.copy_from_bbox(figure.bbox)  # type: ignore[no-untyped-call]

    def frame(clock: int) -> Packed:
        job.check()
        canvas.restore_region(still)  # type: ignore[no-untyped-call]
        for artist in sorted(move(clock), key=lambda artist: artist.zorder):
            figure.draw_artist(artist)
        pixels = np.asarray(canvas.buffer_rgba()).view("<u4")[..., 0]  # type: ignore[no-untyped-call]
        return np.asarray(pixels & np.uint32(0xFFFFFF))

    palette = Palette([frame(clocks[0]), frame(clocks[-1])], sheet.theme)
    table = palette.colors.astype(np.uint8).tobytes().ljust(768, b"\0")

    def images() -> Iterator[Image.Image]:
        before = np.array(2**24, np.uint32)
        for pixels in map(frame, clocks):
            changed, indices = pixels != before, np.full(pixels.shape, _UNCHANGED, np.uint8)
            indices[changed], before = palette.indices(pixels[changed]), pixels
            image = Image.fromarray(indices)
            image.putpalette(table)
            yield image

    file, frames = io.BytesIO(), images()
    durations = [round(_FRAME_MS / speed)] * (len(clocks) - 1) + [_LAST_MS]
    options = {"transparency": _UNCHANGED, "disposal": 1, "optimize": False, "loop": 0}
    next(frames).save(
        file, "GIF", save_all=True, append_images=frames, duration=durations, **options
    )
    return file.getvalue()
