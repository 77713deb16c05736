"""Links as the first release wrote them, with every default stated, open whole."""

import pytest
from playwright.sync_api import expect

from .expected import paths, paths_of, scores

SHARED = {"version": 1, "noise": 0, "seed": 0, "steps_per_epoch": 10, "details": False}
ADAM = {"beta1": 0.8, "beta2": 0.99, "eps": 1e-8, "bias_correction": False}
TYPED = SHARED | {
    "surface": {
        "formula": "ax*x^2 + b*cos(y)",
        "params": {"ax": 3, "b": -2},
        "domain": [[-4, 5], [-2, 3]],
    },
    "start": [2, 1.5],
    "steps": 60,
    "noise": 0.25,
    "seed": 7,
    "target": -1.5,
    "steps_per_epoch": 4,
    "optimizers": [
        {
            "rule": "m = beta*m + g\nw = w - lr*if(heavy, m, g)",
            "params": {"beta": 0.5, "heavy": True},
            "lr": 0.02,
            "label": "Mine, <b>décroissant</b>",
            "schedule": {"formula": "lr / (1 + k*e)", "params": {"k": 0.2}, "unit": "step"},
        },
        {
            "name": "adam",
            "params": ADAM,
            "lr": 0.1,
            "clip_norm": 2,
            "clip_value": 1.5,
            "schedule": {"name": "cosine", "params": {"warmup": 2, "length": 15}, "unit": "epoch"},
        },
    ],
}
DATA = SHARED | {
    "surface": {
        "name": "linear_regression",
        "params": {},
        "data": {"input": [0, 1, 2, 3, 4, 5], "target": [1, 3, 4, 8, 9, 12]},
    },
    "start": [0, 0],
    "steps": 30,
    "batch_size": 2,
    "optimizers": [
        {"name": "gd", "params": {}, "lr": 0.01},
        {"name": "gd", "params": {}, "lr": 0.01, "batch_size": 6, "label": "Whole"},
        {"name": "adam", "params": ADAM, "lr": 0.2},
    ],
}
CAMERA = {
    "eye": {"x": 1, "y": -1.5, "z": 0.75},
    "center": {"x": 0, "y": 0, "z": -0.25},
    "up": {"x": 0, "y": 0, "z": 1},
}
EVERY_VIEW_FIELD = {
    "mode": "3d",
    "panel": "step",
    "axis": "examples",
    "focus": 2,
    "window": [[-1, 3], [-2, 2]],
    "camera": CAMERA,
    "logHeight": False,
    "basins": True,
    "seeds": True,
    "speed": 2,
    "step": 12,
}
BOXES = {
    "typed": {
        "Surface formula": TYPED["surface"]["formula"],
        "Surface ax": "3",
        "Surface b": "-2",
        "Optimizer 1 rule": TYPED["optimizers"][0]["rule"],
        "Optimizer 1 beta": "0.5",
        "Optimizer 1 label": "Mine, <b>décroissant</b>",
        "Optimizer 1 schedule formula": "lr / (1 + k*e)",
        "Optimizer 1 schedule unit": "step",
        "Optimizer 1 k": "0.2",
        "Optimizer 2 beta2": "0.99",
        "Optimizer 2 warmup": "2",
        "start y": "1.5",
        "target loss": "-1.5",
        "steps per epoch": "4",
    },
    "data": {"Optimizer 1 batch": "2", "Optimizer 2 batch": "6", "Optimizer 3 batch": "2"},
}


@pytest.mark.parametrize(
    ("scenario", "boxes"), zip((TYPED, DATA), BOXES.values(), strict=True), ids=BOXES
)
def test_it_is_raced_shown_and_written_back_whole(visit, post, scenario, boxes):
    screen = visit(scenario)
    runs = post("trajectories", scenario)["runs"]
    assert (screen.answered(), paths(screen)) == ("current", paths_of(runs))
    assert [row[0] for row in scores(screen)] == [run["label"] for run in runs]
    for fold in screen.page.locator("#controls summary").all():
        fold.click()
    for label, text in boxes.items():
        expect(screen.field(label)).to_have_value(text)
    screen.type("steps", "25")
    screen.until(lambda: screen.linked()["scenario"]["steps"] == 25)
    assert screen.linked()["scenario"] == scenario | {"steps": 25}


def test_emptying_one_share_of_a_common_batch_leaves_the_others(visit, post):
    screen = visit(DATA)
    screen.type("Optimizer 1 batch", "")
    first, second, third = DATA["optimizers"]
    apart = DATA | {"batch_size": None, "optimizers": [first, second, third | {"batch_size": 2}]}
    runs = post("trajectories", apart)["runs"]
    assert (screen.answered(), paths(screen)) == ("current", paths_of(runs))


def test_every_field_of_the_view_is_taken_and_kept(visit):
    screen = visit(DATA, view=EVERY_VIEW_FIELD)
    for name in ("3-D", "Inside a step"):
        expect(screen.page.get_by_role("button", name=name, pressed=True)).to_be_visible()
    expect(screen.field("Speed")).to_have_value("2")
    expect(screen.field("Optimizer to follow")).to_have_value("2")
    expect(screen.field("Step")).to_have_value("12")
    screen.type("Optimizer 1 rate", "0.02")
    screen.until(lambda: screen.linked()["scenario"]["optimizers"][0]["lr"] == 0.02)
    assert screen.linked()["view"] == EVERY_VIEW_FIELD
