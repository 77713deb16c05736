"""An optimizer's colour follows it through every reply and every export."""

import io
import json

import descent_lab as lab
import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from descent_lab.pictures.style import COLORS, MARKERS
from PIL import Image, ImageColor

OPTIMIZERS = [{"name": "adam", "color": 9}, {"name": "gd"}, {"name": "momentum", "color": 0}]
STATED, PLACES = [9, None, 0], [9, 1, 0]
INKS = [COLORS["light"][place] for place in PLACES]


@pytest.fixture(scope="module")
def result():
    return lab.run(surface="himmelblau", steps=40, optimizers=OPTIMIZERS)


def stated(reply):
    return [spec.get("color") for spec in reply["scenario"]["optimizers"]]


def test_races_tuning_and_the_league_keep_colours(post):
    body = {"optimizers": OPTIMIZERS, "steps": 50}
    assert stated(post("trajectories", body)) == STATED
    assert stated(post("tune", body | {"budget": 16})) == STATED
    league = post("league", body | {"budget": 16, "surfaces": ["bowl", "linear_regression"]})
    assert [stated(fixture) for fixture in league["fixtures"]] == [PLACES] * 2


def test_remedies_keep_colours_even_when_they_change_the_optimizer(post):
    optimizers = [{"rule": "w = w", "color": 9}, {"name": "gd", "lr": 1}, OPTIMIZERS[2]]
    replaced, slowed, _ = post("remedies", {"optimizers": optimizers})["remedies"]
    assert replaced["scenario"]["optimizers"][0]["name"]
    assert stated(replaced) == stated(slowed) == STATED


def test_colours_do_not_change_what_is_tuned():
    twins = [{"name": "momentum", "params": {"beta": beta}} for beta in (0.5, 0.9)]
    coloured = [twin | {"color": color} for color, twin in enumerate(twins)]
    tuning = lab.tune(optimizers=coloured, betas="first", budget=64)
    assert [best.held.get("beta") for best in tuning.evidence] == [0.5, 0.9]


@pytest.mark.parametrize("route", ["trajectories", "remedies", "tune", "league"])
@pytest.mark.parametrize("color", [9, 12, -1, True])
def test_a_shared_or_unknown_colour_is_refused(post, route, color):
    optimizers = [OPTIMIZERS[0], {"name": "gd", "color": color}]
    assert (
        post(route, {"optimizers": optimizers}, 422)["detail"][0]["field"] == "optimizers[1].color"
    )


@pytest.mark.parametrize("animated", [False, True])
def test_figures_use_each_runs_colour_marker_and_dashes(animated):
    dashes = {6: "9px,3px,2px,3px", 4: "7px,3px", 1: "solid"}
    optimizers = [spec | {"color": place} for spec, place in zip(OPTIMIZERS, dashes, strict=True)]
    result = lab.run(surface="himmelblau", steps=40, optimizers=optimizers)
    for run, (place, dash) in zip(result.runs, dashes.items(), strict=True):
        ink = COLORS["light"][place]
        path, head, curve, tip = result.figure(animated).select_traces({"name": run.label})
        assert {path.line.color, curve.line.color, head.marker.color, tip.marker.color} == {ink}
        assert (head.marker.symbol, curve.line.dash) == (MARKERS[place], dash)


def test_a_figure_and_a_gif_use_those_colours_alone(result):
    svg = result.export("svg").decode()
    assert {ink for ink in COLORS["light"] if ink in svg} == set(INKS)
    image = Image.open(io.BytesIO(result.export("gif")))
    image.seek(image.n_frames - 1)
    pixels = np.array(image.convert("RGB"))
    counts = {ink: (pixels == ImageColor.getrgb(ink)).all(axis=2).sum() for ink in COLORS["light"]}
    assert {ink for ink, count in counts.items() if count > 200} == set(INKS)


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg")
def test_the_notebook_plots_in_those_colours(result):
    matplotlib.use("agg")
    plt.close("all")
    cells = json.loads(result.export("notebook"))["cells"]
    exec("\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code"), {})
    for axes in plt.figure(1).axes:
        assert [line.get_color() for line in axes.lines] == INKS
