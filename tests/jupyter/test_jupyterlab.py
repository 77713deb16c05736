"""Results and the exported notebook in a real JupyterLab, with no network beyond it."""

import os
import secrets
import subprocess
import sys
from contextlib import suppress

import descent_lab as lab
import httpx
import nbformat
import pytest
from playwright.sync_api import expect

from ..harness import chromium, free_port, wait_until

PATIENCE = 120_000
LABEL = r"$a$ and $b_1$ <i>c</i> \(d\)"


class Jupyter:
    def __init__(self, folder):
        self.folder, self.token, self.port = folder, secrets.token_hex(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        own = {name: str(self.folder / f".{name}") for name in places}
        options = [
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            f"--port={self.port}",
            "--ServerApp.port_retries=0",
            "--expose-app-in-browser",
            # Each of these would ask the internet.
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
        ]
        return subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            cwd=self.folder,
            env=os.environ | own | {"JUPYTER_TOKEN": self.token},
        )

    def answers(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/api", trust_env=False).is_success
        return False

    def run(self, page, name):
        page.goto(f"{self.url}/doc/tree/{name}?token={self.token}")
        page.wait_for_function(
            """() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel
                ?.connectionStatus === "connected" """
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    jupyter = Jupyter(tmp_path_factory.mktemp("notebooks"))
    with jupyter.start() as process:
        try:
            wait_until(lambda: process.poll() is not None or jupyter.answers(), 120)
            assert process.poll() is None, "JupyterLab did not start"
            yield jupyter
        finally:
            process.terminate()


@pytest.fixture
def page(jupyter, tmp_path):
    outside = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    with chromium() as browser:
        # Tall, since JupyterLab leaves out the cells that are not in view.
        page = browser.new_page(viewport={"width": 1200, "height": 4200})
        page.set_default_timeout(PATIENCE)
        page.route(lambda url: not url.startswith(jupyter.url), refuse)
        yield page
        page.screenshot(path=tmp_path / "screen.png")
    assert outside == []


def write(path, *sources):
    kernel = {"name": "python3", "display_name": "Python 3"}
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def step_of(replay):
    return int(replay.locator("#scrubber").input_value())


def test_two_races_play_apart_and_other_results_show_themselves(jupyter, page):
    write(
        jupyter.folder / "results.ipynb",
        "import descent_lab as lab\nlab.run(optimizers=['gd', 'momentum'])",
        "lab.run(surface='beale', optimizers=['adam'], steps=500)",
        f"lab.tune(optimizers=[{{'name': 'gd', 'label': {LABEL!r}}}])",
        "lab.league(surfaces=['bowl', 'beale'])",
        "lab.sweep(axes=[{'over': f'start.{a}', 'from': -2, 'to': 2} for a in 'xy'])",
    )
    jupyter.run(page, "results.ipynb")
    first, second = (page.locator(".jp-OutputArea iframe").nth(at).content_frame for at in (0, 1))
    for replay, last, own, other in ((first, 300, "Momentum", "Adam"), (second, 500, "Adam", "GD")):
        expect(replay.locator("#scrubber")).to_have_attribute("max", str(last), timeout=PATIENCE)
        expect(replay.locator("#stage")).to_contain_text(own)
        expect(replay.locator("#stage")).not_to_contain_text(other)

    for playing, resting in ((first, second), (second, first)):
        for replay in (playing, resting):
            replay.locator("#scrubber").fill("7")
        trails = playing.locator(".trails").first
        before = trails.evaluate("canvas => canvas.toDataURL()")
        playing.locator("#play").click()
        wait_until(lambda playing=playing: step_of(playing) > 30, 60)
        assert trails.evaluate("canvas => canvas.toDataURL()") != before
        assert step_of(resting) == 7

    expect(page.get_by_role("cell", name=LABEL, exact=True)).to_be_visible()
    expect(page.get_by_role("columnheader", name="Mean rank")).to_be_visible()
    pictures = page.locator(".jp-OutputArea img")
    assert pictures.evaluate_all("all => all.map(each => each.naturalWidth > 0)") == [True, True]


def test_the_exported_notebook_shows_its_maths_and_its_plots(jupyter, page):
    optimizers = [{"name": "adam", "label": LABEL, "schedule": "cosine"}, "momentum"]
    lab.run(surface="beale", optimizers=optimizers).save(jupyter.folder / "race.ipynb")
    jupyter.run(page, "race.ipynb")
    expect(page.locator(".jp-OutputArea img")).to_have_count(2, timeout=PATIENCE)
    # The surface, two rules and a schedule, and nothing from the label.
    expect(page.locator("mjx-container")).to_have_count(4, timeout=PATIENCE)
    expect(page.locator("mjx-merror")).to_have_count(0)
    expect(page.locator(".jp-RenderedMarkdown").first).to_contain_text(LABEL)
