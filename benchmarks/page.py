"""The page in headless Chromium, with no GPU."""

import subprocess
import time
from pathlib import Path

from tests.browser.screen import Screen
from tests.harness import WEBGL, Server, chromium
from tests.links import link

from .measure import p95, report

EIGHT = ["gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam", "adamax", "lion"]
CROWDED = {"surface": "beale", "optimizers": EIGHT, "steps": 2000}


def blank(browser, server):
    page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
    page.add_init_script(path=Path(__file__).with_suffix(".js"))
    return Screen(page, server.lan_url)


def visit(browser, server, scenario, **view):
    screen = blank(browser, server)
    screen.page.goto(f"{server.lan_url}/{link(scenario, **view)}")
    screen.ready()
    screen.page.wait_for_timeout(1500)
    return screen


def playback(browser, server, what, goal, scenario, **view):
    page = visit(browser, server, scenario, **view).page
    rate = page.evaluate("bench.framesPerSecond()")
    report(f"Playback, {what}", f"{rate:.1f} fps", f"{goal} fps", rate >= goal)
    page.context.close()


def slider(browser, server, what, scenario, **view):
    page = visit(browser, server, scenario, **view).page
    delay = p95(page.evaluate("bench.sliderDelays('Optimizer 1 rate slider', 100)"))
    report(f"Slider to new path, p95, {what}", f"{delay:.0f} ms", "50 ms", delay < 50)
    page.context.close()


def loads(browser, server):
    screen, addresses, sizes = blank(browser, server), {}, {}
    network = screen.page.context.new_cdp_session(screen.page)
    network.send("Network.enable")
    network.on(
        "Network.responseReceived",
        lambda e: addresses.update({e["requestId"]: e["response"]["url"]}),
    )
    network.on(
        "Network.loadingFinished", lambda e: sizes.update({e["requestId"]: e["encodedDataLength"]})
    )
    for what, limit in (("First load", 1600), ("Revisit", 30)):
        screen.page.goto("about:blank")
        sizes.clear()
        began = time.perf_counter()
        screen.page.goto(server.lan_url)
        screen.ready()
        seconds = time.perf_counter() - began
        screen.page.wait_for_timeout(1000)
        total = sum(sizes.values()) / 1000
        report(what, f"{total:,.1f} KB, drawn in {seconds:.2f} s", f"{limit} KB", total < limit)
    (race,) = (size / 1000 for key, size in sizes.items() if addresses[key].endswith("/race"))
    report("The opening race on the wire", f"{race:.1f} KB", "25 KB", race <= 25)
    screen.page.context.close()


def main():
    with Server(stderr=subprocess.DEVNULL) as server:
        with chromium() as browser:
            loads(browser, server)
            playback(browser, server, "four panels", 55, {})
            playback(browser, server, "8 x 2,000 steps", 55, CROWDED)
            playback(browser, server, "8 x 2,000 steps, overlaid", 55, CROWDED, mode="overlay")
            slider(browser, server, "while playing", {})
            slider(browser, server, "whole paths shown", {}, step=300)
            slider(browser, server, "8 x 2,000 steps shown", CROWDED, step=2000)
        with chromium(*WEBGL) as browser:
            playback(browser, server, "3-D", 30, {}, mode="3d")
