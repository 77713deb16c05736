import descent_lab as lab
import numpy as np
import pytest
from descent_lab.runs.verdict import judge_path
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from .published import PUBLISHED
from .test_formulas import EXPRESSIONS


def regression(inputs, targets):
    return {"surface": {"name": "linear_regression", "data": {"input": inputs, "target": targets}}}


def published(name):
    return {"surface": {"formula": PUBLISHED[name][0], "domain": PUBLISHED[name][1]}}


def wide(formula, half=500):
    return {"surface": {"formula": formula, "domain": [[-half, half]] * 2}}


QING = wide("(x^2 - 1)^2 + (y^2 - 2)^2")
CARBON = regression([*range(2015, 2021)], [400.8, 404.2, 406.6, 408.5, 411.4, 414.2])
YEARS = regression([2001, 2002, 2003, 2004], [1, 3, 4, 7])
DECAY = {"name": "gd", "lr": 0.01, "schedule": {"name": "exponential", "unit": "step"}}
BURSTS = {"name": "adam", "lr": 0.1, "params": {"beta2": 0.99}}
CASES = [
    ({}, {"name": "gd", "lr": 0.07}, "minimum", "Reached the minimum at (0, 0)."),
    ({}, {"name": "gd", "lr": 0.002}, "moving", "Still moving after 300 steps."),
    ({}, {"name": "gd", "lr": 0.08}, "oscillating", "Oscillates near (0, 1)."),
    ({}, {"name": "gd", "lr": 0.082}, "diverged", "above 0.08,"),
    ({}, {"name": "gd", "lr": 0}, "stalled", "where it began"),
    ({}, {"name": "gd", "lr": 1e-7}, "stalled", "little headway on a slope"),
    ({}, DECAY, "stalled", "decayed away"),
    ({}, {"rule": "w = w - g/(t - 1)"}, "undefined", "division by zero"),
    ({}, {"rule": "w = w - lr*g/sqrt(s + 1e-8)\ns = s + g^2", "lr": 0.001}, "stalled", "higher"),
    ({"steps": 1500}, BURSTS, "oscillating", "minimum at (0, 0), but bursts out"),
    ({"steps": 600}, BURSTS, "minimum", "the minimum"),
    ({"noise": 3}, "gd", "oscillating", "noise"),
    ({"surface": "plateau"}, {"name": "gd", "lr": 0.1}, "stalled", "plateau"),
    ({"surface": "saddle", "start": [1.5, 0]}, "gd", "saddle", "saddle at (0, 0)"),
    ({"surface": "saddle"}, "adam", "minimum", "a lowest minimum at (0, 1)"),
    ({"surface": "two_wells"}, "gd", "minimum", "deeper one lies at (-1.036, 0)"),
    ({"surface": "two_wells", "start": [-1, 1]}, "gd", "minimum", "the lowest minimum"),
    ({"surface": "rosenbrock"}, {"name": "gd", "lr": 1}, "diverged", "at step 4"),
    ({"surface": "pure_saddle"}, {"name": "gd", "lr": 0.1}, "diverged", "no bottom"),
    (
        {"surface": "booth", "steps": 1000},
        {"rule": "w -= lr*(g + w)", "lr": 0.02},
        "stalled",
        # (H + I) w = H (1, 3), with H = [[10, 8], [8, 10]].
        f"converged at ({70 / 57:.3f}, {146 / 57:.3f}), where the surface still slopes. Its rule",
    ),
    (
        {"surface": "booth", "steps": 1000},
        {"name": "adamw", "lr": 1, "params": {"weight_decay": 0.5, "eps": 100, "beta2": 0.9}},
        "stalled",
        "Weight decay balances",
    ),
    ({"surface": {"formula": "-x^2 - y^2"}, "start": [0, 0]}, "gd", "saddle", "maximum"),
    ({"surface": {"formula": "x^2 - y^4"}, "start": [1, 0]}, "gd", "saddle", "saddle at (0, 0)"),
    ({"surface": {"formula": "x^2 + y^3"}}, "gd", "saddle", "saddle at (0, 0)"),
    ({"surface": {"formula": "(x + y)^2"}}, "adam", "minimum", "one of many"),
    ({"surface": {"formula": "x^2 + 1e8*y^2"}}, "gd", "stalled", "narrow valley"),
    ({"surface": {"formula": "(x-100)^2 + (y-50)^2"}}, "gd", "minimum", "minimum at (100, 50)"),
    ({"surface": {"formula": "(x-100)^2 + (y-50)^2"}, "start": [0, 0]}, "adam", "minimum", "100"),
    ({"surface": {"formula": "sin(x) + y^2"}, "start": [11, 1]}, "gd", "minimum", "outside"),
    (
        {"surface": {"formula": "x^2/1000 + y^2"}, "start": [2.9, 0], "noise": 0.005, "steps": 600},
        {"name": "gd", "lr": 0.8},
        "moving",
        "Still moving",
    ),
    ({"surface": {"formula": "(y - 1.2)^2 - exp(-(y - x^2)^4)"}}, "gd", "stalled", "Crawls"),
    ({"surface": {"formula": "relu(y) - exp(-(cos(x)*(x^2 + y^2))^2)"}}, "adam", "minimum", "mini"),
    ({"surface": {"formula": "4*tanh(x^2) + (x*y)^2/6"}}, "gd", "minimum", "one of many"),
    (published("drop-wave"), "adam", "minimum", "local minimum"),
    (published("easom") | {"start": [-70, 60]}, "adam", "stalled", "where it began"),
    (published("bohachevsky"), "gd", "minimum", "local minimum"),
    (published("eggholder") | {"start": [482.3, 432.9]}, "gd", "minimum", "lower elsewhere"),
    (regression([-1, 0, 2], [2e6, 7e6, 4e6]), "gd", "minimum", "minimum at (357143, 4214286)"),
    (CARBON, "momentum", "stalled", "narrow valley"),
    (CARBON | {"start": [-1, -2100]}, "gd", "stalled", "narrow valley"),
    (regression([-1, 0, 1], [101310, 101320, 101330]), "rmsprop", "oscillating", "Oscillates"),
    (QING | {"start": [0, 0]}, "gd", "saddle", "maximum at (0, 0)"),
    (QING | {"start": [0, 3]}, {"name": "gd", "lr": 0.01}, "saddle", "saddle at (0, 1.414)"),
    (QING | {"start": [3, 3]}, "gd", "stalled", "on a slope"),
    (wide("(1e4*x*y - 1)^2 + (exp(-x) + exp(-y) - 1.0001)^2", 10), "gd", "stalled", "valley"),
    (
        wide("(x^6 + y^4 - 17)^2 + (2*x + y - 4)^2") | {"start": [1.2, 2], "steps": 5000},
        {"name": "gd", "lr": 0.0003},
        "minimum",
        "a lowest minimum at (1, 2)",
    ),
    ({"surface": {"formula": "exp(x^4 + y^4)"}}, "adam", "stalled", "little headway"),
    (
        {"surface": {"formula": "x^2 + 4*y^2"}},
        {"name": "gd", "lr": 0.3, "schedule": {"name": "exponential", "params": {"gamma": 0.99}}},
        "moving",
        "Ends higher than it began",
    ),
    # Next to the lowest of many, at a height of 0.0074.
    (published("griewank") | {"start": [3, 4]}, "gd", "minimum", "local minimum at (3.14, 4.438)"),
    # The tread of an inflection, beyond the view.
    ({"surface": {"formula": "(x - 9)^3 + y^2"}, "start": [9.01, 0]}, "gd", "stalled", ""),
    ({"surface": {"formula": "(1000*x - 0.3)^2 + (1000*y)^2"}}, "gd", "minimum", "at (0.0003, 0)"),
    ({}, {"name": "gd", "schedule": {"formula": "lr*(1 - t/100)"}}, "diverged", "at step 101."),
    (published("easom") | {"start": [0, 0]}, "gd", "stalled", "plateau"),
    (published("easom") | {"start": [10, 10]}, "gd", "stalled", "where it began"),
    ({"surface": {"formula": "x*y + 8/x + 8/y"}, "start": [1, 1]}, "gd", "minimum", "at (2, 2)"),
    (YEARS, "gd", "stalled", "narrow valley"),
]


