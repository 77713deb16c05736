"""Figures of races: true, whole and the same every time."""

import io
import random
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from xml.etree import ElementTree

import descent_lab as lab
import matplotlib as mpl
import numpy as np
import pytest
from descent_lab.export.figures.files import race_file
from descent_lab.pictures import style
from descent_lab.pictures.panels import panel_of
from descent_lab.pictures.results import panel_for
from descent_lab.pictures.view import View
from descent_lab.scenario.job import Job
from matplotlib.text import Text
from PIL import Image, ImageColor, ImageSequence

from .figures import artist, drawn, showing
from .harness import ROOT

CATALOG = lab.describe()
TYPED = ["sqrt(x + 1) + y^2", "x + y", "0*x + 0*y", "1e-9*(θ₁ - 4000)^2 + θ₂^2", "log(x*y)^2"]
LABELS = [None, None, None, "$a_b$ <i>&amp;", "Ἀδάμ\nи\tдругие\x07", "A rather long name, " * 4]


def file(scenario, format, **view):
    return race_file(showing(scenario, **view), format, Job())


def texts_of(svg):
    return ["".join(each.itertext()) for each in ElementTree.fromstring(svg).findall(".//{*}text")]


def random_figure(seed):
    dice = random.Random(seed)
    surface = dice.choice([*(each.name for each in CATALOG.surfaces), *TYPED])
    optimizers = [
        {
            "name": dice.choice(CATALOG.optimizers).name,
            "lr": dice.choice([None, None, None, 0, 30]),
            "label": dice.choice(LABELS),
            "schedule": dice.choice([None, None, "cosine"]),
        }
        for _ in range(dice.choice([1, 2, 4, 4, 12]))
    ]
    scenario = {
        "surface": {"formula": surface} if surface in TYPED else surface,
        "optimizers": optimizers,
        "steps": dice.choice([1, 40, 300]),
        "noise": dice.choice([0, 0, 0.3]),
    }
    view = {
        "mode": dice.choice(["panels", "overlay", "3d"]),
        "panel": dice.choice(["race", "race", "rates", "step"]),
        "part": dice.choice(["both", "both", "surface", "panel"]),
        "size": dice.choice(["slide", "page", "column"]),
        "theme": dice.choice(["light", "dark"]),
        "step": dice.choice([None, 0, 7]),
        "window": dice.choice(
            [None, None, None, [[0.5, 0.5001], [1, 1.0002]], [[-900, 900], [0, 9]]]
        ),
        "focus": dice.randrange(4),
        "seeds": dice.random() < 0.3,
    }
    return scenario, view


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_no_text_is_cut_off_or_lies_on_other_text(seed):
    scenario, view = random_figure(seed)
    with drawn(scenario, **view) as figure:
        shown = [*figure.texts]
        for axes in filter(lambda each: each.axison, figure.axes):
            shown += [*axes.get_xticklabels(), *axes.get_yticklabels()]
            shown += [axes.xaxis.label, axes.yaxis.label]
        boxes = {
            each: each.get_window_extent().padded(-0.2 * each.get_fontsize())
            for each in shown
            if isinstance(each, Text) and each.get_visible() and each.get_text()
        }
        assert len(boxes) > 4
        corners = {each: box.corners() for each, box in boxes.items()}
        assert [e for e, at in corners.items() if figure.bbox.count_contains(at) < 4] == []
        assert [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])] == []


@pytest.mark.parametrize("mode", ["panels", "overlay"])
def test_a_window_is_shown_exactly_and_changes_no_path(mode):
    scenario, window = {"surface": {"formula": "(x^2 - 1)^2 + 0.3*x + y^2"}}, [[0.5, 1.5], [-1, 2]]
    runs = lab.run(scenario).runs
    with drawn(scenario, mode=mode, window=window, step=25) as figure:
        for color, run in enumerate(runs):
            head = artist(figure, f"head-{color}")
            assert head.get_xydata().tolist() == [[run.x[25], run.y[25]]]
            assert [list(head.axes.get_xlim()), list(head.axes.get_ylim())] == window
            assert head.axes.bbox.height == pytest.approx(3 * head.axes.bbox.width)
    verdicts = texts_of(file(scenario, "svg", window=window, size="page"))
    assert all(run.summary in verdicts for run in runs)


