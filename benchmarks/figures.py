"""Stills and GIFs through each interface, for the default race and for a large one."""

import compileall
import json
import subprocess
from functools import partial

import descent_lab as lab

from tests.harness import COMMAND, ROOT, Server, chromium

from .interfaces import LARGE
from .measure import Client, medians, report
from .page import visit

GOALS = {"png": 1, "svg": 1, "pdf": 1, "gif": 3}
"""Seconds, for the default race."""
RACES = {"default race": {}, "large race": LARGE}


def _by_library(scenario, name):
    lab.run(scenario).export(name)


def _by_command(scenario, name):
    command = [COMMAND, "run", "-", "--format", name]
    subprocess.run(command, input=json.dumps(scenario).encode(), capture_output=True, check=True)


def _by_page(page, name):
    with page.expect_download(timeout=120_000) as download:
        page.click(f"[data-save={name}]")
    download.value.path()


def _measure(size, way, make):
    for name, seconds in GOALS.items():
        (took,) = medians(partial(make, name), rounds=3)
        goal = "" if RACES[size] else f"{seconds} s"
        report(f"{name.upper()}, {size}, {way}", f"{took:,.0f} ms", goal, took <= 1000 * seconds)


def main():
    # As an installed package has it, whatever this environment says about bytecode.
    compileall.compile_dir(ROOT / "app", quiet=1)
    with Server(stderr=subprocess.DEVNULL) as server:
        for size, scenario in RACES.items():
            client = Client(server)
            _measure(size, "REST", lambda name, c=client, s=scenario: c.post(f"exports/{name}", s))
            _measure(size, "library", partial(_by_library, scenario))
            _measure(size, "command, from cold", partial(_by_command, scenario))
            with chromium() as browser:
                screen = visit(browser, server, scenario, step=scenario.get("steps", 300))
                screen.click("Share")
                _measure(size, "page", partial(_by_page, screen.page))