@pytest.mark.parametrize(("scenario", "optimizer", "outcome", "words"), CASES)
def test_verdicts(scenario, optimizer, outcome, words):
    (run,) = lab.run(scenario, optimizers=[optimizer]).runs
    assert (run.outcome, words in run.message) == (outcome, True), run.message
    assert "Try" not in run.message
    assert (run.settled_at is not None) <= (outcome == "minimum")


@pytest.mark.parametrize(("scenario", "optimizer", "outcome", "words"), CASES)
def test_a_recorded_path_gets_the_same_verdict(scenario, optimizer, outcome, words):
    result = lab.run(scenario, optimizers=[optimizer])
    (run,) = result.runs
    # A race leaves out the step that failed, which another program would record.
    failed = [np.nan] * (len(run.x) <= result.scenario.steps)
    x, y = np.append(run.x, failed), np.append(run.y, failed)
    assert judge_path(result.plan.surface, x, y).outcome == outcome


@pytest.mark.parametrize(
    ("path", "outcome"),
    [
        (lambda t: 0.9**t, "minimum"),
        (lambda t: 1.1**t, "diverged"),
        (np.cos, "oscillating"),
        (lambda t: 2 - t / 200, "moving"),
        (lambda t: 1 + 0.5**t, "stalled"),
    ],
)
def test_paths_that_no_optimizer_made(path, outcome):
    x = path(np.arange(301.0))
    assert judge_path(lab.run({}).plan.surface, x, x / 2).outcome == outcome