@pytest.mark.parametrize("label", ["$x_1$ & $y", "<b>a</b>", r"\frac{1}{0} %", "_hidden"])
def test_a_label_stays_text(label):
    scenario = {"optimizers": [{"name": "gd", "label": label}, "adam"]}
    assert texts_of(file(scenario, "svg")).count(label) == 3


def test_a_pdf_has_fonts_and_no_picture_in_it():
    pdf = file({}, "pdf")
    assert b"/FontFile2" in pdf
    assert b"/Subtype /Image" not in pdf


def test_a_figure_is_the_same_whatever_else_the_process_does():
    first = file({}, "svg")
    with mpl.rc_context({"font.size": 40, "text.usetex": True, "axes.grid": True}):
        with ThreadPoolExecutor(3) as pool:
            assert set(pool.map(lambda _: file({}, "svg"), range(3))) == {first}
        assert mpl.rcParams["font.size"] == 40
        assert mpl.rcParams["text.parse_math"]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_gif_ends_on_the_still_in_true_colours(theme):
    view = {"mode": "overlay", "theme": theme}
    frames = [
        np.array(each.convert("RGB"), int)
        for each in ImageSequence.Iterator(Image.open(io.BytesIO(file({}, "gif", **view))))
    ]
    with drawn({}, **view) as figure:
        still = np.array(figure.canvas.buffer_rgba())[..., :3]
    assert len(frames) > 40
    assert (frames[-1] == still).all(axis=2).mean() > 0.9
    assert np.abs(frames[-1] - still).mean() < 0.3 < np.abs(frames[0] - still).mean()
    for color in style.COLORS[theme][:4]:
        assert (frames[-1] == ImageColor.getrgb(color)).all(axis=2).sum() > 100


def test_what_does_not_move_is_no_gif():
    with pytest.raises(lab.ScenarioError, match="Nothing moves"):
        file({"optimizers": ["gd"], "steps": 20}, "gif", panel="tune", part="panel")


def test_the_inks_are_those_of_the_style_sheet():
    sheet = (ROOT / "static/css/base.css").read_text()
    found = re.findall(r"--([\w-]+): var\(--light, (#\w+)\) var\(--dark, (#\w+)\)", sheet)
    for at, theme in enumerate(["light", "dark"]):
        assert style.INKS[theme].items() <= {name: both[at] for name, *both in found}.items()


def on_a_calculator(text):
    powers = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda found: f"**({found[0].translate(powers)})", text)
    text = re.sub(r"√([\d.]+)", r"√(\1)", text)
    for sign, meaning in {"−": "-", "⋅": "*", "√": "sqrt", "^": "**"}.items():
        text = text.replace(sign, meaning)
    return eval(text, {"sqrt": np.sqrt, "sign": np.sign})


@pytest.mark.parametrize("step", [0, 3, 41])
@pytest.mark.parametrize(
    "optimizer",
    [
        *("momentum", "rmsprop", "adam", "adamw", "adadelta", "lion"),
        {"rule": "k = -g/2/t*3 - (1/t)^2/(2/3); w = w + lr*k/sqrt(1e-8 + t/2)^1.5 - -1e-7^2"},
    ],
)
def test_a_saved_steps_sums_work_out_as_they_are_written(optimizer, step):
    seen = showing({"optimizers": [optimizer]}, panel="step", step=step)
    _, table = panel_of(seen, Job()).parts
    for _, *cells in table.rows:
        for cell in cells:
            written, result = cell.text.split(" = ")
            assert on_a_calculator(written) == pytest.approx(on_a_calculator(result), rel=1e-3)
    moved_to = on_a_calculator(
        next(row for row in table.rows if row[0].text.startswith("w ←"))[1].text.split(" = ")[1]
    )
    assert moved_to == pytest.approx(seen.race.runs[0].x[step + 1], rel=1e-3)


def test_a_constant_is_drawn_level():
    chart, _ = panel_for(lab.averages(values=[40] * 60, betas=[0.98]), View(), Job()).parts
    assert np.ptp(chart.y.range) > 1
