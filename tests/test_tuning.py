"""The tuner and the league, held to closed forms and to races that they never ran."""

import json

import descent_lab as lab
import numpy as np
import pytest
from descent_lab.experiments import league as leagues
from descent_lab.scenario import limits
from descent_lab.scenario.job import Job

PRICES = {
    "name": "linear_regression",
    "data": {"input": [1100, 1400, 1900, 2400], "target": [199e3, 245e3, 319e3, 405e3]},
}
PLAIN, SIGN = {"rule": "w -= lr*g"}, {"rule": "w -= lr*sign(g)/t"}
FAILED = ("diverged", "undefined")


def tuned(optimizer="gd", **fields):
    return lab.tune(optimizers=[optimizer], **fields).evidence[0]


def scaled(scale, formula="x^2 + 25*y^2"):
    return {"formula": f"{scale!r}*({formula})"}


def nudged(scenario, index, seed, count=25):
    """Races of one optimizer, with the rate and then also the start moved at random."""
    random, spec = np.random.default_rng(seed), scenario.optimizers[index]
    view = np.ptp(lab.run(scenario, steps=1).scenario.surface.domain, axis=1)
    for number in range(count):
        start = scenario.start + number % 2 * 0.003 * view * random.uniform(-1, 1, 2)
        moved = spec.model_dump(exclude_none=True) | {"lr": spec.lr * random.uniform(0.95, 1.05)}
        yield lab.run(scenario, start=start.tolist(), optimizers=[moved]).runs[0]


def assert_repeats(scenario, results):
    """What is reported is what a race gives, at the settings as JSON writes them."""
    runs = lab.run(json.loads(scenario.model_dump_json(exclude_none=True))).runs
    for spec, found, run in zip(scenario.optimizers, results, runs, strict=True):
        assert (spec.lr, spec.params) == (found.lr, found.held | found.params)
        assert all(value == float(f"{value:.3g}") for value in (found.lr, *found.params.values()))
        assert (run.settled_at, run.loss[-1]) == (found.settled_at, found.final_loss)


@pytest.mark.parametrize("seed", range(8))
def test_gd_on_a_quadratic_gets_the_rate_that_theory_gives(seed):
    random = np.random.default_rng(seed)
    low = 10 ** random.uniform(-9, 9)
    high = low * random.uniform(20, 60)
    surface = {"formula": f"({low!r}*x^2 + {high!r}*y^2)/2"}
    found = tuned(surface=surface, start=[2, 2], steps=100, criterion="final_loss")
    # The slowest neighbour on each axis is equally slow: 1 - 0.95 r low = 1.05 r high - 1.
    assert found.lr == pytest.approx(2 / (0.95 * low + 1.05 * high), rel=0.03)
    assert 1.05 * found.lr < 2 / high
    ends = [
        2 * sum(each * (1 - rate * each) ** 200 for each in (low, high))
        for rate in found.lr * np.array([1, 0.95, 1.05])
    ]
    assert found.final_loss == pytest.approx(ends[0], rel=1e-9)
    assert max(ends) * 0.999 <= found.nearby.final_loss <= max(ends) * 1.1


@pytest.mark.parametrize("condition", [25, 100, 400])
def test_momentum_gets_about_the_beta_that_theory_gives(condition):
    surface = {"name": "bowl", "params": {"condition": condition}}
    held, free = (tuned("momentum", surface=surface, betas=betas) for betas in (False, "first"))
    ideal = ((condition**0.5 - 1) / (condition**0.5 + 1)) ** 2
    assert ideal - 0.03 < free.params["beta"] < ideal + 0.1
    assert free.settled_at < held.settled_at
    assert (held.params, held.held["beta"]) == ({}, 0.9)


@pytest.mark.parametrize("betas", [False, "first"])
@pytest.mark.parametrize(
    "surface", ["beale", "himmelblau", "rosenbrock", "six_hump_camel", "styblinski_tang", "cliff"]
)
def test_results_repeat_and_survive_a_nudge(surface, betas):
    random = np.random.default_rng(list(surface.encode()))
    start = lab.run(surface=surface, steps=1).scenario.start + random.uniform(-0.3, 0.3, 2)
    tuning = lab.tune(surface=surface, start=start.tolist(), steps=500, betas=betas)
    assert_repeats(tuning.scenario, tuning.evidence)
    for index, found in enumerate(tuning.evidence):
        runs, nearby = list(nudged(tuning.scenario, index, seed=index)), found.nearby
        assert not any(run.outcome in FAILED for run in runs)
        if nearby.settled_at:
            assert max(run.settled_at or np.inf for run in runs) <= 1.2 * nearby.settled_at
        else:
            slack = 0.2 * abs(nearby.final_loss - tuning.scenario.target) + 1e-3
            assert max(run.loss[-1] for run in runs) <= nearby.final_loss + slack


