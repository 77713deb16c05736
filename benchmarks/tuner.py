"""The tuner's speed, and its results beside dense searches."""

import subprocess
from functools import partial

import descent_lab as lab
import numpy as np

from tests.harness import Server

from .measure import Client, axis, medians, report

GRIDS = [(3e-5, 300, 1500), (1e-4, 30, 800), (1e-5, 1e3, 4096)]


def shortfalls(surface):
    """For each optimizer and grid, the tuner's result over the grid's best."""
    tuning = lab.tune(surface=surface)
    if tuning.scenario.target is None:
        return
    lowest = tuning.scenario.target - 0.001
    for spec, found in zip(tuning.scenario.optimizers, tuning.evidence, strict=True):
        for grid in GRIDS:
            dense = lab.sweep(
                surface=surface, optimizers=[spec.name], axes=[axis("lr", *grid, "log")]
            )
            if np.isfinite(dense["settled_at"]).any():
                ratio = (found.settled_at or np.inf) / np.nanmin(dense["settled_at"])
            else:
                ratio = (found.final_loss - lowest) / (np.nanmin(dense["final_loss"]) - lowest)
            yield f"{found.label} on {surface}", ratio


def main():
    with Server(stderr=subprocess.DEVNULL) as server:
        client = Client(server)
        for surface in ("bowl", "rosenbrock", "ackley", "logistic_regression"):
            body = {"surface": surface, "steps": 500}
            (took,) = medians(partial(client.post, "tune", body), rounds=7)
            report(
                f"Tune all, 4 x 500 steps, HTTP, {surface}", f"{took:.0f} ms", "100 ms", took < 100
            )
    ratios = [each for entry in lab.describe().surfaces for each in shortfalls(entry.name)]
    missed = [(name, ratio) for name, ratio in ratios if ratio > 1.05]
    figure = f"{len(ratios) - len(missed)} of {len(ratios)}"
    report("Within 5% of a dense search", figure, "all", not missed)
    for name, ratio in missed:
        report(f"  {name}", f"{ratio:.2f}x the grid's best")
