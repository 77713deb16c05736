"""A replay from a file, and in a notebook's frame. The proxy lets nothing else be reached."""

from descent_lab.export.replay.page import notebook_frame, replay_html
from descent_lab.pictures.view import View
from descent_lab.runs.plan import prepare
from descent_lab.scenario.job import Job
from descent_lab.scenario.models import Scenario
from selenium.webdriver import Keys

from ..harness import wait_until
from .page import Page

SCENARIO = {"steps": 60, "optimizers": [{"name": "gd", "lr": 0.05, "label": "</script>"}]}
GROUND = "return document.querySelector('.sketch').toDataURL()"


class Replay(Page):
    def faults(self):
        # A file and a sandbox have no storage to note them in.
        return []


def opened(driver, file, html):
    file.write_text(html, "utf-8")
    driver.get(file.as_uri())
    return Replay(driver, "")


def test_a_replay_plays_slides_and_zooms(driver, tmp_path):
    html = replay_html(prepare(Scenario.read(SCENARIO)), View(), ["run1.lr"], Job())
    page = opened(driver, tmp_path / "race.html", html)
    page.until(lambda: page.scoreboard() and page.step() > 3)
    assert page.scoreboard()[0][0] == "</script>"
    page.field("</script> rate").send_keys(Keys.END)
    page.until(lambda: page.texts("output") == ["0.5"])
    assert page.scoreboard()[0][-1].startswith("Diverged")
    before = page.run(GROUND)
    page.click("Zoom in")
    page.until(lambda: page.run(GROUND) != before)
    assert page.run("return performance.getEntriesByType('resource').length") == 0


def test_a_replay_plays_in_a_sandboxed_frame(driver, tmp_path):
    frame = notebook_frame(prepare(Scenario.read(SCENARIO)), View(step=4), Job())
    page = opened(driver, tmp_path / "notebook.html", f"<!doctype html>{frame}")
    driver.switch_to.frame(0)
    try:
        wait_until(lambda: page.texts("#step") == ["4 / 60"])
        page.click("One step forward")
        assert page.step() == 5
        assert page.until(page.scoreboard)[0][0] == "</script>"
    finally:
        driver.switch_to.default_content()
