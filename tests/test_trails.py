"""A path that leaves the view is drawn only along lines that the run took."""

import json
from fractions import Fraction
from itertools import pairwise
from types import SimpleNamespace

import descent_lab as lab
import numpy as np
import pytest
from descent_lab.export.trail import MARGIN, on_stage
from descent_lab.pictures.style import COLORS
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import ImageColor

from .figures import artist, drawn

VIEW = SimpleNamespace(x=np.array([-1.0, 1]), y=np.array([-1.0, 1]))
WALL = 1 + 2 * MARGIN
coordinates = st.floats(-20, 20) | st.floats(allow_nan=False, allow_infinity=False)
points = st.tuples(coordinates, coordinates)


def trail(path, stops=()):
    x, y = np.array(path, dtype=float).T
    return on_stage(SimpleNamespace(x=x, y=y), VIEW, stops)


def exact_part(start, end, box):
    """The ends of what a box holds of a segment, from among its own ends and its wall crossings."""
    start, end = ([Fraction(value) for value in point] for point in (start, end))
    shares = {0, 1} | {
        (Fraction(wall) - a) / (b - a)
        for a, b, walls in zip(start, end, box, strict=True)
        for wall in walls
        if a != b
    }
    along = [
        [a + share * (b - a) for a, b in zip(start, end, strict=True)]
        for share in sorted(shares)
        if 0 <= share <= 1
    ]
    held = [
        tuple(map(float, point))
        for point in along
        if all(low <= at <= high for at, (low, high) in zip(point, box, strict=True))
    ]
    return held and (held[0], held[-1])


def segments(line):
    pairs = pairwise(map(tuple, np.array(line, dtype=float).tolist()))
    return [pair for pair in pairs if pair[0] != pair[1] and not np.isnan(pair).any()]


def exact_segments(path, box):
    parts = (exact_part(*pair, box) for pair in pairwise(path))
    return [part for part in parts if part and part[0] != part[1]]


@given(st.lists(points, min_size=1, max_size=6))
@example([(-1.7e308, -1.7e308), (1.7e308, 1.7e308), (0, 1), (1e308, -1e-308)])
@example([(1e17, 1e17 + 16), (-1e16, -1e16), (3, 1e300), (-2, -1e300)])
@example([(-20, 0), (0, 20), (2 * WALL, 0), (0, 2 * WALL)])
def test_every_segment_is_the_exact_one_rounded(path):
    assert segments(trail(path).points) == exact_segments(path, [(-WALL, WALL)] * 2)


def test_a_run_off_the_stage_has_no_head():
    line = trail([(0, 0), (0, 99), (1, 1)])
    assert line.until(0).tolist() == [[0, 0]]
    assert np.isnan(line.until(1)[-1]).all()
    assert line.until(9, tail=0).tolist() == [[1, 1]]


def test_a_thinned_path_is_at_its_true_place_in_each_frame():
    path = np.column_stack([np.linspace(0, 1, 50_000)] * 2)
    line = trail(path, [31_234, 70_000])
    assert len(line.points) < 4100
    assert line.until(31_234)[-1].tolist() == path[31_234].tolist()
    assert line.until(70_000)[-1].tolist() == [1, 1]


@pytest.fixture(scope="module", params=[0, 30])
def diverging(request):
    surface = {"name": "bowl", "params": {"angle": request.param}}
    return lab.run(surface=surface, optimizers=[{"name": "gd", "lr": 0.5}])


def test_the_plotly_figures_draw_the_lines_that_were_taken(diverging):
    (run,), view = diverging.runs, diverging.plan.surface.domain
    assert np.abs(run.y).max() > 1e100
    stage = [(low - MARGIN * (high - low), high + MARGIN * (high - low)) for low, high in view]
    taken = exact_segments(list(zip(run.x, run.y, strict=True)), stage)
    still, replay = json.loads(diverging.export("figure"))["data"][2], diverging.figure()
    for trace in (still, replay.data[1]):
        assert segments(np.transpose([trace["x"], trace["y"]])) == taken
    tails = [segments(np.transpose([each.data[0].x, each.data[0].y])) for each in replay.frames]
    assert {segment for tail in tails for segment in tail} <= set(taken)
    assert any(tails)


def test_a_figure_inks_the_lines_that_were_taken_and_no_others(diverging):
    (run,), view = diverging.runs, diverging.plan.surface.domain
    with drawn(diverging.scenario, window=view, part="surface") as figure:
        axes, image = artist(figure, "path-0").axes, np.array(figure.canvas.buffer_rgba(), int)
        taken = exact_segments(list(zip(run.x, run.y, strict=True)), view)
        lines = axes.transData.transform(np.vstack([np.linspace(*each, 400) for each in taken]))
        ink = ImageColor.getrgb(COLORS["light"][0])
        inked = np.argwhere(np.abs(image[::-1, :, :3] - ink).max(axis=2) < 70)[:, ::-1]
        # The arrow to the run lies along the edge.
        inside = axes.bbox.padded(-32)
    inked, lines = (
        each[[inside.contains(*at) for at in each]] @ [1, 1j] for each in (inked, lines)
    )
    apart = np.abs(inked[:, None] - lines)
    assert apart.min(axis=1).max() < 5
    assert (apart.min(axis=0) < 3).mean() > 0.95


def test_a_late_jump_in_a_long_path_is_drawn_as_it_was_taken():
    path = np.zeros((90_000, 2))
    path[77_777] = 0.5, 0.25
    assert segments(trail(path).points) == [((0, 0), (0.5, 0.25)), ((0.5, 0.25), (0, 0))]
