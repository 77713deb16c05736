"""The speed of the tuner and the league, and whether a user can repeat what they report."""

import subprocess
from functools import partial

import descent_lab as lab
import numpy as np

from tests.harness import Server

from .measure import Client, axis, medians, report

NUDGES = 40
GRID = axis("lr", 1e-5, 1e3, 1843, "log")  # Steps of 1%.


def nudged(scenario, spec, random):
    """Races with the rate moved by up to 5% and the start by up to 0.5% of the view."""
    view = np.ptp(lab.run(scenario, steps=1).scenario.surface.domain, axis=1)
    for _ in range(NUDGES):
        start = scenario.start + 0.005 * view * random.uniform(-1, 1, 2)
        moved = spec.model_dump(exclude_none=True) | {"lr": spec.lr * random.uniform(0.95, 1.05)}
        yield lab.run(scenario, start=start.tolist(), optimizers=[moved]).runs[0]


def repeats(what, tunings):
    """`tunings` are pairs of a tuned scenario and its results."""
    random = np.random.default_rng(0)
    exact, diverged, alike = [], [], []
    for scenario, results in tunings:
        runs = lab.run(scenario).runs
        for spec, found, run in zip(scenario.optimizers, results, runs, strict=True):
            exact.append((run.settled_at, run.loss[-1]) == (found.settled_at, found.final_loss))
            for other in nudged(scenario, spec, random):
                diverged.append(other.outcome in ("diverged", "undefined"))
                if found.settled_at is not None and not found.lucky:
                    alike.append((other.settled_at or np.inf) <= 1.5 * found.settled_at + 5)
    lucky = sum(found.lucky for _, results in tunings for found in results)
    report(f"{what}: results that a race repeats", share(exact), "all", all(exact))
    report("  marked as partly luck", lucky)
    report("  nudged races that diverge", share(diverged), "none", not any(diverged))
    report("  nudged races that settle about as soon", share(alike))


def share(flags):
    return f"{sum(flags):,} of {len(flags):,}"


def grid_best(scenario, spec):
    """The least, over a dense grid, of the slowest run within 5% and from five starts."""
    view = np.ptp(scenario.surface.domain, axis=1)
    slowest = np.zeros(GRID["count"])
    for corner in ((0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)):
        start = (scenario.start + 0.01 * view * corner).tolist()
        found = lab.sweep(
            scenario, start=start, optimizers=[spec.name], axes=[GRID], fields=["settled_at"]
        )
        slowest = np.maximum(slowest, np.fmin(found["settled_at"], np.inf))
    return np.lib.stride_tricks.sliding_window_view(slowest, 11).max(axis=1).min()


def against_grids(tunings):
    ratios = [
        (f"{found.label} on {scenario.surface.name}", (found.nearby.settled_at or np.inf) / best)
        for scenario, results in tunings
        for spec, found in zip(scenario.optimizers, results, strict=True)
        if (best := grid_best(scenario, spec)) < np.inf
    ]
    report("Within 10% of a dense grid's dependable best", share([r <= 1.1 for _, r in ratios]))
    for name, ratio in ratios:
        if ratio > 1.1:
            report(f"  {name}", f"{ratio:.2f}x")


def speeds(entries):
    with Server(stderr=subprocess.DEVNULL) as server:
        client = Client(server)

        def took(route, body):
            return medians(partial(client.post, route, body), rounds=5)[0]

        for entry in entries:
            ms = took("tune", {"surface": entry.name, "steps": 500})
            goal = "" if entry.columns else "150 ms"
            report(f"Tune all, 4 x 500 steps, HTTP, {entry.name}", f"{ms:.0f} ms", goal, ms < 150)
        for betas in ("first", False):
            ms = took("league", {"betas": betas})
            report(f"League, 4 x 300 steps, HTTP, betas {betas}", f"{ms:.0f} ms")


def main():
    entries = lab.describe().surfaces
    speeds(entries)
    tuned = [lab.tune(surface=entry.name, steps=500) for entry in entries]
    tunings = [(each.scenario, each.evidence) for each in tuned]
    repeats("Tuner", tunings)
    against_grids([each for each, entry in zip(tunings, entries, strict=True) if not entry.columns])
    for betas in ("first", False):
        league = lab.league(betas=betas)
        repeats(f"League, betas {betas}", [(f.scenario, f.results) for f in league.fixtures])
        for each in league.standings:
            report(f"  {each.label}", f"mean rank {each.mean_rank:.2f}, {each.wins} wins")
