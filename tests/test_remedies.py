"""Every remedy is one change, does better when it is raced, and says only what happened."""

import math
import random
import re

import descent_lab as lab
import numpy as np
import pytest
from descent_lab.experiments.remedies import remedies
from descent_lab.scenario import limits
from descent_lab.scenario.job import Job, StoppedError

PRICES = {
    "name": "linear_regression",
    "data": {"input": [1100, 1400, 1900, 2400], "target": [199000, 245000, 319000, 405000]},
}
FAILURES = ("diverged", "undefined")
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e-?\d+)?")


def one(name, scenario=None, **settings):
    return {"optimizers": [{"name": name, **settings}], **(scenario or {})}


def settings_of(result):
    """Every setting of a race that has been run, defaults included, by its path."""
    scenario = result.scenario.model_dump()
    found = {(key,): value for key, value in scenario.items() if key != "optimizers"}
    for at, spec in enumerate(scenario["optimizers"]):
        found |= {(at, key): value for key, value in spec.items() if key != "params"}
        found |= {(at, "params", key): value for key, value in spec["params"].items()}
    return found


def numbers_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [number for each in value for number in numbers_in(each)]
    return [value] if isinstance(value, int | float) else []


def check(scenario, index, remedy):
    """Holds a remedy to its promises, and returns the setting that it changes."""
    before, after = lab.run(scenario), lab.run(remedy.scenario)
    old, new = settings_of(before), settings_of(after)
    changed = {path for path in old | new if old.get(path) != new.get(path)} - {(index, "label")}
    if (index, "name") in changed:
        # An optimizer comes with its own parameters and rate.
        own = {(index, "rule"), (index, "lr"), (index, "params")}
        changed = {path for path in changed if path[:2] not in own}
    (path,) = changed
    assert len(path) == 1 or path[0] == index

    was, now = before.runs[index], after.runs[index]
    assert now.outcome not in FAILURES
    if now.settled_at is None:
        assert now.loss[-1] < now.loss[0]
        assert was.outcome in FAILURES or now.loss[-1] < was.loss[-1]
        floor = before.plan.surface.lowest
        if floor is not None and now.outcome != "minimum":
            bar = was.loss[0] if was.outcome in FAILURES else min(was.loss[0], was.loss[-1])
            assert now.loss[-1] - floor <= 0.8 * (bar - floor)
    assert was.settled_at is None or was.outcome in FAILURES

    change, achieved = remedy.say.split(": ")
    stated = numbers_in([new[path], new[index, "lr"] if path[-1] == "name" else []])
    assert {float(text) for text in NUMBER.findall(change)} <= set(stated)
    (figure,) = map(float, NUMBER.findall(achieved))
    if "settles" in achieved:
        assert figure == now.settled_at
    else:
        assert figure == pytest.approx(now.loss[-1], rel=5e-3, abs=0)
    return path[1:] or path


def cured(scenario, index=0):
    remedy = lab.remedies(scenario)[index]
    return check(scenario, index, remedy), remedy, lab.run(remedy.scenario).runs[index]


DYING = {"name": "exponential", "params": {"gamma": 0.3}}
HELD_BACK = {"rule": "w -= lr*(g + k*w)", "lr": 0.02, "params": {"k": 1}}
OBVIOUS = {
    "a rate that diverges": (one("gd", lr=1), "Lower the rate"),
    "a rate of 1e200": (one("momentum", lr=1e200), "Lower the rate"),
    "a rate of 1e-12": (one("gd", lr=1e-12), "Raise the rate"),
    "a rate of 0": (one("adam", lr=0), "Raise the rate"),
    "a steep surface": (one("gd", {"surface": {"formula": "1e14*(x^2+y^2)"}}, lr=0.1), "Lower the"),
    "too much momentum": (one("momentum", params={"BETA": 0.999}), "Lower beta to"),
    "a decay that dies": (one("gd", schedule=DYING), "Keep the rate constant"),
    "tight clipping": (one("gd", clip_norm=1e-4), "Turn clip norm off"),
    "weight decay": (
        one("adamw", {"surface": "booth"}, params={"weight_decay": 0.5}),
        "Lower weight_decay to 0:",
    ),
    "typed weight decay": ({"surface": "booth", "optimizers": [HELD_BACK]}, "Lower k to 0:"),
    "too few steps": (one("gd", {"steps": 10}), r"Run \d+ steps"),
    "a ridge": (one("gd", {"surface": "saddle", "start": [1.5, 0]}), r"Start at \(1.5, -?0.00\d\)"),
    "a pit among many": (one("gd", {"surface": "rastrigin"}), "Start at"),
    "steps of one size": (one("lion", lr=0.1), "Use .* decay|Lower the rate"),
    "a rule that cannot work": ({"optimizers": [{"rule": "w = w + 0*lr*g"}]}, "Switch to GD"),
    "a rule that shakes": (
        {"optimizers": [{"rule": "w += lr*cos(pi*t)", "lr": 99}], "steps": 301},
        "Switch to",
    ),
    "a step off the surface": (
        one("gd", {"surface": {"formula": "x*log(x) + y^2"}, "start": [2, 1]}, lr=2),
        "Lower the rate",
    ),
}