def test_a_fluke_does_not_win():
    fluke = lab.run(surface="beale", optimizers=[{"name": "gd", "lr": 0.03832}]).runs[0]
    found = tuned(surface="beale")
    assert fluke.settled_at < 20 < found.settled_at <= found.nearby.settled_at < 240
    assert not found.lucky
    cornered = tuned(surface="beale", lr_range=[0.0383, 0.0384])
    assert (cornered.lucky, cornered.nearby.diverges, cornered.diverges) == (True, True, False)
    assert "No rate tried is safe" in cornered.message


def test_a_result_that_needs_the_exact_start_is_luck():
    # Along the ridge y = 0, GD slides to the origin. Beside it, GD falls to a floor at 0.5.
    ridge = {"formula": "0.5 + (x^2 - 0.5)*exp(-50*y^2)"}
    found = tuned(surface=ridge, start=[2.5, 0], target=1e-3)
    assert found.settled_at is not None
    assert (found.nearby.settled_at, found.lucky) == (None, True)
    assert "partly luck" in found.message


def test_the_curve_is_what_races_give():
    found = tuned("momentum", surface="booth", betas=True)
    curve = found.curve
    assert found.lr in curve.lr
    assert 10 < np.isfinite(curve.settled_at).sum() < np.isfinite(curve.final_loss).sum() < 160
    for rate, settled, loss in zip(curve.lr, curve.settled_at, curve.final_loss, strict=True):
        spec = {"name": "momentum", "lr": float(f"{rate:.3g}"), "params": found.params}
        (run,) = lab.run(surface="booth", optimizers=[spec]).runs
        last = np.nan if run.outcome in FAILED else run.loss[-1]
        np.testing.assert_equal((settled, loss), (run.settled_at or np.nan, last))


@pytest.mark.parametrize("scale", [1e-12, 1e-5, 1e4, 1e12])
@pytest.mark.parametrize(
    ("optimizer", "power"), [("gd", -1), ("momentum", -1), (PLAIN, -1), (SIGN, 0)]
)
def test_the_range_follows_the_scale_of_the_loss(optimizer, power, scale):
    usual, found = (
        tuned(optimizer, surface=scaled(each), start=[-2, 1], target=each * 1e-3)
        for each in (1.0, scale)
    )
    assert found.lr == pytest.approx(usual.lr * scale**power, rel=1e-9)
    assert found.settled_at == usual.settled_at < 300
    assert not found.at_edge


@pytest.mark.parametrize("factor", [1e-25, 1e-7, 1e9, 1e25])
def test_the_range_widens_to_a_rate_far_from_the_default(factor):
    usual, found = tuned(), tuned({"rule": f"w -= lr*{factor}*g"})
    assert found.lr == pytest.approx(usual.lr / factor, rel=1e-9)
    assert found.lr_range[0] * 10 < found.lr < found.lr_range[1] / 10


def test_what_is_tuned_does_not_depend_on_its_given_value():
    given = {"name": "adam", "lr": 1e9, "params": {"beta1": 0.123}}
    first, second = (tuned(each, surface="beale", betas="first") for each in ("adam", given))
    assert (first.lr, first.params, first.lr_range) == (second.lr, second.params, second.lr_range)


@pytest.mark.parametrize("steps", [10, 300])
def test_prices_in_dollars_get_rates_that_do_not_diverge(steps):
    tuning = lab.tune(surface=PRICES, steps=steps)
    assert_repeats(tuning.scenario, tuning.evidence)
    for index, run in enumerate(lab.run(tuning.scenario).runs):
        assert run.loss[-1] < run.loss[0] / 10
        assert not any(other.outcome in FAILED for other in nudged(tuning.scenario, index, 0))
    limit = 2 / np.mean(np.square(PRICES["data"]["input"]))
    assert limit / 3 < tuning.evidence[0].lr < limit / 1.05


def test_a_rate_that_grows_slowly_is_not_safe():
    # So near the valley's floor, the steep axis is still tiny after growing for the whole run.
    tuning = lab.tune(optimizers=["gd"], start=[-4, 1e-9], steps=40, criterion="final_loss")
    assert 1.05 * tuning.evidence[0].lr < 0.0825


@pytest.mark.parametrize("budget", [64, 200, 700])
def test_a_small_budget_still_gives_a_safe_rate(budget):
    tuning = lab.tune(surface="beale", budget=budget, betas=True)
    assert_repeats(tuning.scenario, tuning.evidence)
    assert not any(found.nearby.diverges for found in tuning.evidence)
    assert tuning.evidence[0].nearby.settled_at < 300


