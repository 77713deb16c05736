import descent_lab as lab
import numpy as np
import pytest

from .test_comparisons import axis


@pytest.mark.parametrize("surface", [entry.name for entry in lab.describe().surfaces])
def test_the_tuner_is_within_five_percent_of_a_dense_search(surface):
    tuning = lab.tune(surface=surface)
    lowest = (tuning.scenario.target or 0) - 0.001
    for spec, found, run in zip(
        tuning.scenario.optimizers, tuning.evidence, lab.run(tuning.scenario).runs, strict=True
    ):
        assert (run.settled_at, run.loss[-1]) == (found.settled_at, found.final_loss)
        dense = lab.sweep(
            surface=surface, optimizers=[spec.name], axes=[axis("lr", 1e-5, 1e3, 2000, "log")]
        )
        settled = dense["settled_at"][np.isfinite(dense["settled_at"])]
        if len(settled):
            assert found.settled_at <= 1.05 * settled.min()
        elif found.settled_at is None and tuning.scenario.target is not None:
            assert found.final_loss - lowest <= 1.05 * (dense["final_loss"].min() - lowest)


def test_the_tuner_finds_the_best_rate_of_a_quadratic():
    (found,) = lab.tune(optimizers=["gd"], criterion="final_loss", steps=1000).evidence
    assert found.lr == pytest.approx(2 / 26, rel=0.005)
    assert found.curve.lr[np.isfinite(found.curve.settled_at)].max() < 0.08


def test_tuning_the_betas_comes_near_the_best_momentum():
    plain, both = (
        lab.tune(optimizers=["momentum"], betas=betas).evidence[0] for betas in (False, True)
    )
    assert both.settled_at < 20 < plain.settled_at
    assert 0.3 < both.params["beta"] < 0.7


def test_the_tuner_says_what_went_wrong():
    (slow,) = lab.tune(optimizers=["gd"], lr_range=[1e-5, 1e-3]).evidence
    assert slow.at_edge
    assert "edge" in slow.message
    assert "No setting tried settles" in slow.message
    (lost,) = lab.tune(optimizers=["gd"], lr_range=[10, 100]).evidence
    assert "every rate" in lost.message


def test_under_noise_the_tuner_averages_seeds():
    tuning = lab.tune(optimizers=["gd"], noise=0.5, seed=7, seeds=3, criterion="final_loss")
    losses = [lab.run(tuning.scenario, seed=seed).runs[0].loss[-1] for seed in (7, 8, 9)]
    assert tuning.evidence[0].final_loss == pytest.approx(np.mean(losses))


def test_a_league_ranks_typed_rules_too():
    uphill = {"rule": "w = w + lr*g", "label": "Uphill"}
    league = lab.league(optimizers=["gd", uphill], batch_size=10, steps=100)
    assert [fixture.surface for fixture in league.fixtures] == [
        entry.name for entry in lab.describe().surfaces
    ]
    assert league.fixtures[0].ranks == [1, 2]
    assert league.standings[0].mean_rank < 1.2 < 1.8 < league.standings[1].mean_rank