@pytest.mark.parametrize(("scenario", "words"), OBVIOUS.values(), ids=OBVIOUS)
def test_an_obvious_cure_is_found(scenario, words):
    _, remedy, run = cured(scenario)
    assert re.match(words, remedy.say), remedy.say
    assert run.settled_at is not None


def test_the_route_and_the_library_agree(post):
    advice = lab.remedies()
    reply = post("remedies", {})
    assert list(reply) == ["remedies"]
    assert [each and each["say"] for each in reply["remedies"]] == [
        None,
        None,
        advice["RMSprop"].say,
        None,
    ]
    assert lab.Scenario.read(reply["remedies"][2]["scenario"]) == advice[2].scenario
    assert post("trajectories", reply["remedies"][2]["scenario"])["runs"][2]["settled_at"]
    assert repr(advice).splitlines()[1:3] == [
        "Momentum  Needs no remedy.",
        f"RMSprop   {advice[2].say}",
    ]


def test_descent_on_raw_prices_is_not_told_to_raise_its_rate():
    path, *_ = cured(one("gd", {"surface": PRICES}))
    assert path == ("name",)


@pytest.mark.parametrize("start", [[-8, 2], [3, 9], [-2, 8]])
def test_a_run_held_by_weight_decay_is_not_stopped_on_its_way(start):
    rule = {"rule": "w -= lr*(g + w)", "lr": 0.02}
    path, _, run = cured({"surface": "booth", "start": start, "steps": 1000, "optimizers": [rule]})
    assert (path, run.outcome) == (("name",), "minimum")


@pytest.mark.parametrize(("x", "steps"), [(2.9, 40), (2.05, 40), (2.05, 1000)])
def test_a_low_point_on_the_way_is_no_remedy(x, steps):
    # A smaller rate would end just as the run passes the true minimum, on its way to x = 4/3.
    rule = {"rule": "w -= lr*(g + w)", "lr": 0.02}
    scenario = {"surface": {"formula": "(x - 2)^2 + y^2"}, "start": [x, 0], "steps": steps}
    assert cured(scenario | {"optimizers": [rule]})[0] == ("name",)


def test_a_lucky_rate_is_passed_over():
    def at(lr):
        return one("gd", {"surface": "rosenbrock"}, lr=lr)

    assert [bool(lab.run(at(lr)).runs[0].settled_at) for lr in (0.002, 0.0021)] == [True, False]
    lr = cured(at(1))[1].scenario.optimizers[0].lr
    assert lr != 0.002
    assert all(lab.run(at(lr * off)).runs[0].outcome == "moving" for off in (0.96, 1.04))


def test_the_smallest_of_the_good_changes_is_taken():
    # Any rate from 0.5 to 2 settles in a few steps on a round bowl.
    bowl = {"surface": {"name": "bowl", "params": {"condition": 1}}}
    raised, lowered = (cured(one("gd", bowl, lr=lr))[1].scenario for lr in (1e-6, 100))
    assert raised.optimizers[0].lr < 0.5 < 1.2 <= lowered.optimizers[0].lr


@pytest.mark.parametrize("formula", ["x + y", "x^2 - y^2", "y^2 - exp(x/9)", "y^2 - log(1 + x^2)"])
def test_falling_faster_is_no_cure(formula):
    advice = lab.remedies(surface={"formula": formula}, start=[1, 0.5], steps=50)
    assert list(advice) == [None] * 4
    assert "No single change" in repr(advice)