@pytest.mark.parametrize(
    ("optimizer", "fields", "words", "diverges", "at_edge"),
    [
        ("gd", {"lr_range": [1e-5, 1e-3]}, "No setting tried settles;", False, True),
        ("gd", {"lr_range": [10, 100]}, "every rate tried", True, True),
        ("gd", {"lr_range": [0.0805, 0.081]}, "every rate tried", True, True),
        ({"rule": "w = 30*w - lr*g*0"}, {}, "every rate tried", True, False),
        ({"rule": "w += lr*g"}, {}, "No setting tried lowers the loss", False, False),
        ("gd", {"start": [0, 0]}, "The start is already at the target.", False, False),
        ("adam", {"surface": {"formula": "x + y"}}, "no target", False, True),
    ],
)
def test_the_tuner_says_what_it_could_not_do(optimizer, fields, words, diverges, at_edge):
    found = tuned(optimizer, **fields)
    assert words in found.message
    assert (found.diverges, found.at_edge, found.lucky) == (diverges, at_edge, False)
    assert found.lr < 1e6


@pytest.mark.parametrize("surface", ["pure_saddle", {"formula": "x^2 - y^4"}])
def test_falling_for_ever_is_not_the_lowest_loss(surface):
    tuning = lab.tune(surface=surface, optimizers=["gd", "momentum"], criterion="final_loss")
    for found, run in zip(tuning.evidence, lab.run(tuning.scenario).runs, strict=True):
        assert run.outcome not in FAILED
        assert not found.nearby.diverges


def test_nearby_starts_stay_on_the_surface():
    found = tuned("adam", surface={"formula": "x - log(x) + y^2"}, start=[0.01, 1])
    assert found.settled_at <= found.nearby.settled_at
    assert not found.nearby.diverges


def test_under_noise_the_tuner_averages_seeds():
    tuning = lab.tune(optimizers=["gd"], noise=0.1, target=0.01, seed=7, seeds=3)
    runs = [lab.run(tuning.scenario, seed=seed).runs[0] for seed in (7, 8, 9)]
    (found,) = tuning.evidence
    assert len({run.settled_at for run in runs}) > 1
    assert found.settled_at == np.mean([run.settled_at for run in runs])
    assert found.final_loss == pytest.approx(np.mean([run.loss[-1] for run in runs]), rel=1e-14)


def test_every_cell_of_the_league_repeats():
    league = lab.league()
    assert [each.surface for each in league.fixtures] == [
        entry.name for entry in lab.describe().surfaces
    ]
    for fixture in league.fixtures:
        assert_repeats(fixture.scenario, fixture.results)
        assert not any(found.nearby.diverges for found in fixture.results)


def test_the_league_tunes_what_a_careful_person_would_and_says_so():
    rule = {"rule": "m = mu*m + k*g\nw -= lr*m", "params": {"mu": 0.9, "k": 2}, "clip_norm": 50}
    league = lab.league(surfaces=["bowl"], optimizers=["gd", "adam", "adadelta", rule], steps=200)
    assert [(each.tuned, list(each.held)) for each in league.standings] == [
        (["lr"], []),
        (["lr", "beta1"], ["beta2", "eps", "bias_correction"]),
        (["lr", "eps"], ["rho"]),
        (["lr", "mu"], ["k"]),
    ]
    assert league.standings[3].terms == "Tuned: lr, mu. Held: k 2, clip_norm 50."
    assert "200 steps" in league.terms
    assert_repeats(league.fixtures[0].scenario, league.fixtures[0].results)


def test_the_winner_follows_from_what_is_held():
    def ranks(**terms):
        return (
            lab.league(surfaces=["bowl"], optimizers=["gd", "momentum"], **terms).fixtures[0].ranks
        )

    assert ranks() == [2, 1]
    assert ranks(betas=False) == ranks(hold=["beta"]) == [1, 2]


def test_settings_are_held_by_label_or_where_they_tell_twins_apart():
    def momentum(beta, **more):
        return {"name": "momentum", "params": {"beta": beta}, **more}

    optimizers = [momentum(0.3), momentum(0.8), "nesterov", "rmsprop"]
    league = lab.league(surfaces=["bowl"], optimizers=optimizers, hold=["nesterov.beta"])
    assert [each.held.get("beta") for each in league.standings] == [0.3, 0.8, 0.9, None]
    unlike = lab.league(surfaces=["bowl"], optimizers=[momentum(0.3, clip_norm=9), momentum(0.8)])
    assert [each.tuned for each in unlike.standings] == [["lr", "beta"]] * 2
    assert not any("beta" in each.label for each in unlike.standings)


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"hold": ["eps", "bta"]}, "hold[1]", "Did you mean 'beta'?"),
        ({"hold": ["lr"]}, "hold[0]", "lr_range"),
        ({"betas": "all"}, "betas", '"first"'),
        ({"lr_range": [1, 0.1]}, "lr_range", "low to high"),
    ],
)
def test_a_refusal_names_the_cure(post, fields, field, words):
    (fault,) = post("tune", fields, 422)["detail"]
    assert fault["field"] == field
    assert words in fault["msg"]


