from collections import Counter

import descent_lab as lab
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


def points(surface, kind):
    return [
        (p.x, p.y, p.loss)
        for p in lab.surface(surface=surface, resolution=2).critical_points
        if p.kind == kind
    ]


@pytest.mark.parametrize(
    ("name", "counts", "lowest"),
    [
        ("bowl", (1, 0, 0), (0, 0, 0)),
        ("saddle", (2, 1, 0), (0, 1, 0)),
        ("plateau", (1, 0, 0), (0, 0, 0)),
        ("monkey_saddle", (3, 1, 0), (-1, 0, -0.25)),
        ("two_wells", (2, 1, 0), (-1.0356, 0, -0.3054)),
        ("rosenbrock", (1, 0, 0), (1, 1, 0)),
        ("beale", (1, 1, 0), (3, 0.5, 0)),
        ("himmelblau", (4, 4, 1), (3, 2, 0)),
        ("rastrigin", (49, 84, 36), (0, 0, 0)),
        ("ackley", (49, 84, 36), (0, 0, 0)),
        ("six_hump_camel", (6, 7, 2), (0.0898, -0.7126, -1.0316)),
        ("booth", (1, 0, 0), (1, 3, 0)),
        ("styblinski_tang", (4, 4, 1), (-2.9035, -2.9035, -78.3323)),
    ],
)
def test_flat_points_are_the_known_ones(name, counts, lowest):
    kinds = Counter(point.kind for point in lab.surface(surface=name).critical_points)
    assert (kinds["minimum"], kinds["saddle"], kinds["maximum"]) == counts
    assert pytest.approx(lowest, abs=1e-4) in points(name, "minimum")
    assert lab.run(surface=name).scenario.target == pytest.approx(lowest[2] + 0.001, abs=1e-4)


@pytest.mark.parametrize(
    ("formula", "minimum"),
    [
        ("abs(x - 1) + abs(y)", (1, 0)),
        ("x^4 + y^4", (0, 0)),
        ("sqrt((x + 1)^2 + y^2)", (-1, 0)),
        ("max(abs(x), 2*abs(y - 0.5))", (0, 0.5)),
        ("1e-9*(x^2 + (y - 1)^2)", (0, 1)),
        ("abs(x - y) + 0.3*abs(x + y - 1)", (0.5, 0.5)),
    ],
)
def test_typed_minima_are_found(formula, minimum):
    assert [found[:2] for found in points({"formula": formula}, "minimum")] == [
        pytest.approx(minimum, abs=1e-4)
    ]


@pytest.mark.parametrize(
    "formula", ["x + y", "x^2 + y", "log(x) + y^2", "x^2 - y^2", "5", "exp(x) + y^2"]
)
def test_no_minimum_is_invented(formula):
    assert lab.run(surface={"formula": formula}).scenario.target is None


def test_the_grid_is_indexed_by_y_then_x():
    surface = {"formula": "(x-1)^2 + 10*(y+2)^2", "domain": [[-1, 7], [-3, -1]]}
    picture = lab.surface(surface=surface, resolution=9)
    assert_allclose(picture.z, (picture.x - 1) ** 2 + 10 * (picture.y[:, None] + 2) ** 2)
    assert points(surface, "minimum") == [(1, -2, 0)]


def test_the_bowl_turns():
    picture = lab.surface(
        surface={"name": "bowl", "params": {"condition": 4, "angle": 30}}, resolution=5
    )
    x, y, a = picture.x, picture.y[:, None], np.radians(30)
    assert_allclose(
        picture.z,
        ((x * np.cos(a) + y * np.sin(a)) ** 2 + 4 * (y * np.cos(a) - x * np.sin(a)) ** 2) / 2,
    )


@pytest.mark.parametrize(
    "surface",
    [
        "ackley",
        {"formula": "abs(x) + abs(y)"},
        {"formula": "(x^2 + y^2)^0.3"},
        {"formula": "max(x, -x) + y^2"},
    ],
)
def test_a_kink_has_no_slope(surface):
    for run in lab.run(surface=surface, start=[0, 0]).runs:
        assert_array_equal([run.x, run.y], np.zeros((2, 301)))
        assert run.outcome == "minimum"


