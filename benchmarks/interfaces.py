"""Each feature through each interface, on a small and on a large input."""

import json
import subprocess
import time
from functools import partial

import descent_lab as lab

from tests.harness import COMMAND, Server, chromium

from .measure import Client, medians, report, starts
from .page import visit

SMALL = {"surface": "six_hump_camel", "optimizers": ["nesterov", "adamax"], "steps": 200}
LARGE = {
    "surface": "styblinski_tang",
    "optimizers": ["nadam", "radam", "lion", "adabelief"] * 2,
    "steps": 5000,
}
ROWS = {"surface": {"name": "tiny_network", "params": {"rows": 10_000}}, "batch_size": 32}


def _map(scenario, side):
    return scenario | {"optimizers": scenario["optimizers"][:1], "steps": 300, "axes": starts(side)}


def _league(scenario):
    return {"optimizers": scenario["optimizers"]}


def _export(name):
    def call(scenario):
        return lab.run(scenario).export(name)

    return f"exports/{name}", call, ["run", "--format", name], SMALL, LARGE


# Route, library call, command, small input, large input.
FEATURES = {
    "race": ("trajectories", lab.run, ["run"], SMALL, LARGE),
    "race on rows": ("trajectories", lab.run, ["run"], ROWS | {"surface": "tiny_network"}, ROWS),
    "remedies": ("remedies", lab.remedies, ["remedies"], {}, LARGE),
    "remedies under noise": (
        "remedies",
        lab.remedies,
        ["remedies"],
        {"noise": 1},
        LARGE | {"noise": 1},
    ),
    "surface": (
        "surface",
        lab.surface,
        ["surface"],
        {"surface": "ackley"},
        {"surface": "ackley", "resolution": 512},
    ),
    "map": ("sweeps", lab.sweep, ["sweep"], _map(SMALL, 64), _map(LARGE, 512)),
    "tune": ("tune", lab.tune, ["tune"], SMALL, LARGE),
    "league": ("league", lab.league, ["league"], _league(SMALL), _league(LARGE)),
    "many seeds": (
        "ensembles",
        lab.ensemble,
        ["ensemble"],
        SMALL | {"noise": 1},
        LARGE | {"noise": 1},
    ),
    "averages": ("labs/averages", lab.averages, ["averages"], {}, {"values": list(range(20_000))}),
    "saddles": ("labs/saddles", lab.saddles, ["saddles"], {}, {"dimension": 100}),
    **{f"export {name}": _export(name) for name in ("csv", "html", "pytorch")},
}
# The button, and what shows that its result is on screen.
CLICKS = {
    "Inside a step": "#workings td",
    "Best rates": "#evidence td",
    "Setting map": "#heat image",
    "League": "#league td",
    "Basins": ".panel:last-child .basins:not([hidden])",
    "Share": "#share-qr",
}


def without_a_page(server):
    client = Client(server)
    for name, (route, call, command, *inputs) in FEATURES.items():
        for size, body in zip(("small", "large"), inputs, strict=True):
            works = {
                "REST": partial(client.post, route, body),
                "library": partial(call, body),
                "CLI": partial(
                    subprocess.run,
                    [COMMAND, *command, "-"],
                    input=json.dumps(body).encode(),
                    capture_output=True,
                    check=True,
                ),
            }
            times = [medians(work, rounds=3)[0] for work in works.values()]
            report(
                f"{name}, {size}",
                ", ".join(f"{way} {took:,.1f} ms" for way, took in zip(works, times, strict=True)),
            )


def in_the_page(server):
    with chromium() as browser:
        for size, scenario in (("small", SMALL), ("large", LARGE)):
            screen = visit(browser, server, scenario, step=10)
            for button, result in CLICKS.items():
                began = time.perf_counter()
                screen.click(button)
                screen.page.wait_for_function(
                    "s => document.querySelector(s)?.checkVisibility()", arg=result, timeout=60_000
                )
                report(f"{button}, {size}", f"page {1000 * (time.perf_counter() - began):,.0f} ms")
                screen.page.wait_for_timeout(1500)
            screen.page.context.close()


def main():
    with Server(stderr=subprocess.DEVNULL) as server:
        without_a_page(server)
        in_the_page(server)
