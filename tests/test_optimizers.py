import json
from pathlib import Path

import descent_lab as lab
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from .reference.cases import OPTIMIZERS, STEPS, SURFACES, key

PATHS = json.loads((Path(__file__).parent / "reference" / "paths.json").read_text())
CATALOG = lab.describe()
NAMES = [entry.name for entry in CATALOG.optimizers]
ROUND = {"surface": {"formula": "x^2 + y^2"}, "start": [1, 1]}


def solo(optimizer, **scenario):
    return lab.run(optimizers=[optimizer], **scenario).runs[0]


@pytest.mark.parametrize("surface", SURFACES)
@pytest.mark.parametrize(("name", "params"), [row[:2] for row in OPTIMIZERS], ids=str)
def test_every_step_matches_the_reference(name, params, surface):
    start, lr = SURFACES[surface]
    run = solo(
        {"name": name, "lr": lr, "params": params}, surface=surface, start=start, steps=STEPS
    )
    assert_allclose(
        np.column_stack([run.x, run.y])[1:], PATHS[key(name, params, surface)], rtol=0, atol=1e-9
    )


@pytest.mark.parametrize("entry", CATALOG.optimizers, ids=NAMES)
def test_every_optimizer_and_switch_has_a_reference(entry):
    rows = [params for name, params, *_ in OPTIMIZERS if name == entry.name]
    assert rows
    for switch in (each for each in entry.params if each.kind == "switch"):
        assert {params.get(switch.name, switch.default) for params in rows} == {False, True}


@pytest.mark.parametrize("entry", CATALOG.optimizers, ids=NAMES)
def test_the_published_text_is_what_runs(entry):
    typed = {"rule": entry.formula, "lr": 0.05, "params": {p.name: p.default for p in entry.params}}
    assert_array_equal(solo(typed).x, solo({"name": entry.name, "lr": 0.05}).x)


@pytest.mark.parametrize(
    ("optimizer", "step", "x"),
    [
        ({"name": "rmsprop", "lr": 0.1, "params": {"eps": 1}}, 1, 0.877485),
        ({"name": "rmsprop", "lr": 0.1, "params": {"eps": 1, "eps_in_root": True}}, 1, 0.830969),
        (
            {
                "name": "momentum",
                "lr": 0.1,
                "params": {"average": False},
                "schedule": {"name": "exponential", "params": {"gamma": 0.1}, "unit": "step"},
            },
            2,
            0.766,
        ),
        ({"name": "nesterov", "lr": 0.1, "params": {"average": False}}, 1, 0.62),
        ("adadelta", 1, 0.996838),
        ({"name": "adam", "lr": 0.1}, 1, 0.9),
        ({"name": "adam", "lr": 0.1, "params": {"bias_correction": False}}, 1, 0.683772),
    ],
)
def test_worked_numbers(optimizer, step, x):
    assert solo(optimizer, **ROUND).x[step] == pytest.approx(x, abs=1e-6)


@pytest.mark.parametrize("surface", [entry.name for entry in CATALOG.surfaces])
@pytest.mark.parametrize("name", NAMES)
def test_defaults_neither_diverge_nor_stand_still(surface, name):
    run = solo(name, surface=surface)
    assert run.outcome in ("minimum", "moving", "oscillating")
    assert run.loss[-1] < run.loss[0]
    assert np.hypot(run.x - run.x[0], run.y - run.y[0]).max() > 0.25


E = np.arange(60)


@pytest.mark.parametrize("unit", ["step", "epoch"])
@pytest.mark.parametrize(
    ("schedule", "factor"),
    [
        ({"name": "constant"}, lambda e: e * 0 + 1),
        ({"name": "inverse_time", "params": {"decay_rate": 0.5}}, lambda e: 1 / (1 + 0.5 * e)),
        ({"name": "exponential"}, lambda e: 0.95**e),
        ({"name": "inverse_sqrt", "params": {"k": 2}}, lambda e: 2 / np.sqrt(e + 1)),
        ({"name": "staircase", "params": {"every": 7, "gamma": 0.3}}, lambda e: 0.3 ** (e // 7)),
        (
            {"name": "cosine", "params": {"length": 12}},
            lambda e: np.cos(np.pi * np.minimum(e, 12) / 24) ** 2,
        ),
        (
            {"name": "cosine", "params": {"warmup": 4, "length": 14}},
            lambda e: np.where(e < 4, e / 4, np.cos(np.pi * np.minimum(e - 4, 10) / 20) ** 2),
        ),
        ({"formula": "lr / (1 + e)^p", "params": {"p": 0.75}}, lambda e: (1 + e) ** -0.75),
    ],
)
def test_schedules_match_their_formulas(schedule, factor, unit):
    optimizer = {"name": "gd", "lr": 0.1, "schedule": schedule | {"unit": unit}}
    run = solo(optimizer, **ROUND, steps=len(E), steps_per_epoch=3, details=True)
    rates = 0.1 * factor(E if unit == "step" else E // 3)
    assert_allclose(run.details.rate, rates, atol=1e-15)
    assert_allclose(run.x[1:], np.cumprod(1 - 2 * rates), rtol=1e-12)


@pytest.mark.parametrize(
    ("clipping", "gradient"),
    [
        ({"clip_norm": 5}, (3, 4)),
        ({"clip_norm": 50}, (6, 8)),
        ({"clip_value": 7}, (6, 7)),
        ({"clip_value": 1, "clip_norm": 2**-0.5}, (0.5, 0.5)),
    ],
)
def test_clipping(clipping, gradient):
    run = solo({"name": "gd", "lr": 1, **clipping}, surface=ROUND["surface"], start=[3, 4], steps=1)
    assert (3 - run.x[1], 4 - run.y[1]) == pytest.approx(gradient)


def test_a_rule_can_use_the_gradients_norm():
    run = solo(
        {"rule": "w -= lr*g/norm(g)", "lr": 0.5}, surface=ROUND["surface"], start=[3, 4], steps=2
    )
    assert (run.x[2], run.y[2]) == pytest.approx((2.4, 3.2))


def test_state_may_be_swapped_between_names():
    rule = "old = a\na = b + 1\nb = old\nc = d\nd = c2\nc2 = w\nw = w - lr*(a + 2*b + c)"
    a = b = c = d = c2 = 0
    w, path = 1.0, []
    for _ in range(8):
        a, b, c, d, c2 = b + 1, a, d, c2, w
        w -= 0.1 * (a + 2 * b + c)
        path.append(w)
    assert_allclose(solo({"rule": rule, "lr": 0.1}, **ROUND, steps=8).x[1:], path)


def test_details_hold_each_lines_value():
    run = solo({"name": "rmsprop", "lr": 0.1}, details=True, steps=5)
    details = run.details
    assert (details.gradient.x[0], details.gradient.y[0]) == (-4, 25)
    assert details.state["s"].y[0] == pytest.approx(62.5)
    assert_allclose(details.effective_rate.y, 0.1 / (np.sqrt(details.state["s"].y) + 1e-8))
    assert_array_equal(details.lines[-1].x, run.x[1:])
    assert (details.curvature.low[0], details.curvature.high[0]) == pytest.approx((1, 25))
    assert details.velocity is None
    assert solo("adam", details=True).details.velocity == "m"