def test_settling_by_luck_ranks_behind_settling_dependably():
    league = lab.league(surfaces=["monkey_saddle"], optimizers=["gd", "rmsprop"], betas=False)
    lucky, steady = league.fixtures[0].results
    assert lucky.nearby.settled_at is None
    assert lucky.settled_at < steady.settled_at <= steady.nearby.settled_at
    assert league.fixtures[0].ranks == [2, 1]


def test_settling_beside_divergence_ranks_last():
    steady = {"rule": "w -= 0.025*g + 0*lr", "label": "Steady"}
    fixture = lab.league(
        surfaces=["beale"], optimizers=["gd", steady], lr_range=[0.0383, 0.0384]
    ).fixtures[0]
    assert fixture.results[0].settled_at < fixture.results[1].settled_at
    assert fixture.ranks == [2, 1]


def test_a_league_ranks_typed_rules_and_skips_a_surface_without_a_lowest():
    uphill = {"rule": "w = w + lr*g", "label": "Uphill"}
    surfaces = ["bowl", "pure_saddle", "linear_regression"]
    league = lab.league(surfaces=surfaces, optimizers=["gd", uphill], batch_size=10, steps=100)
    assert [fixture.ranks for fixture in league.fixtures] == [[1, 2], None, [1, 2]]
    assert [(each.mean_rank, each.wins) for each in league.standings] == [(1, 2), (2, 0)]
    assert "batches of 10 on data. Random runs are averaged over 5 seeds" in league.terms


@pytest.mark.parametrize("criterion", ["settled_at", "final_loss"])
@pytest.mark.parametrize(
    "formula", ["x^2 + 25*y^2", "(x + y - 1)^2 + 40*(x - y)^2 + 3", "(1 - x)^2 + 20*(y - x^2)^2"]
)
def test_ranks_do_not_depend_on_the_units_of_the_loss(formula, criterion):
    scales = [1.0, 1e-12, 1e-6, 1e6, 1e12]
    optimizers = ["gd", "momentum", "adagrad", "rmsprop", "adam", SIGN]
    surfaces = [scaled(scale, formula) for scale in scales]
    league = lab.league(surfaces=surfaces, optimizers=optimizers, steps=60, criterion=criterion)
    usual = league.fixtures[0]
    assert len(set(usual.ranks)) > 2
    for scale, fixture in zip(scales, league.fixtures, strict=True):
        assert fixture.ranks == usual.ranks
        assert fixture.results[0].lr == pytest.approx(usual.results[0].lr / scale, rel=1e-9)
        assert_repeats(fixture.scenario, fixture.results)
    assert "eps is lowered" in league.standings[4].terms


@pytest.mark.parametrize(
    "optimizer",
    [
        {"rule": "w -= alpha*g", "params": {"alpha": 1}},
        {"name": "gd", "schedule": {"formula": "lr0/(1 + e)", "params": {"lr0": 0.01}}},
    ],
)
def test_a_rate_that_is_never_read_is_not_blamed(optimizer):
    (found,) = lab.tune(optimizers=[optimizer]).evidence
    assert "never reads lr" in found.message


def test_under_noise_not_settling_is_said_of_all_the_seeds():
    (found,) = lab.tune(optimizers=["gd"], noise=3).evidence
    assert "with all 5 seeds" in found.message


def test_a_long_league_cuts_its_default_budget_to_fit_the_server(monkeypatch):
    class PaidError(Exception):
        pass

    def stop(budgets, *_):
        raise PaidError([budget for _, budget in budgets])

    monkeypatch.setattr(leagues, "search_all", stop)
    request = leagues.LeagueRequest.read({"steps": 5000, "optimizers": ["adam", "momentum"] * 4})
    with pytest.raises(PaidError) as caught:
        leagues.league(request, Job(limits.WORK))
    assert set(caught.value.args[0]) <= {16, 32}


def test_on_equal_data_each_run_is_tuned_for_its_own_steps():
    batches = [{"name": "gd", "batch_size": size} for size in (2, 20, 200)]
    request = {"surface": "linear_regression", "budget": 64, "seeds": 1}
    tuned = lab.tune(request, optimizers=batches, equal_data=True)
    assert tuned.scenario.steps == 300
    for spec, steps, found in zip(batches, (300, 30, 3), tuned.evidence, strict=True):
        (alone,) = lab.tune(request, optimizers=[spec], steps=steps).evidence
        assert (found.lr, found.final_loss) == (alone.lr, alone.final_loss)