def test_a_blow_up_is_cured_even_without_a_bottom():
    assert cured(one("gd", {"surface": {"formula": "x^4 - y"}}, lr=1))[0] == ("lr",)


def test_a_floor_that_is_never_reached_is_still_a_floor():
    _, _, run = cured(one("gd", {"surface": {"formula": "exp(-x) + y^2"}}, lr=1e-6))
    assert run.loss[-1] < 0.01


def test_a_stated_target_is_the_goal():
    assert lab.remedies(one("gd", {"target": 5, "steps": 30}))[0] is None
    assert lab.remedies(one("gd", {"target": -1}))[0] is None
    assert cured(one("gd", {"target": 1e-40}))[2].loss[-1] <= 1e-40


@pytest.mark.parametrize("scale", [2.0**-30, 2.0**40])
@pytest.mark.parametrize("lr", [1e-5, 0.5])
def test_the_units_of_the_loss_do_not_decide_the_remedy(scale, lr):
    def remedy(k):
        surface = {"formula": "k*(x^2 + 25*y^2)", "params": {"k": k}}
        path, _, run = cured(one("gd", {"surface": surface, "start": [-2, 1]}, lr=lr / k))
        return path, run.outcome, run.loss[-1] < 1e-4 * run.loss[0]

    assert remedy(scale) == remedy(1) == (("lr",), "minimum", True)


def test_a_default_rate_does_not_follow_a_changed_beta():
    scenario = one("momentum", {"steps": 100}, params={"beta": 0.995, "average": False})
    scenario |= {"surface": "two_wells", "start": [-1.8, 1]}
    path, remedy, _ = cured(scenario)
    assert path == ("params", "beta")
    assert remedy.scenario.optimizers[0].lr == lab.run(scenario).scenario.optimizers[0].lr


def test_the_view_and_the_target_do_not_follow_a_changed_start():
    # The view grows to take in this start, where there is no slope at all.
    mesa = {"formula": "min(((x - 50)^2 + y^2)/1e5, 1)"}
    path, remedy, _ = cured(one("gd", {"surface": mesa, "start": [400, 0]}))
    assert path == ("start",)
    assert remedy.scenario.surface.domain[0][1] > 400


@pytest.mark.parametrize("filled", [False, True])
def test_labels_stay_true_and_otherwise_stay(filled):
    def labels(optimizers, **rest):
        scenario = {"optimizers": optimizers, **rest}
        remedy = lab.remedies(lab.run(scenario).scenario if filled else scenario)[0]
        return [run.label for run in lab.run(remedy.scenario).runs], remedy.scenario.optimizers[0]

    found, spec = labels([{"name": "gd", "lr": 1}, {"name": "gd", "lr": 0.05}])
    assert found == [f"GD, rate {spec.lr}", "GD, rate 0.05"]
    found, spec = labels([{"name": "gd", "lr": 0.06}, {"name": "gd", "lr": 0.05}], noise=2)
    assert (found, bool(spec.schedule.params)) == (["GD, rate 0.06", "GD, rate 0.05"], True)
    assert labels([{"rule": "w = w + 0*g"}])[0] == ["GD"]
    assert labels([{"name": "gd", "lr": 1, "label": "<b>1</b>"}])[0] == ["<b>1</b>"]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "scenario", [{"noise": 2}, {"surface": "linear_regression", "batch_size": 1}], ids=str
)
def test_under_noise_a_remedy_holds_for_other_seeds(scenario, seed):
    scenario = one("rmsprop", scenario | {"seed": seed}, lr=0.3)
    remedy = cured(scenario)[1]
    before, after = (
        np.array([lab.run(each, seed=100 + n).runs[0].loss[-30:].mean() for n in range(12)])
        for each in (scenario, remedy.scenario)
    )
    assert (after < before).sum() >= 11


def test_no_remedy_is_one_seeds_luck():
    # From the ridge the noise alone picks the well, so half of all seeds find the deeper one.
    ridge = {"surface": "two_wells", "start": [0.0754, 0], "noise": 0.02}
    arrivals = []
    for seed in range(8):
        if remedy := lab.remedies(one("gd", ridge | {"seed": seed}))[0]:
            runs = (lab.run(remedy.scenario, seed=100 + n).runs[0] for n in range(20))
            arrivals.append(sum(run.x[-1] < 0 for run in runs))
    assert len(arrivals) > 1
    assert min(arrivals) >= 16


