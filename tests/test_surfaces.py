from collections import Counter

import descent_lab as lab
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from .published import PUBLISHED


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
        ("1000*abs(x - y) + abs(x + y - 1)", (0.5, 0.5)),
        ("abs(1 - x) + 30*abs(y - x^2)", (1, 1)),
        ("9*(y - 0.4)^2 + sqrt(abs(x - 1))", (1, 0.4)),
        ("sqrt(x) + y^2", (0, 0)),
        ("(x + y - 1)^2 + 1e10*(x - y)^2", (0.5, 0.5)),
        ("(x - 100)^2 + (y - 50)^2", (100, 50)),
        ("-exp(-(x - 100)^2 - (y + 50)^2)", (100, -50)),
        ("abs(x + 700) + abs(y - 50)", (-700, 50)),
        ("(101 - x)^2 + 100*(y - 50 - (x - 100)^2)^2", (101, 51)),
        ("log(x - 10)^2 + y^2", (11, 0)),
    ],
)
def test_typed_minima_are_found(formula, minimum):
    assert [found[:2] for found in points({"formula": formula}, "minimum")] == [
        pytest.approx(minimum, abs=1e-4)
    ]


@pytest.mark.parametrize(
    "formula",
    [
        *("x + y", "x^2 + y", "5", "x^2 - y^2"),
        # Flat points whose curvature looks like a minimum's.
        *("x^2 - y^4", "x^2 + y^3", "x^3 + y^3", "1 + x^2 - y^10", "(y - x^2)*(y - 2*x^2)"),
        *("(x + y)^2 - (x - y)^4", "abs(x) - y^4"),
        # Poles, and tails that only rounding ends.
        *("log(x) + y^2", "1/x + y^2", "log(x^2 + y^2)", "-1/((x - 0.3)^2 + y^2)"),
        *("exp(x) + y^2", "1 + exp(x) + abs(y)", "exp(x + y) + (x - y)^2", "exp(-x^2 - y^2)"),
    ],
)
def test_no_minimum_is_invented(formula):
    assert points({"formula": formula}, "minimum") == []
    assert lab.run(surface={"formula": formula}).scenario.target is None


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_minima(name):
    formula, domain, lowest, place = PUBLISHED[name]
    surface = {"formula": formula, "domain": domain}
    result = lab.run(surface=surface, optimizers=["gd"])
    assert result.floor == pytest.approx(lowest, abs=1e-4)
    heights = lab.surface(surface=surface).z
    assert 0 < result.scenario.target - result.floor < 1e-3 * (np.median(heights) - lowest)
    # No other critical point is low enough to pass for the lowest.
    others = lab.surface(surface=surface).critical_points
    assert all(not lowest + 1e-3 < point.loss < result.scenario.target for point in others)
    assert not place or pytest.approx((*place, lowest), abs=2e-3) in points(surface, "minimum")
    (run,) = result.runs
    assert run.reached_at != 0
    assert np.hypot(run.x[1] - run.x[0], run.y[1] - run.y[0]) > 1e-6 * np.ptp(domain[0])


@pytest.mark.parametrize("seed", range(12))
def test_the_deepest_of_many_random_wells_is_found(seed):
    random = np.random.default_rng(seed)
    centres = np.array(np.meshgrid(*[np.linspace(-80, 80, 4)] * 2)).reshape(2, -1).T
    centres = (centres + random.uniform(-8, 8, centres.shape)).round(2)
    depths, widths = random.uniform(1, 2, 16).round(3), random.uniform(0.5, 3, 16).round(2)
    formula = " ".join(
        f"- {depth}*exp(-((x - {x})^2 + (y - {y})^2)/{width}^2)"
        for (x, y), depth, width in zip(centres, depths, widths, strict=True)
    )
    found = points({"formula": formula, "domain": [[-100, 100]] * 2}, "minimum")
    assert_allclose([loss for _, _, loss in found], np.sort(-depths), atol=1e-9)


def test_a_minimum_below_which_the_surface_falls_for_ever_is_no_target():
    result = lab.run(surface={"formula": "x^3 - 3*x + y^2"}, start=[2, 1], optimizers=["gd"])
    (run,) = result.runs
    assert (result.scenario.target, run.reached_at, run.outcome) == (None, None, "minimum")
    assert "local minimum at (1, 0)" in run.message


def test_a_curved_crease_has_its_minima_at_the_bottom_alone():
    formula, domain, _, place = PUBLISHED["bukin 6"]
    found = lab.surface(surface={"formula": formula, "domain": domain}).critical_points
    assert {point.kind for point in found} == {"minimum"}
    assert_allclose([(point.x, point.y) for point in found], [place] * len(found), atol=0.05)
    # Along the crease the loss is 0.01 times the distance from the minimum.
    assert lab.run(surface={"formula": formula, "domain": domain}).scenario.target < 0.01 * 0.11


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
