"""A blank sheet of one of the sizes, and the sheet as a file."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ...pictures import style
from ...pictures.view import Size
from .sheet import Sheet


class Paper(NamedTuple):
    width: float
    height: float | None
    """None grows with what it holds."""
    points: float
    dpi: int
    gif_dpi: int


PAPERS: dict[Size, Paper] = {
    "slide": Paper(40 / 3, 7.5, 13, 144, 96),
    "page": Paper(7, None, 9, 300, 130),
    "column": Paper(3.4, None, 7, 300, 170),
}
# Matplotlib's settings belong to the whole process.
_ONE_AT_A_TIME = threading.RLock()
_METADATA: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def _settings(theme: style.Theme, points: float) -> dict[Any, Any]:
    ink = style.INKS[theme]
    ticks = {"color": ink["soft"], "labelsize": 0.85 * points, "major.size": points / 4}
    ticks |= {"major.pad": points / 5, "major.width": points / 20}
    defaults = {name: value for name, value in mpl.rcParamsDefault.items() if name != "backend"}
    return defaults | {
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "descent-lab",
        "pdf.fonttype": 42,
        # Simplifying would round off a zigzag's corners.
        "path.simplify_threshold": 0.03,
        "font.size": points,
        "text.color": ink["text"],
        "figure.facecolor": ink["paper"],
        "axes.facecolor": ink["paper"],
        "axes.edgecolor": ink["soft"],
        "axes.labelcolor": ink["text"],
        "axes.labelpad": points / 5,
        "axes.linewidth": points / 20,
        "grid.color": ink["grid"],
        **{f"{axis}tick.{name}": value for axis in "xy" for name, value in ticks.items()},
    }


@contextmanager
def blank(paper: Paper, theme: style.Theme, dpi: int) -> Iterator[Sheet]:
    """The caller's own Matplotlib settings neither affect it nor change."""
    with _ONE_AT_A_TIME, mpl.rc_context(_settings(theme, paper.points)):
        figure = Figure((paper.width, paper.height or 1), dpi)
        FigureCanvasAgg(figure)
        yield Sheet(figure, theme, paper.points)


def saved(sheet: Sheet, format: str, **options: Any) -> bytes:
    file = io.BytesIO()
    if format in _METADATA:
        sheet.figure.savefig(file, format=format, dpi=300, metadata=_METADATA[format])
    else:
        sheet.figure.savefig(file, format=format, pil_kwargs={"compress_level": 3} | options)
    return file.getvalue()
