"""Single races: over HTTP, in process, from a new formula, and as they grow."""

import itertools
import json
import statistics
import subprocess
import sys
import time
import tracemalloc
from functools import partial

import descent_lab as lab
import numpy as np

from tests.harness import Server

from . import numpy_peer
from .measure import Client, medians, report, timed

RATES = {"gd": 0.05, "momentum": 0.05, "rmsprop": 0.02, "adam": 0.1}


def start_up():
    lab.run({})
    seconds = []
    for _ in range(5):
        began = time.perf_counter()
        with Server(stderr=subprocess.DEVNULL):
            seconds.append(time.perf_counter() - began)
    ready = statistics.median(seconds)
    report("Server ready, kernel cached", f"{ready:.2f} s", "3 s", ready < 3)


def over_http():
    shifts = itertools.count()

    def race(client, shift=None):
        start = [-4 + (next(shifts) if shift is None else shift) / 1e4, 1]
        optimizers = [{"name": name, "lr": lr} for name, lr in RATES.items()]
        body = {"surface": "bowl", "start": start, "steps": 500, "optimizers": optimizers}
        return client.post("trajectories", body)

    peer_command = (sys.executable, "-m", "benchmarks.numpy_peer")
    with Server(stderr=subprocess.DEVNULL) as ours, Server(command=peer_command) as peer:
        clients = Client(ours), Client(peer)
        first, second = (json.loads(race(client, 0))["runs"] for client in clients)
        for run, other in zip(first, second, strict=True):
            np.testing.assert_allclose(run["x"][:100], other["x"][:100], atol=1e-9)
        for burst, how in ((20, "in a row"), (1, "each after a pause")):
            works = [partial(race, client) for client in clients]
            own, theirs = medians(*works, rounds=300 // burst, burst=burst)
            figure = f"{own:.2f} ms, NumPy server {theirs:.1f} ms: {theirs / own:.1f}x"
            report(f"4 x 500 steps over HTTP, {how}", figure, "10x", theirs >= 10 * own)


def warm():
    for surface in ("rosenbrock", "plateau", "rastrigin"):
        scenario = {"surface": surface, "start": [-1.2, 1], "steps": 1000}
        own, theirs = medians(
            partial(lab.run, scenario, optimizers=[{"name": "adam", "lr": 0.05}]),
            partial(numpy_peer.descend, surface, "adam", 0.05, [-1.2, 1], 1000),
            burst=20,
        )
        figure = f"{own:.2f} ms, NumPy loop {theirs:.1f} ms: {theirs / own:.0f}x"
        report(f"Adam, 1,000 steps, {surface}", figure, "30x", theirs >= 30 * own)


def new_formulas():
    from . import optax_peer  # noqa: PLC0415 (its threads would disturb the timings above)

    start, adam = np.array([-1.2, 1.0]), [{"name": "adam", "lr": 0.05}]
    run = partial(lab.run, start=[-1.2, 1], optimizers=adam, steps=1000)
    own_times, their_times = [], []
    # A new tilt makes each formula new. Medians leave out the first call's loading.
    for tilt in (0.01, 0.02, 0.03, 0.04, 0.05):
        for text in optax_peer.SURFACES:
            own_times.append(timed(partial(run, surface={"formula": f"{text} + {tilt}y"})))
        for surface in optax_peer.SURFACES.values():
            path = optax_peer.path(lambda x, y, f=surface, k=tilt: f(x, y) + k * y, 0.05, 1000)
            their_times.append(timed(lambda path=path: path(start).block_until_ready()))
    own, theirs = statistics.median(own_times), statistics.median(their_times)
    figure = f"{own:.1f} ms, Optax's first jit {theirs:.0f} ms: {theirs / own:.0f}x"
    report("A new formula to its 1,000-step path", figure, "20x", theirs >= 20 * own)


def _peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth():
    def with_rows(rows):
        return partial(lab.run, surface={"name": "logistic_regression", "params": {"rows": rows}})

    pairs = {
        "10,000 to 100,000 steps": [partial(lab.run, steps=n) for n in (10_000, 100_000)],
        "2,000 to 20,000 rows": [with_rows(2000), with_rows(20_000)],
    }
    for name, works in pairs.items():
        small, large = medians(*works, rounds=7)
        less, more = map(_peak_bytes, works)
        figure = f"{large / small:.1f}x the time, {more / less:.1f}x the memory"
        report(name, figure, "about 10x", max(large / small, more / less) < 12)


def main():
    start_up()
    over_http()
    warm()
    growth()
    new_formulas()