def test_a_hole_is_drawn_and_ends_a_run():
    surface = {"formula": "log(x) + y^2"}
    picture = lab.surface(surface=surface, resolution=7)
    assert_array_equal(np.isnan(picture.z), np.tile(picture.x <= 0, (7, 1)))
    (run,) = lab.run(surface=surface, start=[1, 1], optimizers=[{"name": "gd", "lr": 0.3}]).runs
    assert (run.outcome, len(run.x)) == ("undefined", 3)
    assert "Step 3" in run.message


def test_a_branch_that_is_not_taken_does_no_harm():
    (run,) = lab.run(
        surface={"formula": "if(x > 0, sqrt(x), x^2) + y^2"},
        start=[-1, 0],
        steps=1,
        optimizers=[{"name": "gd", "lr": 0.1}],
    ).runs
    assert run.x[1] == pytest.approx(-0.8)


def test_logistic_loss_is_finite_at_a_large_margin():
    surface = {"name": "logistic_regression", "data": {"input": [1, -1], "target": [0, 0]}}
    (run,) = lab.run(
        surface=surface, start=[1000, 0], steps=1, optimizers=["gd"], details=True
    ).runs
    assert (run.loss[0], run.details.gradient.x[0], run.details.gradient.y[0]) == (500, 0.5, 0.5)


@pytest.mark.parametrize(
    ("scenario", "optimizer", "outcome", "words"),
    [
        ({}, {"name": "gd", "lr": 0.07}, "minimum", "the minimum at (0, 0)"),
        ({}, {"name": "gd", "lr": 0.002}, "moving", "more steps"),
        ({}, {"name": "gd", "lr": 0.08}, "oscillating", "smaller rate"),
        ({}, {"name": "gd", "lr": 0.082}, "diverged", "below 0.08"),
        (
            {},
            {"name": "gd", "lr": 0.01, "schedule": {"name": "exponential", "unit": "step"}},
            "stalled",
            "slower decay",
        ),
        ({"noise": 3}, "gd", "oscillating", "noise"),
        ({"surface": "plateau"}, {"name": "gd", "lr": 0.1}, "stalled", "plateau"),
        ({"surface": "saddle", "start": [1.5, 0]}, "gd", "saddle", "saddle at (0, 0)"),
        ({"surface": "two_wells"}, "gd", "minimum", "deeper one lies at (-1.036, 0)"),
        ({"surface": "rosenbrock"}, {"name": "gd", "lr": 1}, "diverged", "at step 4"),
        (
            {"surface": "rosenbrock"},
            {"name": "adam", "lr": 2, "params": {"beta1": 0.3}},
            "oscillating",
            "Oscillates",
        ),
        ({"surface": "pure_saddle"}, {"name": "gd", "lr": 0.1}, "diverged", "no bottom"),
        ({"surface": {"formula": "-x^2 - y^2"}, "start": [0, 0]}, "gd", "saddle", "maximum"),
        ({"surface": {"formula": "(x + y)^2"}}, "adam", "minimum", "minimum"),
        ({}, {"rule": "w = w - g/(t - 1)"}, "undefined", "division by zero"),
    ],
)
def test_verdicts(scenario, optimizer, outcome, words):
    (run,) = lab.run(scenario, optimizers=[optimizer]).runs
    assert run.outcome == outcome
    assert words in run.message


def test_a_run_that_was_thrown_uphill_is_not_told_to_raise_its_rate():
    swapped = {"rule": "w = w - lr*g/sqrt(s + 1e-8)\ns = s + g^2", "lr": 0.5}
    (run,) = lab.run(optimizers=[swapped]).runs
    assert run.message.startswith("Ends higher than it began")


def test_slow_progress_under_noise_is_not_called_wandering():
    scenario = {"surface": {"formula": "x^2/1000 + y^2"}, "start": [2.9, 0], "noise": 0.005}
    (run,) = lab.run(scenario, optimizers=[{"name": "gd", "lr": 0.8}], steps=600).runs
    assert run.outcome == "moving"