def random_scenario(seed):
    dice, catalog = random.Random(seed), lab.describe()
    typed = ["abs(x) + 3*abs(y)", "sqrt(x) + y^2", "x^3 - 3*x + y^2", "1e5*(x^4 + y^2) - 7e6"]
    surface = dice.choice([*catalog.surfaces, *typed])
    has_rows = not isinstance(surface, str) and surface.columns
    scenario = {
        "surface": {"formula": surface} if isinstance(surface, str) else surface.name,
        "steps": dice.choice([1, 7, 60, 300, 700]),
        "seed": dice.choice([seed, limits.SEED]),
        "noise": dice.choice([0, 0, 0, 0.5]),
        "batch_size": dice.choice([None, 3]) if has_rows else None,
        "start": dice.choice([None, [dice.uniform(0.1, 2), dice.uniform(-2, 2)]]),
        "optimizers": [],
    }
    for entry in dice.choices(catalog.optimizers, k=3):
        spec = {"name": entry.name, "lr": dice.choice([None, 10 ** dice.uniform(-6, 2)])}
        if dice.random() < 0.3:
            spec["schedule"] = dice.choice(
                [*(each.name for each in catalog.schedules), {"formula": "lr/(1 + e)^2"}]
            )
        if dice.random() < 0.2:
            spec[dice.choice(["clip_norm", "clip_value"])] = 10 ** dice.uniform(-3, 1)
        scenario["optimizers"].append(spec)
    return scenario


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(0, 120, 12))
def test_remedies_for_random_races_keep_their_promises(seed):
    short = offered = 0
    for scenario in map(random_scenario, range(seed, seed + 12)):
        runs = lab.run(scenario).runs
        for index, remedy in enumerate(lab.remedies(scenario)):
            short += runs[index].settled_at is None
            if remedy:
                offered += 1
                check(scenario, index, remedy)
    assert offered >= math.ceil(short / 2) > 0


def test_a_longer_race_is_one_that_the_server_will_run(post):
    scenario = {"surface": "rosenbrock", "optimizers": ["gd"] * 12, "details": True, "steps": 2000}
    remedy = post("remedies", scenario)["remedies"][0]
    assert len(post("trajectories", remedy["scenario"])["runs"]) == 12


def test_too_much_is_refused_before_anything_runs(post):
    surface = {"name": "tiny_network", "params": {"rows": 20_000}}
    (fault,) = post("remedies", {"surface": surface, "steps": 20_000}, 422)["detail"]
    assert "fewer steps" in fault["msg"]


def test_a_costly_run_gets_fewer_trials_and_still_its_cure(post):
    scenario = one("gd", {"surface": {"name": "linear_regression", "params": {"rows": 20_000}}})
    scenario["optimizers"][0]["lr"] = 50
    assert "Lower the rate" in post("remedies", scenario)["remedies"][0]["say"]


def test_the_search_stops_when_its_client_has_gone():
    class Leaves(Job):
        checks = 0

        def check(self):
            self.checks += 1
            self.stopped = self.checks > 10
            super().check()

    with pytest.raises(StoppedError):
        remedies(lab.Scenario.read(one("gd", {"surface": "pure_saddle"})), Leaves())


def test_a_saturated_start_is_moved_to_zero_weights():
    data = {"input": [*range(20_000, 125_001, 15_000)], "target": [0, 0, 1, 0, 1, 0, 1, 1]}
    (remedy,) = lab.remedies(
        surface={"name": "logistic_regression", "data": data}, optimizers=["gd"]
    )
    assert remedy.scenario.start == (0, 0)
    assert lab.run(remedy.scenario).runs[0].loss[-1] < np.log(2)


def test_the_lucky_half_of_a_cycle_is_not_passed_off_as_the_end():
    lion = {"name": "lion", "lr": 0.01, "params": {"weight_decay": 1}}
    (remedy,) = lab.remedies(
        surface={"formula": "(x-2)^2 + 3(y-1)^2"}, steps=1000, optimizers=[lion]
    )
    assert "it oscillates" in remedy.say
