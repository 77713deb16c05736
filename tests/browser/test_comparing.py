import pytest
from playwright.sync_api import expect


def test_tune_all_gives_each_its_best_rate(visit):
    screen = visit()
    screen.click("Tune all")
    screen.until(lambda: screen.state("race", "value.runs[0].settled_at < 60"))
    expect(screen.page.locator("#evidence tbody tr")).to_have_count(4)
    expect(screen.page.locator("#sensitivity .legend .traces")).to_have_count(4)
    screen.page.check("#betas")
    screen.click("Race the best")
    screen.until(lambda: screen.state("race", "value.runs[1].settled_at < 25"))


def test_clicking_a_cell_races_it(visit):
    screen = visit({"optimizers": ["momentum"]}, view={"panel": "map"})
    screen.until(
        lambda: screen.page.evaluate("document.getElementById('heat').data?.[0].x.length") == 128
    )
    screen.page.mouse.move(*screen.centre("#heat .nsewdrag"), steps=2)
    screen.page.wait_for_selector("#heat .hovertext")
    screen.page.mouse.click(*screen.centre("#heat .nsewdrag"))
    screen.until(
        lambda: screen.scenario()["optimizers"][0]["params"]["beta"] == pytest.approx(0.5, abs=0.03)
    )
    assert screen.scenario()["optimizers"][0]["lr"] == pytest.approx(0.1, rel=0.1)


def test_basins_come_coarse_then_sharp_and_follow_the_zoom(visit):
    screen = visit({"surface": "himmelblau", "optimizers": ["gd", "adam"]}, view={"basins": True})

    def sweeps():
        return [
            request.post_data_json["axes"][0]
            for request in screen.requests
            if request.url.endswith("sweeps")
        ]

    expect(screen.page.locator(".basins:visible")).to_have_count(2)
    screen.until(
        lambda: screen.page.locator(".basins").last.evaluate("canvas => canvas.width") > 150
    )
    assert sweeps()[0]["count"] < 60
    wide = sweeps()[-1]["to"]
    screen.click("Zoom in")
    screen.until(lambda: sweeps()[-1]["to"] < 0.8 * wide)


def test_many_seeds_add_a_band_and_a_cloud(visit):
    screen = visit({"noise": 2, "optimizers": ["gd"]}, view={"step": 300})
    before = screen.pixels(), screen.pixels("#loss canvas")
    screen.click("Many seeds")
    screen.until(
        lambda: screen.pixels() != before[0] and screen.pixels("#loss canvas") != before[1]
    )


def test_a_typed_rule_enters_the_league(visit):
    screen = visit(
        {
            "surface": {"formula": "x^2 + y^4"},
            "optimizers": ["gd", {"rule": "w -= lr*sign(g)/t", "label": "Mine"}],
        }
    )
    screen.click("League")
    expect(screen.page.locator("#league thead")).to_contain_text("Mine")
    expect(screen.page.locator("#league tbody tr")).to_have_count(23)
    screen.click("Booth")
    screen.until(lambda: screen.scenario()["surface"].get("name") == "booth")
