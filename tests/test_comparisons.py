import threading

import descent_lab as lab
import numpy as np
import pytest
from descent_lab.experiments.sweep import SweepRequest, sweep
from descent_lab.scenario.job import Job, StoppedError
from numpy.testing import assert_array_equal

FIELDS = ["final_x", "final_y", "final_loss", "reached_at", "settled_at", "outcome"]


def axis(over, first, to, count, scale="linear"):
    return {"over": over, "from": first, "to": to, "count": count, "scale": scale}


def with_setting(scenario, over, value):
    (optimizer,) = scenario["optimizers"]
    if over.startswith("start"):
        scenario["start"]["xy".index(over[-1])] = value
    elif over == "seed":
        scenario["seed"] = int(value)
    elif over == "lr":
        optimizer["lr"] = value
    else:
        name = over.removeprefix("params.")
        owners = (optimizer, optimizer["schedule"], scenario["surface"])
        next(owner for owner in owners if name in owner["params"])["params"][name] = value


@pytest.mark.parametrize(
    ("scenario", "axes"),
    [
        (
            {"surface": "rastrigin", "optimizers": [{"name": "adam", "lr": 0.7}]},
            [axis("start.x", -3, 3, 9), axis("start.y", -2, 3, 31)],
        ),
        (
            {"surface": "rosenbrock", "optimizers": ["momentum"]},
            [axis("lr", 1e-4, 1, 11, "log"), axis("params.beta", 0, 0.99, 5)],
        ),
        (
            {"surface": "himmelblau", "optimizers": ["nadam"]},
            [axis("params.beta2", 0.5, 0.999, 7), axis("params.momentum_decay", 0, 1, 6)],
        ),
        (
            {"surface": "tiny_network", "batch_size": 40, "noise": 0.1, "optimizers": ["rmsprop"]},
            [axis("seed", 0, 3, 4), axis("lr", 0.01, 1, 5)],
        ),
        (
            {"surface": {"formula": "log(x + 4) + y^2"}, "optimizers": ["gd"]},
            [axis("lr", 0.001, 2, 40, "log")],
        ),
        (
            {"optimizers": [{"name": "gd", "schedule": "exponential"}]},
            [axis("params.gamma", 0.5, 1, 3), axis("params.condition", 1, 60, 4)],
        ),
    ],
)
def test_a_cell_equals_the_single_run(scenario, axes):
    result = lab.sweep(scenario, axes=axes, fields=FIELDS, steps=120)
    ends_alone = lab.sweep(scenario, axes=axes, fields=FIELDS[:3], steps=120)
    for field in FIELDS[:3]:
        assert_array_equal(ends_alone[field], result[field])
    for cell in np.ndindex(result["outcome"].shape):
        single = result.scenario.model_dump(mode="json")
        for swept, at in zip(result.axes, reversed(cell), strict=True):
            with_setting(single, swept.spec.over, float(swept.values[at]))
        (run,) = lab.run(single).runs
        steps = [np.nan if step is None else step for step in (run.reached_at, run.settled_at)]
        assert_array_equal(
            [result[field][cell] for field in FIELDS[:5]],
            [run.x[-1], run.y[-1], run.loss[-1], *steps],
        )
        assert result["outcome"][cell] == run.outcome


def test_a_map_of_end_points_notices_a_loss_that_overflows_for_one_step():
    out_and_back = {"rule": "w = if(t == 2, lr, t)"}
    axes = [axis("lr", 1, 1e200, 3, "log")]
    scenario = {"surface": {"formula": "x^2 + y^2"}, "optimizers": [out_and_back], "steps": 5}
    result = lab.sweep(scenario, axes=axes, fields=["final_loss"])
    assert_array_equal(result["final_loss"], [50, 50, 2])


def test_gd_diverges_exactly_past_two_over_the_curvature():
    result = lab.sweep(
        optimizers=["gd"], axes=[axis("lr", 0.0701, 0.0901, 101)], fields=["outcome"]
    )
    assert_array_equal(result["outcome"] == "diverged", result.axes[0].values * 25 > 2)


def test_momentum_diverges_exactly_past_its_closed_form():
    optimizer = {"name": "momentum", "params": {"average": False}}
    result = lab.sweep(
        optimizers=[optimizer],
        axes=[axis("lr", 0.01, 0.2, 120), axis("params.beta", 0, 0.95, 40)],
        fields=["outcome"],
    )
    ratio = result.axes[0].values * 25 / (2 + 2 * result.axes[1].values[:, None])
    clear = np.abs(ratio - 1) > 0.001
    assert_array_equal((result["outcome"] == "diverged")[clear], (ratio > 1)[clear])


def test_basins_name_the_minimum_reached(post):
    body = {
        "surface": "saddle",
        "axes": [axis("start.x", -1, 1, 3), axis("start.y", -1, 1, 5)],
        "fields": ["basin", "rested_at", "outcome"],
    }
    reply = post("sweeps", body)
    ends = [
        [None if at is None else reply["minima"][at]["y"] for at in row] for row in reply["basin"]
    ]
    assert ends == [[y] * 3 for y in (-1, -1, None, 1, 1)]
    assert reply["outcome"][2] == ["saddle"] * 3
    assert reply["rested_at"][0][1] == 0 < reply["rested_at"][0][0]


def test_a_large_map_arrives_whole(post):
    axes = [axis("start.x", -2, 2, 300), axis("start.y", -1, 1, 200)]
    reply = post("sweeps", {"axes": axes, "fields": ["final_x", "settled_at"], "steps": 5})
    assert_array_equal(
        reply["final_x"], lab.sweep(axes=axes, fields=["final_x"], steps=5)["final_x"]
    )
    assert {type(step) for row in reply["settled_at"] for step in row} == {int, type(None)}


def test_an_ensemble_summarises_its_seeds():
    scenario = {"noise": 1, "steps": 40, "optimizers": ["gd", {"name": "gd", "lr": 1e9}]}
    calm, wild = lab.ensemble(scenario, seeds=5).runs
    runs = [lab.run(scenario, seed=seed).runs[0] for seed in range(5)]
    assert_array_equal(calm.median, np.median([run.loss for run in runs], axis=0))
    assert_array_equal(calm.final_x, [run.x[-1] for run in runs])
    assert (wild.ended_early, wild.median[-1]) == (5, np.inf)


def test_a_stopped_job_stops_within_a_few_tasks():
    shares, lock = [], threading.Lock()

    def progress(share):
        with lock:
            shares.append(share)
        job.stopped = True

    job = Job(progress=progress, cores=2)
    with pytest.raises(StoppedError):
        sweep(
            SweepRequest.read(
                {"axes": [axis("start.x", -1, 1, 1024), axis("start.y", -1, 1, 1024)]}
            ),
            job,
        )
    assert 0 < max(shares) < 0.05
