import descent_lab as lab
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

DATA_SURFACES = [entry.name for entry in lab.describe().surfaces if entry.columns]
NOISY = {"surface": "tiny_network", "noise": 0.3, "batch_size": 7, "seed": 5}


@pytest.mark.parametrize(("rows", "size"), [(23, 5), (23, 1), (1000, 300), (10_000, 64)])
def test_mini_batches_match_a_plain_loop(rows, size):
    inputs, targets = np.random.default_rng(1).normal(size=(2, rows))
    surface = {
        "name": "linear_regression",
        "data": {"input": inputs.tolist(), "target": targets.tolist()},
    }
    optimizer = {"name": "gd", "lr": 0.1, "schedule": "inverse_time"}
    (run,) = lab.run(
        surface=surface, start=[2, -1], steps=60, seed=3, batch_size=size, optimizers=[optimizer]
    ).runs
    random, w = np.random.RandomState(3), np.array([2.0, -1])
    orders = [random.permutation(rows) for _ in range(30)]
    batches = [
        (epoch, order[at : at + size])
        for epoch, order in enumerate(orders)
        for at in range(0, rows, size)
    ]
    for step, (epoch, batch) in enumerate(batches[:60], 1):
        error = w[0] * inputs[batch] + w[1] - targets[batch]
        w = w - 0.1 / (1 + epoch) * np.array([(error * inputs[batch]).mean(), error.mean()])
        loss = ((w[0] * inputs + w[1] - targets) ** 2).mean() / 2
        assert_allclose([run.x[step], run.y[step], run.loss[step]], [*w, loss], atol=1e-12)


def test_the_published_shuffles_are_those_in_use(post):
    random = np.random.RandomState(3)
    orders = [random.permutation(9).tolist() for _ in range(4)]
    assert post("shuffles", {"rows": 9, "seed": 3, "first_epoch": 2})["orders"][:2] == orders[2:]


@pytest.mark.parametrize("surface", DATA_SURFACES)
def test_a_batch_of_all_rows_is_batch_descent(surface):
    rows = len(lab.surface(surface=surface).data["input"])
    whole, *others = lab.run(
        surface=surface,
        optimizers=[{"name": "adam", "batch_size": size} for size in (None, rows, rows + 1)],
    ).runs
    for run in others:
        assert_array_equal(run.x, whole.x)


@pytest.mark.parametrize("scale", [1, 1000, 1e-3])
def test_own_rows_get_their_least_squares_fit_and_a_safe_rate(scale):
    inputs = np.linspace(1, 9, 30) * scale
    targets = 40 * inputs / scale - 7 + np.sin(inputs / scale)
    surface = {
        "name": "linear_regression",
        "data": {"input": inputs.tolist(), "target": targets.tolist()},
    }
    assert [(p.x, p.y) for p in lab.surface(surface=surface).critical_points] == [
        pytest.approx(tuple(np.polyfit(inputs, targets, 1)), rel=1e-5)
    ]
    assert all(run.loss[-1] < run.loss[0] for run in lab.run(surface=surface).runs)


def test_a_run_depends_on_neither_the_others_nor_its_length():
    alone = lab.run(NOISY, steps=50, optimizers=["adam"]).runs[0]
    crowd = lab.run(NOISY, steps=200, optimizers=[{"name": "gd", "batch_size": 3}, "adam"]).runs[1]
    assert_array_equal(alone.x, crowd.x[:51])
    assert not np.array_equal(
        alone.x, lab.run(NOISY, steps=50, seed=6, optimizers=["adam"]).runs[0].x
    )


def test_a_seed_gives_the_same_run_in_another_process(post):
    assert post("trajectories", NOISY)["runs"][3]["x"] == lab.run(NOISY).runs[3].x.tolist()


def test_noise_has_its_stated_size_is_shared_and_stays_out_of_the_loss():
    surface = {"formula": "2*x - y"}
    first, second = lab.run(
        surface=surface, noise=0.5, steps=20_000, details=True, optimizers=["gd", "adam"]
    ).runs
    noise = np.array([first.details.gradient.x - 2, first.details.gradient.y + 1])
    assert_allclose(np.cov(noise), 0.25 * np.eye(2), atol=0.01)
    assert_array_equal(first.details.gradient.x, second.details.gradient.x)
    assert_array_equal(first.loss, 2 * first.x - first.y)
