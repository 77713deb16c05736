"""The page in headless Chromium, with no GPU."""

import subprocess
from pathlib import Path

from tests.browser.screen import Screen
from tests.harness import WEBGL, Server, chromium
from tests.links import link

from .measure import p95, report

EIGHT = ["gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam", "adamax", "lion"]
CROWDED = {"surface": "beale", "optimizers": EIGHT, "steps": 2000}
SLOW_WIFI = {
    "offline": False,
    "latency": 40,
    "downloadThroughput": 250e3,
    "uploadThroughput": 250e3,
}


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


def slider(browser, server, what, scenario, label="Optimizer 1 rate", **view):
    page = visit(browser, server, scenario, **view).page
    delay = p95(page.evaluate("label => bench.sliderDelays(label, 100)", f"{label} slider"))
    report(f"Slider to new path, p95, {what}", f"{delay:.0f} ms", "50 ms", delay < 50)
    page.context.close()


def first_motion(browser, server):
    """What has arrived when the race first moves, on a link that a room has left slow."""
    screen, received = blank(browser, server), []
    network = screen.page.context.new_cdp_session(screen.page)
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", SLOW_WIFI)
    network.on("Network.loadingFinished", lambda event: received.append(event["encodedDataLength"]))
    screen.page.goto(server.lan_url, wait_until="commit")
    moved = screen.page.evaluate("bench.firstMotion()") / 1000
    size = sum(received) / 1000
    report("Before first motion", f"{size:.0f} KB, {moved:.1f} s at 2 Mbit/s", "250 KB", size < 250)
    screen.page.context.close()


def loads(browser, server):
    screen, received = blank(browser, server), []
    network = screen.page.context.new_cdp_session(screen.page)
    network.send("Network.enable")
    network.on("Network.loadingFinished", lambda event: received.append(event["encodedDataLength"]))
    for what in ("First load, Plotly included", "Revisit"):
        screen.page.goto("about:blank")
        received.clear()
        screen.page.goto(server.lan_url, wait_until="commit")
        moved = screen.page.evaluate("bench.firstMotion()") / 1000
        screen.ready()
        screen.page.wait_for_timeout(1000)
        report(what, f"{sum(received) / 1000:,.1f} KB, moving in {moved:.2f} s")
    screen.page.context.close()


def main():
    with Server(stderr=subprocess.DEVNULL) as server:
        with chromium() as browser:
            first_motion(browser, server)
            loads(browser, server)
            playback(browser, server, "four panels", 55, {})
            playback(browser, server, "8 x 2,000 steps", 55, CROWDED)
            playback(browser, server, "8 x 2,000 steps, overlaid", 55, CROWDED, mode="overlay")
            slider(browser, server, "while playing", {})
            slider(browser, server, "whole paths shown", {}, step=300)
            slider(browser, server, "8 x 2,000 steps shown", CROWDED, step=2000)
            slider(browser, server, "the same, overlaid", CROWDED, step=2000, mode="overlay")
            slider(browser, server, "the surface's own", {}, "condition", mode="overlay")
        with chromium(*WEBGL) as browser:
            playback(browser, server, "3-D", 30, {}, mode="3d")