@pytest.mark.parametrize("steps", range(1300, 3000, 97))
def test_adam_has_not_settled_while_it_keeps_bursting(steps):
    (run,) = lab.run(optimizers=[BURSTS], steps=steps).runs
    bursts_lately = (run.loss[-(steps // 4) :] > 0.001).any()
    assert (run.outcome, run.settled_at is None) == (
        ("oscillating", True) if bursts_lately else ("minimum", False)
    )


@pytest.mark.parametrize("seed", range(30))
def test_a_run_has_settled_exactly_when_it_is_at_the_minimum(seed):
    random = np.random.default_rng(seed)
    names = random.choice(["momentum", "rmsprop", "adam", "lion", "nadam"], 12).tolist()
    optimizers = [{"name": name, "lr": 10 ** random.uniform(-2, -0.5)} for name in names]
    scenario = {"steps": int(random.integers(60, 400)), "noise": 0.3 * (seed % 2)}
    for run in lab.run(scenario, optimizers=optimizers).runs:
        assert (run.settled_at is not None) == (run.outcome == "minimum"), run.message
        if run.settled_at is not None:
            assert run.settled_at == np.flatnonzero(run.loss > 0.001)[-1] + 1


def test_swings_that_do_not_die_away_are_no_rest():
    y = np.where(np.arange(301) % 70 < 45, 0.005, 0.02)
    assert judge_path(lab.run({}).plan.surface, 0 * y, y).outcome == "oscillating"


def test_a_minimum_that_is_only_just_higher_is_not_the_target():
    surface = {"formula": "(x^2 - 1)^2 + x/1e6 + y^2"}
    (run,) = lab.run(surface=surface, start=[1.2, 0], optimizers=["gd"]).runs
    assert (run.reached_at, "local minimum at (1, 0)" in run.message) == (None, True)


def test_on_a_plain_only_runs_that_reach_a_well_are_said_to():
    axes = [{"over": f"start.{name}", "from": -10, "to": 15, "count": 26} for name in "xy"]
    fields = ["outcome", "basin", "final_loss"]
    cells = lab.sweep(published("easom"), axes=axes, fields=fields)
    on_the_plain = np.abs(cells["final_loss"]) < 1e-9
    assert on_the_plain.sum() > 500
    assert set(cells["outcome"][on_the_plain]) == {"stalled"}
    assert np.isnan(cells["basin"][on_the_plain]).all()


@pytest.mark.parametrize("steps", [2000, 10_000])
def test_a_slow_descent_in_mini_batches_is_not_called_wandering(steps):
    random = np.random.RandomState(0)
    ages = random.uniform(20, 80, 150)
    classes = 1.0 * (random.rand(150) < 1 / (1 + np.exp((50 - ages) / 12)))
    surface = {"name": "logistic_regression", "data": {"input": [*ages], "target": [*classes]}}
    (run,) = lab.run(surface=surface, optimizers=["gd"], batch_size=16, steps=steps).runs
    assert run.outcome == "moving"


def test_passing_a_saddle_is_not_sitting_on_it():
    x = np.linspace(1.5, 0, 301)
    assert judge_path(lab.run(surface="saddle").plan.surface, x, 0 * x).outcome == "moving"


def test_a_minimum_that_the_survey_missed_is_not_taken_for_its_neighbour():
    surface = lab.run(wide("sin(x)^2 + sin(y)^2", 300)).plan.surface
    for x, y in np.pi * np.random.default_rng(0).integers(-90, 90, (20, 2)):
        verdict = judge_path(surface, np.full(9, x), np.full(9, y))
        assert (verdict.outcome, verdict.place) == ("minimum", pytest.approx(x + 1j * y))


def test_a_run_that_rings_down_at_the_last_moment_has_settled():
    (run,) = lab.run(optimizers=["momentum"], steps=120).runs
    assert (run.outcome, run.reached_at < run.settled_at, run.settled_at) == ("minimum", True, 96)


def test_basins_follow_a_swept_parameter_of_the_surface(post):
    axes = [
        {"over": "params.tilt", "from": -0.9, "to": 0.9, "count": 7},
        {"over": "start.x", "from": -1.5, "to": 1.5, "count": 2},
    ]
    body = {"surface": "two_wells", "optimizers": [{"name": "gd", "lr": 0.02}], "axes": axes}
    reply = post("sweeps", body | {"fields": ["basin", "final_x", "final_loss"]})
    for field, key in (("final_x", "x"), ("final_loss", "loss")):
        named = [[reply["minima"][at][key] for at in row] for row in reply["basin"]]
        np.testing.assert_allclose(named, reply[field], atol=1e-6)


SHAPES = [
    "{x}^2 + 25*{y}^2",
    "({x}^2 - 1)^2 + 0.3*{x} + {y}^2",
    "(1 - {x})^2 + 20*({y} - {x}^2)^2",
    "1 - exp(-({x}^2 + {y}^2)/2)",
    "{x}^2/2 + ({y}^2 - 1)^2/4",
    "{x}^2 + {y}^2 - cos(5*{x}) - cos(4*{y})",
    "abs({x} - 0.4) + 3*abs({y})",
    "{x}^4 + {y}^2",
    "({x} + {y})^2",
    "{x}^2 - {y}^4",
    "{x}^3 - 3*{x} + {y}^2",
]
SEEDS = st.integers(0, 10**6)


def verdicts(shape, seed, factor=1.0, offset=0.0, shift=(0, 0), stretch=1.0, domain=False):
    """Races on `factor*f((w - shift)/stretch) + offset`, with rates that keep the paths' shape."""
    random = np.random.default_rng(seed)
    x, y = (f"(({name} - {by})/{stretch})" for name, by in zip("xy", shift, strict=True))
    surface = {"formula": f"{factor}*({shape.format(x=x, y=y)}) + {offset}"}
    if domain:
        surface["domain"] = [[by - 3 * stretch, by + 3 * stretch] for by in shift]
    # Gentle rates, since chaos would magnify the last digits.
    rates = 10 ** random.uniform(-4, -1.9, 4) * stretch**2 / factor
    result = lab.run(
        surface=surface,
        start=(shift + stretch * random.uniform(-1.2, 1.2, 2)).tolist(),
        optimizers=[
            {"name": name, "lr": rate}
            for name, rate in zip(["gd", "gd", "momentum", "nesterov"], rates, strict=True)
        ],
        steps=1000,
    )
    return [(run.outcome, run.reached_at, run.settled_at) for run in result.runs]


@given(st.sampled_from(SHAPES), SEEDS, st.floats(-12, 12))
def test_the_units_of_the_loss_change_no_verdict(shape, seed, exponent):
    assert verdicts(shape, seed, factor=10**exponent) == verdicts(shape, seed)


@settings(max_examples=60)
@given(st.sampled_from(SHAPES), SEEDS, st.floats(-1e4, 1e4))
def test_a_constant_in_the_loss_changes_no_verdict(shape, seed, offset):
    assert verdicts(shape, seed, offset=offset) == verdicts(shape, seed)


@settings(max_examples=60)
@given(st.sampled_from(SHAPES), SEEDS, st.tuples(*[st.floats(-500, 500)] * 2), st.floats(-4, 4))
def test_moving_and_stretching_the_weights_changes_no_verdict(shape, seed, shift, exponent):
    stretch = 10**exponent
    moved = verdicts(shape, seed, shift=np.multiply(shift, stretch), stretch=stretch, domain=True)
    assert moved == verdicts(shape, seed, domain=True)


@settings(max_examples=40)
@given(st.sampled_from([SHAPES[0], SHAPES[6], SHAPES[7]]), SEEDS, SEEDS)
def test_the_default_view_follows_a_minimum_that_is_moved(shape, seed, place):
    shift = np.random.default_rng(place).uniform(-2000, 2000, 2).round(1)
    assert verdicts(shape, seed, shift=shift) == verdicts(shape, seed)


@settings(max_examples=60)
@given(SEEDS, st.floats(-6, 9), st.floats(-4, 4), st.sampled_from([0, 0, 1e3, 1e6]))
def test_a_fit_is_the_exact_one_in_any_units(seed, target_size, input_size, origin):
    random = np.random.default_rng(seed)
    plain = random.normal(size=8)
    inputs = (plain + origin) * 10**input_size
    targets = (2 * plain + 1 + random.normal(size=8)) * 10**target_size
    across = inputs - inputs.mean()
    slope = across @ targets / (across @ across)
    fit = slope, targets.mean() - slope * inputs.mean()
    scenario = regression(inputs.tolist(), targets.tolist())
    (found,) = lab.surface(scenario).critical_points
    assert (found.x, found.y) == pytest.approx(fit, rel=1e-6)
    for run in lab.run(scenario).runs:
        arrived = np.hypot(run.x[-1] - fit[0], run.y[-1] - fit[1]) < 0.011 * np.hypot(*fit)
        assert arrived or (run.outcome != "minimum" and run.settled_at is None)


@settings(max_examples=40)
@given(SEEDS, st.floats(-6, 9))
def test_the_units_of_the_target_change_no_verdict(seed, exponent):
    inputs, noise = np.random.default_rng(seed).normal(size=(2, 6))

    def race(size):
        scenario = regression(inputs.tolist(), (size * (3 * inputs - 1 + noise)).tolist())
        optimizers = [{"name": name, "lr": 0.1} for name in ("gd", "momentum")]
        runs = lab.run(scenario, optimizers=optimizers, start=[-size, size], steps=600).runs
        return [(run.outcome, run.reached_at, run.settled_at) for run in runs]

    assert race(10**exponent) == race(1)


def test_classes_by_year_have_the_same_best_fit_as_by_index():
    def best(first):
        data = {"input": [first + at for at in range(5)], "target": [0, 1, 0, 1, 1]}
        (point,) = lab.surface(
            surface={"name": "logistic_regression", "data": data}
        ).critical_points
        return point.x, point.y + first * point.x, point.loss

    assert best(2001) == pytest.approx(best(0), rel=1e-6)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(EXPRESSIONS, EXPRESSIONS, st.sampled_from([None, 1e-6, 1, 500, 1e11]))
@example("3.18*(x - 1.4)^4 + 3.3*log(1 + (x - 1.3)^6)", "0.16*(-exp(-(x*y)^2))^2", None)
def test_on_any_surface_nothing_in_view_is_below_the_lowest_loss(first, second, half):
    formula = f"{first} + {second}"
    surface = wide(formula, half)["surface"] if half else {"formula": formula}
    try:
        result = lab.run(surface=surface, steps=20)
    except lab.ScenarioError:
        assume(False)
    assert lab.run(result.scenario).scenario == result.scenario
    target, heights = result.scenario.target, lab.surface(surface=surface, resolution=37).z
    assert target is None or not (heights < 2 * result.plan.surface.lowest - target).any()


@pytest.mark.parametrize("steps", [1, 2, 5, 8, 300])
def test_a_slow_run_on_a_bowl_has_neither_converged_nor_found_a_plateau(steps):
    far = lab.run(surface={"formula": "x^2 + y^2 + 1000"}, start=[30, -20], steps=steps)
    slow = lab.run(optimizers=[{"name": name, "lr": 1e-12} for name in ("gd", "adam")], steps=steps)
    assert [run.summary for run in slow.runs] == ["Makes little headway"] * 2
    assert not any("plateau" in run.summary for run in far.runs)


@pytest.mark.parametrize("steps", [99, 100, 101, 102, 300])
def test_descent_at_exactly_its_limit_oscillates(steps):
    result = lab.run(start=[-4, 0.4], steps=steps, optimizers=[{"name": "gd", "lr": 2 / 25}])
    assert result.runs[0].outcome == "oscillating"
