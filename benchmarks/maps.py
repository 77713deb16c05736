"""Maps through HTTP, beside Optax under jit and vmap in process."""

import json
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import jax.numpy as jnp
import numba
import numpy as np
from descent_lab.scenario.job import CORES

from tests.harness import Server

from . import optax_peer
from .measure import Client, medians, report, starts
from .memory import PeakMemory

SIDE, STEPS, RATE = 256, 300, 0.05


def adam_map(surface, side=SIDE, fields=("final_loss",)):
    optimizers = [{"name": "adam", "lr": RATE}]
    scenario = {"surface": surface, "optimizers": optimizers, "steps": STEPS}
    return scenario | {"axes": starts(side), "fields": fields}


@numba.njit(nogil=True, error_model="numpy")
def _roots_and_divisions(values, out, repeats):
    for _ in range(repeats):
        for at in range(len(values)):
            out[at] = out[at] / np.sqrt(values[at])


def divider_floor():
    """Milliseconds for Adam's two roots and two divisions a step alone, on all cores."""

    def share(_):
        repeats = 2 * SIDE * SIDE * STEPS // 1024 // CORES
        _roots_and_divisions(np.full(1024, 1.0000001), np.full(1024, 1.1), repeats)

    with ThreadPoolExecutor(CORES) as pool:
        return medians(lambda: list(pool.map(share, range(CORES))))[0]


def beside_optax(client):
    x, y = (jnp.array(each.ravel()) for each in np.meshgrid(*[np.linspace(-2, 2, SIDE)] * 2))
    floor, ratios = divider_floor(), []
    for formula, surface in optax_peer.SURFACES.items():
        ask = partial(client.post, "sweeps", adam_map({"formula": formula}))
        peers = [optax_peer.final_losses(surface, RATE, STEPS, pack) for pack in (tuple, jnp.array)]
        difference = np.ravel(json.loads(ask())["final_loss"]) - peers[0](x, y)
        assert np.quantile(np.abs(difference), 0.99) < 1e-9
        calls = [lambda peer=peer: peer(x, y).block_until_ready() for peer in peers]
        own, *theirs = medians(ask, *calls, rounds=7, burst=3)
        ratios.append(min(theirs) / own)
        figure = f"{own:.0f} ms, Optax {min(theirs):.0f} ms: {ratios[-1]:.2f}x"
        report(formula, f"{figure}; divider busy {floor / own:.0%}", "1x", ratios[-1] >= 1)
    mean = statistics.geometric_mean(ratios)
    report("256 x 256 x 300 Adam, geometric mean", f"{mean:.2f}x", "2x", mean >= 2)
    report("Its square roots and divisions alone", f"{floor:.0f} ms")


def largest_map():
    fields = ["final_x", "final_y", "final_loss", "reached_at", "settled_at", "outcome", "basin"]
    for wanted in (["final_loss"], fields):
        with Server("--workers", 1, stderr=subprocess.DEVNULL) as server:
            time.sleep(1)
            with PeakMemory(server.workers()) as memory:
                Client(server).post("sweeps", adam_map("himmelblau", 1024, wanted))
        added = memory.peak - memory.first
        what = f"1024 x 1024 map, {len(wanted)} of the fields"
        report(what, f"adds {added:.0f} MB", "200 MB", added < 200)


def main():
    with Server(stderr=subprocess.DEVNULL) as server:
        beside_optax(Client(server))
    largest_map()
