"""Short verdicts, and races in which every run sees the same examples."""

import random

import descent_lab as lab
import numpy as np
import pytest
from descent_lab.experiments.race import race_by_data
from descent_lab.scenario.job import Job

from .test_verdicts import CASES

SUPPORT = {
    "Has converged on a slope": "where the surface still slopes",
    "Wanders with the noise": "with noise in its gradients",
    "Bursts out of a minimum": "bursts out of it",
    "Left the surface": "where the surface is undefined",
    "A step is not finite": "is not a finite number",
}


def by_data(**scenario):
    whole = lab.run(**scenario)
    return whole, race_by_data(whole.plan, Job())


def judgement(run):
    return run.outcome, run.message, run.summary, run.reached_at, run.settled_at


@pytest.mark.parametrize(("scenario", "optimizer"), [case[:2] for case in CASES])
def test_a_summary_is_short_and_says_no_more_than_its_message(scenario, optimizer):
    (run,) = lab.run(**scenario, optimizers=[optimizer]).runs
    assert 0 < len(run.summary) <= 28
    assert not run.summary.endswith(".")
    if run.outcome == "minimum":
        assert run.message.startswith(f"Reached {run.summary[3:]} at")
    else:
        assert SUPPORT.get(run.summary, run.summary) in run.message


@pytest.mark.parametrize("seed", range(20))
def test_each_run_by_data_is_the_ordinary_run_of_the_steps_that_fit(seed):
    dice = random.Random(seed)
    rows, steps = dice.choice([7, 50, 200]), dice.choice([1, 30, 400])
    batches = [dice.choice([1, 3, 20, 49, 200]) for _ in range(3)]
    optimizers = [
        {
            "name": dice.choice(["gd", "adam"]),
            "batch_size": batch,
            "schedule": dice.choice(["constant", "cosine"]),
        }
        for batch in batches
    ]
    shared = {
        "surface": {"name": "linear_regression", "params": {"rows": rows}},
        "noise": dice.choice([0, 0.1]),
        "details": seed % 2 == 0,
    }
    whole, cut = by_data(**shared, steps=steps, optimizers=optimizers)
    epochs = [[min(batch, rows - at) for at in range(0, rows, batch)] for batch in batches]
    seen = [np.cumsum([0, *np.resize(epoch, steps)]) for epoch in epochs]
    assert cut.plan is whole.plan
    assert cut.horizon == min(examples[-1] for examples in seen)
    for index, (run, full) in enumerate(zip(cut.runs, whole.runs, strict=True)):
        fit = int((seen[index] <= cut.horizon).sum()) - 1
        assert cut.examples_at(index, fit) == seen[index][fit]
        for name in ("x", "y", "loss"):
            assert getattr(run, name).tolist() == getattr(full, name)[: fit + 1].tolist()
        if fit:
            (alone,) = lab.run(**shared, steps=fit, optimizers=[optimizers[index]]).runs
            assert judgement(run) == judgement(alone)


def test_a_run_for_which_no_step_fits_says_so():
    optimizers = [{"name": "gd", "batch_size": 1}, {"name": "gd", "schedule": "cosine"}]
    _, cut = by_data(surface="linear_regression", steps=50, optimizers=optimizers, details=True)
    waiting = cut.runs[1]
    assert (len(waiting.x), waiting.outcome, waiting.settled_at) == (1, "moving", None)
    assert waiting.summary == "No step yet"
    assert "no step yet" in waiting.message


@pytest.mark.parametrize("scenario", [{}, {"surface": "linear_regression", "batch_size": 30}])
def test_without_rows_or_with_equal_batches_it_is_the_ordinary_race(scenario):
    whole, cut = by_data(**scenario)
    for run, full in zip(cut.runs, whole.runs, strict=True):
        assert (judgement(run), run.x.tolist()) == (judgement(full), full.x.tolist())
