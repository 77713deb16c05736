"""Input just inside and just past each limit, on a worker whose memory is capped."""

import json
import resource
import subprocess
from functools import partial

from descent_lab.scenario.limits import STATED

from tests.harness import Server

from .measure import Client, report, starts, timed
from .memory import PeakMemory

CAP = 1500 * 10**6
"""On the address space, which is larger than the memory in use."""


def _typed(formula, **params):
    return {"surface": {"formula": formula, "params": params}}


def _rows(count):
    data = {"input": [at / count for at in range(count)], "target": [at % 7 for at in range(count)]}
    return {"surface": {"name": "linear_regression", "data": data}}


def _parameters(count):
    names = [f"a{at}" for at in range(count)]
    return _typed("x^2 + y^2 + " + "+".join(names), **dict.fromkeys(names, 1))


def _long_formula(length):
    lines = [f"u{at} = " + "+".join(f"sin({at}x+{k}y)" for k in range(20)) for at in range(99)]
    while len(text := "\n".join([*lines, "+".join(f"u{at}" for at in range(len(lines)))])) > length:
        lines.pop()
    return _typed(text.ljust(length))


def _map(side, steps=300, across=None):
    axes = [starts(across or side)[0], starts(side)[1]]
    return {"optimizers": ["adam"], "steps": steps, "axes": axes}


CASES = {
    "body_bytes": ("trajectories", b"{}".ljust),
    "formula_length": ("trajectories", _long_formula),
    "formula_brackets": ("trajectories", lambda n: _typed("sin(" * n + "x*y" + ")" * n)),
    "formula_depth": ("trajectories", lambda n: _typed("x" + "+y" * n)),
    "label_length": ("trajectories", lambda n: {"optimizers": [{"name": "gd", "label": "a" * n}]}),
    "reply_values": ("trajectories", lambda n: {"optimizers": ["gd"] * 10, "steps": -(-n // 30)}),
    "formula_lines": (
        "trajectories",
        lambda n: _typed("u = x\n" + "u = sin(u*y)\n" * (n - 2) + "u"),
    ),
    "formula_parameters": ("trajectories", _parameters),
    "steps": ("trajectories", lambda n: {"steps": n}),
    "optimizers": ("trajectories", lambda n: {"optimizers": ["adam"] * n, "steps": 40_000}),
    "rows": ("trajectories", _rows),
    "resolution": ("surface", lambda n: {"surface": "tiny_network", "resolution": n}),
    "axis_count": ("sweeps", lambda n: _map(256, across=n)),
    "cells": ("sweeps", lambda n: _map(1024, across=-(-n // 1024))),
    "seeds": ("ensembles", lambda n: {"noise": 1, "seeds": n, "steps": 5000}),
    "tuning_budget": ("tune", lambda n: {"budget": n, "betas": True}),
    "series_length": ("labs/averages", lambda n: {"values": list(range(n))}),
}


def _most_steps(client):
    """The longest million-cell map within the work limit, which a refusal gives away."""
    message = json.loads(client.post("sweeps", _map(1024, 100_000), 422))["detail"][0]["msg"]
    return int(97_000 / float(message.partition(" times")[0].split()[-1]))


def main():
    with Server("--workers", 1, stderr=subprocess.DEVNULL) as server:
        (worker,) = server.workers()
        worker.rlimit(resource.RLIMIT_AS, (CAP, CAP))
        client, steps = Client(server), _most_steps(Client(server))
        trials = [
            (name, route, make(STATED[name]), make(STATED[name] + 1))
            for name, (route, make) in CASES.items()
        ]
        for name, route, largest, over in [
            *trials,
            ("work", "sweeps", _map(1024, steps), _map(1024, 2 * steps)),
        ]:
            with PeakMemory([worker]) as memory:
                done = timed(partial(client.post, route, largest))
            refused = timed(
                partial(Client(server).post, route, over, 413 if name == "body_bytes" else 422)
            )
            figure = (
                f"largest {done:,.0f} ms, {memory.peak:.0f} MB; "
                f"one more refused in {refused:.0f} ms"
            )
            report(f"{name} = {STATED[name]:,}", figure, "1 s", refused < 1000)
